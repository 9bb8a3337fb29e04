package org.matchlight.marks;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.matchlight.bridge.Advice.Change;
import org.matchlight.bridge.Advice.Fragment;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.bridge.Advice.Suggestion;
import org.matchlight.bridge.Advice.Word;
import org.matchlight.bridge.Finding;

/** Builds the hints that display advice. Offsets refer to the text that the advice describes. */
public final class Hints {
    private static final String UNPLACED_TOOLTIP =
            "The source has changed in meaning, but the place to edit is unknown. Check every word.";
    private static final String GAP_TOOLTIP = "Something is missing here.";
    private static final String CHANGE_TOOLTIP = "This probably needs changing.";
    private static final Pattern NON_WHITESPACE = Pattern.compile("\\S+");

    private Hints() {}

    public static List<Hint> fromMatch(MatchAdvice match) {
        List<Hint> hints = new ArrayList<>();
        for (Word word : match.words) {
            if ("keep".equals(word.hint)) {
                hints.add(new Hint(Style.KEEP, word.start, word.end, null, null));
            } else if ("change".equals(word.hint)) {
                hints.add(createChangeHint(word, match));
            }
        }
        if (!match.target.isEmpty()) {
            match.gaps.forEach(offset -> hints.add(createGapHint(match.target, offset)));
        }
        if (match.unplaced) {
            addWordHints(hints, Style.UNPLACED, match.target, new int[] {0, match.target.length()}, UNPLACED_TOOLTIP);
        }
        return hints;
    }

    public static List<Hint> fromSuggestion(Suggestion suggestion) {
        List<Hint> hints = new ArrayList<>();
        String text = suggestion.text;
        suggestion.untranslated.forEach(span -> addWordHints(hints, Style.UNTRANSLATED, text, span, "Not translated."));
        List<Hint> untranslated = new ArrayList<>(hints);
        // Machine-translated spans are masked with spaces, so that no word gets two colours.
        StringBuilder humanText = new StringBuilder(text);
        for (Fragment fragment : suggestion.fragments) {
            if (fragment.isMachine()) {
                int[] span = {fragment.start, fragment.end};
                addWordHints(hints, Style.MACHINE, text, span, "Machine translation, from " + fragment.origin + ".");
                IntStream.range(fragment.start, fragment.end).forEach(index -> humanText.setCharAt(index, ' '));
            }
        }
        suggestion.added.forEach(
                span -> addWordHints(hints, Style.NEW, humanText.toString(), span, "New: not from the match."));
        suggestion.doubtful.forEach(span -> addWordHints(hints, Style.DOUBTFUL, text, span, "Doubtful: check this."));
        // An untranslated word gets no second hint.
        hints.removeIf(hint -> hint.style != Style.UNTRANSLATED
                && untranslated.stream().anyMatch(other -> other.start <= hint.start && hint.end <= other.end));
        return hints;
    }

    public static Hint fromFinding(Finding finding) {
        String tooltip = appendReplacements(new BidiText(finding.message).text, finding.replacements);
        return new Hint(Style.FINDING, finding.start, finding.end, tooltip, null);
    }

    /** Returns the sentence that explains why a word must change. `change` may be null. */
    public static String describeChange(Change change) {
        if (change == null || (change.was.isEmpty() && change.now.isEmpty())) {
            return CHANGE_TOOLTIP;
        }
        if (change.was.isEmpty()) {
            return "The source now also has " + quote(change.now) + ".";
        }
        if (change.now.isEmpty()) {
            return "The source no longer has " + quote(change.was) + ".";
        }
        return "In the source, " + quote(change.was) + " is now " + quote(change.now) + ".";
    }

    private static Hint createChangeHint(Word word, MatchAdvice match) {
        Change change = match.changes.stream()
                .filter(candidate -> candidate.start <= word.start && word.end <= candidate.end)
                .findFirst()
                .orElse(null);
        String tooltip =
                change == null ? describeChange(null) : appendReplacements(describeChange(change), change.replacements);
        return new Hint(Style.CHANGE, word.start, word.end, tooltip, change);
    }

    private static String appendReplacements(String reason, List<String> replacements) {
        return replacements.isEmpty()
                ? reason
                : replacements.stream()
                        .map(text -> text.isEmpty() ? "deleting it" : quote(text))
                        .collect(Collectors.joining(", ", reason + "\nTry ", "."));
    }

    /** A highlight must cover a character: the space at `offset` if there is one, otherwise an adjacent character. */
    private static Hint createGapHint(String text, int offset) {
        if (offset < text.length() && text.charAt(offset) == ' ') {
            return new Hint(Style.GAP, offset, offset + 1, GAP_TOOLTIP, null);
        }
        if (offset == 0) {
            return new Hint(Style.GAP_BEFORE, 0, text.offsetByCodePoints(0, 1), GAP_TOOLTIP, null);
        }
        Style style = text.charAt(offset - 1) == ' ' ? Style.GAP : Style.GAP_AFTER;
        return new Hint(style, text.offsetByCodePoints(offset, -1), offset, GAP_TOOLTIP, null);
    }

    /** Adds one hint per word of `span`, so that editing one word preserves the hints of the others. */
    private static void addWordHints(List<Hint> hints, Style style, String text, int[] span, String tooltip) {
        Matcher word = NON_WHITESPACE.matcher(text).region(span[0], span[1]);
        while (word.find()) {
            hints.add(new Hint(style, word.start(), word.end(), tooltip, null));
        }
    }

    private static String quote(String text) {
        return "“" + new BidiText(text).text + "”";
    }
}
