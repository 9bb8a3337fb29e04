"""The merging network's input features for each substitution. No feature identifies a word.

In the feature names, "draft" is the side that a substitution removes, and "own" is the memory's side that it inserts.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from matchlight.core.arrays import RaggedArray, find_sorted, pack_pairs
from matchlight.engine.suggest.decode.fragment_scoring import PERFECT, PRECISION, VERBATIM
from matchlight.engine.suggest.decode.nbest import CONFIDENCE, GAIN, NBestList
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.merge.substitutions import Substitution, select_top_hypotheses
from matchlight.engine.suggest.merge.trust import EditRecord
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.phrase_table import COPY, RUN
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.concordance import build_incidence_matrix
from matchlight.memory.counts import COUNT
from matchlight.models.network import Features, scale_count
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids, get_kinds
from matchlight.text.tokens import MARK

_DRAFT_POOLED_FEATURES = (
    "sure",
    "support",
    "unknown",
    "copied",
    "usual",
    "unusual",
    "in_similar",
    "with_word",
    "with_phrase",
)


class _ExampleStatistics:
    """The target words and n-grams of the example base's human translations, weighted by relevance to the source."""

    def __init__(self, base: ExampleBase) -> None:
        concordance, rows = base.concordance, np.arange(len(base.row_weights))
        is_human = (base.row_weights > 0) & ~base.is_external(rows) & (rows != base.copy_row)
        self._similarity, self._rows = concordance.similarity * is_human, concordance.target.row_indices
        self._words = get_generalized_ids(concordance.target.items)
        self.source_familiarity = np.tanh(3 * scale_count(concordance.ngram_counts))
        """[source word, order]: the squashed count of the unigram, bigram and trigram that start at the word."""
        context_lengths = concordance.forward_length + concordance.backward_length
        similarity = concordance.similarity[concordance.row]
        self._weights = np.zeros((2, len(base.new_source) + 1, len(rows)), np.float32)
        """[word or phrase weighting, source word + 1, row]. The last source index is for unaligned words."""
        self._weights[0, concordance.query_position, concordance.row] = 0.5 + similarity
        self._weights[1, concordance.query_position, concordance.row] = (context_lengths - 1) ** 1.5 * (
            0.2 + similarity
        )
        self._weights *= is_human
        self._totals = self._weights.sum(2)
        self._padded_words = np.insert(self._words, concordance.target.starts, BOUNDARY_ID)
        self._padded_similarity = self._similarity[np.insert(self._rows, concordance.target.starts, np.append(rows, 0))]

    def compute_word_features(self, words: np.ndarray, positions: np.ndarray) -> Features:
        """Return features [word] for target `words`, which translate the source words at `positions` (-1 for none)."""
        vocabulary, ids = np.unique(words, return_inverse=True)
        incidence = build_incidence_matrix(vocabulary, self._words, self._rows, len(self._similarity))
        frequencies, row_weights = self._weights @ incidence / (self._totals[:, :, None] + 0.7), self._similarity**4
        return {
            "in_similar": (row_weights @ incidence)[ids] / (row_weights.sum() + 0.01),
            "with_word": frequencies[0, positions, ids],
            "with_phrase": frequencies[1, positions, ids],
            "with_any_phrase": frequencies[1].max(0)[ids],
            "word_examples": scale_count(self._totals[0, positions]),
            "phrase_examples": scale_count(self._totals[1, positions]),
        }

    def compute_max_similarity(self, words: np.ndarray, order: int) -> np.ndarray:
        """Return [word]: the highest similarity of an example with the n-gram of `order` that starts there."""
        keys, ids = np.unique(_hash_ngrams(words, order), return_inverse=True)
        max_similarity = np.zeros(len(keys) + 1, np.float32)
        np.maximum.at(
            max_similarity, find_sorted(keys, _hash_ngrams(self._padded_words, order)), self._padded_similarity
        )
        return max_similarity[ids]


