package org.omegat.gui.main;

import javax.swing.JMenu;

public interface IMainMenu {
    JMenu getToolsMenu();
}
