package org.matchlight.ui.widgets;

import java.awt.Point;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.ToolTipManager;
import javax.swing.text.BadLocationException;
import javax.swing.text.JTextComponent;
import org.matchlight.marks.Caption;
import org.matchlight.marks.Hint;
import org.matchlight.marks.Html;
import org.omegat.util.Log;

/** Hints and their tooltips in a read-only pane. Highlights, unlike attributes, survive OmegaT's restyling. */
public final class Highlights {
    private final JTextComponent pane;
    private final List<Hint> hints = new ArrayList<>();
    private final List<Object> handles = new ArrayList<>();

    public Highlights(JTextComponent pane) {
        this.pane = pane;
        pane.addMouseMotionListener(new MouseAdapter() {
            @Override
            public void mouseMoved(MouseEvent event) {
                pane.setToolTipText(getTooltip(event.getPoint()));
                // Swing unregisters a component whose tooltip is null, and would leave the last tooltip visible.
                ToolTipManager.sharedInstance().mouseMoved(event);
            }
        });
    }

    public void addHints(List<Hint> newHints, int offset) {
        try {
            for (Hint hint : newHints) {
                Hint shiftedHint = hint.withSpan(offset + hint.start, offset + hint.end);
                handles.add(pane.getHighlighter().addHighlight(shiftedHint.start, shiftedHint.end, hint.style.painter));
                hints.add(shiftedHint);
            }
        } catch (BadLocationException e) {
            Log.log(e);
        }
        pane.repaint();
    }

    /** Adds `caption` below the last line of text before `end`. */
    public void addCaption(Caption caption, int end) {
        try {
            int last = pane.getText(0, end).replaceFirst("\n+\\z", "").length();
            handles.add(pane.getHighlighter().addHighlight(Math.max(0, last - 1), last, caption));
        } catch (BadLocationException e) {
            Log.log(e);
        }
        pane.repaint();
    }

    public void clear() {
        handles.forEach(pane.getHighlighter()::removeHighlight);
        handles.clear();
        hints.clear();
        // A caption is drawn outside the region that Swing repaints for its highlight.
        pane.repaint();
    }

    private String getTooltip(Point point) {
        int position = pane.viewToModel(point);
        String tooltips = hints.stream()
                .filter(hint -> hint.tooltip != null && hint.containsPosition(position))
                .map(hint -> hint.tooltip)
                .distinct()
                .collect(Collectors.joining("\n"));
        return tooltips.isEmpty() ? null : Html.wrapText(tooltips);
    }
}
