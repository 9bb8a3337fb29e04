"""After each fault OmegaT keeps working, the hints are restored automatically, and the project is unchanged."""

import json
import os
import signal
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest
from tests.e2e.fake_daemon import run_fake_daemon
from tests.e2e.omegat import run_omegat
from tests.e2e.projects import CHANGED, GAP, NUMBER, create_bicycle_project

from matchlight.core.version import __version__

# OmegaT itself writes these.
OMEGAT_FILE_PREFIXES = (
    "omegat.project",
    "project_save",
    "project_stats",
    "last_entry",
    "files_order",
    "ignored_",
    "learned_",
)


def read_project_files(project):
    files = [file for file in project.rglob("*") if file.is_file() and not file.name.startswith(OMEGAT_FILE_PREFIXES)]
    return {file: file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def module_window(tmp_path_factory):
    directory = tmp_path_factory.mktemp("omegat")
    with run_omegat(directory, create_bicycle_project(directory / "project")) as omegat:
        yield omegat


@pytest.fixture
def window(module_window):
    module_window.wait_until_learned()
    expect_colours(module_window)
    before = read_project_files(module_window.project)
    yield module_window
    expect_colours(module_window)
    assert read_project_files(module_window.project) == before
    assert "at org.matchlight" not in module_window.read_log()


def expect_colours(window):
    window.open_segment(NUMBER[0])
    window.open_segment(CHANGED[0])
    window.wait(
        lambda screen: screen.matches.select_sentence(CHANGED[1]).red == ["brake"] and "learned" in screen.status
    )


@contextmanager
def suspend_process(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def kill_daemon(window):
    """Kill the daemon, wait until its port is free, and return its endpoint."""
    endpoint = window.read_endpoint()
    daemon = psutil.Process(endpoint["pid"])
    daemon.kill()
    with suppress(psutil.NoSuchProcess):
        while daemon.num_threads() > 1 or daemon.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.TimeoutExpired):
                daemon.wait(0.05)
    return endpoint


@contextmanager
def override_start_command(window, script):
    """Make the plugin run the Python `script` instead of starting the daemon."""
    file = window.plugins / "matchlight.json"
    original = file.read_text()
    file.write_text(json.dumps(json.loads(original) | {"command": [sys.executable, "-c", script]}))
    try:
        yield
    finally:
        file.write_text(original)


def test_daemon_killed_in_mid_request_is_replaced_and_the_request_answered(window):
    with suspend_process(window.read_endpoint()["pid"]):
        window.open_segment(NUMBER[0])
        window.wait(lambda screen: NUMBER[1] in screen.matches.text)
        killed = kill_daemon(window)
    window.wait(lambda screen: screen.matches.select_sentence(NUMBER[1]).red == ["6"])
    assert window.read_endpoint()["pid"] != killed["pid"]


def test_hung_daemon_does_not_block_typing_and_stale_replies_are_dropped(window):
    with suspend_process(window.read_endpoint()["pid"]):
        window.open_segment(GAP[0])
        window.wait(lambda screen: GAP[1] in screen.matches.text)
        window.open_segment(NUMBER[0])
        window.desktop.type("123")
        screen = window.wait(lambda screen: screen.editor.text == "123" and NUMBER[1] in screen.matches.text)
        assert screen.matches.marks == []
        window.clear_translation()
    assert window.wait(lambda screen: screen.matches.marks).matches.select_sentence(NUMBER[1]).red == ["6"]


def test_deletion_does_not_block_typing_and_is_applied_without_the_daemon(window):
    window.desktop.press("ctrl+r")
    window.wait(lambda screen: screen.editor.red == ["brake"])
    with suspend_process(window.read_endpoint()["pid"]):
        window.desktop.press("End", "ctrl+shift+BackSpace", "1")
        window.wait(lambda screen: screen.editor.text == CHANGED[1].replace("brake", "") + "1")
    # The caret has stayed where the user was typing, and the late reply is ignored.
    window.run_matchlight("daemon", "status")
    window.desktop.type("2")
    window.wait(lambda screen: screen.editor.text == CHANGED[1].replace("brake", "") + "12")
    window.clear_translation()


def test_deletion_is_refitted_to_text_typed_before_the_reply(window):
    window.desktop.press("ctrl+r")
    window.wait(lambda screen: screen.editor.red == ["brake"])
    with suspend_process(window.read_endpoint()["pid"]):
        window.desktop.press("Home", "ctrl+shift+BackSpace", "1", "space")
        window.wait(lambda screen: screen.editor.text.startswith("1 "))
    window.wait(lambda screen: screen.editor.text == "1 " + CHANGED[1].replace("brake ", ""))
    window.clear_translation()


def test_project_closed_in_mid_request_shows_nothing_and_opens_again(window):
    with suspend_process(window.read_endpoint()["pid"]):
        window.open_segment(NUMBER[0])
        window.wait(lambda screen: NUMBER[1] in screen.matches.text)
        window.desktop.press("ctrl+shift+w")
        window.wait(lambda screen: not screen.source and screen.status == "No project is open.")
    window.run_matchlight("daemon", "status")
    screen = window.wait(lambda screen: True)
    assert (screen.matches.marks, screen.suggestion.text, screen.status) == ([], "", "No project is open.")
    window.probe("project", window.project)
    window.focus_editor()


def test_other_program_on_dead_daemons_port_gets_no_text(window):
    with override_start_command(window, "raise SystemExit('No room on the disk.')"):
        port = kill_daemon(window)["port"]
        with run_fake_daemon(port, secret="a guess", version=__version__) as requests:
            window.open_segment(NUMBER[0])
            window.wait(lambda screen: len(requests) > 1 and "No room on the disk." in screen.status)
            assert window.wait(lambda screen: NUMBER[1] in screen.matches.text).matches.marks == []
    assert {request["op"] for request in requests} == {"hello"}
    assert all(request.keys() == {"op", "nonce"} for request in requests)


def test_daemon_of_another_version_gets_no_text_and_the_status_says_what_to_do(window):
    with override_start_command(window, ""):
        endpoint = kill_daemon(window)
        with run_fake_daemon(endpoint["port"], secret=endpoint["secret"], version="99.0") as requests:
            status = window.wait(lambda screen: "99.0" in screen.status).status
    assert __version__ in status and "matchlight install" in status
    assert {request["op"] for request in requests} == {"hello"}


def test_two_windows_share_one_daemon_and_one_outlives_the_other(window, tmp_path):
    pid = window.read_endpoint()["pid"]
    with run_omegat(tmp_path, window.project, home=window.home) as second:
        second.open_segment(NUMBER[0])
        second.wait(lambda screen: screen.matches.select_sentence(NUMBER[1]).red == ["6"])
        expect_colours(window)
        second.desktop.press("ctrl+shift+w")
        second.wait(lambda screen: not screen.source)
    expect_colours(window)
    assert window.read_endpoint()["pid"] == pid


def test_thread_count_and_heap_are_stable_over_ten_thousand_calls(window, tmp_path):
    project = create_bicycle_project(tmp_path / "project")
    # Two requests for advice a segment, and a commit for every tenth.
    first, *_, last = window.probe("soak", window.plugins / "matchlight.json", project, 4800, timeout_seconds=600)
    assert last["threads"] <= first["threads"] + 2
    assert last["heap"] - first["heap"] < 1_000_000
