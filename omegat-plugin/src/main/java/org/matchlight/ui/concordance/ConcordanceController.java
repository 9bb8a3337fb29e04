package org.matchlight.ui.concordance;

import java.awt.BorderLayout;
import java.awt.CardLayout;
import java.awt.KeyboardFocusManager;
import java.awt.event.KeyEvent;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.swing.JComponent;
import javax.swing.JMenuItem;
import javax.swing.JPanel;
import javax.swing.JTextField;
import javax.swing.KeyStroke;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.ConcordanceEntry;
import org.matchlight.bridge.ConcordanceEntry.Term;
import org.matchlight.bridge.ProjectClient;
import org.matchlight.ui.colours.ActiveTranslation;
import org.matchlight.ui.colours.EditFitter;
import org.matchlight.ui.colours.EditorMarker;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.PluginMenu;
import org.matchlight.ui.omegat.TextChangeNotifier;
import org.matchlight.ui.widgets.TextPane;
import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.gui.editor.autocompleter.AutoCompleter;

/** Looks up phrases in the memory. The result replaces the suggestion in the pane until the user types. */
public final class ConcordanceController {
    private static final String SUGGESTION_CARD = "suggestion";
    private static final String CONCORDANCE_CARD = "concordance";

    private final CardLayout cards = new CardLayout();
    private final JPanel body = new JPanel(cards);
    private final JPanel concordancePanel = new JPanel(new BorderLayout());
    private final JTextField queryField = new JTextField();
    private final ConcordancePane pane = new ConcordancePane();
    private final JMenuItem lookUpItem = new JMenuItem("Look Up in the Memory");
    private final JMenuItem insertItem = new JMenuItem("Insert the Translation Found");
    private final JMenuItem addToGlossaryItem = new JMenuItem("Add It to the Glossary");
    private final Internals internals;
    private final EditorMarker marker;
    private final EditFitter fitter;
    private final SelectionTracker selection;
    private final Supplier<ProjectClient> client;
    private final Runnable showPane;

    private int requestCount;
    private ConcordanceEntry entry;
    private int selectedIndex;
    private String expectedTranslation;

    public ConcordanceController(
            PluginMenu menu,
            Internals internals,
            EditorMarker marker,
            EditFitter fitter,
            JComponent suggestion,
            Supplier<ProjectClient> client,
            Runnable showPane) {
        this.internals = internals;
        this.marker = marker;
        this.fitter = fitter;
        this.client = client;
        this.showPane = showPane;
        selection = new SelectionTracker(internals.getEditor().orElse(null));
        menu.addItem(lookUpItem, "matchlightLookUpMenuItem", "F7", this::lookUp);
        menu.addItem(insertItem, "matchlightInsertFoundMenuItem", "shift F7", this::insertTerm);
        menu.addItem(addToGlossaryItem, "matchlightGlossaryMenuItem", "shift F9", this::addToGlossary);
        queryField.setName("Matchlight look-up");
        queryField.addActionListener(event -> {
            String query = Objects.toString(queryField.getSelectedText(), queryField.getText());
            sendQuery(ConcordancePane.collapseWhitespace(query), ConcordanceEntry.SOURCE);
        });
        concordancePanel.add(queryField, BorderLayout.NORTH);
        concordancePanel.add(pane.wrapInScrollPane(), BorderLayout.CENTER);
        body.add(suggestion, SUGGESTION_CARD);
        body.add(concordancePanel, CONCORDANCE_CARD);
        CoreEvents.registerFontChangedEventListener(pane::setFont);
        KeyboardFocusManager.getCurrentKeyboardFocusManager()
                .addKeyEventDispatcher(key -> runBeforeEditor(key) || handleNavigationKey(key));
        internals.getEditor().ifPresent(editor -> TextChangeNotifier.watch(editor, this::closeIfEdited));
        close();
    }

    /** Returns the panel that displays either the suggestion or the concordance. */
    public JComponent getComponent() {
        return body;
    }

    public void close() {
        if (hasFocus()) {
            Core.getEditor().requestFocus();
        }
        reset("");
        cards.show(body, SUGGESTION_CARD);
    }

    /** Looks up the selection, or prompts for a query if there is none. */
    private void lookUp() {
        if (client.get() == null || Core.getEditor().getCurrentEntry() == null) {
            return;
        }
        String query = selection.getSelectedText();
        if (query.isEmpty()) {
            promptForQuery();
        } else {
            sendQuery(query, selection.isInTranslation() ? ConcordanceEntry.TARGET : ConcordanceEntry.SOURCE);
        }
    }

    /**
     * Fills the field with the source, because the editor allows keyboard selection there only if its cursor is
     * unlocked.
     */
    private void promptForQuery() {
        open("Type words of either language, or select some here. Then press Enter.");
        queryField.setFont(pane.getComponent().getFont());
        queryField.setText(ConcordancePane.collapseWhitespace(getSourceText()));
        queryField.setCaretPosition(queryField.getText().length());
        queryField.moveCaretPosition(0);
        queryField.setVisible(true);
        concordancePanel.validate();
        queryField.requestFocus();
    }

    private void sendQuery(String phrase, String side) {
        Core.getEditor().requestFocus();
        openTranslation().ifPresent(selection::restoreSelection);
        if (phrase.isEmpty() || client.get() == null || Core.getEditor().getCurrentEntry() == null) {
            close();
            return;
        }
        open("");
        client.get()
                .lookUp(
                        phrase,
                        side,
                        getSourceText(),
                        guardAgainstStaleReply(result -> showResult(phrase, result)),
                        guardAgainstStaleReply(pane::showMessage));
    }

