package org.omegat.core.data;

public class TMXEntry {
    public String translation;
    public boolean defaultTranslation;
}
