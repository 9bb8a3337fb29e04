package org.matchlight.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** Finds the daemon, and starts it if none answers. */
public final class Daemon {
    static final String VERSION = readVersion();
    private static final long RESTART_DELAY_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Path installationFile;
    private BridgeException lastFailure;
    private long lastFailureTime;

    public Daemon(Path installationFile) {
        this.installationFile = installationFile;
    }

    public boolean isInstalled() {
        return Files.exists(installationFile);
    }

    /** Runs `matchlight` with `arguments`, and returns its output. */
    public String runProgram(List<String> arguments) throws BridgeException {
        return Installation.read(installationFile).runProgram(arguments);
    }

    /** Synchronized, with a delay after a failure, so that a broken daemon is not restarted repeatedly. */
    synchronized Connection connect() throws BridgeException {
        Installation installation = Installation.read(installationFile);
        try {
            return connectToRunning(installation);
        } catch (BridgeException notRunning) {
            if (lastFailure != null && System.nanoTime() - lastFailureTime < RESTART_DELAY_NANOS) {
                throw lastFailure;
            }
        }
        try {
            installation.startDaemon();
            return connectToRunning(installation);
        } catch (BridgeException e) {
            lastFailure = e;
            lastFailureTime = System.nanoTime();
            throw e;
        }
    }

    private static Connection connectToRunning(Installation installation) throws BridgeException {
        Endpoint endpoint = Json.read(installation.getEndpointPath(), Endpoint.class);
        Connection connection = endpoint != null && endpoint.isComplete() ? Connection.open(endpoint) : null;
        if (connection == null) {
            throw new BridgeException("The daemon does not answer. " + BridgeException.CHECK_SET_UP);
        }
        if (!VERSION.equals(connection.getVersion())) {
            connection.close();
            throw new BridgeException("The plugin is version " + VERSION + " but the daemon is "
                    + connection.getVersion() + ". Run “matchlight install”, then restart OmegaT.");
        }
        return connection;
    }

    private static String readVersion() {
        try (InputStream file = Daemon.class.getResourceAsStream("version.py")) {
            Properties assignments = new Properties();
            assignments.load(file);
            return assignments.getProperty("__version__").replace("\"", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
