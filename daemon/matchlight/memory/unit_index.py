"""Immutable indexes of aligned units and of their passages, and a view of an index without its withdrawn units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from matchlight.advice import Match, Side, Span
from matchlight.core.arrays import RaggedArray, compute_prefix_sums, concatenate_ranges, mark_run_starts, sum_pairwise
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.alignment.lexicon import CombinedLexicon, Lexicon
from matchlight.memory.alignment.passages import unpack_cuts
from matchlight.memory.counts import CorpusCounts
from matchlight.memory.search_indexes import FuzzyIndex, PhraseIndex, WordList
from matchlight.memory.unit_filters import find_misaligned
from matchlight.memory.units import Units, hash_sources
from matchlight.memory.word_errors import WordErrors
from matchlight.text.tokens import split_raw_tokens


class PassageIndex:
    """The passages of long units, which replace those units as examples so that a request reads only what it needs.

    Passages are numbered in the order of their units. A unit without cuts has none.
    """

    def __init__(self, units: Units, word_errors: WordErrors) -> None:
        self._units, self._sides = units, (units.source, units.target)
        rows = np.flatnonzero(units.cuts.lengths)
        self._unit_rows = rows.repeat(units.cuts.lengths[rows] + 1)
        self._offsets = np.zeros((2, len(self._unit_rows)), int)
        """[side, passage]: the passage's first token position in its unit."""
        is_first = mark_run_starts(self._unit_rows)
        self._offsets[:, ~is_first] = unpack_cuts(units.cuts)
        ends = np.roll(self._offsets, -1, axis=1)
        ends[:, np.roll(is_first, -1)] = [side.lengths[rows] for side in self._sides]
        self._lengths = ends - self._offsets
        self._starts = np.array([side.starts[self._unit_rows] for side in self._sides]) + self._offsets
        long_unit_errors = word_errors.take(units.cuts.lengths[word_errors.row] > 0)
        passage, source = self.locate_tokens(
            units.source.starts[long_unit_errors.row] + long_unit_errors.source_position
        )
        target = long_unit_errors.target_position - self._offsets[1, passage]
        inside = np.flatnonzero((target >= 0) & (target < self._lengths[1, passage]))
        self._word_errors = WordErrors(passage, source, target).take(inside[passage[inside].argsort(kind="stable")])
        self._text_spans = dict[int, tuple[Span, ...]]()
        """The character spans of the passages, cached for the units that `get_match` has read."""

    def locate_tokens(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the passage of each of `tokens`, which are source tokens of cut units, and its position there."""
        passages = self._starts[0].searchsorted(tokens, "right") - 1
        return passages, tokens - self._starts[0, passages]

    def is_trusted(self, passages: np.ndarray) -> np.ndarray:
        """Return true for all `passages`: retrieval finds only those of trusted units."""
        return np.ones(np.shape(passages), bool)

    def get_examples(self, passages: np.ndarray) -> tuple[RaggedArray, RaggedArray]:
        """Return the sources and targets of the ascending `passages`, with relative links and masked word errors."""
        starts, lengths, offsets = (array[:, passages] for array in (self._starts, self._lengths, self._offsets))
        source, target = (
            RaggedArray.from_lengths(side_lengths, side.items.take(concatenate_ranges(side_starts, side_lengths)))
            for side, side_starts, side_lengths in zip(self._sides, starts, lengths, strict=True)
        )
        for side, other_side in (source, 1), (target, 0):
            links = side.items["link"] - offsets[other_side].repeat(side.lengths)
            side.items["link"] = links.clip(0, lengths[other_side].repeat(side.lengths) - 1)
        self._word_errors.select_rows(passages).mask_tokens(source, target)
        return source, target

    def get_match(self, passage: int) -> Match:
        """Return the source text and the target text of `passage`."""
        unit = self.get_unit_match(passage)
        if passage not in self._text_spans:
            siblings = range(*self._unit_rows.searchsorted([self._unit_rows[passage], self._unit_rows[passage] + 1]))
            ends = [
                compute_prefix_sums(np.array([*map(len, split_raw_tokens(text))]))[[*offsets[siblings], -1]].tolist()
                for text, offsets in zip((unit.source, unit.target), self._offsets, strict=True)
            ]
            self._text_spans.update(zip(siblings, zip(*map(pairwise, ends), strict=True), strict=True))
        source, target = self._text_spans[passage]
        return Match(unit.source[slice(*source)].strip(), unit.target[slice(*target)].strip())

    def get_unit_match(self, passage: int) -> Match:
        """Return the texts of the unit that contains `passage`."""
        return self._units.get_match(self._unit_rows[passage])


@dataclass(frozen=True)
class RowsByKey:
    """A multimap from keys to rows, as two arrays sorted by key."""

    keys: np.ndarray
    rows: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray) -> Self:
        rows = keys.argsort().astype(np.int32)
        return cls(keys[rows], rows)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        """Return all rows that have one of `keys`."""
        starts = self.keys.searchsorted(keys)
        return self.rows[concatenate_ranges(starts, self.keys.searchsorted(keys, "right") - starts)].astype(np.intp)


@dataclass(frozen=True, eq=False)
class UnitIndex:
    """Aligned units with their counts and search structures. It is immutable, so processes can share its mapped file.

    A unit is trusted unless it is untranslated or misaligned. An untrusted unit can be found as a fuzzy match, but is
    in neither `phrase_index` nor `counts`.
    """

    units: Units
    misaligned_mask: np.ndarray
    fuzzy_index: FuzzyIndex
    phrase_index: PhraseIndex
    counts: CorpusCounts
    word_errors: WordErrors
    accepted_word_pairs: np.ndarray
    """Keys of the word pairs that look like errors but occur in several units."""
    target_words: WordList
    by_digest: RowsByKey
    by_source: RowsByKey

    @classmethod
    def build(
        cls, units: Units, prior_counts: Sequence[CorpusCounts] = (), progress: ProgressCallback = ignore_progress
    ) -> Self:
        """Index the aligned, non-empty `units`. `prior_counts` are the counts of the rest of the memory."""
        progress("Indexing", 0)
        misaligned = _mark_misaligned(units, prior_counts)
        progress("Indexing", 0.2)
        trusted_mask = ~(units.untranslated_mask | misaligned)
        fuzzy, phrases = FuzzyIndex.build(units.source), PhraseIndex.build(units.source, trusted_mask)
        progress("Indexing", 0.4)
        counts = sum_pairwise(CorpusCounts.from_aligned(*sides) for sides in units.iter_sides(trusted_mask))
        progress("Indexing", 0.7)
        word_errors = _find_word_errors(units, [*prior_counts, counts])
        accepted_pairs = word_errors.find_repeated_pairs(units.source, units.target)
        word_errors = word_errors.exclude_pairs(accepted_pairs, units.source, units.target)
        by_source = RowsByKey.from_keys(
            np.concatenate([hash_sources(block.source) for _, block in units.iter_blocks()])
        )
        words, by_digest = WordList.build(units, trusted_mask, word_errors), RowsByKey.from_keys(units.digests)
        progress("Indexing", 1)
        return cls(units, misaligned, fuzzy, phrases, counts, word_errors, accepted_pairs, words, by_digest, by_source)

    def __len__(self) -> int:
        return len(self.units)

    @cached_property
    def passages(self) -> PassageIndex:
        return PassageIndex(self.units, self.word_errors)

    def get_match(self, row: int) -> Match:
        return self.units.get_match(row)

    def is_trusted(self, rows: np.ndarray) -> np.ndarray:
        return ~(self.units.untranslated_mask[rows] | self.misaligned_mask[rows])

    def find_rows_with_word(self, word: int, side: Side) -> np.ndarray:
        """Return the trusted rows that have the word ID `word` on `side`. The scan is linear, so results are cached."""
        if (word, side) not in self._rows_by_word:
            tokens = getattr(self.units, side)
            rows = np.unique(tokens.starts.searchsorted(np.flatnonzero(tokens.items["word"] == word), "right") - 1)
            self._rows_by_word[word, side] = rows[self.is_trusted(rows)]
        return self._rows_by_word[word, side]

    @cached_property
    def _rows_by_word(self) -> dict[tuple[int, Side], np.ndarray]:
        return {}

    def get_examples(self, rows: np.ndarray) -> tuple[RaggedArray, RaggedArray]:
        """Return the sources and the targets of the ascending `rows`, with their word errors masked."""
        source, target = self.units.source.take(rows), self.units.target.take(rows)
        self.word_errors.select_rows(rows).mask_tokens(source, target)
        return source, target


def _mark_misaligned(units: Units, prior_counts: Sequence[CorpusCounts]) -> np.ndarray:
    translated_mask = ~units.untranslated_mask
    lexicon = sum_pairwise(Lexicon.from_aligned(*sides, "stem")[0] for sides in units.iter_sides(translated_mask))
    stem_lexicon, misaligned_mask = (
        CombinedLexicon([*(counts.stem_lexicon for counts in prior_counts), lexicon]),
        np.zeros(len(units), bool),
    )
    misaligned_mask[translated_mask] = np.concatenate(
        [find_misaligned(*sides, stem_lexicon) for sides in units.iter_sides(translated_mask)]
    )
    return misaligned_mask


def _find_word_errors(units: Units, counts: Sequence[CorpusCounts]) -> WordErrors:
    errors_by_start = {
        start: WordErrors.find(block.source, block.target, counts, block.get_target_text)
        for start, block in units.iter_blocks()
    }
    return WordErrors.concatenate(list(errors_by_start.values()), list(errors_by_start))


class RemovedCounts(NamedTuple):
    """The negated counts and the source n-grams of some withdrawn units."""

    negated_counts: CorpusCounts
    phrases: PhraseIndex


@dataclass(frozen=True)
class LiveIndex:
    """A `UnitIndex` without the units outside `live_mask`. Their counts are subtracted at lookup."""

    index: UnitIndex
    live_mask: np.ndarray
    removed: tuple[RemovedCounts, ...] = ()

    @classmethod
    def from_index(cls, index: UnitIndex, live_mask: np.ndarray | None = None) -> Self:
        live_index = cls(index, np.ones(len(index), bool))
        return live_index if live_mask is None else live_index.exclude_rows(np.flatnonzero(~live_mask))

    def exclude_rows(self, rows: np.ndarray) -> Self:
        """Return a view that also excludes the distinct `rows`. Only those rows are counted."""
        rows, units = rows[self.live_mask[rows]], self.index.units
        if not len(rows):
            return self
        live_mask = self.live_mask.copy()
        live_mask[rows] = False
        trusted_rows = rows[self.index.is_trusted(rows)]
        source, target = units.source.take(trusted_rows), units.target.take(trusted_rows)
        removed = RemovedCounts(-CorpusCounts.from_aligned(source, target), PhraseIndex.build(source))
        return type(self)(self.index, live_mask, (*self.removed, removed))

    def compact(self) -> Self:
        """Return an equivalent view with `removed` merged into one part, which makes lookups faster."""
        return self.from_index(self.index, self.live_mask) if len(self.removed) > 1 else self

    @property
    def counts(self) -> list[CorpusCounts]:
        return [self.index.counts, *(part.negated_counts for part in self.removed)]

    def count_removed_phrases(self, query: RaggedArray) -> np.ndarray | int:
        """Return the count of each n-gram of `query` in the withdrawn units, with shape [token, 3], or 0 if there are
        none.
        """
        return sum(part.phrases.find_ranges(query)[1] for part in self.removed)
