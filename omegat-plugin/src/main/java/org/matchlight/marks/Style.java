package org.matchlight.marks;

import java.awt.Color;
import java.awt.Component;
import java.awt.Graphics;
import java.awt.Rectangle;
import java.util.function.Function;
import javax.swing.text.Highlighter.HighlightPainter;

/** The appearance of each kind of hint. Styles that need the user's attention have a shape as well as a colour. */
public enum Style {
    KEEP(Palette::getKeepColour, Style::fillBackground),
    CHANGE(Palette::getChangeColour, Style::fillAndUnderline),
    /** A mark in the middle of a space. */
    GAP(Palette::getChangeColour, (g, box, start, end) -> drawInsertionMark(g, box, (start + end) / 2)),
    GAP_BEFORE(Palette::getChangeColour, (g, box, start, end) -> drawInsertionMark(g, box, start)),
    GAP_AFTER(Palette::getChangeColour, (g, box, start, end) -> drawInsertionMark(g, box, end)),
    UNPLACED(Palette::getWarningColour, (g, box, start, end) -> drawDashes(g, box, 6)),
    NEW(Palette::getAddedColour, Style::fillBackground),
    MACHINE(Palette::getMachineColour, Style::fillBackground),
    DOUBTFUL(Palette::getWarningColour, (g, box, start, end) -> drawDashes(g, box, 2)),
    UNTRANSLATED(Palette::getWarningColour, Style::fillAndDrawBorder),
    /** A concordance query or its translation. */
    TERM(Palette::getTermColour, Style::fillBackground),
    FINDING(Palette::getFindingColour, Style::fillAndDoubleUnderline),
    /** For a finding without a span. It has no fill, because several may overlap and their fills would accumulate. */
    FINDING_WHOLE_TEXT(Palette::getFindingColour, Style::drawDoubleUnderline);

    /** The maximum distance, in pixels, that a style draws beyond its text. */
    static final int OVERHANG = 4;

    /** `start` and `end` are the x coordinates of the text's ends. In right-to-left text, `start` is greater. */
    private interface Renderer {
        void draw(Graphics g, Rectangle box, int start, int end);
    }

    public final HighlightPainter painter = new StylePainter(this);
    private final Function<Component, Color> colour;
    private final Renderer renderer;

    Style(Function<Component, Color> colour, Renderer renderer) {
        this.colour = colour;
        this.renderer = renderer;
    }

    void draw(Graphics g, Component component, Rectangle box, int start, int end) {
        g.setColor(colour.apply(component));
        renderer.draw(g, box, start, end);
    }

    private static void fillBackground(Graphics g, Rectangle box, int start, int end) {
        Color opaqueColour = g.getColor();
        g.setColor(Palette.toTranslucent(opaqueColour));
        g.fillRoundRect(box.x, box.y, box.width, box.height, 4, 4);
        g.setColor(opaqueColour);
    }

    private static void fillAndUnderline(Graphics g, Rectangle box, int start, int end) {
        fillBackground(g, box, start, end);
        g.fillRect(box.x, box.y + box.height - 2, box.width, 2);
    }

    private static void fillAndDoubleUnderline(Graphics g, Rectangle box, int start, int end) {
        fillBackground(g, box, start, end);
        drawDoubleUnderline(g, box, start, end);
    }

    private static void drawDoubleUnderline(Graphics g, Rectangle box, int start, int end) {
        g.fillRect(box.x, box.y + box.height - 4, box.width, 1);
        g.fillRect(box.x, box.y + box.height - 2, box.width, 1);
    }

    private static void fillAndDrawBorder(Graphics g, Rectangle box, int start, int end) {
        fillBackground(g, box, start, end);
        g.drawRect(box.x, box.y, box.width - 1, box.height - 1);
    }

    private static void drawDashes(Graphics g, Rectangle box, int length) {
        int right = box.x + box.width;
        for (int x = box.x; x < right; x += length + 2) {
            g.fillRect(x, box.y + box.height - 2, Math.min(length, right - x), 2);
        }
    }

    /** The mark is narrow in the middle, so that it covers no letter in unspaced text. */
    private static void drawInsertionMark(Graphics g, Rectangle box, int x) {
        int[] corners = {x - OVERHANG, x, x + OVERHANG};
        int bottom = box.y + box.height;
        g.fillRect(x - 1, box.y, 2, box.height);
        g.fillPolygon(corners, new int[] {box.y, box.y + 5, box.y}, 3);
        g.fillPolygon(corners, new int[] {bottom, bottom - 5, bottom}, 3);
    }
}
