package org.matchlight.bridge;

import static java.util.Collections.emptyList;

import com.google.gson.annotations.SerializedName;
import java.util.Arrays;
import java.util.List;

/** The reply to `advise`. advice.py and docs/bridge.md explain the fields. A span is {start, end}. */
public final class Advice {
    public List<MatchAdvice> matches = emptyList();
    public Suggestion suggestion;
    public List<Phrase> phrases = emptyList();

    public static final class MatchAdvice {
        public String source;
        public String target;
        public List<Word> words = emptyList();
        public List<Integer> gaps = emptyList();
        public boolean unplaced;
        public List<Change> changes = emptyList();
    }

    public static final class Word {
        public int start;
        public int end;
        public String hint;
    }

    public static final class Change {
        public int start;
        public int end;
        public String was;
        public String now;
        public List<String> replacements = emptyList();
    }

    public static final class Suggestion {
        public String text;
        public double confidence;
        public Integer match;
        public List<int[]> untranslated = emptyList();

        @SerializedName("new")
        public List<int[]> added = emptyList();

        public List<int[]> removed = emptyList();
        public List<int[]> doubtful = emptyList();
        public List<Fragment> fragments = emptyList();

        @SerializedName("word_spans")
        public List<int[]> wordSpans = emptyList();
    }

    public static final class Fragment {
        private static final List<String> HUMAN_ORIGINS = Arrays.asList("match", "memory", "copy", "glossary");

        public int start;
        public int end;
        public String source;
        public String origin;
        public Example example;

        public boolean isMachine() {
            return !HUMAN_ORIGINS.contains(origin);
        }
    }

    /** A span is null if the fragment does not occur literally in that text. */
    public static final class Example {
        public String source;
        public String target;

        @SerializedName("source_span")
        public int[] sourceSpan;

        @SerializedName("target_span")
        public int[] targetSpan;
    }

    public static final class Phrase {
        public String source;
        public String target;
        public String capitalised;
    }

    /** Returns null if the request had no match with this `source` and `target`. */
    public MatchAdvice findMatch(String source, String target) {
        return matches.stream()
                .filter(match -> match.source.equals(source) && match.target.equals(target))
                .findFirst()
                .orElse(null);
    }
}
