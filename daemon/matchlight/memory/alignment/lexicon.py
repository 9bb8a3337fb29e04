"""Translation lexicons: word occurrence counts and fractional link counts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matchlight.core.arrays import CountTable, RaggedArray, concatenate_ranges, pack_pairs
from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.hmm import count_jumps
from matchlight.text.encoding import get_generalized_ids

OCCURRENCE_COUNT, LINK_COUNT = 0, 1
"""The columns of a word's totals."""


@dataclass(frozen=True)
class Lexicon:
    """Link counts by packed word pair, and the totals of each source word and each target word."""

    pairs: CountTable
    source: CountTable
    target: CountTable
    token_counts: np.ndarray
    """The numbers of source tokens and of target tokens."""
    jump_counts: np.ndarray
    """The jump histograms of the target's links and of the source's, with shape [2, jump width]."""

    @classmethod
    def from_aligned(cls, source: RaggedArray, target: RaggedArray, *fields: str) -> list[Self]:
        """Count the links of aligned sentences. Return one lexicon for each of `fields`, which are "word" or "stem"."""
        token_counts = np.array([len(source.items), len(target.items)])
        source_links, target_links = get_linked_indices(source, target), get_linked_indices(target, source)
        source_indices = np.concatenate([np.arange(token_counts[0]), target_links])
        target_indices = np.concatenate([source_links, np.arange(token_counts[1])])
        # Each direction contributes half of a link.
        weights = np.concatenate([source.items["confidence"], target.items["confidence"]]) / np.float32(2 * 255)
        is_counted = weights > tuning.MIN_LINK_WEIGHT
        source_indices, target_indices, weights = (
            source_indices[is_counted],
            target_indices[is_counted],
            weights[is_counted],
        )
        source_totals = _compute_token_totals(token_counts[0], source_indices, weights)
        target_totals = _compute_token_totals(token_counts[1], target_indices, weights)
        jump_counts = np.array([_count_confident_jumps(target), _count_confident_jumps(source)])

        lexicons = []
        for field in fields:
            source_keys = get_generalized_ids(source.items, field)
            target_keys = get_generalized_ids(target.items, field)
            pairs = CountTable.from_keys(pack_pairs(source_keys[source_indices], target_keys[target_indices]), weights)
            totals = CountTable.from_keys(source_keys, source_totals), CountTable.from_keys(target_keys, target_totals)
            lexicons.append(cls(pairs, *totals, token_counts, jump_counts))
        return lexicons

    def __add__(self, other: Self) -> Self:
        return type(self)(
            *(left + right for left, right in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __neg__(self) -> Self:
        return type(self)(*(-counts for counts in vars(self).values()))

    def get_best_translations(self, source: np.ndarray) -> np.ndarray:
        """Return the target ID with the highest link count for each ID in `source`, or 0 if it has no link."""
        keys, first_keys = self.pairs.keys, pack_pairs(source, np.zeros_like(source))
        starts = keys.searchsorted(first_keys)
        counts = keys.searchsorted(first_keys | np.uint64(0xFFFFFFFF), "right") - starts
        indices, has_links = concatenate_ranges(starts, counts), counts > 0
        # Positive floats sort like their bit patterns, so the maximum of (count, target ID) is an argmax.
        ranked = pack_pairs(self.pairs.totals[indices].view(np.uint32), keys[indices])
        best = np.zeros(len(source), np.uint32)
        best[has_links] = np.maximum.reduceat(ranked, (counts.cumsum() - counts)[has_links])
        return best


def get_linked_indices(side: RaggedArray, other: RaggedArray) -> np.ndarray:
    """Return, for each token of `side`, the index in `other.items` of its linked token."""
    return other.starts[:-1].repeat(side.lengths) + side.items["link"]


def _compute_token_totals(token_count: int, linked_indices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each token's contribution to its word's totals, with shape [token, 2]."""
    totals = np.ones((token_count, 2), np.float32)
    totals[:, LINK_COUNT] = np.bincount(linked_indices, weights, token_count)
    return totals


def _count_confident_jumps(side: RaggedArray) -> np.ndarray:
    is_confident = side.items["confidence"] > tuning.MIN_JUMP_CONFIDENCE
    return count_jumps(side.items["link"][is_confident], side.row_indices[is_confident])


def _sum_counts(parts: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    if len(parts) == 1:
        return parts[0]
    # Subtracting counts may leave small negative rounding errors.
    return np.maximum(sum(parts, np.zeros(shape, np.float32)), 0)


class CombinedLexicon(tuple[Lexicon, ...]):
    """The sum of several lexicons, computed at lookup. A negated lexicon subtracts its units from the others."""

    def get_link_counts(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Return the link count of each pair of IDs in `source` and `target`, which are broadcast together."""
        keys = pack_pairs(source, target)
        return _sum_counts([part.pairs[keys] for part in self], keys.shape)

    def get_source_totals(self, keys: np.ndarray) -> np.ndarray:
        """Return the occurrence count and the link count of each source ID, with shape [*keys.shape, 2]."""
        return _sum_counts([part.source[keys] for part in self], (*keys.shape, 2))

    def get_target_totals(self, keys: np.ndarray) -> np.ndarray:
        """Return the occurrence count and the link count of each target ID, with shape [*keys.shape, 2]."""
        return _sum_counts([part.target[keys] for part in self], (*keys.shape, 2))

    def get_best_translations(self, source: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the best translation of each ID in `source`, and its link count. The candidates are each part's
        best.
        """
        unique_ids, inverse = np.unique(source, return_inverse=True)
        # [part, word]
        candidates = np.array([part.get_best_translations(unique_ids) for part in self if part.token_counts[0] > 0])
        link_counts = self.get_link_counts(unique_ids, candidates)
        return candidates[link_counts.argmax(0)[inverse], inverse], link_counts.max(0)[inverse]

    @property
    def token_counts(self) -> list[int]:
        return sum((part.token_counts for part in self), np.zeros(2, int)).tolist()

    @property
    def jump_counts(self) -> np.ndarray:
        return sum((part.jump_counts for part in self), np.zeros((2, 1), np.float32))
