package org.omegat.core;

import org.omegat.core.events.IApplicationEventListener;
import org.omegat.core.events.IEntryEventListener;
import org.omegat.core.events.IFontChangedEventListener;
import org.omegat.core.events.IProjectEventListener;

public class CoreEvents {
    public static native void registerApplicationEventListener(IApplicationEventListener listener);

    public static native void registerEntryEventListener(IEntryEventListener listener);

    public static native void registerFontChangedEventListener(IFontChangedEventListener listener);

    public static native void registerProjectChangeListener(IProjectEventListener listener);
}
