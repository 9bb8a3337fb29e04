"""Reads the files that have changed since they were learned, and encodes their new units."""

import time
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import find_sorted
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback
from matchlight.formats.files import PROJECT_MEMORY_NAME, UnreadableFileError, get_file_stamp
from matchlight.formats.memories import open_memory
from matchlight.formats.reader import CREATOR, MemoryReader
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.origins import FileInventory, FileInventoryBuilder
from matchlight.memory.paragraph_pairing import find_pairing_corrections
from matchlight.memory.storage import sum_file_sizes
from matchlight.memory.units import Unit, Units, compute_digest
from matchlight.text.languages import LanguagePair

_MAX_REVISED_UNITS = 100
"""A save of the project's memory that withdraws more units than this is a deletion rather than a revision."""
_SAVE_GRACE_SECONDS = 30
"""How long a file that appears to be partly written keeps its previous units."""


class FileState(NamedTuple):
    """A file as it was last read. The manifest stores these fields as a list, in this order."""

    path: str
    stamp: str
    problems: list[str]
    expires_at: float | None = None
    """The Unix time until which a partly written file keeps the units that it no longer contains."""
    has_omitted_translations: bool = False
    """Whether OmegaT may offer matches from the file that were not learned."""

    def is_current(self, path: Path) -> bool:
        has_expired = self.expires_at is not None and not 0 < self.expires_at - time.time() <= _SAVE_GRACE_SECONDS
        return (self.path, self.stamp) == (str(path), get_file_stamp(path)) and not has_expired


