package org.matchlight.ui.omegat;

import static java.util.Collections.singletonList;
import static javax.swing.KeyStroke.getKeyStroke;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShortcutsTest {
    @TempDir
    Path configDirectory;

    @Test
    void prefersMacFileOnlyOnMac() throws IOException {
        Files.write(configDirectory.resolve("MainMenuShortcuts.properties"), singletonList("word=F7"));
        assertEquals(getKeyStroke("F7"), loadShortcuts(true).resolve("word", "alt ENTER"));
        Files.write(configDirectory.resolve("MainMenuShortcuts.mac.properties"), singletonList("word=F9"));
        assertEquals(getKeyStroke("F9"), loadShortcuts(true).resolve("word", "alt ENTER"));
        assertEquals(getKeyStroke("F7"), loadShortcuts(false).resolve("word", "alt ENTER"));
        assertEquals(getKeyStroke("meta shift ENTER"), loadShortcuts(true).resolve("rest", "ctrl shift ENTER"));
    }

    @Test
    void skipsDefaultShortcutThatUserHasBound() throws IOException {
        Files.write(configDirectory.resolve("MainMenuShortcuts.properties"), singletonList("other=shift ctrl ENTER"));
        Files.write(
                configDirectory.resolve("EditorShortcuts.properties"), singletonList("editorNextSegment=alt ENTER"));
        assertNull(loadShortcuts(false).resolve("rest", "ctrl shift ENTER"));
        assertNull(loadShortcuts(false).resolve("word", "alt ENTER"));
        assertNull(loadShortcuts(false).resolve("dismiss", ""));
    }

    private Shortcuts loadShortcuts(boolean isMac) {
        return new Shortcuts(configDirectory.toFile(), isMac);
    }
}
