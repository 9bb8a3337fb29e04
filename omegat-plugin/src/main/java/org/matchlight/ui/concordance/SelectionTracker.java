package org.matchlight.ui.concordance;

import java.awt.Component;
import java.awt.KeyboardFocusManager;
import java.util.Optional;
import javax.swing.SwingUtilities;
import javax.swing.text.JTextComponent;
import org.matchlight.marks.Continuation;
import org.matchlight.ui.colours.ActiveTranslation;
import org.omegat.core.Core;
import org.omegat.gui.editor.Document3;

/** Tracks the selected text in any pane, and the last selection inside the translation. */
final class SelectionTracker {
    private final JTextComponent editor;
    private JTextComponent focused;
    private String savedText;
    private int savedStart;
    private int savedEnd;

    /** `editor` may be null. */
    SelectionTracker(JTextComponent editor) {
        this.editor = editor;
        // While a menu is open, the focus is not in the pane.
        KeyboardFocusManager.getCurrentKeyboardFocusManager()
                .addPropertyChangeListener("permanentFocusOwner", event -> {
                    Component owner = (Component) event.getNewValue();
                    if (owner instanceof JTextComponent) {
                        focused = (JTextComponent) owner;
                    }
                });
        if (editor != null) {
            editor.addCaretListener(event -> SwingUtilities.invokeLater(this::saveSelection));
        }
    }

    /** Returns the selected text on one line and without direction marks, or an empty string. */
    String getSelectedText() {
        String selected = focused == null || !focused.isShowing() ? null : focused.getSelectedText();
        return selected == null ? "" : ConcordancePane.collapseWhitespace(Continuation.stripDirectionMarks(selected));
    }

    boolean isInTranslation() {
        return focused == editor && findTranslationStart().isPresent();
    }

    /** Moves the caret back into `translation` from the source or another pane. */
    void restoreSelection(ActiveTranslation translation) {
        if (!findTranslationStart().isPresent()) {
            int length = translation.getText().length();
            boolean isUnchanged = translation.getText().equals(savedText);
            translation.select(isUnchanged ? savedStart : length, isUnchanged ? savedEnd : length);
        }
        // The focus event arrives later.
        focused = editor;
        Core.getEditor().requestFocus();
    }

    private void saveSelection() {
        findTranslationStart().ifPresent(offset -> {
            savedText = Core.getEditor().getCurrentTranslation();
            savedStart = editor.getSelectionStart() - offset;
            savedEnd = editor.getSelectionEnd() - offset;
        });
    }

    /** Returns the translation's offset in the editor, or empty if the editor's selection is outside it. */
    private Optional<Integer> findTranslationStart() {
        if (editor == null || !Core.getProject().isProjectLoaded() || !(editor.getDocument() instanceof Document3)) {
            return Optional.empty();
        }
        String translation = Core.getEditor().getCurrentTranslation();
        return Optional.ofNullable(translation)
                .map(ignored -> ((Document3) editor.getDocument()).getTranslationStart())
                .filter(offset -> offset <= editor.getSelectionStart()
                        && editor.getSelectionEnd() <= offset + translation.length());
    }
}
