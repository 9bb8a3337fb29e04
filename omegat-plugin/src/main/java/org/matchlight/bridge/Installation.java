package org.matchlight.bridge;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** matchlight.json, which `matchlight install` writes beside the jar. */
final class Installation {
    private static final int START_TIMEOUT_SECONDS = 45;
    private static final int PROGRAM_TIMEOUT_SECONDS = 300;
    private static final String NOT_INSTALLED_MESSAGE = "Matchlight is not set up. Run “matchlight install”.";

    private List<String> command;
    private List<String> program;
    private String endpoint;
    private Map<String, String> environment = Collections.emptyMap();

    static Installation read(Path file) throws BridgeException {
        Installation installation = Json.read(file, Installation.class);
        if (installation == null
                || installation.endpoint == null
                || installation.command == null
                || installation.command.isEmpty()) {
            throw new BridgeException(NOT_INSTALLED_MESSAGE);
        }
        return installation;
    }

    Path getEndpointPath() {
        String home = System.getenv("MATCHLIGHT_HOME");
        return home == null || home.isEmpty() ? Paths.get(endpoint) : Paths.get(home, "endpoint.json");
    }

    /** Runs the start command, which exits once a daemon responds. */
    void startDaemon() throws BridgeException {
        ProcessResult result = run(
                command,
                START_TIMEOUT_SECONDS,
                "The daemon is taking too long to start. " + BridgeException.CHECK_SET_UP);
        if (result.failed) {
            String lastLine = result.output.substring(result.output.lastIndexOf('\n') + 1);
            throw new BridgeException(
                    ("The daemon did not start. " + BridgeException.CHECK_SET_UP + " " + lastLine).trim());
        }
    }

    String runProgram(List<String> arguments) throws BridgeException {
        if (program == null) {
            throw new BridgeException(NOT_INSTALLED_MESSAGE);
        }
        List<String> commandLine = new ArrayList<>(program);
        commandLine.addAll(arguments);
        return run(commandLine, PROGRAM_TIMEOUT_SECONDS, "Matchlight’s program did not finish.").output;
    }

    private ProcessResult run(List<String> commandLine, int timeoutSeconds, String timeoutMessage)
            throws BridgeException {
        ProcessBuilder builder = new ProcessBuilder(commandLine);
        builder.environment().putAll(environment);
        // OmegaT's MATCHLIGHT_HOME determines where the plugin looks for the daemon, so the daemon must inherit it.
        String home = System.getenv("MATCHLIGHT_HOME");
        if (home != null && !home.isEmpty()) {
            builder.environment().put("MATCHLIGHT_HOME", home);
        }
        try {
            return run(builder, timeoutSeconds, timeoutMessage);
        } catch (IOException e) {
            throw new BridgeException("Matchlight’s program cannot be started. Install Matchlight again.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BridgeException("Matchlight’s program was interrupted.");
        }
    }

    private static ProcessResult run(ProcessBuilder builder, int timeoutSeconds, String timeoutMessage)
            throws BridgeException, IOException, InterruptedException {
        // Redirect to a file, because an unread pipe could fill up and block the command.
        File outputFile = Files.createTempFile("matchlight", ".txt").toFile();
        try {
            Process process =
                    builder.redirectErrorStream(true).redirectOutput(outputFile).start();
            process.getOutputStream().close();
            if (!process.waitFor(timeoutSeconds, TimeUnit.SECONDS)) {
                process.destroy();
                throw new BridgeException(timeoutMessage);
            }
            String outputText = new String(Files.readAllBytes(outputFile.toPath()), StandardCharsets.UTF_8);
            return new ProcessResult(
                    process.exitValue() != 0, outputText.replace("\r\n", "\n").trim());
        } finally {
            outputFile.delete();
        }
    }

    private static final class ProcessResult {
        final boolean failed;
        final String output;

        ProcessResult(boolean failed, String output) {
            this.failed = failed;
            this.output = output;
        }
    }
}
