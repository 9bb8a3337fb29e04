package org.matchlight.ui.suggestion;

import java.util.List;
import java.util.stream.Collectors;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import org.matchlight.bridge.Advice;
import org.matchlight.bridge.Advice.Fragment;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.bridge.Advice.Suggestion;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Continuation;
import org.matchlight.marks.Hints;
import org.matchlight.marks.Palette;
import org.matchlight.ui.widgets.TextPane;

/** The suggestion, its confidence, how it differs from the match, and the example behind each fragment. */
public final class SuggestionPane extends TextPane {
    private static final String NO_SUGGESTION_MESSAGE =
            "No suggestion for this segment.\nStart typing, and Matchlight may see how it goes on.";

    private final String shortcut;

    public SuggestionPane(String shortcut) {
        super("Matchlight suggestion");
        this.shortcut = shortcut;
        showMessage("Matchlight suggests a translation here, built from your translation memory.");
    }

    public void showAdvice(Advice advice) {
        Suggestion suggestion = advice.suggestion;
        showMessage(suggestion == null ? NO_SUGGESTION_MESSAGE : "");
        if (suggestion != null) {
            BidiText bidiText = new BidiText(suggestion.text);
            addParagraph(bidiText.text, bidiText.rightToLeft, createBoldStyle(), 0, 0);
            highlights.addHints(
                    Hints.fromSuggestion(suggestion).stream()
                            .map(bidiText::mapHint)
                            .collect(Collectors.toList()),
                    0);
            addParagraph(buildSummary(suggestion), false, createSecondaryStyle(), 0, 3);
            showEvidence(suggestion, advice.matches);
        }
    }

    /** Displays the last typed words in the secondary colour, followed by `continuation`. */
    void showContinuation(Continuation continuation, String shortcutHelp) {
        showMessage("");
        int from = continuation.findContextStart();
        BidiText bidiText = new BidiText(continuation.suggestion.text.substring(from));
        addParagraph(bidiText.text, bidiText.rightToLeft, createBoldStyle(), 0, 0);
        SimpleAttributeSet typedStyle = new SimpleAttributeSet();
        StyleConstants.setBold(typedStyle, false);
        StyleConstants.setForeground(typedStyle, Palette.getSecondaryTextColour(pane));
        applyStyle(0, bidiText.mapSpan(0, continuation.start - from), typedStyle);
        highlights.addHints(
                Hints.fromSuggestion(continuation.suggestion).stream()
                        .filter(hint -> hint.end > continuation.start)
                        .map(hint -> bidiText.mapHint(
                                hint.withSpan(Math.max(hint.start, continuation.start) - from, hint.end - from)))
                        .collect(Collectors.toList()),
                0);
        addLastParagraph(shortcutHelp, false, createSecondaryStyle(), 0, 3);
    }

    /** Displays the repaired match once, instead of once per fragment that comes from it. */
    private void showEvidence(Suggestion suggestion, List<MatchAdvice> matches) {
        String repairedTarget = suggestion.match == null ? null : matches.get(suggestion.match).target;
        if (repairedTarget != null) {
            showMatch(suggestion.match + 1, repairedTarget, suggestion.removed);
        }
        for (Fragment fragment : suggestion.fragments) {
            boolean fromRepaired = fragment.example != null && fragment.example.target.equals(repairedTarget);
            if (!fromRepaired && shouldShowFragment(suggestion, fragment)) {
                showFragment(suggestion, fragment);
            }
        }
    }

    /** The daemon sends no example for function words. A glossary fragment is displayed even without one. */
    private static boolean shouldShowFragment(Suggestion suggestion, Fragment fragment) {
        boolean hasWords = suggestion
                .text
                .substring(fragment.start, fragment.end)
                .codePoints()
                .anyMatch(Character::isLetterOrDigit);
        return hasWords && !fragment.isMachine() && (fragment.example != null || fragment.origin.equals("glossary"));
    }

    private String buildSummary(Suggestion suggestion) {
        String method = suggestion.match == null
                ? "assembled from fragments"
                : "match " + (suggestion.match + 1)
                        + (suggestion.added.isEmpty() && suggestion.removed.isEmpty() ? ", unchanged" : ", repaired");
        String machineOrigins = suggestion.fragments.stream()
                .filter(Fragment::isMachine)
                .map(fragment -> fragment.origin)
                .distinct()
                .collect(Collectors.joining(" and "));
        if (!machineOrigins.isEmpty()) {
            method = (suggestion.match == null ? "" : method + "  ·  ") + "grey words from " + machineOrigins;
        }
        return String.format(
                "Confidence %d%%  ·  %s%s  ·  %s to use it",
                Math.round(100 * suggestion.confidence),
                method,
                suggestion.untranslated.isEmpty() ? "" : "  ·  framed words are not translated",
                shortcut);
    }

    private void showMatch(int matchNumber, String target, List<int[]> removed) {
        addParagraph("Based on match " + matchNumber, false, createSecondaryStyle(), 0, 8);
        BidiText bidiText = new BidiText(target);
        int start = addParagraph(bidiText.text, bidiText.rightToLeft, createSmallStyle(), INDENT, 0);
        SimpleAttributeSet removedStyle = new SimpleAttributeSet();
        StyleConstants.setStrikeThrough(removedStyle, true);
        StyleConstants.setForeground(removedStyle, Palette.getChangeColour(pane));
        removed.forEach(span -> applyStyle(start, bidiText.mapSpan(span[0], span[1]), removedStyle));
    }

    private void showFragment(Suggestion suggestion, Fragment fragment) {
        String text = suggestion.text.substring(fragment.start, fragment.end);
        BidiText bidiText = new BidiText(text);
        String heading = String.join(
                SEPARATOR, bidiText.text, new BidiText(fragment.source).text, describeOrigin(fragment.origin));
        int start = addParagraph(heading, bidiText.rightToLeft, createSecondaryStyle(), 0, 8);
        SimpleAttributeSet headingStyle = createBoldStyle();
        StyleConstants.setForeground(headingStyle, pane.getForeground());
        applyStyle(start, bidiText.mapSpan(0, text.length()), headingStyle);
        if (fragment.example != null) {
            addExample(fragment.example.source, fragment.example.sourceSpan);
            addExample(fragment.example.target, fragment.example.targetSpan);
        }
    }

    private void addExample(String sentence, int[] span) {
        BidiText bidiText = new BidiText(sentence);
        int start = addParagraph(bidiText.text, bidiText.rightToLeft, createSmallStyle(), INDENT, 0);
        if (span != null) {
            applyStyle(start, bidiText.mapSpan(span[0], span[1]), createBoldStyle());
        }
    }

    private static String describeOrigin(String origin) {
        return origin.equals("glossary") ? "from your glossary" : "from your memory";
    }
}
