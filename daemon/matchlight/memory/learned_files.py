"""Learns indexes from a set of files, and updates them incrementally when the files change.

A project's memory has two parts: its largest file, which other projects may share, and all its other files. The shared
part is learned from that file alone, so it leaks nothing to another project that has the same file.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_128

from matchlight.core import limits
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.formats.files import PROJECT_MEMORY_NAME, get_file_stamp
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.file_scan import FileScan, FileState
from matchlight.memory.origins import FileInventories, Origins
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.storage import sum_file_sizes
from matchlight.memory.unit_index import LiveIndex, UnitIndex
from matchlight.memory.units import Units
from matchlight.text.languages import LanguagePair

_MAX_RECENT_UNITS = 5000
"""Up to this many new units go in a separate index, and as many may be withdrawn, without rebuilding the main index."""
_MIN_SHARED_BYTES = 2_000_000
"""A smaller file is fast to learn, and aligns better when it is trained together with the project's other files."""
_EMPTY_SNAPSHOT, _NO_DIGESTS = Snapshot(), np.zeros(0, np.uint64)


class FileProblem(NamedTuple):
    """An error or warning from reading one file."""

    file: str
    message: str

    def describe(self) -> str:
        name = Path(self.file).name
        return self.message if name in self.message else f"{name}: {self.message}"


@dataclass(frozen=True)
class FileUnits:
    inventories: FileInventories
    """The units of each file."""
    live_mask: np.ndarray
    """A mask of the main index's units that are still in some file."""


@dataclass(frozen=True)
class LearnedFiles:
    """The indexes of a set of files: none, a main index, or a main index and an index of recent units."""

    files: list[FileState] = field(default_factory=list)
    indexes: list[UnitIndex] = field(default_factory=list)
    file_units: FileUnits = FileUnits(FileInventories.from_files(), np.zeros(0, bool))

    @cached_property
    def snapshot(self) -> Snapshot:
        main, recent = self.indexes[:1], self.indexes[1:]
        return Snapshot(
            [
                *(LiveIndex.from_index(index, self.file_units.live_mask) for index in main),
                *map(LiveIndex.from_index, recent),
            ]
        )

    def refresh(
        self,
        files: Sequence[Path],
        languages: LanguagePair,
        progress: ProgressCallback,
        segment_sentences: bool = True,
        *,
        shared_snapshot: Snapshot = _EMPTY_SNAPSHOT,
        retired_indexes: Sequence[UnitIndex] = (),
    ) -> "LearnedFiles":
        """Read the `files` that changed, learn their new units, and return the result.

        Units in `shared_snapshot` are omitted. `retired_indexes` belong to a replaced shared part, and supply the units
        that are still needed.
        """
        shared_digests = np.concatenate(
            [_NO_DIGESTS, *(part.index.units.digests[part.live_mask] for part in shared_snapshot.parts)]
        )
        stored_digests = [shared_digests, *(index.units.digests for index in [*self.indexes, *retired_indexes])]
        previous = {file.path: (file, self.file_units.inventories[index]) for index, file in enumerate(self.files)}
        stem_lexicon = CombinedLexicon(
            [*shared_snapshot.stem_lexicon, *(index.counts.stem_lexicon for index in self.indexes)]
        )
        scan = FileScan(previous, stored_digests, languages, segment_sentences)
        units = scan.correct_pairing(scan.read_new_units(files, progress), stem_lexicon)
        states, inventories = scan.states, FileInventories.from_files(scan.inventories)
        has_deletion = scan.has_deletion()
        del scan

        required_digests = np.setdiff1d(inventories.digests.items, shared_digests)
        if len(required_digests) + len(shared_digests) > limits.MAX_MEMORY_UNITS:
            raise MatchlightError(f"The memory has more than {limits.MAX_MEMORY_UNITS:,} units, which is the limit.")
        # Next to a shared part, treat a small main index as recent, to limit the indexes that a request reads.
        main = [index for index in self.indexes[:1] if not shared_snapshot.parts or len(index) > _MAX_RECENT_UNITS]
        live_mask = np.isin(main[0].units.digests, required_digests) if main else np.zeros(0, bool)
        other_indexes = [*self.indexes[len(main) :], *retired_indexes]
        required_digests = (
            np.setdiff1d(required_digests, main[0].units.digests) if main and retired_indexes else required_digests
        )
        units = Units.concatenate(
            [units, *(index.units.select(np.isin(index.units.digests, required_digests)) for index in other_indexes)]
        )
        live_indexes = [
            LiveIndex.from_index(index, live_mask) for index in main if (~live_mask).sum() <= _MAX_RECENT_UNITS
        ]
        prior = Snapshot([*shared_snapshot.parts, *live_indexes])
        units = units.mark_untranslated(prior.word_lexicon, languages)
        units = units.align(
            CombinedLexicon([*shared_snapshot.stem_lexicon, *(index.counts.stem_lexicon for index in main)]), progress
        )

        # An index retains the text of a withdrawn unit, so a deletion forces a rebuild.
        must_rebuild = not live_mask.all() and (has_deletion or len(live_mask) <= _MAX_RECENT_UNITS)
        if live_indexes and len(units) <= _MAX_RECENT_UNITS and live_mask.mean() > 0.7 and not must_rebuild:
            indexes = [*main, UnitIndex.build(units, prior.counts, progress)] if len(units) else main
        else:
            units = Units.concatenate([units, *(index.units.select(live_mask) for index in main)])
            indexes = [UnitIndex.build(units, shared_snapshot.counts, progress)] if len(units) else []
            live_mask = np.ones(len(units), bool)
        return LearnedFiles(states, indexes, FileUnits(inventories, live_mask))


