package org.matchlight.ui.omegat;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.swing.text.JTextComponent;
import org.matchlight.bridge.Draft;
import org.omegat.core.Core;
import org.omegat.core.data.ProjectProperties;
import org.omegat.gui.exttrans.IMachineTranslation;

/** Reads the results in OmegaT's Machine Translation pane. It never requests a translation from a provider. */
public final class MachineTranslationPane {
    private final JTextComponent pane = Core.getMachineTranslatePane();
    private final Internals internals;

    public MachineTranslationPane(Internals internals, Runnable onChange) {
        this.internals = internals;
        TextChangeNotifier.watch(pane, onChange);
    }

    /** `source` is the active segment's. OmegaT clears the pane before it reports a new segment. */
    public List<Draft> getDrafts(String source) {
        return internals
                .getMachineTranslations()
                .map(results -> results.stream().flatMap(info -> toDraftStream(info.result, info.translatorName)))
                .orElseGet(() -> getCachedDrafts(source))
                .limit(Draft.MAX_COUNT)
                .collect(Collectors.toList());
    }

    /** Before 6.0 the pane shows a provider's error as if it were a translation, but only translations are cached. */
    private Stream<Draft> getCachedDrafts(String source) {
        ProjectProperties project = Core.getProject().getProjectProperties();
        String paneText = pane.getText();
        List<IMachineTranslation> providers = internals.getProviders().orElse(Collections.emptyList());
        return providers.stream()
                .filter(provider -> paneText.contains("<" + provider.getName() + ">"))
                .flatMap(provider -> toDraftStream(
                        provider.getCachedTranslation(project.getSourceLanguage(), project.getTargetLanguage(), source),
                        provider.getName()));
    }

    private static Stream<Draft> toDraftStream(String text, String provider) {
        return text == null || provider == null ? Stream.empty() : Stream.of(new Draft(text, provider));
    }
}
