package org.matchlight.ui.colours;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.swing.Timer;
import org.matchlight.bridge.ProjectClient;
import org.matchlight.bridge.TextEdit;
import org.matchlight.marks.Insertion;
import org.matchlight.marks.PendingEdit;
import org.matchlight.ui.omegat.Internals;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;

/**
 * Inserts and deletes words with the spacing and capitalisation that the daemon computes. It never blocks: the edit is
 * applied when the reply arrives, and is requested again if the user has typed in the meantime.
 */
public final class EditFitter {
    private static final int TIMEOUT_MILLIS = 2_000;

    private final Internals internals;
    private final EditorMarker marker;
    private final Supplier<ProjectClient> client;

    public EditFitter(Internals internals, EditorMarker marker, Supplier<ProjectClient> client) {
        this.internals = internals;
        this.marker = marker;
        this.client = client;
    }

    /** Replaces the selection with `phrase`, and then calls `onApplied`. */
    public void insert(ActiveTranslation translation, String phrase, Runnable onApplied) {
        int[] selection = {translation.getSelectionStart(), translation.getSelectionEnd()};
        new Operation(translation, Collections.singletonList(selection), phrase, onApplied).start();
    }

    /** Deletes `spans`, which are in ascending order, and moves the caret to the first. */
    void delete(ActiveTranslation translation, List<int[]> spans) {
        new Operation(translation, spans, "", () -> {}).start();
    }

    /** One edit, from its command until it is applied or its segment is left. */
    private final class Operation {
        private final SourceTextEntry entry = Core.getEditor().getCurrentEntry();
        private final Timer timeout = new Timer(TIMEOUT_MILLIS, event -> applyUnfitted());
        private final String initialText;
        private final int initialCaret;
        private final Runnable onApplied;
        private PendingEdit pending;

        Operation(ActiveTranslation translation, List<int[]> spans, String replacement, Runnable onApplied) {
            this.onApplied = onApplied;
            initialText = translation.getText();
            initialCaret = translation.getSelectionEnd();
            pending = new PendingEdit(initialText, spans, replacement);
        }

        void start() {
            if (client.get() != null) {
                timeout.start();
                sendRequest();
            }
        }

        private void sendRequest() {
            client.get()
                    .fit(
                            entry.getSrcText(),
                            pending.text,
                            pending.spans,
                            pending.replacement,
                            this::onReply,
                            reason -> applyUnfitted());
        }

        private void onReply(List<TextEdit> edits) {
            openIfPending().ifPresent(translation -> {
                if (translation.getText().equals(pending.text)) {
                    apply(translation, edits);
                } else {
                    pending = pending.rebase(translation.getText());
                    sendRequest();
                }
            });
        }

        /** Without a reply the command still takes effect, and the user corrects the spacing. */
        private void applyUnfitted() {
            openIfPending()
                    .ifPresent(translation -> apply(
                            translation, pending.rebase(translation.getText()).toUnfittedEdits()));
        }

        /** Returns empty, and ends the operation, if it was applied already or its segment is no longer active. */
        private Optional<ActiveTranslation> openIfPending() {
            Optional<ActiveTranslation> translation = timeout.isRunning() && client.get() != null
                    ? ActiveTranslation.open(internals, marker)
                            .filter(ignored -> entry == Core.getEditor().getCurrentEntry())
                    : Optional.empty();
            if (!translation.isPresent()) {
                timeout.stop();
            }
            return translation;
        }

        private void apply(ActiveTranslation translation, List<TextEdit> edits) {
            timeout.stop();
            int start = translation.getSelectionStart();
            int end = translation.getSelectionEnd();
            boolean hasUserContinued =
                    end != initialCaret || !translation.getText().equals(initialText);
            translation.runEdit(() -> edits.forEach(edit -> translation.replace(
                    edit.start, edit.end, new Insertion(edit.text, edit.text, Collections::emptyList))));
            if (hasUserContinued) {
                for (TextEdit edit : edits) {
                    start = edit.mapOffset(start);
                    end = edit.mapOffset(end);
                }
                translation.select(start, end);
            }
            onApplied.run();
        }
    }
}
