package org.matchlight.ui.omegat;

import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.io.File;
import javax.swing.JCheckBoxMenuItem;
import javax.swing.JMenu;
import javax.swing.JMenuItem;
import javax.swing.KeyStroke;
import org.omegat.core.Core;
import org.omegat.util.Preferences;
import org.omegat.util.StaticUtils;

/** Tools > Matchlight. */
public final class PluginMenu {
    public static final String NO_SHORTCUT = "";
    private static final String COLOURS_OFF_PREFERENCE = "matchlight_colours_off";

    private final JMenu menu = new JMenu("Matchlight");
    private final JMenuItem coloursItem =
            new JCheckBoxMenuItem("Show Colours", !Preferences.isPreference(COLOURS_OFF_PREFERENCE));
    private final JMenuItem insertItem = new JMenuItem("Replace with Suggestion");
    private final Shortcuts shortcuts = new Shortcuts(
            new File(StaticUtils.getConfigDir()), System.getProperty("os.name").startsWith("Mac"));

    public PluginMenu(Runnable onColoursToggled, Runnable onInsert) {
        addItem(insertItem, "matchlightSuggestionMenuItem", "ctrl shift B", onInsert);
        insertItem.setEnabled(false);
        addItem(coloursItem, "matchlightColoursMenuItem", "ctrl shift L", () -> {
            Preferences.setPreference(COLOURS_OFF_PREFERENCE, String.valueOf(!areColoursEnabled()));
            onColoursToggled.run();
        });
        addSeparator();
        Core.getMainWindow().getMainMenu().getToolsMenu().add(menu);
    }

    public void addItem(String label, Runnable action) {
        menu.add(label).addActionListener(event -> action.run());
    }

    /** The shortcut is the user's binding for `name`, otherwise `defaultShortcut` in KeyStroke's syntax. */
    public void addItem(JMenuItem item, String name, String defaultShortcut, Runnable action) {
        item.setAccelerator(shortcuts.resolve(name, defaultShortcut));
        menu.add(item).addActionListener(event -> action.run());
    }

    public void addSeparator() {
        menu.addSeparator();
    }

    public boolean areColoursEnabled() {
        return coloursItem.isSelected();
    }

    public void setInsertEnabled(boolean enabled) {
        insertItem.setEnabled(enabled);
    }

    public String describeInsertShortcut() {
        return describeShortcut(insertItem);
    }

    /** Returns the item's shortcut in this platform's notation, or the menu path if it has none. */
    public static String describeShortcut(JMenuItem item) {
        KeyStroke keyStroke = item.getAccelerator();
        if (keyStroke == null) {
            return "Tools > Matchlight";
        }
        String modifiers = InputEvent.getModifiersExText(keyStroke.getModifiers());
        return (modifiers.isEmpty() ? "" : modifiers + "+") + KeyEvent.getKeyText(keyStroke.getKeyCode());
    }
}
