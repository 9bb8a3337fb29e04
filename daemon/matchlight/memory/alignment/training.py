"""Trains word alignment by EM: IBM model 1 and then an HMM, with agreement between the two directions."""

from collections.abc import Iterator
from math import prod

import numpy as np

from matchlight.core.arrays import (
    RaggedArray,
    compute_prefix_sums,
    concatenate_ranges,
    find_sorted,
    mark_run_starts,
    split_into_blocks,
)
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.aligner import (
    AlignmentGrid,
    AlignmentPosteriors,
    WordStatistics,
    compute_emission_probabilities,
)
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT, CombinedLexicon, Lexicon
from matchlight.memory.alignment.passages import Passages, create_empty_cuts, find_cuts, is_long_pair
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids

_BATCH_CELLS = 150_000
_SHARD_CELLS = 1 << 24
# Charging this many cells per token lets a shard's two vocabulary indices and its cell index fit one 64-bit key.
_CELLS_PER_TOKEN = 24


def train_alignment(
    source: RaggedArray,
    target: RaggedArray,
    row_mask: np.ndarray,
    prior_lexicon: CombinedLexicon,
    progress: ProgressCallback,
) -> RaggedArray:
    """Write the links of the rows in `row_mask` in place, starting from the stem counts in `prior_lexicon`.

    Return the cuts of the long pairs. No link crosses a cut.
    """
    long_mask = row_mask & is_long_pair(source.lengths, target.lengths)
    if long_mask.any():
        cutting_lexicon = _build_cutting_lexicon(source, target, long_mask, prior_lexicon)
        return _train_on_passages(source, target, row_mask, cutting_lexicon, prior_lexicon, progress)
    _train_in_shards(source, target, row_mask, prior_lexicon, progress)
    return create_empty_cuts(len(source))


def _build_cutting_lexicon(
    source: RaggedArray, target: RaggedArray, long_mask: np.ndarray, prior_lexicon: CombinedLexicon
) -> CombinedLexicon:
    """Return a lexicon for cutting the pairs in `long_mask`.

    If `prior_lexicon` is small and long pairs are a large part of the data, extend it by aligning a sample of them.
    """
    long_fraction = source.lengths[long_mask].sum() / len(source.items)
    if prior_lexicon.token_counts[0] >= tuning.CUTTING_LEXICON_TOKENS or long_fraction < tuning.MIN_LONG_PAIR_FRACTION:
        return prior_lexicon
    rows = np.random.default_rng(0).permutation(np.flatnonzero(long_mask))
    rows = rows[compute_prefix_sums(source.lengths[rows])[:-1] < tuning.CUTTING_LEXICON_TOKENS]
    sample = source.take(rows), target.take(rows)
    _train_on_passages(*sample, np.ones(len(rows), bool), prior_lexicon, prior_lexicon, ignore_progress)
    return CombinedLexicon([*prior_lexicon, *Lexicon.from_aligned(*sample, "stem")])


def _train_on_passages(
    source: RaggedArray,
    target: RaggedArray,
    row_mask: np.ndarray,
    cutting_lexicon: CombinedLexicon,
    prior_lexicon: CombinedLexicon,
    progress: ProgressCallback,
) -> RaggedArray:
    """Cut the long pairs with `cutting_lexicon`, align the passages, and return the cuts."""
    cuts = find_cuts(source, target, row_mask & is_long_pair(source.lengths, target.lengths), cutting_lexicon)
    passages = Passages.from_cuts(source, target, cuts)
    is_alignable = passages.alignable_mask
    # Clear links from earlier training, which are relative to the pair and must not be shifted again.
    skipped_rows = np.flatnonzero(row_mask[passages.pair_indices] & ~is_alignable)
    for side in passages.source, passages.target:
        tokens = concatenate_ranges(side.starts[skipped_rows], side.lengths[skipped_rows])
        side.items["link"][tokens] = side.items["confidence"][tokens] = 0
    _train_in_shards(
        passages.source, passages.target, row_mask[passages.pair_indices] & is_alignable, prior_lexicon, progress
    )
    passages.shift_links_to_pairs(source, target)
    return cuts


def _train_in_shards(
    source: RaggedArray,
    target: RaggedArray,
    row_mask: np.ndarray,
    prior_lexicon: CombinedLexicon,
    progress: ProgressCallback,
) -> None:
    """Align the rows in `row_mask` shard by shard, which bounds memory use. Each shard starts from the earlier ones'
    counts.
    """
    cell_counts = source.lengths * target.lengths + _CELLS_PER_TOKEN * np.maximum(source.lengths, target.lengths)
    cell_counts *= row_mask
    order = np.random.default_rng(0).permutation(np.flatnonzero(row_mask))
    if not len(order):
        return
    shard_count = np.ceil(cell_counts.sum() / _SHARD_CELLS)
    shards = list(split_into_blocks(cell_counts[order], int(cell_counts.sum() / shard_count) + 1))
    accumulated: Lexicon | None = None
    for shard_index, (start, end) in enumerate(shards):
        rows = np.sort(order[start:end])
        shard = _Shard(
            source.take(rows), target.take(rows), CombinedLexicon([*prior_lexicon, *filter(None, [accumulated])])
        )
        for fraction in shard.align():
            progress("Aligning words", (shard_index + fraction) / len(shards))
        for side, aligned_rows in ((source, shard.source), (target, shard.target)):
            side.put(rows, aligned_rows)
        if shard_index + 1 < len(shards):
            [shard_lexicon] = Lexicon.from_aligned(shard.source, shard.target, "stem")
            accumulated = accumulated + shard_lexicon if accumulated else shard_lexicon
        del shard


