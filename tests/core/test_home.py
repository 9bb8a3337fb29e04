import os
from pathlib import Path

import appdirs
import pytest

from matchlight.core import home

XDG_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")
# The settings, state, cache and log directories, relative to the user's home.
DEFAULT_DIRECTORIES = {
    "linux": [".config/matchlight", ".local/state/matchlight", ".cache/matchlight", ".cache/matchlight/log"],
    "darwin": [
        "Library/Application Support/matchlight",
        "Library/Application Support/matchlight",
        "Library/Caches/matchlight",
        "Library/Logs/matchlight",
    ],
    "win32": [
        "AppData/Local/matchlight",
        "AppData/Local/matchlight",
        "AppData/Local/matchlight/Cache",
        "AppData/Local/matchlight/Logs",
    ],
}


def get_directories():
    return [
        home.get_settings_directory(),
        home.get_state_directory(),
        home.get_cache_directory(),
        home.get_log_directory(),
    ]


@pytest.fixture(params=DEFAULT_DIRECTORIES)
def system(request, monkeypatch):
    """Simulate each operating system, without `MATCHLIGHT_HOME` or XDG variables."""
    monkeypatch.setattr(appdirs, "system", request.param)
    local_app_data = {"CSIDL_LOCAL_APPDATA": str(Path.home() / "AppData/Local")}
    monkeypatch.setattr(appdirs, "_get_win_folder", local_app_data.__getitem__, raising=False)
    for name in ("MATCHLIGHT_HOME", *XDG_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    return request.param


def test_default_directories(system):
    assert get_directories() == [Path.home() / path for path in DEFAULT_DIRECTORIES[system]]


@pytest.mark.parametrize("value", ["", "relative"])
def test_an_empty_or_relative_variable_is_ignored_and_stays_in_the_environment(system, monkeypatch, value):
    for name in XDG_VARIABLES:
        monkeypatch.setenv(name, value)
    environment = dict(os.environ)
    assert get_directories() == [Path.home() / path for path in DEFAULT_DIRECTORIES[system]]
    assert home.get_xdg_directory("XDG_CONFIG_HOME") == Path.home() / ".config"
    assert dict(os.environ) == environment


def test_absolute_variables_apply_only_on_linux(system, monkeypatch, tmp_path):
    for name in XDG_VARIABLES:
        monkeypatch.setenv(name, str(tmp_path / name))
    if system == "linux":
        expected = [tmp_path / name / "matchlight" for name in XDG_VARIABLES[:3]]
        expected.append(tmp_path / "XDG_CACHE_HOME/matchlight/log")
    else:
        expected = [Path.home() / path for path in DEFAULT_DIRECTORIES[system]]
    assert get_directories() == expected


def test_matchlight_home_overrides_every_directory(system, monkeypatch, tmp_path):
    monkeypatch.setenv("MATCHLIGHT_HOME", str(tmp_path))
    assert get_directories() == [tmp_path, tmp_path, tmp_path / "cache", tmp_path / "logs"]
