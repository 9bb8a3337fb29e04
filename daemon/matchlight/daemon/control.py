"""Starts, finds, calls and stops the daemon from another process."""

import contextlib
import hmac
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import Timeout
from py4j import protocol as py4j

from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_log_directory, get_state_directory
from matchlight.core.version import __version__
from matchlight.daemon.endpoint import (
    Endpoint,
    compute_proof,
    create_daemon_lock,
    get_endpoint_path,
    read_endpoint,
    withdraw_endpoint,
)

__all__ = [
    "Client",
    "DaemonInfo",
    "build_daemon_command",
    "build_program_command",
    "get_endpoint_path",
    "get_status",
    "start_daemon",
    "stop_daemon",
]

MAX_REPLY_BYTES = 64_000_000
HELLO_TIMEOUT_SECONDS = 2
START_TIMEOUT_SECONDS = 30
STOP_TIMEOUT_SECONDS = 3
UNRESPONSIVE_TIMEOUT_SECONDS = 6


class Client:
    """One connection to an authenticated daemon: the plugin's side of the bridge, in Python.

    Any connection failure raises `OSError`. With `probe`, no project will be opened, so the daemon starts no spare
    worker.
    """

    def __init__(self, endpoint: Endpoint, *, timeout: float = 30, probe: bool = False) -> None:
        self._socket = socket.create_connection(("127.0.0.1", endpoint.port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reply_stream = self._socket.makefile("rb")
        try:
            self._send_command(py4j.AUTH_COMMAND_NAME, endpoint.token)
            self.version = self._verify_daemon(endpoint.secret, probe)
        except BaseException:
            self.close()
            raise

    def call(self, op: str, **fields: Any) -> dict[str, Any]:
        """Send the request `op` with `fields`, and return the decoded reply."""
        request = py4j.STRING_TYPE + py4j.escape_new_line(json.dumps({"op": op, **fields}))
        reply = self._send_command(py4j.CALL_PROXY_COMMAND_NAME, py4j.ENTRY_POINT_OBJECT_ID, "call", request)
        return json.loads(py4j.unescape_new_line(reply.removeprefix(py4j.STRING_TYPE)))

    def close(self) -> None:
        self._reply_stream.close()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _verify_daemon(self, secret: str, probe: bool) -> str:
        """Return the daemon's version. Raise `ConnectionError` unless the peer proves that it knows `secret`."""
        nonce = secrets.token_hex(16)
        try:
            reply = self.call("hello", nonce=nonce, probe=probe)
            if hmac.compare_digest(reply["proof"], compute_proof(secret, nonce)):
                return reply["version"]
        except (ValueError, LookupError, TypeError):
            pass
        raise ConnectionError("Another program holds the daemon's port.")

    def _send_command(self, *lines: str) -> str:
        """Send `lines` as one Py4J command, and return the payload of its reply."""
        self._socket.sendall("\n".join([*lines, py4j.END, ""]).encode())
        reply = self._reply_stream.readline(MAX_REPLY_BYTES).decode(errors="replace")
        success_prefix = py4j.RETURN_MESSAGE + py4j.SUCCESS
        if not (reply.startswith(success_prefix) and reply.endswith("\n")):
            raise ConnectionError("The daemon refused the call or closed the connection.")
        return reply[len(success_prefix) : -1]


class DaemonInfo(NamedTuple):
    """The process ID and version of a running daemon."""

    pid: int
    version: str


def build_daemon_command(subcommand: str) -> list[str]:
    return [*build_program_command(), "daemon", subcommand]


def build_program_command() -> list[str]:
    """Return a command line for `matchlight` that needs no PATH and opens no console window."""
    python = Path(sys.executable)
    if sys.platform == "win32" and python.with_name("pythonw.exe").exists():
        python = python.with_name("pythonw.exe")
    # -P keeps the caller's working directory off the import path.
    return [str(python), "-P", "-m", "matchlight"]


def get_status() -> DaemonInfo | None:
    """Return the running daemon, or None if no daemon responds and authenticates."""
    endpoint = read_endpoint()
    if endpoint is None:
        return None
    try:
        with Client(endpoint, timeout=HELLO_TIMEOUT_SECONDS, probe=True) as client:
            return DaemonInfo(endpoint.pid, client.version)
    except (OSError, OverflowError):
        return None


def start_daemon() -> DaemonInfo:
    """Return a responding daemon of this version, starting one if necessary and replacing a hung or outdated one."""
    start_time = time.monotonic()
    process = None
    while time.monotonic() - start_time < START_TIMEOUT_SECONDS:
        daemon = get_status()
        if daemon and daemon.version == __version__:
            return daemon
        if daemon:
            stop_daemon()
        elif process is None or process.poll() is not None:
            if process and process.returncode > 0:
                reason = process.communicate()[1].strip().rpartition("\n")[2].removeprefix("Error: ")
                raise MatchlightError(reason or f"The daemon could not start. See the log in {get_log_directory()}.")
            if _wait_for_free_lock(0):
                process = _launch_daemon()
            elif time.monotonic() - start_time > UNRESPONSIVE_TIMEOUT_SECONDS:
                stop_daemon()
        time.sleep(0.05)
    raise MatchlightError(
        f"The daemon did not answer within {START_TIMEOUT_SECONDS} seconds. See the log in {get_log_directory()}."
    )


def stop_daemon() -> bool:
    """Terminate the daemon, even if it is hung. Return whether one was running."""
    if not get_state_directory().exists() or _wait_for_free_lock(0.3):
        return False
    # A daemon withdraws any stale endpoint file once it has the lock, so the file's pid is the lock holder's.
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    while (endpoint := read_endpoint()) is None and time.monotonic() < deadline:
        if _wait_for_free_lock(0.05):
            return True
    if endpoint and endpoint.pid > 0:
        for signal_number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
            with contextlib.suppress(OSError):
                os.kill(endpoint.pid, signal_number)
            # A running OmegaT may start the next daemon before the lock is observed to be free.
            if _wait_for_free_lock(STOP_TIMEOUT_SECONDS) or read_endpoint() not in (None, endpoint):
                return True
    raise MatchlightError("The daemon could not be stopped. Log out and in again to end it.")


def _wait_for_free_lock(timeout_seconds: float) -> bool:
    """Return whether the daemon lock is free within `timeout_seconds`. If so, withdraw any stale endpoint file."""
    try:
        with create_daemon_lock().acquire(timeout=timeout_seconds):
            withdraw_endpoint()
    except Timeout:
        return False
    except OSError as error:
        raise MatchlightError(f"Matchlight cannot write to {get_state_directory()}: {error.strerror}.") from error
    return True


def _launch_daemon() -> subprocess.Popen[str]:
    """Spawn the daemon detached from the caller's terminal and working directory, so that it outlives both."""
    environment = dict(os.environ)
    if environment.get("MATCHLIGHT_HOME"):
        environment["MATCHLIGHT_HOME"] = str(get_state_directory().absolute())
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        build_daemon_command("run"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        cwd=Path(sys.executable).anchor,
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )
