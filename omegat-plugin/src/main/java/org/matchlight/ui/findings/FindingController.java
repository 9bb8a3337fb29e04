package org.matchlight.ui.findings;

import static java.util.Collections.emptyList;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.swing.JCheckBoxMenuItem;
import javax.swing.JComponent;
import javax.swing.JMenuItem;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.Finding;
import org.matchlight.bridge.FindingCache;
import org.matchlight.marks.Underline;
import org.matchlight.ui.omegat.Internals;
import org.matchlight.ui.omegat.PluginMenu;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.editor.Document3;

/** The commands and views for findings in finished translations. */
public final class FindingController {
    public final FindingMarker marker = new FindingMarker(this::getCacheIfEnabled, this::syncWithEditor);

    private volatile FindingCache findingCache;
    private volatile boolean enabled = true;
    private Internals internals;
    private FindingBar bar;
    private JMenuItem nextItem;
    private JMenuItem dismissItem;
    private JMenuItem restoreItem;
    private JMenuItem enabledItem;
    private FindingSearch search;
    private FindingSearch.Result lastResult;
    // The notice is displayed while `noticeEntry` is active and its translation equals `noticeText`.
    private String notice;
    private SourceTextEntry noticeEntry;
    private String noticeText;

    /** Adds the menu items, and returns the header of the Matchlight pane. Call it after OmegaT's window exists. */
    public JComponent install(PluginMenu menu, Internals internals) {
        this.internals = internals;
        bar = new FindingBar();
        nextItem = new JMenuItem("Next Finding");
        dismissItem = new JMenuItem("Dismiss This Segment's Findings");
        restoreItem = new JMenuItem("Restore Dismissed Findings");
        enabledItem = new JCheckBoxMenuItem("Check Translations", true);
        menu.addItem(nextItem, "matchlightNextFindingMenuItem", "ctrl shift J", this::findNext);
        menu.addItem(
                dismissItem, "matchlightDismissMenuItem", PluginMenu.NO_SHORTCUT, () -> dismiss(getActiveFindings()));
        menu.addItem(restoreItem, "matchlightRestoreMenuItem", PluginMenu.NO_SHORTCUT, this::restoreDismissed);
        menu.addItem(enabledItem, "matchlightChecksMenuItem", PluginMenu.NO_SHORTCUT, this::toggleEnabledSetting);
        menu.addSeparator();
        try {
            FindingIssueProvider.register(this::getCacheIfEnabled, this::dismiss);
        } catch (NoClassDefFoundError e) {
            // OmegaT 3.6 has no Check Issues.
        }
        syncWithEditor();
        return bar.getComponent();
    }

    /** `cache` is null when the project closes. */
    public void setFindingCache(FindingCache cache) {
        findingCache = cache;
        lastResult = null;
        syncWithEditor();
    }

    public void setEnabled(boolean isEnabled) {
        enabledItem.setSelected(isEnabled);
        if (isEnabled != enabled) {
            enabled = isEnabled;
            noticeEntry = null;
            redraw();
        }
    }

    public void redraw() {
        if (getActiveEntry() != null) {
            Core.getEditor().remarkOneMarker(FindingMarker.class.getName());
        }
        syncWithEditor();
    }

    public void dismiss(List<Finding> findings) {
        notice = null;
        if (findingCache != null) {
            findingCache.dismiss(findings, this::showNotice);
        }
    }

    private FindingCache getCacheIfEnabled() {
        return enabled ? findingCache : null;
    }

    /** The check box mirrors the stored setting, so it changes only after the setting has been saved. */
    private void toggleEnabledSetting() {
        enabledItem.setSelected(enabled);
        findingCache.setEnabled(!enabled, this::showNotice);
    }

    private SourceTextEntry getActiveEntry() {
        return findingCache != null && Core.getProject().isProjectLoaded()
                ? Core.getEditor().getCurrentEntry()
                : null;
    }

    private List<Finding> getActiveFindings() {
        SourceTextEntry entry = getActiveEntry();
        return entry == null
                ? emptyList()
                : marker.getFindings(
                        entry,
                        FindingMarker.getSavedTranslation(entry),
                        Core.getEditor().getCurrentTranslation());
    }

    private void restoreDismissed() {
        notice = null;
        findingCache.restoreDismissed(this::showNotice);
    }

    private void findNext() {
        cancelSearch();
        // Commit first, so that the latest edits are checked too.
        Core.getEditor().commitAndLeave();
        showNotice("Looking for the next finding…");
        search = new FindingSearch(findingCache, lastResult, this::goToResult, this::showNotice);
        search.execute();
    }

    private void cancelSearch() {
        if (search != null) {
            search.cancelAndDiscard();
            search = null;
        }
    }

    private void goToResult(FindingSearch.Result result) {
        if (!isUnchangedSinceNotice()) {
            return;
        }
        lastResult = result;
        notice = null;
        Core.getEditor().gotoEntry(result.entry.entryNum());
        // OmegaT positions the caret later, which would clear the selection.
        SwingUtilities.invokeLater(() -> selectFinding(result));
    }

    private void selectFinding(FindingSearch.Result result) {
        String displayedText =
                getActiveEntry() == result.entry ? Core.getEditor().getCurrentTranslation() : null;
        if (!result.finding.isInSource() && Underline.isSameText(result.translation, displayedText)) {
            Underline underline = Underline.forFinding(result.finding, result.translation, displayedText);
            internals.getEditor().filter(editor -> underline.isExact).ifPresent(editor -> {
                int start = ((Document3) editor.getDocument()).getTranslationStart();
                editor.select(start + underline.start, start + underline.end);
            });
        }
    }

    private void showNotice(String message) {
        notice = message;
        noticeEntry = getActiveEntry();
        noticeText = noticeEntry == null ? null : Core.getEditor().getCurrentTranslation();
        syncWithEditor();
    }

    private boolean isUnchangedSinceNotice() {
        return noticeEntry != null
                && noticeEntry == getActiveEntry()
                && Objects.equals(noticeText, Core.getEditor().getCurrentTranslation());
    }

    private void syncWithEditor() {
        if (!isUnchangedSinceNotice()) {
            notice = null;
            noticeEntry = null;
            // The search must not move a user who has typed or changed segment since starting it.
            cancelSearch();
        }
        List<Finding> findings = getActiveFindings();
        if (notice == null) {
            bar.showFindings(findings);
        } else {
            bar.showMessage(notice);
        }
        Stream.of(restoreItem, enabledItem).forEach(item -> item.setEnabled(findingCache != null));
        nextItem.setEnabled(enabled && getActiveEntry() != null);
        dismissItem.setEnabled(!findings.isEmpty());
    }
}
