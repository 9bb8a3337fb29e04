package org.omegat.gui.glossary;

public class GlossaryEntry {
    public native String getSrcText();

    public native String getLocText();
}
