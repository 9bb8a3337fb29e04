"""Faults, with real processes and sockets. After each, hints are served again and the project is unchanged.

test_control.py covers the stale endpoint file, and test_server.py the forbidden calls.
"""

import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from filelock import FileLock
from tests.daemon.harness import (
    MATCH,
    SOURCE,
    UNITS,
    find_descendants,
    generate_units,
    get_daemon_process,
    is_alive,
    snapshot_directory,
    wait_until,
    write_project,
)
from tests.tmx import write_tmx

from matchlight.api.settings import get_settings_path
from matchlight.core.home import get_cache_directory, get_log_directory
from matchlight.daemon import control, endpoint
from matchlight.daemon.logs import get_log_path
from matchlight.formats.project import read_project
from matchlight.memory.cache import MemoryCache

pytestmark = pytest.mark.slow

KEY = "key-0123-private"
UNIT_COUNT = 2000


@pytest.fixture
def project(tmp_path, daemon_cleanup):
    directory = write_project(tmp_path / "mi traducción", UNITS)
    write_tmx(directory / "tm" / "other.tmx", generate_units(UNIT_COUNT - len(UNITS)))
    before = snapshot_directory(directory)
    yield directory
    control.stop_daemon()
    assert snapshot_directory(directory) == before
    log = "".join(file.read_text() for file in get_log_directory().glob("*"))
    assert not [secret for secret in ("coche", "is here", "traducción", KEY) if secret in log]


@pytest.fixture
def executor():
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def cache_lock(project):
    """Hold the cache's lock, so that no learner can finish before the test has injected its fault."""
    parsed_project = read_project(project)
    directory = MemoryCache(str(parsed_project.directory), parsed_project.languages).directory
    directory.mkdir(parents=True)
    lock = FileLock(directory / "lock")
    with lock:
        yield lock


def assert_recovers(window):
    assert window.has_colours()
    assert window.wait_until_learned(UNIT_COUNT)["problems"] == []
    assert window.has_learned_colours()


def kill_daemon():
    """Kill the daemon, and wait until its descendants have exited."""
    processes = [get_daemon_process(), *find_descendants()]
    processes[0].kill()
    wait_until(lambda: not any(map(is_alive, processes)))


def list_cached_files():
    return [path for path in get_cache_directory().rglob("*") if path.is_file() and path.name != "lock"]


def start_blocked_request(window, executor):
    """Suspend the worker and send it an `advise`. Return the future of the reply, and the worker."""
    window.wait_until_learned(UNIT_COUNT)
    [worker] = find_descendants("worker_main")
    worker.suspend()
    written_characters = get_daemon_process().io_counters().write_chars
    request = executor.submit(window.call, "advise", source=SOURCE, matches=[MATCH])
    wait_until(lambda: get_daemon_process().io_counters().write_chars > written_characters + len(SOURCE) * 5)
    return request, worker


def test_daemon_killed_while_learning(window, cache_lock):
    assert window.send_request("status")["learning"]
    wait_until(lambda: find_descendants("learner_main"))
    kill_daemon()
    cache_lock.release()
    assert_recovers(window)


def test_daemon_killed_while_writing_its_cache(window, cache_lock):
    window.send_request("status")
    [learner] = wait_until(lambda: find_descendants("learner_main"))
    wait_until(lambda: any("numpy" in region.path for region in learner.memory_maps()))  # it has received its job
    # The parent stops a finished learner. Suspend the parent, so that the learner is still alive to be killed.
    parent = learner.parent()
    parent.suspend()
    cache_lock.release()
    wait_until(list_cached_files, poll_interval=0)
    learner.kill()
    parent.resume()
    kill_daemon()
    assert_recovers(window)


def test_daemon_killed_in_mid_request(window, executor):
    request, worker = start_blocked_request(window, executor)
    get_daemon_process().kill()
    with pytest.raises(ConnectionError):
        request.result()
    worker.resume()
    wait_until(lambda: not is_alive(worker))
    assert_recovers(window)


def test_worker_killed_in_mid_request(window, executor):
    request, worker = start_blocked_request(window, executor)
    daemon = control.get_status()
    worker.kill()
    assert "interrupted" in request.result()["error"]
    assert_recovers(window)
    assert control.get_status() == daemon


def test_learner_killed(window, cache_lock):
    window.send_request("status")
    [learner] = wait_until(lambda: find_descendants("learner_main"))
    learner.kill()
    # The problem stays until a learner finishes, which none can yet.
    assert window.wait_for_problem("interrupted")["units"] == 0
    assert window.has_colours()
    cache_lock.release()
    assert_recovers(window)


def test_project_closed_in_mid_request(window, open_window, project, executor):
    request, worker = start_blocked_request(window, executor)
    open_window(project, window.name).send_request("close")
    assert "interrupted" in request.result()["error"]
    worker.resume()
    wait_until(lambda: not is_alive(worker))
    assert_recovers(window)