    private void showResult(String phrase, ConcordanceEntry result) {
        entry = result;
        insertItem.setEnabled(getSelectedTerm().isPresent());
        addToGlossaryItem.setEnabled(getSelectedTerm().isPresent());
        String noTermsMessage = result.examples.isEmpty()
                ? "“" + phrase + "” is not in your memory."
                : "Matchlight cannot tell which words translate “" + phrase + "”.";
        pane.show(
                entry,
                selectedIndex,
                getSelectedTerm().isPresent() ? describeKeys() : noTermsMessage + TextPane.SEPARATOR + "Esc to close");
    }

    private String describeKeys() {
        List<String> keys = new ArrayList<>();
        if (entry.terms.size() > 1) {
            keys.add("↓ next");
        }
        keys.add(PluginMenu.describeShortcut(insertItem) + " insert");
        keys.add(PluginMenu.describeShortcut(addToGlossaryItem) + " to glossary");
        keys.add("Esc close");
        return String.join(TextPane.SEPARATOR, keys);
    }

    private void insertTerm() {
        getSelectedTerm()
                .ifPresent(term -> openTranslation().ifPresent(translation -> {
                    selection.restoreSelection(translation);
                    fitter.insert(
                            translation,
                            ConcordancePane.collapseWhitespace(term.target),
                            () -> expectedTranslation = Core.getEditor().getCurrentTranslation());
                }));
    }

    private void addToGlossary() {
        getSelectedTerm().ifPresent(term -> {
            File file = new File(Core.getProject().getProjectProperties().getWriteableGlossary());
            String source = ConcordancePane.collapseWhitespace(term.source);
            String target = ConcordancePane.collapseWhitespace(term.target);
            CompletableFuture.supplyAsync(() -> GlossaryWriter.addEntry(file, source, target))
                    .thenAcceptAsync(
                            guardAgainstStaleReply(message -> pane.show(entry, selectedIndex, message)),
                            SwingUtilities::invokeLater);
        });
    }

    /** On a key without Ctrl or Alt, the editor clears a selection in the source before the menu receives the key. */
    private boolean runBeforeEditor(KeyEvent key) {
        Optional<JMenuItem> command = Stream.of(lookUpItem, insertItem)
                .filter(item ->
                        isInEditor(key) && KeyStroke.getKeyStrokeForEvent(key).equals(item.getAccelerator()))
                .findFirst();
        command.ifPresent(item -> item.doClick(0));
        return command.isPresent();
    }

    private boolean isInEditor(KeyEvent key) {
        return key.getComponent() == internals.getEditor().orElse(null);
    }

    /** These keys go to OmegaT while the concordance is closed, and to the autocompleter whenever that is open. */
    private boolean handleNavigationKey(KeyEvent key) {
        boolean isForConcordance = concordancePanel.isShowing()
                && key.getID() == KeyEvent.KEY_PRESSED
                && key.getModifiersEx() == 0
                && (hasFocus() || isInEditor(key))
                && !((AutoCompleter) Core.getEditor().getAutoCompleter()).isVisible();
        switch (isForConcordance ? key.getKeyCode() : KeyEvent.VK_UNDEFINED) {
            case KeyEvent.VK_ESCAPE:
                close();
                return true;
            case KeyEvent.VK_PAGE_DOWN:
            case KeyEvent.VK_PAGE_UP:
                pane.scroll(key.getKeyCode() == KeyEvent.VK_PAGE_DOWN ? 1 : -1);
                return true;
            case KeyEvent.VK_DOWN:
            case KeyEvent.VK_UP:
                return moveSelection(key.getKeyCode() == KeyEvent.VK_DOWN ? 1 : -1);
            default:
                return false;
        }
    }

    /** Returns false if there are fewer than two terms. */
    private boolean moveSelection(int direction) {
        if (entry == null || entry.terms.size() < 2) {
            return false;
        }
        selectedIndex = Math.floorMod(selectedIndex + direction, entry.terms.size());
        pane.show(entry, selectedIndex, describeKeys());
        return true;
    }

    /** The pane displays only one of the two, and a user who types needs the suggestion's continuation. */
    private void closeIfEdited() {
        if (concordancePanel.isVisible()
                && !Objects.equals(expectedTranslation, Core.getEditor().getCurrentTranslation())) {
            close();
        }
    }

    private void open(String message) {
        reset(message);
        expectedTranslation = Core.getEditor().getCurrentTranslation();
        cards.show(body, CONCORDANCE_CARD);
        showPane.run();
    }

    private void reset(String message) {
        requestCount++;
        entry = null;
        selectedIndex = 0;
        insertItem.setEnabled(false);
        addToGlossaryItem.setEnabled(false);
        queryField.setVisible(false);
        concordancePanel.revalidate();
        pane.showMessage(message);
    }

    /** Wraps `callback` to ignore a reply that arrives after another query or after closing. */
    private <T> Consumer<T> guardAgainstStaleReply(Consumer<T> callback) {
        int requestId = requestCount;
        return reply -> {
            if (requestId == requestCount) {
                callback.accept(reply);
            }
        };
    }

    private boolean hasFocus() {
        return queryField.isFocusOwner() || pane.getComponent().isFocusOwner();
    }

    private Optional<Term> getSelectedTerm() {
        return entry == null || entry.terms.isEmpty() ? Optional.empty() : Optional.of(entry.terms.get(selectedIndex));
    }

    private Optional<ActiveTranslation> openTranslation() {
        return ActiveTranslation.open(internals, marker);
    }

    private static String getSourceText() {
        return Core.getEditor().getCurrentEntry().getSrcText();
    }
}
