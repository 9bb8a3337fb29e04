package org.matchlight.ui.findings;

import java.awt.Font;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import javax.swing.text.JTextComponent;
import org.matchlight.bridge.Finding;
import org.matchlight.marks.Hints;
import org.matchlight.marks.Palette;
import org.matchlight.ui.widgets.TextPane;
import org.omegat.core.Core;

/** The header of the Matchlight pane: a notice, or the active segment's findings for keyboard users. */
final class FindingBar {
    private static final int MAX_FINDINGS = 3;

    private final JTextArea textArea = new JTextArea();

    FindingBar() {
        textArea.setName("Matchlight findings");
        textArea.setEditable(false);
        textArea.setFocusable(false);
        textArea.setLineWrap(true);
        textArea.setWrapStyleWord(true);
        textArea.setVisible(false);
    }

    JComponent getComponent() {
        return textArea;
    }

    void showFindings(List<Finding> findings) {
        String messages = findings.stream()
                .limit(MAX_FINDINGS)
                .map(finding -> Hints.fromFinding(finding).tooltip.replace('\n', ' '))
                .collect(Collectors.joining("\n"));
        int hiddenCount = findings.size() - MAX_FINDINGS;
        showMessage(hiddenCount > 0 ? messages + "\nAnd " + hiddenCount + " more." : messages);
    }

    void showMessage(String message) {
        if (message.equals(textArea.getText())) {
            return;
        }
        JTextComponent referencePane = (JTextComponent) Core.getMatcher();
        textArea.setBackground(referencePane.getBackground());
        textArea.setForeground(referencePane.getForeground());
        textArea.setFont(referencePane
                .getFont()
                .deriveFont(
                        Font.PLAIN,
                        TextPane.SMALL_FONT_SCALE * referencePane.getFont().getSize()));
        textArea.setBorder(BorderFactory.createCompoundBorder(
                BorderFactory.createMatteBorder(0, 4, 1, 0, Palette.getFindingColour(referencePane)),
                BorderFactory.createEmptyBorder(4, 4, 4, 8)));
        textArea.setText(message);
        textArea.setVisible(!message.isEmpty());
    }
}
