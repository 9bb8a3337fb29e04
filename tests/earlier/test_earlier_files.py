"""The files that Matchlight 0.1.0 wrote to a user's disk must remain usable."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tests.daemon.harness import wait_until

from matchlight.api.settings import get_settings_path, load_settings, update_settings
from matchlight.cli.installer.autostart import build_login_entry
from matchlight.core.home import get_cache_directory
from matchlight.daemon import control
from matchlight.providers.services import SERVICES
from matchlight.providers.translator import TranslationCache
from matchlight.text.languages import LanguagePair

LOGIN_ENTRY = """[Desktop Entry]
Type=Application
Name=Matchlight
Comment=Colours the fuzzy matches in OmegaT
Exec=env MATCHLIGHT_HOME={home} {python} -P -m matchlight daemon run
Terminal=false
"""


@pytest.fixture
def stored_settings():
    """Install a settings file of format 1 in which every setting is set, and return its values."""
    content = Path(__file__).with_name("settings-format-1.json").read_bytes()
    get_settings_path().write_bytes(content)
    return json.loads(content)["settings"]


def test_every_setting_is_read_and_survives_a_change(stored_settings):
    settings = load_settings()
    assert settings.problem is None and settings.values == stored_settings
    assert settings.get_enabled_services() == ["apertium", "apy", "libretranslate", "deepl", "google", "openai"]
    assert settings.get_service_options("apy") == {
        "enabled": "true",
        "fragments": "false",
        "url": "http://localhost:9008",
        "budget": "1009",
    }
    update_settings({"completion.enabled": "false"})
    assert load_settings().values == stored_settings | {"completion.enabled": "false"}


@pytest.mark.parametrize(
    "file_stem", ["apertium-b7e3c4b7ff6fa3de", "deepl-ed33fe574feab533", "openai-1bfd1e72696cb264"]
)
def test_translation_cache_file_names_are_unchanged(stored_settings, file_stem):
    name = file_stem.partition("-")[0]
    TranslationCache(SERVICES[name](load_settings().get_service_options(name), LanguagePair("es", "en"))).put(
        {"sí": "yes"}
    )
    assert [path.stem for path in (get_cache_directory() / "translations").iterdir()] == [file_stem]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux desktop's tools")
def test_the_login_entry_starts_the_daemon(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    entry = tmp_path / ".config" / "autostart" / "matchlight.desktop"
    entry.parent.mkdir(parents=True)
    entry.write_text(LOGIN_ENTRY.format(home=home, python=sys.executable))
    assert build_login_entry().is_current()
    try:
        subprocess.run(["env", "-u", "MATCHLIGHT_HOME", "gio", "launch", entry], check=True)
        wait_until(control.get_status)
    finally:
        control.stop_daemon()
