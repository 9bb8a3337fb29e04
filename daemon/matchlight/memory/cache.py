"""The on-disk cache of learned memories, which lets a project reopen without training. See docs/cache.md."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from xxhash import xxh3_64_hexdigest

from matchlight.core.atomic import write_atomically
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.core.version import __version__
from matchlight.memory.array_files import read_arrays, write_arrays
from matchlight.memory.cleanup import FileLocation, purge_deleted
from matchlight.memory.file_scan import FileState
from matchlight.memory.learned_files import FileProblem, FileUnits, LearnedFiles, LearnedMemory, SharedPart
from matchlight.memory.memory import Memory
from matchlight.memory.storage import (
    CORRUPTION_ERRORS,
    MANIFEST_NAME,
    POOL_NAME,
    evict_to_limit,
    get_memories_directory,
    get_private_file_names,
    get_shared_file_names,
    list_memory_directories,
    lock_directory,
    read_manifest,
    remove_files_except,
    remove_unreferenced_shared_files,
)
from matchlight.memory.unit_index import UnitIndex
from matchlight.text.languages import LanguagePair

__all__ = ["FileProblem", "MemoryCache"]

_FORMAT = f"{__version__} 21"
"""A cache in another format is relearned. Increment this when tokens, links, indexes or their field names change."""


class MemoryCache:
    """The cache of the memory that `key` and `languages` identify.

    If `size_limit` is given, in bytes, each write evicts the least recently used memories until the whole cache fits.
    `segment_sentences` is whether paragraph units are split into sentences.
    """

    def __init__(
        self,
        key: str,
        languages: LanguagePair,
        cache_directory: Path | None = None,
        size_limit: int | None = None,
        *,
        segment_sentences: bool = True,
    ) -> None:
        self.key, self.languages, self.size_limit = key, languages, size_limit
        self.segment_sentences = segment_sentences
        self.expires_at: float | None = None
        """The Unix time at which the last loaded memory must be refreshed, even if no file changes."""
        self.files: list[FileState] = []
        """The file states of the last loaded memory."""
        directory_name = xxh3_64_hexdigest(json.dumps([key, *languages]).encode())
        self.directory = (cache_directory or get_memories_directory()) / directory_name
        self._pool_directory = self.directory.with_name(POOL_NAME)
        self._entries_by_index = WeakKeyDictionary[UnitIndex, dict[str, Any]]()
        """The manifest entries of loaded indexes. The keys are weak, because Windows cannot delete a mapped file."""

    def is_current(self, files: Sequence[Path]) -> bool:
        """Return whether the cache is complete and was learned from exactly `files`, in their present state."""
        try:
            manifest = self._read_compatible_manifest(self.directory)
            states = [FileState(*state) for state in manifest["files"]]
            stored_paths = [
                *map(self.directory.joinpath, get_private_file_names(manifest)),
                *map(self._pool_directory.joinpath, get_shared_file_names(manifest)),
            ]
            is_complete = all(path.exists() for path in stored_paths)
            return is_complete and len(states) == len(files) and all(map(FileState.is_current, states, files))
        except CORRUPTION_ERRORS:
            return False

    def update(self, files: Sequence[Path], progress: ProgressCallback = ignore_progress) -> None:
        """Learn the changes in `files`, and write the result to the cache."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._write(self._refresh(self._read() or LearnedMemory(), files, progress))

    def load(self, memory: Memory) -> list[FileProblem]:
        """Load the cached units, if any, into `memory`, and return the problems of their files."""
        stored = self._read()
        if stored is None:
            return []
        memory.replace_stored(stored.snapshot, stored.origins)
        self.expires_at, self.files = stored.expires_at, stored.files
        # On Windows, the files that `memory` had mapped until now could not be deleted earlier.
        with lock_directory(self.directory), suppress(*CORRUPTION_ERRORS):
            remove_files_except(self.directory, get_private_file_names(self._read_compatible_manifest(self.directory)))
        remove_unreferenced_shared_files(self.directory.parent)
        return stored.problems

    def open(
        self, files: Sequence[Path], progress: ProgressCallback = ignore_progress
    ) -> tuple[Memory, list[FileProblem]]:
        """Return a memory that is up to date with `files`, and their problems, even if the cache cannot be written."""
        learned = self._read() or LearnedMemory()
        if not self.is_current(files):
            learned = self._refresh(learned, files, progress)
            with suppress(OSError):
                self._write(learned)
        purge_deleted()
        memory = Memory()
        memory.replace_stored(learned.snapshot, learned.origins)
        return memory, learned.problems

    def _refresh(self, previous: LearnedMemory, files: Sequence[Path], progress: ProgressCallback) -> LearnedMemory:
        return previous.refresh(files, self.languages, progress, self.segment_sentences, self._find_shared)

    def _find_shared(self, checksum: str) -> Iterator[LearnedFiles]:
        """Yield the shared parts that any project has learned from a file with `checksum`."""
        for directory in list_memory_directories(self.directory.parent):
            with suppress(*CORRUPTION_ERRORS):
                manifest = self._read_compatible_manifest(directory)
                if manifest["languages"] == list(self.languages) and manifest["shared"]["content"] == checksum:
                    yield self._read_part(self._pool_directory, manifest["shared"], manifest["files"])

    def _read_compatible_manifest(self, directory: Path) -> dict[str, Any]:
        manifest = read_manifest(directory)
        if (manifest["format"], manifest["sentences"]) != (_FORMAT, self.segment_sentences):
            raise ValueError(f"the manifest in {directory} has another format or segmentation")
        return manifest

    def _read(self) -> LearnedMemory | None:
        """Return the cached memory, or None. A corrupt or incompatible cache is deleted, so that it is relearned."""
        if not (self.directory / MANIFEST_NAME).exists():
            return None
        with lock_directory(self.directory):
            try:
                manifest = self._read_compatible_manifest(self.directory)
                private = self._read_part(self.directory, manifest["own"], manifest["files"])
                shared = self._read_part(self._pool_directory, shared_entry := manifest["shared"], manifest["files"])
                paths = [FileState(*state).path for state in manifest["files"]]
                learned = LearnedMemory(
                    paths, private, SharedPart(shared, shared_entry["content"], shared_entry["size"])
                )
            except CORRUPTION_ERRORS:
                remove_files_except(self.directory, ())
                return None
        with suppress(OSError):
            os.utime(self.directory / MANIFEST_NAME)  # the mtime orders memories for eviction
        return learned

    def _read_part(self, directory: Path, part: dict[str, Any], files: list[list[Any]]) -> LearnedFiles:
        if not part["files"]:
            return LearnedFiles()
        indexes = [read_arrays(directory, entry, UnitIndex) for entry in part["indexes"]]
        self._entries_by_index.update(zip(indexes, part["indexes"], strict=True))
        states = [FileState(*state) for file_index, state in enumerate(files) if file_index in part["files"]]
        return LearnedFiles(states, indexes, read_arrays(directory, part["file_units"], FileUnits))

    def _write(self, learned: LearnedMemory) -> None:
        """Write the array files and then the manifest, and delete the files that are no longer referenced."""
        origins = [Path(file.path) for file in learned.files]
        if os.path.isabs(self.key) and os.path.exists(self.key):  # noqa: PTH110, PTH117 (`key` may not be a path)
            origins.append(Path(self.key))
        manifest: dict[str, Any] = {
            "format": _FORMAT,
            "name": self.key,
            "languages": self.languages,
            "units": learned.snapshot.unit_count,
            "sentences": self.segment_sentences,
            "places": [*map(FileLocation.from_path, origins)],
            "expires": learned.expires_at,
            "files": learned.files,
        }
        shared = learned.shared
        directories = [self.directory, self._pool_directory] if shared.learned.files else [self.directory]
        with ExitStack() as locks:
            # The pool's lock keeps other processes from deleting new shared files before the manifest names them.
            for directory in directories:
                directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                locks.enter_context(lock_directory(directory))
            shared_entry = self._write_part(self._pool_directory, shared.learned, learned.paths)
            manifest["own"] = self._write_part(self.directory, learned.private, learned.paths)
            manifest["shared"] = shared_entry | {"content": shared.checksum, "size": shared.size}
            write_atomically(self.directory / MANIFEST_NAME, json.dumps(manifest).encode())
            remove_files_except(self.directory, get_private_file_names(manifest))
        remove_unreferenced_shared_files(self.directory.parent)
        if self.size_limit is not None:
            evict_to_limit(self.size_limit, keep=self.directory)

    def _write_part(self, directory: Path, learned: LearnedFiles, paths: Sequence[str]) -> dict[str, Any]:
        """Write the arrays of `learned` that are not yet in `directory`, and return the part's manifest entry."""
        if not learned.files:
            return {"files": [], "indexes": [], "file_units": None}
        indexes = [
            entry
            if (entry := self._entries_by_index.get(index)) and (directory / entry["file"]).exists()
            else write_arrays(directory, index)
            for index in learned.indexes
        ]
        part_paths = {file.path for file in learned.files}
        file_indices = [file_index for file_index, path in enumerate(paths) if path in part_paths]
        return {"files": file_indices, "indexes": indexes, "file_units": write_arrays(directory, learned.file_units)}
