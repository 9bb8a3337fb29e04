package org.matchlight.marks;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.matchlight.bridge.Advice.MatchAdvice;

class EditTargetsTest {
    @Test
    void cyclesThroughChangesAndGaps() {
        EditTargets targets = new EditTargets(trackInsertion(Fixtures.parseMatch("*A red^ car *is here^")));
        int[][] expectedSpans = {{0, 1}, {6, 6}, {10, 12}, {17, 17}};
        for (int i = 0; i < expectedSpans.length; i++) {
            int[] from = expectedSpans[i];
            int[] to = expectedSpans[(i + 1) % expectedSpans.length];
            assertEquals(to[0], targets.findNext(from[0], from[1]).get().start);
            assertEquals(from[1], targets.findPrevious(to[0], to[1]).get().end);
        }
    }

    private static HintTracker trackInsertion(MatchAdvice match) {
        HintTracker tracker = new HintTracker("");
        tracker.update(match.target, singletonList(Fixtures.createInsertion(match, match.target)));
        return tracker;
    }
}
