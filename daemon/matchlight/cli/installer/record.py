"""The record of what `install` added, for upgrades, `doctor` and `uninstall`."""

import json
from dataclasses import dataclass
from pathlib import Path

from matchlight.cli.installer import persistence
from matchlight.core.home import get_settings_directory

_RECORD_FORMAT = 1


@dataclass(frozen=True)
class InstallationRecord:
    """The content of `installation.json`. The field names are its keys."""

    configs: list[Path]
    """The OmegaT configuration directories that have the plugin."""
    autostart: bool
    created: list[Path]
    """The directories that installation created, innermost first."""
    on_path: Path | None = None
    """The directory that was added to the PATH."""


def get_record_path() -> Path:
    return get_settings_directory() / "installation.json"


def load_record() -> InstallationRecord | None:
    """Return the stored record, or None if it is missing, damaged or of another format."""
    try:
        stored = json.loads(get_record_path().read_bytes())
        if stored["format"] != _RECORD_FORMAT:
            return None
        configs, created = ([*map(Path, stored[name])] for name in ("configs", "created"))
        on_path = Path(stored["on_path"]) if stored.get("on_path") else None
        return InstallationRecord(configs, bool(stored["autostart"]), created, on_path)
    except (OSError, ValueError, LookupError, TypeError):
        return None


def save_record(record: InstallationRecord) -> None:
    persistence.write_file(
        get_record_path(), json.dumps({"format": _RECORD_FORMAT, **vars(record)}, indent=2, default=str).encode()
    )
