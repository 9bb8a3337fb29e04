"""The daemon's life cycle, through `matchlight daemon` and real processes."""

import contextlib
import dataclasses
import hashlib
import hmac
import json
import socket
import stat
import subprocess
import sys
import threading

import psutil
import pytest
from tests.daemon.harness import get_daemon_process, is_alive, wait_until

from matchlight import __version__
from matchlight.daemon import control
from matchlight.daemon.control import Client
from matchlight.daemon.endpoint import Endpoint, get_endpoint_path, publish_endpoint, read_endpoint

pytestmark = [pytest.mark.usefixtures("daemon_cleanup"), pytest.mark.slow]


def run_daemon_command(subcommand):
    return subprocess.run(control.build_daemon_command(subcommand), capture_output=True, text=True)


def find_daemons(home):
    daemons, parents = [], set()
    for process in psutil.process_iter(["cmdline"]):
        with contextlib.suppress(psutil.Error):
            is_daemon = (process.info["cmdline"] or [])[-2:] == ["daemon", "run"]
            if is_daemon and process.environ().get("MATCHLIGHT_HOME") == str(home):
                parents.add(process.ppid())
                daemons.append(process)
    # On Windows, a virtual environment's Python is a launcher with the real one as its child.
    return [process for process in daemons if process.pid not in parents]


def test_start_status_and_stop():
    assert run_daemon_command("status").returncode == 1
    started = run_daemon_command("start")
    process = get_daemon_process()
    assert f"version {__version__}, process {process.pid}" in started.stdout
    assert run_daemon_command("status").stdout == run_daemon_command("start").stdout == started.stdout
    assert "already running" in run_daemon_command("run").stdout
    assert "has stopped" in run_daemon_command("stop").stdout
    wait_until(lambda: not is_alive(process))
    assert not get_endpoint_path().exists()
    assert "was not running" in run_daemon_command("stop").stdout


def test_secrets_are_owner_only_and_change_at_each_start(daemon):
    first = read_endpoint()
    assert sys.platform == "win32" or stat.S_IMODE(get_endpoint_path().stat().st_mode) == 0o600
    control.stop_daemon()
    control.start_daemon()
    second = read_endpoint()
    assert len({first.token, first.secret, second.token, second.secret}) == 4
    with pytest.raises(ConnectionError):
        Client(dataclasses.replace(second, token=first.token))


def test_hello_gives_the_documented_proof(daemon):
    endpoint = read_endpoint()
    with Client(endpoint, probe=True) as client:
        reply = client.call("hello", nonce="ñ1", probe=True)
    proof = hmac.new(endpoint.secret.encode(), "ñ1".encode(), hashlib.sha256).hexdigest()
    assert reply == {"proof": proof, "version": __version__}


def test_concurrent_starts_leave_one_daemon(home):
    starts = [subprocess.Popen(control.build_daemon_command("start"), stdout=subprocess.PIPE) for _ in range(3)]
    runs = [subprocess.Popen(control.build_daemon_command("run"), stdout=subprocess.DEVNULL) for _ in range(2)]
    assert len({start.communicate()[0] for start in starts}) == 1
    assert [start.returncode for start in starts] == [0, 0, 0]
    wait_until(lambda: [process.pid for process in find_daemons(home)] == [control.get_status().pid])
    control.stop_daemon()
    assert [run.wait() for run in runs] == [0, 0]


def test_daemon_of_another_version_is_reported_and_replaced(project):
    script = (
        "import matchlight.core.version as v; v.__version__ = '0.0.1'\n"
        "from matchlight.daemon.process import run_daemon; run_daemon()"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        try:
            assert wait_until(control.get_status).version == "0.0.1"
            assert "version 0.0.1" in run_daemon_command("status").stderr
            with Client(read_endpoint(), probe=True) as client:
                assert "matchlight install" in client.call("status", project=str(project), client="a")["error"]
            assert control.start_daemon().version == __version__
            assert process.wait() == 0
        finally:
            process.kill()


def test_hung_daemon_is_replaced(daemon, monkeypatch):
    hung = get_daemon_process()
    hung.suspend()
    with monkeypatch.context() as patch:
        for name in ("HELLO_TIMEOUT_SECONDS", "STOP_TIMEOUT_SECONDS", "UNRESPONSIVE_TIMEOUT_SECONDS"):
            patch.setattr(control, name, 0.5)
        assert control.start_daemon().pid != hung.pid
    assert not is_alive(hung)


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", json.dumps({"port": None}).encode()])
def test_malformed_endpoint_file_means_no_daemon(content):
    get_endpoint_path().write_bytes(content)
    assert control.get_status() is None
    assert control.stop_daemon() is False


def test_stale_endpoint_sends_no_text_to_the_port_and_no_signal_to_the_pid(window):
    received_lines = []

    def serve_as_fake_daemon(listener):
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection, connection.makefile("rb") as lines:
                    for line in lines:
                        received_lines.append(line)
                        if line == b"e\n":
                            connection.sendall(b'!ys{"proof": "00", "version": "%s"}\n' % __version__.encode())

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(
            [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
        ) as unrelated_process,
    ):
        threading.Thread(target=serve_as_fake_daemon, args=[listener], daemon=True).start()
        stale = Endpoint(__version__, unrelated_process.pid, listener.getsockname()[1], "token", "secret")
        publish_endpoint(stale)
        assert control.get_status() is None
        assert control.stop_daemon() is False
        publish_endpoint(stale)
        assert window.has_colours()
        assert unrelated_process.poll() is None
    assert {json.loads(line[1:])["op"] for line in received_lines if line.startswith(b"s")} == {"hello"}


def test_unwritable_home_is_reported(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("MATCHLIGHT_HOME", str(home / "file" / "home"))
    for subcommand in ("start", "run"):
        assert "cannot write to" in run_daemon_command(subcommand).stderr


def test_daemon_itself_never_loads_the_engine(window):
    window.wait_until_learned(30)
    window.send_request("settings")
    window.send_request("test_source", name="none", source_lang="es", target_lang="en")
    libraries = " ".join(region.path for region in get_daemon_process().memory_maps())
    assert not [name for name in ("numpy", "lxml", "rapidfuzz", "icu4py", "charset_normalizer") if name in libraries]
    imports = "import sys, matchlight.daemon.process; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", imports], text=True).split()
    assert "msgspec" in modules and not {"babel", "lxml", "numpy", "regex", "requests"} & set(modules)
