package org.omegat.gui.editor.autocompleter;

public class AutoCompleterItem {
    public String payload;
    public String[] extras;

    public AutoCompleterItem(String payload, String[] extras, int replacementLength) {}
}
