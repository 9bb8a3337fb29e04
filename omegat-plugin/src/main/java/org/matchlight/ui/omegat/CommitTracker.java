package org.matchlight.ui.omegat;

import java.util.Objects;
import org.matchlight.bridge.ProjectClient;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;

/** Sends commits. OmegaT's commit event identifies no segment, so this compares the last active one. */
public final class CommitTracker {
    private final ProjectClient client;
    private SourceTextEntry entry;
    private TMXEntry lastTranslation;

    public CommitTracker(ProjectClient client) {
        this.client = client;
    }

    public void setActiveEntry(SourceTextEntry activatedEntry) {
        sendIfChanged();
        entry = activatedEntry;
        lastTranslation = Core.getProject().getTranslationInfo(entry);
    }

    public void sendIfChanged() {
        TMXEntry current = entry == null ? null : Core.getProject().getTranslationInfo(entry);
        if (current == null
                || lastTranslation == null
                || Objects.equals(current.translation, lastTranslation.translation)) {
            return;
        }
        // A new alternative translation does not replace the default translation.
        boolean isAlternative = lastTranslation.defaultTranslation && !current.defaultTranslation;
        client.commit(entry.getSrcText(), current.translation, isAlternative ? null : lastTranslation.translation);
        lastTranslation = current;
    }
}
