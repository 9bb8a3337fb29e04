"""The n-best list of one segment, and the reranker that compares repairs, assemblies and the unchanged match."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from matchlight.core.arrays import find_sorted
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.refinement import NBestVotes
from matchlight.engine.suggest.decode import tuning
from matchlight.engine.suggest.decode.beam_search import Hypothesis, decode_lattice
from matchlight.engine.suggest.decode.fragment_scoring import (
    PERFECT,
    PRECISION,
    RECALL,
    VERBATIM,
    compute_log_length_ratio,
    prune_phrase_table,
)
from matchlight.engine.suggest.decode.lattice import Lattice, build_lattice
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import MatchProjection, build_projections
from matchlight.engine.suggest.retrieve.phrase_table import COPY, RUN, PhraseTable
from matchlight.memory.counts import COUNT
from matchlight.models.loading import SuggestionModel
from matchlight.models.network import Features, compute_sigmoid, scale_count
from matchlight.text.encoding import get_kinds
from matchlight.text.tokens import WORD

CONFIDENCE, GAIN, WORSE, BETTER = range(4)
"""The reranker's outputs: the fraction of the text that needs no edit, the edits saved over the decoder's best
hypothesis (0.5 for none), and the probabilities that it needs more edits than the best match, and fewer.
"""
_MAX_SENTENCE_WORDS = 70


class NBestList:
    """The phrase table and lattice of one segment. Decoding and reranking run when their results are first read."""

    def __init__(self, base: ExampleBase, model: SuggestionModel) -> None:
        self.base, self.model, self.projections = base, model, build_projections(base)
        self.phrase_table, self.fragment_scores = prune_phrase_table(base, self.projections, model.fragments)
        self.lattice = build_lattice(base, self.projections, self.phrase_table, self.fragment_scores, model.junctions)

    @cached_property
    def hypotheses(self) -> list[Hypothesis]:
        """In descending order of decoder score. It may be empty."""
        return decode_lattice(self.lattice, self.model.search_weights)

    @cached_property
    def word_sequences(self) -> list[list[int]]:
        """The word IDs of each hypothesis."""
        return [get_hypothesis_words(self.phrase_table, hypothesis) for hypothesis in self.hypotheses]

    @cached_property
    def features(self) -> Features:
        """The reranker's input features [hypothesis]."""
        return _compute_reranker_features(
            self.base,
            self.projections,
            self.phrase_table,
            self.fragment_scores,
            self.lattice,
            self.hypotheses,
            self.word_sequences,
        )

    @cached_property
    def reranker_scores(self) -> np.ndarray:
        """[hypothesis, output], with the columns `CONFIDENCE`, `GAIN`, `WORSE` and `BETTER`."""
        return compute_sigmoid(self.model.ranking(self.features))

    @cached_property
    def untranslated_mask(self) -> np.ndarray:
        """[fragment]: whether it is marked as left in the source language."""
        return _compute_untranslated_mask(self.base, self.phrase_table, self.fragment_scores)

    @property
    def repairable_matches(self) -> list[RequestMatch]:
        """The matches whose runs are in the phrase table, the closest first."""
        return [self.base.comparison.matches[projection.row] for projection in self.projections]

    def collect_votes(self) -> NBestVotes:
        """Return the evidence for refining the hints. There must be a match and a hypothesis."""
        comparison = self.base.comparison
        tokens = self.phrase_table.tokens
        is_run = self.phrase_table.best_pairs.kind == RUN
        vocabulary, ids = np.unique(comparison.match_targets.items["word"], return_inverse=True)
        token_ids, support = find_sorted(vocabulary, tokens.items["word"]), {}
        for name, kind_mask in (("phrase", ~is_run), ("run", is_run)):
            for score_name, column in (("precision", PRECISION), ("whole", VERBATIM)):
                max_scores = np.zeros(len(vocabulary) + 1, np.float32)
                np.maximum.at(max_scores, token_ids, (self.fragment_scores[:, column] * kind_mask)[tokens.row_indices])
                support[f"{name}_{score_name}"] = max_scores[ids]
        is_assembled = np.array([not is_run[list(hypothesis.fragments)].any() for hypothesis in self.hypotheses])
        gain, confidence = self.reranker_scores[:, GAIN], self.reranker_scores[:, CONFIDENCE]
        return NBestVotes(self.word_sequences, gain, confidence, is_assembled, support, comparison.scores.max())


