package org.omegat.gui.glossary;

import java.io.File;
import java.io.IOException;
import java.util.List;

public class GlossaryReaderTSV {
    public static native List<GlossaryEntry> read(File file, boolean priorityGlossary) throws IOException;

    public static native void append(File file, GlossaryEntry entry) throws IOException;
}
