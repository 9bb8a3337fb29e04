"""The plugin's jar and its `matchlight.json` in an OmegaT configuration directory. See docs/bridge.md."""

import json
import os
import sys
from pathlib import Path

from matchlight.cli.installer import persistence
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_xdg_variables
from matchlight.daemon.control import build_daemon_command, build_program_command, get_endpoint_path

PACKAGED_JAR = Path(__file__).with_name("matchlight.jar")
# A process started by launchd or the Finder has only the system directories on its PATH, which lack Apertium.
_MACOS_PATH = "/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin:/usr/local/bin:/opt/local/bin"


def get_daemon_environment() -> dict[str, str]:
    """Return the variables that a daemon started by another program needs to find the same files as this process."""
    environment = get_xdg_variables()
    if home := os.environ.get("MATCHLIGHT_HOME"):
        environment["MATCHLIGHT_HOME"] = str(Path(home).absolute())
    if sys.platform == "darwin":
        environment["PATH"] = _MACOS_PATH
    return environment


def add(config_directory: Path) -> None:
    for path, content in _build_contents(config_directory).items():
        persistence.write_file(path, content)


def remove(config_directory: Path) -> bool:
    """Delete the plugin's files, and return whether any existed."""
    return any([persistence.remove_file(path) for path in _get_paths(config_directory)])  # noqa: C419 (both must be removed)


def find_problem(config_directory: Path) -> str | None:
    """Return why the plugin in `config_directory` cannot work with this copy of Matchlight, or None."""
    jar, json_path = _get_paths(config_directory)
    expected = _build_contents(config_directory)
    if not jar.is_file():
        return f"It is not in {jar.parent}."
    if persistence.read_file(jar) != expected[jar]:
        return f"{jar} is from another version of Matchlight."
    if persistence.read_file(json_path) != expected[json_path]:
        return f"{json_path} is missing, or names another copy of Matchlight."
    return None


def _get_paths(config_directory: Path) -> tuple[Path, Path]:
    return config_directory / "plugins" / "matchlight.jar", config_directory / "plugins" / "matchlight.json"


def _build_contents(config_directory: Path) -> dict[Path, bytes]:
    jar = persistence.read_file(PACKAGED_JAR)
    if jar is None:
        raise MatchlightError("This copy of Matchlight was built without its OmegaT plugin. Install it from a release.")
    launch_settings = {
        "command": build_daemon_command("start"),
        "program": build_program_command(),
        "endpoint": str(get_endpoint_path().absolute()),
        "environment": get_daemon_environment(),
    }
    return dict(zip(_get_paths(config_directory), (jar, json.dumps(launch_settings, indent=2).encode()), strict=True))
