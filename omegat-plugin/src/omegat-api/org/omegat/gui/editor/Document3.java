package org.omegat.gui.editor;

import javax.swing.text.DefaultStyledDocument;

@SuppressWarnings("serial")
public class Document3 extends DefaultStyledDocument {
    public native int getTranslationStart();
}
