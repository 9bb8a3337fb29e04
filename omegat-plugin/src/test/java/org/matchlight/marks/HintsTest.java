package org.matchlight.marks;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.JLabel;
import javax.swing.plaf.basic.BasicHTML;
import javax.swing.text.BadLocationException;
import javax.swing.text.Document;
import javax.swing.text.View;
import org.junit.jupiter.api.Test;
import org.matchlight.bridge.Advice.Change;
import org.matchlight.bridge.Advice.MatchAdvice;
import org.matchlight.bridge.Advice.Suggestion;

class HintsTest {
    private static List<String> describeStyles(String text, List<Hint> hints) {
        return hints.stream()
                .map(hint -> hint.style + " " + text.substring(hint.start, hint.end))
                .collect(Collectors.toList());
    }

    @Test
    void leavesUncertainWordUncoloured() {
        MatchAdvice match = Fixtures.parseMatch("the *red car");
        match.words.get(0).hint = null;
        assertEquals(Arrays.asList("CHANGE red", "KEEP car"), describeStyles(match.target, Hints.fromMatch(match)));
    }

    @Test
    void explainsChangeAndListsReplacements() {
        MatchAdvice match = Fixtures.parseMatch("*red");
        Change change = new Change();
        change.end = 3;
        change.was = "rojo";
        change.now = "azul";
        change.replacements = singletonList("blue");
        match.changes = singletonList(change);
        assertEquals(
                "In the source, “rojo” is now “azul”.\nTry “blue”.",
                Hints.fromMatch(match).get(0).tooltip);
    }

    @Test
    void anchorsGapOnSpaceOrWholeCodePoint() {
        MatchAdvice match = Fixtures.parseMatch("^😀^ a|b^c");
        List<Hint> gaps = Hints.fromMatch(match).stream().filter(Hint::isGap).collect(Collectors.toList());
        assertEquals(Arrays.asList("GAP_BEFORE 😀", "GAP  ", "GAP_AFTER b"), describeStyles(match.target, gaps));
    }

    @Test
    void underlinesEveryWordForUnplacedChange() {
        MatchAdvice match = Fixtures.parseMatch("open it");
        match.unplaced = true;
        assertTrue(describeStyles(match.target, Hints.fromMatch(match))
                .containsAll(Arrays.asList("UNPLACED open", "UNPLACED it")));
    }

    @Test
    void givesUntranslatedWordNoOtherHint() {
        Suggestion suggestion = new Suggestion();
        suggestion.text = "the blue coche";
        suggestion.added = singletonList(new int[] {4, 14});
        suggestion.doubtful = singletonList(new int[] {4, 14});
        suggestion.untranslated = singletonList(new int[] {9, 14});
        assertEquals(
                Arrays.asList("UNTRANSLATED coche", "NEW blue", "DOUBTFUL blue"),
                describeStyles(suggestion.text, Hints.fromSuggestion(suggestion)));
    }

    @Test
    void displaysMarkupLiterally() throws BadLocationException {
        String text = "<html><b>R&amp;D</b> <img src='logo.png'>";
        for (String html : Arrays.asList(Html.wrapText(text), Html.wrapSingleLine(text))) {
            Document document = ((View) new JLabel(html).getClientProperty(BasicHTML.propertyKey)).getDocument();
            assertEquals(text, document.getText(0, document.getLength()).trim());
        }
    }
}
