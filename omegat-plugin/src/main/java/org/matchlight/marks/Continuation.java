package org.matchlight.marks;

import java.util.Optional;
import org.matchlight.bridge.Advice.Suggestion;

/** The part of a suggestion that has not been typed yet. */
public final class Continuation {
    private static final int CONTEXT_CHARACTERS = 12;

    public final Suggestion suggestion;

    /** The offset in the suggestion's text at which the continuation starts. */
    public final int start;

    private Continuation(Suggestion suggestion, int start) {
        this.suggestion = suggestion;
        this.start = start;
    }

    /** Returns empty unless `suggestion` is non-null and `typed` is a proper prefix of its text. */
    public static Optional<Continuation> create(Suggestion suggestion, String typed) {
        return Optional.ofNullable(suggestion)
                .filter(candidate -> candidate.text.startsWith(typed) && candidate.text.length() > typed.length())
                .map(candidate -> new Continuation(candidate, typed.length()));
    }

    /** Returns `translation` without the direction marks that the editor adds. */
    public static String stripDirectionMarks(String translation) {
        return new VisibleText(translation).text;
    }

    public Insertion getRemainder() {
        return createInsertion(suggestion.text.length());
    }

    /** Returns the text up to the next word end that the daemon sent, or the remainder after the last one. */
    public Insertion getNextWord() {
        return createInsertion(suggestion.wordSpans.stream()
                .mapToInt(span -> span[1])
                .filter(end -> end > start)
                .findFirst()
                .orElse(suggestion.text.length()));
    }

    /** Returns the start of the last few typed words, which are displayed as context. */
    public int findContextStart() {
        return suggestion.wordSpans.stream()
                .mapToInt(span -> span[0])
                .filter(offset -> offset < start - CONTEXT_CHARACTERS)
                .max()
                .orElse(0);
    }

    private Insertion createInsertion(int end) {
        return new Insertion(suggestion.text, start, end, () -> Hints.fromSuggestion(suggestion));
    }
}
