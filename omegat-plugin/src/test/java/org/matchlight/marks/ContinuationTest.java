package org.matchlight.marks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.matchlight.bridge.Advice.Suggestion;

class ContinuationTest {
    @Test
    void insertsUpToNextWordEnd() {
        Suggestion suggestion = createSuggestion("Yes, press it.");
        suggestion.wordSpans = Arrays.asList(new int[] {0, 4}, new int[] {5, 10}, new int[] {11, 13});
        assertEquals("Yes,", getNextWord(suggestion, ""));
        assertEquals(" press", getNextWord(suggestion, "Yes,"));
        assertEquals("ess", getNextWord(suggestion, "Yes, pr"));
        assertEquals("it", getNextWord(suggestion, "Yes, press "));
        assertEquals(".", getNextWord(suggestion, "Yes, press it"));
    }

    @Test
    void startsContextAtWordStart() {
        Suggestion suggestion = createSuggestion("Lubricate that bell thoroughly");
        suggestion.wordSpans =
                Arrays.asList(new int[] {0, 9}, new int[] {10, 14}, new int[] {15, 19}, new int[] {20, 30});
        assertEquals(0, Continuation.create(suggestion, "Lubricate th").get().findContextStart());
        assertEquals(
                10,
                Continuation.create(suggestion, "Lubricate that bell thoro")
                        .get()
                        .findContextStart());
    }

    @Test
    void isEmptyUnlessTypedTextIsProperPrefix() {
        assertFalse(Continuation.create(createSuggestion("the car"), "the b").isPresent());
        assertFalse(Continuation.create(createSuggestion("the car"), "the car").isPresent());
        assertFalse(Continuation.create(null, "").isPresent());
    }

    private static String getNextWord(Suggestion suggestion, String typed) {
        return Continuation.create(suggestion, typed).get().getNextWord().text;
    }

    private static Suggestion createSuggestion(String text) {
        Suggestion suggestion = new Suggestion();
        suggestion.text = text;
        return suggestion;
    }
}
