package org.matchlight.bridge;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A background thread with its own connection, so that slow calls on one channel never block another. */
public final class Channel {
    private final Daemon daemon;
    private final ThreadPoolExecutor executor;
    private Connection connection;

    public Channel(Daemon daemon, String name) {
        this.daemon = daemon;
        executor = new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), task -> createDaemonThread(name, task));
    }

    static Thread createDaemonThread(String name, Runnable task) {
        Thread thread = new Thread(task, "Matchlight " + name);
        thread.setDaemon(true);
        return thread;
    }

    /** A task submitted after `close` is discarded. */
    public void submit(Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException e) {
            // Another thread closed the channel.
        }
    }

    /** Submits a task and waits for its result. */
    <T> T await(Callable<T> task) throws BridgeException, InterruptedException {
        try {
            return executor.submit(task).get();
        } catch (RejectedExecutionException e) {
            throw new BridgeException("The project has been closed.");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof BridgeException) {
                throw (BridgeException) e.getCause();
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    /** Sends `request`, reconnecting once if necessary. Call it only from a submitted task. */
    public <T> T call(Request request, Class<T> replyType) throws BridgeException {
        if (isConnected()) {
            try {
                return connection.call(request, replyType);
            } catch (BridgeException.RequestRejectedException e) {
                throw e;
            } catch (BridgeException e) {
                // The daemon may have been replaced since the last call.
            }
        }
        connection = daemon.connect();
        return connection.call(request, replyType);
    }

    private boolean isConnected() {
        return connection != null && connection.isOpen();
    }

    /**
     * Finishes the submitted tasks, sends `finalRequest` if it is non-null and there is a connection, and disconnects.
     */
    public void close(Request finalRequest) {
        submit(() -> {
            try (Connection currentConnection = connection) {
                if (finalRequest != null && isConnected()) {
                    currentConnection.call(finalRequest, Object.class);
                }
            } catch (BridgeException e) {
                // The daemon has exited, so it has no state to release.
            }
        });
        executor.shutdown();
    }
}
