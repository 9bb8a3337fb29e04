"""Deletes the cached data of deleted files and projects, and manages temporary caches."""

import os
import tempfile
import threading
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock

from matchlight.memory import storage

_TEMPORARY_PREFIX = "matchlight-"
_TEMPORARY_LOCK_NAME = "matchlight-cache.lock"
_TIMEOUT_SECONDS = 2.0


class FileLocation(NamedTuple):
    """A real path with its mount point, which distinguishes a deleted file from one on an unmounted drive."""

    path: str
    mount_point: str

    @classmethod
    def from_path(cls, path: Path) -> Self:
        real_path = Path(os.path.realpath(path))
        return cls(str(real_path), _find_mount_point(real_path))

    def is_deleted(self) -> bool:
        """Return whether the file is missing while its drive is still mounted."""
        try:
            Path(self.path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return bool(self.mount_point) and _find_mount_point(Path(self.path)) == self.mount_point
        except OSError:  # permission is denied, or a file server is unreachable
            pass
        return False


def _find_mount_point(path: Path) -> str:
    # On Windows, `ismount` is true for any drive letter, even one without a drive.
    mounts = (parent for parent in (path, *path.parents) if os.path.ismount(parent) and os.path.isdir(parent))  # noqa: PTH112
    return str(next(mounts, ""))


class TemporaryCache:
    """A temporary directory that replaces the cache while that is not writable.

    Its lock is released when the process exits, so an unlocked directory was left behind by a crash.
    """

    def __init__(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX))
        self._lock = FileLock(self.directory / _TEMPORARY_LOCK_NAME, thread_local=False)
        self._lock.acquire()

    def remove(self) -> None:
        self._lock.release()
        _remove_temporary_cache(self.directory)


def remove_abandoned_caches() -> None:
    """Delete the `TemporaryCache` directories that no running process has locked."""
    with suppress(OSError):
        for directory in Path(tempfile.gettempdir()).glob(f"{_TEMPORARY_PREFIX}*"):
            with suppress(OSError):  # locked, or owned by another user
                if not directory.is_symlink() and _is_abandoned(directory):
                    _remove_temporary_cache(directory)


def _is_abandoned(directory: Path) -> bool:
    if (directory / _TEMPORARY_LOCK_NAME).is_file():
        with FileLock(directory / _TEMPORARY_LOCK_NAME, timeout=0):
            return True
    # Releasing a lock may delete its file, while a mapped array file could not be deleted.
    return any(map(storage.list_stored_files, storage.list_memory_directories(directory)))


def _remove_temporary_cache(directory: Path) -> None:
    for memory_directory in storage.list_memory_directories(directory):
        storage.remove_memory(memory_directory)
    with suppress(OSError):
        (directory / _TEMPORARY_LOCK_NAME).unlink()
    storage.remove_if_empty(directory)


def purge_deleted(open_projects: Container[str] = ()) -> None:
    """Delete abandoned temporary caches, and the cached memories that have expired or whose files were deleted.

    `open_projects` are exempt, because they track their own files. Each memory is checked in its own thread, with a
    timeout, so an unreachable file server blocks nothing else.
    """
    threads = [threading.Thread(target=remove_abandoned_caches, daemon=True)]
    for directory in storage.list_memory_directories(storage.get_memories_directory()):
        if directory.name != storage.POOL_NAME:
            threads.append(threading.Thread(target=_purge_memory, args=(directory, open_projects), daemon=True))
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    for thread in threads:
        thread.join(deadline - time.monotonic())
    storage.remove_unreferenced_shared_files(storage.get_memories_directory())


def _purge_memory(directory: Path, open_projects: Container[str]) -> None:
    # Probe the drives without holding the lock. A process that holds it is already updating this memory.
    file_sizes = _get_file_sizes(directory)
    required_names = _find_required_files(directory, open_projects)
    if file_sizes.keys() - required_names:
        with suppress(OSError), FileLock(directory / storage.LOCK_NAME, timeout=0):
            if _get_file_sizes(directory) != file_sizes:
                return
            if required_names:
                storage.remove_files_except(directory, required_names)
            else:
                storage.remove_memory(directory)


def _get_file_sizes(directory: Path) -> dict[str, int]:
    return {path.name: storage.sum_file_sizes([path]) for path in storage.list_stored_files(directory)}


def _find_required_files(directory: Path, open_projects: Container[str]) -> set[str]:
    """Return the names of the files to keep in `directory`, which are none if the memory is outdated or corrupt."""
    try:
        manifest = storage.read_manifest(directory)
        is_outdated = manifest["name"] not in open_projects and (
            time.time() > (manifest["expires"] or float("inf"))
            or any(FileLocation(*location).is_deleted() for location in manifest["places"])
        )
        return set() if is_outdated else storage.get_private_file_names(manifest)
    except PermissionError:  # on Windows, while the manifest is being replaced
        return set(_get_file_sizes(directory))
    except storage.CORRUPTION_ERRORS:
        return set()
