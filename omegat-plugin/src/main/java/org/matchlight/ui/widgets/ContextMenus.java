package org.matchlight.ui.widgets;

import java.awt.Dimension;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JLabel;
import javax.swing.JMenuItem;
import javax.swing.JPopupMenu;
import javax.swing.text.JTextComponent;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Html;
import org.matchlight.marks.Palette;
import org.matchlight.ui.omegat.Undo;
import org.omegat.core.Core;

/** Adds items to the editor's context menu for a word to change or a finding. */
public final class ContextMenus {
    private ContextMenus() {}

    public static void addReason(JPopupMenu menu, String text) {
        // Use a label, because a disabled item has too little contrast.
        JLabel reason = new JLabel(Html.wrapSingleLine(text));
        reason.setForeground(Palette.getSecondaryTextColour(reason));
        reason.setBorder(BorderFactory.createEmptyBorder(4, 6, 4, 6));
        reason.setAlignmentX(JLabel.CENTER_ALIGNMENT);
        reason.setMaximumSize(new Dimension(Short.MAX_VALUE, Short.MAX_VALUE));
        menu.add(reason);
    }

    /** `start` and `end` are positions in the editor, within the translation that is being edited. */
    public static void addReplacements(
            JPopupMenu menu, JTextComponent editor, int start, int end, List<String> replacements) {
        for (String replacement : replacements) {
            JMenuItem item =
                    menu.add(replacement.isEmpty() ? "Delete" : Html.wrapSingleLine(new BidiText(replacement).text));
            item.addActionListener(event -> Undo.runAsSingleStep(editor, () -> {
                editor.select(start, end);
                Core.getEditor().insertText(replacement);
            }));
        }
    }
}
