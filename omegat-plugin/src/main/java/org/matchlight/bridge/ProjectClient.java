package org.matchlight.bridge;

import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.swing.SwingUtilities;

/** The daemon's client for one open project. Call it on the Swing thread; no method blocks. */
public final class ProjectClient {
    /** Called on the Swing thread, and only for the current query. */
    public interface Listener {
        /** Called first with hints only, then with `complete` advice, and again at each new revision. */
        void onAdvice(Advice advice, boolean complete);

        /** `suggestion` starts with `typed`, or is null if there is no continuation. */
        void onContinuation(String typed, Advice.Suggestion suggestion);

        void onNoAdvice(String reason);

        void onFindingsChanged();

        void onStatus(Status status);

        void onSettings(Settings settings);

        void onUnavailable(String reason);
    }

    private static final class AdviceQuery {
        final String source;
        final List<Match> matches;
        volatile boolean hasCompleteAdvice;
        volatile int generation;

        AdviceQuery(String source, List<Match> matches) {
            this.source = source;
            this.matches = matches;
        }
    }

    private static final class FitReply {
        List<TextEdit> edits;
    }

    private final Daemon daemon;
    private final String projectDirectory;
    // Unique to this instance, so that a late `close` cannot release the project after a reload.
    private final String clientId = UUID.randomUUID().toString();
    private final Listener listener;
    private final Channel colourChannel;
    private final Channel suggestionChannel;
    private final Channel typingChannel;
    private final Channel concordanceChannel;
    private final Channel editChannel;
    private final FindingCache findingCache;
    private final StatusWatcher watcher;
    private final Queue<Request> unsentCommits = new ConcurrentLinkedQueue<>();
    private volatile AdviceQuery currentQuery;
    private volatile List<Draft> drafts = Collections.emptyList();
    private volatile String typed = "";
    private final AtomicBoolean isContinuationScheduled = new AtomicBoolean();
    private Job job;

    public ProjectClient(Daemon daemon, String projectDirectory, Listener listener) {
        this.daemon = daemon;
        this.projectDirectory = projectDirectory;
        this.listener = listener;
        colourChannel = new Channel(daemon, "colours");
        suggestionChannel = new Channel(daemon, "suggestions");
        typingChannel = new Channel(daemon, "typing");
        concordanceChannel = new Channel(daemon, "concordance");
        editChannel = new Channel(daemon, "edits");
        // Checks share the suggestions' channel, because in parallel they would slow the suggestions down.
        findingCache = new FindingCache(suggestionChannel, this::createRequest, listener::onFindingsChanged);
        watcher = new StatusWatcher(daemon, () -> createRequest("status"), listener, status -> {
            refresh();
            findingCache.updateStatus(status);
        });
    }

    public FindingCache getFindingCache() {
        return findingCache;
    }

    public void requestAdvice(String source, List<Match> matches) {
        currentQuery = new AdviceQuery(source, matches);
        refresh();
    }

    /** Sets the active segment's drafts. The current advice stays displayed until the new advice arrives. */
    public void setDrafts(List<Draft> newDrafts) {
        if (!newDrafts.equals(drafts)) {
            drafts = newDrafts;
            refresh();
        }
    }

    /** Requests the continuation of `text`. Calls made during a request are coalesced into the last one. */
    public void setTypedText(String text) {
        if (!text.equals(typed)) {
            typed = text;
            scheduleContinuation();
        }
    }

    /** Looks up `phrase` on `side`, or on the source side if it occurs in the segment's `source`. */
    public void lookUp(
            String phrase, String side, String source, Consumer<ConcordanceEntry> onEntry, Consumer<String> onFailure) {
        Request request = createRequest("look_up")
                .with("phrase", phrase)
                .with("side", side)
                .with("source", source);
        send(concordanceChannel, request, ConcordanceEntry.class, onEntry, onFailure);
    }

    /** Requests the edits that replace `spans` of `target` with `replacement`, with correct spaces and capitals. */
    public void fit(
            String source,
            String target,
            List<int[]> spans,
            String replacement,
            Consumer<List<TextEdit>> onEdits,
            Consumer<String> onFailure) {
        Request request = createRequest("fit")
                .with("source", source)
                .with("target", target)
                .with("spans", spans)
                .with("replacement", replacement);
        send(editChannel, request, FitReply.class, reply -> onEdits.accept(reply.edits), onFailure);
    }

    /** The job is cancelled when the project closes. */
    public Job createJob() {
        job = new Job(daemon, this::createRequest);
        return job;
    }

