package org.matchlight.marks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Tracks the origin of each character of the translation being edited, so that hints stay on unedited words. OmegaT has
 * no event for an inserted match, so insertions are recognised by their text.
 */
public final class HintTracker {
    private static final Origin TYPED = new Origin(null, -1);
    private static final Origin PREEXISTING = new Origin(null, -1);

    /** One occurrence of an insertion. The same text can be inserted more than once. */
    private static final class Occurrence {
        final Insertion insertion;

        Occurrence(Insertion insertion) {
            this.insertion = insertion;
        }
    }

    private static final class Origin {
        final Occurrence occurrence;
        final int offset;

        Origin(Occurrence occurrence, int offset) {
            this.occurrence = occurrence;
            this.offset = offset;
        }
    }

    private final List<Origin> origins = new ArrayList<>();
    // Kept because undo and redo restore earlier texts.
    private final Map<String, Insertion> pastInsertions = new LinkedHashMap<>();
    private final Map<String, List<Origin>> checkpoints = new HashMap<>();
    private VisibleText current;

    public HintTracker(String text) {
        current = new VisibleText(text);
        origins.addAll(Collections.nCopies(current.text.length(), PREEXISTING));
    }

    /** Processes the editor's `text` after an edit, which may have inserted one of `candidates`. */
    public void update(String text, List<Insertion> candidates) {
        String before = current.text;
        current = new VisibleText(text);
        if (before.equals(current.text)) {
            return;
        }
        if (checkpoints.containsKey(current.text)) {
            origins.clear();
            origins.addAll(checkpoints.get(current.text));
            return;
        }
        TextDiff diff = new TextDiff(before, current.text);
        origins.subList(diff.start, diff.start + diff.removedLength).clear();
        origins.addAll(diff.start, Collections.nCopies(diff.addedLength, TYPED));

        List<Insertion> insertions = new ArrayList<>(candidates);
        insertions.addAll(pastInsertions.values());
        insertions.sort((a, b) -> b.text.length() - a.text.length());
        for (Insertion insertion : insertions) {
            int offset = locateInsertion(insertion, diff);
            if (offset >= 0) {
                registerInsertion(insertion, offset);
                return;
            }
        }
    }

    /** Records that `insertion` has replaced the whole translation, which is now `text`. */
    public void recordReplacement(String text, Insertion insertion) {
        update(text, Collections.emptyList());
        if (current.text.equals(insertion.text)) {
            registerInsertion(insertion, 0);
        }
    }

    /** Records that a command has inserted `insertion`. `prefix` is `text` up to the end of the insertion. */
    public void recordInsertion(String text, String prefix, Insertion insertion) {
        update(text, Collections.emptyList());
        String visible = new VisibleText(prefix).text;
        if (visible.endsWith(insertion.text) && !checkpoints.containsKey(current.text)) {
            assignOrigins(insertion, visible.length() - insertion.text.length());
        }
    }

    /** Saves the current origins. They are restored if the text returns to its current value, as after an undo. */
    public void saveCheckpoint() {
        checkpoints.put(current.text, new ArrayList<>(origins));
    }

    /** Returns whether the user typed the last character of `prefix`, a prefix of the editor's text. */
    public boolean isLastCharacterTyped(String prefix) {
        int length = new VisibleText(prefix).text.length();
        return length > 0 && length <= origins.size() && origins.get(length - 1) == TYPED;
    }

    /** Returns the hints that still apply, with offsets in the editor's text. */
    public List<Hint> getHints() {
        List<Hint> hints = new ArrayList<>();
        origins.stream()
                .map(origin -> origin.occurrence)
                .filter(occurrence -> occurrence != null)
                .distinct()
                .forEach(occurrence -> {
                    int[] currentOffsets = computeCurrentOffsets(occurrence);
                    for (Hint hint : occurrence.insertion.getHints()) {
                        int[] span = findIntactSpan(occurrence.insertion, currentOffsets, hint.start, hint.end);
                        if (span != null
                                && (hint.isGap()
                                        ? isGapUnfilled(occurrence.insertion, currentOffsets, hint)
                                        : isStillWholeWord(occurrence.insertion, hint, span))) {
                            hints.add(toEditorOffsets(hint, span));
                        }
                    }
                });
        return hints;
    }

