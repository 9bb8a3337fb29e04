package org.matchlight.ui.colours;

import java.util.Optional;
import javax.swing.text.JTextComponent;
import org.matchlight.marks.Insertion;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.Undo;
import org.omegat.core.Core;
import org.omegat.gui.editor.Document3;

/** The translation being edited. Offsets are relative to its start. An instance is valid for one event only. */
public final class ActiveTranslation {
    private final JTextComponent editor;
    private final EditorMarker marker;

    private ActiveTranslation(JTextComponent editor, EditorMarker marker) {
        this.editor = editor;
        this.marker = marker;
    }

    /** Returns empty if no segment is active. Otherwise it first synchronises `marker` with the editor. */
    public static Optional<ActiveTranslation> open(Internals internals, EditorMarker marker) {
        if (!Core.getProject().isProjectLoaded()
                || Core.getEditor().getCurrentEntry() == null
                || Core.getEditor().getCurrentTranslation() == null) {
            return Optional.empty();
        }
        marker.syncWithEditor();
        return internals.getEditor().map(editor -> new ActiveTranslation(editor, marker));
    }

    public String getText() {
        return Core.getEditor().getCurrentTranslation();
    }

    public int getSelectionStart() {
        return editor.getSelectionStart() - getEditorOffset();
    }

    public int getSelectionEnd() {
        return editor.getSelectionEnd() - getEditorOffset();
    }

    public void select(int start, int end) {
        editor.select(getEditorOffset() + start, getEditorOffset() + end);
    }

    /** Runs `replacements` as one undo step. Undoing it also restores the hints. */
    public void runEdit(Runnable replacements) {
        marker.saveCheckpoint();
        Undo.runAsSingleStep(editor, replacements);
        Core.getEditor().requestFocus();
    }

    /** Leaves the caret after the insertion. */
    public void replace(int start, int end, Insertion insertion) {
        select(start, end);
        Core.getEditor().insertText(insertion.text);
        marker.recordInsertion(insertion, getSelectionEnd());
    }

    private int getEditorOffset() {
        return ((Document3) editor.getDocument()).getTranslationStart();
    }
}
