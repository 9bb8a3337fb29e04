package org.matchlight.marks;

import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class ExcerptTest {
    @Test
    void containsPhraseAtAnyPosition() {
        for (int precedingWordCount = 0; precedingWordCount <= 60; precedingWordCount++) {
            String prefix = String.join("", nCopies(precedingWordCount, "word "));
            String fullText = prefix + "brake" + String.join("", nCopies(60 - precedingWordCount, " word"));
            Excerpt excerpt = new Excerpt(fullText, new int[] {prefix.length(), prefix.length() + 5});
            assertEquals("brake", excerpt.text.substring(excerpt.span[0], excerpt.span[1]));
            assertTrue(excerpt.text.matches("(… )?(word ){0,16}brake( word){0,16}( …)?"), excerpt.text);
            assertEquals(fullText, new Excerpt(fullText, new int[] {0, 0}).text);
        }
    }
}
