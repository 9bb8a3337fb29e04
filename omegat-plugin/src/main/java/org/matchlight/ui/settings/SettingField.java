package org.matchlight.ui.settings;

import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Font;
import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import java.util.function.Supplier;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JColorChooser;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JPasswordField;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.Settings.Setting;
import org.matchlight.marks.Html;
import org.matchlight.marks.Palette;

/** The label, control and help text of one setting, chosen by its kind. */
public final class SettingField {
    final Setting setting;
    final JPanel panel = new JPanel(new BorderLayout(6, 3));
    private final Supplier<String> valueSupplier;

    SettingField(Setting setting) {
        this.setting = setting;
        JComponent control;
        if (setting.kind.equals("switch")) {
            JCheckBox checkBox = new JCheckBox(Html.wrapSingleLine(setting.label), setting.value.equals("true"));
            valueSupplier = () -> String.valueOf(checkBox.isSelected());
            control = checkBox;
        } else {
            JTextField field = setting.kind.equals("secret") ? createSecretField() : new JTextField();
            field.setText(setting.value);
            valueSupplier = field::getText;
            control = field;
            JLabel label = new JLabel(Html.wrapSingleLine(setting.label));
            label.setLabelFor(field);
            panel.add(label, BorderLayout.NORTH);
            if (setting.kind.equals("colour")) {
                panel.add(createColourButton(field), BorderLayout.EAST);
            }
        }
        control.setName(setting.name);
        panel.add(control, BorderLayout.CENTER);
        panel.add(createHelpText(setting.help), BorderLayout.SOUTH);
        panel.setBorder(BorderFactory.createEmptyBorder(0, 0, 12, 0));
    }

    String getValue() {
        return valueSupplier.get();
    }

    /** Returns a read-only, wrapping text area in the secondary text colour. */
    public static JTextArea createHelpText(String text) {
        JLabel referenceLabel = new JLabel();
        JTextArea textArea = new JTextArea(text);
        textArea.setEditable(false);
        textArea.setFocusable(false);
        textArea.setOpaque(false);
        textArea.setLineWrap(true);
        textArea.setWrapStyleWord(true);
        textArea.setBorder(null);
        textArea.setFont(referenceLabel.getFont().deriveFont(Font.PLAIN));
        textArea.setForeground(Palette.getSecondaryTextColour(referenceLabel));
        return textArea;
    }

    private static JTextField createSecretField() {
        JPasswordField field = new JPasswordField();
        field.addFocusListener(new FocusAdapter() {
            @Override
            public void focusGained(FocusEvent event) {
                // The field holds a placeholder for the stored key, which typing must replace and not extend.
                SwingUtilities.invokeLater(field::selectAll);
            }
        });
        return field;
    }

    private JButton createColourButton(JTextField field) {
        JButton button = new JButton("Choose…");
        button.addActionListener(event -> {
            Color selectedColour =
                    JColorChooser.showDialog(button, setting.label, Palette.parseColour(field.getText()));
            if (selectedColour != null) {
                field.setText(String.format("#%06x", selectedColour.getRGB() & 0xffffff));
            }
        });
        return button;
    }
}