    /** Uses `colourChannel`, so that no advice request made after a refusal can overtake it. */
    public void setServiceAllowed(Status.Service service, boolean allowed, Consumer<String> onFailure) {
        Request request = createRequest("allow_service")
                .with("name", service.name)
                .with("host", service.host)
                .with("allowed", allowed);
        send(colourChannel, request, Object.class, reply -> {}, onFailure);
    }

    /** Discards the drafts, the typed text and any pending reply. */
    public void resetSegment() {
        currentQuery = null;
        typed = "";
        drafts = Collections.emptyList();
    }

    public void commit(String source, String target, String replaces) {
        unsentCommits.add(createRequest("commit")
                .with("source", source)
                .with("target", target)
                .with("replaces", replaces));
        colourChannel.submit(this::sendCommits);
    }

    public void close() {
        resetSegment();
        watcher.stop();
        findingCache.stop();
        suggestionChannel.close(null);
        typingChannel.close(null);
        concordanceChannel.close(null);
        editChannel.close(null);
        if (job != null) {
            job.cancel();
            // The job's last request would reopen the project if it came after `close`.
            colourChannel.submit(job::awaitAndClose);
        }
        colourChannel.close(createRequest("close"));
    }

    private static <T> void send(
            Channel channel, Request request, Class<T> replyType, Consumer<T> onReply, Consumer<String> onFailure) {
        channel.submit(() -> {
            try {
                T reply = channel.call(request, replyType);
                SwingUtilities.invokeLater(() -> onReply.accept(reply));
            } catch (BridgeException e) {
                SwingUtilities.invokeLater(() -> onFailure.accept(e.getMessage()));
            }
        });
    }

    private void refresh() {
        AdviceQuery query = currentQuery;
        if (query == null) {
            return;
        }
        int generation = ++query.generation;
        // Commits share this channel, so they reach the daemon before the next segment's request.
        colourChannel.submit(() -> {
            if (isCurrent(query, generation)) {
                sendCommits();
                advise(query, generation, false);
            }
        });
    }

    private void advise(AdviceQuery query, int generation, boolean complete) {
        if (!isCurrent(query, generation)) {
            return;
        }
        Request request = createRequest("advise", query)
                .with("drafts", complete ? drafts : null)
                .with("suggest", complete);
        try {
            Advice advice = (complete ? suggestionChannel : colourChannel).call(request, Advice.class);
            publish(query, () -> {
                // Only complete advice replaces complete advice, or the pane would flicker.
                if (complete || !query.hasCompleteAdvice) {
                    query.hasCompleteAdvice = complete;
                    listener.onAdvice(advice, complete);
                }
                if (complete) {
                    // Sent even with nothing typed, so that the daemon builds its tables before the first keystroke.
                    scheduleContinuation();
                } else {
                    suggestionChannel.submit(() -> advise(query, generation, true));
                }
            });
        } catch (BridgeException.RequestRejectedException e) {
            publish(query, () -> listener.onNoAdvice(e.getMessage()));
        } catch (BridgeException e) {
            // The watcher reports the error, and refreshes the advice when the daemon is available again.
        }
    }

    private void scheduleContinuation() {
        if (!isContinuationScheduled.getAndSet(true)) {
            typingChannel.submit(this::requestContinuation);
        }
    }

    private void requestContinuation() {
        isContinuationScheduled.set(false);
        AdviceQuery query = currentQuery;
        String text = typed;
        // Before the suggestion has arrived, this request would make the daemon decode the segment twice.
        if (query == null || !query.hasCompleteAdvice) {
            return;
        }
        try {
            Advice advice = typingChannel.call(
                    createRequest("follow", query).with("drafts", drafts).with("typed", text), Advice.class);
            publish(query, () -> listener.onContinuation(text, advice.suggestion));
        } catch (BridgeException e) {
            // The text exceeds the limits, or the daemon has exited, which the watcher reports.
        }
    }

    private boolean isCurrent(AdviceQuery query, int generation) {
        return query == currentQuery && generation == query.generation;
    }

    private void sendCommits() {
        while (!unsentCommits.isEmpty()) {
            try {
                colourChannel.call(unsentCommits.peek(), Object.class);
            } catch (BridgeException.RequestRejectedException e) {
                // The commit exceeds the daemon's limits, so it is discarded.
            } catch (BridgeException e) {
                return;
            }
            unsentCommits.remove();
        }
    }

    private void publish(AdviceQuery query, Runnable callback) {
        SwingUtilities.invokeLater(() -> {
            if (query == currentQuery) {
                callback.run();
            }
        });
    }

    private Request createRequest(String op, AdviceQuery query) {
        return createRequest(op).with("source", query.source).with("matches", query.matches);
    }

    private Request createRequest(String op) {
        return new Request(op).with("project", projectDirectory).with("client", clientId);
    }
}