def compute_substitution_features(
    draft: AlignedDraft,
    nbest_list: NBestList,
    substitutions: Sequence[Substitution],
    vote_counts: Sequence[int],
    record: EditRecord,
) -> Features:
    """Return features [substitution]. `record` is the edit history of the draft's origin."""
    starts, ends = np.array([substitution[:2] for substitution in substitutions]).T
    draft_indices = np.arange(len(draft))
    removed = RaggedArray.from_lengths(
        ends - starts, np.concatenate([draft_indices[start:end] for start, end in zip(starts, ends, strict=True)])
    )
    inserted = RaggedArray.from_lengths(
        [len(substitution.tokens) for substitution in substitutions],
        np.array([token for substitution in substitutions for token in substitution.tokens], int),
    )
    examples = _ExampleStatistics(nbest_list.base)
    draft_features = _compute_draft_word_features(draft, nbest_list, examples)
    token_features = _compute_fragment_token_features(draft, nbest_list, examples)
    hypotheses = np.array([substitution.hypothesis for substitution in substitutions])
    reranker_scores = (
        np.vstack([nbest_list.reranker_scores, np.zeros(4)]) if nbest_list.hypotheses else np.zeros((1, 4))
    )
    columns = {
        "size": scale_count(count_substitution_edits(draft, nbest_list, substitutions)),
        "removed": scale_count(removed.lengths),
        "written": scale_count(inserted.lengths),
        "grows": np.tanh((inserted.lengths - removed.lengths) / 2),
        "inserts": removed.lengths == 0,
        "deletes": inserted.lengths == 0,
        "share": removed.lengths / len(draft),
        "opens": starts == 0,
        "closes": ends == len(draft),
        "votes": scale_count(np.array(vote_counts)),
        "is_fragment": hypotheses < 0,
        "is_best": hypotheses == next(iter(select_top_hypotheses(nbest_list)), -2),
        "candidate_confidence": reranker_scores[hypotheses, CONFIDENCE],
        "candidate_gain": reranker_scores[hypotheses, GAIN],
        "weakest_junction": np.array(
            [min(substitution.transition_probabilities, default=1) for substitution in substitutions]
        ),
        "weak_junctions": scale_count(
            np.array(
                [
                    len(substitution.transition_probabilities) - sum(substitution.transition_probabilities)
                    for substitution in substitutions
                ]
            )
        ),
        "anchor_before": scale_count(np.array([substitution.context_lengths[0] for substitution in substitutions])),
        "anchor_after": scale_count(np.array([substitution.context_lengths[1] for substitution in substitutions])),
        **_aggregate_word_features("draft", draft_features, removed),
        **_aggregate_word_features("own", token_features, inserted),
        **_compute_coverage_features(draft, nbest_list, removed, inserted),
        **_compute_fluency_features(draft, nbest_list, examples, substitutions),
    }
    constants = _compute_draft_features(draft, nbest_list, examples, draft_features) | {
        "record_weight": record.weight,
        "record": record.weighted_edit_rate,
    }
    return columns | {name: np.full(len(substitutions), value) for name, value in constants.items()}


def count_substitution_edits(
    draft: AlignedDraft, nbest_list: NBestList, substitutions: Sequence[Substitution]
) -> np.ndarray:
    """Return [substitution]: the word edits that it makes, which bound the edits that it can save or cost."""
    words = nbest_list.phrase_table.tokens.items["word"].tolist()
    return np.array(
        [
            Levenshtein.distance(
                draft.words[substitution.start : substitution.end], [words[index] for index in substitution.tokens]
            )
            for substitution in substitutions
        ]
    )


def _hash_ngrams(words: np.ndarray, order: int) -> np.ndarray:
    keys = words
    for offset in range(1, order):
        keys = keys * np.uint32(0x9E3779B1) + np.roll(words, -offset)
    return keys


