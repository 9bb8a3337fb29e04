"""Features from the memory's units that share phrases with the new source."""

from itertools import pairwise

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.engine.hints import tuning
from matchlight.engine.hints.features.view import ComparisonView, shift_columns
from matchlight.memory.concordance import Concordance, build_incidence_matrix
from matchlight.models.network import Features, scale_count
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids, get_next_values, get_previous_values

_OFFSETS = np.arange(-2, 3)[:, None]
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)


def compute_context_features(view: ComparisonView) -> Features:
    """Return features for how often the memory has a target word at or near the translation of each query word.

    Occurrences are weighted by the context that they share with the query, and by their unit's similarity to it.
    """
    concordance, query_length = view.comparison.concordance, len(view.query)
    context_lengths = np.minimum(concordance.forward_length - 1, 3) + concordance.backward_length
    weights = (1 + context_lengths) ** 1.5 * (0.1 + concordance.similarity[concordance.row] ** 2) * 3
    totals = np.bincount(concordance.query_position, weights, query_length)
    normalized_weights = weights / (totals + 0.3)[concordance.query_position]

    frequencies = _compute_offset_frequencies(concordance, view.vocabulary, normalized_weights, query_length)[
        :, view.vocabulary_ids
    ]
    left, centre, right = frequencies[1:4]
    added, links = view.added_mask[:, None], view.query_links
    nearby = np.minimum(frequencies.sum(0), 1)
    columns = {
        "usual": (centre * links).sum(2),
        "usual_nearby": (nearby * links).sum(2),
        "usual_support": links @ scale_count(totals),
        "usual_anywhere": centre.max(2),
        "usual_nearby_anywhere": nearby.max(2),
        "usual_for_added": (centre * added).max(2),
        "usual_near_added": (nearby * added).max(2),
        "usual_before_added": (left * added).max(2),
        "usual_after_added": (right * added).max(2),
        "usual_two_before_added": (frequencies[0] * added).max(2),
        "usual_two_after_added": (frequencies[4] * added).max(2),
        "usual_before_next": (left * shift_columns(links, 1)).sum(2),
        "usual_after_previous": (right * shift_columns(links, -1)).sum(2),
    }
    # How far an added word's translation tends to move, and whether it swaps with its neighbours' translations.
    statistics = _compute_reordering_statistics(concordance, normalized_weights, query_length)
    for name, statistic in statistics.items():
        added_statistic = statistic * view.added_mask
        columns[f"{name}_own"] = links @ statistic
        columns[f"{name}_added_before"] = (links * shift_columns(added_statistic, -1)[:, None]).sum(2)
        columns[f"{name}_added_after"] = (links * shift_columns(added_statistic, 1)[:, None]).sum(2)
        columns[f"{name}_added"] = added_statistic.max(1, keepdims=True)
    return columns


def _compute_offset_frequencies(
    concordance: Concordance, vocabulary: np.ndarray, normalized_weights: np.ndarray, query_length: int
) -> np.ndarray:
    """Return [offset, vocabulary word + 1, query word]: its frequency at that offset from the query word's link."""
    positions = concordance.source.items["link"][concordance.token_index] + _OFFSETS
    confidence = concordance.source.items["confidence"][concordance.token_index] / 255
    is_in_range = (positions >= 0) & (positions < concordance.target.lengths[concordance.row])
    patterns = get_generalized_ids(
        concordance.target.items.take(concordance.target.starts[concordance.row] + positions * is_in_range)
    )
    ids = find_sorted(vocabulary, np.where(is_in_range, patterns, BOUNDARY_ID))
    shape = len(_OFFSETS), len(vocabulary) + 1, query_length
    cells = ((_OFFSETS + 2) * shape[1] + ids) * query_length + concordance.query_position
    increments = np.broadcast_to(normalized_weights * np.sqrt(confidence), cells.shape)
    return np.bincount(cells.ravel(), increments.ravel(), np.prod(shape)).reshape(shape).astype(np.float32)


def _compute_reordering_statistics(
    concordance: Concordance, normalized_weights: np.ndarray, query_length: int
) -> Features:
    """Return features [query word]: its rates of swapping with each neighbour, and its mean relative displacement."""
    links, rows, tokens = concordance.source.items["link"], concordance.row, concordance.token_index
    target_positions = links[tokens]
    is_first, is_last = tokens == concordance.source.starts[rows], tokens == concordance.source.starts[rows + 1] - 1
    statistics = {
        "swaps_back": ~is_first & (links.take(tokens - 1, mode="clip") > target_positions),
        "swaps_on": ~is_last & (links.take(tokens + 1, mode="clip") < target_positions),
        "drift": (target_positions + 0.5) / concordance.target.lengths[rows]
        - (tokens - concordance.source.starts[rows] + 0.5) / concordance.source.lengths[rows],
    }
    return {
        name: np.bincount(concordance.query_position, normalized_weights * statistic, query_length).astype(np.float32)
        for name, statistic in statistics.items()
    }


