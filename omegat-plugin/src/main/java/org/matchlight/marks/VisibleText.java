package org.matchlight.marks;

import java.util.stream.IntStream;

/** A text without direction marks, which OmegaT adds around tags in right-to-left translations. */
final class VisibleText {
    final String text;

    /** The offset in the full text of each character of `text`. */
    final int[] positions;

    VisibleText(String fullText) {
        positions = IntStream.range(0, fullText.length())
                .filter(i -> !isDirectionMark(fullText.charAt(i)))
                .toArray();
        StringBuilder visible = new StringBuilder();
        IntStream.of(positions).forEach(i -> visible.append(fullText.charAt(i)));
        text = visible.toString();
    }

    static boolean isDirectionMark(char c) {
        return c == '\u200e' || c == '\u200f';
    }
}
