package org.matchlight.marks;

import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.Shape;
import javax.swing.text.BadLocationException;
import javax.swing.text.JTextComponent;
import javax.swing.text.LayeredHighlighter;
import javax.swing.text.Position.Bias;
import javax.swing.text.View;

/** Swing calls a layered painter once per run of one line and one direction, which handles wrapping and bidi. */
class StylePainter extends LayeredHighlighter.LayerPainter {
    private final Style style;

    StylePainter(Style style) {
        this.style = style;
    }

    @Override
    public Shape paintLayer(Graphics graphics, int from, int to, Shape bounds, JTextComponent component, View view) {
        if (from >= to) {
            return null;
        }
        Graphics2D g = (Graphics2D) graphics.create();
        try {
            int start = view.modelToView(from, bounds, Bias.Forward).getBounds().x;
            int end = view.modelToView(to, bounds, Bias.Backward).getBounds().x;
            Rectangle line = bounds.getBounds();
            Rectangle box = new Rectangle(Math.min(start, end), line.y, Math.abs(end - start), line.height);
            g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
            style.draw(g, component, box, start, end);
            box.grow(Style.OVERHANG, 0);
            return box;
        } catch (BadLocationException e) {
            return null;
        } finally {
            g.dispose();
        }
    }

    @Override
    public void paint(Graphics g, int from, int to, Shape bounds, JTextComponent component) {
        // Swing's highlighter uses paintLayer alone.
    }

    @Override
    public String toString() {
        return "Matchlight " + style;
    }
}
