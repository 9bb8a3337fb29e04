package org.matchlight.ui.widgets;

import javax.swing.BorderFactory;
import javax.swing.JOptionPane;
import javax.swing.JScrollPane;
import javax.swing.JTextArea;
import javax.swing.UIManager;
import org.omegat.core.Core;

/** A report in plain text, which can be copied. */
public final class TextDialog {
    private final JTextArea textArea = new JTextArea(12, 64);

    public TextDialog(String content) {
        textArea.setEditable(false);
        textArea.setLineWrap(true);
        textArea.setWrapStyleWord(true);
        textArea.setFont(UIManager.getFont("TextField.font"));
        textArea.setBorder(BorderFactory.createEmptyBorder(6, 6, 6, 6));
        setText(content);
    }

    public void setText(String content) {
        textArea.setText(content);
        textArea.setCaretPosition(0);
    }

    public void show(String title) {
        JOptionPane.showMessageDialog(
                Core.getMainWindow().getApplicationFrame(),
                new JScrollPane(textArea),
                title,
                JOptionPane.PLAIN_MESSAGE);
    }
}
