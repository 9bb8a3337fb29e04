"""Detects the units that must not be used as evidence: misaligned and untranslated ones."""

import numpy as np

from matchlight.core.arrays import CountTable, RaggedArray, find_sorted, mark_run_starts, pack_pairs
from matchlight.memory import tuning
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon, get_linked_indices
from matchlight.text.encoding import (
    CAPITAL,
    IDEOGRAPH,
    SPACED,
    WORD,
    get_generalized_ids,
    get_kinds,
    get_previous_values,
    is_atom,
)
from matchlight.text.languages import UNDETERMINED, LanguagePair, get_primary_language
from matchlight.text.tokens import MARK


def find_misaligned(source: RaggedArray, target: RaggedArray, stem_lexicon: CombinedLexicon) -> np.ndarray:
    """Return a [unit] mask of the units whose target translates another text. `stem_lexicon` must include them.

    A token is evidence for its unit if other units support its link, and against it if support was expected but is
    absent. Both weigh less the more probable support is by coincidence, so a small memory flags no unit.
    """
    keys = get_generalized_ids(source.items, "stem"), get_generalized_ids(target.items, "stem")
    totals = stem_lexicon.get_source_totals(keys[0]), stem_lexicon.get_target_totals(keys[1])
    to_target, to_source = get_linked_indices(source, target), get_linked_indices(target, source)
    link_counts = (
        stem_lexicon.get_link_counts(keys[0], keys[1][to_target]),
        stem_lexicon.get_link_counts(keys[0][to_source], keys[1]),
    )
    token_counts = stem_lexicon.token_counts
    forward = _compute_lexical_log_odds(source, target, to_target, link_counts[0], totals, token_counts)
    backward = _compute_lexical_log_odds(target, source, to_source, link_counts[1], totals[::-1], token_counts[::-1])
    return (forward + backward) / 2 + _compute_length_log_odds(
        source, target, token_counts
    ) > tuning.MISALIGNED_LOG_ODDS


def _compute_lexical_log_odds(
    side: RaggedArray,
    other: RaggedArray,
    linked_indices: np.ndarray,
    link_counts: np.ndarray,
    totals: tuple[np.ndarray, ...],
    token_counts: list[int],
) -> np.ndarray:
    """Return the [unit] log odds of misalignment from the tokens of `side`, which is first in `totals` and
    `token_counts`.
    """
    rows, atom_mask = side.row_indices, is_atom(side.items)
    keys = pack_pairs(rows, side.items["stem"])
    order = keys.argsort(kind="stable")  # fast, since the keys are already sorted by row
    run_lengths = np.diff(np.flatnonzero(np.append(mark_run_starts(keys[order]), True)))
    repeats = np.empty(len(order), np.float32)
    repeats[order] = run_lengths.repeat(run_lengths)
    counts, total_links = np.maximum(totals[0].T - repeats, 0)
    other_counts = totals[1][linked_indices, OCCURRENCE_COUNT]
    min_link_counts = np.maximum(
        tuning.MIN_ATTESTED_LINKS, tuning.MIN_SUPPORT_FRACTION * np.minimum(counts, other_counts)
    )
    is_supported = (side.items["stem"] == other.items["stem"][linked_indices]) | ~atom_mask & (
        link_counts - repeats >= min_link_counts
    )

    base_rate = _compute_occurrence_probability(
        (counts + 1) * tuning.RANDOM_SUPPORT_FACTOR, token_counts[0], side.lengths[rows]
    )
    random_support = np.maximum(
        base_rate, is_supported * _compute_occurrence_probability(other_counts, token_counts[1], other.lengths[rows])
    )
    random_support = np.where(atom_mask, 0, random_support).clip(
        tuning.MIN_RANDOM_SUPPORT, 1 - tuning.MIN_RANDOM_SUPPORT
    )
    true_support = tuning.EXPECTED_SUPPORT_RATE * np.where(
        atom_mask, 1, np.minimum(total_links / (counts + tuning.UNLINKED_PSEUDOCOUNT), 1)
    )
    log_odds = -np.log(np.where(is_supported, 1 + true_support * (1 / random_support - 1), 1 - true_support))
    log_odds *= (get_kinds(side.items) != MARK) / repeats
    # Translators may convert all numbers or drop all tags, so atoms alone must not reach the threshold.
    atom_log_odds = np.minimum(np.bincount(rows, log_odds * atom_mask, len(side)), tuning.MAX_ATOM_LOG_ODDS)
    return np.bincount(rows, log_odds * ~atom_mask, len(side)) + atom_log_odds


def _compute_occurrence_probability(counts: np.ndarray, token_count: int, length: np.ndarray) -> np.ndarray:
    """Return the Poisson probability that a word with `counts` in `token_count` tokens occurs in a text of `length`."""
    return 1 - np.exp(-counts * length / max(token_count, 1))


def _compute_length_log_odds(source: RaggedArray, target: RaggedArray, token_counts: list[int]) -> np.ndarray:
    """Return [unit] log odds from the length difference, whose variance grows with length (Gale and Church 1993)."""
    scale = np.sqrt((token_counts[1] + 1) / (token_counts[0] + 1))
    source_length, target_length = source.lengths * scale, target.lengths / scale
    return np.minimum(
        tuning.LENGTH_WEIGHT * (source_length - target_length) ** 2 / (source_length + target_length + 4),
        tuning.MAX_LENGTH_LOG_ODDS,
    )


