package org.omegat.util;

public class Language {
    public native String getLanguage();
}
