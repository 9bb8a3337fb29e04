package org.matchlight.bridge;

import com.google.gson.annotations.SerializedName;
import java.util.List;

/** The reply to `look_up`. */
public final class ConcordanceEntry {
    public static final String SOURCE = "source";
    public static final String TARGET = "target";

    public String side;
    public List<Term> terms;

    /** Translation units that contain the phrase. Empty unless `terms` is empty. */
    public List<Example> examples;

    public boolean sampled;

    public static final class Term {
        public String source;
        public String target;
        public int frequency;
        public List<Example> examples;
    }

    /** `file`, `author` and `date` may be null. */
    public static final class Example {
        public String source;
        public String target;

        @SerializedName("source_span")
        public int[] sourceSpan;

        @SerializedName("target_span")
        public int[] targetSpan;

        public String file;
        public String author;
        public String date;
    }

    public boolean isSourceSide() {
        return side.equals(SOURCE);
    }
}
