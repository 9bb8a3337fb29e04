package org.matchlight.ui.findings;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import java.awt.Component;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.swing.JMenuItem;
import org.matchlight.bridge.BridgeException;
import org.matchlight.bridge.Finding;
import org.matchlight.bridge.FindingCache;
import org.matchlight.marks.Hints;
import org.matchlight.marks.Html;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;
import org.omegat.gui.issues.IIssue;
import org.omegat.gui.issues.IIssueProvider;
import org.omegat.gui.issues.IssueProviders;
import org.omegat.gui.issues.SimpleIssue;

/**
 * Lists the findings in Tools > Check Issues. OmegaT 3.6 cannot load this class, so no other may depend on it there.
 */
final class FindingIssueProvider implements IIssueProvider {
    private static final String NAME = "Matchlight";

    private final Supplier<FindingCache> cacheSupplier;
    private final Consumer<List<Finding>> dismiss;

    private FindingIssueProvider(Supplier<FindingCache> cacheSupplier, Consumer<List<Finding>> dismiss) {
        this.cacheSupplier = cacheSupplier;
        this.dismiss = dismiss;
    }

    static void register(Supplier<FindingCache> cacheSupplier, Consumer<List<Finding>> dismiss) {
        IssueProviders.addIssueProvider(new FindingIssueProvider(cacheSupplier, dismiss));
    }

    @Override
    public String getId() {
        return "org.matchlight.checks";
    }

    @Override
    public String getName() {
        return NAME;
    }

    /** OmegaT calls this on background threads, for each translated segment. */
    @Override
    public List<IIssue> getIssues(SourceTextEntry entry, TMXEntry saved) {
        FindingCache cache = cacheSupplier.get();
        if (cache == null || saved.translation.isEmpty()) {
            return emptyList();
        }
        try {
            return cache.awaitFindings(entry.getSrcText(), saved.translation).stream()
                    .map(finding -> new FindingIssue(entry, saved, finding))
                    .collect(Collectors.toList());
        } catch (BridgeException e) {
            // An empty list would report the segment as correct.
            return singletonList(new Issue(entry, saved, NAME + ": not checked", e.getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return emptyList();
        }
    }

    private static class Issue extends SimpleIssue {
        private final String type;
        private final String description;

        Issue(SourceTextEntry entry, TMXEntry saved, String type, String description) {
            super(entry, saved);
            this.type = type;
            this.description = description;
        }

        @Override
        protected String getColor() {
            return "#b01fc9";
        }

        @Override
        public String getTypeName() {
            return type;
        }

        @Override
        public String getDescription() {
            return Html.wrapSingleLine(description);
        }
    }

    private final class FindingIssue extends Issue {
        private final String source;
        private final String translation;
        private final Finding finding;

        FindingIssue(SourceTextEntry entry, TMXEntry saved, Finding finding) {
            super(entry, saved, NAME, Hints.fromFinding(finding).tooltip.replace('\n', ' '));
            this.source = entry.getSrcText();
            this.translation = saved.translation;
            this.finding = finding;
        }

        @Override
        public Component getDetailComponent() {
            return FindingDetail.createPanel(source, translation, finding);
        }

        @Override
        public boolean hasMenuComponents() {
            return true;
        }

        @Override
        public List<? extends JMenuItem> getMenuComponents() {
            JMenuItem item = new JMenuItem(FindingMenu.DISMISS_LABEL);
            item.addActionListener(event -> dismiss.accept(singletonList(finding)));
            return singletonList(item);
        }
    }
}
