import shutil
import sys

import pytest
from tests.formats.samples import build_tmx, build_tu, write_file

from matchlight.api.settings import get_settings_path, update_settings
from matchlight.cli.demo import get_example_directory
from matchlight.cli.installer import omegat
from matchlight.cli.installer.autostart import build_login_entry
from matchlight.daemon import control

pytestmark = [pytest.mark.windows, pytest.mark.slow]  # they start a real daemon


@pytest.fixture
def config(user):
    """OmegaT's configuration, with the example as its latest project."""
    latest = f"<most_recent_projects_0>{get_example_directory()}</most_recent_projects_0>"
    return write_file(
        omegat.get_config_directory() / "omegat.prefs", f"<omegat><preference>{latest}</preference></omegat>"
    ).parent


def test_each_failed_diagnostic_names_its_fix(matchlight, config, user):
    assert "Fix: Run `matchlight install`" in matchlight("doctor", status=1)
    matchlight("install")
    assert "PROBLEM" not in matchlight("doctor")

    control.stop_daemon()
    (config / "plugins/matchlight.jar").write_bytes(b"older")
    build_login_entry().remove()
    write_file(get_settings_path(), "{")
    report = matchlight("doctor", status=1)
    for expected in (
        "another version",
        "PROBLEM Login",
        "matchlight daemon start",
        "PROBLEM Settings",
        "4 problems",
    ):
        assert expected in report


def test_unused_config_directory_is_reported(matchlight, user):
    matchlight("install", "--omegat-config", user / "typo", "--no-autostart")
    assert "PROBLEM OmegaT" in matchlight("doctor", status=1)


@pytest.mark.skipif(sys.platform != "linux", reason="Flatpak is Linux's")
def test_flatpaks_omegat_is_explained_unless_another_is_in_use(matchlight, user, monkeypatch):
    (user / ".local/share/flatpak/app" / omegat.FLATPAK_ID).mkdir(parents=True)
    monkeypatch.setenv("PATH", "")
    assert "sandbox" in matchlight("install", "--no-autostart")
    assert "sandbox" in matchlight("doctor", status=1)
    (omegat.get_config_directory() / "logs").mkdir()
    assert "sandbox" not in matchlight("doctor")
    assert "sandbox" in matchlight(
        "doctor", "--omegat-config", user / ".var/app" / omegat.FLATPAK_ID / "config", status=1
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs Apertium")
def test_sources_are_tested_in_the_latest_projects_languages(matchlight, config, user):
    matchlight("install", "--no-autostart")
    update_settings({"apertium.enabled": "true"})
    assert "translates between es and en" in matchlight("doctor")
    update_settings({"apertium.folder": str(user)})
    assert "PROBLEM Sources" in matchlight("doctor", status=1)


def test_a_projects_bad_file_is_named(matchlight, config, user):
    project = shutil.copytree(get_example_directory(), user / "job")
    write_file(project / "tm/other.tmx", build_tmx(build_tu("un", "ein", ("fr", "de"))))
    report = matchlight("doctor", "--project", project, status=1)
    assert "PROBLEM File: other.tmx has no entry" in report
    assert "city-bike-manual.tmx has 266 entries" in report


def test_a_damaged_model_is_named(matchlight, config, user):
    matchlight("install", "--no-autostart")
    update_settings({"hints.model": str(write_file(user / "model.json", "{"))})
    assert "Fix: Change hints.model" in matchlight("doctor", status=1)
