package org.matchlight.ui.suggestion;

import java.awt.KeyEventDispatcher;
import java.awt.event.KeyEvent;
import java.util.Arrays;
import java.util.List;
import org.omegat.gui.editor.autocompleter.AutoCompleter;
import org.omegat.gui.editor.autocompleter.AutoCompleterListView;

/**
 * Reserves Enter for leaving the segment. An open autocompleter consumes Enter whatever its view does, so this receives
 * each key before the editor and closes a list that the user is not using.
 */
final class CompleterKeyFilter implements KeyEventDispatcher {
    private static final List<Integer> NEXT_SEGMENT_KEYS = Arrays.asList(KeyEvent.VK_ENTER, KeyEvent.VK_TAB);
    private static final List<Integer> CARET_KEYS =
            Arrays.asList(KeyEvent.VK_LEFT, KeyEvent.VK_RIGHT, KeyEvent.VK_HOME, KeyEvent.VK_END);

    private final AutoCompleter completer;
    private boolean typing;

    CompleterKeyFilter(AutoCompleter completer) {
        this.completer = completer;
    }

    /** Returns whether the last key edited the text, as opposed to a command such as the one that opens the list. */
    boolean isTyping() {
        return typing;
    }

    @Override
    public boolean dispatchKeyEvent(KeyEvent key) {
        if (key.getID() == KeyEvent.KEY_PRESSED && key.getKeyCode() != KeyEvent.VK_SHIFT) {
            // On Windows, AltGr is Ctrl with Alt.
            boolean isCommand = key.isMetaDown() || (key.isControlDown() && !key.isAltDown());
            if (!isCommand && completer.isVisible() && shouldBypassList(key.getKeyCode())) {
                completer.setVisible(false);
            }
            // Esc opens the list on macOS.
            typing = !isCommand && !key.isActionKey() && key.getKeyCode() != KeyEvent.VK_ESCAPE;
        }
        return false;
    }

    private boolean shouldBypassList(int keyCode) {
        Object view = completer.getCurrentView();
        if (view instanceof PhraseCompleter) {
            return CARET_KEYS.contains(keyCode)
                    || (NEXT_SEGMENT_KEYS.contains(keyCode) && ((PhraseCompleter) view).getSelectedValue() == null);
        }
        return NEXT_SEGMENT_KEYS.contains(keyCode)
                && view instanceof AutoCompleterListView
                && isStale((AutoCompleterListView) view);
    }

    /** Fast typing also leaves OmegaT's built-in views open, with entries that do not match the text. */
    private boolean isStale(AutoCompleterListView view) {
        return typing && view.getList().getSelectedIndex() <= 0 && !view.shouldPopUp();
    }
}
