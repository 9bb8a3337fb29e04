"""Scores each fragment with the fragment network, and prunes the phrase table to the best ones for each word."""

from collections.abc import Sequence

import numpy as np

from matchlight.core.arrays import find_sorted
from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import MatchProjection
from matchlight.engine.suggest.retrieve.phrase_table import (
    COPY,
    PHRASE,
    RUN,
    PhraseTable,
    build_phrase_table,
    count_glossary_words,
)
from matchlight.memory.alignment import lexicon
from matchlight.memory.concordance import MIN_CHUNK_NPMI, build_incidence_matrix, compute_boundary_npmi
from matchlight.memory.counts import COUNT
from matchlight.models.network import Features, Network, compute_sigmoid, scale_count
from matchlight.text.encoding import CAPITAL, IDEOGRAPH, SPACED, get_generalized_ids, get_kinds, is_atom
from matchlight.text.tokens import MARK

_TRUSTED_FREQUENCY, _TRUSTED_PROBABILITY, _EXAMPLE_FACTOR = 6, 0.4, 0.5
PRECISION, RECALL, VERBATIM, PERFECT = range(4)
"""The fragment network's outputs: word precision and recall against the reference translation of its source span, the
probability that the reference contains it verbatim, and the probability that it is exactly that translation.
"""


def prune_phrase_table(
    base: ExampleBase, projections: Sequence[MatchProjection], network: Network
) -> tuple[PhraseTable, np.ndarray]:
    """Build and score the phrase table. Return the fragments that survive, and their [fragment, output] scores."""
    phrase_table = build_phrase_table(base, projections)
    scores = compute_sigmoid(network(compute_fragment_features(base, projections, phrase_table)))
    best_pairs, coverage_mask = phrase_table.best_pairs, phrase_table.coverage_mask
    source_lengths, glossary_counts = coverage_mask.sum(1), count_glossary_words(base, phrase_table)
    # The network sees only evidence from the memory, where a glossary term may never have occurred.
    is_term = base.is_external(best_pairs.row) & (glossary_counts > 0)
    is_literal = (best_pairs.kind == COPY) & np.isin(best_pairs.start, [literal.start for literal in base.literals])
    scores[is_term | is_literal] = np.maximum(scores[is_term | is_literal], tuning.MIN_GLOSSARY_SCORE)
    ranking_scores = scores[:, PRECISION] * scores[:, RECALL] + tuning.PERFECT_WEIGHT * scores[:, PERFECT]
    ranking_scores = ranking_scores + tuning.LENGTH_WEIGHT * np.log(source_lengths) + glossary_counts / source_lengths

    is_run = best_pairs.kind == RUN
    groups = [(~is_run, tuning.PHRASES_PER_WORD), (~is_run & (source_lengths == 1), tuning.SINGLE_WORDS_PER_WORD)]
    groups += zip(
        (is_run & (best_pairs.row == projection.row) for projection in projections), tuning.RUNS_PER_WORD, strict=False
    )
    indices = np.flatnonzero(
        np.any(
            [
                _select_top_per_word(coverage_mask & group_mask[:, None], ranking_scores, count)
                for group_mask, count in groups
            ],
            0,
        )
    )
    return phrase_table.take(indices), scores[indices]