def _compute_fluency_features(
    draft: AlignedDraft, nbest_list: NBestList, examples: _ExampleStatistics, substitutions: Sequence[Substitution]
) -> Features:
    """Return n-gram features [substitution] for each side's words, in a window of the draft's context."""
    padded_draft = [BOUNDARY_ID, BOUNDARY_ID, *get_generalized_ids(draft.records).tolist(), BOUNDARY_ID, BOUNDARY_ID]
    fragment_words = nbest_list.phrase_table.tokens.items["pattern"].tolist()
    windows = {
        "draft": [padded_draft[substitution.start : substitution.end + 4] for substitution in substitutions],
        "own": [
            [
                *padded_draft[substitution.start : substitution.start + 2],
                *(fragment_words[index] for index in substitution.tokens),
                *padded_draft[substitution.end + 2 : substitution.end + 4],
            ]
            for substitution in substitutions
        ],
    }
    columns = {}
    for side, texts in windows.items():
        sequences = RaggedArray.from_lengths(
            [len(text) for text in texts], np.array([word for text in texts for word in text], np.uint32)
        )
        starts, ends = sequences.starts[:-1], sequences.starts[1:]
        for name, (values, left_margin, right_margin) in _compute_ngram_scores(
            nbest_list, examples, sequences.items
        ).items():
            prefix_sums = np.pad(np.cumsum(values, dtype=float), (1, 0))
            columns[f"{side}_{name}"] = (prefix_sums[ends - right_margin] - prefix_sums[starts + left_margin]) / (
                sequences.lengths - right_margin - left_margin
            )
            columns[f"{side}_{name}_in"] = values[starts + left_margin]
            columns[f"{side}_{name}_out"] = values[ends - right_margin - 1]
    for name in ("bigrams", "trigrams", "log_chance", "similar_bigrams", "similar_trigrams"):
        columns[f"gain_{name}"] = columns[f"own_{name}"] - columns[f"draft_{name}"]
    return columns


def _compute_ngram_scores(
    nbest_list: NBestList, examples: _ExampleStatistics, words: np.ndarray
) -> dict[str, tuple[np.ndarray, int, int]]:
    """Return scores [word] for the n-gram that starts at each of `words`, by name.

    Each comes with the number of n-grams to skip at the start and at the end of a window padded with two context words.
    """
    base, second, third = nbest_list.base, np.roll(words, -1), np.roll(words, -2)
    language_model, matches = base.snapshot.target_language_model, base.comparison.match_targets
    match_words = get_generalized_ids(matches.items)
    keys, ids = np.unique(pack_pairs(words, second), return_inverse=True)
    match_scores = np.zeros(len(keys) + 1)
    np.maximum.at(
        match_scores,
        find_sorted(keys, pack_pairs(match_words, np.roll(match_words, -1))),
        base.comparison.scores[matches.row_indices],
    )
    bigram_counts = language_model.get_bigram_counts(words, second)
    trigram_counts = language_model.get_trigram_counts(words, second, third)
    unigram_totals = language_model.get_unigram_totals(words)
    # The third word's probability, interpolated with lower orders where the context is rare.
    probabilities = (np.roll(unigram_totals[:, COUNT], -2) + 0.3) / (base.snapshot.word_lexicon.token_counts[1] + 1000)
    probabilities = (np.roll(bigram_counts, -1) + 4 * probabilities) / (np.roll(unigram_totals[:, COUNT], -1) + 4)
    probabilities = (trigram_counts + 2 * probabilities) / (bigram_counts + 2)
    return {
        "bigrams": (np.tanh(2 * scale_count(bigram_counts)), 1, 2),
        "trigrams": (np.tanh(3 * scale_count(trigram_counts)), 0, 2),
        "log_chance": (np.log(probabilities.clip(1e-7, 1)) / 6, 0, 2),
        "similar_bigrams": (examples.compute_max_similarity(words, 2), 1, 2),
        "similar_trigrams": (examples.compute_max_similarity(words, 3), 0, 2),
        "match_bigrams": (match_scores[ids], 1, 2),
    }


def _compute_draft_word_features(draft: AlignedDraft, nbest_list: NBestList, examples: _ExampleStatistics) -> Features:
    """Return features [draft word]."""
    base, records, links = nbest_list.base, draft.records, draft.records["link"]
    link_counts = draft.alignment.link_counts[links, np.arange(len(draft)), 0]
    source_counts = draft.alignment.source_totals[links, 0, OCCURRENCE_COUNT]
    return {
        "sure": records["confidence"] / 255,
        **_compute_support_features(nbest_list, np.array(draft.words, np.uint32), get_generalized_ids(records)),
        "usual": link_counts / (source_counts + 1),
        "source_seen": scale_count(source_counts),
        "unusual": (link_counts < 0.05 * source_counts)
        * (1 - np.exp(-source_counts / 8))
        * (1 - base.null_probabilities[links]),
        **examples.compute_word_features(get_generalized_ids(records), np.where(draft.link_mask.any(0), links, -1)),
        "copied": records["word"] == base.query["word"][links],
        "mark": get_kinds(records) == MARK,
    }


