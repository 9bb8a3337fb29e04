"""The reordering model's input: the pairs of fragments that may be adjacent in the target, and their features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import CountTable, compute_prefix_sums, mark_run_starts, pack_pairs
from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import MatchProjection
from matchlight.engine.suggest.retrieve.phrase_table import RUN, PhraseTable
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT
from matchlight.memory.counts import COUNT
from matchlight.models.network import Features, scale_count
from matchlight.text.encoding import BOUNDARY_ID, get_kinds, get_previous_values
from matchlight.text.tokens import MARK, NUMBER

_GUIDING_MATCH_COUNT = 2
_MIN_EXAMPLE_SIMILARITY = 0.25


class _SourceSpans(NamedTuple):
    """[fragment + 1]: the span of each fragment, and of the sentence boundary, in the new source."""

    start: np.ndarray
    end: np.ndarray


class _MatchPositions(NamedTuple):
    """[fragment + 1]: the first and last positions that each would take in a match's target, and that match's score."""

    first: np.ndarray
    last: np.ndarray
    score: float


class _BoundaryWords(NamedTuple):
    """[fragment + 1]: the two words at each end. For a one-word fragment, `second` and `penultimate` are 0."""

    first: np.ndarray
    second: np.ndarray
    penultimate: np.ndarray
    last: np.ndarray


@dataclass(frozen=True)
class Junctions:
    """Candidate pairs of adjacent fragments.

    The index after the last fragment's is the sentence boundary: its start in `left`, and its end in `right`.
    """

    base: ExampleBase
    phrase_table: PhraseTable
    left: np.ndarray
    right: np.ndarray
    """[junction]: the indices of its first and second fragments."""
    left_spans: _SourceSpans
    right_spans: _SourceSpans
    match_positions: list[_MatchPositions]
    overlap_mask: np.ndarray
    """[fragment, fragment]: whether they cover a common source word."""


def find_junctions(base: ExampleBase, projections: Sequence[MatchProjection], phrase_table: PhraseTable) -> Junctions:
    """Return the pairs within the distortion limit in the source or a match's target, and the boundary pairs."""
    best_pairs = phrase_table.best_pairs
    word_count = len(base.new_source)
    coverage_mask = phrase_table.coverage_mask.astype(np.float32)
    overlap_mask = coverage_mask @ coverage_mask.T > 0
    left_spans = _SourceSpans(np.append(best_pairs.start, -1), np.append(best_pairs.end, 0))
    right_spans = _SourceSpans(np.append(best_pairs.start, word_count), np.append(best_pairs.end, word_count + 1))
    match_positions = [
        _locate_in_match(projection, phrase_table, base.comparison.scores[projection.row]) for projection in projections
    ]

    distances = np.maximum(
        right_spans.start - left_spans.end[:, None], left_spans.start[:, None] - right_spans.end
    )  # [left, right]
    is_candidate = distances <= tuning.DISTORTION_LIMIT
    for positions in match_positions:
        is_candidate |= np.abs(positions.first - positions.last[:, None] - 1) <= tuning.MATCH_DISTORTION_LIMIT
    is_candidate[-1] = is_candidate[:, -1] = True
    is_candidate[:-1, :-1] &= ~overlap_mask
    is_candidate[-1, -1] = False
    left, right = np.nonzero(is_candidate)
    return Junctions(base, phrase_table, left, right, left_spans, right_spans, match_positions, overlap_mask)


def _locate_in_match(projection: MatchProjection, phrase_table: PhraseTable, score: float) -> _MatchPositions:
    best_pairs, coverage_mask = phrase_table.best_pairs, phrase_table.coverage_mask
    is_from_match = best_pairs.row == projection.row
    first = np.where(
        is_from_match,
        best_pairs.target_start - projection.target_offset,
        np.where(coverage_mask, projection.first_positions, np.inf).min(1),
    )
    last = np.where(
        is_from_match,
        best_pairs.target_end - 1 - projection.target_offset,
        np.where(coverage_mask, projection.last_positions, -1).max(1),
    )
    return _MatchPositions(
        np.append(first, len(projection.keep_probabilities)).astype(np.float32),
        np.append(last, -1).astype(np.float32),
        score,
    )


def compute_junction_features(junctions: Junctions, perfect_probabilities: np.ndarray) -> Features:
    """Return features [junction]. `perfect_probabilities` is the `PERFECT` column of the fragment scores."""
    boundary_words = _get_boundary_words(junctions.phrase_table)
    bigrams = _compute_bigram_features(junctions, boundary_words)
    attested = np.flatnonzero(bigrams["pair"] + bigrams["pair_nearby"])
    return {
        **_compute_source_order_features(junctions),
        **_compute_match_order_features(junctions),
        **bigrams,
        **_compute_context_features(junctions, boundary_words, attested),
        **_compute_side_features(junctions, boundary_words, perfect_probabilities),
    }


