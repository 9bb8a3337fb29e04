"""Atomic file writes: a reader, also after a crash, sees either the old content or the new."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

RETRY_TIMEOUT_SECONDS = 1.0

Result = TypeVar("Result")


@contextmanager
def open_atomic(
    path: Path,
    *,
    private: bool = False,
    durable: bool = True,
    spare_path: Path | None = None,
    copy_fallback: bool = False,
) -> Iterator[BinaryIO]:
    """Yield a temporary file that replaces `path` if the block exits without an exception.

    - `private`: only the owner can read the file.
    - `durable`: call fsync. Without it, a power failure may corrupt the file.
    - `spare_path`: overwrite and rename this existing file, which needs no new space on a full disk.
    - `copy_fallback`: see `move_file`.
    """
    temporary_path = spare_path or path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")

    def open_without_truncating(name: str, flags: int) -> int:
        return os.open(name, flags & ~os.O_TRUNC, 0o600 if private else 0o666)

    try:
        with open(temporary_path, "wb" if spare_path else "xb", opener=open_without_truncating) as file:  # noqa: PTH123
            if spare_path and private:
                temporary_path.chmod(0o600)
            yield file
            if spare_path:
                file.truncate()
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move_file(temporary_path, path, copy_fallback=copy_fallback)
    finally:
        if not spare_path:
            temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    with open_atomic(path, private=private) as file:
        file.write(content)


def write_new_file(path: Path, content: bytes) -> None:
    """Write `content` atomically to `path`. Raise `FileExistsError` if `path` exists."""
    path.touch(exist_ok=False)
    try:
        write_atomically(path, content)
    except BaseException:
        path.unlink()
        raise


def move_file(source: Path, target: Path, *, copy_fallback: bool = False) -> None:
    """Rename `source` to `target`, replacing it.

    On Windows this fails while another program, such as a virus scanner, has either file open. If the retries time out
    and `copy_fallback` is set, copy the content instead, which is not atomic, and then delete `source` or, failing
    that, truncate it.
    """
    try:
        retry_on_permission_error(lambda: source.replace(target))
    except PermissionError:
        if not (copy_fallback and sys.platform == "win32"):
            raise
        target.write_bytes(source.read_bytes())
        try:
            source.unlink()
        except PermissionError:
            source.write_bytes(b"")


def retry_on_permission_error(operation: Callable[[], Result]) -> Result:
    """Call `operation`. On Windows, retry on `PermissionError` for `RETRY_TIMEOUT_SECONDS`, then re-raise.

    Windows raises that error for a file that is open or is being replaced.
    """
    deadline = time.monotonic() + RETRY_TIMEOUT_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