def compute_neighbour_features(view: ComparisonView) -> Features:
    """Return features for whether similar units also contain a target word and its bigrams.

    Some weightings favour the units that differ from the match in the same way as the query does.
    """
    source, target, similarity, voter_mask = _collect_neighbours(view)
    neighbour_count, neighbour_words = len(source), target.items["word"]

    match_words = np.where(view.target_mask, view.target["word"], BOUNDARY_ID)
    match_ngrams = np.stack(
        [
            match_words,
            shift_columns(match_words, -1, BOUNDARY_ID) * _HASH_MULTIPLIER + match_words,
            match_words * _HASH_MULTIPLIER + shift_columns(match_words, 1, BOUNDARY_ID),
        ]
    )
    neighbour_ngrams = np.concatenate(
        [
            neighbour_words,
            get_previous_values(neighbour_words, target.starts) * _HASH_MULTIPLIER + neighbour_words,
            neighbour_words * _HASH_MULTIPLIER + get_next_values(neighbour_words, target.starts),
        ]
    )
    # [neighbour, unigram or left bigram or right bigram, match, target word]
    has_ngram = _compute_occurrence_mask(
        match_ngrams, neighbour_ngrams, np.tile(target.row_indices, 3), neighbour_count
    )
    has_source_word = _compute_occurrence_mask(
        view.source["word"], source.items["word"], source.row_indices, neighbour_count
    )
    has_query_word = _compute_occurrence_mask(
        view.query["word"], source.items["word"], source.row_indices, neighbour_count
    )

    def map_to_target(per_source_word: np.ndarray) -> np.ndarray:
        return (view.links @ per_source_word.transpose(1, 2, 0)).transpose(2, 0, 1)

    deleted_mask = view.removed_mask & ~view.occurs_in_query
    source_mismatches = (has_source_word != view.occurs_in_query) * view.source_mask * np.float32(1)
    query_mismatches = (1 - has_query_word)[:, view.comparison.new_positions] * view.source_mask
    mismatches = (source_mismatches + query_mismatches).transpose(1, 2, 0)
    window_mismatches = map_to_target(
        (mismatches + shift_columns(mismatches, 1) + shift_columns(mismatches, -1)).transpose(2, 0, 1)
    )
    has_added = has_query_word @ view.novel_mask.T / np.maximum(view.novel_mask.sum(1), 1)
    lacks_deleted = ((1 - has_source_word) * deleted_mask).sum(2) / np.maximum(deleted_mask.sum(1), 1)

    closeness = (similarity[:, None] * voter_mask)[:, :, None]
    weightings = {
        "all": closeness**4,
        "closer": closeness**8 * (similarity[:, None] >= similarity[: voter_mask.shape[1]])[:, :, None],
        "same_word": closeness**2 * map_to_target(has_source_word),
        "same_context": closeness**2 * np.exp(-2 * window_mismatches),
        "with_added": (closeness * has_added[:, :, None]) ** 2,
        "without_removed": (closeness * lacks_deleted[:, :, None]) ** 3,
    }
    columns: Features = {}
    for name, weights in weightings.items():
        weights = weights.astype(np.float32)
        total = weights.sum(0)
        fractions = (weights[:, None] * has_ngram).sum(0) / (total + 1e-3)
        columns |= {
            f"{name}_{part}": fraction for part, fraction in zip(("word", "before", "after"), fractions, strict=True)
        }
        columns[f"{name}_votes"] = scale_count(30 * total)
    return columns | {
        "best_with_word": (closeness * has_ngram[:, 0]).max(0),
        "best_without_word": (closeness * (1 - has_ngram[:, 0])).max(0),
        "similarity": similarity[: voter_mask.shape[1], None],
    }


def _collect_neighbours(view: ComparisonView) -> tuple[RaggedArray, RaggedArray, np.ndarray, np.ndarray]:
    """Return the sources, targets and fuzzy-match scores of the matches and the most similar concordance units.

    The fourth result is [neighbour, match]: whether the neighbour may vote on the match. Duplicates and machine matches
    may not, and no unit votes on itself.
    """
    comparison, concordance = view.comparison, view.comparison.concordance
    top_rows = concordance.similarity.argsort()[::-1][: tuning.NEIGHBOUR_COUNT]
    source = RaggedArray.concatenate([comparison.aligned_examples[0], concordance.source.take(top_rows)])
    target = RaggedArray.concatenate([comparison.aligned_examples[1], concordance.target.take(top_rows)])
    checksums = sum(np.add.reduceat(side.items["word"], side.starts[:-1], dtype=np.int64) for side in (source, target))
    is_duplicate = np.equal.outer(checksums, checksums)
    can_vote = np.tril(is_duplicate, -1).sum(1) == 0
    can_vote[: len(comparison.matches)] &= [match.is_trusted for match in comparison.matches]
    query_words, source_words = view.query["word"].tolist(), source.items["word"].tolist()
    similarity = [
        compute_fuzzy_score(query_words, source_words[start:end]) for start, end in pairwise(source.starts.tolist())
    ]
    return (
        source,
        target,
        np.array(similarity, np.float32),
        ~is_duplicate[:, : len(comparison.matches)] & can_vote[:, None],
    )


def _compute_occurrence_mask(keys: np.ndarray, values: np.ndarray, rows: np.ndarray, row_count: int) -> np.ndarray:
    """Return [row, *keys.shape]: whether each row contains each key. `rows` gives the row of each of `values`."""
    vocabulary, ids = np.unique(keys, return_inverse=True)
    return build_incidence_matrix(vocabulary, values, rows, row_count)[:, ids]
