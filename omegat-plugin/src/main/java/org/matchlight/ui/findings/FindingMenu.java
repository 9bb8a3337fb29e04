package org.matchlight.ui.findings;

import static java.util.Collections.singletonList;

import java.util.List;
import java.util.function.Consumer;
import javax.swing.JPopupMenu;
import javax.swing.text.Highlighter.Highlight;
import javax.swing.text.JTextComponent;
import org.matchlight.bridge.Finding;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Underline;
import org.matchlight.ui.widgets.ContextMenus;
import org.omegat.gui.editor.IPopupMenuConstructor;
import org.omegat.gui.editor.SegmentBuilder;

/** Adds a finding to the context menu. It can be dismissed in any segment, and corrected in the active one. */
public final class FindingMenu implements IPopupMenuConstructor {
    static final String DISMISS_LABEL = "Dismiss This Finding";

    private final Consumer<List<Finding>> dismiss;

    public FindingMenu(Consumer<List<Finding>> dismiss) {
        this.dismiss = dismiss;
    }

    @Override
    public void addItems(
            JPopupMenu menu,
            JTextComponent editor,
            int position,
            boolean inEntry,
            boolean inTranslation,
            SegmentBuilder segment) {
        for (Highlight mark : editor.getHighlighter().getHighlights()) {
            int start = mark.getStartOffset();
            int end = mark.getEndOffset();
            if (mark.getPainter() instanceof Underline && start <= position && position <= end) {
                Underline underline = (Underline) mark.getPainter();
                Finding finding = underline.finding;
                ContextMenus.addReason(menu, new BidiText(finding.message).text);
                if (inTranslation && underline.isExact && !finding.isInSource()) {
                    ContextMenus.addReplacements(menu, editor, start, end, finding.replacements);
                }
                menu.add(DISMISS_LABEL).addActionListener(event -> dismiss.accept(singletonList(finding)));
                menu.addSeparator();
            }
        }
    }
}
