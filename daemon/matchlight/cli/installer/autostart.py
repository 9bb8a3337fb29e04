"""Starts the daemon at login: an XDG autostart entry, a LaunchAgent, or a value of Windows' Run key."""

import os
import plistlib
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from matchlight.cli.installer import persistence
from matchlight.cli.installer.plugin import get_daemon_environment
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_xdg_directory
from matchlight.daemon.control import build_daemon_command

ENTRY_NAME = "Matchlight"
RUN_VALUE = persistence.RegistryValue(r"Software\Microsoft\Windows\CurrentVersion\Run", ENTRY_NAME)


@dataclass
class LoginFile:
    """A login entry that is a file: an XDG autostart entry or a LaunchAgent."""

    path: Path
    content: bytes

    def __str__(self) -> str:
        return str(self.path)

    def add(self) -> None:
        persistence.write_file(self.path, self.content)

    def remove(self) -> bool:
        return persistence.remove_file(self.path)

    def is_current(self) -> bool:
        return persistence.read_file(self.path) == self.content


@dataclass
class RunValue:
    """A login entry that is a value of Windows' Run key."""

    command_line: str

    def __str__(self) -> str:
        return str(RUN_VALUE)

    def add(self) -> None:
        try:
            RUN_VALUE.write(self.command_line)
        except MatchlightError as error:
            raise MatchlightError(f"{error} Use --no-autostart.") from error

    def remove(self) -> bool:
        return RUN_VALUE.delete()

    def is_current(self) -> bool:
        return RUN_VALUE.read() == self.command_line


def build_login_entry() -> LoginFile | RunValue:
    """Return the login entry for this platform. It does not restart the daemon, which the plugin does on demand."""
    command = build_daemon_command("run")
    if sys.platform == "win32":
        return RunValue(subprocess.list2cmdline(command))
    return _build_launch_agent(command) if sys.platform == "darwin" else _build_desktop_entry(command)


def _build_launch_agent(command: list[str]) -> LoginFile:
    label = "matchlight.daemon"
    agent = {
        "Label": label,
        "ProgramArguments": command,
        "EnvironmentVariables": get_daemon_environment(),
        "RunAtLoad": True,
        "ProcessType": "Interactive",  # otherwise macOS throttles the daemon
    }
    return LoginFile(Path.home() / "Library" / "LaunchAgents" / f"{label}.plist", plistlib.dumps(agent))


def _build_desktop_entry(command: list[str]) -> LoginFile:
    arguments = ["env", *(f"{name}={value}" for name, value in get_daemon_environment().items()), *command]
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={ENTRY_NAME}",
        "Comment=Colours the fuzzy matches in OmegaT",
        f"Exec={' '.join(map(_quote_desktop_argument, arguments))}",
        "Terminal=false",
    ]
    directory = get_xdg_directory("XDG_CONFIG_HOME")
    return LoginFile(directory / "autostart" / "matchlight.desktop", os.fsencode("\n".join(lines) + "\n"))


def _quote_desktop_argument(argument: str) -> str:
    """Quote `argument` for an Exec line. The Desktop Entry specification escapes it as an argument, then as a value."""
    if re.fullmatch(r"[\w/.=-]+", argument):
        return argument
    escaped = re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%")
    return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n") + '"'
