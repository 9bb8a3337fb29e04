package org.matchlight.ui.widgets;

import java.awt.event.KeyEvent;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JDialog;
import javax.swing.KeyStroke;

/** Helpers shared by the dialogs. */
public final class Dialogs {
    private Dialogs() {}

    public static JButton createButton(String label, Runnable action) {
        JButton button = new JButton(label);
        button.addActionListener(event -> action.run());
        return button;
    }

    public static void bindEscapeKey(JDialog dialog, Runnable action) {
        dialog.getRootPane()
                .registerKeyboardAction(
                        event -> action.run(),
                        KeyStroke.getKeyStroke(KeyEvent.VK_ESCAPE, 0),
                        JComponent.WHEN_IN_FOCUSED_WINDOW);
    }
}
