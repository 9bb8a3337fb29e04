"""Features of a target word from the lexicons, the target language model and its spelling."""

import numpy as np

from matchlight.engine.hints.features.view import ComparisonView, shift_columns
from matchlight.memory.alignment.aligner import compute_string_similarity
from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT, CombinedLexicon
from matchlight.memory.counts import COUNT
from matchlight.models.network import Features, scale_count
from matchlight.text.encoding import BOUNDARY_ID, CAPITAL, IDEOGRAPH, SPACED, get_generalized_ids, get_kinds
from matchlight.text.tokens import MARK, NUMBER, PLACEHOLDER


def compute_translation_features(view: ComparisonView) -> Features:
    """Return features for whether a target word translates kept, removed or added source words at any position."""
    comparison = view.comparison
    words = [word for _, target in comparison.pairs for word in target.words]
    query_similarity = comparison.match_targets.pad(
        compute_string_similarity(words, comparison.new_source.words), view.target_mask.shape[1]
    )
    cognates = view.alignment.cognate_scores.T
    stems = view.target["stem"][:, :, None]
    repeat_counts = ((stems == view.target["stem"][:, None]) & view.target_mask[:, None]).sum(2)
    query_counts = (stems == view.query["stem"]).sum(2)
    source_counts = ((stems == view.source["stem"][:, None]) & view.source_mask[:, None]).sum(2)
    return {
        **_compute_lexicon_features(view, view.snapshot.stem_lexicon, "stem"),
        **_compute_lexicon_features(view, view.snapshot.word_lexicon, "word"),
        "in_new_source": query_counts > 0,
        "in_old_source": source_counts > 0,
        "fewer_in_new": np.sign(source_counts - query_counts),
        "repeated": 1 - 1 / np.maximum(repeat_counts, 1),
        "cognate_of_added": (query_similarity * view.added_mask[:, None]).max(2),
        "cognate_of_kept": (cognates * view.kept_mask[:, None]).max(2),
        "cognate_of_removed": (cognates * view.removed_mask[:, None]).max(2),
    }


def _compute_lexicon_features(view: ComparisonView, lexicon: CombinedLexicon, field: str) -> Features:
    """Return translation-probability features from `lexicon`, which is keyed by the record field "word" or "stem"."""
    source_patterns = get_generalized_ids(view.source, field)
    source_vocabulary, source_ids = np.unique(
        np.concatenate([get_generalized_ids(view.query, field), source_patterns.ravel()]), return_inverse=True
    )
    target_vocabulary, target_ids = np.unique(get_generalized_ids(view.target, field), return_inverse=True)
    query_ids, match_ids = source_ids[: len(view.query)], source_ids[len(view.query) :].reshape(source_patterns.shape)
    counts = lexicon.get_link_counts(source_vocabulary[:, None], target_vocabulary).T
    source_counts = lexicon.get_source_totals(source_vocabulary)[:, OCCURRENCE_COUNT]
    target_totals = lexicon.get_target_totals(target_vocabulary)
    given_source = np.sqrt(counts / (source_counts + 0.5))
    given_target = np.sqrt(counts / (target_totals[:, OCCURRENCE_COUNT, None] + 0.5))

    columns = {
        "seen": scale_count(target_totals[:, OCCURRENCE_COUNT])[target_ids],
        "linked": ((target_totals[:, LINK_COUNT] + 0.4) / (target_totals[:, OCCURRENCE_COUNT] + 0.5))[target_ids],
    }
    match_cells = target_ids[:, :, None] * len(source_vocabulary) + match_ids[:, None]
    query_counts = scale_count(source_counts[query_ids])
    for name, table in (("given_source", given_source), ("given_target", given_target)):
        match_table, query_table = table.take(match_cells), table[:, query_ids][target_ids]
        columns |= {
            f"{name}_linked": (match_table * view.links).sum(2),
            f"{name}_successor": (query_table * view.query_links).sum(2),
            f"{name}_kept": (match_table * view.kept_mask[:, None]).max(2),
            f"{name}_removed": (match_table * view.removed_mask[:, None]).max(2),
            f"{name}_added": (query_table * view.added_mask[:, None]).max(2),
        }
        if table is given_source:
            columns["expected_in_new"] = np.tanh((query_table**2).sum(2))
            columns["expected_in_old"] = np.tanh((match_table**2 * view.source_mask[:, None]).sum(2))
    columns["link_count"] = (scale_count(counts).take(match_cells) * view.links).sum(2)
    columns["successor_seen"] = view.query_links @ query_counts
    return {f"{field}_{name}": column for name, column in columns.items()}


