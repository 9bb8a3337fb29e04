"""Phrase extraction: finds the target spans that are consistent with the word alignment of source spans.

Token indices refer to the concatenation of all sentences, so one call handles many sentences.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import RaggedArray, compute_prefix_sums, concatenate_ranges
from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.lexicon import get_linked_indices
from matchlight.text.encoding import get_generalized_ids, get_kinds, is_atom

_NO_LINK = np.iinfo(np.int32).max
_MAX_SPAN_LENGTH = tuning.MAX_TARGET_PHRASE_LENGTH + 2 * tuning.MAX_UNALIGNED_EXTENSION
_HASH_MULTIPLIERS = np.random.default_rng(0).integers(1, 1 << 62, _MAX_SPAN_LENGTH).astype(np.uint64) | np.uint64(1)


class TargetSpans(NamedTuple):
    """Extracted target spans. Every array has shape [span]."""

    query_index: np.ndarray
    """The index of the queried source span that each span translates."""
    start: np.ndarray
    end: np.ndarray
    unaligned_before: np.ndarray
    unaligned_after: np.ndarray
    """The number of unaligned tokens that were added on each side."""

    def take(self, indices: np.ndarray) -> "TargetSpans":
        return TargetSpans(*(column[indices] for column in self))


class PhraseExtractor:
    """Extracts phrase pairs from aligned sentences.

    It stores the first and the last token that each token has a confident link to. The last is -1 for an unaligned
    token.
    """

    def __init__(self, source: RaggedArray, target: RaggedArray) -> None:
        self.source, self.target = source, target
        self.source_link, self.target_link = get_linked_indices(source, target), get_linked_indices(target, source)
        confident_source, confident_target = (
            np.flatnonzero(side.items["confidence"] >= tuning.MIN_LINK_CONFIDENCE) for side in (source, target)
        )
        source_indices = np.concatenate([confident_source, self.target_link[confident_target]])
        target_indices = np.concatenate([self.source_link[confident_source], confident_target])
        self.first_target, self.last_target = _compute_min_max_by_group(
            source_indices, target_indices, len(source.items)
        )
        self.first_source, self.last_source = _compute_min_max_by_group(
            target_indices, source_indices, len(target.items)
        )
        self.target_ids, self.target_atom_mask = get_generalized_ids(target.items), is_atom(target.items)
        self.target_rows = target.row_indices

    @cached_property
    def copied_atom_mask(self) -> np.ndarray:
        """A [target token] mask of the atoms that are linked to an equal source atom."""
        atoms = np.flatnonzero(self.target_atom_mask)
        target_records, source_records = self.target.items.take(atoms), self.source.items.take(self.target_link[atoms])
        is_copied = np.zeros(len(self.target_atom_mask), bool)
        is_copied[atoms] = (target_records["stem"] == source_records["stem"]) & (
            get_kinds(target_records) == get_kinds(source_records)
        )
        return is_copied

    @cached_property
    def nearest_aligned(self) -> tuple[np.ndarray, np.ndarray]:
        """For each target boundary, the last aligned token or atom before it, and the first one after it."""
        positions, is_aligned = np.arange(len(self.last_source)), (self.last_source >= 0) | self.target_atom_mask
        before = np.maximum.accumulate(np.append(-1, np.where(is_aligned, positions, -1)))
        return before, np.minimum.accumulate(
            np.append(np.where(is_aligned, positions, len(positions)), len(positions))[::-1]
        )[::-1]

    def extract_minimal_spans(self, start: np.ndarray, length: np.ndarray) -> TargetSpans:
        """Return the minimal target span of each source span, which is given by `start` and `length`.

        A phrase pair is omitted unless it is consistent with the alignment and has the same atoms on both sides.
        """
        spans = self._find_linked_spans(start, length)
        start, end = start[spans.query_index], (start + length)[spans.query_index]
        sizes = spans.end - spans.start
        tokens, span_indices = concatenate_ranges(spans.start, sizes), np.arange(len(sizes)).repeat(sizes)
        return spans.take(
            self._is_consistent(tokens, span_indices, start, end)
            & self._has_same_atoms(tokens, span_indices, start, end)
        )

    def _find_linked_spans(self, start: np.ndarray, length: np.ndarray) -> TargetSpans:
        """Return the span of each source span's linked target tokens, omitting those that are empty or too long."""
        steps = np.arange(length.max(initial=1))[:, None]
        tokens = start + np.minimum(steps, length - 1)  # [step, source span]; a short span repeats its last token
        first, last = self.first_target[tokens].min(0), self.last_target[tokens].max(0)
        query_indices = np.flatnonzero((last >= 0) & (last - first < tuning.MAX_TARGET_PHRASE_LENGTH))
        zeros = np.zeros(len(query_indices), int)
        return TargetSpans(query_indices, first[query_indices], last[query_indices] + 1, zeros, zeros)

    def _is_consistent(
        self, tokens: np.ndarray, span_indices: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """Return a [span] mask of the target spans with no link outside their source span `start:end`.

        `tokens` lists the tokens of all target spans, and `span_indices` gives the span of each.
        """
        links_outside = (self.first_source[tokens] < start[span_indices]) | (
            self.last_source[tokens] >= end[span_indices]
        )
        return np.bincount(span_indices, links_outside, len(start)) == 0

    def _has_same_atoms(
        self, tokens: np.ndarray, span_indices: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """Return a [span] mask of the pairs with the same atoms on both sides. The arguments are as for
        `_is_consistent`.

        Each side sums a function of its atoms' source positions. A target atom without an equal source atom adds a
        fraction, so that the sums differ.
        """
        link, mismatch_value = self.target_link[tokens], -0.37
        target_values = (
            np.where(self.copied_atom_mask[tokens], link * link + 1.0, mismatch_value) * self.target_atom_mask[tokens]
        )
        source_sums = compute_prefix_sums((np.arange(len(self.source.items)) ** 2 + 1) * is_atom(self.source.items))
        return np.bincount(span_indices, target_values, len(start)) == source_sums[end] - source_sums[start]

    def extend_over_unaligned(self, spans: TargetSpans) -> TargetSpans:
        """Return `spans`, and their extensions to either side by one or by all of the adjacent unaligned tokens."""
        left, right = self._count_adjacent_unaligned(spans)
        zeros, ones = np.zeros_like(left), np.ones_like(left)
        # [variant, span]: unchanged, one token before, all before, one token after, all after
        is_valid = np.array([ones > 0, left > 0, left > 1, right > 0, right > 1])
        before, after = np.array([zeros, ones, left, zeros, zeros]), np.array([zeros, zeros, zeros, ones, right])
        indices, before, after = np.nonzero(is_valid)[1], before[is_valid], after[is_valid]
        return TargetSpans(
            spans.query_index[indices], spans.start[indices] - before, spans.end[indices] + after, before, after
        )

    def _count_adjacent_unaligned(self, spans: TargetSpans) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of unaligned tokens directly before and after each of `spans`, within its sentence."""
        row, (before, after) = self.target_rows[spans.start], self.nearest_aligned
        first = np.maximum(before[spans.start] + 1, self.target.starts[row])
        end = np.minimum(after[spans.end], self.target.starts[row + 1])
        limit = tuning.MAX_UNALIGNED_EXTENSION
        return np.minimum(spans.start - first, limit), np.minimum(end - spans.end, limit)

    def hash_target_phrases(self, start: np.ndarray, end: np.ndarray, source_start: np.ndarray) -> np.ndarray:
        """Return a hash of each target span's words and of its atoms' source positions, relative to `source_start`."""
        if not len(start):
            return np.zeros(0, np.uint64)
        length = end - start
        tokens, offsets = concatenate_ranges(start, length), length.cumsum() - length
        atom_positions = (self.target_link[tokens] - source_start.repeat(length)) * self.target_atom_mask[tokens]
        words = (self.target_ids[tokens] + 8 * atom_positions).astype(np.uint64)
        return np.add.reduceat(words * _HASH_MULTIPLIERS.take(tokens - start.repeat(length), mode="wrap"), offsets)


def _compute_min_max_by_group(
    groups: np.ndarray, values: np.ndarray, group_count: int
) -> tuple[np.ndarray, np.ndarray]:
    minima, maxima = np.full(group_count, _NO_LINK, np.int64), np.full(group_count, -1, np.int64)
    np.minimum.at(minima, groups, values)
    np.maximum.at(maxima, groups, values)
    return minima, maxima
