package org.matchlight.bridge;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import javax.net.SocketFactory;

/** Supplies Py4J with a connection's only socket, and retains it to set its timeout and to close it. */
final class LoopbackSocketFactory extends SocketFactory {
    private static final int CONNECT_TIMEOUT_MILLIS = 2_000;

    // No proxy: the user's SOCKS settings must never carry this traffic.
    final Socket socket = new Socket(Proxy.NO_PROXY);

    @Override
    public Socket createSocket(InetAddress address, int port) throws IOException {
        // Without this, each request over 8 kB waits 40 ms for a delayed acknowledgement.
        socket.setTcpNoDelay(true);
        socket.connect(new InetSocketAddress(address, port), CONNECT_TIMEOUT_MILLIS);
        return socket;
    }

    @Override
    public Socket createSocket(InetAddress address, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }
}
