package org.matchlight.marks;

import java.text.BreakIterator;

/** An example sentence, truncated to a phrase and its context. */
public final class Excerpt {
    static final int CONTEXT_CHARACTERS = 70;

    public final String text;

    /** The phrase's span in `text`. */
    public final int[] span;

    /** If `phraseSpan` is empty, the phrase's position is unknown and `fullText` is not truncated. */
    public Excerpt(String fullText, int[] phraseSpan) {
        BreakIterator lineBreaks = BreakIterator.getLineInstance();
        lineBreaks.setText(fullText);
        boolean hasSpan = phraseSpan[0] < phraseSpan[1];
        int from = hasSpan && phraseSpan[0] > CONTEXT_CHARACTERS
                ? lineBreaks.preceding(phraseSpan[0] - CONTEXT_CHARACTERS)
                : 0;
        boolean isTruncated = hasSpan && phraseSpan[1] + CONTEXT_CHARACTERS < fullText.length();
        int to = isTruncated ? lineBreaks.following(phraseSpan[1] + CONTEXT_CHARACTERS) : fullText.length();
        String ellipsis = from > 0 ? "… " : "";
        text = ellipsis + fullText.substring(from, to).replace('\n', ' ') + (to < fullText.length() ? "…" : "");
        span = new int[] {phraseSpan[0] - from + ellipsis.length(), phraseSpan[1] - from + ellipsis.length()};
    }
}
