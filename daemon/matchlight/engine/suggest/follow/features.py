"""The next-word network's input features for each candidate word. No feature identifies a word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.engine.suggest.decode.fragment_scoring import PERFECT, PRECISION, VERBATIM
from matchlight.engine.suggest.follow import tuning
from matchlight.engine.suggest.follow.prefix import UNKNOWN_ID, PrefixAligner, PrefixState, PrefixTracker
from matchlight.engine.suggest.follow.vocabulary import Vocabulary, WordStatistics
from matchlight.engine.suggest.retrieve.phrase_table import COPY
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.counts import COUNT
from matchlight.models.network import Features, scale_count
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids, get_kinds
from matchlight.text.tokens import MARK, NUMBER

SUGGESTION, HYPOTHESIS, DRAFT, MATCH = range(4)
"""The kinds of complete translation that vote on the next word."""
_VOTER_GROUPS = "suggestion", "candidates", "drafts", "matches", "kept"
_STEM_VOTES = "suggestion_next", "candidates_next", "drafts_next", "kept_next", "follows", "in_order", "in_candidates"
_SOURCE_OFFSETS = -2, -1, 0, 1, 2, 3


class WordVotes(NamedTuple):
    """The evidence for each vocabulary word after the prefix `state`."""

    state: PrefixState
    columns: Features
    """[vocabulary word + 1]. The last entry is for any other word, and is 0."""
    shortlist_scores: np.ndarray
    """[vocabulary word]: a heuristic sum that selects the words for the network to score."""


class NextWordFeatures:
    """Computes next-word features from one segment's complete translations, matches, examples and fragments."""

    def __init__(
        self, vocabulary: Vocabulary, kinds: Sequence[int], weights: Sequence[float], confidence: float
    ) -> None:
        """`kinds` and `weights` give each of `vocabulary.texts` its kind, and its weight within that kind."""
        self.vocabulary, self.nbest_list, self.confidence = vocabulary, vocabulary.nbest_list, confidence
        base, encoded, tokens = self.nbest_list.base, vocabulary.encoded, self.nbest_list.phrase_table.tokens
        matches = base.extractor.target.slice_rows(0, len(base.comparison.matches))
        translations = vocabulary.append_end_ids(encoded, vocabulary.get_ids(encoded.items["word"]))
        self.text_aligner = PrefixAligner(
            RaggedArray.concatenate(
                [translations, vocabulary.append_end_ids(matches, vocabulary.example_ids[: len(matches.items)])]
            )
        )
        self.compute_state = PrefixTracker(vocabulary, self.text_aligner).compute_state
        text_kinds = np.array([*kinds, *[MATCH] * len(matches)])
        text_weights = np.array(
            [*weights, *(base.comparison.scores**3 * base.row_weights[: len(matches)].astype(bool))]
        )
        keep = np.concatenate(
            [np.ones(len(translations.items)), *([*base.get_keep_probabilities(row), 1] for row in range(len(matches)))]
        )
        group_weights = ((text_kinds == np.arange(MATCH + 1)[:, None]) * text_weights)[:, self.text_aligner.rows]
        self._group_weights = np.vstack([group_weights, group_weights[MATCH] * keep])
        """[voter group, token of `text_aligner`]"""
        self._example_aligner = PrefixAligner(vocabulary.append_end_ids(vocabulary.examples, vocabulary.example_ids))
        self._previous_stems = np.append(vocabulary.stem_ids, [-2, -1])[self._example_aligner.previous_items]
        self._example_weights = (base.row_weights * (0.02 + base.concordance.similarity**2))[self._example_aligner.rows]
        self._fragment_aligner = PrefixAligner(
            vocabulary.append_end_ids(tokens, vocabulary.get_ids(tokens.items["word"]))
        )
        self._required_weights = base.content_weights * (1 - base.null_probabilities)
        self._static_votes = self._collect_static_votes()

    def collect_votes(self, state: PrefixState) -> WordVotes:
        """Return the evidence for every vocabulary word to follow the prefix `state`."""
        columns = (
            self._collect_text_votes(state) | self._collect_example_votes(state) | self._collect_fragment_votes(state)
        )
        uncovered_support = self.vocabulary.translation_table @ (1 - state.coverage)
        scores = np.sum(list(columns.values()), 0) + 0.5 * uncovered_support + 0.05 * self._static_votes["in_examples"]
        return WordVotes(
            state, columns | self._static_votes, scores[:-1] + 0.02 * scale_count(self.vocabulary.statistics.counts)
        )

    def compute_features(
        self, votes: WordVotes, records: np.ndarray, statistics: WordStatistics, partial_word: str
    ) -> Features:
        """Return features [candidate] for `records`, which start with `partial_word` and may be out of vocabulary."""
        vocabulary, state = self.vocabulary, votes.state
        word_ids, stem_ids = vocabulary.get_ids(records["word"]), find_sorted(vocabulary.stems, records["stem"])
        columns = {name: column[word_ids] for name, column in votes.columns.items()}
        for name in _STEM_VOTES:
            stem_votes = np.bincount(vocabulary.stem_ids, votes.columns[name][:-1], len(vocabulary.stems) + 1)
            columns[f"stem_{name}"] = stem_votes[stem_ids]
        return columns | {
            "seen": scale_count(statistics.counts),
            "spaced": statistics.space_rates,
            "capitals": np.minimum(statistics.capitalised_rates, 1),
            "is_end": word_ids == vocabulary.end_id,
            "is_mark": get_kinds(records) == MARK,
            "is_atom": get_kinds(records) >= NUMBER,
            "is_outside": word_ids == len(vocabulary),
            "in_source": (records["word"][:, None] == self.nbest_list.base.query["word"]).any(1),
            **self._compute_source_features(state, records, word_ids),
            **self._compute_ngram_features(state, records, statistics),
            **self._compute_progress_features(state, records, partial_word),
        }

    def _sum_by_word(self, ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = np.bincount(ids, weights, len(self.vocabulary) + 1).astype(float)
        sums[-1] = 0
        return sums

    def _take_max_by_word(self, ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
        maxima = np.zeros(len(self.vocabulary) + 1)
        np.maximum.at(maxima, ids, weights.astype(float))
        maxima[-1] = 0
        return maxima

    def _collect_static_votes(self) -> Features:
        """Return the votes that do not depend on the prefix."""
        tokens, groups = self.nbest_list.phrase_table.tokens, zip(_VOTER_GROUPS, self._group_weights, strict=True)
        return {
            "support": self._take_max_by_word(
                self.vocabulary.get_ids(tokens.items["word"]),
                self.nbest_list.fragment_scores[tokens.row_indices, PRECISION],
            ),
            "in_examples": scale_count(self._sum_by_word(self._example_aligner.items, self._example_weights)),
            **{
                f"in_{name}": np.minimum(self._sum_by_word(self.text_aligner.items, weights), 2)
                for name, weights in groups
            },
        }

    def _collect_text_votes(self, state: PrefixState) -> Features:
        """Return the votes of the complete translations, from the posterior over where the prefix ends in each."""
        aligner = self.text_aligner
        rows = self.text_aligner.rows
        context_lengths = self.text_aligner.compute_context_lengths(state.ids)
        min_costs = np.minimum.reduceat(state.costs, aligner.starts[:-1])
        posteriors = np.exp(tuning.EDIT_COST * (min_costs[rows] - state.costs)) * (1 + context_lengths)
        posteriors /= np.bincount(rows, posteriors)[rows]
        text_weights = np.exp(0.7 * (min_costs.min() - min_costs))[rows]
        weightings = {
            "next": posteriors,
            "fitting": posteriors * text_weights,
            "anchored": posteriors * context_lengths / 2,
            "after": context_lengths / 4,
        }
        return {
            f"{name}_{weighting}": self._sum_by_word(aligner.items, weights)
            for weighting, values in weightings.items()
            for name, weights in zip(_VOTER_GROUPS, self._group_weights * values, strict=True)
        }

    def _collect_example_votes(self, state: PrefixState) -> Features:
        """Return the examples' votes for what follows the prefix's last words, or another inflection of the last."""
        ids, continuations = self._example_aligner.items, self._example_aligner.find_continuations(state.ids)
        stems = self.vocabulary.stems
        stem = find_sorted(stems, state.records["stem"][-1:])[0] if len(state.ids) else -1
        contexts = {f"examples_{order}": tokens for order, tokens in enumerate(continuations, 1)}
        contexts["examples_stem"] = np.flatnonzero(self._previous_stems == stem)
        columns = {}
        for name, tokens in contexts.items():
            weights = self._example_weights[tokens]
            columns[name] = self._sum_by_word(ids[tokens], weights) / (weights.sum() + 0.02)
        tokens = np.concatenate(continuations)
        orders = np.arange(1, len(continuations) + 1).repeat([*map(len, continuations)])
        return columns | {
            "likest_example": self._take_max_by_word(ids[tokens], orders * self._example_weights[tokens]) / 4
        }

    def _collect_fragment_votes(self, state: PrefixState) -> Features:
        """Return the votes of the fragments that the prefix ends inside, and of those that may start after it."""
        nbest_list, aligner, fragment_count = self.nbest_list, self._fragment_aligner, len(self.nbest_list.phrase_table)
        rows = aligner.rows
        context_lengths = aligner.compute_context_lengths(np.append(UNKNOWN_ID, state.ids))
        coverage_mask = nbest_list.phrase_table.coverage_mask
        matches_prefix = (context_lengths > 0) & (context_lengths >= np.minimum(aligner.positions, 2))
        is_end = aligner.items == self.vocabulary.end_id
        uncovered_rates = (
            coverage_mask
            @ ((1 - state.coverage) * nbest_list.base.content_weights)
            / (coverage_mask @ nbest_list.base.content_weights)
        )
        ending_weights = np.append(
            matches_prefix[is_end]
            * (nbest_list.fragment_scores[:, VERBATIM] + 0.05)
            * (0.1 + coverage_mask @ state.last_alignment),
            not len(state.ids),
        )
        previous = np.flatnonzero(ending_weights)
        transitions = np.tensordot(ending_weights[previous], nbest_list.lattice.transition_probabilities[previous], 1)
        in_order, follows = transitions.T / (ending_weights.sum() + 0.01)
        first_words = aligner.items[aligner.starts[:-1]]
        continuation_scores = (matches_prefix & ~is_end) * nbest_list.fragment_scores[rows, VERBATIM]
        columns = {
            "goes_on": self._take_max_by_word(aligner.items, continuation_scores),
            "goes_on_long": self._take_max_by_word(aligner.items, continuation_scores * context_lengths) / 3,
            "starts": self._take_max_by_word(first_words, nbest_list.fragment_scores[:, VERBATIM] * uncovered_rates),
            "starts_perfect": self._take_max_by_word(
                first_words, nbest_list.fragment_scores[:, PERFECT] * uncovered_rates
            ),
            "follows": self._take_max_by_word(first_words, follows[:fragment_count] * uncovered_rates),
            "in_order": self._take_max_by_word(
                first_words, in_order[:fragment_count] * uncovered_rates * nbest_list.fragment_scores[:, VERBATIM]
            ),
            "starts_copy": 0.1
            * self._take_max_by_word(first_words, (nbest_list.phrase_table.best_pairs.kind == COPY) * uncovered_rates),
        }
        columns["follows"][self.vocabulary.end_id] = follows[fragment_count]
        return columns

    def _compute_source_features(self, state: PrefixState, records: np.ndarray, word_ids: np.ndarray) -> Features:
        """Return features for whether a candidate translates an uncovered word, and its offset from the last one."""
        base, uncovered, source_length = self.nbest_list.base, 1 - state.coverage, len(state.coverage)
        required, padded_alignment = uncovered * self._required_weights, np.zeros(source_length + 6)
        padded_alignment[3:-3] = state.last_alignment
        jump_weights = np.array(
            [
                padded_alignment[3 - offset : source_length + 3 - offset] * (uncovered if offset else 1)
                for offset in _SOURCE_OFFSETS
            ]
        )
        weightings = {
            "open": uncovered,
            "done": state.coverage,
            "first_open": np.exp(-1.5 * (required.cumsum() - required)) * uncovered,
            "content": uncovered * base.content_weights,
        }
        source, lexicon = get_generalized_ids(base.query), base.snapshot.word_lexicon
        link_counts = lexicon.get_link_counts(source, get_generalized_ids(records)[:, None])
        source_counts = lexicon.get_source_totals(source)[:, OCCURRENCE_COUNT]
        tables = {
            "example": self.vocabulary.translation_table[word_ids],
            "stem": self.vocabulary.compute_stem_translations(records),
            "lexicon": np.sqrt(link_counts / (source_counts + 1)),
        }
        columns, source_weights = Features(), np.array(list(weightings.values()))[:, None]
        for name, table in tables.items():
            names = [f"{name}_{suffix}" for suffix in (*weightings, *_SOURCE_OFFSETS)]
            columns |= dict(zip(names, [*(table * source_weights).max(2), *(jump_weights @ table.T)], strict=True))
        return columns

    def _compute_ngram_features(self, state: PrefixState, records: np.ndarray, statistics: WordStatistics) -> Features:
        language_model, candidates = self.nbest_list.base.snapshot.target_language_model, get_generalized_ids(records)
        first, second = np.array(
            [[BOUNDARY_ID], [BOUNDARY_ID], *get_generalized_ids(state.records[-2:])[:, None]], np.uint32
        )[-2:]
        bigram_counts = language_model.get_bigram_counts(second, candidates)
        trigram_counts = language_model.get_trigram_counts(first, second, candidates)
        bigram_context_count = language_model.get_unigram_totals(second)[0, COUNT]
        trigram_context_count = language_model.get_bigram_counts(first, second)[0]
        return {
            "pairs": scale_count(bigram_counts),
            "triples": scale_count(trigram_counts),
            "pair_share": np.sqrt(bigram_counts / (bigram_context_count + 1)),
            "triple_share": np.sqrt(np.minimum(trigram_counts / (trigram_context_count + 1), 1)),
            "pair_lift": np.sqrt(bigram_counts / (statistics.counts + 1)),
            "pair_among_these": bigram_counts / (bigram_counts.sum() + 1),
            "after_one": np.full(len(candidates), scale_count(bigram_context_count)),
            "after_two": np.full(len(candidates), scale_count(trigram_context_count)),
        }

    def _compute_progress_features(self, state: PrefixState, records: np.ndarray, partial_word: str) -> Features:
        """Return features for how far the translation has got, and whether the prefix already contains a candidate."""
        base, remaining = self.nbest_list.base, (1 - state.coverage) @ self._required_weights
        equal_words, equal_stems = (state.records[field] == records[field][:, None] for field in ("word", "stem"))
        constants = {
            "typed": scale_count(len(state.ids)),
            "is_begun": bool(partial_word),
            "begun_capital": partial_word[:1].isupper() and len(state.ids) > 0,
            "remaining": scale_count(3 * remaining),
            "remaining_share": remaining / (self._required_weights.sum() + 0.01),
            "strayed": state.costs.min() / (len(state.ids) + 1),
            "last_unknown": len(state.ids) and state.ids[-1] < 0,
            "confidence": self.confidence,
            "score": base.comparison.scores.max(initial=0),
            "memory_size": scale_count(base.snapshot.unit_count),
        }
        table = np.array(list(constants.values()), np.float32)[:, None].repeat(len(records), 1)
        return {
            "times_typed": np.minimum(equal_words.sum(1), 3),
            "stem_typed": np.minimum(equal_stems.sum(1), 3),
            "just_typed": equal_words[:, -2:].any(1),
            **dict(zip(constants, table, strict=True)),
        }
