package org.matchlight.marks;

import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A text that may be inserted into the editor, with its hints. */
public final class Insertion {
    private static final Pattern NUMBER_BOUNDARY =
            Pattern.compile("(?<![\\p{Nd}])(?<!\\p{Nd}[.,])(?=\\p{Nd})|(?<=\\p{Nd})(?![.,]?\\p{Nd})");

    /** The text that the hints' offsets refer to. */
    final String original;

    /** The inserted text, without direction marks. */
    public final String text;

    /** For each character of `text`, its offset in `original`, or -1. */
    final int[] offsets;

    private final Supplier<List<Hint>> hints;

    /** `inserted` is `original`, possibly with converted numbers. `hints` is lazy, as advice may arrive later. */
    public Insertion(String original, String inserted, Supplier<List<Hint>> hints) {
        this(original, inserted, align(original, inserted), hints);
    }

    /** An insertion of the span of `original` from `start` to `end`. */
    public Insertion(String original, int start, int end, Supplier<List<Hint>> hints) {
        this(
                original,
                original.substring(start, end),
                IntStream.range(start, end).toArray(),
                hints);
    }

    private Insertion(String original, String inserted, int[] originalOffsets, Supplier<List<Hint>> hints) {
        this.original = original;
        this.hints = hints;
        VisibleText visible = new VisibleText(inserted);
        text = visible.text;
        offsets = IntStream.of(visible.positions)
                .map(position -> originalOffsets[position])
                .toArray();
    }

    List<Hint> getHints() {
        return Collections.unmodifiableList(hints.get());
    }

    private static int[] align(String original, String inserted) {
        int[] offsets = IntStream.generate(() -> -1).limit(inserted.length()).toArray();
        String[] originalParts = NUMBER_BOUNDARY.split(original);
        String[] insertedParts = NUMBER_BOUNDARY.split(inserted);
        int originalOffset = 0;
        int insertedOffset = 0;
        for (int partIndex = 0;
                originalParts.length == insertedParts.length && partIndex < originalParts.length;
                partIndex++) {
            for (int i = 0;
                    originalParts[partIndex].equals(insertedParts[partIndex]) && i < originalParts[partIndex].length();
                    i++) {
                offsets[insertedOffset + i] = originalOffset + i;
            }
            originalOffset += originalParts[partIndex].length();
            insertedOffset += insertedParts[partIndex].length();
        }
        return offsets;
    }
}
