package org.matchlight.ui.colours;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.swing.JMenuItem;
import org.matchlight.marks.EditTargets;
import org.matchlight.marks.Hint;
import org.matchlight.marks.Insertion;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.PluginMenu;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;

/** Keyboard commands that select, replace and delete the words marked for change. */
public final class ChangeCommands {
    private final PluginMenu menu;
    private final Internals internals;
    private final EditorMarker marker;
    private final EditFitter fitter;

    // The last replacement: its segment, its span, the resulting text, and the choices with the current one first.
    private SourceTextEntry entry;
    private Hint replacedSpan;
    private String textAfterReplacement;
    private List<String> choices;

    public ChangeCommands(PluginMenu menu, Internals internals, EditorMarker marker, EditFitter fitter) {
        this.fitter = fitter;
        this.menu = menu;
        this.internals = internals;
        this.marker = marker;
    }

    public void addToMenu() {
        addMenuItem("Next Red Word or Gap", "matchlightNextRedMenuItem", "alt PAGE_DOWN", this::selectNext);
        addMenuItem("Previous Red Word or Gap", "matchlightPreviousRedMenuItem", "alt PAGE_UP", this::selectPrevious);
        addMenuItem("Replace Red Word", "matchlightReplaceRedMenuItem", "ctrl shift H", this::replaceChange);
        addMenuItem("Delete All Red Words", "matchlightDeleteRedMenuItem", "ctrl shift BACK_SPACE", this::deleteAll);
    }

    private void addMenuItem(String label, String name, String defaultShortcut, Consumer<ActiveTranslation> command) {
        menu.addItem(
                new JMenuItem(label),
                name,
                defaultShortcut,
                () -> ActiveTranslation.open(internals, marker).ifPresent(command));
    }

    private void selectNext(ActiveTranslation translation) {
        select(
                translation,
                marker.getEditTargets().findNext(translation.getSelectionStart(), translation.getSelectionEnd()));
    }

    private void selectPrevious(ActiveTranslation translation) {
        select(
                translation,
                marker.getEditTargets().findPrevious(translation.getSelectionStart(), translation.getSelectionEnd()));
    }

    private static void select(ActiveTranslation translation, Optional<Hint> target) {
        target.ifPresent(hint -> translation.select(hint.start, hint.end));
        Core.getEditor().requestFocus();
    }

    /** When repeated, cycles through the other replacements and then the match's original words. */
    private void replaceChange(ActiveTranslation translation) {
        if (!isAtLastReplacement(translation)) {
            Optional<Hint> change = marker.getEditTargets().findChangeFrom(translation.getSelectionEnd());
            select(translation, change);
            List<String> replacements = change.map(EditTargets::getReplacements).orElse(Collections.emptyList());
            if (replacements.isEmpty()) {
                return;
            }
            if (replacements.get(0).isEmpty()) {
                delete(translation, Collections.singletonList(change.get()));
                return;
            }
            entry = Core.getEditor().getCurrentEntry();
            replacedSpan = change.get();
            choices = new ArrayList<>(replacements);
            choices.add(0, translation.getText().substring(replacedSpan.start, replacedSpan.end));
        }
        Collections.rotate(choices, -1);
        translation.runEdit(
                () -> translation.replace(replacedSpan.start, replacedSpan.end, createPlainInsertion(choices.get(0))));
        replacedSpan = replacedSpan.withSpan(replacedSpan.start, translation.getSelectionEnd());
        translation.select(replacedSpan.start, replacedSpan.end);
        textAfterReplacement = translation.getText();
    }

    private boolean isAtLastReplacement(ActiveTranslation translation) {
        return entry == Core.getEditor().getCurrentEntry()
                && translation.getText().equals(textAfterReplacement)
                && translation.getSelectionStart() == replacedSpan.start
                && translation.getSelectionEnd() == replacedSpan.end;
    }

    private void deleteAll(ActiveTranslation translation) {
        delete(translation, marker.getEditTargets().getChanges());
    }

    private void delete(ActiveTranslation translation, List<Hint> changes) {
        fitter.delete(
                translation,
                changes.stream()
                        .map(change -> new int[] {change.start, change.end})
                        .collect(Collectors.toList()));
    }

    private static Insertion createPlainInsertion(String text) {
        return new Insertion(text, text, Collections::emptyList);
    }
}
