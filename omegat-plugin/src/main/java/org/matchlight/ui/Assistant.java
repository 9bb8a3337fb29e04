package org.matchlight.ui;

import java.awt.BorderLayout;
import java.io.File;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.JComponent;
import javax.swing.JPanel;
import org.matchlight.bridge.Advice;
import org.matchlight.bridge.Advice.Suggestion;
import org.matchlight.bridge.Daemon;
import org.matchlight.bridge.FindingCache;
import org.matchlight.bridge.Match;
import org.matchlight.bridge.ProjectClient;
import org.matchlight.bridge.Settings;
import org.matchlight.bridge.Status;
import org.matchlight.marks.Palette;
import org.matchlight.ui.colours.ChangeCommands;
import org.matchlight.ui.colours.ChangeContextMenu;
import org.matchlight.ui.colours.EditFitter;
import org.matchlight.ui.colours.EditorMarker;
import org.matchlight.ui.colours.MatchesPane;
import org.matchlight.ui.concordance.ConcordanceController;
import org.matchlight.ui.findings.FindingController;
import org.matchlight.ui.findings.FindingMenu;
import org.matchlight.ui.jobs.JobCommands;
import org.matchlight.ui.omegat.CommitTracker;
import org.matchlight.ui.omegat.DockablePane;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.MachineTranslationPane;
import org.matchlight.ui.omegat.MatchConverter;
import org.matchlight.ui.omegat.PluginMenu;
import org.matchlight.ui.omegat.Undo;
import org.matchlight.ui.omegat.ViewUpdateGate;
import org.matchlight.ui.settings.ServicePermissionPrompt;
import org.matchlight.ui.settings.SettingsDialog;
import org.matchlight.ui.status.MaintenanceCommands;
import org.matchlight.ui.status.StatusLine;
import org.matchlight.ui.suggestion.PhraseCompleter;
import org.matchlight.ui.suggestion.SuggestionPane;
import org.matchlight.ui.suggestion.TypingController;
import org.matchlight.ui.widgets.TextDialog;
import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.events.IApplicationEventListener;
import org.omegat.core.events.IEntryEventListener;
import org.omegat.core.events.IProjectEventListener.PROJECT_CHANGE_TYPE;
import org.omegat.core.matching.NearString;

/** Forwards OmegaT's events to the daemon, and the daemon's replies to the views. */
public final class Assistant implements IApplicationEventListener, IEntryEventListener, ProjectClient.Listener {
    private static final int POPUP_PRIORITY = 50;

    private final Daemon daemon;
    private final EditorMarker marker = new EditorMarker();
    private final FindingController findings = new FindingController();
    private Internals internals;
    private PluginMenu menu;
    private DockablePane docking;
    private MatchesPane matchesPane;
    private MachineTranslationPane machinePane;
    private ViewUpdateGate updateGate;
    private ServicePermissionPrompt permissionPrompt;
    private SuggestionPane suggestionPane;
    private PhraseCompleter completer;
    private TypingController typing;
    private ConcordanceController concordance;
    private JobCommands jobs;
    private StatusLine statusLine;

    private ProjectClient client;
    private CommitTracker commitTracker;
    private SourceTextEntry entry;
    private Advice advice = new Advice();

    public Assistant(Daemon daemon) {
        this.daemon = daemon;
        // OmegaT never calls a marker that is registered after the editor is created.
        Core.registerMarker(marker);
        Core.registerMarker(findings.marker);
    }

    @Override
    public void onApplicationStartup() {
        internals = new Internals();
        statusLine = new StatusLine();
        menu = new PluginMenu(this::showColours, this::insertSuggestion);
        matchesPane = new MatchesPane(internals, this::requestAdvice);
        marker.trackSelectionIn(matchesPane);
        machinePane = new MachineTranslationPane(internals, this::sendDrafts);
        updateGate = new ViewUpdateGate();
        permissionPrompt = new ServicePermissionPrompt(this::setServiceAllowed);
        suggestionPane = new SuggestionPane(menu.describeInsertShortcut());
        typing = new TypingController(menu, internals, marker, updateGate, this::sendTypedText);
        menu.addSeparator();
        EditFitter fitter = new EditFitter(internals, marker, () -> client);
        new ChangeCommands(menu, internals, marker, fitter).addToMenu();
        menu.addSeparator();
        JPanel suggestions = new JPanel(new BorderLayout());
        suggestions.add(typing.getComponent(), BorderLayout.NORTH);
        suggestions.add(suggestionPane.wrapInScrollPane(), BorderLayout.CENTER);
        concordance = new ConcordanceController(
                menu, internals, marker, fitter, suggestions, () -> client, () -> docking.bringToFront());
        menu.addSeparator();
        JComponent findingBar = findings.install(menu, internals);
        docking = new DockablePane(
                findingBar, concordance.getComponent(), permissionPrompt.getComponent(), statusLine.getComponent());
        jobs = new JobCommands(menu, () -> client);
        menu.addSeparator();
        menu.addItem("Show Pane", docking::ensureDocked);
        menu.addItem("Status…", statusLine::showDetails);
        menu.addItem("Settings…", () -> SettingsDialog.open(daemon));
        menu.addItem("Services for This Project…", permissionPrompt::showDialog);
        MaintenanceCommands maintenance = new MaintenanceCommands(daemon);
        menu.addItem("Check Set-up…", maintenance::checkSetUp);
        menu.addItem("Clear Cache…", maintenance::clearCache);
        Core.getEditor().registerPopupMenuConstructors(POPUP_PRIORITY, new ChangeContextMenu(marker));
        Core.getEditor().registerPopupMenuConstructors(POPUP_PRIORITY + 1, new FindingMenu(findings::dismiss));
        completer = new PhraseCompleter(() -> advice.phrases, marker);
        Core.getEditor().getAutoCompleter().addView(completer);
        CoreEvents.registerFontChangedEventListener(suggestionPane::setFont);
        CoreEvents.registerProjectChangeListener(this::onProjectChanged);
        CoreEvents.registerEntryEventListener(this);
    }