def _compute_fragment_token_features(
    draft: AlignedDraft, nbest_list: NBestList, examples: _ExampleStatistics
) -> Features:
    """Return features [token of the phrase table]."""
    base, phrase_table, tokens = nbest_list.base, nbest_list.phrase_table, nbest_list.phrase_table.tokens.items
    rows, best_pairs, positions = phrase_table.tokens.row_indices, phrase_table.best_pairs, tokens["position"]
    keep = np.zeros(len(tokens))
    for projection in nbest_list.projections:
        in_run = ((best_pairs.kind == RUN) & (best_pairs.row == projection.row))[rows]
        keep[in_run] = projection.keep_probabilities[tokens["token"][in_run] - projection.target_offset]
    source = get_generalized_ids(base.query)[positions]
    link_counts = base.snapshot.word_lexicon.get_link_counts(source, tokens["pattern"])
    source_counts = base.snapshot.word_lexicon.get_source_totals(source)[:, OCCURRENCE_COUNT]
    stems = base.extractor.target.items["stem"][tokens["token"]]
    return {
        "precision": nbest_list.fragment_scores[rows, PRECISION],
        "whole": nbest_list.fragment_scores[rows, VERBATIM],
        "perfect": nbest_list.fragment_scores[rows, PERFECT],
        **_compute_support_features(nbest_list, tokens["word"], tokens["pattern"]),
        **examples.compute_word_features(tokens["pattern"], positions),
        "keep": keep,
        "run": (best_pairs.kind == RUN)[rows],
        "copy": (best_pairs.kind == COPY)[rows],
        "framed": nbest_list.untranslated_mask[rows],
        "outside": base.is_external(best_pairs.row)[rows],
        "examples": scale_count(phrase_table.evidence["count"])[rows],
        "similarity": phrase_table.evidence["similarity"][rows],
        "fragment_words": scale_count(phrase_table.coverage_mask.sum(1))[rows],
        "linked": positions >= 0,
        "usual": (positions >= 0) * link_counts / (source_counts + 1),
        "in_draft": np.isin(tokens["word"], draft.words),
        "stem_in_draft": np.isin(stems, draft.records["stem"]),
        "mark": get_kinds(base.extractor.target.items[tokens["token"]]) == MARK,
    }


def _compute_support_features(nbest_list: NBestList, words: np.ndarray, patterns: np.ndarray) -> Features:
    """Return features [word] for the support that fragments, hypotheses, matches and the memory give to `words`.

    `patterns` are the generalized IDs of the same words.
    """
    base, tokens = nbest_list.base, nbest_list.phrase_table.tokens
    vocabulary, ids = np.unique(words, return_inverse=True)
    is_from_memory = ~base.is_external(nbest_list.phrase_table.best_pairs.row)
    support = np.zeros(len(vocabulary) + 1)
    np.maximum.at(
        support,
        find_sorted(vocabulary, tokens.items["word"]),
        (nbest_list.fragment_scores[:, PRECISION] * is_from_memory)[tokens.row_indices],
    )
    nbest_rates = np.zeros(len(vocabulary) + 1)
    for sequence in nbest_list.word_sequences:
        nbest_rates[find_sorted(vocabulary, np.array(sequence, vocabulary.dtype))] += 1 / len(nbest_list.word_sequences)
    match_scores, matches = np.zeros(len(vocabulary) + 1), base.comparison.match_targets
    np.maximum.at(
        match_scores, find_sorted(vocabulary, matches.items["word"]), base.comparison.scores[matches.row_indices]
    )
    counts = base.snapshot.target_language_model.get_unigram_totals(patterns)[:, COUNT]
    return {
        "support": support[ids],
        "in_texts": nbest_rates[ids],
        "in_match": match_scores[ids],
        "unknown": counts == 0,
        "frequent": counts > 0.003 * base.snapshot.word_lexicon.token_counts[1] + 3,
        "seen": scale_count(counts),
    }


