package org.matchlight.ui.colours;

import java.util.Collections;
import java.util.List;
import javax.swing.JPopupMenu;
import javax.swing.text.JTextComponent;
import org.matchlight.marks.Hint;
import org.matchlight.marks.Hints;
import org.matchlight.ui.widgets.ContextMenus;
import org.omegat.gui.editor.Document3;
import org.omegat.gui.editor.IPopupMenuConstructor;
import org.omegat.gui.editor.SegmentBuilder;

/** Adds the reason for a change, and its replacements, at the top of the editor's context menu. */
public final class ChangeContextMenu implements IPopupMenuConstructor {
    private final EditorMarker marker;

    public ChangeContextMenu(EditorMarker marker) {
        this.marker = marker;
    }

    @Override
    public void addItems(
            JPopupMenu menu,
            JTextComponent editor,
            int position,
            boolean inEntry,
            boolean inTranslation,
            SegmentBuilder segment) {
        if (inTranslation) {
            int start = ((Document3) editor.getDocument()).getTranslationStart();
            marker.findChangeAt(position - start)
                    .ifPresent(hint -> addItems(menu, editor, hint.withSpan(start + hint.start, start + hint.end)));
        }
    }

    private static void addItems(JPopupMenu menu, JTextComponent editor, Hint hint) {
        List<String> replacements = hint.change == null ? Collections.emptyList() : hint.change.replacements;
        ContextMenus.addReason(menu, Hints.describeChange(hint.change));
        ContextMenus.addReplacements(menu, editor, hint.start, hint.end, replacements);
        menu.addSeparator();
    }
}
