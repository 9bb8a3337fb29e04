package org.matchlight.ui.omegat;

import java.util.ArrayList;
import java.util.List;
import javax.swing.event.UndoableEditEvent;
import javax.swing.event.UndoableEditListener;
import javax.swing.text.AbstractDocument;
import javax.swing.text.JTextComponent;

public final class Undo {
    private Undo() {}

    /**
     * Runs `edit` as one undo step. OmegaT records the text at each edit event, and a replacement fires two. Delivering
     * both afterwards makes it record only the final text.
     */
    public static void runAsSingleStep(JTextComponent editor, Runnable edit) {
        if (editor == null) {
            edit.run();
            return;
        }
        AbstractDocument document = (AbstractDocument) editor.getDocument();
        UndoableEditListener[] listeners = document.getUndoableEditListeners();
        List<UndoableEditEvent> events = new ArrayList<>();
        UndoableEditListener collector = events::add;
        for (UndoableEditListener listener : listeners) {
            document.removeUndoableEditListener(listener);
        }
        document.addUndoableEditListener(collector);
        try {
            edit.run();
        } finally {
            document.removeUndoableEditListener(collector);
            for (UndoableEditListener listener : listeners) {
                document.addUndoableEditListener(listener);
                events.forEach(listener::undoableEditHappened);
            }
        }
    }
}
