package org.matchlight.ui.colours;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.Advice;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.bridge.Advice.Suggestion;
import org.matchlight.marks.EditTargets;
import org.matchlight.marks.Hint;
import org.matchlight.marks.HintTracker;
import org.matchlight.marks.Hints;
import org.matchlight.marks.Html;
import org.matchlight.marks.Insertion;
import org.matchlight.marks.Style;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.matching.NearString;
import org.omegat.gui.editor.mark.IMarker;
import org.omegat.gui.editor.mark.Mark;

/**
 * Paints the hints of a match or a suggestion in the editor. It uses only painters, because re-marking does not remove
 * text attributes.
 */
public final class EditorMarker implements IMarker {
    /** The immutable state that OmegaT's marker thread reads. */
    private static final class Snapshot {
        final SourceTextEntry entry;
        final String text;
        final List<Hint> hints;

        Snapshot(SourceTextEntry entry, String text, List<Hint> hints) {
            this.entry = entry;
            this.text = text;
            this.hints = hints;
        }
    }

    private volatile Snapshot currentSnapshot = new Snapshot(null, "", Collections.emptyList());
    private HintTracker tracker = new HintTracker("");
    private SourceTextEntry advisedEntry;
    private Advice advice = new Advice();
    private boolean coloursEnabled;
    private Supplier<Optional<MatchesPane.MatchSpan>> selectedPart = Optional::empty;

    /** OmegaT calls this on the Swing thread when a segment opens or is edited, and on another thread for a re-mark. */
    @Override
    public List<Mark> getMarksForEntry(SourceTextEntry entry, String source, String translation, boolean active) {
        if (!active) {
            return null;
        }
        String text = translation == null ? "" : translation;
        if (SwingUtilities.isEventDispatchThread()) {
            updateText(entry, text);
        }
        Snapshot snapshot = currentSnapshot;
        if (snapshot.entry != entry || !snapshot.text.equals(text)) {
            return null;
        }
        return snapshot.hints.stream().map(EditorMarker::toMark).collect(Collectors.toList());
    }

    public void show(SourceTextEntry entry, Advice newAdvice, boolean enabled) {
        advisedEntry = entry;
        advice = newAdvice;
        coloursEnabled = enabled;
        boolean hadHints = !currentSnapshot.hints.isEmpty();
        // Without a project there is no editor to re-mark, and no reference to the old project should remain.
        takeSnapshot(entry == null ? null : currentSnapshot.entry, currentSnapshot.text);
        if (entry != null && (hadHints || !currentSnapshot.hints.isEmpty())) {
            Core.getEditor().remarkOneMarker(getClass().getName());
        }
    }

    public void trackSelectionIn(MatchesPane pane) {
        selectedPart = pane::getSelectedSpan;
    }

    public void recordReplacement(Suggestion suggestion) {
        String text = Core.getEditor().getCurrentTranslation();
        tracker.recordReplacement(
                text, new Insertion(suggestion.text, suggestion.text, () -> Hints.fromSuggestion(suggestion)));
        takeSnapshot(currentSnapshot.entry, text);
        Core.getEditor().remarkOneMarker(getClass().getName());
    }

    /** Records that a command has inserted `insertion`, which ends at offset `end` of the translation. */
    void recordInsertion(Insertion insertion, int end) {
        String text = Core.getEditor().getCurrentTranslation();
        tracker.recordInsertion(text, text.substring(0, end), insertion);
        takeSnapshot(currentSnapshot.entry, text);
    }

    /** Reads the editor's text now, because OmegaT reports an edit several events later, after the next key. */
    void syncWithEditor() {
        updateText(Core.getEditor().getCurrentEntry(), Core.getEditor().getCurrentTranslation());
    }

    /** Returns no targets while colours are disabled, so that no shortcut edits an unmarked word. */
    EditTargets getEditTargets() {
        return new EditTargets(coloursEnabled ? tracker : new HintTracker(""));
    }

    void saveCheckpoint() {
        tracker.saveCheckpoint();
    }

    /** Returns the change hint at `position` in the translation, expanded to its whole change if it has one. */
    Optional<Hint> findChangeAt(int position) {
        return currentSnapshot.hints.stream()
                .filter(hint -> hint.style == Style.CHANGE && hint.containsPosition(position))
                .findFirst()
                .map(hint -> hint.change == null ? hint : tracker.expandToChange(hint));
    }

    public boolean isLastCharacterTyped(String beforeCaret) {
        return tracker.isLastCharacterTyped(beforeCaret);
    }

    private void updateText(SourceTextEntry entry, String text) {
        if (entry == currentSnapshot.entry) {
            tracker.update(text, listMatchInsertions(entry));
        } else {
            tracker = new HintTracker(text);
        }
        takeSnapshot(entry, text);
    }

    private void takeSnapshot(SourceTextEntry entry, String text) {
        currentSnapshot = new Snapshot(
                entry, text, coloursEnabled && entry != null ? tracker.getHints() : Collections.emptyList());
    }

    /** Ctrl+R, Ctrl+I and automatic insertion all insert the active match, with or without converting its numbers. */
    private List<Insertion> listMatchInsertions(SourceTextEntry entry) {
        List<Insertion> insertions = new ArrayList<>();
        NearString match = Core.getMatcher().getActiveMatch();
        if (match != null) {
            String converted = Core.getMatcher().substituteNumbers(entry.getSrcText(), match.source, match.translation);
            for (String inserted : new String[] {match.translation, converted}) {
                insertions.add(new Insertion(match.translation, inserted, () -> getMatchHints(entry, match)));
            }
        }
        // If the Fuzzy Matches pane has a selection, the same shortcuts insert only that.
        selectedPart
                .get()
                .ifPresent(part -> insertions.add(new Insertion(
                        part.match.translation, part.start, part.end, () -> getMatchHints(entry, part.match))));
        return insertions;
    }

    private List<Hint> getMatchHints(SourceTextEntry entry, NearString match) {
        MatchAdvice matchAdvice = entry == advisedEntry ? advice.findMatch(match.source, match.translation) : null;
        return matchAdvice == null ? Collections.emptyList() : Hints.fromMatch(matchAdvice);
    }

    private static Mark toMark(Hint hint) {
        Mark mark = new Mark(Mark.ENTRY_PART.TRANSLATION, hint.start, hint.end);
        mark.painter = hint.style.painter;
        // OmegaT concatenates the tooltips of all markers into one HTML document.
        mark.toolTipText = hint.tooltip == null ? null : Html.escape(hint.tooltip);
        return mark;
    }
}
