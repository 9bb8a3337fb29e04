"""Adds the directory of the `matchlight` command to the user's PATH, and removes it."""

import os
import shlex
import sys
from pathlib import Path

from matchlight.cli.installer import persistence
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_xdg_directory

USER_PATH = persistence.RegistryValue("Environment", "Path")
_LINE_MARKER = b"  # added by Matchlight"


def add(directory: Path) -> bool:
    """Add `directory` to the PATH of terminals opened from now on. Return False if it is already there."""
    if sys.platform == "win32":
        entries = _get_windows_entries()
        if is_missing := not any(_is_same_directory(entry, directory) for entry in entries):
            _set_windows_entries([*entries, str(directory)])
        return is_missing
    if any(_is_same_directory(entry, directory) for entry in os.get_exec_path()):
        return False
    file, quoted = _choose_startup_file(), shlex.quote(str(directory))
    line = f"set -gx PATH $PATH {quoted}" if file.suffix == ".fish" else f'export PATH="$PATH":{quoted}'
    _rewrite_startup_file(file, os.fsencode(line) + _LINE_MARKER + b"\n")
    return True


def remove(directory: Path) -> None:
    if sys.platform == "win32":
        _set_windows_entries([entry for entry in _get_windows_entries() if not _is_same_directory(entry, directory)])
        return
    # Check every shell's files, since the user may have changed shells.
    for file in (file for files in _list_startup_files().values() for file in files):
        if _LINE_MARKER in (persistence.read_file(file) or b""):
            _rewrite_startup_file(file, b"")


def _is_same_directory(entry: str, directory: Path) -> bool:
    return Path(os.path.expandvars(entry)) == directory


def _get_windows_entries() -> list[str]:
    text = USER_PATH.read()
    return text.split(";") if text else []


def _set_windows_entries(entries: list[str]) -> None:
    if entries:
        USER_PATH.write(";".join(entries), persistence.REG_EXPAND_SZ)
    else:
        USER_PATH.delete()
    if sys.platform == "win32":
        import ctypes

        # Explorer, which starts the terminals, reloads the environment only on this broadcast.
        hwnd_broadcast, wm_settingchange, abort_if_hung, timeout_ms = 0xFFFF, 0x1A, 2, 1000
        send = ctypes.windll.user32.SendMessageTimeoutW
        send(hwnd_broadcast, wm_settingchange, None, "Environment", abort_if_hung, timeout_ms, None)


def _list_startup_files() -> dict[str, list[Path]]:
    """Return the candidate startup files of each shell. A new terminal reads the first that exists."""
    home = Path.home()
    # The terminals of macOS run login shells, for which bash does not read .bashrc.
    bash = [".bash_profile", ".bash_login", ".profile"] if sys.platform == "darwin" else [".bashrc"]
    return {
        "bash": [home / name for name in bash],
        "fish": [get_xdg_directory("XDG_CONFIG_HOME") / "fish" / "conf.d" / "matchlight.fish"],
        "zsh": [Path(os.environ.get("ZDOTDIR") or home, ".zshrc")],
        "sh": [home / ".profile"],
    }


def _choose_startup_file() -> Path:
    files_by_shell = _list_startup_files()
    files = files_by_shell.get(Path(os.environ.get("SHELL", "")).name, files_by_shell["sh"])
    return next(filter(Path.exists, files), files[-1])


def _rewrite_startup_file(file: Path, marked_line: bytes) -> None:
    """Replace Matchlight's line in `file` with `marked_line`, in place, to preserve the file's mode and any link."""
    try:
        lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
        user_content = b"".join(line for line in lines if _LINE_MARKER not in line)
        content = user_content + (b"\n" if marked_line and user_content[-1:] not in b"\n" else b"") + marked_line
        if not content and not file.is_symlink():
            file.unlink()
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("r+b" if lines else "wb") as stream:  # no truncation first, in case the disk is full
            stream.write(content)
            stream.truncate()
    except OSError as error:
        raise MatchlightError(f"{file} cannot be changed: {error.strerror}.") from error
