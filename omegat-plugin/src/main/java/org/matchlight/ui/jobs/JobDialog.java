package org.matchlight.ui.jobs;

import static org.matchlight.ui.widgets.Dialogs.createButton;

import java.awt.BorderLayout;
import java.awt.Desktop;
import java.awt.Dimension;
import java.awt.FlowLayout;
import java.awt.event.WindowAdapter;
import java.awt.event.WindowEvent;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JDialog;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import javax.swing.JScrollPane;
import javax.swing.JTable;
import javax.swing.JTextArea;
import javax.swing.SwingConstants;
import javax.swing.SwingUtilities;
import javax.swing.UIManager;
import javax.swing.table.DefaultTableCellRenderer;
import org.matchlight.bridge.Job;
import org.matchlight.ui.settings.SettingField;
import org.matchlight.ui.widgets.Dialogs;
import org.matchlight.ui.widgets.TextDialog;
import org.omegat.core.Core;

/** Displays a job's form, then its progress, then its result. It is not modal, so editing can continue. */
final class JobDialog implements Job.Listener {
    private static final int WIDTH_IN_EMS = 48;

    private final JDialog dialog;
    private final JProgressBar progress = new JProgressBar(0, 100);
    private Runnable restoreForm;
    private Job job;

    JobDialog(String title) {
        dialog = new JDialog(Core.getMainWindow().getApplicationFrame(), title);
        dialog.setName("Matchlight job");
        Dialogs.bindEscapeKey(dialog, this::close);
        dialog.addWindowListener(new WindowAdapter() {
            @Override
            public void windowClosing(WindowEvent event) {
                close();
            }
        });
        progress.setStringPainted(true);
    }

    /** `startButton` is the default button. */
    void showForm(String explanation, JComponent form, JButton startButton, JButton... otherButtons) {
        JButton[] buttons = new JButton[otherButtons.length + 2];
        buttons[0] = startButton;
        System.arraycopy(otherButtons, 0, buttons, 1, otherButtons.length);
        buttons[buttons.length - 1] = createButton("Cancel", this::close);
        restoreForm = () -> layOutContent(explanation, form, buttons);
        restoreForm.run();
        dialog.setLocationRelativeTo(dialog.getOwner());
        bringToFront();
    }

    /** `start` is called with the listener for `newJob`. */
    void showProgress(Job newJob, Consumer<Job.Listener> start) {
        job = newJob;
        onProgress("Starting", 0);
        layOutContent(
                "You can go on translating meanwhile. This window comes back with the result.",
                progress,
                createButton("Go On Translating", () -> dialog.setVisible(false)),
                createButton("Cancel", this::close));
        start.accept(this);
    }

    boolean isBusy() {
        return job != null;
    }

    void bringToFront() {
        dialog.setAutoRequestFocus(true);
        dialog.setVisible(true);
    }

    /** Closes the dialog, and cancels the job if it is running. */
    void close() {
        if (job != null) {
            job.cancel();
            job = null;
        }
        dialog.dispose();
    }

    @Override
    public void onProgress(String stage, double fraction) {
        progress.setValue((int) (100 * fraction));
        progress.setString(stage + ", " + progress.getValue() + "%");
    }

    @Override
    public void onResult(Job.Result result) {
        String text = String.join("\n\n", result.paragraphs);
        JButton closeButton = createButton("Close", this::close);
        if (result.page == null) {
            showOutcome(text, result.table.size() > 1 ? createTable(result.table) : new JPanel(), closeButton);
        } else {
            String textWithPath = text + "\n\nThe report, with a plot, is in " + result.page;
            showOutcome(
                    textWithPath,
                    new JPanel(),
                    createButton("Open the Report", () -> openInBrowser(new File(result.page))),
                    closeButton);
        }
    }

    @Override
    public void onFailure(String reason) {
        showOutcome(reason, new JPanel(), createButton("Back", restoreForm), createButton("Close", this::close));
    }

    /** Displays the dialog without requesting the focus, because the user may be typing. */
    private void showOutcome(String text, JComponent body, JButton... buttons) {
        job = null;
        layOutContent(text, body, buttons);
        if (!dialog.isVisible()) {
            dialog.setAutoRequestFocus(false);
            dialog.setVisible(true);
        }
    }

    private void layOutContent(String message, JComponent body, JButton... buttons) {
        JTextArea text = SettingField.createHelpText(message);
        text.setForeground(UIManager.getColor("Label.foreground"));
        text.setFont(UIManager.getFont("TextField.font"));
        text.setFocusable(true);
        // The preferred height of wrapped text depends on its width, so set that first.
        int width = WIDTH_IN_EMS * text.getFont().getSize();
        text.setSize(width, Short.MAX_VALUE);
        text.setPreferredSize(new Dimension(width, text.getPreferredSize().height));
        JPanel row = new JPanel(new FlowLayout(FlowLayout.TRAILING, 6, 0));
        for (JButton button : buttons) {
            row.add(button);
        }
        JPanel content = new JPanel(new BorderLayout(0, 12));
        content.setBorder(BorderFactory.createEmptyBorder(12, 12, 12, 12));
        content.add(text, BorderLayout.NORTH);
        content.add(body, BorderLayout.CENTER);
        content.add(row, BorderLayout.SOUTH);
        dialog.setContentPane(content);
        dialog.getRootPane().setDefaultButton(buttons[0]);
        dialog.pack();
        buttons[0].requestFocusInWindow();
    }

    private static JComponent createTable(List<List<String>> rows) {
        Object[][] cells = rows.stream().skip(1).map(List::toArray).toArray(Object[][]::new);
        JTable table = new JTable(cells, rows.get(0).toArray());
        table.setDefaultEditor(Object.class, null);
        DefaultTableCellRenderer numberRenderer = new DefaultTableCellRenderer();
        numberRenderer.setHorizontalAlignment(SwingConstants.TRAILING);
        for (int column = 1; column < table.getColumnCount(); column++) {
            table.getColumnModel().getColumn(column).setCellRenderer(numberRenderer);
        }
        table.setRowHeight(table.getFontMetrics(table.getFont()).getHeight() + 4);
        table.setPreferredScrollableViewportSize(table.getPreferredSize());
        return new JScrollPane(table);
    }

    private static void openInBrowser(File page) {
        CompletableFuture.runAsync(() -> {
            try {
                Desktop.getDesktop().open(page);
            } catch (IOException | RuntimeException e) {
                SwingUtilities.invokeLater(
                        () -> new TextDialog("Open this file in your web browser:\n" + page).show("The Report"));
            }
        });
    }
}
