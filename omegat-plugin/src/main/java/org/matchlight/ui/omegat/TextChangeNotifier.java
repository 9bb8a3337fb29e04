package org.matchlight.ui.omegat;

import javax.swing.SwingUtilities;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;
import javax.swing.text.Document;
import javax.swing.text.JTextComponent;

/** Reports changes of a component's text, coalesced and after OmegaT has finished processing them. */
public final class TextChangeNotifier implements DocumentListener {
    private final Runnable listener;
    private boolean isScheduled;

    private TextChangeNotifier(Runnable listener) {
        this.listener = listener;
    }

    public static void watch(JTextComponent component, Runnable listener) {
        TextChangeNotifier notifier = new TextChangeNotifier(listener);
        component.getDocument().addDocumentListener(notifier);
        component.addPropertyChangeListener("document", event -> {
            if (event.getNewValue() != null) {
                ((Document) event.getNewValue()).addDocumentListener(notifier);
            }
            notifier.scheduleNotification();
        });
    }

    @Override
    public void insertUpdate(DocumentEvent event) {
        scheduleNotification();
    }

    @Override
    public void removeUpdate(DocumentEvent event) {
        scheduleNotification();
    }

    @Override
    public void changedUpdate(DocumentEvent event) {}

    private void scheduleNotification() {
        if (!isScheduled) {
            isScheduled = true;
            SwingUtilities.invokeLater(() -> {
                isScheduled = false;
                listener.run();
            });
        }
    }
}
