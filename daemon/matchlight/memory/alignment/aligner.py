"""Computes alignment posteriors for a batch of sentence pairs from a trained lexicon.

A grid is an array of shape [source position, target position, pair], padded to the longest sentences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from matchlight.core.arrays import RaggedArray
from matchlight.memory.alignment import hmm, tuning
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT, CombinedLexicon
from matchlight.text.encoding import get_generalized_ids, get_kinds, is_atom, strip_diacritics
from matchlight.text.tokens import Segment


class GridAxis:
    """One language's side of a grid. Arrays have shape [position, pair], and `mask` is false on padding."""

    def __init__(self, side: RaggedArray, rows: np.ndarray) -> None:
        starts = side.starts[rows]
        self.lengths = side.starts[rows + 1] - starts
        positions = np.arange(self.lengths.max())[:, None]
        self.mask = positions < self.lengths
        self.token_indices = starts + np.minimum(positions, self.lengths - 1)
        self.float_mask = self.mask.astype(np.float32)
        self.records = side.items.take(self.token_indices)
        self.relative_positions = (positions.astype(np.float32) + 0.5) / self.lengths.astype(np.float32)


class AlignmentPosteriors(NamedTuple):
    """Grids of link posteriors in both directions."""

    forward: np.ndarray
    """The posterior that the source word generates the target word."""
    backward: np.ndarray
    """The posterior that the target word generates the source word."""

    def compute_agreement(self) -> np.ndarray:
        """Return the product of both directions: alignment by agreement (Liang, Taskar and Klein 2006)."""
        return self.forward * self.backward


class WordStatistics(NamedTuple):
    """The smoothed unigram probability and the total link count of each of some words."""

    unigram_probability: np.ndarray
    link_count: np.ndarray

    @classmethod
    def from_totals(cls, totals: np.ndarray, token_count: int) -> "WordStatistics":
        """Convert lexicon `totals`, of shape [..., 2], for a language with `token_count` tokens in the memory."""
        probability = (totals[..., OCCURRENCE_COUNT] + 1) / np.float32(token_count + tuning.PRIOR_TOKEN_COUNT)
        return cls(probability, totals[..., LINK_COUNT])


class AlignmentGrid:
    """The sentence pairs at `rows`, padded into a grid. No sentence may be empty."""

    def __init__(self, source: RaggedArray, target: RaggedArray, rows: np.ndarray) -> None:
        self.source, self.target = GridAxis(source, rows), GridAxis(target, rows)

    def mark_equal_stems(self) -> np.ndarray:
        return self.source.records["stem"].copy()[:, None] == self.target.records["stem"].copy()

    def compute_link_prior(self) -> np.ndarray:
        """Return a grid of fixed factors that penalise links between different kinds or atoms. It is 0 on padding."""
        source, target = self.source.records, self.target.records
        same_kind = get_kinds(source)[:, None] == get_kinds(target)
        prior_index = same_kind.view(np.uint8) + 1
        prior_index += same_kind & is_atom(target) & ~self.mark_equal_stems()
        prior_index *= self.source.mask[:, None] & self.target.mask
        return np.array([0, tuning.KIND_MISMATCH_PRIOR, 1, tuning.ATOM_MISMATCH_PRIOR], np.float32).take(prior_index)

    def compute_diagonal_prior(self) -> np.ndarray:
        """Return a grid that decays exponentially from 1 with the distance between the words' relative positions."""
        exponent = np.abs(self.source.relative_positions[:, None] - self.target.relative_positions)
        exponent *= -tuning.DIAGONAL_TENSION
        return np.exp(exponent, out=exponent)

    def compute_posteriors(
        self,
        counts: np.ndarray,
        source: WordStatistics,
        target: WordStatistics,
        link_prior: np.ndarray,
        jump_counts: np.ndarray,
    ) -> AlignmentPosteriors:
        """Run the HMM in both directions. `counts` is a grid of the link count of each cell's two words."""
        transposed = counts.swapaxes(0, 1), link_prior.swapaxes(0, 1)
        forward = _compute_directional_posteriors(*transposed, self.target, target, self.source, source, jump_counts[0])
        backward = _compute_directional_posteriors(
            counts, link_prior, self.source, source, self.target, target, jump_counts[1]
        )
        return AlignmentPosteriors(forward.swapaxes(0, 1), backward)

    def store_best_links(self, posteriors: AlignmentPosteriors, source: RaggedArray, target: RaggedArray) -> None:
        """Write each token's most probable link and its confidence into the records of `source` and `target`."""
        mean_posterior = (posteriors.forward + posteriors.backward) / 2
        for side, axis, other_dimension in ((source, self.source, 1), (target, self.target, 0)):
            indices = axis.token_indices[axis.mask]
            side.items["link"][indices] = mean_posterior.argmax(other_dimension)[axis.mask]
            side.items["confidence"][indices] = mean_posterior.max(other_dimension)[axis.mask].clip(0, 1) * 255


