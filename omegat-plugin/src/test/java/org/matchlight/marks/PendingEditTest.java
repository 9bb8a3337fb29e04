package org.matchlight.marks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.matchlight.bridge.TextEdit;

class PendingEditTest {
    @ParameterizedTest
    @CsvSource({
        "3, 3, the car, theX car",
        "3, 3, the old car, theX old car",
        "7, 7, the car now, the carX now",
        "4, 7, a the car, a the X",
        "4, 7, the c, the Xc",
        "4, 7, '', X"
    })
    void insertsBeforeTextTypedInTheMeantime(int start, int end, String newText, String expected) {
        PendingEdit pending = new PendingEdit("the car", Collections.singletonList(new int[] {start, end}), "X");
        assertEquals(expected, applyEdits(pending.rebase(newText)));
    }

    @ParameterizedTest
    @CsvSource({
        "a big red car, 'a  red '",
        "not a big red car, 'not a  red '",
        "a big red car!, 'a  red !'",
        "a big red van, a  red van",
        "a huge red car, 'a huge red '"
    })
    void deletesOnlyUneditedSpans(String newText, String expected) {
        PendingEdit pending = new PendingEdit("a big red car", Arrays.asList(new int[] {2, 5}, new int[] {10, 13}), "");
        assertEquals(expected, applyEdits(pending.rebase(newText)));
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 3", "4, 3", "5, 3", "7, 5"})
    void mapsCaretThroughEdit(int offset, int expected) {
        assertEquals(expected, new TextEdit(2, 5, "X").mapOffset(offset));
    }

    private static String applyEdits(PendingEdit pending) {
        StringBuilder text = new StringBuilder(pending.text);
        pending.toUnfittedEdits().forEach(edit -> text.replace(edit.start, edit.end, edit.text));
        return text.toString();
    }
}
