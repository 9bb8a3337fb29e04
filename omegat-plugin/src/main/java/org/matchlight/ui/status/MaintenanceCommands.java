package org.matchlight.ui.status;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.swing.JCheckBox;
import javax.swing.JOptionPane;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.BridgeException;
import org.matchlight.bridge.Daemon;
import org.matchlight.ui.widgets.TextDialog;
import org.omegat.core.Core;
import org.omegat.util.StaticUtils;

/** Menu commands that run the CLI. They do not use the daemon, so they also work when it is broken. */
public final class MaintenanceCommands {
    private final Daemon daemon;

    public MaintenanceCommands(Daemon daemon) {
        this.daemon = daemon;
    }

    public void checkSetUp() {
        runInDialog(
                "Matchlight Set-up",
                "Checking…",
                Arrays.asList("doctor", "--omegat-config", StaticUtils.getConfigDir()));
    }

    public void clearCache() {
        JCheckBox translationsCheckBox = new JCheckBox("Also the answers of MT services, which may cost money again");
        Object[] question = {
            "Remove Matchlight’s copies of your memories? Your own files stay, and are learned again when needed.",
            translationsCheckBox
        };
        String title = "Clear Matchlight’s Cache";
        int answer = JOptionPane.showConfirmDialog(
                Core.getMainWindow().getApplicationFrame(), question, title, JOptionPane.OK_CANCEL_OPTION);
        if (answer == JOptionPane.OK_OPTION) {
            List<String> arguments = new ArrayList<>(Arrays.asList("cache", "clear"));
            if (translationsCheckBox.isSelected()) {
                arguments.add("--translations");
            }
            runInDialog(title, "Clearing…", arguments);
        }
    }

    private void runInDialog(String title, String progressMessage, List<String> arguments) {
        TextDialog dialog = new TextDialog(progressMessage);
        Thread thread = new Thread(
                () -> {
                    String report = runCommand(arguments);
                    SwingUtilities.invokeLater(() -> dialog.setText(report));
                },
                "Matchlight command");
        thread.setDaemon(true);
        thread.start();
        dialog.show(title);
    }

    private String runCommand(List<String> arguments) {
        try {
            return daemon.runProgram(arguments);
        } catch (BridgeException e) {
            return e.getMessage();
        }
    }
}
