package org.omegat.core.matching;

import java.util.List;
import org.omegat.util.TMXProp;

public class NearString {
    public enum MATCH_SOURCE {
        TM
    }

    public MATCH_SOURCE comesFrom;
    public String source;
    public String translation;
    public String[] projs;
    public String creator;
    public boolean fuzzyMark;
    public List<TMXProp> props;
}
