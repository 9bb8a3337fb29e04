package org.matchlight;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.matchlight.bridge.Daemon;
import org.matchlight.ui.Assistant;
import org.omegat.core.CoreEvents;

/** The plugin's entry point, named in the jar's manifest. */
public final class MatchlightPlugin {
    private MatchlightPlugin() {}

    /** OmegaT calls this before it has a window. */
    public static void loadPlugins() throws URISyntaxException {
        Path jar = Paths.get(MatchlightPlugin.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        CoreEvents.registerApplicationEventListener(new Assistant(new Daemon(jar.resolveSibling("matchlight.json"))));
    }

    public static void unloadPlugins() {}
}
