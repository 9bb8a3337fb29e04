package org.omegat.core.events;

import java.awt.Font;

public interface IFontChangedEventListener {
    void onFontChanged(Font font);
}
