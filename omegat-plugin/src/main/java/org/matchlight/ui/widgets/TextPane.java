package org.matchlight.ui.widgets;

import java.awt.Font;
import java.awt.font.TextAttribute;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import javax.swing.JScrollPane;
import javax.swing.JTextPane;
import javax.swing.text.AttributeSet;
import javax.swing.text.BadLocationException;
import javax.swing.text.DefaultCaret;
import javax.swing.text.JTextComponent;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import javax.swing.text.StyledDocument;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Palette;
import org.omegat.core.Core;

/** Read-only paragraphs in the font and the colours of OmegaT's panes. */
public abstract class TextPane {
    public static final float SMALL_FONT_SCALE = 0.88f;
    protected static final int INDENT = 18;
    public static final String SEPARATOR = "  ·  ";

    protected final JTextPane pane = new JTextPane() {
        private static final long serialVersionUID = 1;

        @Override
        public String getSelectedText() {
            String selected = super.getSelectedText();
            return selected == null ? null : BidiText.stripMarks(selected);
        }
    };
    protected final Highlights highlights = new Highlights(pane);
    private final StyledDocument document = pane.getStyledDocument();

    protected TextPane(String name) {
        pane.setName(name);
        pane.setEditable(false);
        // With a direction for the whole document, Swing draws the space before a number in Arabic on the wrong side.
        document.putProperty(TextAttribute.RUN_DIRECTION, null);
        pane.setBorder(BorderFactory.createEmptyBorder(6, 8, 6, 8));
        // Keep the first line in view while text is appended.
        ((DefaultCaret) pane.getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
        setFont(Core.getMainWindow().getApplicationFont());
    }

    public JComponent getComponent() {
        return pane;
    }

    public JComponent wrapInScrollPane() {
        JScrollPane scrollPane = new JScrollPane(pane);
        scrollPane.setBorder(null);
        scrollPane.setViewportBorder(null);
        return scrollPane;
    }

    public final void setFont(Font font) {
        pane.setFont(font);
    }

    public final void showMessage(String message) {
        highlights.clear();
        pane.setText("");
        pane.setCaretPosition(0);
        // The user can change the colours of OmegaT's panes at any time.
        JTextComponent referencePane = (JTextComponent) Core.getMatcher();
        pane.setBackground(referencePane.getBackground());
        pane.setForeground(referencePane.getForeground());
        if (!message.isEmpty()) {
            addParagraph(message, false, createSecondaryStyle(), 0, 0);
        }
    }

    protected final void applyStyle(int paragraphStart, int[] span, AttributeSet attributes) {
        document.setCharacterAttributes(paragraphStart + span[0], span[1] - span[0], attributes, false);
    }

    /** Appends a paragraph and returns its start offset. */
    protected int addParagraph(String text, boolean rightToLeft, AttributeSet attributes, int indent, int spaceAbove) {
        return addLastParagraph(text + "\n", rightToLeft, attributes, indent, spaceAbove);
    }

    /** Like {@link #addParagraph}, but without a trailing newline. */
    protected int addLastParagraph(
            String text, boolean rightToLeft, AttributeSet attributes, int indent, int spaceAbove) {
        int start = document.getLength();
        SimpleAttributeSet paragraphAttributes = new SimpleAttributeSet();
        paragraphAttributes.addAttribute(
                TextAttribute.RUN_DIRECTION,
                rightToLeft ? TextAttribute.RUN_DIRECTION_RTL : TextAttribute.RUN_DIRECTION_LTR);
        StyleConstants.setLeftIndent(paragraphAttributes, indent);
        StyleConstants.setSpaceAbove(paragraphAttributes, spaceAbove);
        try {
            document.setParagraphAttributes(start, 0, paragraphAttributes, false);
            document.insertString(start, text, attributes);
        } catch (BadLocationException e) {
            throw new IllegalStateException("Cannot append at offset " + start, e);
        }
        return start;
    }

    protected static SimpleAttributeSet createBoldStyle() {
        SimpleAttributeSet attributes = new SimpleAttributeSet();
        StyleConstants.setBold(attributes, true);
        return attributes;
    }

    /** Returns a style with the pane's font size and foreground colour. */
    protected SimpleAttributeSet createNormalStyle(boolean isBold) {
        SimpleAttributeSet attributes = new SimpleAttributeSet();
        StyleConstants.setBold(attributes, isBold);
        StyleConstants.setFontSize(attributes, pane.getFont().getSize());
        StyleConstants.setForeground(attributes, pane.getForeground());
        return attributes;
    }

    protected SimpleAttributeSet createSmallStyle() {
        SimpleAttributeSet attributes = new SimpleAttributeSet();
        StyleConstants.setFontSize(
                attributes, Math.round(SMALL_FONT_SCALE * pane.getFont().getSize()));
        return attributes;
    }

    protected SimpleAttributeSet createSecondaryStyle() {
        SimpleAttributeSet attributes = createSmallStyle();
        StyleConstants.setForeground(attributes, Palette.getSecondaryTextColour(pane));
        return attributes;
    }
}