class FileScan:
    """One pass over the files, which reads only those that changed. Units in `stored_digests` are not encoded again."""

    def __init__(
        self,
        previous: Mapping[str, tuple[FileState, FileInventory]],
        stored_digests: list[np.ndarray],
        languages: LanguagePair,
        segment_sentences: bool,
    ) -> None:
        self.languages, self.segment_sentences = languages, segment_sentences
        self.previous = previous
        """The state and the inventory of each file when it was last learned, by path."""
        self.known_digests = {digest for digests in stored_digests for digest in digests.tolist()}
        self.states: list[FileState] = []
        self.inventories: list[FileInventory] = []
        self._sentence_digests, self._paragraph_ids = array("Q"), array("I")
        """Each new unit that is one of several sentences of a paragraph, and that paragraph's number, from 1."""
        self._paragraph_count = 0

    def read_new_units(self, files: Sequence[Path], progress: ProgressCallback) -> Units:
        """Return the units of `files` that are not stored yet, and record each file's state and inventory."""
        parts = [Units.encode([])]
        for file_index, path in enumerate(files):
            state, inventory = self.previous.get(str(path), (None, FileInventory()))
            if state is None or not state.is_current(path):
                state, inventory, units = self._read_file(path, _create_file_progress(progress, file_index, len(files)))
                parts += units
            self.states.append(state)
            self.inventories.append(inventory)
        return Units.concatenate(parts)

    def correct_pairing(self, units: Units, stem_lexicon: CombinedLexicon) -> Units:
        """Return the new `units` with their paragraphs' sentences paired by content, and update the inventories."""
        if not self._sentence_digests:
            return units
        digests, first_indices = np.unique(self._sentence_digests, return_index=True)
        paragraph_ids = np.append(np.array(self._paragraph_ids, np.int64)[first_indices], 0)[
            find_sorted(digests, units.digests)
        ]
        corrections = find_pairing_corrections(units, paragraph_ids, stem_lexicon, self.languages)
        if not corrections:
            return units
        new_digests = {digest: compute_digest(pair) for digest, pair in corrections.items()}
        wrong_digests = np.fromiter(corrections, np.uint64)
        for index, inventory in enumerate(self.inventories):
            if np.isin(wrong_digests, inventory.digests).any():
                self.inventories[index] = inventory.replace_digests(new_digests)
                self.states[index] = self.states[index]._replace(has_omitted_translations=True)
        new_pairs = (
            pair for pair in dict.fromkeys(corrections.values()) if compute_digest(pair) not in self.known_digests
        )
        return Units.concatenate([units.select(~np.isin(units.digests, wrong_digests)), Units.encode(new_pairs)])

    def has_deletion(self) -> bool:
        """Return whether a file was removed or lost units, other than a few revised translations."""
        inventory_by_path = {
            state.path: inventory for state, inventory in zip(self.states, self.inventories, strict=True)
        }
        stamps = {state.path: state.stamp for state in self.states}
        for path, (state, previous_inventory) in self.previous.items():
            if state.stamp != stamps.get(path) or state.expires_at:
                current_digests = inventory_by_path.get(path, FileInventory()).digests
                max_revised = (
                    _MAX_REVISED_UNITS if Path(path).name == PROJECT_MEMORY_NAME and len(current_digests) else 0
                )
                if len(np.setdiff1d(previous_inventory.digests, current_digests)) > max_revised:
                    return True
        return False

    def _read_file(
        self, path: Path, report_count: Callable[[int], None]
    ) -> tuple[FileState, FileInventory, list[Units]]:
        """Return the state, the inventory and the new units of `path`. A rejected file gives no units, even if partly
        read.
        """
        state, builder, new_digests = FileState(str(path), get_file_stamp(path), []), FileInventoryBuilder(), set[int]()

        def iter_new_units(reader: MemoryReader) -> Iterator[Unit]:
            for pairs in reader.iter_paragraphs(self.segment_sentences):
                if reader.attribution.author == CREATOR:
                    reader.has_omitted_translations = True
                    continue
                self._paragraph_count += len(pairs) > 1
                for pair in pairs:
                    if len(builder) % 2000 == 0:
                        report_count(len(builder))
                    builder.add(digest := compute_digest(pair), reader.attribution)
                    if digest not in self.known_digests and digest not in new_digests:
                        new_digests.add(digest)
                        if len(pairs) > 1:
                            self._sentence_digests.append(digest)
                            self._paragraph_ids.append(self._paragraph_count)
                        yield pair

        try:
            reader = open_memory(path, self.languages)
            units = [Units.encode(iter_new_units(reader))]
            state.problems.extend(reader.damage_messages)
            self.known_digests |= new_digests
            state = state._replace(has_omitted_translations=reader.has_omitted_translations)
            inventory, is_incomplete = builder.build(), reader.truncated
        except MatchlightError as error:
            state = state._replace(problems=[str(error)], has_omitted_translations=True)
            units, inventory = [], FileInventory()
            is_incomplete = isinstance(error, UnreadableFileError) or not sum_file_sizes([path])
        if is_incomplete and (deadline := self._get_grace_deadline(path, inventory.digests)) > time.time():
            return state._replace(expires_at=deadline), self.previous[str(path)][1].merge(inventory), units
        return state, inventory, units

    def _get_grace_deadline(self, path: Path, digests: np.ndarray) -> float:
        """Return the Unix time until which the incomplete file `path` counts as a save in progress, or 0.

        It must have been modified recently, and at least half of its `digests` must be from its previous version.
        """
        state, previous_inventory = self.previous.get(str(path), (None, FileInventory()))
        if (
            state is None
            or not len(previous_inventory.digests)
            or 2 * np.isin(digests, previous_inventory.digests).sum() < len(digests)
        ):
            return 0
        with suppress(OSError):
            return min(min(path.stat().st_mtime, time.time()) + _SAVE_GRACE_SECONDS, state.expires_at or float("inf"))
        return 0


def _create_file_progress(progress: ProgressCallback, file_index: int, file_count: int) -> Callable[[int], None]:
    # A file's unit count is unknown in advance, so its progress approaches 1 asymptotically.
    return lambda unit_count: progress("Reading", (file_index + unit_count / (unit_count + 50_000)) / file_count)