def compute_target_features(view: ComparisonView) -> Features:
    """Return features of a target word's kind, spelling and position, and of its n-grams with its neighbours."""
    language_model, kinds, flags = view.snapshot.target_language_model, get_kinds(view.target), view.target["flags"]
    positions, lengths = np.arange(view.target_mask.shape[1]), view.comparison.match_targets.lengths[:, None]
    counts = language_model.get_unigram_totals(view.vocabulary)[:, COUNT][view.vocabulary_ids]
    previous_counts = shift_columns(counts, -1, view.snapshot.unit_count)
    next_counts = shift_columns(counts, 1, view.snapshot.unit_count)
    left_bigrams, right_bigrams = language_model.get_bigram_counts(
        np.stack([view.previous_patterns, view.target_patterns]), np.stack([view.target_patterns, view.next_patterns])
    )
    trigrams = language_model.get_trigram_counts(view.previous_patterns, view.target_patterns, view.next_patterns)
    words = [word for _, target in view.comparison.pairs for word in target.words]
    spelling = [
        (len(word), ord(word[-1]), ord(word[-2:][0]), ord(word[0]) + 65536 * ord(word[:2][-1])) for word in words
    ]
    letter_counts, last_letters, penultimate_letters, prefixes = view.comparison.match_targets.pad(
        np.array(spelling), len(positions)
    ).transpose(2, 0, 1)
    # Words in grammatical agreement tend to share a suffix or, as in Arabic, a prefix.
    agreement = {}
    for offset, name in ((-1, "previous"), (1, "next")):
        has_same_ending = (last_letters == shift_columns(last_letters, offset)) & (letter_counts > 1)
        agreement[f"ends_as_{name}"] = has_same_ending * (
            1 + (penultimate_letters == shift_columns(penultimate_letters, offset))
        )
        agreement[f"begins_as_{name}"] = prefixes == shift_columns(prefixes, offset)
    return agreement | {
        "mark": kinds == MARK,
        "number": kinds == NUMBER,
        "tag": (kinds > NUMBER) & (kinds < PLACEHOLDER),
        "placeholder": kinds == PLACEHOLDER,
        "capital": flags & CAPITAL > 0,
        "spaced": flags & SPACED > 0,
        "ideograph": flags & IDEOGRAPH > 0,
        "letters": scale_count(letter_counts),
        "first": view.previous_patterns == BOUNDARY_ID,
        "last": view.next_patterns == BOUNDARY_ID,
        "from_start": 3 / (3 + positions),
        "from_end": 3 / (3 + np.abs(lengths - 1 - positions)),
        "memory_size": scale_count(view.snapshot.unit_count),
        "share": scale_count(1000 * counts / (view.snapshot.word_lexicon.token_counts[1] + 500)),
        "pair_before": scale_count(left_bigrams),
        "pair_after": scale_count(right_bigrams),
        "triple": scale_count(trigrams),
        "follows_before": np.sqrt(left_bigrams / (previous_counts + 1)),
        "needs_before": np.sqrt(left_bigrams / (counts + 1)),
        "precedes_after": np.sqrt(right_bigrams / (next_counts + 1)),
        "needs_after": np.sqrt(right_bigrams / (counts + 1)),
    }
