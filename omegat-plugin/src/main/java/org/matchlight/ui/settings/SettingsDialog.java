package org.matchlight.ui.settings;

import static org.matchlight.ui.widgets.Dialogs.createButton;

import java.awt.BorderLayout;
import java.awt.Dimension;
import java.awt.FlowLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.Box;
import javax.swing.JButton;
import javax.swing.JDialog;
import javax.swing.JPanel;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.BridgeException;
import org.matchlight.bridge.Channel;
import org.matchlight.bridge.Daemon;
import org.matchlight.bridge.Request;
import org.matchlight.bridge.Settings;
import org.matchlight.bridge.Settings.TestResult;
import org.matchlight.marks.Html;
import org.matchlight.ui.widgets.Dialogs;
import org.omegat.core.Core;
import org.omegat.core.data.ProjectProperties;

/** A form built from the daemon's list of settings, with a tab per group. The daemon validates and stores them. */
public final class SettingsDialog {
    private final JDialog dialog = new JDialog(Core.getMainWindow().getApplicationFrame(), "Matchlight Settings", true);
    private final JTabbedPane tabs = new JTabbedPane(JTabbedPane.LEFT);
    private final JTextArea message = SettingField.createHelpText("Loading…");
    private final List<SettingField> fields = new ArrayList<>();
    private final Channel channel;
    // A separate channel, so that OK works while a service is slow to respond.
    private final Channel testChannel;

    private SettingsDialog(Daemon daemon) {
        channel = new Channel(daemon, "settings");
        testChannel = new Channel(daemon, "source test");
        JButton okButton = createButton("OK", () -> save(dialog::dispose));
        JPanel buttons = new JPanel(new FlowLayout(FlowLayout.TRAILING, 6, 0));
        buttons.add(okButton);
        buttons.add(createButton("Cancel", dialog::dispose));
        JPanel content = new JPanel(new BorderLayout(0, 8));
        JPanel footer = new JPanel(new BorderLayout(8, 0));
        footer.add(message, BorderLayout.CENTER);
        footer.add(buttons, BorderLayout.EAST);
        content.add(tabs, BorderLayout.CENTER);
        content.add(footer, BorderLayout.SOUTH);
        content.setBorder(BorderFactory.createEmptyBorder(10, 10, 10, 10));
        int em = message.getFont().getSize();
        content.setPreferredSize(new Dimension(62 * em, 40 * em));

        dialog.setName("Matchlight settings");
        dialog.setContentPane(content);
        dialog.getRootPane().setDefaultButton(okButton);
        Dialogs.bindEscapeKey(dialog, dialog::dispose);
        dialog.setDefaultCloseOperation(JDialog.DISPOSE_ON_CLOSE);
        dialog.pack();
        dialog.setLocationRelativeTo(dialog.getOwner());
    }

    public static void open(Daemon daemon) {
        SettingsDialog form = new SettingsDialog(daemon);
        form.send(form.channel, new Request("settings"), Settings.class, form::populate);
        form.dialog.setVisible(true);
        form.channel.close(null);
        form.testChannel.close(null);
    }

    private void populate(Settings settings) {
        Map<String, Box> groups = new LinkedHashMap<>();
        for (Settings.Setting setting : settings.settings) {
            SettingField field = new SettingField(setting);
            fields.add(field);
            groups.computeIfAbsent(setting.group, group -> Box.createVerticalBox())
                    .add(field.panel);
        }
        for (Settings.Source source : settings.sources) {
            JPanel row = new JPanel(new FlowLayout(FlowLayout.LEADING, 0, 0));
            JButton testButton = createButton("Save and Test", () -> testSource(source.name));
            testButton.setName(source.name + ".test");
            row.add(testButton);
            groups.computeIfAbsent(source.group, group -> Box.createVerticalBox())
                    .add(row);
        }
        groups.forEach((group, box) -> {
            JPanel page = new JPanel(new BorderLayout());
            page.setBorder(BorderFactory.createEmptyBorder(12, 12, 12, 12));
            page.add(box, BorderLayout.NORTH);
            tabs.addTab(Html.wrapSingleLine(group), page);
        });
    }

    /** Sends only the values changed in this dialog, which preserves concurrent changes made elsewhere. */
    private void save(Runnable onSaved) {
        Map<String, String> changes = new LinkedHashMap<>();
        fields.stream()
                .filter(field -> !field.getValue().equals(field.setting.value))
                .forEach(field -> changes.put(field.setting.name, field.getValue()));
        if (changes.isEmpty()) {
            onSaved.run();
            return;
        }
        send(channel, new Request("settings").with("set", changes), Settings.class, saved -> {
            fields.forEach(
                    field -> field.setting.value = changes.getOrDefault(field.setting.name, field.setting.value));
            onSaved.run();
        });
    }

    private void testSource(String source) {
        if (!Core.getProject().isProjectLoaded()) {
            message.setText("Open a project first: the test translates between its languages.");
            return;
        }
        ProjectProperties project = Core.getProject().getProjectProperties();
        Request request = new Request("test_source")
                .with("name", source)
                .with("source_lang", project.getSourceLanguage().getLanguage())
                .with("target_lang", project.getTargetLanguage().getLanguage());
        save(() -> {
            message.setText("Testing…");
            send(
                    testChannel,
                    request,
                    TestResult.class,
                    result -> message.setText((result.ok ? "It works. " : "It failed. ") + result.message));
        });
    }

    private <T> void send(Channel requestChannel, Request request, Class<T> replyType, Consumer<T> onReply) {
        requestChannel.submit(() -> {
            try {
                T reply = requestChannel.call(request, replyType);
                runIfOpen(() -> {
                    message.setText("");
                    onReply.accept(reply);
                });
            } catch (BridgeException e) {
                runIfOpen(() -> message.setText(e.getMessage()));
            }
        });
    }

    private void runIfOpen(Runnable update) {
        SwingUtilities.invokeLater(() -> {
            if (dialog.isDisplayable()) {
                update.run();
            }
        });
    }
}
