package org.omegat.gui.editor.autocompleter;

public interface IAutoCompleter {
    void addView(AbstractAutoCompleterView view);
}