SharedLookup = Callable[[str], Iterable[LearnedFiles]]
"""Finds what has been learned from a file, given its checksum."""


class SharedPart(NamedTuple):
    """What was learned from a project's largest file."""

    learned: LearnedFiles = LearnedFiles()
    """Learned from one file, or empty."""
    checksum: str | None = None
    """The file's checksum, if `learned` has exactly the file's units. Other projects may then reuse it."""
    size: int = 0
    """The file's size in bytes when it was last complete."""


@dataclass(frozen=True)
class LearnedMemory:
    """The private and the shared part of the memory that was learned from `paths`. This is what the cache stores."""

    paths: Sequence[str] = ()
    private: LearnedFiles = field(default_factory=LearnedFiles)
    shared: SharedPart = field(default_factory=SharedPart)

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot([*self.shared.learned.snapshot.parts, *self.private.snapshot.parts])

    @property
    def files(self) -> list[FileState]:
        states = {file.path: file for part in (self.private, self.shared.learned) for file in part.files}
        return [states[path] for path in self.paths]

    @property
    def origins(self) -> Origins:
        parts = self.private, self.shared.learned
        inventories = {
            file.path: part.file_units.inventories[index] for part in parts for index, file in enumerate(part.files)
        }
        return Origins([(path, inventories[path]) for path in self.paths])

    @property
    def problems(self) -> list[FileProblem]:
        return [FileProblem(file.path, message) for file in self.files for message in file.problems]

    @property
    def expires_at(self) -> float | None:
        return min((file.expires_at for file in self.files if file.expires_at), default=None)

    def refresh(
        self,
        files: Sequence[Path],
        languages: LanguagePair,
        progress: ProgressCallback,
        segment_sentences: bool,
        find_shared: SharedLookup,
    ) -> "LearnedMemory":
        """Read the `files` that changed, and learn their new units. Reuse a shared part from `find_shared` if
        possible.
        """
        largest, shared = self._select_shared_file(files), self.shared
        if largest is None:
            shared = SharedPart()
        elif not any(file.is_current(largest) for file in shared.learned.files):
            stamp, checksum = get_file_stamp(largest), _compute_checksum(largest)
            learned = _reuse_shared(largest, stamp, find_shared(checksum) if checksum else [])
            learned = learned or shared.learned.refresh([largest], languages, progress, segment_sentences)
            [state] = learned.files
            is_shareable = (
                not state.expires_at and stamp == get_file_stamp(largest) and bool(learned.file_units.live_mask.all())
            )
            size = max(sum_file_sizes([largest]), shared.size if state.expires_at else 0)
            shared = SharedPart(learned, checksum if is_shareable else None, size)
        private = self.private.refresh(
            [path for path in dict.fromkeys(files) if path != largest],
            languages,
            progress,
            segment_sentences,
            shared_snapshot=shared.learned.snapshot,
            retired_indexes=[] if shared is self.shared else self.shared.learned.indexes,
        )
        return LearnedMemory([*map(str, files)], private, shared)

    def _select_shared_file(self, files: Sequence[Path]) -> Path | None:
        """Return the largest of `files` that may be shared, or None. A file that is being saved keeps its previous
        size.
        """
        previous_sizes = {file.path: self.shared.size for file in self.shared.learned.files}
        sizes = {
            path: max(sum_file_sizes([path]), previous_sizes.get(str(path), 0))
            for path in files
            if path.name != PROJECT_MEMORY_NAME
        }
        return max(
            (path for path, size in sizes.items() if size >= _MIN_SHARED_BYTES), key=sizes.__getitem__, default=None
        )


def _compute_checksum(path: Path) -> str | None:
    """Return the content hash of `path` followed by its suffix, which affects parsing. Return None if it is
    unreadable.
    """
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest() + path.suffix.lower()
    return None


def _reuse_shared(path: Path, stamp: str, candidates: Iterable[LearnedFiles]) -> LearnedFiles | None:
    """Return the first usable one of `candidates`, with its file replaced by `path` and `stamp`, or None."""
    for learned in candidates:
        [state] = learned.files
        # A problem's message contains the file name, so it is valid only for a file of the same name.
        if not state.problems or Path(state.path).name == path.name:
            return replace(learned, files=[state._replace(path=str(path), stamp=stamp)])
    return None
