package org.omegat.gui.editor;

import javax.swing.JPopupMenu;
import javax.swing.text.JTextComponent;

public interface IPopupMenuConstructor {
    void addItems(
            JPopupMenu menu,
            JTextComponent editor,
            int position,
            boolean inEntry,
            boolean inTranslation,
            SegmentBuilder segment);
}
