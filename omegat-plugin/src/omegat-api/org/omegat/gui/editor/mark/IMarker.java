package org.omegat.gui.editor.mark;

import java.util.List;
import org.omegat.core.data.SourceTextEntry;

public interface IMarker {
    List<Mark> getMarksForEntry(SourceTextEntry entry, String source, String translation, boolean active)
            throws Exception;
}
