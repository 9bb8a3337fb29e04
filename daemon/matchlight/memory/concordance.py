"""Retrieves the units that share phrases with a new source, which are the evidence for hints and suggestions.

It also derives word weights and language-independent chunk boundaries from the memory's counts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.counts import COUNT
from matchlight.memory.snapshot import Snapshot
from matchlight.text.encoding import IDEOGRAPH, get_generalized_ids, get_kinds
from matchlight.text.tokens import WORD

MIN_CHUNK_NPMI = 0.3
"""Two adjacent words with at least this NPMI belong to the same base chunk."""
MAX_PHRASE_LENGTH = 8
FUNCTION_WORD_WEIGHT = np.float32(0.4)

_MIN_FUNCTION_WORD_FREQUENCY = 0.003


def compute_boundary_npmi(records: np.ndarray, ngram_counts: np.ndarray, snapshot: Snapshot) -> np.ndarray:
    """Return the normalised pointwise mutual information of the words at each boundary, with shape [token + 1].

    `ngram_counts` has the memory's counts of the unigram and the bigram at each source position. The result is clipped
    to 0-1, and is 0 at both ends and next to any token that is not a word.
    """
    words, language_model = get_generalized_ids(records), snapshot.monolingual_models.source
    unigram_counts = ngram_counts[:, 0] + language_model.get_unigram_totals(words)[:, COUNT] + 1
    bigram_counts = ngram_counts[:-1, 1] + language_model.get_bigram_counts(words[:-1], words[1:])
    bigram_counts = np.maximum(bigram_counts - 0.5, 1e-3)  # discounted, since a single occurrence may be random
    token_count = (
        snapshot.word_lexicon.token_counts[0]
        + sum(part.unigrams.totals[:, COUNT].sum() for part in language_model)
        + 100
    )
    npmi = np.log(bigram_counts * token_count / (unigram_counts[:-1] * unigram_counts[1:])) / np.log(
        token_count / bigram_counts
    )
    is_word = get_kinds(records) == WORD
    return np.concatenate([[0], npmi.clip(0, 1) * (is_word[:-1] & is_word[1:]), [0]])


def compute_word_weights(records: np.ndarray, snapshot: Snapshot) -> np.ndarray:
    """Return each token's weight in the 2003 paper's weighted length, with shape [token].

    A content word weighs 1, and a function word, which is one that is frequent in the memory, 0.4. An ideograph, a mark
    or an atom weighs 0.2.
    """
    counts = snapshot.word_lexicon.get_source_totals(get_generalized_ids(records))[:, OCCURRENCE_COUNT]
    weights = np.where(
        counts > _MIN_FUNCTION_WORD_FREQUENCY * snapshot.word_lexicon.token_counts[0] + 3, FUNCTION_WORD_WEIGHT, 1.0
    )
    return np.where((get_kinds(records) == WORD) & (records["flags"] & IDEOGRAPH == 0), weights, 0.2).astype(np.float32)


@dataclass(frozen=True)
class Concordance:
    """Aligned example units, and the occurrences of the query's words in them."""

    units: np.ndarray
    source: RaggedArray
    target: RaggedArray
    similarity: np.ndarray
    """[unit]: the weighted fraction of words that it shares with the query."""
    query_position: np.ndarray
    row: np.ndarray
    token_index: np.ndarray
    """[occurrence]: the word's position in the query, its unit's row, and its index in `source.items`."""
    forward_length: np.ndarray
    backward_length: np.ndarray
    """[occurrence]: the number of tokens that match the query from this word on, and directly before it."""
    ngram_counts: np.ndarray
    """[query position, 3]: the memory's counts of the unigram, bigram and trigram that start there."""

    @classmethod
    def find(
        cls,
        query: RaggedArray,
        snapshot: Snapshot,
        sample_sizes: np.ndarray,
        extra_units: tuple[RaggedArray, RaggedArray] | None = None,
    ) -> Self:
        """Sample at most `sample_sizes[n - 1]` occurrences of each n-gram of `query`, for n up to 3.

        `extra_units` holds the sources and targets of further units. They come first, with all their occurrences, and
        have the unit ID -1.
        """
        occurrences = snapshot.sample_occurrences(query, sample_sizes, passages=True)
        units, row = np.unique(occurrences.unit, return_inverse=True)
        source, target = snapshot.get_examples(units)
        position, offset, ngram_counts = occurrences.query_position, occurrences.offset, occurrences.ngram_counts
        if extra_units:
            extra_positions, tokens = np.nonzero(
                get_generalized_ids(query.items)[:, None] == get_generalized_ids(extra_units[0].items)
            )
            rows = extra_units[0].row_indices[tokens]
            position, row = (
                np.concatenate([extra_positions, position]),
                np.concatenate([rows, row + len(extra_units[0])]),
            )
            offset = np.concatenate([tokens - extra_units[0].starts[rows], offset])
            units = np.concatenate([np.full(len(extra_units[0]), -1), units])
            source, target = (
                RaggedArray.concatenate([extra_units[0], source]),
                RaggedArray.concatenate([extra_units[1], target]),
            )

        query_ids, source_ids = get_generalized_ids(query.items), get_generalized_ids(source.items)
        steps = np.arange(-3, MAX_PHRASE_LENGTH + 1)[:, None]
        token, length = source.starts[row] + offset, source.lengths[row]
        is_equal = query_ids.take(position + steps, mode="clip") == source_ids.take(token + steps, mode="clip")
        is_equal &= (steps >= -np.minimum(position, offset)) & (
            steps < np.minimum(len(query_ids) - position, length - offset)
        )
        forward = np.logical_and.accumulate(is_equal[3:]).sum(0)
        backward = np.logical_and.accumulate(is_equal[2::-1]).sum(0)
        is_valid = forward > 0
        similarity = _compute_similarity(query_ids, compute_word_weights(query.items, snapshot), source_ids, source)
        columns = position[is_valid], row[is_valid], token[is_valid], forward[is_valid], backward[is_valid]
        return cls(units, source, target, similarity, *columns, ngram_counts)


def _compute_similarity(
    query_ids: np.ndarray, weights: np.ndarray, source_ids: np.ndarray, source: RaggedArray
) -> np.ndarray:
    """Return the 2003 paper's equation 4, normalised by the longer text so that a short unit does not score 1."""
    words, inverse = np.unique(query_ids, return_inverse=True)
    incidence = build_incidence_matrix(words, source_ids, source.row_indices, len(source))[:, inverse]
    shared_weight = incidence @ weights
    unshared_weight = np.maximum(source.lengths - incidence.sum(1), 0) * weights.mean()
    return (shared_weight / np.maximum(weights.sum(), shared_weight + unshared_weight)).astype(np.float32)


def build_incidence_matrix(vocabulary: np.ndarray, values: np.ndarray, rows: np.ndarray, row_count: int) -> np.ndarray:
    """Return a [row, vocabulary] matrix that is 1 where a row contains an entry of the sorted `vocabulary`.

    `rows` gives the row of each of `values`.
    """
    # Most values are not in the vocabulary. A table of the low bits rejects them faster than a binary search.
    prefilter = np.zeros(1 << 12, bool)
    prefilter[vocabulary & 0xFFF] = True
    candidates = np.flatnonzero(prefilter.take((values & 0xFFF).astype(np.intp)))
    incidence = np.zeros((row_count, len(vocabulary) + 1), np.float32)
    incidence[rows[candidates], find_sorted(vocabulary, values[candidates])] = 1
    return incidence[:, :-1]