def _get_boundary_words(phrase_table: PhraseTable) -> _BoundaryWords:
    tokens = phrase_table.tokens
    words = tokens.items["pattern"]
    first_indices = tokens.starts[:-1]
    last_indices = tokens.starts[1:] - 1
    is_multiword = tokens.lengths > 1
    return _BoundaryWords(
        np.append(words[first_indices], np.uint32(BOUNDARY_ID)),
        np.append(words.take(first_indices + 1, mode="clip") * is_multiword, np.uint32(0)),
        np.append(words[last_indices - 1] * is_multiword, np.uint32(0)),
        np.append(words[last_indices], np.uint32(BOUNDARY_ID)),
    )


def _compute_source_order_features(junctions: Junctions) -> Features:
    """Return distortion features [junction] from the two fragments' positions in the new source."""
    base, best_pairs = junctions.base, junctions.phrase_table.best_pairs
    forward_distances, backward_distances = _sum_between(junctions, np.ones(len(base.new_source)))
    required_ahead, required_behind = _sum_between(junctions, 1 - base.null_probabilities)
    is_forward = forward_distances > backward_distances
    expected_positions = junctions.phrase_table.evidence["drift"] + (best_pairs.start + best_pairs.end) / (
        2 * len(base.new_source)
    )
    left_positions, right_positions = (
        np.append(expected_positions, boundary).astype(np.float32) for boundary in (0, 1)
    )
    return {
        "adjacent": forward_distances == 0,
        "swapped": backward_distances == 0,
        "forward": is_forward,
        "nested": (forward_distances < 0) & (backward_distances < 0),
        "distance": scale_count(np.maximum(forward_distances, backward_distances).clip(0)),
        "near_ahead": is_forward / (1 + required_ahead.clip(0)) ** 2,
        "near_behind": ~is_forward / (1 + required_behind.clip(0)) ** 2,
        "crosses_mark": np.maximum(*_sum_between(junctions, get_kinds(base.query) >= MARK)) > 0,
        "expected_step": right_positions[junctions.right] - left_positions[junctions.left],
    }


