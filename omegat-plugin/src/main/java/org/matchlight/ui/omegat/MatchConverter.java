package org.matchlight.ui.omegat;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import java.util.Arrays;
import java.util.List;
import org.matchlight.bridge.Match;
import org.omegat.core.Core;
import org.omegat.core.data.IProject;
import org.omegat.core.matching.NearString;
import org.omegat.util.Preferences;

/** Converts OmegaT's matches to the bridge's, with their origins and flags. */
public final class MatchConverter {
    private static final String FOREIGN_PROPERTY = "foreignMatch";
    private static final String FOREIGN_PREFERENCE = "keep_foreign_matches";

    private MatchConverter() {}

    public static Match toMatch(NearString match) {
        boolean fromMemoryFile = match.comesFrom == NearString.MATCH_SOURCE.TM;
        if (match.comesFrom.name().equals("SUBSEGMENTS")) {
            return toConcatenatedMatch(match, match.projs[0]);
        }
        if (fromMemoryFile && match.projs[0].isEmpty()) {
            // Before 6.1, OmegaT names no file for a concatenated match, so it may come from any of them.
            return toConcatenatedMatch(
                    match, String.join(",", Core.getProject().getTransMemories().keySet()));
        }
        List<String> origins = fromMemoryFile ? Arrays.asList(match.projs) : emptyList();
        boolean foreign = match.props != null
                && match.props.stream()
                        .anyMatch(prop -> FOREIGN_PROPERTY.equals(prop.getType()) && "true".equals(prop.getValue()));
        return new Match(match.source, match.translation, origins, match.fuzzyMark, foreign, match.creator);
    }

    /** A match concatenated from several sentences loses their flags, so it gets every flag that a part may have. */
    private static Match toConcatenatedMatch(NearString match, String files) {
        IProject project = Core.getProject();
        boolean fuzzy = project.getAllEntries().stream()
                .anyMatch(entry -> entry.isSourceTranslationFuzzy()
                        && entry.getSourceTranslation() != null
                        && match.source.contains(entry.getSrcText())
                        && match.translation.contains(entry.getSourceTranslation()));
        boolean foreign = Preferences.isPreference(FOREIGN_PREFERENCE);
        return new Match(match.source, match.translation, singletonList(files), fuzzy, foreign, null);
    }
}
