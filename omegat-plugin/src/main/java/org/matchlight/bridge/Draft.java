package org.matchlight.bridge;

import java.util.Objects;

/** A machine translation of the whole segment, and the name of its provider. */
public final class Draft {
    /** As in daemon/matchlight/limits.py. */
    public static final int MAX_COUNT = 10;

    final String text;
    final String origin;

    public Draft(String text, String origin) {
        this.text = text;
        this.origin = origin;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Draft && text.equals(((Draft) other).text) && origin.equals(((Draft) other).origin);
    }

    @Override
    public int hashCode() {
        return Objects.hash(text, origin);
    }
}
