package org.omegat.gui.matches;

import org.omegat.core.matching.NearString;

public class MatchesVarExpansion {
    public static class Result {
        public String text;
    }

    public MatchesVarExpansion(String template) {}

    public native Result apply(NearString match, int number);
}
