package org.matchlight.marks;

import java.awt.Font;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.Shape;
import javax.swing.text.BadLocationException;
import javax.swing.text.Highlighter.HighlightPainter;
import javax.swing.text.JTextComponent;

/** A warning painted on the empty line below a text. It is not part of the document, so it cannot be inserted. */
public final class Caption implements HighlightPainter {
    public static final Caption UNPLACED = new Caption("↑ The meaning has changed: check every word.");
    private static final float FONT_SCALE = 0.8f;

    private final String text;

    private Caption(String text) {
        this.text = text;
    }

    @Override
    public void paint(Graphics graphics, int from, int to, Shape bounds, JTextComponent component) {
        Graphics2D g = (Graphics2D) graphics.create();
        try {
            Rectangle lastLine = component.modelToView(to);
            g.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
            g.setFont(new Font(
                    Font.DIALOG,
                    Font.PLAIN,
                    Math.round(FONT_SCALE * component.getFont().getSize())));
            g.setColor(Palette.getWarningColour(component));
            g.drawString(
                    text,
                    bounds.getBounds().x,
                    lastLine.y + lastLine.height + g.getFontMetrics().getAscent());
        } catch (BadLocationException e) {
            // The text was removed, and this highlight is removed next.
        } finally {
            g.dispose();
        }
    }

    @Override
    public String toString() {
        return "Matchlight CAPTION";
    }
}
