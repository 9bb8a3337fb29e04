package org.matchlight.marks;

/** The single span in which two texts differ: at `start`, `addedLength` characters replaced `removedLength`. */
final class TextDiff {
    final int start;
    final int removedLength;
    final int addedLength;

    TextDiff(String before, String after) {
        int minLength = Math.min(before.length(), after.length());
        int prefixLength = 0;
        while (prefixLength < minLength && before.charAt(prefixLength) == after.charAt(prefixLength)) {
            prefixLength++;
        }
        int suffixLength = 0;
        while (prefixLength + suffixLength < minLength
                && before.charAt(before.length() - 1 - suffixLength)
                        == after.charAt(after.length() - 1 - suffixLength)) {
            suffixLength++;
        }
        removedLength = before.length() - prefixLength - suffixLength;
        addedLength = after.length() - prefixLength - suffixLength;
        if (removedLength > 0 && addedLength > 0) {
            start = prefixLength;
        } else {
            start = shiftToWordBoundary(addedLength > 0 ? after : before, prefixLength, removedLength + addedLength);
        }
    }

    /**
     * Shifts a pure insertion or deletion left to a word boundary, if that gives the same text. From "the red rose" to
     * "the rose", the common prefix implies that "ed r" was deleted, but "red " is more probable.
     */
    private static int shiftToWordBoundary(String longerText, int start, int length) {
        for (int offset = start; length > 0; offset--) {
            if (!isInsideWord(longerText, offset)) {
                return offset;
            }
            if (longerText.charAt(offset - 1) != longerText.charAt(offset - 1 + length)) {
                break;
            }
        }
        return start;
    }

    static boolean isInsideWord(String text, int position) {
        return position > 0
                && position < text.length()
                && isWordCharacter(text.codePointBefore(position))
                && isWordCharacter(text.codePointAt(position));
    }

    private static boolean isWordCharacter(int codePoint) {
        int type = Character.getType(codePoint);
        return Character.isLetterOrDigit(codePoint)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }
}
