package org.matchlight.ui.findings;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import javax.swing.SwingWorker;
import org.matchlight.bridge.BridgeException;
import org.matchlight.bridge.Finding;
import org.matchlight.bridge.FindingCache;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;

/** Searches in the background for the next finding, starting at the active segment and wrapping around. */
final class FindingSearch extends SwingWorker<FindingSearch.Result, Void> {
    private static final Comparator<Finding> READING_ORDER = Comparator.<Finding, Boolean>comparing(
                    finding -> !finding.isInSource())
            .thenComparing(finding -> finding.start)
            .thenComparing(finding -> finding.id);

    static final class Result {
        final SourceTextEntry entry;
        final String translation;
        final Finding finding;

        Result(SourceTextEntry entry, String translation, Finding finding) {
            this.entry = entry;
            this.translation = translation;
            this.finding = finding;
        }
    }

    private final List<SourceTextEntry> entries = Core.getProject().getAllEntries();
    private final SourceTextEntry startEntry = Core.getEditor().getCurrentEntry();
    private final FindingCache cache;
    private final Result previousResult;
    private final Consumer<Result> onFound;
    private final Consumer<String> onNotFound;
    private boolean isDiscarded;

    /** `previousResult` is the result of the preceding search, or null. */
    FindingSearch(FindingCache cache, Result previousResult, Consumer<Result> onFound, Consumer<String> onNotFound) {
        this.cache = cache;
        this.previousResult = previousResult;
        this.onFound = onFound;
        this.onNotFound = onNotFound;
    }

    /** Unlike `cancel`, this also discards a result that is already queued for the Swing thread. */
    void cancelAndDiscard() {
        isDiscarded = true;
        cancel(true);
    }

    @Override
    protected Result doInBackground() throws BridgeException, InterruptedException {
        for (int step = 0; step <= entries.size() && !isCancelled(); step++) {
            SourceTextEntry entry = entries.get((startEntry.entryNum() - 1 + step) % entries.size());
            String translation = FindingMarker.getSavedTranslation(entry);
            if (translation != null) {
                boolean isResuming = step == 0
                        && previousResult != null
                        && previousResult.entry == entry
                        && previousResult.translation.equals(translation);
                Optional<Finding> next = cache.awaitFindings(entry.getSrcText(), translation).stream()
                        .filter(finding -> !isResuming || READING_ORDER.compare(finding, previousResult.finding) > 0)
                        .min(READING_ORDER);
                if (next.isPresent()) {
                    return new Result(entry, translation, next.get());
                }
            }
        }
        return null;
    }

    @Override
    protected void done() {
        if (isDiscarded) {
            return;
        }
        try {
            Result result = get();
            if (result == null) {
                onNotFound.accept("There are no findings in this project.");
            } else {
                onFound.accept(result);
            }
        } catch (ExecutionException | InterruptedException e) {
            onNotFound.accept(e.getCause().getMessage());
        }
    }
}
