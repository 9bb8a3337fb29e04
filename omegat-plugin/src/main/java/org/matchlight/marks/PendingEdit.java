package org.matchlight.marks;

import java.util.ArrayList;
import java.util.List;
import org.matchlight.bridge.TextEdit;

/** A replacement of `spans` in `text` that has not been applied yet. An empty `replacement` is a deletion. */
public final class PendingEdit {
    public final String text;

    /** In ascending order. */
    public final List<int[]> spans;

    public final String replacement;

    public PendingEdit(String text, List<int[]> spans, String replacement) {
        this.text = text;
        this.spans = spans;
        this.replacement = replacement;
    }

    /**
     * Returns the same edit for `newText`, which the user has typed in the meantime. An insertion goes before text typed
     * at its position. A span that the user has edited is not deleted.
     */
    public PendingEdit rebase(String newText) {
        if (newText.equals(text)) {
            return this;
        }
        TextDiff diff = new TextDiff(text, newText);
        int shift = diff.addedLength - diff.removedLength;
        List<int[]> newSpans = new ArrayList<>();
        for (int[] span : spans) {
            if (diff.start >= span[1]) {
                newSpans.add(span);
            } else if (diff.start + diff.removedLength <= span[0]) {
                newSpans.add(new int[] {span[0] + shift, span[1] + shift});
            } else if (!replacement.isEmpty()) {
                int offset = Math.min(span[0], diff.start);
                newSpans.add(new int[] {offset, offset});
            }
        }
        return new PendingEdit(newText, newSpans, replacement);
    }

    /** Returns the edits in the order of application, without any adjustment of spaces or capitals. */
    public List<TextEdit> toUnfittedEdits() {
        List<TextEdit> edits = new ArrayList<>();
        spans.forEach(span -> edits.add(0, new TextEdit(span[0], span[1], replacement)));
        return edits;
    }
}
