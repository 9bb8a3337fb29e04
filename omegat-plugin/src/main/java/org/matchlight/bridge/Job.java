package org.matchlight.bridge;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.swing.SwingUtilities;

/** A long-running job in the daemon. It is polled on its own channel, so it does not delay advice. */
public final class Job {
    /** Two batches fit in one request, even if every character is escaped. */
    static final int BATCH_CHARACTERS = 150_000;

    /** Called on the Swing thread, and never after `cancel`. */
    public interface Listener {
        void onProgress(String stage, double fraction);

        void onResult(Result result);

        void onFailure(String reason);
    }

    /** `table`, whose first row is the header, and `page` may be null. */
    public static final class Result {
        public List<String> paragraphs;
        public List<List<String>> table;
        public String page;
    }

    private static final class State {
        String stage;
        double done;
        Result result;
    }

    private final String id = UUID.randomUUID().toString();
    private final Channel channel;
    private final Function<String, Request> requestFactory;
    private volatile boolean cancelled;

    Job(Daemon daemon, Function<String, Request> requestFactory) {
        this.channel = new Channel(daemon, "job");
        this.requestFactory = requestFactory;
    }

    /** `sources` is called on a background thread. With `estimateOnly`, no file is written. */
    public void pretranslate(
            Supplier<List<String>> sources,
            double minConfidence,
            String output,
            boolean overwrite,
            boolean estimateOnly,
            Listener listener) {
        run(listener, () -> {
            List<String> allSources = sources.get();
            List<Request> requests = new ArrayList<>();
            int first = 0;
            for (List<String> batch : splitIntoBatches(allSources)) {
                requests.add(createOutputRequest("pretranslate", output, overwrite)
                        .with("sources", batch)
                        .with("first", first)
                        .with("total", allSources.size())
                        .with("min_confidence", minConfidence)
                        .with("estimate_only", estimateOnly));
                first += batch.size();
            }
            return requests;
        });
    }

    public void evaluate(String output, boolean overwrite, Listener listener) {
        run(listener, () -> Collections.singletonList(createOutputRequest("evaluate", output, overwrite)));
    }

    public void cancel() {
        cancelled = true;
    }

    /** Waits until the job's last request has been sent, and disconnects. */
    void awaitAndClose() {
        try {
            channel.await(() -> null);
        } catch (BridgeException | InterruptedException e) {
            // The channel is already closed.
        }
        channel.close(null);
    }

    /** Returns at least one batch. A source is truncated far above the length at which the daemon skips it. */
    static List<List<String>> splitIntoBatches(List<String> sources) {
        List<List<String>> batches = new ArrayList<>(Collections.singletonList(new ArrayList<>()));
        int characterCount = 0;
        for (String source : sources) {
            if (characterCount >= BATCH_CHARACTERS) {
                batches.add(new ArrayList<>());
                characterCount = 0;
            }
            batches.get(batches.size() - 1).add(source.substring(0, Math.min(source.length(), BATCH_CHARACTERS)));
            characterCount += source.length() + 1;
        }
        return batches;
    }

    private void run(Listener listener, Supplier<List<Request>> startRequests) {
        channel.submit(() -> {
            try {
                for (Request request : startRequests.get()) {
                    if (!cancelled) {
                        channel.call(request, Object.class);
                    }
                }
                pollProgress(listener);
            } catch (BridgeException e) {
                publish(() -> listener.onFailure(e.getMessage()));
            } finally {
                channel.close(null);
            }
        });
    }

    private void pollProgress(Listener listener) throws BridgeException {
        while (!cancelled) {
            State state = channel.call(createRequest("job"), State.class);
            if (state.result != null) {
                publish(() -> listener.onResult(state.result));
                return;
            }
            publish(() -> listener.onProgress(state.stage, state.done));
        }
        channel.call(createRequest("cancel"), Object.class);
    }

    private void publish(Runnable callback) {
        SwingUtilities.invokeLater(() -> {
            if (!cancelled) {
                callback.run();
            }
        });
    }

    private Request createOutputRequest(String op, String output, boolean overwrite) {
        return createRequest(op).with("output", output).with("overwrite", overwrite);
    }

    private Request createRequest(String op) {
        return requestFactory.apply(op).with("job", id);
    }
}
