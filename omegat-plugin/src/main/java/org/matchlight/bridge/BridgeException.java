package org.matchlight.bridge;

/** A failure whose message can be displayed to the user. */
public class BridgeException extends Exception {
    static final String CHECK_SET_UP = "Choose Tools > Matchlight > Check Set-up.";
    private static final long serialVersionUID = 1;

    BridgeException(String message) {
        super(message);
    }

    /** The daemon is running and rejected the request. A retry would fail too. */
    static final class RequestRejectedException extends BridgeException {
        static final String CHECK_SET_UP = "Choose Tools > Matchlight > Check Set-up.";
        private static final long serialVersionUID = 1;

        RequestRejectedException(String message) {
            super(message);
        }
    }
}
