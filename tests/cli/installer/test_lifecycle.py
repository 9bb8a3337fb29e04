import json
import os
import subprocess
from pathlib import Path

import pytest

from matchlight.api.settings import get_settings_path, update_settings
from matchlight.cli.installer.autostart import build_login_entry
from matchlight.cli.installer.omegat import get_config_directory
from matchlight.cli.installer.plugin import PACKAGED_JAR
from matchlight.cli.installer.record import get_record_path
from matchlight.core.home import get_cache_directory, get_dismissals_directory
from matchlight.daemon import control
from matchlight.daemon.stored_state import Dismissals

pytestmark = [pytest.mark.windows, pytest.mark.slow]  # they start a real daemon


def test_install_upgrade_and_uninstall_leave_nothing(matchlight, user):
    jar = get_config_directory() / "plugins/matchlight.jar"
    matchlight("install")
    first = control.get_status()
    assert jar.read_bytes() == PACKAGED_JAR.read_bytes()
    assert build_login_entry().is_current()

    jar.write_bytes(b"an older plugin")
    matchlight("install")
    assert jar.read_bytes() == PACKAGED_JAR.read_bytes()
    assert control.get_status().pid != first.pid

    report = matchlight("uninstall")
    assert "The daemon has stopped" in report
    assert "Kept" not in report
    assert not build_login_entry().is_current()
    assert list(user.rglob("*")) == []


def test_plugin_json_starts_this_daemon(matchlight, user, monkeypatch):
    monkeypatch.chdir(user)
    monkeypatch.setenv("MATCHLIGHT_HOME", "my home")
    matchlight("install", "--omegat-config", "configuración", "--no-autostart")
    assert control.get_status() is None
    assert not build_login_entry().is_current()

    launch_settings = json.loads((user / "configuración/plugins/matchlight.json").read_text())
    subprocess.run(launch_settings["command"], env=os.environ | launch_settings["environment"], cwd="/", check=True)
    assert launch_settings["endpoint"] == str(user / "my home/endpoint.json")
    assert control.get_status()


def test_custom_directory_is_recorded_and_keeps_other_files(matchlight, user):
    plugins = user / "portable/plugins"
    plugins.mkdir(parents=True)
    (plugins / "other.jar").touch()
    matchlight("install", "--omegat-config", plugins.parent, "--no-autostart")
    (plugins / "matchlight.jar").unlink()
    matchlight("install", "--no-autostart")
    assert (plugins / "matchlight.jar").exists()
    assert not get_config_directory().exists()
    matchlight("uninstall")
    assert [path.name for path in plugins.iterdir()] == ["other.jar"]


def test_no_autostart_undoes_an_earlier_autostart(matchlight, user):
    matchlight("install")
    matchlight("install", "--no-autostart")
    assert not build_login_entry().is_current()


def test_settings_and_cache_stay_until_purged(matchlight):
    update_settings({"hints.colour_all": "true"})
    memory_directory = get_cache_directory() / "memories" / ("a" * 16)
    memory_directory.mkdir(parents=True)
    (memory_directory / "manifest.json").touch()
    Dismissals(Path("project")).add(["0" * 32])
    assert "--purge" in matchlight("uninstall")
    assert get_settings_path().exists()
    assert get_cache_directory().exists() and get_dismissals_directory().exists()
    matchlight("uninstall", "--purge")
    assert not get_dismissals_directory().exists()
    assert not get_settings_path().exists()
    assert not get_cache_directory().exists()


def test_uninstall_uses_default_paths_without_record(matchlight, user):
    matchlight("install")
    get_record_path().write_text("{")
    matchlight("uninstall")
    assert [path for path in user.rglob("*") if path.is_file()] == []


def test_unwritable_directory_is_reported(matchlight, user):
    get_config_directory().mkdir(parents=True)
    (get_config_directory() / "plugins").touch()
    assert "matchlight.jar cannot be written" in matchlight("install", status=1)