class _Shard:
    """The EM state for one subset of the sentence pairs. Counts are indexed by distinct stem pair."""

    def __init__(self, source: RaggedArray, target: RaggedArray, prior_lexicon: CombinedLexicon) -> None:
        self.source, self.target = source, target
        source_keys, self.source_ids, source_counts = _build_vocabulary(source)
        target_keys, self.target_ids, target_counts = _build_vocabulary(target)
        self.grids = _build_grids(source, target)
        self.cell_pair_ids, self.pair_source, self.pair_target = self._enumerate_stem_pairs(len(target_keys))

        pair_keys = source_keys[self.pair_source], target_keys[self.pair_target]
        is_same_stem = (pair_keys[0] == pair_keys[1]) & (pair_keys[0] > BOUNDARY_ID)
        self.prior_counts = (
            prior_lexicon.get_link_counts(*pair_keys) + np.float32(tuning.SAME_STEM_PSEUDOCOUNT) * is_same_stem
        )
        self.counts = self.prior_counts
        self.prior_totals = prior_lexicon.get_source_totals(source_keys), prior_lexicon.get_target_totals(target_keys)
        self.prior_totals[0][:, OCCURRENCE_COUNT] += source_counts
        self.prior_totals[1][:, OCCURRENCE_COUNT] += target_counts
        self.totals = self.prior_totals
        self.prior_token_fraction = prior_lexicon.token_counts[0] / (prior_lexicon.token_counts[0] + len(source.items))
        self.token_counts = (
            prior_lexicon.token_counts[0] + len(source.items),
            prior_lexicon.token_counts[1] + len(target.items),
        )
        self.jump_counts = prior_lexicon.jump_counts

    def align(self) -> Iterator[float]:
        """Run EM and store the links, yielding the completed fraction. A warm start uses fewer iterations."""
        is_warm_start = self.prior_token_fraction > tuning.WARM_START_FRACTION
        model1_iterations, hmm_iterations = (
            tuning.WARM_START_ITERATIONS if is_warm_start else (tuning.MODEL1_ITERATIONS, tuning.HMM_ITERATIONS)
        )
        priors = [grid.compute_link_prior() * grid.compute_diagonal_prior() for grid in self.grids]
        for iteration in range(model1_iterations):
            yield iteration / (model1_iterations + hmm_iterations)
            self._update_counts(self._compute_model1_counts(priors))
        del priors
        for iteration in range(model1_iterations, model1_iterations + hmm_iterations - 1):
            yield iteration / (model1_iterations + hmm_iterations)
            expected_counts = np.zeros(len(self.counts), np.float32)
            for _, pair_ids, posteriors in self._iter_hmm_posteriors():
                np.add.at(expected_counts, pair_ids.ravel(), posteriors.compute_agreement().ravel())
            self._update_counts(expected_counts)
        for grid, _, posteriors in self._iter_hmm_posteriors():
            grid.store_best_links(posteriors, self.source, self.target)

    def _enumerate_stem_pairs(self, target_vocabulary_size: int) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Number the distinct stem pairs. Return each grid's pair IDs, and each pair's source and target vocabulary
        index.
        """
        shapes = [(len(grid.source.token_indices), *grid.target.token_indices.shape) for grid in self.grids]
        sizes = [prod(shape) for shape in shapes]
        cell_bits = np.uint64(sum(sizes).bit_length())
        # Sorting keys that include their cell index is several times faster than an argsort.
        keys = np.arange(sum(sizes), dtype=np.uint64)
        for grid, part in zip(self.grids, np.split(keys, np.cumsum(sizes)[:-1]), strict=True):
            source_offsets = self.source_ids[grid.source.token_indices] * target_vocabulary_size
            pairs = source_offsets[:, None] + self.target_ids[grid.target.token_indices]
            part |= pairs.ravel().view(np.uint64) << cell_bits
        keys.sort()
        pair_ids, unique_pairs, pair_count = np.empty(len(keys), np.int32), [], 0
        # Process blocks that fit the CPU cache. Each includes the previous key, to detect whether its first pair is
        # new.
        for start in range(0, len(keys), _BATCH_CELLS):
            pairs = keys[max(start - 1, 0) : start + _BATCH_CELLS] >> cell_bits
            is_new = mark_run_starts(pairs)[bool(start) :]
            cell = keys[start : start + _BATCH_CELLS] & (np.uint64(1) << cell_bits) - np.uint64(1)
            pair_ids[cell.view(np.int64)] = is_new.cumsum(dtype=np.int32) + (pair_count - 1)
            unique_pairs.append(pairs[bool(start) :][is_new])
            pair_count += len(unique_pairs[-1])
        del keys
        pair_source, pair_target = np.divmod(np.concatenate(unique_pairs).view(np.int64), target_vocabulary_size)
        parts = np.split(pair_ids, np.cumsum(sizes)[:-1])
        return (
            [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)],
            pair_source,
            pair_target,
        )

    def _compute_word_statistics(self) -> tuple[WordStatistics, WordStatistics]:
        source, target = map(WordStatistics.from_totals, self.totals, self.token_counts)
        return source, target

    def _compute_model1_counts(self, priors: list[np.ndarray]) -> np.ndarray:
        """Return the expected link count of each stem pair under IBM model 1, as the product of both directions.

        A cell's posterior is its pair's emission probability times its prior, normalised for its word. The emission
        probabilities are common to all cells of a pair, so they are multiplied in once, at the end.
        """
        source, target = self._compute_word_statistics()
        forward = compute_emission_probabilities(
            self.counts, target.unigram_probability.take(self.pair_target), source.link_count.take(self.pair_source)
        )
        backward = compute_emission_probabilities(
            self.counts, source.unigram_probability.take(self.pair_source), target.link_count.take(self.pair_target)
        )
        expected_counts = np.zeros(len(self.counts), np.float32)
        for grid, cell_pair_ids, prior in zip(self.grids, self.cell_pair_ids, priors, strict=True):
            pair_ids = cell_pair_ids.astype(np.intp)
            target_sums = np.einsum("stp,stp->tp", forward.take(pair_ids, mode="wrap"), prior)
            source_sums = np.einsum("stp,stp->sp", backward.take(pair_ids, mode="wrap"), prior)
            for sums, words, ids, axis, other_axis in (
                (source_sums, source, self.source_ids, grid.source, grid.target),
                (target_sums, target, self.target_ids, grid.target, grid.source),
            ):
                unigram_probabilities = words.unigram_probability[ids[axis.token_indices]]
                sums += tuning.NULL_WEIGHT / 2 * unigram_probabilities * other_axis.lengths.astype(np.float32)
            agreement = prior * prior
            agreement *= (1 / source_sums)[:, None]
            agreement *= 1 / target_sums
            np.add.at(expected_counts, pair_ids.ravel(), agreement.ravel())
        return expected_counts * forward * backward

    def _iter_hmm_posteriors(self) -> Iterator[tuple[AlignmentGrid, np.ndarray, AlignmentPosteriors]]:
        """Yield each grid with the pair IDs of its cells and its HMM posteriors."""
        source, target = self._compute_word_statistics()
        for grid, cell_pair_ids in zip(self.grids, self.cell_pair_ids, strict=True):
            source_ids = self.source_ids[grid.source.token_indices]
            target_ids = self.target_ids[grid.target.token_indices]
            pair_ids = cell_pair_ids.astype(np.intp)
            posteriors = grid.compute_posteriors(
                self.counts.take(pair_ids, mode="wrap"),
                WordStatistics(source.unigram_probability[source_ids], source.link_count[source_ids]),
                WordStatistics(target.unigram_probability[target_ids], target.link_count[target_ids]),
                grid.compute_link_prior(),
                self.jump_counts,
            )
            yield grid, pair_ids, posteriors

    def _update_counts(self, expected_counts: np.ndarray) -> None:
        """Perform the M step: set the counts and totals to their priors plus `expected_counts`."""
        self.counts = self.prior_counts + expected_counts
        self.totals = self.prior_totals[0].copy(), self.prior_totals[1].copy()
        for totals, word_indices in zip(self.totals, (self.pair_source, self.pair_target), strict=True):
            totals[:, LINK_COUNT] += np.bincount(word_indices, expected_counts)


def _build_vocabulary(side: RaggedArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct stems of `side`, each token's index among them, and each stem's count."""
    stems = get_generalized_ids(side.items, "stem")
    keys, counts = np.unique(stems, return_counts=True)
    return keys, find_sorted(keys, stems), counts


def _build_grids(source: RaggedArray, target: RaggedArray) -> list[AlignmentGrid]:
    """Batch the pairs into grids of similar lengths, to minimise padding."""
    length_bucket = (np.log(source.lengths) * 6).astype(int)
    order = np.lexsort((target.lengths, length_bucket))
    cell_counts = source.lengths * target.lengths
    return [
        AlignmentGrid(source, target, rows[start:end])
        for rows in np.split(order, np.flatnonzero(mark_run_starts(length_bucket[order]))[1:])
        for start, end in split_into_blocks(
            np.maximum(cell_counts[rows], target.lengths[rows].max() * source.lengths[rows] // 2), _BATCH_CELLS
        )
    ]
