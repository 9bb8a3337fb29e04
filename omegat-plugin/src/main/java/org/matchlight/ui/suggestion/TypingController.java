package org.matchlight.ui.suggestion;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.swing.JComponent;
import javax.swing.JMenuItem;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.Advice.Suggestion;
import org.matchlight.marks.Continuation;
import org.matchlight.marks.Insertion;
import org.matchlight.ui.colours.ActiveTranslation;
import org.matchlight.ui.colours.EditorMarker;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.PluginMenu;
import org.matchlight.ui.omegat.TextChangeNotifier;
import org.matchlight.ui.omegat.ViewUpdateGate;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;

/** Displays the continuation of the typed text, and inserts it on a shortcut. Only displayed text is inserted. */
public final class TypingController {
    private final Internals internals;
    private final EditorMarker marker;
    private final ViewUpdateGate updateGate;
    private final Consumer<String> onTyped;
    private final ContinuationBar bar;

    private SourceTextEntry entry;
    private Suggestion initialSuggestion;
    private Suggestion currentSuggestion;
    private String lastText = "";
    private boolean endWasEdited;
    /** The typed prefix. Null unless the user is typing at the end of the translation. */
    private String typed;

    public TypingController(
            PluginMenu menu,
            Internals internals,
            EditorMarker marker,
            ViewUpdateGate updateGate,
            Consumer<String> onTyped) {
        this.internals = internals;
        this.marker = marker;
        this.updateGate = updateGate;
        this.onTyped = onTyped;
        JMenuItem nextWordItem = new JMenuItem("Insert Next Word");
        JMenuItem remainderItem = new JMenuItem("Insert the Rest");
        menu.addItem(nextWordItem, "matchlightNextWordMenuItem", "alt ENTER", () -> insert(Continuation::getNextWord));
        menu.addItem(
                remainderItem, "matchlightRestMenuItem", "ctrl shift ENTER", () -> insert(Continuation::getRemainder));
        bar = new ContinuationBar(PluginMenu.describeShortcut(nextWordItem) + " next word  ·  "
                + PluginMenu.describeShortcut(remainderItem) + " the rest");
        internals.getEditor().ifPresent(editor -> {
            TextChangeNotifier.watch(editor, this::syncWithEditor);
            editor.addCaretListener(event -> SwingUtilities.invokeLater(this::syncWithEditor));
        });
    }

    public JComponent getComponent() {
        return bar.getComponent();
    }

    /** `activeEntry` is null if no segment is active. */
    public void setActiveEntry(SourceTextEntry activeEntry) {
        entry = activeEntry;
        initialSuggestion = null;
        lastText = "";
        typed = null;
        endWasEdited = false;
        updateGate.submit(bar, true, () -> currentSuggestion = null);
        syncWithEditor();
    }

    /** Sets the suggestion that the pane displays, which may be null. */
    public void setInitialSuggestion(Suggestion suggestion) {
        initialSuggestion = suggestion;
        syncWithEditor();
    }

    /** `requestedPrefix` may be several keystrokes older than the editor's text. */
    public void offerContinuation(String requestedPrefix, Suggestion suggestion) {
        updateGate.submit(bar, !getContinuation().isPresent(), () -> {
            if (typed != null
                    && (typed.equals(requestedPrefix)
                            || Continuation.create(suggestion, typed).isPresent())) {
                currentSuggestion = suggestion;
                syncWithEditor();
            }
        });
    }

    private Optional<Continuation> getContinuation() {
        return typed == null ? Optional.empty() : Continuation.create(currentSuggestion, typed);
    }

    private Optional<ActiveTranslation> openTranslation() {
        // The editor changes segment before the activation event is delivered.
        return ActiveTranslation.open(internals, marker)
                .filter(ignored -> entry == Core.getEditor().getCurrentEntry());
    }

    private void syncWithEditor() {
        typed = openTranslation().map(this::readTypedPrefix).orElse(null);
        if (typed == null || typed.isEmpty()) {
            currentSuggestion = initialSuggestion;
            bar.hide();
        } else {
            bar.show(getContinuation());
        }
        onTyped.accept(typed == null ? "" : typed);
    }

    /** Returns the typed prefix, or null for an inserted match or an existing translation, which are not typed. */
    private String readTypedPrefix(ActiveTranslation translation) {
        String text = translation.getText();
        if (!text.equals(lastText)) {
            endWasEdited = marker.isLastCharacterTyped(text) || lastText.startsWith(text);
            lastText = text;
        }
        // OmegaT may fill an untranslated segment with its source.
        if (text.isEmpty() || (!endWasEdited && text.equals(entry.getSrcText()))) {
            return "";
        }
        return endWasEdited && translation.getSelectionStart() == text.length()
                ? Continuation.stripDirectionMarks(text)
                : null;
    }

    private void insert(Function<Continuation, Insertion> selector) {
        syncWithEditor();
        getContinuation()
                .ifPresent(continuation -> openTranslation().ifPresent(translation -> {
                    int start = typed.isEmpty() ? 0 : lastText.length();
                    translation.runEdit(
                            () -> translation.replace(start, lastText.length(), selector.apply(continuation)));
                    lastText = translation.getText();
                    endWasEdited = true;
                    syncWithEditor();
                }));
    }
}
