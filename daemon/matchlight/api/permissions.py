"""Which remote services the user has allowed, or refused, for which project.

The answers are kept with the settings, so a project that is copied or shared brings no permission with it.
"""

import json
import threading
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from matchlight.api.settings import Settings
from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_settings_directory
from matchlight.providers.services import SERVICES
from matchlight.providers.services.base import Service
from matchlight.text.languages import UNDETERMINED

_update_lock = threading.Lock()


class _Answer(msgspec.Struct):
    project: str
    service: str
    host: str
    allowed: bool


class _PermissionsFile(msgspec.Struct):
    format: Literal[1]
    answers: list[_Answer]


class Permission(NamedTuple):
    """`host` is None for a service on this computer, which needs none. `allowed` is None until the user answers."""

    service: Service
    host: str | None
    allowed: bool | None


def get_permissions_path() -> Path:
    return get_settings_directory() / "permissions.json"


def get_permissions(project: Path, settings: Settings) -> list[Permission]:
    """Return a permission for each enabled service. An answer holds only for the host that it was given for."""
    services = [
        SERVICES[name](settings.get_service_options(name), UNDETERMINED) for name in settings.get_enabled_services()
    ]
    hosts = [service.get_remote_host() for service in services]
    answers = _get_project_answers(project) if any(hosts) else {}
    return [
        Permission(service, host, True if host is None else answers.get((service.name, host)))
        for service, host in zip(services, hosts, strict=True)
    ]


def record_answer(project: Path, service: str, host: str, allowed: bool | None) -> None:
    """Store the user's answer. If `allowed` is None, delete it, so that the user is asked again."""
    if service not in SERVICES:
        raise MatchlightError(f"There is no such service. The services are: {', '.join(SERVICES)}.")
    key = (str(project.resolve()), service, host)
    with _update_lock:
        answers = [old for old in _load_answers() if (old.project, old.service, old.host) != key]
        if allowed is not None:
            answers.append(_Answer(*key, allowed))
        try:
            get_settings_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
            content = json.dumps(msgspec.to_builtins(_PermissionsFile(1, answers)), indent=2)
            write_atomically(get_permissions_path(), content.encode(), private=True)
        except OSError as error:
            raise MatchlightError(
                f"Your answer cannot be saved in {get_settings_directory()}: {error.strerror}."
            ) from error


def _get_project_answers(project: Path) -> dict[tuple[str, str], bool]:
    directory = str(project.resolve())
    return {(answer.service, answer.host): answer.allowed for answer in _load_answers() if answer.project == directory}


def _load_answers() -> list[_Answer]:
    """Return the stored answers, or none if the file cannot be read."""
    try:
        return msgspec.convert(json.loads(get_permissions_path().read_bytes()), _PermissionsFile).answers
    except (OSError, ValueError, RecursionError, msgspec.ValidationError):
        return []