def _aggregate_word_features(side: str, word_features: Features, word_indices: RaggedArray) -> Features:
    """Return the mean of each of `word_features` over each row of `word_indices`, and the minimum of the first two."""
    rows, count, columns = word_indices.row_indices, len(word_indices), {}
    for feature_index, (name, column) in enumerate(word_features.items()):
        values = column[word_indices.items].astype(float)
        columns[f"{side}_{name}"] = np.bincount(rows, values, count) / np.maximum(word_indices.lengths, 1)
        if feature_index < 2:
            columns[f"{side}_least_{name}"] = minima = np.ones(count)
            np.minimum.at(minima, rows, values)
    return columns


def _compute_coverage_features(
    draft: AlignedDraft, nbest_list: NBestList, removed: RaggedArray, inserted: RaggedArray
) -> Features:
    """Return features [substitution]: the weight of source words it loses, duplicates, gains or retranslates."""
    base, count = nbest_list.base, len(removed)
    removed_mask = np.zeros((count, len(draft)), np.float32)
    removed_mask[removed.row_indices, removed.items] = 1
    links = draft.link_mask.T.astype(np.float32)
    was_covered, covered_elsewhere = (
        removed_mask @ links > 0,
        (1 - removed_mask) @ links > 0,
    )  # [substitution, source word]
    is_covered = np.zeros((count, len(base.new_source) + 1), bool)
    is_covered[inserted.row_indices, nbest_list.phrase_table.tokens.items["position"][inserted.items]] = True
    is_covered, weights = is_covered[:, :-1], base.content_weights * (1 - base.null_probabilities)
    return {
        "lost": scale_count(4 * (was_covered & ~is_covered & ~covered_elsewhere) @ weights),
        "twice": scale_count(4 * (is_covered & ~was_covered & covered_elsewhere) @ weights),
        "gained": scale_count(4 * (is_covered & ~was_covered & ~covered_elsewhere) @ weights),
        "same_source": scale_count(4 * (is_covered & was_covered) @ weights),
    }


def _compute_draft_features(
    draft: AlignedDraft, nbest_list: NBestList, examples: _ExampleStatistics, draft_features: Features
) -> dict[str, float]:
    """Return scalar features of the whole draft: its agreement with the memory, and the memory's source coverage."""
    base, tokens, top = nbest_list.base, nbest_list.phrase_table.tokens, select_top_hypotheses(nbest_list)
    fragments = list(nbest_list.hypotheses[top[0]].fragments) if top else []
    token_mask = (
        np.isin(tokens.row_indices, fragments)
        & ~base.is_external(nbest_list.phrase_table.best_pairs.row)[tokens.row_indices]
    )
    weights = nbest_list.fragment_scores[tokens.row_indices, PRECISION][token_mask] ** 3
    in_draft = np.isin(tokens.items["word"][token_mask], draft.words)
    ngram_scores = _compute_ngram_scores(nbest_list, examples, get_generalized_ids(draft.records))
    return {
        "agreement": compute_fuzzy_score(draft.words, nbest_list.word_sequences[top[0]]) if top else 0,
        "sure_agreement": (weights @ in_draft + 0.8) / (weights.sum() + 1),
        "sure_words": float(scale_count(weights.sum())),
        "confidence": nbest_list.reranker_scores[top[0], CONFIDENCE] if top else 0,
        "score": base.comparison.scores.max(initial=0),
        "length": float(scale_count(len(draft))),
        "length_ratio": np.log(len(draft) / max(len(nbest_list.word_sequences[top[0]]), 1)) if top else 0,
        "memory_size": float(scale_count(base.snapshot.unit_count)),
        **{f"all_{name}": float(draft_features[name].mean()) for name in _DRAFT_POOLED_FEATURES},
        # The draft is in a different style if the memory has the source's n-grams but not the draft's.
        **{
            f"source_{order}": float(familiarity)
            for order, familiarity in enumerate(examples.source_familiarity.mean(0), 1)
        },
        **{f"all_{name}": float(values.mean()) for name, (values, _, _) in ngram_scores.items()},
    }