def _select_top_per_word(coverage_mask: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """Return [fragment]: whether, for some word that it covers, it is among the `count` best and close to the best."""
    table = np.where(coverage_mask, scores[:, None], -1)  # [fragment, new word]
    thresholds = np.maximum(
        np.sort(table, axis=0)[-min(count, len(table))], tuning.RELATIVE_PRUNING_THRESHOLD * table.max(0)
    )
    return (table >= np.maximum(thresholds, 0)).any(1)


def compute_phrase_probability(phrase_table: PhraseTable) -> np.ndarray:
    """Return [fragment]: equation 5 of the 2003 paper.

    This is the relative frequency where that is reliable, and otherwise the discounted link confidence.
    """
    evidence = phrase_table.evidence
    probability = evidence["weight"] / phrase_table.best_pairs.source_marginal
    is_trusted = (evidence["count"] >= _TRUSTED_FREQUENCY) & (probability > _TRUSTED_PROBABILITY)
    return np.where(is_trusted, probability, _EXAMPLE_FACTOR * evidence["sure"])


def compute_fragment_features(
    base: ExampleBase, projections: Sequence[MatchProjection], phrase_table: PhraseTable
) -> Features:
    """Return the fragment network's input features [fragment]."""
    best_pairs, evidence, query = phrase_table.best_pairs, phrase_table.evidence, base.query
    coverage_mask = phrase_table.coverage_mask.astype(np.float32)
    source_lengths, target_lengths = coverage_mask.sum(1), phrase_table.tokens.lengths
    probabilities = evidence["weight"] / (best_pairs.source_marginal + 0.1)
    npmi = compute_boundary_npmi(query, base.concordance.ngram_counts, base.snapshot)
    chunk_indices = np.append(0, np.cumsum(npmi < MIN_CHUNK_NPMI))
    source_counts = base.concordance.ngram_counts[:, 0]
    target_counts = base.snapshot.target_language_model.get_unigram_totals(get_generalized_ids(query))[:, COUNT]
    max_probabilities = (coverage_mask * (probabilities * (best_pairs.kind == PHRASE))[:, None]).max(0)

    columns = evidence | {
        "weight": scale_count(5 * evidence["weight"]),
        "count": scale_count(evidence["count"]),
        "rivals": scale_count(5 * best_pairs.source_marginal),
        "share": probabilities,
        "log_share": np.log(probabilities + 0.01),
        "paper_score": compute_phrase_probability(phrase_table) * evidence["similarity"],
        "is_run": best_pairs.kind == RUN,
        "is_copy": best_pairs.kind == COPY,
        "covered": scale_count(source_lengths),
        "length": scale_count(target_lengths),
        "length_ratio": compute_log_length_ratio(base, target_lengths, source_lengths),
        "skips": scale_count(best_pairs.end - best_pairs.start - source_lengths),
        "covered_share": source_lengths / len(query),
        "at_start": best_pairs.start == 0,
        "at_end": best_pairs.end == len(query),
        "bond_before": npmi[best_pairs.start],
        "bond_after": npmi[best_pairs.end],
        "chunks": scale_count(chunk_indices[best_pairs.end] - chunk_indices[best_pairs.start + 1]),
        "first_unlinked": base.null_probabilities[best_pairs.start],
        "last_unlinked": base.null_probabilities[best_pairs.end - 1],
        "memory_size": np.full(len(coverage_mask), scale_count(base.snapshot.unit_count)),
        "best_score": np.full(len(coverage_mask), base.comparison.scores.max(initial=0)),
    }
    source_features = {
        "content": base.content_weights,
        "unlinked": base.null_probabilities,
        "seen": scale_count(source_counts),
        "copied": np.minimum((target_counts + 0.3) / (source_counts + 1), 1.5),
        "capital": (query["flags"] & CAPITAL > 0) & (np.arange(len(query)) > 0),
        "atom": is_atom(query),
        "mark": get_kinds(query) == MARK,
        "letters": np.array([word.isalpha() for word in base.new_source.words]),
        "strongest": max_probabilities,
        "changed": projections[0].changed_mask if projections else np.ones(len(query)),
    }
    means = np.array(list(source_features.values()), np.float32) @ coverage_mask.T / source_lengths
    columns |= {f"source_{name}": mean for name, mean in zip(source_features, means, strict=True)}
    columns["run_changes"] = np.zeros(len(coverage_mask))
    for projection in projections:
        columns["run_changes"] += (
            (best_pairs.kind == RUN)
            * (best_pairs.row == projection.row)
            * scale_count(coverage_mask @ projection.changed_mask)
        )
    return (
        columns
        | _compute_boundary_features(base, phrase_table)
        | _compute_word_features(
            base, projections, phrase_table, coverage_mask, probabilities * (best_pairs.kind == PHRASE)
        )
    )


def compute_log_length_ratio(
    base: ExampleBase, target_lengths: np.ndarray, source_lengths: np.ndarray | int
) -> np.ndarray:
    """Return the log ratio of target to source length, relative to the same ratio over the whole memory."""
    token_counts = base.snapshot.word_lexicon.token_counts
    return np.log(target_lengths / source_lengths * (token_counts[0] + 50) / (token_counts[1] + 50))


def _compute_boundary_features(base: ExampleBase, phrase_table: PhraseTable) -> Features:
    """Return features [fragment] for the cohesion across its ends in its example, which may have cut a word in half."""
    best_pairs = phrase_table.best_pairs
    words = base.extractor.target_ids
    language_model = base.snapshot.target_language_model
    inner = np.array([best_pairs.target_start, best_pairs.target_end - 1])
    outer = np.array([best_pairs.target_start - 1, best_pairs.target_end])
    has_neighbour = (outer >= base.extractor.target.starts[best_pairs.row]) & (
        outer < base.extractor.target.starts[best_pairs.row + 1]
    )
    outer = np.where(has_neighbour, outer, inner)
    bigram_counts = (
        language_model.get_bigram_counts(words[np.minimum(inner, outer)], words[np.maximum(inner, outer)])
        * has_neighbour
    )
    given_inner, given_outer = np.sqrt(
        bigram_counts / (language_model.get_unigram_totals(words[np.array([inner, outer])])[..., COUNT] + 1)
    )
    is_unspaced = has_neighbour & (base.extractor.target.items["flags"][np.maximum(inner, outer)] & SPACED == 0)
    features = {
        "needs": given_inner,
        "needed": given_outer,
        "unspaced": is_unspaced,
        "loose": has_neighbour & (base.extractor.last_source[outer] < 0),
    }
    return {
        f"{name}_{side}": values[index]
        for name, values in features.items()
        for index, side in enumerate(("left", "right"))
    }


def _compute_word_features(
    base: ExampleBase,
    projections: Sequence[MatchProjection],
    phrase_table: PhraseTable,
    coverage_mask: np.ndarray,
    probabilities: np.ndarray,
) -> Features:
    """Return features [fragment]: each token feature's mean, minimum, first value and last value.

    `probabilities` is each phrase's relative frequency, and 0 for runs and copies.
    """
    tokens, snapshot = phrase_table.tokens, base.snapshot
    token_fragments, first_tokens, last_tokens = tokens.row_indices, tokens.starts[:-1], tokens.starts[1:] - 1
    patterns, source = tokens.items["pattern"], get_generalized_ids(base.query)
    vocabulary, ids = np.unique(patterns, return_inverse=True)
    target_totals = snapshot.word_lexicon.get_target_totals(vocabulary)
    source_totals = snapshot.word_lexicon.get_source_totals(source)

    # Only a fragment's own source words can explain its words, so only those pairs are looked up.
    pair_tokens, pair_positions = np.nonzero(phrase_table.coverage_mask[token_fragments])
    cells, cell_ids = np.unique(pair_positions * len(vocabulary) + ids[pair_tokens], return_inverse=True)
    counts = snapshot.word_lexicon.get_link_counts(
        source[cells // len(vocabulary)], vocabulary[cells % len(vocabulary)]
    )[cell_ids]
    given_source = np.sqrt(counts / (source_totals[pair_positions, lexicon.OCCURRENCE_COUNT] + 0.5))
    given_target = np.sqrt(counts / (target_totals[ids[pair_tokens], lexicon.OCCURRENCE_COUNT] + 0.5))
    pair_starts = pair_tokens.searchsorted(np.arange(len(ids)))
    explained = np.zeros(coverage_mask.size, np.float32)
    np.maximum.at(explained, token_fragments[pair_tokens] * coverage_mask.shape[1] + pair_positions, given_source)
    required_weights = coverage_mask * (1 - base.null_probabilities) * base.content_weights

    # The fragments that cover a source word vote for their target words.
    votes = np.bincount(cell_ids, probabilities[token_fragments[pair_tokens]]) / (
        (probabilities @ coverage_mask)[cells // len(vocabulary)] + 0.2
    )
    incidence = build_incidence_matrix(
        vocabulary, base.extractor.target_ids, base.extractor.target_rows, len(base.extractor.target)
    )
    example_weights = base.concordance.similarity**6
    example_weights[len(base.comparison.matches) : base.copy_row + 1] = 0

    max_keep, max_change = np.zeros((2, len(vocabulary) + 1))
    keep_probabilities = np.zeros(len(ids))
    for projection in projections:
        match_ids = find_sorted(vocabulary, get_generalized_ids(base.extractor.target[projection.row]))
        np.maximum.at(max_keep, match_ids, projection.keep_probabilities)
        np.maximum.at(max_change, match_ids, 1 - projection.keep_probabilities)
        in_match = phrase_table.best_pairs.row[token_fragments] == projection.row
        keep_probabilities[in_match] = projection.keep_probabilities[
            tokens.items["token"][in_match] - projection.target_offset
        ]

    bigram_scores = scale_count(snapshot.target_language_model.get_bigram_counts(np.roll(patterns, 1), patterns))
    bigram_scores[first_tokens] = 1
    token_features = {
        "given_source": np.maximum.reduceat(given_source, pair_starts),
        "given_target": np.maximum.reduceat(given_target, pair_starts),
        "votes": np.maximum.reduceat(votes[cell_ids], pair_starts),
        "in_neighbours": (example_weights @ incidence / (example_weights.sum() + 0.01))[ids],
        "green": max_keep[ids],
        "not_red": 1 - max_change[ids],
        "keep": keep_probabilities,
        "seen": scale_count(target_totals[ids, lexicon.OCCURRENCE_COUNT]),
        "linked": ((target_totals[:, lexicon.LINK_COUNT] + 0.4) / (target_totals[:, lexicon.OCCURRENCE_COUNT] + 0.5))[
            ids
        ],
        "pair": bigram_scores,
    }
    values = np.array(list(token_features.values()), np.float32)
    columns = {
        "explained": (explained.reshape(coverage_mask.shape) * required_weights).sum(1)
        / (required_weights.sum(1) + 0.05),
        "unexplained": ((1 - explained.reshape(coverage_mask.shape)) * required_weights).max(1),
        "ideographs": base.extractor.target.items["flags"][tokens.items["token"][first_tokens]] & IDEOGRAPH > 0,
    }
    for pooling, table in (
        ("mean", np.add.reduceat(values, first_tokens, axis=1) / tokens.lengths),
        ("least", np.minimum.reduceat(values, first_tokens, axis=1)),
        ("first", values[:, first_tokens]),
        ("last", values[:, last_tokens]),
    ):
        columns |= {f"{pooling}_{name}": column for name, column in zip(token_features, table, strict=True)}
    return columns