def get_hypothesis_words(phrase_table: PhraseTable, hypothesis: Hypothesis) -> list[int]:
    return phrase_table.tokens.take(np.array(hypothesis.fragments)).items["word"].tolist()


def find_best_match_row(base: ExampleBase) -> int | None:
    """Return the row of the match that the translator would start from without a suggestion, or None."""
    scores = base.comparison.scores
    return int(scores.argmax()) if len(scores) else None


def _compute_fallback_copy_mask(
    base: ExampleBase, phrase_table: PhraseTable, fragment_scores: np.ndarray
) -> np.ndarray:
    """Return [fragment]: whether it copies a source word only because no translation was found."""
    is_word = get_kinds(base.query)[phrase_table.best_pairs.start] == WORD
    return (
        (phrase_table.best_pairs.kind == COPY) & is_word & (fragment_scores[:, PRECISION] < tuning.MIN_COPY_PRECISION)
    )


def _compute_untranslated_mask(base: ExampleBase, phrase_table: PhraseTable, fragment_scores: np.ndarray) -> np.ndarray:
    """Return [fragment]: whether it is a fallback copy, or copies a lowercase word that no target of the memory has."""
    is_unknown = base.snapshot.target_language_model.get_unigram_totals(base.query["word"])[:, COUNT] == 0
    is_unknown &= [
        token.isalpha() and token.islower() for token in map(base.new_source.get_token, range(len(base.new_source)))
    ]
    is_unknown[[position for literal in base.literals for position in literal]] = False
    return (
        _compute_fallback_copy_mask(base, phrase_table, fragment_scores)
        | (phrase_table.best_pairs.kind == COPY) & is_unknown[phrase_table.best_pairs.start]
    )


