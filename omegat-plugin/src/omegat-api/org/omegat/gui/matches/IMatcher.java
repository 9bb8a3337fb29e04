package org.omegat.gui.matches;

import org.omegat.core.matching.NearString;

public interface IMatcher {
    NearString getActiveMatch();

    String substituteNumbers(String source, String matchSource, String matchTarget);
}
