"""The transport: Py4J's Python server on loopback, restricted to one method that takes and returns a string.

Unmodified, that server reads lines of unlimited length from any peer, keeps a thread for each idle unauthenticated
connection, exposes every attribute of the entry point, and converts arguments to handles on the JVM. The subclasses
here prevent each of these.
"""

import contextlib
import hmac
import socket
import time
from collections.abc import Callable
from typing import BinaryIO

from py4j import protocol as py4j
from py4j.java_gateway import (
    CallbackConnection,
    CallbackServer,
    CallbackServerParameters,
    PythonProxyPool,
    quiet_shutdown,
)

from matchlight.core import limits

MAX_AUTH_BYTES = 256
MAX_MESSAGE_BYTES = 4 * limits.MAX_REQUEST_CHARACTERS + MAX_AUTH_BYTES
READ_TIMEOUT_SECONDS = 5
MAX_UNAUTHENTICATED_CONNECTIONS = 32


class Server(CallbackServer):
    """Replies to `call(request)` with `handler(request)`, and to an oversized request with `too_long_reply`."""

    def __init__(self, token: str, handler: Callable[[str], str], too_long_reply: str) -> None:
        # Connections check the token themselves. Without an accept timeout an idle server never wakes up.
        parameters = CallbackServerParameters(
            address="127.0.0.1", port=0, daemonize=True, daemonize_connections=True, accept_timeout=None
        )
        # An empty pool and no gateway client: a caller can reach no object, and the server cannot call the JVM.
        super().__init__(PythonProxyPool(), None, callback_server_parameters=parameters)
        self.token = token
        self.handler = handler
        self.too_long_reply = too_long_reply
        self._unauthenticated_connections: list[Connection] = []

    def listen(self) -> int:
        """Start serving, and return the port, which already accepts connections."""
        self.start()
        self.server_socket.listen()
        return self.get_listening_port()

    def _create_connection(self, client_socket: socket.socket, stream: BinaryIO) -> "Connection":
        connection = Connection(self, client_socket, stream)
        # Evict the oldest unauthenticated connection, so that many of them cannot lock the plugin out.
        self._unauthenticated_connections = [
            other for other in self._unauthenticated_connections if other.is_alive() and not other.is_authenticated
        ]
        if len(self._unauthenticated_connections) >= MAX_UNAUTHENTICATED_CONNECTIONS:
            quiet_shutdown(self._unauthenticated_connections.pop(0).socket)
        self._unauthenticated_connections.append(connection)
        return connection


class Connection(CallbackConnection):
    """One client's thread. It requires the token, and then accepts only `call` with one string argument."""

    def __init__(self, server: Server, client_socket: socket.socket, stream: BinaryIO) -> None:
        super().__init__(
            server.pool, BoundedLineReader(stream), client_socket, None, server.callback_server_parameters, server
        )
        self.is_authenticated = False

    def run(self) -> None:
        with contextlib.suppress(OSError, MessageTooLongError):
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._authenticate()
        if self.is_authenticated:
            super().run()
        else:
            self.close()

    def _authenticate(self) -> None:
        self.socket.settimeout(READ_TIMEOUT_SECONDS)
        if self.input.readline() == f"{py4j.AUTH_COMMAND_NAME}\n".encode():
            token = b"".join(self.input.read_remaining_lines())
            self.is_authenticated = hmac.compare_digest(token, self.callback_server.token.encode())
        self.socket.sendall((py4j.OUTPUT_VOID_COMMAND if self.is_authenticated else py4j.ERROR_RETURN_MESSAGE).encode())
        self._await_message()

    def _call_proxy(self, object_id: str, lines: "BoundedLineReader") -> str:
        self.socket.settimeout(READ_TIMEOUT_SECONDS)
        try:
            parts = [line.decode(errors="replace") for line in lines.read_remaining_lines()]
        except MessageTooLongError:
            self._reject_oversized_message()
            raise
        self._await_message()
        match [object_id, *parts]:
            case [py4j.ENTRY_POINT_OBJECT_ID, "call", argument] if argument.startswith(py4j.STRING_TYPE):
                return _format_return_message(self.callback_server.handler(py4j.unescape_new_line(argument[1:])))
        return py4j.ERROR_RETURN_MESSAGE

    def _await_message(self) -> None:
        """Remove the read timeout and reset the byte limit, as the connection is now idle between messages."""
        self.socket.settimeout(None)
        self.input.remaining_bytes = MAX_MESSAGE_BYTES

    def _reject_oversized_message(self) -> None:
        self.socket.sendall(_format_return_message(self.callback_server.too_long_reply).encode())
        self.socket.shutdown(socket.SHUT_WR)
        # Closing with unread input resets the connection, and the caller, still writing, would lose the reply.
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline and self.socket.recv(1 << 16):
            pass


class MessageTooLongError(Exception):
    """A message exceeds the reader's byte limit."""

    pass


class BoundedLineReader:
    """A connection's input stream, limited to `remaining_bytes`."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.remaining_bytes = MAX_AUTH_BYTES

    def readline(self) -> bytes:
        line = self._stream.readline(self.remaining_bytes)
        self.remaining_bytes -= len(line)
        if not line.endswith(b"\n"):
            raise ConnectionAbortedError if self.remaining_bytes else MessageTooLongError
        return line

    def read_remaining_lines(self) -> list[bytes]:
        """Return the lines up to Py4J's end-of-command marker, without their newlines."""
        return [line[:-1] for line in iter(self.readline, py4j.END_COMMAND_PART.encode())]

    def close(self) -> None:
        self._stream.close()


def _format_return_message(text: str) -> str:
    return py4j.RETURN_MESSAGE + py4j.SUCCESS + py4j.get_command_part(text)
