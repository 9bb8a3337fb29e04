package org.matchlight.marks;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.bridge.Advice.Word;

final class Fixtures {
    private Fixtures() {}

    /** Parses `markup`: "*" marks a word to change, "^" a gap, and "|" a word boundary without a space. */
    static MatchAdvice parseMatch(String markup) {
        MatchAdvice match = new MatchAdvice();
        match.words = new ArrayList<>();
        match.gaps = new ArrayList<>();
        StringBuilder target = new StringBuilder();
        Matcher token = Pattern.compile("(\\*?)([^ *^|]+)|[ ^|]").matcher(markup);
        while (token.find()) {
            if (token.group(2) != null) {
                Word word = new Word();
                word.start = target.length();
                word.end = target.append(token.group(2)).length();
                word.hint = token.group(1).isEmpty() ? "keep" : "change";
                match.words.add(word);
            } else if (token.group().equals("^")) {
                match.gaps.add(target.length());
            } else if (token.group().equals(" ")) {
                target.append(' ');
            }
        }
        match.target = target.toString();
        return match;
    }

    static Insertion createInsertion(MatchAdvice match, String inserted) {
        return new Insertion(match.target, inserted, () -> Hints.fromMatch(match));
    }

    /** Returns the hinted spans of `text`, in the notation of {@link #parseMatch}. */
    static String describeHints(String text, List<Hint> hints) {
        return hints.stream()
                .map(hint -> hint.isGap()
                        ? "^"
                        : (hint.style == Style.CHANGE ? "*" : "") + text.substring(hint.start, hint.end))
                .collect(Collectors.joining(" "));
    }
}
