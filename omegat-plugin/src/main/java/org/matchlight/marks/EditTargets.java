package org.matchlight.marks;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The spans to edit in a translation: each run of words to change, and each gap as an empty span. */
public final class EditTargets {
    private final NavigableSet<Hint> targets =
            new TreeSet<>(Comparator.<Hint>comparingInt(target -> target.start).thenComparingInt(target -> target.end));

    public EditTargets(HintTracker tracker) {
        for (Hint hint : tracker.getHints()) {
            if (hint.isGap()) {
                int offset = hint.style == Style.GAP_BEFORE ? hint.start : hint.end;
                targets.add(hint.withSpan(offset, offset));
            } else if (hint.style == Style.CHANGE) {
                targets.add(hint.change == null ? hint : tracker.expandToChange(hint));
            }
        }
    }

    /** Returns the first target after the selection from `start` to `end`, wrapping around after the last. */
    public Optional<Hint> findNext(int start, int end) {
        return orFirst(targets.higher(createSearchKey(start, end)), targets);
    }

    public Optional<Hint> findPrevious(int start, int end) {
        return orFirst(targets.lower(createSearchKey(start, end)), targets.descendingSet());
    }

    /** Returns the change that contains `end`, otherwise the next one, wrapping around. */
    public Optional<Hint> findChangeFrom(int end) {
        List<Hint> changes = getChanges();
        return orFirst(
                changes.stream().filter(change -> change.end >= end).findFirst().orElse(null), changes);
    }

    public List<Hint> getChanges() {
        return targets.stream().filter(target -> !target.isGap()).collect(Collectors.toList());
    }

    /** Returns the replacements for `hint`, best first: only the empty string if its source words were deleted. */
    public static List<String> getReplacements(Hint hint) {
        if (hint.change == null) {
            return Collections.emptyList();
        }
        boolean isDeletion = hint.change.now.isEmpty() && !hint.change.was.isEmpty();
        return isDeletion ? Collections.singletonList("") : hint.change.replacements;
    }

    private static Hint createSearchKey(int start, int end) {
        return new Hint(Style.CHANGE, start, end, null, null);
    }

    private static Optional<Hint> orFirst(Hint preferred, Collection<Hint> candidates) {
        return preferred == null ? candidates.stream().findFirst() : Optional.of(preferred);
    }
}
