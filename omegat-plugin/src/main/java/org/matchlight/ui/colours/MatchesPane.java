package org.matchlight.ui.colours;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.swing.SwingUtilities;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;
import javax.swing.text.BadLocationException;
import javax.swing.text.JTextComponent;
import org.matchlight.bridge.Advice;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.marks.Caption;
import org.matchlight.marks.Hints;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.widgets.Highlights;
import org.omegat.core.Core;
import org.omegat.core.matching.NearString;
import org.omegat.gui.matches.MatchesVarExpansion;
import org.omegat.util.Preferences;

/** Reads the matches in OmegaT's Fuzzy Matches pane, and colours their targets. */
public final class MatchesPane implements DocumentListener {
    /** A span of a match's translation. */
    static final class MatchSpan {
        final NearString match;
        final int start;
        final int end;

        MatchSpan(NearString match, int start, int end) {
            this.match = match;
            this.start = start;
            this.end = end;
        }
    }

    private static final String TEMPLATE_PREFERENCE = "ext_tmx_match_template";
    private static final String TARGET_VARIABLE = "${targetText}";
    // Unicode noncharacters, which no translation memory contains.
    private static final String SENTINEL = "\ufdd0\ufdd1";

    private final JTextComponent pane = (JTextComponent) Core.getMatcher();
    private final Highlights highlights = new Highlights(pane);
    private final Internals internals;
    private final Consumer<List<NearString>> onMatches;
    private List<NearString> matches = Collections.emptyList();

    public MatchesPane(Internals internals, Consumer<List<NearString>> onMatches) {
        this.internals = internals;
        this.onMatches = onMatches;
        pane.getDocument().addDocumentListener(this);
    }

    /** The pane keeps the previous segment's matches until OmegaT's search ends. */
    public void onSegmentActivated() {
        matches = readMatches();
        if (matches.isEmpty()) {
            // If the new search also finds nothing, the pane fires no event, so report the empty list now.
            onMatches.accept(matches);
        }
    }

    public void show(Advice advice) {
        highlights.clear();
        if (advice.matches.isEmpty() || !hasSameInstances(readMatches(), matches)) {
            return;
        }
        List<Integer> starts = internals.getMatchStarts().orElse(Collections.emptyList());
        for (int i = 0; i < Math.min(advice.matches.size(), starts.size()); i++) {
            MatchAdvice match = advice.matches.get(i);
            for (int offset : findTargetOffsets(matches.get(i), i + 1, starts.get(i))) {
                highlights.addHints(Hints.fromMatch(match), offset);
            }
            if (match.unplaced && i + 1 < starts.size()) {
                highlights.addCaption(Caption.UNPLACED, starts.get(i + 1));
            }
        }
    }

    Optional<MatchSpan> getSelectedSpan() {
        if (pane.getSelectionStart() == pane.getSelectionEnd()) {
            return Optional.empty();
        }
        List<Integer> starts = internals.getMatchStarts().orElse(Collections.emptyList());
        for (int i = 0; i < Math.min(matches.size(), starts.size()); i++) {
            NearString match = matches.get(i);
            for (int offset : findTargetOffsets(match, i + 1, starts.get(i))) {
                int start = Math.max(0, pane.getSelectionStart() - offset);
                int end = Math.min(match.translation.length(), pane.getSelectionEnd() - offset);
                if (start < end) {
                    return Optional.of(new MatchSpan(match, start, end));
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void insertUpdate(DocumentEvent event) {
        // OmegaT sets the text first and the active match afterwards.
        SwingUtilities.invokeLater(() -> {
            List<NearString> newMatches = readMatches();
            if (!hasSameInstances(newMatches, matches)) {
                matches = newMatches;
                onMatches.accept(newMatches);
            }
        });
    }

    @Override
    public void removeUpdate(DocumentEvent event) {
        highlights.clear();
        insertUpdate(event);
    }

    @Override
    public void changedUpdate(DocumentEvent event) {}

    private List<NearString> readMatches() {
        NearString active = Core.getMatcher().getActiveMatch();
        return internals
                .getMatches()
                .orElse(active == null ? Collections.emptyList() : Collections.singletonList(active));
    }

    /** Compares by identity, because each search creates new objects, even for the same matches. */
    private static boolean hasSameInstances(List<NearString> first, List<NearString> second) {
        return first.size() == second.size()
                && IntStream.range(0, first.size()).allMatch(i -> first.get(i) == second.get(i));
    }

    /**
     * Returns the target's offsets in the pane. The user's template may contain the target anywhere, twice or not at
     * all, so it is expanded again with a sentinel before each occurrence.
     */
    private List<Integer> findTargetOffsets(NearString match, int matchNumber, int matchStart) {
        String template =
                Preferences.getPreference(TEMPLATE_PREFERENCE).replace(TARGET_VARIABLE, SENTINEL + TARGET_VARIABLE);
        String expandedText = new MatchesVarExpansion(template).apply(match, matchNumber).text;
        List<Integer> offsets = new ArrayList<>();
        int sentinelCount = 0;
        for (int index = expandedText.indexOf(SENTINEL);
                index >= 0;
                index = expandedText.indexOf(SENTINEL, index + 1)) {
            int offset = matchStart + index - SENTINEL.length() * sentinelCount++;
            // OmegaT 6.1 may put a direction control before the target.
            IntStream.of(offset, offset + 1)
                    .filter(candidate -> hasTextAt(candidate, match.translation))
                    .limit(1)
                    .forEach(offsets::add);
        }
        return offsets;
    }

    private boolean hasTextAt(int offset, String text) {
        try {
            return pane.getText(offset, text.length()).equals(text);
        } catch (BadLocationException e) {
            return false;
        }
    }
}
