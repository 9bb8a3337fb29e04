package org.matchlight.ui.suggestion;

import java.awt.KeyboardFocusManager;
import java.awt.event.KeyEvent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.matchlight.bridge.Advice.Phrase;
import org.matchlight.marks.BidiText;
import org.matchlight.marks.Completions;
import org.matchlight.marks.Completions.Completion;
import org.matchlight.marks.Html;
import org.matchlight.ui.colours.EditorMarker;
import org.omegat.core.Core;
import org.omegat.gui.editor.autocompleter.AutoCompleter;
import org.omegat.gui.editor.autocompleter.AutoCompleterItem;
import org.omegat.gui.editor.autocompleter.AutoCompleterListView;

/**
 * A view of OmegaT's autocompleter. It runs at every keystroke, so it uses only phrases already received. Unlike
 * OmegaT's views it has no initial selection, so only a phrase that the user selected can be accepted.
 */
public final class PhraseCompleter extends AutoCompleterListView {
    private final AutoCompleter popup = (AutoCompleter) Core.getEditor().getAutoCompleter();
    private final CompleterKeyFilter keyFilter = new CompleterKeyFilter(popup);
    private final Supplier<List<Phrase>> phrases;
    private final EditorMarker marker;
    private boolean enabled = true;
    // The text before the caret for which the list was filled. The list lags behind fast typing.
    private String listedPrefix;
    private List<AutoCompleterItem> listedItems = new ArrayList<>();

    public PhraseCompleter(Supplier<List<Phrase>> phrases, EditorMarker marker) {
        super("Matchlight phrases (↓ to choose)");
        this.phrases = phrases;
        this.marker = marker;
        KeyboardFocusManager.getCurrentKeyboardFocusManager().addKeyEventDispatcher(keyFilter);
    }

    public void setEnabled(boolean isEnabled) {
        enabled = isEnabled;
        if (!isEnabled && popup.getCurrentView() == this) {
            close();
        }
    }

    public void close() {
        popup.setVisible(false);
    }

    @Override
    public List<AutoCompleterItem> computeListData(String beforeCaret, boolean isAutomatic) {
        if (!enabled || (isAutomatic && !marker.isLastCharacterTyped(beforeCaret))) {
            return new ArrayList<>();
        }
        // OmegaT fills an automatically opened list by calling again with `isAutomatic` false.
        List<Completion> completions = Completions.findForAutoPopup(phrases.get(), beforeCaret);
        if (completions.isEmpty() && !isAutomatic) {
            completions = keyFilter.isTyping()
                    ? Completions.findStarted(phrases.get(), beforeCaret)
                    : Completions.listAll(phrases.get(), beforeCaret);
        }
        return completions.stream()
                .map(completion -> new AutoCompleterItem(
                        completion.text, new String[] {completion.source}, completion.prefixLength))
                .collect(Collectors.toList());
    }

    /** OmegaT 3.6 fills the list through this method. */
    protected void setData(List<AutoCompleterItem> items) {
        AutoCompleterItem selectedItem = popup.isVisible() ? getSelectedValue() : null;
        listedPrefix = getLeadingText();
        // OmegaT's "No suggestions" has no extras.
        listedItems = items.stream().filter(item -> item.extras != null).collect(Collectors.toList());
        getList().setListData(items.toArray(new AutoCompleterItem[0]));
        listedItems.stream()
                .filter(item -> selectedItem != null && item.payload.equals(selectedItem.payload))
                .findFirst()
                .ifPresent(item -> getList().setSelectedValue(item, true));
        // After fast typing OmegaT treats the list as manually opened, and would never close it.
        if (listedItems.isEmpty() && keyFilter.isTyping()) {
            close();
        }
    }

    /** Later versions fill it through this one. */
    protected void setData(AutoCompleterItem... items) {
        setData(Arrays.asList(items));
    }

    /** Returns null unless the user selected a phrase for the current text. */
    @Override
    public AutoCompleterItem getSelectedValue() {
        AutoCompleterItem selected = super.getSelectedValue();
        return isCurrent() && listedItems.stream().anyMatch(item -> item == selected) ? selected : null;
    }

    @Override
    public boolean processKeys(KeyEvent key) {
        if (key.isActionKey() && !isCurrent()) {
            setData(computeListData(getLeadingText(), false));
            if (listedItems.isEmpty()) {
                close();
                return true;
            }
        }
        return super.processKeys(key);
    }

    @Override
    protected void selectPreviousPossibleValue() {
        // Without a selection, OmegaT's implementation would skip the last phrase.
        getList().setSelectedIndex(Math.max(0, getList().getSelectedIndex()));
        super.selectPreviousPossibleValue();
    }

    private boolean isCurrent() {
        return getLeadingText().equals(listedPrefix);
    }

    @Override
    public String itemToString(AutoCompleterItem item) {
        // All views share one list, so another view's item can be passed here while views are switched.
        return Html.wrapSingleLine(
                item.extras == null || item.extras.length == 0
                        ? item.payload
                        : new BidiText(item.payload).text + "  ←  " + new BidiText(item.extras[0]).text);
    }
}
