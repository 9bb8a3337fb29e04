package org.matchlight.marks;

import org.matchlight.bridge.Advice.Change;

/** A span of text to paint. `tooltip` (plain text) and `change` may be null. */
public final class Hint {
    public final Style style;
    public final int start;
    public final int end;
    public final String tooltip;
    public final Change change;

    Hint(Style style, int start, int end, String tooltip, Change change) {
        this.style = style;
        this.start = start;
        this.end = end;
        this.tooltip = tooltip;
        this.change = change;
    }

    public static Hint forTerm(int[] span) {
        return new Hint(Style.TERM, span[0], span[1], null, null);
    }

    public Hint withSpan(int newStart, int newEnd) {
        return new Hint(style, newStart, newEnd, tooltip, change);
    }

    public boolean isGap() {
        return style == Style.GAP || style == Style.GAP_BEFORE || style == Style.GAP_AFTER;
    }

    public boolean containsPosition(int position) {
        return start <= position && position <= end;
    }
}
