package org.matchlight.ui.omegat;

import java.awt.KeyEventDispatcher;
import java.awt.KeyboardFocusManager;
import java.awt.event.KeyEvent;
import java.util.LinkedHashMap;
import java.util.Map;

/** Defers view updates while a modifier or action key is held, so that a shortcut acts on what was displayed. */
public final class ViewUpdateGate implements KeyEventDispatcher {
    private final Map<Object, Runnable> deferredUpdates = new LinkedHashMap<>();
    private boolean isKeyHeld;

    public ViewUpdateGate() {
        KeyboardFocusManager focusManager = KeyboardFocusManager.getCurrentKeyboardFocusManager();
        focusManager.addKeyEventDispatcher(this);
        // A key released in another window produces no event.
        focusManager.addPropertyChangeListener("focusedWindow", event -> setKeyHeld(false));
    }

    /** Runs `update` once no key is held, or now if `immediate`. It replaces any update deferred for `view`. */
    public void submit(Object view, boolean immediate, Runnable update) {
        if (isKeyHeld && !immediate) {
            deferredUpdates.put(view, update);
        } else {
            deferredUpdates.remove(view);
            update.run();
        }
    }

    @Override
    public boolean dispatchKeyEvent(KeyEvent key) {
        if (key.getID() != KeyEvent.KEY_TYPED) {
            boolean isModifierDown = key.isControlDown() || key.isMetaDown() || key.isAltDown() || key.isShiftDown();
            setKeyHeld(isModifierDown || (key.getID() == KeyEvent.KEY_PRESSED && key.isActionKey()));
        }
        return false;
    }

    private void setKeyHeld(boolean isHeld) {
        isKeyHeld = isHeld;
        while (!isKeyHeld && !deferredUpdates.isEmpty()) {
            deferredUpdates.remove(deferredUpdates.keySet().iterator().next()).run();
        }
    }
}
