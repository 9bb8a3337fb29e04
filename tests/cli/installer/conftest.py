import contextlib
import os
import secrets
import sys

import pytest
from click.testing import CliRunner

from matchlight.cli import main
from matchlight.cli.installer import autostart, persistence, search_path
from matchlight.daemon import control


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, home, scratch_registry):
    """Yield the home directory of a new user, with a space and an accent in its name."""
    directory = tmp_path / "mi año"
    directory.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(directory))
    for name in [name for name in os.environ if name.startswith(("XDG_", "LOCALAPPDATA", "ZDOTDIR"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("MATCHLIGHT_HOME")
    if sys.platform == "win32":  # on Windows, appdirs ignores these variables and uses the real profile
        monkeypatch.setenv("MATCHLIGHT_HOME", str(directory / "AppData/Local/matchlight"))
    yield directory
    control.stop_daemon()


@pytest.fixture
def scratch_registry(monkeypatch):
    key = rf"Software\Matchlight test {secrets.token_hex(4)}"
    monkeypatch.setattr(autostart, "RUN_VALUE", persistence.RegistryValue(key, "Run"))
    monkeypatch.setattr(search_path, "USER_PATH", persistence.RegistryValue(key, "Path"))
    yield
    if sys.platform == "win32":
        import winreg

        with contextlib.suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


@pytest.fixture
def matchlight():
    def run(*arguments, status=0, color=False):
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, color=color)
        assert result.exit_code == status, result.output
        return result.output

    return run