def test_project_closed_while_learning(window, cache_lock):
    window.send_request("status")
    wait_until(lambda: find_descendants("learner_main"), poll_interval=0)[0].suspend()
    processes = find_descendants()
    window.send_request("close")
    wait_until(lambda: not any(map(is_alive, processes)))
    cache_lock.release()
    assert_recovers(window)


@pytest.mark.parametrize("damage", ["garbled", "truncated", "overwritten in the middle"])
def test_corrupt_cache(window, damage):
    window.wait_until_learned(UNIT_COUNT)
    kill_daemon()
    for path in list_cached_files():
        size = path.stat().st_size
        with path.open("r+b") as file:
            if damage == "truncated":
                file.truncate(size // 2)
            elif damage == "garbled" or size > 20_000:
                file.seek(0 if damage == "garbled" else size // 4)
                file.write(b"\x7f" * (size // 2))
    assert_recovers(window)


def test_corrupt_settings(window):
    get_settings_path().write_bytes(b'{"format": 1, "sett\xff')
    window.wait_for_problem("settings.json")
    assert window.has_colours()
    window.send_request("settings", set={"colours.keep": "#00aa00"})
    assert_recovers(window)


def test_full_disk(window, daemon):
    """The system refuses every write to a file, the log and the temporary folder included."""
    get_daemon_process().rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    window.wait_for_problem("cannot be stored")
    assert window.has_colours()
    window.send_request("commit", source="hola", target="hello")
    assert window.find_exact_targets("hola") == ["hello"]
    window.send_request("commit", source="hola", target=None, replaces="hello")
    assert "cannot be saved" in window.call("settings", set={"colours.keep": "#00aa00"})["error"]
    for process in find_descendants("worker_main"):
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    window.wait_until_learned(UNIT_COUNT)
    assert window.has_learned_colours()


def test_restart_reuses_endpoint_file_for_full_disk(daemon):
    file = endpoint.get_endpoint_path().stat().st_ino
    with endpoint.get_endpoint_path().open():  # an open file prevents reuse of its inode number
        control.stop_daemon()
        control.start_daemon()
    assert endpoint.get_endpoint_path().stat().st_ino == file


def test_read_only_disk(window, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    for directory in (get_cache_directory(), get_log_directory()):
        directory.mkdir(mode=0o500)
    # Root may write anywhere, unless it drops that capability.
    as_user = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(
        [*as_user, *control.build_daemon_command("start")], env=os.environ | {"TMPDIR": str(temporary)}, check=True
    )
    assert window.has_colours()
    [problem] = window.wait_until_learned(UNIT_COUNT)["problems"]
    assert "cannot be stored" in problem["message"]
    assert window.has_learned_colours()
    assert not list_cached_files()
    assert not get_log_path().exists()
    kill_daemon()
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("authenticated", [False, True], ids=["no token", "another method"])
def test_forbidden_caller(window, daemon, authenticated):
    published = endpoint.read_endpoint()
    authentication = f"A\n{published.token}\ne\n" if authenticated else ""
    method = "__setattr__" if authenticated else "call"
    with socket.create_connection(("127.0.0.1", published.port)) as caller, caller.makefile("rb") as replies:
        caller.sendall(f"{authentication}c\nt\n{method}\ns{SOURCE}\ne\n".encode())
        assert [replies.readline() for _ in range(1 + authenticated)][-1] == b"!xn\n"
    assert_recovers(window)


def test_hung_mt_service(window):
    with socket.create_server(("127.0.0.1", 0)) as service:
        service.settimeout(60)
        address = f"http://127.0.0.1:{service.getsockname()[1]}"
        source = {"libretranslate.enabled": "true", "libretranslate.url": address, "libretranslate.key": KEY}
        window.send_request("status")
        window.send_request("settings", set=source | {"libretranslate.fragments": "true"})
        assert window.has_colours()
        with service.accept()[0] as unanswered:
            assert b"HTTP" in unanswered.recv(999)
            window.wait_until_learned(UNIT_COUNT)
            assert window.has_learned_colours()
            processes = find_descendants()
            window.send_request("close")
            wait_until(lambda: not any(map(is_alive, processes)))
            assert window.has_learned_colours()
    status = window.wait_for_status(lambda status: window.has_colours() and status["problems"])
    assert KEY not in str(status)


def test_two_windows_on_two_projects(window, open_window, tmp_path, executor):
    other = open_window(write_project(tmp_path / "other", [("hola", "bonjour")], ("es", "fr")))
    barrier = threading.Barrier(2)

    def translate(window, word):
        barrier.wait()
        for number in range(30):
            window.send_request("commit", source=f"frase {number}", target=f"{word} {number}")
            assert window.find_exact_targets(f"frase {number}") == [f"{word} {number}"]
            window.send_request("commit", source=f"frase {number}", target=None, replaces=f"{word} {number}")

    list(executor.map(translate, [window, other], ["sentence", "phrase"]))
    other.wait_until_learned(1)
    assert window.find_exact_targets("hola") == []
    other.send_request("close")
    assert_recovers(window)
