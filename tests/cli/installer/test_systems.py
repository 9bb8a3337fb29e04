"""Tests of the login entries. Those of Linux and Windows are executed, and that of macOS is only inspected."""

import contextlib
import plistlib
import subprocess
import sys
import time

import pytest

from matchlight.cli.installer import autostart, omegat, plugin
from matchlight.cli.installer.autostart import build_login_entry
from matchlight.daemon import control

pytestmark = pytest.mark.windows


@contextlib.contextmanager
def patch_platform(platform):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        yield patch


def wait_for_daemon():
    deadline = time.monotonic() + 60
    while not control.get_status() and time.monotonic() < deadline:
        time.sleep(0.1)
    return control.get_status()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux desktop's tools")
def test_a_linux_desktop_starts_the_daemon_from_the_entry(user, monkeypatch):
    monkeypatch.setenv("MATCHLIGHT_HOME", str(user / '100% "odd" $name\\ `x`'))
    entry = build_login_entry()
    entry.add()
    subprocess.run(["desktop-file-validate", entry.path], check=True)
    subprocess.run(["env", "-u", "MATCHLIGHT_HOME", "gio", "launch", entry.path], check=True)
    assert wait_for_daemon()


def test_macos_launch_agent_and_omegat_paths(user):
    (user / "Applications/OmegaT.app").mkdir(parents=True)
    with patch_platform("darwin"):
        build_login_entry().add()
        assert omegat.get_config_directory() == user / "Library/Preferences/OmegaT"
        assert omegat.find_launcher() == ["open", "-n", "-W", str(user / "Applications/OmegaT.app"), "--args"]
        agent = plistlib.loads((user / "Library/LaunchAgents/matchlight.daemon.plist").read_bytes())
        assert build_login_entry().remove()
        assert agent["EnvironmentVariables"] == plugin.get_daemon_environment()
    assert {"/usr/bin", "/opt/homebrew/bin", "/usr/local/bin"} < set(agent["EnvironmentVariables"]["PATH"].split(":"))
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "matchlight", "daemon", "run"]
    assert (agent["Label"], agent["RunAtLoad"]) == ("matchlight.daemon", True)


@pytest.mark.skipif(sys.platform != "win32", reason="needs the registry")
def test_windows_starts_the_daemon_without_a_console():
    entry = build_login_entry()
    entry.add()
    assert "pythonw.exe" in autostart.RUN_VALUE.read()
    with subprocess.Popen(autostart.RUN_VALUE.read()):
        try:
            assert wait_for_daemon()
        finally:
            control.stop_daemon()
    assert [entry.is_current(), entry.remove(), entry.is_current(), entry.remove()] == [True, True, False, False]


def test_windows_omegat_is_found(user):
    directory = user / "Programs/OmegaT"
    (directory / "jre/bin").mkdir(parents=True)
    for name in ("OmegaT.jar", "jre/bin/javaw.exe"):
        (directory / name).touch()
    with patch_platform("win32") as patch:
        patch.setenv("LOCALAPPDATA", str(user))
        assert omegat.get_config_directory() == user / "AppData/Roaming/OmegaT"
        assert omegat.find_launcher() == [str(directory / "jre/bin/javaw.exe"), "-jar", str(directory / "OmegaT.jar")]
