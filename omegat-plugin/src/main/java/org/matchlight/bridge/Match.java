package org.matchlight.bridge;

import java.util.List;

/** A fuzzy match, with the memory files that OmegaT took it from and the flags that OmegaT set. */
public final class Match {
    final String source;
    final String target;
    final List<String> origins;
    final boolean fuzzy;
    final boolean foreign;
    final String creator;

    /** `creator` may be null. */
    public Match(String source, String target, List<String> origins, boolean fuzzy, boolean foreign, String creator) {
        this.source = source;
        this.target = target;
        this.origins = origins;
        this.fuzzy = fuzzy;
        this.foreign = foreign;
        this.creator = creator;
    }
}