def _sum_between(junctions: Junctions, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return two arrays [junction]: `values` [new word] summed from the left fragment to the right one, and vice versa.

    A sum is negative if the fragments are in the opposite order in the source.
    """
    # [boundary + 1], padded for the start and the end of the sentence
    prefix_sums = compute_prefix_sums(np.concatenate([[0], values, [0]])).astype(np.float32)
    left, right, left_spans, right_spans = junctions.left, junctions.right, junctions.left_spans, junctions.right_spans
    forward_sums = prefix_sums[right_spans.start + 1][right] - prefix_sums[left_spans.end + 1][left]
    return forward_sums, prefix_sums[left_spans.start + 1][left] - prefix_sums[right_spans.end + 1][right]


def _compute_match_order_features(junctions: Junctions) -> Features:
    """Return features [junction] for their order in each repaired match's target, and adjacency in one example."""
    best_pairs, left, right = junctions.phrase_table.best_pairs, junctions.left, junctions.right
    names = [f"guide{rank}_{name}" for rank in range(_GUIDING_MATCH_COUNT) for name in ("next", "ahead", "inside")]
    columns = dict.fromkeys(names, np.zeros(len(left), np.float32))
    for rank, (first, last, score) in enumerate(junctions.match_positions[:_GUIDING_MATCH_COUNT]):
        weight, jump = np.float32(score), first[right] - last[left] - 1
        columns[f"guide{rank}_next"] = weight * (jump == 0)
        columns[f"guide{rank}_ahead"] = weight * (jump > -1) / (1 + np.abs(jump))
        columns[f"guide{rank}_inside"] = weight * ((jump <= -1) & (last[right] >= first[left]))
    return columns | {
        "continues": np.append(best_pairs.target_start, -1)[right] == np.append(best_pairs.target_end, -2)[left]
    }


def _compute_bigram_features(junctions: Junctions, boundary_words: _BoundaryWords) -> Features:
    """Return features [junction] of the bigram across the junction. Each distinct bigram is looked up once."""
    snapshot, language_model = junctions.base.snapshot, junctions.base.snapshot.target_language_model
    left_words, left_ids = np.unique(boundary_words.last, return_inverse=True)
    right_words, right_ids = np.unique(boundary_words.first, return_inverse=True)
    junction_cells = left_ids[junctions.left] * len(right_words) + right_ids[junctions.right]  # [junction]
    cells, cell_ids = _find_unique_integers(junction_cells, len(left_words) * len(right_words))
    left_indices, right_indices = np.divmod(cells, len(right_words))  # [distinct bigram]
    bigram_counts = language_model.get_bigram_counts(left_words[left_indices], right_words[right_indices])
    left_counts = language_model.get_unigram_totals(left_words)[left_indices, COUNT]
    right_counts = language_model.get_unigram_totals(right_words)[right_indices, COUNT]
    expected_counts = left_counts * right_counts / (snapshot.word_lexicon.token_counts[1] + 100)
    columns = {
        "pair": scale_count(bigram_counts),
        "pair_surprise": np.log((bigram_counts + 0.2) / (expected_counts + 0.2)) / 4,
        "follows": np.sqrt(bigram_counts / (left_counts + 1)),
        "precedes": np.sqrt(bigram_counts / (right_counts + 1)),
        "pair_nearby": scale_count(
            20
            * _count_similar_bigrams(junctions.base)[pack_pairs(left_words[left_indices], right_words[right_indices])]
        ),
        "same_word": left_words[left_indices] == right_words[right_indices],
    }
    return _select_rows(columns, cell_ids)


def _count_similar_bigrams(base: ExampleBase) -> CountTable:
    """Count the target bigrams of the examples that resemble the new source, weighted by cubed similarity."""
    rows, similarity = base.extractor.target_rows, base.concordance.similarity
    tokens = np.flatnonzero((similarity > _MIN_EXAMPLE_SIMILARITY)[rows] & (rows != base.copy_row))
    words, weights = base.extractor.target_ids[tokens], similarity[rows[tokens]] ** 3
    starts = np.append(np.flatnonzero(mark_run_starts(rows[tokens])), len(tokens))
    last_indices = starts[1:] - 1
    keys = np.append(
        pack_pairs(get_previous_values(words, starts), words),
        pack_pairs(words[last_indices], np.full(len(last_indices), BOUNDARY_ID)),
    )
    return CountTable.from_keys(keys, np.append(weights, weights[last_indices]))


def _compute_context_features(junctions: Junctions, boundary_words: _BoundaryWords, attested: np.ndarray) -> Features:
    """Return trigram and example-context features [junction]. They are 0 except at the junction indices `attested`."""
    phrase_table, language_model = junctions.phrase_table, junctions.base.snapshot.target_language_model
    left, right, fragment_ids = junctions.left[attested], junctions.right[attested], np.append(phrase_table.ids, -1)
    last, first = boundary_words.last[left], boundary_words.first[right]
    features = {
        "triple_left": scale_count(language_model.get_trigram_counts(boundary_words.penultimate[left], last, first)),
        "triple_right": scale_count(language_model.get_trigram_counts(last, first, boundary_words.second[right])),
        "seen_after": phrase_table.right_contexts[pack_pairs(fragment_ids[left], first)],
        "seen_before": phrase_table.left_contexts[pack_pairs(fragment_ids[right], last)],
    }
    columns = np.zeros((len(features), len(junctions.left)), np.float32)
    columns[:, attested] = list(features.values())
    return dict(zip(features, columns, strict=True))


def _compute_side_features(
    junctions: Junctions, boundary_words: _BoundaryWords, perfect_probabilities: np.ndarray
) -> Features:
    """Return features [junction] of the left and right fragments by themselves, and of their words at the junction."""
    base, phrase_table = junctions.base, junctions.phrase_table
    best_pairs, evidence = phrase_table.best_pairs, phrase_table.evidence
    common_features = {
        "quality": perfect_probabilities,
        "is_run": best_pairs.kind == RUN,
        "covered": scale_count(phrase_table.coverage_mask.sum(1)),
        "length": scale_count(phrase_table.tokens.lengths),
        "count": scale_count(evidence["count"]),
        "content": base.content_weights[best_pairs.start],
        "drift": evidence["drift"],
        "words": np.full(len(phrase_table), scale_count(len(base.new_source))),
    }
    columns: Features = {}
    for side, rows, words, positions, evidence_names in (
        (
            "left",
            junctions.left,
            boundary_words.last,
            best_pairs.end - 1,
            ("closes", "straight_out", "swapped_out", "loose_after"),
        ),
        (
            "right",
            junctions.right,
            boundary_words.first,
            best_pairs.start,
            ("opens", "straight_in", "swapped_in", "loose_before"),
        ),
    ):
        features = (
            common_features
            | {name: evidence[name] for name in evidence_names}
            | _compute_boundary_word_features(base, words[:-1], positions)
        )
        table = np.zeros((len(features) + 1, len(phrase_table) + 1), np.float32)  # [feature + "edge", fragment + 1]
        table[:-1, :-1], table[-1, -1] = list(features.values()), 1
        columns |= dict(zip((f"{side}_{name}" for name in [*features, "edge"]), table.take(rows, axis=1), strict=True))
    return columns


def _compute_boundary_word_features(base: ExampleBase, words: np.ndarray, positions: np.ndarray) -> Features:
    totals = base.snapshot.word_lexicon.get_target_totals(words)
    return {
        "seen": scale_count(totals[:, OCCURRENCE_COUNT]),
        "linked": (totals[:, LINK_COUNT] + 0.4) / (totals[:, OCCURRENCE_COUNT] + 0.5),
        "atom": (words >= NUMBER) & (words < BOUNDARY_ID),
        "mark": get_kinds(base.query)[positions] == MARK,
    }


def _select_rows(columns: Features, indices: np.ndarray) -> Features:
    return dict(zip(columns, np.array(list(columns.values()), np.float32).take(indices, axis=1), strict=True))


def _find_unique_integers(values: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what `np.unique(values, return_inverse=True)` does, without sorting. All values are below `limit`."""
    is_present = np.zeros(limit, bool)
    is_present[values] = True
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[values]
