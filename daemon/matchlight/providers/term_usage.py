"""Measures how often the memory's translators follow a glossary entry, on demand and from a sample of the units."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from matchlight.advice import Match
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_index import LiveIndex, UnitIndex
from matchlight.memory.units import hash_sources
from matchlight.providers import tuning
from matchlight.text.encoding import encode

_GOLDEN_RATIO = (5**0.5 - 1) / 2


UnitJudge = Callable[[Match], bool | None]
"""Returns whether a unit follows an entry, or None if the entry does not apply to it."""


class Usage(NamedTuple):
    """The estimated number of units that have a term, and of those that have one of its allowed translations."""

    unit_count: float
    followed_count: float


class _Sample(NamedTuple):
    """The verdicts by row. Each stands for `weight` units of its index."""

    verdicts: dict[int, bool]
    weight: float


class UsageMeter:
    """Counts usage in one snapshot, which is empty until `bind_memory` returns a meter for another."""

    def __init__(self) -> None:
        self._cache = WeakKeyDictionary[UnitIndex, dict[tuple[str, Hashable], _Sample]]()
        """The samples by index, phrase and entry. An index is immutable, so a commit invalidates only a small one."""
        self._parts: Sequence[LiveIndex] = ()
        self._excluded_rows: list[list[int]] = []

    def bind_memory(self, snapshot: Snapshot, excluded_source: str) -> Self:
        """Return a meter with the same cache for `snapshot`, without the translations of `excluded_source`."""
        meter, query = copy(self), encode([excluded_source])
        source_keys = hash_sources(query) if len(query.items) else np.zeros(0, np.uint64)
        meter._parts = snapshot.parts
        meter._excluded_rows = [index.by_source[source_keys].tolist() for index in snapshot.indexes]
        return meter

    def measure_usage(self, phrases: Iterable[str], key: Hashable, judge_unit: UnitJudge, min_share: float) -> Usage:
        """Return the usage of the entry `key` among the units that have one of `phrases`, the forms of its term.

        The estimate is only as precise as a comparison of the followed share with `min_share` needs.
        """
        unit_count = followed_count = 0.0
        phrases = sorted({phrase.lower() for phrase in phrases})
        for part, excluded_rows in zip(self._parts, self._excluded_rows, strict=True):
            samples, skipped_rows = self._cache.setdefault(part.index, {}), set(excluded_rows)
            for phrase in phrases:
                if (phrase, key) not in samples:
                    samples[phrase, key] = _draw_sample(part.index, phrase, judge_unit, min_share)
                verdicts, weight = samples[phrase, key]
                rows = [row for row in verdicts if part.live_mask[row] and row not in skipped_rows]
                unit_count += weight * len(rows)
                followed_count += weight * sum(verdicts[row] for row in rows)
                skipped_rows.update(rows)
        return Usage(unit_count, followed_count)


def _draw_sample(index: UnitIndex, phrase: str, judge_unit: UnitJudge, min_share: float) -> _Sample:
    """Return a sample of the units that have `phrase`. It is a sequential test, which ends when the result is clear."""
    tokens, occurrence_count = _sample_occurrences(index, phrase)
    verdicts, read_count = dict[int, bool](), 0
    for row, unit in _iter_units(index, tokens):
        read_count += 1
        if row not in verdicts and (verdict := judge_unit(unit)) is not None:
            verdicts[row] = verdict
            surplus = sum(verdicts.values()) - min_share * len(verdicts)
            if len(verdicts) >= tuning.MAX_USAGE_SAMPLE_SIZE or abs(surplus) >= tuning.USAGE_DECISION_MARGIN:
                break
    return _Sample(verdicts, occurrence_count / max(read_count, 1))


def _sample_occurrences(index: UnitIndex, phrase: str) -> tuple[np.ndarray, int]:
    """Return token indices at which trusted sources have the first three tokens of `phrase`, and their total count.

    The order is a low-discrepancy sequence, so every prefix is an even sample.
    """
    query = encode([phrase])
    starts, counts = (table[0, min(len(query.items), 3) - 1] for table in index.phrase_index.find_ranges(query))
    sample_size = min(int(counts), tuning.MAX_USAGE_CANDIDATES)
    ranks = (np.arange(sample_size) * _GOLDEN_RATIO % 1).argsort().argsort() * counts // max(sample_size, 1)
    return index.phrase_index.token_indices[starts + ranks].astype(np.intp), int(counts)


def _iter_units(index: UnitIndex, tokens: np.ndarray) -> Iterator[tuple[int, Match]]:
    """Yield the row and the texts of the unit of each of `tokens`. A long unit yields only the token's passage."""
    rows, cut_starts = np.asarray(index.units.source.starts.searchsorted(tokens, "right")) - 1, index.units.cuts.starts
    for token, row in zip(tokens.tolist(), rows.tolist(), strict=True):
        if cut_starts[row + 1] > cut_starts[row]:
            yield row, index.passages.get_match(int(index.passages.locate_tokens(np.array([token]))[0][0]))
        else:
            yield row, index.get_match(row)
