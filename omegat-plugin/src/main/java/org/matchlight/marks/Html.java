package org.matchlight.marks;

/** Escapes user text, because Swing parses a label or tooltip as HTML if it starts like HTML. */
public final class Html {
    private Html() {}

    public static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\n", "<br>");
    }

    /** Returns HTML for a label or tooltip that displays `text` literally. */
    public static String wrapText(String text) {
        return "<html>" + escape(text) + "</html>";
    }

    /** Like {@link #wrapText}, but without line wrapping. */
    public static String wrapSingleLine(String text) {
        return "<html><nobr>" + escape(text) + "</nobr></html>";
    }
}
