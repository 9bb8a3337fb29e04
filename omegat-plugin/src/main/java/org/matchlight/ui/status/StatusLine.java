package org.matchlight.ui.status;

import java.awt.BorderLayout;
import java.awt.Cursor;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.stream.Collectors;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import org.matchlight.bridge.Status;
import org.matchlight.marks.Html;
import org.matchlight.marks.Palette;
import org.matchlight.ui.widgets.TextDialog;

/** The line that displays Matchlight's status. A click opens the details. */
public final class StatusLine {
    public static final String NO_PROJECT_MESSAGE = "No project is open.";

    private final JPanel panel = new JPanel(new BorderLayout(8, 0));
    private final JLabel label = new JLabel();
    private final JProgressBar progress = new JProgressBar(0, 100);
    private String details;

    public StatusLine() {
        label.setName("Matchlight status");
        label.putClientProperty("html.disable", true);
        label.setFont(label.getFont().deriveFont(Font.PLAIN));
        label.setForeground(Palette.getSecondaryTextColour(label));
        label.setCursor(Cursor.getPredefinedCursor(Cursor.HAND_CURSOR));
        label.addMouseListener(new MouseAdapter() {
            @Override
            public void mouseClicked(MouseEvent event) {
                showDetails();
            }
        });
        progress.setPreferredSize(new Dimension(120, 10));
        panel.setBorder(BorderFactory.createEmptyBorder(3, 8, 3, 8));
        panel.add(label, BorderLayout.CENTER);
        panel.add(progress, BorderLayout.EAST);
        showMessage(NO_PROJECT_MESSAGE);
    }

    public JComponent getComponent() {
        return panel;
    }

    public void showMessage(String message) {
        label.setText(message);
        label.setToolTipText(Html.wrapText(message));
        details = message;
        progress.setVisible(false);
    }

    public void showStatus(Status status) {
        String state = String.format(
                status.units == 1 ? "%,d translation learned." : "%,d translations learned.", status.units);
        if (status.learning != null) {
            progress.setValue((int) (100 * status.learning.done));
            state = String.format("Learning from your memory: %s, %d%%.", status.learning.stage, progress.getValue());
        }
        int problemCount = status.problems.size();
        showMessage(
                problemCount == 0
                        ? state
                        : state + " " + problemCount + (problemCount == 1 ? " problem" : " problems")
                                + ": click for details.");
        details = state
                + status.problems.stream()
                        .map(problem -> "\n\n" + (problem.file == null ? "" : problem.file + "\n") + problem.message)
                        .collect(Collectors.joining());
        progress.setVisible(status.learning != null);
    }

    public void showDetails() {
        new TextDialog(details).show("Matchlight Status");
    }
}
