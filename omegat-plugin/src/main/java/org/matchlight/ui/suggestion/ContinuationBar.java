package org.matchlight.ui.suggestion;

import java.util.Optional;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import org.matchlight.marks.Continuation;
import org.matchlight.marks.Palette;
import org.omegat.core.CoreEvents;

/** The bar above the suggestion that displays the last typed words and their continuation. */
final class ContinuationBar {
    private final SuggestionPane pane;
    private final String shortcutHelp;
    private Continuation displayed;

    ContinuationBar(String shortcutHelp) {
        this.shortcutHelp = shortcutHelp;
        pane = new SuggestionPane("");
        getComponent().setName("Matchlight rest");
        getComponent().setFocusable(false);
        getComponent()
                .setBorder(BorderFactory.createCompoundBorder(
                        BorderFactory.createMatteBorder(0, 0, 1, 0, Palette.getSecondaryTextColour(getComponent())),
                        getComponent().getBorder()));
        CoreEvents.registerFontChangedEventListener(pane::setFont);
        hide();
    }

    JComponent getComponent() {
        return pane.getComponent();
    }

    /** Once visible, the bar stays visible even when empty, so that the layout does not shift at every keystroke. */
    void show(Optional<Continuation> continuation) {
        if (!continuation.isPresent()) {
            displayed = null;
            // Keep the current height.
            getComponent().setPreferredSize(getComponent().getSize());
            pane.showMessage("");
        } else if (displayed == null
                || displayed.suggestion != continuation.get().suggestion
                || displayed.start != continuation.get().start) {
            displayed = continuation.get();
            getComponent().setPreferredSize(null);
            pane.showContinuation(displayed, shortcutHelp);
            getComponent().setVisible(true);
        }
    }

    void hide() {
        if (getComponent().isVisible()) {
            getComponent().setVisible(false);
            show(Optional.empty());
        }
    }
}
