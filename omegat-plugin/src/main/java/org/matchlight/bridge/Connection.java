package org.matchlight.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import py4j.CallbackConnection;
import py4j.Protocol;
import py4j.StringUtil;
import py4j.reflection.PythonProxyHandler;

/**
 * One socket to an authenticated daemon. Py4J's clients open further sockets implicitly, which would skip the
 * authentication, so this uses Py4J's single-connection class. That also prevents calls from Python into the JVM.
 */
final class Connection implements AutoCloseable {
    private static final int HELLO_TIMEOUT_MILLIS = 4_000;
    private static final int CALL_TIMEOUT_MILLIS = 90_000;
    private static final String STRING_REPLY_PREFIX = "" + Protocol.SUCCESS + Protocol.STRING_TYPE;

    // Py4J logs every payload. Loggers are weakly referenced, so this field keeps its level set to OFF.
    private static final Logger PY4J_LOG = Logger.getLogger(CallbackConnection.class.getName());

    private final LoopbackSocketFactory socketFactory = new LoopbackSocketFactory();
    private CallbackConnection py4j;
    private String version;

    private static final class Hello {
        String proof;
        String version;
    }

    private Connection() {}

    /** Returns null if nothing listens at `endpoint`, or the listener is not the daemon. */
    static Connection open(Endpoint endpoint) {
        PY4J_LOG.setLevel(Level.OFF);
        Connection connection = new Connection();
        try {
            if (connection.verifyDaemon(endpoint)) {
                return connection;
            }
        } catch (IOException | GeneralSecurityException | BridgeException | RuntimeException e) {
            // Another program on the port can send any reply. Every failure means that it is not the daemon.
        }
        connection.close();
        return null;
    }

    private boolean verifyDaemon(Endpoint endpoint) throws IOException, GeneralSecurityException, BridgeException {
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        py4j = new CallbackConnection(endpoint.port, loopback, socketFactory, HELLO_TIMEOUT_MILLIS, endpoint.token);
        py4j.start();
        String nonce = UUID.randomUUID().toString();
        Hello hello = call(new Request("hello").with("nonce", nonce), Hello.class);
        version = hello.version;
        socketFactory.socket.setSoTimeout(CALL_TIMEOUT_MILLIS);
        return MessageDigest.isEqual(computeProof(endpoint.secret, nonce).getBytes(UTF_8), hello.proof.getBytes(UTF_8));
    }

    static String computeProof(String secret, String nonce) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
        return String.format("%064x", new BigInteger(1, mac.doFinal(nonce.getBytes(UTF_8))));
    }

    String getVersion() {
        return version;
    }

    boolean isOpen() {
        return !socketFactory.socket.isClosed();
    }

    /** Any failure except an error reply closes the connection, because a late reply could follow. */
    <T> T call(Request request, Class<T> replyType) throws BridgeException {
        try {
            String reply = py4j.sendCommand(PythonProxyHandler.CALL_PROXY_COMMAND_NAME + Protocol.ENTRY_POINT_OBJECT_ID
                    + "\ncall\n" + Protocol.STRING_TYPE + StringUtil.escape(request.toJson()) + "\ne\n");
            if (!reply.startsWith(STRING_REPLY_PREFIX)) {
                close();
                throw new BridgeException("The daemon failed to answer. " + BridgeException.CHECK_SET_UP);
            }
            JsonObject json = Json.GSON.fromJson(Protocol.getString(reply.substring(1)), JsonObject.class);
            if (json.has("error")) {
                throw new BridgeException.RequestRejectedException(
                        json.get("error").getAsString());
            }
            return Json.GSON.fromJson(json, replyType);
        } catch (RuntimeException e) {
            close();
            // Py4J's messages quote the request, so they are neither displayed nor logged.
            if (e.getCause() instanceof SocketTimeoutException) {
                throw new BridgeException.RequestRejectedException("The daemon took too long to answer.");
            }
            throw new BridgeException("The daemon has stopped. Starting it again…");
        }
    }

    /** Any thread may call this to abort a blocked call. */
    @Override
    public void close() {
        try {
            socketFactory.socket.close();
        } catch (IOException e) {
            // The socket is not used again in either case.
        }
    }
}
