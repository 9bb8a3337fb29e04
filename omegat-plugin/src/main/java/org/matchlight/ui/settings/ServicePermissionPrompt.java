package org.matchlight.ui.settings;

import java.awt.BorderLayout;
import java.awt.FlowLayout;
import java.awt.Font;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JComponent;
import javax.swing.JOptionPane;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import org.matchlight.bridge.Status.Service;
import org.matchlight.marks.Html;
import org.omegat.core.Core;

/** Prompts in the pane for permission to use each remote service in this project. It never takes the focus. */
public final class ServicePermissionPrompt {
    private static final int DIALOG_COLUMNS = 48;

    private final JPanel panel = new JPanel(new BorderLayout(8, 0));
    private final JTextArea question = createWrappedText(panel, "");
    private final BiConsumer<Service, Boolean> onAnswer;
    private List<Service> services = Collections.emptyList();
    private Service pendingService;

    public ServicePermissionPrompt(BiConsumer<Service, Boolean> onAnswer) {
        this.onAnswer = onAnswer;
        question.setName("Matchlight question");
        JPanel buttons = new JPanel(new FlowLayout(FlowLayout.TRAILING, 4, 0));
        buttons.add(createAnswerButton("Allow", true));
        buttons.add(createAnswerButton("Don't Allow", false));
        panel.setBorder(BorderFactory.createEmptyBorder(6, 8, 0, 4));
        panel.add(question, BorderLayout.CENTER);
        panel.add(buttons, BorderLayout.EAST);
        show(services);
    }

    public JComponent getComponent() {
        return panel;
    }

    public void show(List<Service> newServices) {
        services = newServices;
        pendingService = services.stream()
                .filter(service -> service.allowed == null)
                .findFirst()
                .orElse(null);
        String text = pendingService == null
                ? ""
                : "Use " + describe(pendingService) + " for this project? " + pendingService.sends;
        if (!text.equals(question.getText())) {
            question.setText(text);
        }
        panel.setVisible(pendingService != null);
    }

    /** Opens a dialog in which all permissions can be set, also with the keyboard. */
    public void showDialog() {
        Map<Service, JCheckBox> checkBoxes = new LinkedHashMap<>();
        List<Object> components = new ArrayList<>();
        for (Service service : services) {
            String label = Html.wrapSingleLine("Use " + describe(service) + " for this project");
            JCheckBox checkBox = new JCheckBox(label, Boolean.TRUE.equals(service.allowed));
            checkBox.setName("allow " + service.name);
            checkBoxes.put(service, checkBox);
            components.add(checkBox);
            components.add(createParagraph(service.sends));
        }
        if (components.isEmpty()) {
            components.add(createParagraph(
                    "With a project open, this lists the remote services that are on in the settings."));
        }
        int choice = JOptionPane.showConfirmDialog(
                Core.getMainWindow().getApplicationFrame(),
                components.toArray(),
                "Services for This Project",
                JOptionPane.OK_CANCEL_OPTION,
                JOptionPane.PLAIN_MESSAGE);
        if (choice == JOptionPane.OK_OPTION) {
            checkBoxes.forEach((service, checkBox) -> onAnswer.accept(service, checkBox.isSelected()));
        }
    }

    private JButton createAnswerButton(String label, boolean allowed) {
        JButton button = new JButton(label);
        button.setFocusable(false);
        // The second click of a double click would answer for the next service.
        button.setMultiClickThreshhold(1000);
        button.addActionListener(event -> {
            if (pendingService != null) {
                onAnswer.accept(pendingService, allowed);
            }
        });
        return button;
    }

    private static String describe(Service service) {
        return service.title + " (" + service.host + ")";
    }

    private JTextArea createParagraph(String text) {
        JTextArea area = createWrappedText(panel, text);
        area.setColumns(DIALOG_COLUMNS);
        // The preferred height of wrapped text depends on its width, so set that first.
        area.setSize(area.getPreferredSize());
        return area;
    }

    private static JTextArea createWrappedText(JComponent parent, String text) {
        JTextArea area = new JTextArea(text);
        area.setEditable(false);
        area.setFocusable(false);
        area.setOpaque(false);
        area.setLineWrap(true);
        area.setWrapStyleWord(true);
        area.setFont(parent.getFont().deriveFont(Font.PLAIN));
        area.setForeground(parent.getForeground());
        return area;
    }
}
