package org.matchlight.marks;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A display-only text. If it is right-to-left, direction marks surround its tags, as in OmegaT's editor. */
public final class BidiText {
    private static final String TAG_PREFIX = "\u200f\u200e";
    private static final String TAG_SUFFIX = "\u200e\u200f";
    private static final Pattern TAG =
            Pattern.compile("</?[a-zA-Z0-9][ -~&&[^<>]]*>|%(\\d+\\$)?[-+.\\d]*[a-zA-Z]|\\$?\\{\\w+}");

    public final String text;

    /** True if there is any right-to-left letter, because such a sentence may begin with a tag or a Latin name. */
    public final boolean rightToLeft;

    // The offsets in the plain text at which marks were inserted.
    private final List<Integer> markOffsets = new ArrayList<>();

    public BidiText(String plainText) {
        rightToLeft = plainText.codePoints().anyMatch(BidiText::isRightToLeft);
        Matcher tag = TAG.matcher(plainText);
        while (rightToLeft && tag.find()) {
            markOffsets.add(tag.start());
            markOffsets.add(tag.end());
        }
        text = rightToLeft ? tag.replaceAll(TAG_PREFIX + "$0" + TAG_SUFFIX) : plainText;
    }

    /** Removes the inserted direction marks from `displayedText`, for copying. */
    public static String stripMarks(String displayedText) {
        return displayedText.replace(TAG_PREFIX, "").replace(TAG_SUFFIX, "");
    }

    /** Maps a span of the plain text to a span of `text`, excluding the marks at its ends. */
    public int[] mapSpan(int start, int end) {
        int from = start
                + TAG_PREFIX.length()
                        * (int) markOffsets.stream()
                                .filter(offset -> offset <= start)
                                .count();
        int to = end
                + TAG_PREFIX.length()
                        * (int) markOffsets.stream()
                                .filter(offset -> offset < end)
                                .count();
        return new int[] {from, Math.max(from, to)};
    }

    public Hint mapHint(Hint hint) {
        int[] span = mapSpan(hint.start, hint.end);
        return hint.withSpan(span[0], span[1]);
    }

    private static boolean isRightToLeft(int codePoint) {
        byte direction = Character.getDirectionality(codePoint);
        return Character.isLetter(codePoint)
                && (direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT
                        || direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT_ARABIC);
    }
}
