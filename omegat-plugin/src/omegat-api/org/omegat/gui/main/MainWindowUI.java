package org.omegat.gui.main;

public class MainWindowUI {
    public static String UI_LAYOUT_FILE;
}
