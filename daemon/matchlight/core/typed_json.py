"""Reads and writes JSON that is validated against a type: requests, and a project's small state files."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError

Key = TypeVar("Key")
Value = TypeVar("Value")


def parse_json(text: str | bytes) -> Any:
    # msgspec's parser rejects the lone surrogates that Java strings may contain.
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MatchlightError(f"The request is not JSON in UTF-8: {error}.") from None


def convert_request(request: object, request_type: Any, *, strict: bool = True) -> Any:
    """Convert the parsed `request` to `request_type`, ignoring unknown fields, or raise `MatchlightError`.

    If `strict` is false, 1 and "true" are accepted as true.
    """
    try:
        return msgspec.convert(request, request_type, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MatchlightError(f"The request is not valid: {error}.") from None


def load_state(path: Path, state_type: type[dict[Key, Value]]) -> dict[Key, Value]:
    """Return the mapping that `save_state` wrote to `path`, or an empty one if the file is missing or malformed."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=state_type)
    except (OSError, ValueError, msgspec.DecodeError):
        return {}


def save_state(path: Path, state: object, description: str) -> None:
    """Write `state` as JSON that only the user can read. `description` names it in the error message."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, msgspec.json.encode(state), private=True)
    except OSError as error:
        raise MatchlightError(f"{description} cannot be saved in {path.parent}: {error.strerror}.") from error
