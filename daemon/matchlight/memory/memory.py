"""A translation memory that accepts commits concurrently with reads."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from matchlight.advice import Match
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.alignment.aligner import align_pairs
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.alignment.passages import is_long_pair
from matchlight.memory.counts import MonolingualModels
from matchlight.memory.origins import Origins
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_index import LiveIndex, UnitIndex
from matchlight.memory.units import Unit, Units, compute_digest
from matchlight.memory.unrevised import UnrevisedSuggestions
from matchlight.text.encoding import encode
from matchlight.text.languages import UNDETERMINED, LanguagePair
from matchlight.text.tokens import tokenize

MATCH_THRESHOLD, MATCH_LIMIT = 0.3, 5
"""The minimum score and the number of the matches that OmegaT shows."""
_MIN_COMMIT_INDEX_SIZE = 48


class _EvidencePart(NamedTuple):
    """A part of the complete snapshot, its unrevised rows, and the part without them."""

    complete: LiveIndex
    unrevised_rows: np.ndarray
    evidence: LiveIndex


class Memory:
    """Holds an immutable `snapshot`, which each update replaces. Readers need no lock."""

    def __init__(self) -> None:
        self.snapshot = Snapshot()
        """The units that are evidence, which are all but the `unrevised` ones."""
        self.complete_snapshot = self.snapshot
        """All units, for fuzzy search."""
        self.unrevised = UnrevisedSuggestions()
        self._evidence_parts: list[_EvidencePart] = []
        self.origins = Origins()
        self._stored_index_count = 0  # later indexes hold commits
        self._withdrawn_digests: set[int] = set()
        self._lock = threading.Lock()

    @classmethod
    def learn(
        cls, units: Iterable[Unit], progress: ProgressCallback = ignore_progress, languages: LanguagePair = UNDETERMINED
    ) -> "Memory":
        """Align and index `units`, without using the cache."""
        memory, encoded = cls(), Units.encode(_deduplicate_units(units)).mark_untranslated(CombinedLexicon(), languages)
        if len(encoded):
            encoded = encoded.align(CombinedLexicon(), progress)
            memory.replace_stored(Snapshot([LiveIndex.from_index(UnitIndex.build(encoded, progress=progress))]))
        return memory

    def __len__(self) -> int:
        return self.complete_snapshot.unit_count

    def search(
        self, source: str, *, threshold: float = MATCH_THRESHOLD, limit: int | None = MATCH_LIMIT
    ) -> list[Match]:
        """Return up to `limit` units whose source has a fuzzy-match score of at least `threshold`, best first."""
        snapshot = self.complete_snapshot
        return [snapshot.get_match(unit) for unit, _ in snapshot.search(encode([source]), threshold, limit)]

    def replace_stored(self, stored: Snapshot, origins: Origins | None = None) -> None:
        """Replace the units from files with `stored`. Commits and withdrawals persist until the files reflect them."""
        with self._lock:
            self.origins = origins or Origins()
            commits = self._collect_commits(self._stored_index_count)
            self._withdrawn_digests = {digest for digest in self._withdrawn_digests if digest in stored}
            self.complete_snapshot = Snapshot(stored.parts, self.complete_snapshot.monolingual_models).exclude_units(
                list(self._withdrawn_digests)
            )
            self._stored_index_count = len(stored.indexes)
            self._add_units(
                commits.select(
                    np.array([digest not in self.complete_snapshot for digest in commits.digests.tolist()], bool)
                )
            )
            self._publish_snapshot()

    def set_monolingual_models(self, models: MonolingualModels) -> None:
        with self._lock:
            self.complete_snapshot = Snapshot(self.complete_snapshot.parts, models)
            self._publish_snapshot()

    def set_unrevised(self, unrevised: UnrevisedSuggestions) -> None:
        with self._lock:
            self.unrevised = unrevised
            self._publish_snapshot()

    def commit(
        self, source: str, target: str | None, replaces: str | None = None, languages: LanguagePair = UNDETERMINED
    ) -> None:
        """Add the translation `target` of `source` immediately, and withdraw the translation `replaces`."""
        units = Units.encode([(source, target)] if target else [])
        with self._lock:
            withdrawn_digest = None if replaces is None or replaces == target else compute_digest((source, replaces))
            if withdrawn_digest is not None:
                self._withdrawn_digests.add(withdrawn_digest)
                parts = self.complete_snapshot.exclude_units([withdrawn_digest]).parts
                self.complete_snapshot = Snapshot(
                    [part.compact() for part in parts], self.complete_snapshot.monolingual_models
                )
            is_new = bool(len(units)) and int(units.digests[0]) not in self.complete_snapshot
            if is_new:
                self._add_units(self._align_unit(units.mark_untranslated(self.snapshot.word_lexicon, languages)))
            self.unrevised.record_commit(source, int(units.digests[0]) if is_new else None, withdrawn_digest)
            self._publish_snapshot()

    def _publish_snapshot(self) -> None:
        """Set `snapshot` from `complete_snapshot`. An unchanged part is not counted again, so commits stay fast."""
        digests = np.fromiter(self.unrevised.confidences, np.uint64)
        previous = {id(part.complete): part for part in self._evidence_parts}
        self._evidence_parts = []
        for complete in self.complete_snapshot.parts:
            rows, part = complete.index.by_digest[digests], previous.get(id(complete))
            if part is None or not np.array_equal(part.unrevised_rows, rows):
                part = _EvidencePart(complete, rows, complete.exclude_rows(rows))
            self._evidence_parts.append(part)
        if all(part.evidence is part.complete for part in self._evidence_parts):
            self.snapshot = self.complete_snapshot
        else:
            parts = [part.evidence for part in self._evidence_parts]
            self.snapshot = Snapshot(parts, self.complete_snapshot.monolingual_models)

    def _align_unit(self, units: Units) -> Units:
        """Align `units`, which holds exactly one unit, with the current lexicon."""
        if units.untranslated_mask[0]:
            return units
        if is_long_pair(units.source.lengths, units.target.lengths)[0]:
            return units.align(self.snapshot.stem_lexicon, ignore_progress)
        match = units.get_match(0)
        alignment = align_pairs(
            [(tokenize(match.source), tokenize(match.target))], units.source, units.target, self.snapshot.stem_lexicon
        )
        return replace(units, source=alignment.source, target=alignment.target)

    def _collect_commits(self, first_index: int) -> Units:
        parts = self.complete_snapshot.parts[first_index:]
        return Units.concatenate([part.index.units.select(part.live_mask) for part in parts] or [Units.encode([])])

    def _add_units(self, units: Units) -> None:
        """Index `units`, merged with the trailing small commit indexes, so that commits stay fast and indexes few."""
        if not len(units):
            return
        indexes, retained_count, size = self.complete_snapshot.indexes, len(self.complete_snapshot.indexes), len(units)
        while retained_count > self._stored_index_count and len(indexes[retained_count - 1]) < max(
            _MIN_COMMIT_INDEX_SIZE, 2 * size
        ):
            retained_count -= 1
            size += len(indexes[retained_count])
        retained = Snapshot(self.complete_snapshot.parts[:retained_count])
        index = UnitIndex.build(Units.concatenate([units, self._collect_commits(retained_count)]), retained.counts)
        self.complete_snapshot = Snapshot(
            [*retained.parts, LiveIndex.from_index(index)], self.complete_snapshot.monolingual_models
        )


def _deduplicate_units(pairs: Iterable[Unit]) -> Iterator[Unit]:
    digests = set()
    for pair in pairs:
        if (digest := compute_digest(pair)) not in digests:
            digests.add(digest)
            yield pair
