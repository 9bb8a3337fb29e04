package org.matchlight.marks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.text.Bidi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BidiTextTest {
    @ParameterizedTest
    @CsvSource({"<b0>ابدأ</b0> الآن, </b0>", "<b0>ابدأ</b0>, <b0>", "לחץ <x1/><x2/> כאן, <x2/>", "USB فایل %1$s, %1$s"})
    void displaysTagLeftToRightInRightToLeftText(String plainText, String tag) {
        BidiText bidiText = new BidiText(plainText);
        int[] span = bidiText.mapSpan(plainText.indexOf(tag), plainText.indexOf(tag) + tag.length());
        assertEquals(tag, bidiText.text.substring(span[0], span[1]));
        assertTrue(bidiText.rightToLeft);
        Bidi bidi = new Bidi(bidiText.text, Bidi.DIRECTION_RIGHT_TO_LEFT);
        for (int i = span[0]; i < span[1]; i++) {
            assertEquals(2, bidi.getLevelAt(i));
        }
        assertEquals(plainText, BidiText.stripMarks(bidiText.text));
    }

    @Test
    void addsNoMarksToLeftToRightText() {
        assertEquals("Press <b0>Start</b0>", new BidiText("Press <b0>Start</b0>").text);
    }
}
