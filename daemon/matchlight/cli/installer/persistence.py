"""Reads and writes the files and Windows registry values that an installation consists of."""

import contextlib
import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matchlight.core.atomic import retry_on_permission_error, write_atomically
from matchlight.core.errors import MatchlightError

# Windows locks the jar of a running OmegaT.
_LOCKED_FILE_HINT = "If OmegaT is open, close it and try again."
REG_SZ, REG_EXPAND_SZ = 1, 2  # as in winreg, which exists only on Windows


def write_file(path: Path, content: bytes) -> None:
    """Replace `path` atomically if its content differs, so that a running OmegaT never reads a partial file."""
    if read_file(path) == content:
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        hint = _LOCKED_FILE_HINT if isinstance(error, PermissionError) else ""
        raise MatchlightError(f"{path} cannot be written: {error.strerror}. {hint}".strip()) from error


def read_file(path: Path) -> bytes | None:
    """Return the content of `path`, or None if it cannot be read."""
    try:
        return path.read_bytes()
    except OSError:
        return None


def remove_file(path: Path) -> bool:
    """Delete `path`, and return whether it existed."""
    try:
        retry_on_permission_error(path.unlink)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise MatchlightError(f"{path} cannot be removed: {error.strerror}. {_LOCKED_FILE_HINT}") from error
    return True


def remove_empty_directories(*directories: Path) -> None:
    for directory in directories:
        with contextlib.suppress(OSError):
            directory.rmdir()


@dataclass(frozen=True)
class RegistryValue:
    """A value under HKEY_CURRENT_USER in the Windows registry."""

    key: str
    name: str

    def __str__(self) -> str:
        return rf"HKEY_CURRENT_USER\{self.key}\{self.name}"

    def read(self) -> str | None:
        """Return the value, or None if it does not exist. Other errors raise, so an unreadable value is not
        replaced.
        """
        winreg = _import_winreg()
        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, self.key) as key:
                return str(winreg.QueryValueEx(key, self.name)[0])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise MatchlightError(f"{self} cannot be read: {error.strerror}.") from error

    def write(self, text: str, value_type: int = REG_SZ) -> None:
        winreg = _import_winreg()
        try:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, self.key) as key:
                winreg.SetValueEx(key, self.name, 0, value_type, text)
        except OSError as error:
            raise MatchlightError(f"{self} cannot be written: {error.strerror}.") from error

    def delete(self) -> bool:
        """Delete the value, and return whether it existed."""
        winreg = _import_winreg()
        with contextlib.suppress(OSError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, self.key) as key:
            winreg.DeleteValue(key, self.name)
            return True
        return False


def _import_winreg() -> Any:
    return importlib.import_module("winreg")
