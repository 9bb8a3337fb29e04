package org.matchlight.bridge;

import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.swing.SwingUtilities;

/** Long-polls `status` for a project. It detects that the daemon has exited, and starts a new one. */
final class StatusWatcher {
    private static final long INITIAL_RETRY_MILLIS = 250;
    private static final long MAX_RETRY_MILLIS = 30_000;

    private final Daemon daemon;
    private final Supplier<Request> statusRequest;
    private final ProjectClient.Listener listener;
    private final Consumer<Status> onRevision;
    private final Thread thread = Channel.createDaemonThread("status", this::run);
    private volatile Connection connection;
    private volatile boolean stopped;
    private long retryMillis = INITIAL_RETRY_MILLIS;

    StatusWatcher(
            Daemon daemon,
            Supplier<Request> statusRequest,
            ProjectClient.Listener listener,
            Consumer<Status> onRevision) {
        this.daemon = daemon;
        this.statusRequest = statusRequest;
        this.listener = listener;
        this.onRevision = onRevision;
        thread.start();
    }

    void stop() {
        stopped = true;
        thread.interrupt();
        if (connection != null) {
            connection.close();
        }
    }

    private void run() {
        while (!stopped) {
            try (Connection newConnection = daemon.connect()) {
                connection = newConnection;
                pollStatus();
            } catch (BridgeException e) {
                publish(() -> listener.onUnavailable(e.getMessage()));
            }
            try {
                Thread.sleep(retryMillis);
            } catch (InterruptedException e) {
                return;
            }
            retryMillis = Math.min(2 * retryMillis, MAX_RETRY_MILLIS);
        }
    }

    private void pollStatus() throws BridgeException {
        Long revision = null;
        while (!stopped) {
            Request request = statusRequest.get();
            Status status = connection.call(revision == null ? request : request.with("after", revision), Status.class);
            publish(() -> listener.onStatus(status));
            if (revision != null) {
                // Reset only after the second reply, so that the backoff applies to a daemon that crashes on opening
                // the project.
                retryMillis = INITIAL_RETRY_MILLIS;
            }
            if (revision == null || revision != status.revision) {
                revision = status.revision;
                Settings settings = connection.call(new Request("settings"), Settings.class);
                publish(() -> listener.onSettings(settings));
                publish(() -> onRevision.accept(status));
            }
        }
    }

    private void publish(Runnable callback) {
        SwingUtilities.invokeLater(() -> {
            if (!stopped) {
                callback.run();
            }
        });
    }
}