def find_untranslated(
    source: RaggedArray, target: RaggedArray, word_lexicon: CombinedLexicon, languages: LanguagePair
) -> np.ndarray:
    """Return a [unit] mask of the units left in the source language, except invariant names, codes and labels.

    `word_lexicon` and the other units determine which words are normally translated.
    """
    is_copied, word_counts = _mark_shared_words(target, source), _count_per_row(target, _is_word(target))
    copied_counts = _count_per_row(target, is_copied)
    is_candidate = copied_counts >= np.maximum(tuning.MIN_COPIED_FRACTION * word_counts, 1)
    if (
        not is_candidate.any()
        or get_primary_language(languages.source) == get_primary_language(languages.target) != UNDETERMINED.source
    ):
        return np.zeros(len(source), bool)

    # Exact copies are not evidence of which words are invariant, and each unit's own counts are subtracted.
    copy_table, is_counted = (
        _count_copies(source, target, copied_counts < word_counts),
        (copied_counts < word_counts)[is_candidate],
    )
    candidates, is_copied = target.select(is_candidate), is_copied[is_candidate.repeat(target.lengths)]
    word, keys = candidates.items["word"], pack_pairs(candidates.row_indices, candidates.items["word"])
    counts, copy_counts = copy_table[word].T - CountTable.from_keys(keys)[keys] * is_counted[candidates.row_indices]
    counts = counts + word_lexicon.get_source_totals(word)[:, OCCURRENCE_COUNT]
    copy_counts = copy_counts + word_lexicon.get_link_counts(word, word)
    is_invariant = (copy_counts > 0.5) & (copy_counts >= tuning.MIN_INVARIANT_RATE * counts)
    is_translatable = is_copied & ~is_invariant & (counts >= tuning.MIN_TRANSLATED_COUNT)
    are_similar_languages = (
        copy_counts.sum() > tuning.SIMILAR_LANGUAGE_COPY_RATE * counts.sum() + tuning.MIN_PROSE_WORDS
    )
    is_candidate[is_candidate] = _is_untranslated(
        candidates, is_translatable, is_copied & ~is_invariant & ~is_translatable & ~are_similar_languages
    )
    return is_candidate


def _is_untranslated(target: RaggedArray, is_translatable: np.ndarray, is_unknown: np.ndarray) -> np.ndarray:
    """Return a [unit] mask, given [token] masks of the copied words that are translatable and that are unknown."""
    is_word, is_capitalised = _is_word(target), target.items["flags"] & CAPITAL > 0
    word_counts = _count_per_row(target, is_word)
    is_first = is_word & (is_word.cumsum() == (word_counts.cumsum() - word_counts + 1)[target.row_indices])
    # A capital after the first word marks a name, and a word attached to a mark is part of an identifier.
    follows_atom = get_previous_values(is_atom(target.items), target.starts) > 0
    is_detached = (target.items["flags"] & (SPACED | IDEOGRAPH) > 0) | follows_atom
    is_plain = is_word & (is_first | is_detached & ~is_capitalised)
    is_prose = (_count_per_row(target, is_first & is_capitalised) > 0) | (
        _count_per_row(target, is_plain) >= tuning.MIN_PROSE_WORDS
    )
    unknown_weight = tuning.UNKNOWN_WORD_WEIGHT * is_prose * _count_per_row(target, is_plain & is_unknown)
    untranslated_weight = _count_per_row(target, is_plain & is_translatable) + unknown_weight
    min_fraction = np.where(is_prose, tuning.MIN_UNTRANSLATED_PROSE_FRACTION, tuning.MIN_UNTRANSLATED_OTHER_FRACTION)
    is_all_translatable = _count_per_row(target, is_translatable & (is_first | is_detached)) == word_counts
    is_code = target.lengths - word_counts > tuning.CODE_SYMBOL_RATIO * word_counts
    return is_all_translatable | ~is_code & (
        untranslated_weight >= np.maximum(tuning.MIN_UNTRANSLATED_WORDS, min_fraction * word_counts)
    )


def _count_copies(source: RaggedArray, target: RaggedArray, row_mask: np.ndarray) -> CountTable:
    """Return, for each source word in the rows of `row_mask`, its occurrence count and its copy count."""
    is_counted, is_copied = _is_word(source) & row_mask.repeat(source.lengths), _mark_shared_words(source, target)
    return CountTable.from_keys(
        source.items["word"][is_counted], np.stack([is_counted[is_counted], is_copied[is_counted]], 1)
    )


def _mark_shared_words(side: RaggedArray, other: RaggedArray) -> np.ndarray:
    """Return a [token] mask of the words of `side` that also occur in the same row of `other`."""
    other_keys = np.sort(pack_pairs(other.row_indices, other.items["word"]))
    return (find_sorted(other_keys, pack_pairs(side.row_indices, side.items["word"])) < len(other_keys)) & _is_word(
        side
    )


def _is_word(side: RaggedArray) -> np.ndarray:
    return get_kinds(side.items) == WORD


def _count_per_row(side: RaggedArray, token_mask: np.ndarray) -> np.ndarray:
    return np.bincount(side.row_indices[token_mask], minlength=len(side))
