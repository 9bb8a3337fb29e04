package org.omegat.util;

public class StaticUtils {
    public static native String getConfigDir();
}
