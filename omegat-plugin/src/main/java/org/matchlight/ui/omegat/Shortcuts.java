package org.matchlight.ui.omegat;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import java.util.stream.Stream;
import javax.swing.KeyStroke;

/** Resolves Matchlight's shortcuts against the user's OmegaT shortcut files. */
final class Shortcuts {
    private final boolean isMac;
    private final Properties menuBindings;
    private final Properties editorBindings;

    Shortcuts(File configDirectory, boolean isMac) {
        this.isMac = isMac;
        menuBindings = readBindings(configDirectory, "MainMenuShortcuts");
        editorBindings = readBindings(configDirectory, "EditorShortcuts");
    }

    /**
     * Returns the user's binding for `name`. Otherwise returns `defaultShortcut`, with Cmd for Ctrl on macOS, or null
     * if the user has bound that to another command.
     */
    KeyStroke resolve(String name, String defaultShortcut) {
        if (menuBindings.containsKey(name)) {
            return KeyStroke.getKeyStroke(menuBindings.getProperty(name));
        }
        KeyStroke keyStroke = KeyStroke.getKeyStroke(isMac ? defaultShortcut.replace("ctrl", "meta") : defaultShortcut);
        boolean isBound = Stream.concat(menuBindings.values().stream(), editorBindings.values().stream())
                .anyMatch(binding -> keyStroke != null && keyStroke.equals(KeyStroke.getKeyStroke(binding.toString())));
        return isBound ? null : keyStroke;
    }

    /** As in OmegaT, the macOS file takes precedence on macOS. */
    private Properties readBindings(File directory, String name) {
        File macFile = new File(directory, name + ".mac.properties");
        Properties shortcuts = new Properties();
        try (InputStream file =
                new FileInputStream(isMac && macFile.isFile() ? macFile : new File(directory, name + ".properties"))) {
            shortcuts.load(file);
        } catch (IOException | IllegalArgumentException e) {
            // Most users have no such file.
        }
        return shortcuts;
    }
}
