package org.matchlight.ui.omegat;

import com.vlsolutions.swing.docking.DockKey;
import com.vlsolutions.swing.docking.DockViewTitleBar;
import com.vlsolutions.swing.docking.Dockable;
import com.vlsolutions.swing.docking.DockableState;
import com.vlsolutions.swing.docking.DockingConstants;
import com.vlsolutions.swing.docking.DockingDesktop;
import com.vlsolutions.swing.docking.DockingUtilities;
import com.vlsolutions.swing.docking.TabbedDockableContainer;
import java.awt.BorderLayout;
import java.awt.Component;
import java.awt.Container;
import java.awt.Dimension;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Optional;
import java.util.stream.Stream;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.SwingUtilities;
import javax.swing.UIManager;
import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.events.IProjectEventListener.PROJECT_CHANGE_TYPE;
import org.omegat.gui.main.MainWindowUI;
import org.omegat.util.StaticUtils;

/** The Matchlight pane in OmegaT's docking desktop. */
public final class DockablePane implements Dockable {
    private static final String KEY = "MATCHLIGHT";
    private static final double EDITOR_HEIGHT_RATIO = 0.55;

    private final DockKey key = new DockKey(KEY, "Matchlight");
    private final JPanel panel = new JPanel(new BorderLayout());

    public DockablePane(JComponent findings, JComponent body, JComponent permissionPrompt, JComponent status) {
        key.setFloatEnabled(true);
        key.setCloseEnabled(false);
        panel.add(findings, BorderLayout.NORTH);
        panel.add(body, BorderLayout.CENTER);
        JPanel footer = new JPanel(new BorderLayout());
        footer.add(permissionPrompt, BorderLayout.CENTER);
        footer.add(status, BorderLayout.SOUTH);
        panel.add(footer, BorderLayout.SOUTH);
        panel.setBorder(UIManager.getBorder("OmegaTDockablePanel.border"));
        panel.setMinimumSize(new Dimension(100, 50));
        // OmegaT restores its saved layout next. A pane that is not in it would be removed, or restored with almost no
        // height.
        if (isInSavedLayout()) {
            Core.getMainWindow().addDockable(this);
        }
        SwingUtilities.invokeLater(this::ensureDocked);
        CoreEvents.registerProjectChangeListener(this::onProjectChanged);
    }

    @Override
    public DockKey getDockKey() {
        return key;
    }

    @Override
    public Component getComponent() {
        return panel;
    }

    /** Docks the pane below the editor, unless it is already in the layout. */
    public void ensureDocked() {
        findDesktop().ifPresent(this::ensureDocked);
    }

    /** Docks the pane, restores it if it is minimised, and selects its tab. */
    public void bringToFront() {
        ensureDocked();
        findDesktop()
                .filter(desktop -> desktop.getDockableState(this).isHidden())
                .ifPresent(desktop -> desktop.setAutoHide(this, false));
        TabbedDockableContainer tabs = DockingUtilities.findTabbedDockableContainer(this);
        if (tabs != null) {
            tabs.setSelectedDockable(this);
        }
    }

    /** Removes the pane before OmegaT saves the layout. Without the plugin, OmegaT discards a layout that names it. */
    public void undock() {
        findDesktop().filter(this::isInLayout).ifPresent(desktop -> {
            if (desktop.getDockableState(this).isMaximized()) {
                desktop.restore(this);
            }
            desktop.remove(this);
            desktop.validate();
        });
    }

    /** A project may have its own layout, which OmegaT loads and unloads on these events. */
    private void onProjectChanged(PROJECT_CHANGE_TYPE change) {
        if (change == PROJECT_CHANGE_TYPE.LOAD || change == PROJECT_CHANGE_TYPE.CLOSE) {
            SwingUtilities.invokeLater(this::ensureDocked);
        }
    }

    private static Optional<DockingDesktop> findDesktop() {
        return findDescendants(Core.getMainWindow().getApplicationFrame(), DockingDesktop.class)
                .findFirst();
    }

    private boolean isInLayout(DockingDesktop desktop) {
        DockableState state = desktop.getDockableState(this);
        return state != null && !state.isClosed();
    }

    private void ensureDocked(DockingDesktop desktop) {
        if (isInLayout(desktop)) {
            return;
        }
        // After a layout change the key has a stale location, from which VLDocking would try to remove the pane.
        key.setLocation(DockableState.Location.CLOSED);
        Dockable editor = Stream.of(desktop.getDockables())
                .filter(DockableState::isDocked)
                .map(DockableState::getDockable)
                .filter(pane -> pane.getDockKey().getKey().equals("EDITOR"))
                .findFirst()
                .orElse(null);
        if (editor == null) {
            desktop.addDockable(this);
        } else {
            desktop.split(editor, this, DockingConstants.SPLIT_BOTTOM);
            desktop.setDockableHeight(editor, EDITOR_HEIGHT_RATIO);
        }
        // A title bar that VLDocking has moved no longer tracks its pane's title, which for the editor is the file
        // name.
        findDescendants(desktop, DockViewTitleBar.class)
                .filter(bar -> bar.getDockable() != null)
                .forEach(bar -> bar.setDockable(bar.getDockable()));
    }

    private static boolean isInSavedLayout() {
        Path layout = Paths.get(StaticUtils.getConfigDir(), MainWindowUI.UI_LAYOUT_FILE);
        try {
            return new String(Files.readAllBytes(layout), StandardCharsets.UTF_8).contains(KEY);
        } catch (IOException e) {
            return false;
        }
    }

    private static <T> Stream<T> findDescendants(Component root, Class<T> type) {
        if (type.isInstance(root)) {
            return Stream.of(type.cast(root));
        }
        return root instanceof Container
                ? Stream.of(((Container) root).getComponents()).flatMap(child -> findDescendants(child, type))
                : Stream.empty();
    }
}