    @Override
    public void onApplicationShutdown() {
        closeProject();
        if (!daemon.isInstalled()) {
            docking.undock();
        }
    }

    private void onProjectChanged(PROJECT_CHANGE_TYPE change) {
        if (change == PROJECT_CHANGE_TYPE.MODIFIED && commitTracker != null) {
            commitTracker.sendIfChanged();
        } else if (change == PROJECT_CHANGE_TYPE.CLOSE) {
            closeProject();
        } else if (change == PROJECT_CHANGE_TYPE.LOAD || change == PROJECT_CHANGE_TYPE.CREATE) {
            openProject();
        }
    }

    private void openProject() {
        if (client == null && Core.getProject().isProjectLoaded()) {
            String projectDirectory =
                    new File(Core.getProject().getProjectProperties().getProjectRoot()).getAbsolutePath();
            client = new ProjectClient(daemon, projectDirectory, this);
            commitTracker = new CommitTracker(client);
            findings.setFindingCache(client.getFindingCache());
            statusLine.showMessage("Starting…");
        }
    }

    private void closeProject() {
        if (client != null) {
            client.close();
            client = null;
            commitTracker = null;
            findings.setFindingCache(null);
            entry = null;
            typing.setActiveEntry(null);
            concordance.close();
            jobs.close();
            clearAdvice();
            permissionPrompt.show(Collections.emptyList());
            statusLine.showMessage(StatusLine.NO_PROJECT_MESSAGE);
        }
    }

    @Override
    public void onNewFile(String name) {}

    @Override
    public void onEntryActivated(SourceTextEntry activatedEntry) {
        openProject();
        if (client == null) {
            return;
        }
        // An autocompleter list triggered by the last keystrokes can open after the segment has changed.
        completer.close();
        client.resetSegment();
        commitTracker.setActiveEntry(activatedEntry);
        entry = activatedEntry;
        typing.setActiveEntry(entry);
        concordance.close();
        clearAdvice();
        sendDrafts();
        matchesPane.onSegmentActivated();
    }

    private void clearAdvice() {
        updateGate.submit(suggestionPane, true, () -> {
            setAdvice(new Advice());
            suggestionPane.showMessage("");
        });
    }

    private void sendDrafts() {
        if (entry != null) {
            client.setDrafts(machinePane.getDrafts(entry.getSrcText()));
        }
    }

    private void sendTypedText(String typed) {
        if (client != null) {
            client.setTypedText(typed);
        }
    }

    private void setServiceAllowed(Status.Service service, boolean allowed) {
        if (client != null) {
            client.setServiceAllowed(
                    service, allowed, reason -> new TextDialog(reason).show("The Answer Was Not Saved"));
        }
    }

    private void requestAdvice(List<NearString> nearStrings) {
        if (entry != null) {
            List<Match> matches =
                    nearStrings.stream().map(MatchConverter::toMatch).collect(Collectors.toList());
            client.requestAdvice(entry.getSrcText(), matches);
            clearAdvice();
        }
    }

    @Override
    public void onAdvice(Advice newAdvice, boolean complete) {
        // A shortcut must insert the suggestion that was displayed when the user began to press it.
        updateGate.submit(suggestionPane, advice.suggestion == null, () -> {
            setAdvice(newAdvice);
            if (complete) {
                suggestionPane.showAdvice(newAdvice);
            }
        });
    }

    private void setAdvice(Advice newAdvice) {
        advice = newAdvice;
        menu.setInsertEnabled(advice.suggestion != null);
        showColours();
        typing.setInitialSuggestion(advice.suggestion);
    }

    private void showColours() {
        matchesPane.show(menu.areColoursEnabled() ? advice : new Advice());
        marker.show(entry, advice, menu.areColoursEnabled());
    }

    private void insertSuggestion() {
        Suggestion suggestion = advice.suggestion;
        // The editor changes segment before the activation event is delivered.
        if (suggestion != null && entry == Core.getEditor().getCurrentEntry()) {
            Undo.runAsSingleStep(
                    internals.getEditor().orElse(null), () -> Core.getEditor().replaceEditText(suggestion.text));
            marker.recordReplacement(suggestion);
            Core.getEditor().requestFocus();
        }
    }

    @Override
    public void onContinuation(String typed, Suggestion suggestion) {
        typing.offerContinuation(typed, suggestion);
    }

    @Override
    public void onNoAdvice(String reason) {
        suggestionPane.showMessage(reason);
    }

    @Override
    public void onFindingsChanged() {
        findings.redraw();
    }

    @Override
    public void onStatus(Status status) {
        statusLine.showStatus(status);
        permissionPrompt.show(status.services);
    }

    @Override
    public void onSettings(Settings settings) {
        Palette.setCustomColours(settings.getValue("colours.keep"), settings.getValue("colours.change"));
        completer.setEnabled(!settings.getValue("completion.enabled").equals("false"));
        findings.setEnabled(!settings.getValue(FindingCache.ENABLED_SETTING).equals("false"));
    }

    @Override
    public void onUnavailable(String reason) {
        statusLine.showMessage(reason);
    }
}
