package org.omegat.core.events;

import org.omegat.core.data.SourceTextEntry;

public interface IEntryEventListener {
    void onNewFile(String name);

    void onEntryActivated(SourceTextEntry entry);
}
