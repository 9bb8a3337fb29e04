package org.matchlight.ui.findings;

import static java.util.Collections.emptyList;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.swing.SwingUtilities;
import org.matchlight.bridge.Finding;
import org.matchlight.bridge.FindingCache;
import org.matchlight.marks.Hints;
import org.matchlight.marks.Html;
import org.matchlight.marks.Underline;
import org.omegat.core.Core;
import org.omegat.core.data.IProject;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;
import org.omegat.gui.editor.mark.IMarker;
import org.omegat.gui.editor.mark.Mark;

/**
 * Underlines the findings of each saved translation that the editor displays. OmegaT requests a segment's marks when it
 * is drawn, edited or left, and that request schedules its check.
 */
final class FindingMarker implements IMarker {
    private final Supplier<FindingCache> cacheSupplier;
    private final Runnable onActiveSegment;

    /** `cacheSupplier` returns null while checks are disabled or no project is open. */
    FindingMarker(Supplier<FindingCache> cacheSupplier, Runnable onActiveSegment) {
        this.cacheSupplier = cacheSupplier;
        this.onActiveSegment = onActiveSegment;
    }

    /** Returns null if `entry` has no translation, or one that was deliberately registered as empty. */
    static String getSavedTranslation(SourceTextEntry entry) {
        IProject project = Core.getProject();
        TMXEntry saved = project.isProjectLoaded() ? project.getTranslationInfo(entry) : null;
        return saved == null || saved.translation == null || saved.translation.isEmpty() ? null : saved.translation;
    }

    /** Returns no findings if `displayedText` differs from the `saved` translation. */
    List<Finding> getFindings(SourceTextEntry entry, String saved, String displayedText) {
        FindingCache cache = cacheSupplier.get();
        return cache != null && saved != null && Underline.isSameText(saved, displayedText)
                ? cache.getCached(entry.getSrcText(), saved)
                : emptyList();
    }

    @Override
    public List<Mark> getMarksForEntry(SourceTextEntry entry, String source, String translation, boolean active) {
        if (active) {
            SwingUtilities.invokeLater(onActiveSegment);
        }
        List<Mark> marks = new ArrayList<>();
        String saved = getSavedTranslation(entry);
        for (Finding finding : getFindings(entry, saved, translation)) {
            if (!finding.isInSource()) {
                marks.add(createMark(Mark.ENTRY_PART.TRANSLATION, Underline.forFinding(finding, saved, translation)));
            } else if (Underline.isSameText(entry.getSrcText(), source)) {
                marks.add(
                        createMark(Mark.ENTRY_PART.SOURCE, Underline.forFinding(finding, entry.getSrcText(), source)));
            } else {
                // The editor is configured to hide the sources of inactive segments.
                marks.add(createMark(Mark.ENTRY_PART.TRANSLATION, Underline.forWholeText(finding, translation)));
            }
        }
        return marks.isEmpty() ? null : marks;
    }

    private static Mark createMark(Mark.ENTRY_PART part, Underline underline) {
        Mark mark = new Mark(part, underline.start, underline.end);
        mark.painter = underline;
        mark.toolTipText = Html.escape(Hints.fromFinding(underline.finding).tooltip);
        return mark;
    }
}
