"""The directories for Matchlight's settings, state, cache and logs."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

import appdirs

_XDG_DEFAULTS = {
    "XDG_CACHE_HOME": "~/.cache",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
}


def get_xdg_variables() -> dict[str, str]:
    """Return the XDG variables that hold absolute paths. The specification says to ignore other values."""
    return {name: value for name in _XDG_DEFAULTS if Path(value := os.environ.get(name, "")).is_absolute()}


def get_xdg_directory(variable: str) -> Path:
    """Return the base directory that the XDG `variable` names, or its default."""
    # `Path.home` would raise for a user without a home directory.
    return Path(get_xdg_variables().get(variable) or os.path.expanduser(_XDG_DEFAULTS[variable]))  # noqa: PTH111


def _resolve_directory(
    get_native_directory: Callable[..., str], xdg_variable: str, xdg_subdirectory: str = "", home_subdirectory: str = ""
) -> Path:
    """Return `home_subdirectory` of `MATCHLIGHT_HOME` if that is set, and otherwise the platform's directory.

    `get_native_directory` is used only on Windows and macOS, because appdirs accepts an empty or relative XDG variable.
    """
    if home := os.environ.get("MATCHLIGHT_HOME"):
        return Path(home, home_subdirectory)
    if appdirs.system in ("win32", "darwin"):
        return Path(get_native_directory("matchlight", False))
    return get_xdg_directory(xdg_variable) / "matchlight" / xdg_subdirectory


def get_settings_directory() -> Path:
    return _resolve_directory(appdirs.user_config_dir, "XDG_CONFIG_HOME")


def get_state_directory() -> Path:
    """Return the directory of the endpoint file and the daemon's lock."""
    return _resolve_directory(appdirs.user_state_dir, "XDG_STATE_HOME")


def get_dismissals_directory() -> Path:
    return get_state_directory() / "dismissed"


def get_trust_directory() -> Path:
    return get_state_directory() / "trust"


def get_unrevised_directory() -> Path:
    return get_state_directory() / "unrevised"


def compute_state_name(project_directory: Path) -> str:
    """Return the stem of a project's state files: 32 hex digits that do not reveal `project_directory`."""
    return hashlib.sha256(json.dumps([str(project_directory)]).encode()).hexdigest()[:32]


def get_cache_directory() -> Path:
    return _resolve_directory(appdirs.user_cache_dir, "XDG_CACHE_HOME", home_subdirectory="cache")


def get_log_directory() -> Path:
    return _resolve_directory(appdirs.user_log_dir, "XDG_CACHE_HOME", xdg_subdirectory="log", home_subdirectory="logs")
