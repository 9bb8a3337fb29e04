package org.matchlight.marks;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.matchlight.marks.Fixtures.createInsertion;
import static org.matchlight.marks.Fixtures.describeHints;
import static org.matchlight.marks.Fixtures.parseMatch;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.matchlight.bridge.Advice.MatchAdvice;

class HintTrackerTest {
    private static List<Insertion> createInsertions(String markup) {
        MatchAdvice match = parseMatch(markup);
        return singletonList(createInsertion(match, match.target));
    }

    /** Describes the hints after the editor has contained each of `texts` in order. */
    private static String describeHintsAfter(List<Insertion> insertions, String... texts) {
        HintTracker tracker = new HintTracker("");
        Arrays.stream(texts).forEach(text -> tracker.update(text, insertions));
        return describeHints(texts[texts.length - 1], tracker.getHints());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "the *red rose; the red rose; the *red rose",
                "the *red rose; the re rose; the rose",
                "the *red rose; the rose; the rose",
                "the *red rose; the red roses; the *red",
                "the *red rose; the red rose!; the *red rose",
                "the *red rose; the rare red rose; the *red rose",
                "the *red rose; bathe red rose; *red rose",
                "the *red rose; the r-ed rose; the rose",
                "the 😀 *red rose; the 😀 blue rose; the 😀 rose",
                "the cafe; the cafe\u0301; the",
                "这是|*红色|汽车; 这是蓝汽车; 这是 汽车",
                "clean^ it; clean it; clean it ^",
                "clean^ it; clean, it; clean it",
                "clean^ it; clean up it; clean it",
                "clean ^it; clean it!; clean it ^",
                "^clean it; do clean it; clean it",
                "clean it^; clean it now; clean it",
                "clean it^; now clean it; clean it ^",
            })
    void removesHintOfEditedWordOnly(String markup, String edited, String expected) {
        assertEquals(expected, describeHintsAfter(createInsertions(markup), parseMatch(markup).target, edited));
    }

    @Test
    void ignoresExistingTranslation() {
        HintTracker tracker = new HintTracker("the red rose");
        tracker.update("the red rose", createInsertions("the *red rose"));
        tracker.update("the red rose.", createInsertions("the *red rose"));
        assertEquals(emptyList(), tracker.getHints());
    }

    @Test
    void findsMatchAfterPrefixAndWhenRepeated() {
        assertEquals("a *cat ^", describeHintsAfter(createInsertions("^a *cat"), "[fuzzy] a cat"));
        assertEquals(
                "a *cat a *cat", describeHintsAfter(createInsertions("a *cat"), "a cat", "a cat, ", "a cat, a cat"));
    }

    @Test
    void restoresHintsOfInactiveMatchOnUndo() {
        HintTracker tracker = new HintTracker("");
        tracker.update("the red rose", createInsertions("the *red rose"));
        tracker.update("the red car", createInsertions("the red *car"));
        assertEquals("the red *car", describeHints("the red car", tracker.getHints()));
        tracker.update("the red rose", createInsertions("the red *car"));
        assertEquals("the *red rose", describeHints("the red rose", tracker.getHints()));
    }

    @Test
    void removesHintOfConvertedNumber() {
        String inserted = "use 3.5 of 12 bolts";
        assertEquals(
                "use of 12 bolts",
                describeHintsAfter(
                        singletonList(createInsertion(parseMatch("use *3 of 12 bolts"), inserted)), inserted));
    }

    @Test
    void ignoresDirectionMarksAroundTags() {
        assertEquals(
                "افتح <b0> *الباب",
                describeHintsAfter(createInsertions("افتح <b0> *الباب"), "افتح \u200f\u200e<b0>\u200e\u200f الباب"));
    }

    @Test
    void distinguishesTypedFromInsertedText() {
        HintTracker tracker = new HintTracker("");
        tracker.update("a cat", createInsertions("a cat"));
        assertFalse(tracker.isLastCharacterTyped("a cat"));
        tracker.update("a cats", createInsertions("a cat"));
        assertTrue(tracker.isLastCharacterTyped("a cats"));
    }

    @Test
    void keepsHintsOnWholeWordsAfterRandomEdits() {
        List<Insertion> insertions = createInsertions("ab *abc b *ca");
        Random random = new Random(1);
        int hintCount = 0;
        for (int run = 0; run < 2000; run++) {
            HintTracker tracker = new HintTracker("");
            StringBuilder text = new StringBuilder("ab abc b ca");
            for (int edit = 0; edit < 5; edit++) {
                tracker.update(text.toString(), insertions);
                for (Hint hint : tracker.getHints()) {
                    String mark = describeHints(text.toString(), singletonList(hint));
                    assertTrue(mark.matches("ab|\\*abc|b|\\*ca"), mark + " in " + text);
                    assertFalse(TextDiff.isInsideWord(text.toString(), hint.start)
                            || TextDiff.isInsideWord(text.toString(), hint.end));
                    hintCount++;
                }
                int offset = random.nextInt(text.length() + 1);
                text.replace(
                        offset,
                        offset + random.nextInt(3),
                        "abc ab ".substring(random.nextInt(4)).substring(0, random.nextInt(4)));
            }
        }
        assertTrue(hintCount > 10_000);
    }
}
