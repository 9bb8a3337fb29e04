package org.matchlight.ui.findings;

import static java.util.Collections.singletonList;

import java.awt.Dimension;
import java.awt.GridLayout;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextPane;
import org.matchlight.bridge.Finding;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Hints;
import org.matchlight.ui.widgets.Highlights;
import org.omegat.core.Core;

/** Displays a source above its translation, with a finding's span underlined. */
final class FindingDetail {
    private static final int MIN_LINE_COUNT = 8;

    private FindingDetail() {}

    static JComponent createPanel(String source, String translation, Finding finding) {
        JPanel panel = new JPanel(new GridLayout(2, 1));
        panel.add(createTextPane(source, finding.isInSource() ? finding : null));
        panel.add(createTextPane(translation, finding.isInSource() ? null : finding));
        panel.setMinimumSize(new Dimension(
                0, MIN_LINE_COUNT * Core.getMainWindow().getApplicationFont().getSize()));
        return panel;
    }

    private static JComponent createTextPane(String text, Finding finding) {
        BidiText bidiText = new BidiText(text);
        JTextPane pane = new JTextPane();
        pane.setEditable(false);
        pane.setFont(Core.getMainWindow().getApplicationFont());
        pane.setBorder(BorderFactory.createEmptyBorder(6, 8, 6, 8));
        pane.setText(bidiText.text);
        if (finding != null) {
            new Highlights(pane).addHints(singletonList(bidiText.mapHint(Hints.fromFinding(finding))), 0);
        }
        return new JScrollPane(pane);
    }
}
