package org.matchlight.bridge;

import static java.util.Collections.emptyList;
import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobTest {
    private static final int REQUEST_CHARACTERS = 2_000_000;

    @Test
    void splitsAllSourcesIntoBatchesWithinRequestLimit() {
        List<String> sources = new ArrayList<>(nCopies(200_000, "\u0001\u0002"));
        sources.add(49_999, String.join("", nCopies(REQUEST_CHARACTERS, "\u0001")));
        List<List<String>> batches = Job.splitIntoBatches(sources);
        assertEquals(sources.size(), batches.stream().mapToInt(List::size).sum());
        assertTrue(batches.stream().allMatch(batch -> Json.GSON.toJson(batch).length() < REQUEST_CHARACTERS - 10_000));
    }

    @Test
    void createsOneEmptyBatchForNoSources() {
        assertEquals(singletonList(emptyList()), Job.splitIntoBatches(emptyList()));
    }
}
