package org.matchlight.bridge;

/** An item of the reply to `fit`: `text` replaces the span from `start` to `end`. */
public final class TextEdit {
    public final int start;
    public final int end;
    public final String text;

    public TextEdit(int start, int end, String text) {
        this.start = start;
        this.end = end;
        this.text = text;
    }

    /** Returns where `offset` is after this edit. An offset inside the span moves to the end of `text`. */
    public int mapOffset(int offset) {
        return offset < start ? offset : start + text.length() + Math.max(0, offset - end);
    }
}
