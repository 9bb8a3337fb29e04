package org.omegat.util;

public class Log {
    public static native void log(Throwable failure);
}
