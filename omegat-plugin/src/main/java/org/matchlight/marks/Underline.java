package org.matchlight.marks;

import org.matchlight.bridge.Finding;

/** A finding's span in displayed text. As the painter of a highlight, it identifies that highlight's finding. */
public final class Underline extends StylePainter {
    public final Finding finding;
    public final int start;
    public final int end;

    /** True if the span is the finding's own, false if it is the whole text because the finding has no span. */
    public final boolean isExact;

    private Underline(Finding finding, int start, int end, boolean isExact) {
        super(isExact ? Style.FINDING : Style.FINDING_WHOLE_TEXT);
        this.finding = finding;
        this.start = start;
        this.end = end;
        this.isExact = isExact;
    }

    /** `displayedText` equals `checkedText` except for direction marks. An empty finding gets the whole text. */
    public static Underline forFinding(Finding finding, String checkedText, String displayedText) {
        int first = new VisibleText(checkedText.substring(0, finding.start)).text.length();
        int last = new VisibleText(checkedText.substring(0, finding.end)).text.length() - 1;
        int[] positions = new VisibleText(displayedText).positions;
        return first <= last
                ? new Underline(finding, positions[first], positions[last] + 1, true)
                : forWholeText(finding, displayedText);
    }

    public static Underline forWholeText(Finding finding, String displayedText) {
        return new Underline(finding, 0, displayedText.length(), false);
    }

    /** Returns whether the texts are equal except for direction marks, which OmegaT adds for display. */
    public static boolean isSameText(String checkedText, String displayedText) {
        return displayedText != null && new VisibleText(checkedText).text.equals(new VisibleText(displayedText).text);
    }
}
