"""The transport, tested over a real socket in Py4J's wire format."""

import contextlib
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from py4j.protocol import escape_new_line, unescape_new_line

from matchlight.daemon import server as transport

TOKEN = "0123abcd"
REFUSED = b"!xn\n"


@pytest.fixture(scope="module")
def running_server():
    requests = []
    server = transport.Server(TOKEN, lambda text: requests.append(text) or f"<{text}>", "too long")
    port = server.listen()
    yield server, port, requests
    server.shutdown()


@pytest.fixture
def requests(running_server):
    running_server[2].clear()
    return running_server[2]


class Caller:
    def __init__(self, port, token=TOKEN):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.replies = self.socket.makefile("rb")
        if token:
            self.auth_reply = self.send(f"A\n{token}\ne\n".encode())

    def send(self, message):
        self.socket.sendall(message)
        return self.replies.readline()

    def call(self, text):
        reply = self.send(f"c\nt\ncall\ns{escape_new_line(text)}\ne\n".encode())
        assert reply.startswith(b"!ys")
        return unescape_new_line(reply[3:-1].decode())

    def is_dropped(self):
        with contextlib.suppress(ConnectionError):
            return self.replies.read() == b""
        return True

    def close(self):
        self.replies.close()
        self.socket.close()


@pytest.fixture
def connect(running_server):
    with contextlib.ExitStack() as callers:
        yield lambda token=TOKEN: callers.enter_context(contextlib.closing(Caller(running_server[1], token)))


def test_server_listens_on_loopback_only(running_server):
    assert running_server[0].server_socket.getsockname()[0] == "127.0.0.1"


@given(st.text() | st.text("\\nre\n\r\0\u2028😀"))
def test_any_text_round_trips(running_server, text):
    with contextlib.closing(Caller(running_server[1])) as caller:
        assert caller.call(text) == f"<{text}>"


def test_wrong_token_is_refused(connect, requests):
    caller = connect("0123abce")
    assert caller.auth_reply == REFUSED
    assert caller.is_dropped()
    assert requests == []


@pytest.mark.parametrize(
    "message", [b"c\nt\ncall\nshi\ne\n", b"A\n\ne\nc\nt\ncall\nshi\ne\n", b"g\nt\ne\n", b"\xff" * 999]
)
def test_nothing_is_served_without_a_token(connect, requests, message):
    caller = connect(token=None)
    with contextlib.suppress(ConnectionError):
        assert caller.send(message) in (REFUSED, b"")
    assert caller.is_dropped()
    assert requests == []


@pytest.mark.parametrize(
    "message",
    [
        "t\n__setattr__\nshandler\nn",
        "t\n__getattribute__\ns__class__",
        "t\ntoString",
        "t\nshutdown",
        "t\nhandler\nshi",
        "t\ncall",
        "t\ncall\nshi\nshi",
        "t\ncall\nro0",
        "t\ncall\nlo0",
        "t\ncall\nn",
        "p0\ncall\nshi",
        "GATEWAY_SERVER\ncall\nshi",
    ],
)
def test_only_the_one_method_with_one_string_is_served(connect, requests, message):
    caller = connect()
    assert caller.send(f"c\n{message}\ne\n".encode()) == REFUSED
    assert requests == []
    assert caller.call("hi") == "<hi>"


def test_entry_point_cannot_be_collected(connect):
    connect().send(b"g\nt\ne\n")
    assert connect().call("hi") == "<hi>"


def test_oversized_line_is_rejected_while_being_sent(connect, requests):
    caller = connect()
    assert caller.send(b"c\nt\ncall\ns" + b"a" * (transport.MAX_MESSAGE_BYTES + 1)) == b"!ystoo long\n"
    assert caller.is_dropped()
    assert requests == []


def test_oversized_argument_list_is_rejected(connect):
    assert connect().send(b"c\nt\ncall\n" + b"s%s\n" % (b"a" * 999) * 9000) == b"!ystoo long\n"


def test_size_limit_is_for_each_request(connect):
    caller, text = connect(), "a" * (transport.MAX_MESSAGE_BYTES // 2)
    assert [len(caller.call(text)) for _ in range(3)] == [len(text) + 2] * 3


def test_stalled_callers_time_out_but_idle_ones_do_not(connect, monkeypatch):
    idle = connect()
    monkeypatch.setattr(transport, "READ_TIMEOUT_SECONDS", 0.2)
    unauthenticated, stalled = connect(token=None), connect()
    assert idle.call("hi") == "<hi>"
    stalled.socket.sendall(b"c\nt\ncall\nshalf")
    assert unauthenticated.is_dropped()
    assert stalled.is_dropped()
    assert idle.call("again") == "<again>"


def test_unauthenticated_connections_cannot_lock_out_a_client(connect, monkeypatch):
    monkeypatch.setattr(transport, "READ_TIMEOUT_SECONDS", 600)
    monkeypatch.setattr(transport, "MAX_UNAUTHENTICATED_CONNECTIONS", 3)
    authenticated = connect()
    unauthenticated = [connect(token=None) for _ in range(4)]
    assert unauthenticated[0].is_dropped()
    assert connect().call("new") == "<new>"
    assert authenticated.call("old") == "<old>"


@given(st.lists(st.sampled_from([b"c", b"g", b"t", b"call", b"e", b"A", b""]) | st.binary(max_size=9), max_size=12))
def test_malformed_input_affects_only_its_own_connection(running_server, lines):
    with contextlib.closing(Caller(running_server[1])) as caller:
        caller.socket.sendall(b"\n".join(lines))
    with contextlib.closing(Caller(running_server[1])) as caller:
        assert caller.call("hi") == "<hi>"
