package org.omegat.util;

public class Preferences {
    public static native String getPreference(String key);

    public static native boolean isPreference(String key);

    public static native void setPreference(String key, Object value);
}
