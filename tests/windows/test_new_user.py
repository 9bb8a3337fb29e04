"""Installs a release, translates in OmegaT, upgrades and uninstalls, in the real profile and registry.

So it runs only for the throw-away user of ./check-windows, which names the unpacked release.
"""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from tests.e2e import build
from tests.e2e.omegat import PREFERENCES, OmegaT, write_preferences
from tests.e2e.projects import CHANGED, NUMBER, create_bicycle_project

from matchlight.cli.installer.autostart import RUN_VALUE
from matchlight.cli.installer.omegat import get_config_directory
from matchlight.cli.installer.plugin import PACKAGED_JAR
from matchlight.cli.installer.search_path import USER_PATH
from matchlight.core.home import get_state_directory
from matchlight.daemon import control

RELEASE = os.environ.get("MATCHLIGHT_TEST_THROWAWAY_RELEASE")
TIMEOUT_SECONDS = 300

pytestmark = pytest.mark.skipif(not RELEASE, reason="changes the user's own profile")


def run_batch_command(*command, **variables):
    # Wine's own services inherit a pipe, and never close it.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        environment = os.environ | variables
        status = subprocess.call(["cmd", "/c", "call", *command], env=environment, timeout=TIMEOUT_SECONDS, **streams)
        output.seek(0)
        output_text = output.read()
    assert status == 0, output_text
    return output_text


def install_fake_uv(program):
    from distlib.scripts import ScriptMaker

    maker = ScriptMaker(None, str(program / "uv"))
    maker.make("uv = fake_uv:main")


@contextmanager
def run_omegat_with_user_profile(project):
    """Run OmegaT on `project` with its default configuration directory."""
    shutil.copy(build.build_probe_jar(), get_config_directory() / "plugins")
    write_preferences(get_config_directory(), PREFERENCES)
    command = ["java", "-Dsun.java2d.d3d=false", "-jar", build.find_omegat_jar().absolute(), "--no-team", project]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with (
        (project.parent / "console.txt").open("w") as console,
        subprocess.Popen(command, stderr=console, **pipes) as process,
    ):
        try:
            yield OmegaT(None, process, project.parent, get_state_directory(), project)
        finally:
            process.kill()


def test_install_translate_upgrade_and_uninstall(tmp_path, monkeypatch):
    monkeypatch.delenv("MATCHLIGHT_HOME")
    monkeypatch.setattr(build, "build_plugin_jar", lambda: PACKAGED_JAR)
    program = Path(os.environ["LOCALAPPDATA"], "Programs", "Matchlight")
    release = shutil.copytree(RELEASE, tmp_path / "mis descargas (1)")

    def list_installed_items():
        files = [program, get_state_directory(), *get_config_directory().glob("plugins/matchlight.*")]
        return [*filter(Path.exists, files), *filter(None, [RUN_VALUE.read(), USER_PATH.read()])]

    def install():
        assert "Matchlight is installed" in run_batch_command(
            release / "install-windows.cmd", PYTHONPATH=str(Path(__file__).parent)
        )

    assert list_installed_items() == [], "an earlier test has written to the real profile"
    install_fake_uv(program)
    install()
    assert "is running" in run_batch_command("matchlight", "daemon", "status", PATH=USER_PATH.read())
    control.stop_daemon()  # the plugin must be able to start it too

    with run_omegat_with_user_profile(create_bicycle_project(tmp_path / "proyecto número 1")) as omegat:
        omegat.wait_until_learned(TIMEOUT_SECONDS)
        omegat.probe("goto", 2)
        screen = omegat.wait(lambda screen: screen.matches.select_sentence(CHANGED[1]).red == ["brake"])
        assert "water" in screen.matches.select_sentence(CHANGED[1]).green
        omegat.probe("goto", 4)
        repaired = NUMBER[1].replace("6", "8")
        omegat.wait(lambda screen: repaired in screen.suggestion.text)
        omegat.probe("menu", "Replace with Suggestion")
        omegat.wait(lambda screen: screen.editor.text == repaired)
    assert "PROBLEM" not in run_batch_command(program / "matchlight.exe", "doctor")

    before = control.get_status()
    install()
    assert control.get_status().pid != before.pid
    run_batch_command(release / "uninstall-windows.cmd", "--purge")
    assert list_installed_items() == []
