"""Records which units each file contains, with the author and the time of their last change.

This data is stored per file and not in the indexes, so that removing a file also removes its authors' names.
"""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted, mark_run_starts
from matchlight.formats.reader import MAX_AUTHOR_LENGTH, Attribution


class FileInventory(NamedTuple):
    """The distinct units of one file, sorted by digest."""

    digests: np.ndarray = np.zeros(0, np.uint64)
    timestamps: np.ndarray = np.zeros(0, np.uint32)
    author_offsets: np.ndarray = np.zeros(0, np.uint32)
    """The offset of each unit's author in `author_names`."""
    author_names: np.ndarray = np.zeros(0, np.uint8)
    """The file's authors in UTF-8, each followed by a zero byte."""

    @classmethod
    def from_entries(
        cls, digests: np.ndarray, timestamps: np.ndarray, author_offsets: np.ndarray, author_names: np.ndarray
    ) -> Self:
        """Sort and deduplicate a file's entries. A repeated unit gets the attribution of its latest entry."""
        order = np.lexsort((~timestamps, digests))
        order = order[mark_run_starts(digests[order])]
        return cls(digests[order], timestamps[order], author_offsets[order], author_names)

    def merge(self, other: Self) -> Self:
        shifted = other._replace(author_offsets=other.author_offsets + np.uint32(len(self.author_names)))
        return self.from_entries(*map(np.concatenate, zip(self, shifted, strict=True)))

    def replace_digests(self, replacements: Mapping[int, int]) -> Self:
        """Return this inventory with each key of `replacements` replaced by its value."""
        digests = np.array([replacements.get(digest, digest) for digest in self.digests.tolist()], np.uint64)
        return self.from_entries(digests, self.timestamps, self.author_offsets, self.author_names)

    def get_attribution(self, row: int) -> Attribution:
        name = self.author_names[self.author_offsets[row] :][: 4 * MAX_AUTHOR_LENGTH].tobytes().partition(b"\0")[0]
        return Attribution(name.decode(errors="replace"), int(self.timestamps[row]))


class FileInventoryBuilder:
    """Collects a file's entries while it is read, in 16 bytes each."""

    def __init__(self) -> None:
        self._digests, self._timestamps, self._author_offsets = array("Q"), array("I"), array("I")
        self._author_names, self._offset_by_author = bytearray(), dict[str, int]()

    def __len__(self) -> int:
        return len(self._digests)

    def add(self, digest: int, attribution: Attribution) -> None:
        if attribution.author not in self._offset_by_author:
            self._offset_by_author[attribution.author] = len(self._author_names)
            self._author_names += attribution.author.encode(errors="replace") + b"\0"
        self._digests.append(digest)
        self._timestamps.append(attribution.timestamp)
        self._author_offsets.append(self._offset_by_author[attribution.author])

    def build(self) -> FileInventory:
        columns = self._digests, self._timestamps, self._author_offsets, self._author_names
        return FileInventory.from_entries(
            *(np.array(column, empty.dtype) for column, empty in zip(columns, FileInventory(), strict=True))
        )


@dataclass(frozen=True)
class FileInventories:
    """The `FileInventory` of each of several files, as one row per file."""

    digests: RaggedArray
    timestamps: RaggedArray
    author_offsets: RaggedArray
    author_names: RaggedArray

    @classmethod
    def from_files(cls, files: Sequence[FileInventory] = ()) -> Self:
        columns = zip(FileInventory(), *files, strict=True)
        return cls(
            *(RaggedArray.from_lengths([*map(len, rows)], np.concatenate([empty, *rows])) for empty, *rows in columns)
        )

    def __getitem__(self, file_index: int) -> FileInventory:
        return FileInventory(
            self.digests[file_index],
            self.timestamps[file_index],
            self.author_offsets[file_index],
            self.author_names[file_index],
        )


@dataclass(frozen=True)
class Origins:
    """Finds the file and the attribution of a unit."""

    files: Sequence[tuple[str, FileInventory]] = ()
    """Each file's path and inventory."""

    def find(self, digests: Sequence[int]) -> dict[int, tuple[str, Attribution]]:
        """Map each of `digests` to the first file that has it and its attribution there. Unsaved commits are
        omitted.
        """
        pending, origins = np.array(digests, np.uint64), {}
        for path, inventory in self.files:
            if not len(pending):
                break
            rows = find_sorted(inventory.digests, pending)
            for index in np.flatnonzero(rows < len(inventory.digests)):
                origins[int(pending[index])] = path, inventory.get_attribution(rows[index])
            pending = pending[rows == len(inventory.digests)]
        return origins
