package org.matchlight.marks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.matchlight.bridge.Finding;

class UnderlineTest {
    // The user's direction mark, in addition to those that OmegaT puts around tags.
    private static final String SAVED = "🚲 \u200fاضغط <b0>ابدأ</b0> 15";
    private static final String DISPLAYED = new BidiText(SAVED).text;

    private static Finding createFinding(int start, int end) {
        Finding finding = new Finding();
        finding.start = start;
        finding.end = end;
        return finding;
    }

    @ParameterizedTest
    @ValueSource(strings = {"🚲", "اضغط", "<b0>", "ابدأ", "</b0>", "15"})
    void coversSameWordsDespiteDirectionMarks(String words) {
        int offset = SAVED.indexOf(words);
        Underline underline = Underline.forFinding(createFinding(offset, offset + words.length()), SAVED, DISPLAYED);
        assertEquals(words, DISPLAYED.substring(underline.start, underline.end));
        assertTrue(underline.isExact);
    }

    @Test
    void coversWholeTextForEmptyFinding() {
        Underline underline = Underline.forFinding(createFinding(SAVED.length(), SAVED.length()), SAVED, DISPLAYED);
        assertEquals(DISPLAYED, DISPLAYED.substring(underline.start, underline.end));
        assertFalse(underline.isExact);
    }

    @Test
    void detectsEditedText() {
        assertTrue(Underline.isSameText(SAVED, DISPLAYED));
        assertFalse(Underline.isSameText(SAVED, DISPLAYED + " "));
        assertFalse(Underline.isSameText(SAVED, null));
    }

    @Test
    void escapesMessage() {
        Finding finding = createFinding(0, 3);
        finding.message = "“<b>” is not in the source.";
        finding.replacements = Arrays.asList("<i>", "");
        assertEquals(
                "“&lt;b&gt;” is not in the source.<br>Try “&lt;i&gt;”, deleting it.",
                Html.escape(Hints.fromFinding(finding).tooltip));
    }
}