    /** Returns the whole change that contains a hint from {@link #getHints}, or `hint` if that change was edited. */
    public Hint expandToChange(Hint hint) {
        Origin origin = origins.get(Arrays.binarySearch(current.positions, hint.start));
        int[] span = findIntactSpan(
                origin.occurrence.insertion,
                computeCurrentOffsets(origin.occurrence),
                hint.change.start,
                hint.change.end);
        return span == null ? hint : toEditorOffsets(hint, span);
    }

    private Hint toEditorOffsets(Hint hint, int[] span) {
        return hint.withSpan(current.positions[span[0]], current.positions[span[1] - 1] + 1);
    }

    /**
     * Returns the offset at which `diff` inserted `insertion`, or -1. Typing a short match's text character by
     * character inside a longer text does not count.
     */
    private int locateInsertion(Insertion insertion, TextDiff diff) {
        if (insertion.text.isEmpty() || current.text.equals(insertion.text)) {
            return insertion.text.isEmpty() ? -1 : 0;
        }
        int offset = current.text.indexOf(insertion.text, diff.start - insertion.text.length() + 1);
        int exactOffset = current.text.indexOf(insertion.text, diff.start);
        offset = exactOffset >= 0 && exactOffset + insertion.text.length() <= diff.start + diff.addedLength
                ? exactOffset
                : offset;
        return diff.addedLength > 1 && offset >= 0 && offset < diff.start + diff.addedLength ? offset : -1;
    }

    private void registerInsertion(Insertion insertion, int offset) {
        pastInsertions.put(insertion.text, insertion);
        origins.replaceAll(origin -> origin == TYPED ? PREEXISTING : origin);
        assignOrigins(insertion, offset);
    }

    private void assignOrigins(Insertion insertion, int offset) {
        Occurrence occurrence = new Occurrence(insertion);
        for (int i = 0; i < insertion.offsets.length; i++) {
            origins.set(
                    offset + i, insertion.offsets[i] < 0 ? PREEXISTING : new Origin(occurrence, insertion.offsets[i]));
        }
    }

    /** Returns the current offset of each character of the occurrence's original text, or -1 if it was deleted. */
    private int[] computeCurrentOffsets(Occurrence occurrence) {
        int[] currentOffsets = new int[occurrence.insertion.original.length()];
        Arrays.fill(currentOffsets, -1);
        for (int i = 0; i < origins.size(); i++) {
            if (origins.get(i).occurrence == occurrence) {
                currentOffsets[origins.get(i).offset] = i;
            }
        }
        return currentOffsets;
    }

    /** Maps a span of the original to the current text. Returns null if it was partly deleted or split. */
    private static int[] findIntactSpan(Insertion insertion, int[] currentOffsets, int start, int end) {
        int[] offsets = IntStream.range(start, Math.min(end, currentOffsets.length))
                .filter(i -> !VisibleText.isDirectionMark(insertion.original.charAt(i)))
                .map(i -> currentOffsets[i])
                .toArray();
        boolean isContiguous = offsets.length > 0
                && offsets[0] >= 0
                && IntStream.range(0, offsets.length).allMatch(i -> offsets[i] == offsets[0] + i);
        return isContiguous ? new int[] {offsets[0], offsets[0] + offsets.length} : null;
    }

    /**
     * Returns false if letters were added at either end, as when "car" becomes "cars". An end that was already adjacent
     * to letters, as in unspaced scripts, is exempt.
     */
    private boolean isStillWholeWord(Insertion insertion, Hint hint, int[] span) {
        return (!TextDiff.isInsideWord(current.text, span[0]) || TextDiff.isInsideWord(insertion.original, hint.start))
                && (!TextDiff.isInsideWord(current.text, span[1])
                        || TextDiff.isInsideWord(insertion.original, hint.end));
    }

    /** Returns false if anything was typed at `gap`, on either side of its space. */
    private boolean isGapUnfilled(Insertion insertion, int[] currentOffsets, Hint gap) {
        int[] span = findIntactSpan(insertion, currentOffsets, gap.start, gap.end);
        return (gap.style == Style.GAP_AFTER || !isTyped(span[0] - 1))
                && (gap.style == Style.GAP_BEFORE || !isTyped(span[1]));
    }

    private boolean isTyped(int position) {
        return position >= 0 && position < origins.size() && origins.get(position) == TYPED;
    }
}
