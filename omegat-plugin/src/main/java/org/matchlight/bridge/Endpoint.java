package org.matchlight.bridge;

/** The content of endpoint.json: the port and secrets of the running daemon. */
final class Endpoint {
    int port;
    String token;
    String secret;

    boolean isComplete() {
        return port > 0 && port <= 0xffff && token != null && secret != null && !secret.isEmpty();
    }
}
