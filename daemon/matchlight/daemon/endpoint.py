"""The owner-only file with the daemon's port and secrets, and the lock that allows only one daemon."""

import contextlib
import hmac
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock

from matchlight.core.atomic import move_file, open_atomic
from matchlight.core.home import get_state_directory


@dataclass(frozen=True)
class Endpoint:
    """The content of endpoint.json. `token` authenticates clients, and `secret` authenticates the daemon."""

    version: str
    pid: int
    port: int
    token: str
    secret: str


def get_endpoint_path() -> Path:
    return get_state_directory() / "endpoint.json"


def create_daemon_lock() -> BaseFileLock:
    """Return the lock that the running daemon holds. The system releases it however that process exits."""
    get_state_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(get_state_directory() / "daemon.lock", mode=0o600)


def compute_proof(secret: str, nonce: str) -> str:
    """Return the hex HMAC-SHA256 of `nonce` under `secret`, which only a reader of the endpoint file can compute."""
    return hmac.new(secret.encode(), nonce.encode(errors="replace"), "sha256").hexdigest()


def read_endpoint() -> Endpoint | None:
    """Return the published endpoint, or None if its file is missing or malformed."""
    try:
        return msgspec.json.decode(get_endpoint_path().read_bytes(), type=Endpoint)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def publish_endpoint(endpoint: Endpoint) -> None:
    """Write `endpoint` over the previous daemon's withdrawn file, which needs no new space on a full disk."""
    with open_atomic(
        get_endpoint_path(), private=True, durable=False, spare_path=_get_withdrawn_path(), copy_fallback=True
    ) as file:
        file.write(msgspec.json.encode(endpoint))


def withdraw_endpoint() -> None:
    """Rename the endpoint file, so that clients no longer find it. The caller must hold the daemon lock."""
    with contextlib.suppress(FileNotFoundError):
        move_file(get_endpoint_path(), _get_withdrawn_path(), copy_fallback=True)


def _get_withdrawn_path() -> Path:
    return get_state_directory() / "endpoint.old"
