package org.matchlight.ui.jobs;

import java.awt.BorderLayout;
import java.awt.FlowLayout;
import java.awt.event.KeyEvent;
import java.io.File;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.swing.JButton;
import javax.swing.JLabel;
import javax.swing.JMenuItem;
import javax.swing.JPanel;
import javax.swing.JSlider;
import org.matchlight.bridge.Job;
import org.matchlight.bridge.ProjectClient;
import org.matchlight.ui.omegat.PluginMenu;
import org.matchlight.ui.status.StatusLine;
import org.matchlight.ui.widgets.Dialogs;
import org.matchlight.ui.widgets.TextDialog;
import org.omegat.core.Core;
import org.omegat.core.data.IProject;
import org.omegat.core.data.SourceTextEntry;

/** The commands that process the whole project. Only one runs at a time. */
public final class JobCommands {
    private static final int DEFAULT_MIN_CONFIDENCE_PERCENT = 50;

    private final Supplier<ProjectClient> client;
    private JobDialog dialog;

    public JobCommands(PluginMenu menu, Supplier<ProjectClient> client) {
        this.client = client;
        addMenuItem(
                menu, "Pre-translate and Estimate…", "matchlightPretranslateMenuItem", this::showPretranslationForm);
        addMenuItem(menu, "Evaluate on This Project…", "matchlightEvaluateMenuItem", this::showEvaluationForm);
    }

    public void close() {
        if (dialog != null) {
            dialog.close();
            dialog = null;
        }
    }

    private void addMenuItem(PluginMenu menu, String label, String name, Runnable command) {
        menu.addItem(new JMenuItem(label), name, PluginMenu.NO_SHORTCUT, () -> {
            if (client.get() == null) {
                new TextDialog(StatusLine.NO_PROJECT_MESSAGE).show("Matchlight");
            } else if (dialog != null && dialog.isBusy()) {
                dialog.bringToFront();
            } else {
                close();
                dialog = new JobDialog(label.replace("…", ""));
                command.run();
            }
        });
    }

    private void showPretranslationForm() {
        File defaultOutput = new File(Core.getProject().getProjectProperties().getTMRoot(), "mt/pretranslation.tmx");
        OutputField output = new OutputField(getProjectDirectory(), defaultOutput);
        JSlider confidenceSlider = new JSlider(0, 100, DEFAULT_MIN_CONFIDENCE_PERCENT);
        JPanel form = new JPanel(new BorderLayout(0, 8));
        form.add(output.panel, BorderLayout.NORTH);
        form.add(createSliderRow(confidenceSlider), BorderLayout.SOUTH);
        JButton estimateButton = Dialogs.createButton(
                "Estimate Only",
                () -> startPretranslation(confidenceSlider, output.getFile().getPath(), false, true));
        estimateButton.setMnemonic(KeyEvent.VK_E);
        dialog.showForm(
                "Matchlight suggests a translation for each untranslated segment, and estimates how much typing "
                        + "remains. The suggestions go into a translation memory, and your segments are not changed. "
                        + "In tm/mt they count as machine output; elsewhere in tm, as a translator’s work.",
                form,
                Dialogs.createButton(
                        "Pre-translate",
                        () -> output.confirmOutput(
                                (path, overwrite) -> startPretranslation(confidenceSlider, path, overwrite, false))),
                estimateButton);
    }

    private void startPretranslation(JSlider confidenceSlider, String output, boolean overwrite, boolean estimateOnly) {
        if (client.get() != null) {
            Job job = client.get().createJob();
            IProject project = Core.getProject();
            double minConfidence = confidenceSlider.getValue() / 100.0;
            dialog.showProgress(
                    job,
                    listener -> job.pretranslate(
                            () -> listUntranslatedSources(project),
                            minConfidence,
                            output,
                            overwrite,
                            estimateOnly,
                            listener));
        }
    }

    private void showEvaluationForm() {
        OutputField output =
                new OutputField(getProjectDirectory(), new File(getProjectDirectory(), "matchlight-evaluation.html"));
        dialog.showForm(
                "How much typing would Matchlight have saved you, and how often is a green word wrong? It translates "
                        + "your saved translations again to find out. The report quotes some of them.",
                output.panel,
                Dialogs.createButton(
                        "Evaluate",
                        () -> output.confirmOutput((path, overwrite) -> {
                            if (client.get() != null) {
                                Job job = client.get().createJob();
                                dialog.showProgress(job, listener -> job.evaluate(path, overwrite, listener));
                            }
                        })));
    }

    private static JPanel createSliderRow(JSlider confidenceSlider) {
        JLabel label = new JLabel("Least confidence:");
        JLabel value = new JLabel(confidenceSlider.getValue() + "%");
        label.setDisplayedMnemonic(KeyEvent.VK_L);
        label.setLabelFor(confidenceSlider);
        confidenceSlider.addChangeListener(event -> value.setText(confidenceSlider.getValue() + "%"));
        JPanel row = new JPanel(new FlowLayout(FlowLayout.LEADING, 0, 0));
        row.add(label);
        row.add(confidenceSlider);
        row.add(value);
        return row;
    }

    private static List<String> listUntranslatedSources(IProject project) {
        return project.getAllEntries().stream()
                .filter(entry -> project.getTranslationInfo(entry).translation == null)
                .map(SourceTextEntry::getSrcText)
                .collect(Collectors.toList());
    }

    private static File getProjectDirectory() {
        return new File(Core.getProject().getProjectProperties().getProjectRoot()).getAbsoluteFile();
    }
}