def compute_emission_probabilities(
    counts: np.ndarray, emitted_unigram: np.ndarray, emitter_link_count: np.ndarray
) -> np.ndarray:
    """Return p(emitted word | emitter word) from link `counts`, smoothed towards the emitted word's unigram
    probability.
    """
    emissions = np.add(counts, tuning.SMOOTHING * emitted_unigram, order="C")
    emissions /= emitter_link_count + tuning.SMOOTHING
    return emissions


def _compute_directional_posteriors(
    counts: np.ndarray,
    link_prior: np.ndarray,
    emitted: GridAxis,
    emitted_words: WordStatistics,
    emitter: GridAxis,
    emitter_words: WordStatistics,
    jump_counts: np.ndarray,
) -> np.ndarray:
    """Return the HMM posteriors of one direction, with shape [emitted position, emitter position, pair]."""
    emissions = compute_emission_probabilities(
        counts, emitted_words.unigram_probability[:, None], emitter_words.link_count
    )
    emissions *= link_prior
    null_emissions = np.where(emitted.mask, tuning.NULL_WEIGHT * emitted_words.unigram_probability, np.float32(1))
    return hmm.compute_posteriors(
        emissions, null_emissions, emitter.float_mask, hmm.compute_jump_probabilities(jump_counts)
    )


def compute_string_similarity(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """Return the normalised indel similarity of all word pairs, with shape [len(first), len(second)].

    Diacritics are ignored. A word of fewer than four letters scores 0 unless both words are equal.
    """
    (first, rows), (second, columns) = _deduplicate_words(first), _deduplicate_words(second)
    similarity = process.cdist(first, second, scorer=Indel.normalized_similarity, dtype=np.float32)
    min_lengths = np.minimum.outer([len(word) for word in first], [len(word) for word in second])
    similarity[(min_lengths < 4) & (similarity < 1)] = 0
    return similarity.take(rows, axis=0).take(columns, axis=1)


def _deduplicate_words(words: Sequence[str]) -> tuple[list[str], list[int]]:
    """Return the distinct `words` without diacritics, and the index of each word among them."""
    index_by_word: dict[str, int] = {}
    inverse = [index_by_word.setdefault(word, len(index_by_word)) for word in words]
    return [strip_diacritics(word) for word in index_by_word], inverse


@dataclass(frozen=True)
class Alignment:
    """The result of `align_pairs`. `link_counts` and `cognate_scores` are grids, and the totals are [position, pair,
    2].
    """

    source: RaggedArray
    target: RaggedArray
    """The tokens of the pairs, each with its most probable link."""
    grid: AlignmentGrid
    posteriors: AlignmentPosteriors
    link_counts: np.ndarray
    """The link count of each cell's two stems in the memory."""
    cognate_scores: np.ndarray
    source_totals: np.ndarray
    target_totals: np.ndarray


def align_pairs(
    pairs: Sequence[tuple[Segment, Segment]],
    source: RaggedArray,
    target: RaggedArray,
    stem_lexicon: CombinedLexicon,
    external_counts: np.ndarray | None = None,
) -> Alignment:
    """Align `pairs`, whose encoded forms are `source` and `target`. They need not be in the memory.

    `external_counts` is a grid of link counts from other evidence, such as a glossary. A negative value offsets the
    memory's count.
    """
    grid = AlignmentGrid(source, target, np.arange(len(pairs)))
    source_keys = get_generalized_ids(grid.source.records, "stem")
    target_keys = get_generalized_ids(grid.target.records, "stem")
    source_vocabulary, source_ids = np.unique(source_keys, return_inverse=True)
    target_vocabulary, target_ids = np.unique(target_keys, return_inverse=True)
    counts = stem_lexicon.get_link_counts(source_vocabulary[:, None], target_vocabulary)[
        source_ids[:, None], target_ids
    ]
    source_totals = stem_lexicon.get_source_totals(source_vocabulary)[source_ids]
    target_totals = stem_lexicon.get_target_totals(target_vocabulary)[target_ids]

    cognates = np.zeros(counts.shape, np.float32)
    for pair_index, (first, second) in enumerate(pairs):
        cognates[: len(first), : len(second), pair_index] = compute_string_similarity(first.words, second.words)
    cognates = (cognates - tuning.MIN_COGNATE_SIMILARITY).clip(0) / (1 - tuning.MIN_COGNATE_SIMILARITY)
    cognates = np.maximum(cognates * ~is_atom(grid.target.records), grid.mark_equal_stems())
    pseudocounts = tuning.SAME_STEM_PSEUDOCOUNT * cognates
    if external_counts is not None:
        pseudocounts = pseudocounts + external_counts

    source_tokens, target_tokens = stem_lexicon.token_counts
    posteriors = grid.compute_posteriors(
        np.maximum(counts + pseudocounts, 0),
        WordStatistics.from_totals(source_totals, source_tokens),
        WordStatistics.from_totals(target_totals, target_tokens),
        grid.compute_link_prior(),
        stem_lexicon.jump_counts,
    )
    source, target = (RaggedArray(side.starts, side.items.copy()) for side in (source, target))
    grid.store_best_links(posteriors, source, target)
    return Alignment(source, target, grid, posteriors, counts, cognates, source_totals, target_totals)
