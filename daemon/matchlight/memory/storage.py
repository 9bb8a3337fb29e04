"""Lists and deletes cache files. They are identified by name patterns, and no other file is ever modified."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from matchlight.core.home import get_cache_directory

MANIFEST_NAME = "manifest.json"
LOCK_NAME = "lock"
POOL_NAME = "0" * 16
"""The directory of the shared parts. It has no manifest: the manifests of the memories reference its files."""
CORRUPTION_ERRORS = (OSError, ValueError, KeyError, TypeError)
"""The exceptions that reading a corrupt cache may raise."""

_DIRECTORY_NAME = re.compile(r"[0-9a-f]{16}")
_FILE_NAME = re.compile(r"(?:[0-9a-f]{16}|manifest\.json)(?:\.[0-9a-f]{8}\.partial)?")
_TRANSLATION_CACHE_NAME = re.compile(r"\w+-[0-9a-f]{16}\.sqlite(?:-journal)?")


class CachedMemory(NamedTuple):
    """One memory in the cache, with its size in bytes and the Unix time of its last use."""

    directory: Path
    description: str
    size: int
    last_used: float


def get_memories_directory() -> Path:
    return get_cache_directory() / "memories"


def list_memory_directories(parent: Path) -> list[Path]:
    return [path for path in _list_matching(parent, _DIRECTORY_NAME) if path.is_dir()]


def list_stored_files(directory: Path) -> list[Path]:
    """Return the cache files in one memory's `directory`, except the lock."""
    return _list_matching(directory, _FILE_NAME)


def list_translation_files() -> list[Path]:
    return _list_matching(get_cache_directory() / "translations", _TRANSLATION_CACHE_NAME)


def read_manifest(directory: Path) -> dict[str, Any]:
    return dict(json.loads((directory / MANIFEST_NAME).read_bytes()))


def get_private_file_names(manifest: dict[str, Any]) -> set[str]:
    """Return the names of the files that `manifest` references in its own directory, including itself."""
    return {MANIFEST_NAME, *_get_array_file_names(manifest["own"])}


def get_shared_file_names(manifest: dict[str, Any]) -> set[str]:
    """Return the names of the files that `manifest` references in the pool."""
    return _get_array_file_names(manifest["shared"])


def _get_array_file_names(part: dict[str, Any]) -> set[str]:
    return {entry["file"] for entry in [part["file_units"], *part["indexes"]] if entry}


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold the inter-process lock of `directory`. If it cannot be created, proceed: no other process can write
    either.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(directory / LOCK_NAME))
        yield


def sum_file_sizes(files: Iterable[Path]) -> int:
    size = 0
    for path in files:
        with suppress(OSError):  # another process may be replacing it
            size += path.stat().st_size
    return size


def list_cached_memories() -> list[CachedMemory]:
    """Return the cached memories, most recently used first. A shared file counts towards the first that references
    it.
    """
    pool, entries = get_memories_directory() / POOL_NAME, []
    for directory in list_memory_directories(get_memories_directory()):
        description, last_used, shared_names = "(unfinished)", 0.0, set[str]()
        with suppress(*CORRUPTION_ERRORS):
            last_used = 0.0 if directory == pool else directory.stat().st_mtime
            manifest = read_manifest(directory)
            description = f"{manifest['name']} ({' to '.join(manifest['languages'])}, {manifest['units']:,} units)"
            last_used, shared_names = (directory / MANIFEST_NAME).stat().st_mtime, get_shared_file_names(manifest)
        files = {*list_stored_files(directory), *(pool / name for name in shared_names)}
        entries.append((CachedMemory(directory, description, 0, last_used), files))
    memories, counted = [], set[Path]()
    for cached, files in sorted(entries, key=lambda entry: -entry[0].last_used):
        if uncounted := files - counted:
            memories.append(cached._replace(size=sum_file_sizes(uncounted)))
        counted |= files
    return memories


def evict_to_limit(size_limit: int, keep: Path) -> None:
    """Delete the least recently used memories, except the directory `keep`, until the cache fits `size_limit` bytes."""
    memories = list_cached_memories()
    excess = sum(cached.size for cached in memories) + sum_file_sizes(list_translation_files()) - size_limit
    for cached in reversed(memories):
        if excess > 0 and cached.directory not in (keep, keep.with_name(POOL_NAME)):
            remove_memory(cached.directory)
            excess -= cached.size
    remove_unreferenced_shared_files(get_memories_directory())


def clear_cache(*, translations: bool) -> None:
    """Delete all cached memories and, if `translations` is set, the cached machine translations."""
    for directory in list_memory_directories(get_memories_directory()):
        remove_memory(directory)
    if translations:
        _unlink_files(list_translation_files())
        remove_if_empty(get_cache_directory() / "translations", get_memories_directory(), get_cache_directory())


def remove_memory(directory: Path) -> None:
    """Delete a memory's directory. The manifest is deleted last, so that it identifies any file that remains."""
    remove_files_except(directory, {MANIFEST_NAME})
    if all(path.name == MANIFEST_NAME for path in list_stored_files(directory)):
        _unlink_files([directory / MANIFEST_NAME, directory / LOCK_NAME])
        remove_if_empty(directory)


def remove_unreferenced_shared_files(parent: Path) -> None:
    """Delete the pool's files that no manifest references. If the pool is locked, its writer does this afterwards."""
    pool, referenced = parent / POOL_NAME, set[str]()
    if pool.is_symlink() or not list_stored_files(pool):
        return
    with suppress(OSError), FileLock(pool / LOCK_NAME, timeout=0):
        for directory in list_memory_directories(parent):
            # Any other error, such as while Windows replaces a manifest, defers the cleanup to the next call.
            with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
                referenced |= get_shared_file_names(read_manifest(directory))
        remove_files_except(pool, referenced)


def remove_files_except(directory: Path, retained_names: Container[str]) -> None:
    _unlink_files(path for path in list_stored_files(directory) if path.name not in retained_names)


def remove_if_empty(*directories: Path) -> None:
    for directory in directories:
        with suppress(OSError):
            if not directory.is_symlink():
                directory.rmdir()


def _unlink_files(files: Iterable[Path]) -> None:
    for path in files:
        with suppress(OSError):  # Windows cannot delete a mapped file, so a later call retries
            path.unlink()


def _list_matching(directory: Path, pattern: re.Pattern[str]) -> list[Path]:
    """Return the entries of `directory` that match `pattern`, except symbolic links, which Matchlight never creates."""
    try:
        return [path for path in directory.iterdir() if pattern.fullmatch(path.name) and not path.is_symlink()]
    except OSError:
        return []
