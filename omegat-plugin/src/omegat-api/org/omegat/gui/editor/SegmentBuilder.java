package org.omegat.gui.editor;

public class SegmentBuilder {}