def _compute_reranker_features(
    base: ExampleBase,
    projections: Sequence[MatchProjection],
    phrase_table: PhraseTable,
    fragment_scores: np.ndarray,
    lattice: Lattice,
    hypotheses: Sequence[Hypothesis],
    word_sequences: list[list[int]],
) -> Features:
    """Return features [hypothesis]. `hypotheses` are in descending order of decoder score."""
    best_pairs = phrase_table.best_pairs
    usage = np.zeros((len(hypotheses), len(phrase_table)), np.float32)
    for row, hypothesis in zip(usage, hypotheses, strict=True):
        row[list(hypothesis.fragments)] = 1
    fragment_lengths, source_lengths = phrase_table.tokens.lengths, phrase_table.coverage_mask.sum(1)
    target_lengths, source_length, fragment_counts = usage @ fragment_lengths, len(base.new_source), usage.sum(1)
    deleted = 1 - usage @ phrase_table.coverage_mask
    transitions = [
        lattice.transition_probabilities[[-1, *hypothesis.fragments], [*hypothesis.fragments, -1]]
        for hypothesis in hypotheses
    ]
    expected_errors = usage @ (fragment_lengths * (1 - fragment_scores[:, PRECISION]))
    transition_errors = np.array([len(probabilities) - probabilities.sum(0) for probabilities in transitions])

    # The network was trained on sentences, so the counts of a longer text are scaled down to sentence length.
    length_scale = min(_MAX_SENTENCE_WORDS / source_length, 1)

    scores = np.array([hypothesis.score for hypothesis in hypotheses])
    posteriors = np.exp((scores - scores[0]) / (1 + 0.05 * source_length))
    posteriors /= posteriors.sum()
    risk = process.cdist(word_sequences, word_sequences, scorer=Levenshtein.distance) @ posteriors
    columns = {
        # The four terms of the confidence level in equation 6 of the 2003 paper.
        "few_examples": np.array(
            [1 / len(set(best_pairs.row[list(hypothesis.fragments)].tolist())) for hypothesis in hypotheses]
        ),
        "few_chunks": 1 / fragment_counts,
        "alignment": usage @ phrase_table.evidence["sure"] / fragment_counts,
        "translated": (usage * ~_compute_fallback_copy_mask(base, phrase_table, fragment_scores))
        @ (phrase_table.coverage_mask @ base.content_weights)
        / base.content_weights.sum(),
        "behind_best": scale_count(scores[0] - scores),
        "belief": posteriors,
        "first": np.arange(len(hypotheses)) == 0,
        "risk": scale_count(risk),
        "risk_share": risk / target_lengths,
        "length": scale_count(length_scale * target_lengths),
        "length_ratio": compute_log_length_ratio(base, target_lengths, source_length),
        "wrong": scale_count(length_scale * expected_errors),
        "wrong_share": expected_errors / target_lengths,
        "recall": usage @ (source_lengths * fragment_scores[:, RECALL]) / source_length,
        "perfect": usage @ (source_lengths * fragment_scores[:, PERFECT]) / source_length,
        "weakest": np.where(usage > 0, fragment_scores[:, PRECISION], 1).min(1),
        "dropped": scale_count(deleted @ (1 - base.null_probabilities)),
        "weak_order": scale_count(length_scale * transition_errors[:, 0]),
        "weak_order_share": transition_errors[:, 0] / target_lengths,
        "weak_joins": scale_count(length_scale * transition_errors[:, 1]),
        "weak_joins_share": transition_errors[:, 1] / target_lengths,
        "weakest_join": np.array([probabilities[:, 0].min() for probabilities in transitions]),
        "run_share": usage @ (fragment_lengths * (best_pairs.kind == RUN)) / target_lengths,
        "best_run_share": usage
        @ (
            fragment_lengths
            * (best_pairs.kind == RUN)
            * (best_pairs.row == (projections[0].row if projections else -1))
        )
        / target_lengths,
    }
    columns |= _compute_match_edit_features(base, word_sequences, target_lengths, length_scale)
    relative_names = (
        "risk",
        "length",
        "wrong",
        "recall",
        "weak_order",
        "weak_joins",
        "dropped",
        "edits",
        "green_removed",
        "red_kept",
    )
    columns |= {f"relative_{name}": 4 * (columns[name] - columns[name][0]) for name in relative_names}
    constants = {
        "size": scale_count(length_scale * source_length),
        "memory_size": scale_count(base.snapshot.unit_count),
        "score": base.comparison.scores.max(initial=0),
    }
    return columns | {name: np.full(len(hypotheses), value) for name, value in constants.items()}


def _compute_match_edit_features(
    base: ExampleBase, word_sequences: list[list[int]], target_lengths: np.ndarray, length_scale: float
) -> Features:
    """Return features [hypothesis] of the edits from the best match's target, weighted by its keep probabilities."""
    row = find_best_match_row(base)
    match_words = [] if row is None else base.extractor.target[row]["word"].tolist()
    keep = np.zeros(0) if row is None else base.get_keep_probabilities(row)
    removed = np.ones((len(word_sequences), len(match_words)))
    for removed_row, words in zip(removed, word_sequences, strict=True):
        for block in Indel.editops(match_words, words).as_matching_blocks():
            removed_row[block.a : block.a + block.size] = 0
    edits = np.array([Levenshtein.distance(match_words, words) for words in word_sequences])
    inserted = target_lengths - (1 - removed).sum(1)
    return {
        "edits": scale_count(edits),
        "edit_share": edits / np.maximum(target_lengths, len(match_words)),
        "unchanged": edits == 0,
        "green_removed": scale_count(removed @ keep),
        "red_removed": scale_count(removed @ (1 - keep)),
        "red_kept": scale_count(length_scale * (1 - removed) @ (1 - keep)),
        "inserted": scale_count(inserted),
        "grows": np.tanh((target_lengths - len(match_words)) / 4),
        "source_grows": np.full(
            len(word_sequences),
            np.tanh((len(base.new_source) - (0 if row is None else len(base.extractor.source[row]))) / 4),
        ),
    }
