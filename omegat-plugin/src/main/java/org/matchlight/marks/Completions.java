package org.matchlight.marks;

import java.util.ArrayList;
import java.util.List;
import org.matchlight.bridge.Advice.Phrase;

/** Selects the phrases that complete the text before the caret. */
public final class Completions {
    private static final int MIN_AUTO_POPUP_LENGTH = 2;

    /** `text` replaces the last `prefixLength` characters before the caret. */
    public static final class Completion {
        public final String text;
        public final int prefixLength;
        public final String source;

        Completion(Phrase phrase, String typedPrefix) {
            // Preserve an initial capital that the user typed.
            boolean isCapitalised = !typedPrefix.isEmpty() && Character.isUpperCase(typedPrefix.codePointAt(0));
            text = isCapitalised ? phrase.capitalised : phrase.target;
            prefixLength = typedPrefix.length();
            source = phrase.source;
        }
    }

    private Completions() {}

    /** Returns the completions to show automatically: none if `beforeCaret` ends with a complete phrase. */
    public static List<Completion> findForAutoPopup(List<Phrase> phrases, String beforeCaret) {
        List<Completion> completions = listAll(phrases, beforeCaret);
        int maxPrefixLength = completions.isEmpty() ? 0 : completions.get(0).prefixLength;
        if (completions.stream()
                .anyMatch(completion -> completion.prefixLength == maxPrefixLength
                        && completion.prefixLength == completion.text.length())) {
            completions.clear();
        }
        completions.removeIf(completion ->
                completion.prefixLength < MIN_AUTO_POPUP_LENGTH || completion.prefixLength == completion.text.length());
        return completions;
    }

    /** Returns the phrases that are partly typed, to which an open list narrows. */
    public static List<Completion> findStarted(List<Phrase> phrases, String beforeCaret) {
        List<Completion> completions = listAll(phrases, beforeCaret);
        completions.removeIf(
                completion -> completion.prefixLength == 0 || completion.prefixLength == completion.text.length());
        return completions;
    }

    /** Returns every phrase, sorted by descending length of its typed prefix. */
    public static List<Completion> listAll(List<Phrase> phrases, String beforeCaret) {
        List<Completion> completions = new ArrayList<>();
        phrases.forEach(phrase -> completions.add(new Completion(phrase, findTypedPrefix(phrase.target, beforeCaret))));
        completions.sort((a, b) -> b.prefixLength - a.prefixLength);
        return completions;
    }

    /** Returns the longest suffix of `beforeCaret` that is a prefix of `phrase` and starts at a word boundary. */
    private static String findTypedPrefix(String phrase, String beforeCaret) {
        for (int start = Math.max(0, beforeCaret.length() - phrase.length()); start < beforeCaret.length(); start++) {
            // In caseless scripts, many of which are also unspaced, a word may start at any character.
            boolean isWordStart = !TextDiff.isInsideWord(beforeCaret, start)
                    || Character.getType(beforeCaret.charAt(start)) == Character.OTHER_LETTER;
            if (isWordStart && beforeCaret.regionMatches(true, start, phrase, 0, beforeCaret.length() - start)) {
                return beforeCaret.substring(start);
            }
        }
        return "";
    }
}
