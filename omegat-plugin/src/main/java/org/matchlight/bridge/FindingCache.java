package org.matchlight.bridge;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonMap;

import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.swing.SwingUtilities;

/** The daemon's findings in one open project, cached by source and translation. Thread-safe. */
public final class FindingCache {
    public static final String ENABLED_SETTING = "checks.enabled";

    private static final class Reply {
        List<Finding> findings = emptyList();
    }

    private static final class CacheEntry {
        final List<Finding> findings;
        final Status statusAtRequest;

        CacheEntry(List<Finding> findings, Status statusAtRequest) {
            this.findings = findings;
            this.statusAtRequest = statusAtRequest;
        }

        /**
         * Entries with findings are rare, so any revision invalidates them. The others last until `checksRevision`
         * changes.
         */
        boolean isValidAt(Status currentStatus) {
            return statusAtRequest.checksRevision == currentStatus.checksRevision
                    && (findings.isEmpty() || statusAtRequest.revision == currentStatus.revision);
        }
    }

    private final Channel channel;
    private final Function<String, Request> requestFactory;
    private final Runnable onChange;
    private final Map<List<String>, CacheEntry> cache = new ConcurrentHashMap<>();
    private final Deque<List<String>> pendingSegments = new ConcurrentLinkedDeque<>();
    private final AtomicBoolean isCheckScheduled = new AtomicBoolean();
    private volatile Status status = new Status();

    /** `onChange` is called on the Swing thread when the displayed findings must be read again. */
    FindingCache(Channel channel, Function<String, Request> requestFactory, Runnable onChange) {
        this.channel = channel;
        this.requestFactory = requestFactory;
        this.onChange = onChange;
    }

    /** Returns the cached findings without blocking, and schedules a check if they are missing or stale. */
    public List<Finding> getCached(String source, String target) {
        List<String> segment = Arrays.asList(source, target);
        CacheEntry cached = cache.get(segment);
        if (!isValid(cached)) {
            // Last in, first out, so that the segment that the user just left does not wait for a whole file.
            pendingSegments.addFirst(segment);
            scheduleNextCheck();
        }
        return cached == null ? emptyList() : cached.findings;
    }

    /** Returns the findings, blocking on the daemon if necessary. Do not call it on the Swing thread. */
    public List<Finding> awaitFindings(String source, String target) throws BridgeException, InterruptedException {
        List<String> segment = Arrays.asList(source, target);
        CacheEntry cached = cache.get(segment);
        return isValid(cached) ? cached.findings : channel.await(() -> check(segment));
    }

    /** `onFailure` is called on the Swing thread with the error message. */
    public void dismiss(List<Finding> findings, Consumer<String> onFailure) {
        List<String> ids = findings.stream().map(finding -> finding.id).collect(Collectors.toList());
        send(requestFactory.apply("dismiss").with("ids", ids), onFailure, () -> {
            cache.replaceAll((segment, cached) -> new CacheEntry(
                    cached.findings.stream()
                            .filter(finding -> !ids.contains(finding.id))
                            .collect(Collectors.toList()),
                    cached.statusAtRequest));
            SwingUtilities.invokeLater(onChange);
        });
    }

    public void restoreDismissed(Consumer<String> onFailure) {
        send(requestFactory.apply("restore"), onFailure, () -> {});
    }

    public void setEnabled(boolean enabled, Consumer<String> onFailure) {
        Map<String, String> change = singletonMap(ENABLED_SETTING, String.valueOf(enabled));
        send(new Request("settings").with("set", change), onFailure, () -> {});
    }

    /** Discards pending checks, because one sent after the project's `close` would reopen it. */
    void stop() {
        pendingSegments.clear();
    }

    void updateStatus(Status newStatus) {
        boolean changed = newStatus.checksRevision != status.checksRevision;
        status = newStatus;
        if (changed) {
            onChange.run();
        }
    }

    private boolean isValid(CacheEntry cached) {
        return cached != null && cached.isValidAt(status);
    }

    /** Each task checks one segment, so that other users of the channel wait for at most one check. */
    private void scheduleNextCheck() {
        if (!pendingSegments.isEmpty() && isCheckScheduled.compareAndSet(false, true)) {
            channel.submit(() -> {
                try {
                    checkNext();
                } finally {
                    isCheckScheduled.set(false);
                    scheduleNextCheck();
                }
            });
        }
    }

    private void checkNext() {
        List<String> segment = pendingSegments.pollFirst();
        try {
            if (segment != null && !isValid(cache.get(segment))) {
                check(segment);
            }
        } catch (BridgeException.RequestRejectedException e) {
            // The segment is too long, or learning is unfinished. When it finishes, the segment is requested again.
        } catch (BridgeException e) {
            // The next daemon's first status causes the segments to be requested again.
            pendingSegments.clear();
        }
    }

    private List<Finding> check(List<String> segment) throws BridgeException {
        Status statusAtRequest = status;
        Request request =
                requestFactory.apply("check").with("source", segment.get(0)).with("target", segment.get(1));
        List<Finding> findings = channel.call(request, Reply.class).findings;
        CacheEntry previous = cache.put(segment, new CacheEntry(findings, statusAtRequest));
        if (!Json.GSON.toJson(findings).equals(Json.GSON.toJson(previous == null ? emptyList() : previous.findings))) {
            SwingUtilities.invokeLater(onChange);
        }
        return findings;
    }

    private void send(Request request, Consumer<String> onFailure, Runnable onSuccess) {
        channel.submit(() -> {
            try {
                channel.call(request, Object.class);
                onSuccess.run();
            } catch (BridgeException e) {
                SwingUtilities.invokeLater(() -> onFailure.accept(e.getMessage()));
            }
        });
    }
}
