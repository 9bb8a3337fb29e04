package org.omegat.gui.main;

import com.vlsolutions.swing.docking.Dockable;
import java.awt.Font;
import javax.swing.JFrame;

public interface IMainWindow {
    JFrame getApplicationFrame();

    Font getApplicationFont();

    IMainMenu getMainMenu();

    void addDockable(Dockable pane);
}
