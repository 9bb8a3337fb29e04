package org.matchlight.ui.concordance;

import java.awt.Rectangle;
import java.io.File;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.matchlight.bridge.ConcordanceEntry;
import org.matchlight.bridge.ConcordanceEntry.Example;
import org.matchlight.bridge.ConcordanceEntry.Term;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Excerpt;
import org.matchlight.marks.Hint;
import org.matchlight.ui.widgets.TextPane;

/** Displays a phrase's translations on one line, and below them the examples of the selected one. */
final class ConcordancePane extends TextPane {
    private static final String PROJECT_MEMORY_FILE = "project_save.tmx";
    private static final String TERM_SEPARATOR = "     ";

    ConcordancePane() {
        super("Matchlight concordance");
    }

    /** `note` is displayed below the translations. */
    void show(ConcordanceEntry entry, int selectedIndex, String note) {
        showMessage("");
        if (!entry.terms.isEmpty()) {
            showTerms(entry, selectedIndex);
        }
        addParagraph(note, false, createSecondaryStyle(), 0, entry.terms.isEmpty() ? 0 : 3);
        for (Example example : entry.terms.isEmpty() ? entry.examples : entry.terms.get(selectedIndex).examples) {
            addSentence(example.source, example.sourceSpan, 8);
            addSentence(example.target, example.targetSpan, 0);
            addParagraph(describeOrigin(example), false, createSecondaryStyle(), 0, 0);
        }
        pane.scrollRectToVisible(new Rectangle());
    }

    /** Scrolls by one page minus one line: down if `direction` is 1, up if it is -1. */
    void scroll(int direction) {
        Rectangle view = pane.getVisibleRect();
        view.y += direction * Math.max(view.height - pane.getFont().getSize(), 1);
        view.y = Math.max(Math.min(view.y, pane.getHeight() - view.height), 0);
        pane.scrollRectToVisible(view);
    }

    private void showTerms(ConcordanceEntry entry, int selectedIndex) {
        List<BidiText> texts = entry.terms.stream()
                .map(term -> new BidiText(collapseWhitespace(entry.isSourceSide() ? term.target : term.source)))
                .collect(Collectors.toList());
        StringBuilder line = new StringBuilder();
        int[][] spans = new int[texts.size()][];
        for (int index = 0; index < texts.size(); index++) {
            Term term = entry.terms.get(index);
            spans[index] =
                    new int[] {line.length(), line.append(texts.get(index).text).length()};
            line.append(String.format("\u00a0(%,d)", term.frequency)).append(TERM_SEPARATOR);
        }
        line.append(entry.sampled ? "in a sample" : "");
        int start = addParagraph(
                line.toString(), texts.stream().anyMatch(text -> text.rightToLeft), createSecondaryStyle(), 0, 0);
        for (int index = 0; index < spans.length; index++) {
            applyStyle(start, spans[index], createNormalStyle(index == selectedIndex));
        }
        highlights.addHints(Collections.singletonList(Hint.forTerm(spans[selectedIndex])), start);
    }

    private void addSentence(String text, int[] span, int spaceAbove) {
        Excerpt excerpt = new Excerpt(text, span);
        BidiText bidiText = new BidiText(excerpt.text);
        int start = addParagraph(bidiText.text, bidiText.rightToLeft, createSmallStyle(), 0, spaceAbove);
        if (span[0] < span[1]) {
            highlights.addHints(Collections.singletonList(bidiText.mapHint(Hint.forTerm(excerpt.span))), start);
        }
    }

    static String collapseWhitespace(String text) {
        return text.replaceAll("\\s+", " ").trim();
    }

    private static String describeOrigin(Example example) {
        if (example.file == null) {
            return "this project, just now";
        }
        String file = new File(example.file).getName();
        String date = example.date == null
                ? null
                : Instant.parse(example.date)
                        .atZone(ZoneId.systemDefault())
                        .toLocalDate()
                        .toString();
        return Stream.of(file.equals(PROJECT_MEMORY_FILE) ? "this project" : file, example.author, date)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(SEPARATOR));
    }
}
