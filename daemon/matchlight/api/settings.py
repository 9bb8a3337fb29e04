"""The one settings file, shared by the command line, the daemon and the plugin. Every value is a string."""

import json
import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matchlight.api.setting_definitions import SERVICE_TITLES, SETTINGS, Setting
from matchlight.core.atomic import move_file, open_atomic, retry_on_permission_error
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_settings_directory

FORMAT = 1
SECRET_IS_SET = "set"

_VALUE_FORMATS = {
    "switch": (r"true|false", "true or false"),
    "number": (r"[0-9]{1,15}", "a whole number, without separators"),
    "colour": (r"(#[0-9a-fA-F]{6})?", "a colour such as #2e7d32, or empty"),
    "secret": (r"[!-~]{0,4096}", "a key without spaces or accents"),
    "text": (r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{0,4096}", "one line of text"),
}
# An address is shown and stored in the clear, so it may not carry a password or a key.
_URL_FORMAT = (r"(https?://[^\s/@?#]+(/[^\s?#]*)?)?", "an address such as https://host/path, with no password or query")
_update_lock = threading.Lock()


@dataclass(frozen=True)
class Settings:
    """The values that the user has set. `problem` says why some or all of the file could not be used."""

    values: Mapping[str, str] = field(default_factory=dict, repr=False)
    problem: str | None = None

    def get(self, name: str) -> str:
        return self.values.get(name, find_setting(name).default)

    def get_display_value(self, name: str) -> str:
        """Return the value as it may be displayed: a secret only says whether it is set."""
        value = self.get(name)
        return SECRET_IS_SET if value and SETTINGS[name].kind == "secret" else value

    def get_model_path(self) -> Path | None:
        return Path(self.get("hints.model")) if self.get("hints.model") else None

    def get_cache_limit_bytes(self) -> int:
        return int(self.get("cache.limit_mb")) * 1_000_000

    def get_enabled_services(self) -> list[str]:
        return [name for name in SERVICE_TITLES if self.get(f"{name}.enabled") == "true"]

    def get_service_options(self, service: str) -> dict[str, str]:
        """Return the value of each option that `service` declares, by the option's own name."""
        prefix = f"{service}."
        return {name.removeprefix(prefix): self.get(name) for name in SETTINGS if name.startswith(prefix)}


def get_settings_path() -> Path:
    return get_settings_directory() / "settings.json"


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise MatchlightError(f"There is no setting {name!r}. `matchlight config` lists them.")
    return SETTINGS[name]


def load_settings() -> Settings:
    """Return the stored settings. It never raises: an unreadable value has its default, so no service is switched
    on.
    """
    path = get_settings_path()
    try:
        stored = json.loads(retry_on_permission_error(path.read_bytes))
        if stored["format"] != FORMAT:
            return Settings(problem=f"{path} is from another version of Matchlight, so the default settings apply.")
        entries = list(stored["settings"].items())
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Settings(problem=f"{path} cannot be read, so the default settings apply. Set them again to replace it.")
    values, problem = {}, None
    for name, value in entries:
        try:
            values[name] = _validate_value(name, value)
        except MatchlightError as error:
            problem = f"An entry of {path} was ignored. {error}"
    return Settings(values, problem)


def update_settings(changes: Mapping[str, str]) -> None:
    """Store all of `changes`, or raise `MatchlightError` and store none if one is invalid."""
    valid = {name: _validate_value(name, value) for name, value in changes.items()}
    # A form sends the placeholder of a secret back unchanged.
    valid = {name: value for name, value in valid.items() if (SETTINGS[name].kind, value) != ("secret", SECRET_IS_SET)}
    if valid.get("hints.model"):
        valid["hints.model"] = _resolve_model_path(valid["hints.model"])
    with _update_lock:
        old = load_settings()
        values = {name: value for name, value in {**old.values, **valid}.items() if value != SETTINGS[name].default}
        try:
            _write_settings(values, keep_old=old.problem is not None)
        except OSError as error:
            raise MatchlightError(
                f"The settings cannot be saved in {get_settings_directory()}: {error.strerror}."
            ) from error


def describe_settings() -> dict[str, Any]:
    """Return the definitions and values that a settings form needs, without any secret."""
    settings = load_settings()
    return {
        "settings": [
            {
                "name": name,
                "group": group,
                "label": label,
                "help": help,
                "kind": kind,
                "value": settings.get_display_value(name),
            }
            for name, group, kind, _, label, help in SETTINGS.values()
        ],
        "sources": [{"name": name, "group": group} for name, group in SERVICE_TITLES.items()],
    }


def _validate_value(name: str, value: object) -> str:
    formats = [_VALUE_FORMATS[find_setting(name).kind], *([_URL_FORMAT] if name.endswith(".url") else [])]
    for pattern, expected in formats:
        if not isinstance(value, str) or not re.fullmatch(pattern, value.strip()):
            raise MatchlightError(f"{name} must be {expected}.")  # never the value: it may be a key
    return str(value).strip()


def _resolve_model_path(name: str) -> str:
    """Return the absolute path of the file `name`, because the daemon has another working directory."""
    path = os.path.expanduser(name)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise MatchlightError(f"There is no model file {name}.")
    return str(Path(path).resolve())


def _write_settings(values: Mapping[str, str], keep_old: bool) -> None:
    path = get_settings_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open_atomic(path, private=True, copy_fallback=True) as file:
        file.write(json.dumps({"format": FORMAT, "settings": values}, indent=2, ensure_ascii=False).encode())
        file.flush()  # a full disk must show before the old file is moved
        if keep_old:
            move_file(path, path.with_suffix(".damaged"), copy_fallback=True)
