"""Detects word errors: a source word's reliable translation is replaced by a wrong word, a typo or a copy.

The lexicons may include the unit under test, so one occurrence of each word and word pair is always discounted.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Self

import numpy as np
import regex

from matchlight.core.arrays import RaggedArray, concatenate_ranges, pack_pairs
from matchlight.memory import tuning
from matchlight.memory.alignment import tuning as alignment_tuning
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon, get_linked_indices
from matchlight.memory.counts import CorpusCounts, LanguageModel
from matchlight.text.encoding import (
    CAPITAL,
    SPACED,
    WORD,
    contains_word_id,
    get_generalized_ids,
    get_kinds,
    get_next_values,
    get_previous_values,
)
from matchlight.text.scripts import SINGLE_CHARACTER_SCRIPTS
from matchlight.text.tokens import tokenize

_WORD_LETTER = regex.compile(rf"[^{SINGLE_CHARACTER_SCRIPTS}]")
_MASKING_BITS = np.uint32(0x5BD1E995)
"""XORed with a word ID to give an ID that matches no word."""


def generate_typo_corrections(word: str, context: str) -> Iterator[str]:
    """Yield the words one edit away from `word`, using the ASCII letters and the letters of `context`.

    Inflection changes the ends of a word, so only a transposition or a doubled letter counts there.
    """
    if len(word) < tuning.MIN_TYPO_LENGTH or not word.isalpha():
        return
    letters = {*ascii_lowercase, *filter(_WORD_LETTER.match, filter(str.isalpha, set(context)))}
    for index in range(1, len(word)):
        head, tail, rest = word[:index], word[index:], word[index + 1 :]
        yield head[:-1] + tail[0] + head[-1] + rest
        if len(tail) > 1 or head[-1] == tail:
            yield head + rest
        yield from [f"{head}{letter}{tail}" for letter in letters]
        if len(tail) > 1:
            yield from [f"{head}{letter}{rest}" for letter in letters]


@dataclass(frozen=True)
class WordErrors:
    """The word errors of some units, sorted by row. Every array has shape [error]."""

    row: np.ndarray
    source_position: np.ndarray
    """The position of the word whose translation is missing."""
    target_position: np.ndarray
    """The position of the wrong word that replaces it."""

    @classmethod
    def find(
        cls,
        source: RaggedArray,
        target: RaggedArray,
        counts: Sequence[CorpusCounts],
        get_target_text: Callable[[int], str],
    ) -> Self:
        """Return the word errors of aligned sentences. `get_target_text` returns the target text of a row."""
        stem_lexicon = CombinedLexicon(part.stem_lexicon for part in counts)
        word_lexicon = CombinedLexicon(part.word_lexicon for part in counts)
        detector = _ErrorDetector(source, target)
        missing_stem, _ = detector.find_missing_translations(stem_lexicon, "stem")
        missing_word, best_translations = detector.find_missing_translations(word_lexicon, "word")
        errors = [
            detector.find_wrong_words(missing_stem, stem_lexicon, LanguageModel(part.target_ngrams for part in counts)),
            detector.find_copies(np.union1d(missing_stem, missing_word), word_lexicon),
            detector.find_typos(missing_word, best_translations, word_lexicon, get_target_text),
        ]
        source_tokens, target_tokens = np.concatenate(errors, 1)
        order = target_tokens.argsort()
        row = detector.source_rows[source_tokens[order]]
        return cls(row, source_tokens[order] - source.starts[row], target_tokens[order] - target.starts[row])

    @classmethod
    def concatenate(cls, parts: list[Self], row_offsets: list[int]) -> Self:
        """Concatenate the errors of blocks of rows, which start at `row_offsets`."""
        shifted = [
            (part.row + offset, part.source_position, part.target_position)
            for part, offset in zip(parts, row_offsets, strict=True)
        ]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    def take(self, indices: np.ndarray) -> Self:
        return type(self)(self.row[indices], self.source_position[indices], self.target_position[indices])

    def get_word_pair_keys(self, source: RaggedArray, target: RaggedArray) -> np.ndarray:
        """Return the packed source and target word IDs of each error."""
        sides = (source, self.source_position), (target, self.target_position)
        return pack_pairs(*(side.items["word"][side.starts[self.row] + positions] for side, positions in sides))

    def find_repeated_pairs(self, source: RaggedArray, target: RaggedArray) -> np.ndarray:
        """Return the sorted word pair keys that occur in several rows. Such a pair is deliberate, although it is not
        linked.
        """
        keys_by_row = np.unique(
            np.stack([self.get_word_pair_keys(source, target), self.row.astype(np.uint64)]), axis=1
        )[0]
        pair_keys, row_counts = np.unique(keys_by_row, return_counts=True)
        return pair_keys[row_counts > 1]

    def exclude_pairs(self, pair_keys: np.ndarray, source: RaggedArray, target: RaggedArray) -> Self:
        return self.take(~np.isin(self.get_word_pair_keys(source, target), pair_keys)) if len(self.row) else self

    def clip_values(self, row: int, values: np.ndarray, max_value: float) -> np.ndarray:
        """Return a copy of `values`, which has one per target token of `row`, capped at `max_value` at the row's
        errors.
        """
        values, error_positions = values.copy(), self.target_position[self.row == row]
        values[error_positions] = np.fmin(values[error_positions], max_value)
        return values

    def select_rows(self, rows: np.ndarray) -> Self:
        """Return the errors of the ascending `rows`, with each row renumbered to its index in `rows`."""
        starts = self.row.searchsorted(rows)
        counts = self.row.searchsorted(rows, "right") - starts
        indices = concatenate_ranges(starts, counts)
        return type(self)(
            np.arange(len(rows)).repeat(counts), self.source_position[indices], self.target_position[indices]
        )

    def mask_tokens(self, source: RaggedArray, target: RaggedArray) -> None:
        """Replace each wrong word and its source word, in place, with two unknown words that are linked to each other.

        No phrase then matches them, fuzzy-match repair treats them as changed, and the rest of the unit stays usable.
        """
        if not len(self.row):
            return
        for side, positions, other_positions in (
            (source, self.source_position, self.target_position),
            (target, self.target_position, self.source_position),
        ):
            tokens = side.starts[self.row] + positions
            side.items["word"][tokens] ^= _MASKING_BITS
            side.items["link"][tokens], side.items["confidence"][tokens] = other_positions, 255


class _ErrorDetector:
    """Finds word errors in aligned sentences. Token indices refer to the concatenation of all sentences.

    The methods for the three error types take the source tokens in `missing`, and return an array of shape [2, error]
    with each error's source token and target token.
    """

    def __init__(self, source: RaggedArray, target: RaggedArray) -> None:
        self.source, self.target = source, target
        self.source_rows, self.target_rows = source.row_indices, target.row_indices
        self.source_link, self.target_link = get_linked_indices(source, target), get_linked_indices(target, source)
        # A unit whose target copies its source is a name or is untranslated, and has no word errors.
        sums = [np.bincount(side.row_indices, side.items["word"], len(side)) for side in (source, target)]
        self.source_words = np.flatnonzero((get_kinds(source.items) == WORD) & (sums[0] != sums[1])[self.source_rows])

    def find_missing_translations(self, lexicon: CombinedLexicon, field: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the source tokens that have a reliable translation but no attested one in their unit, and that
        translation.
        """
        tokens, source, target = self.source_words, self.source.items[field], self.target.items[field]
        counts, total_links = lexicon.get_source_totals(source[tokens]).T
        min_links = tuning.MIN_RELIABLE_PROBABILITY * (counts - 1)
        is_candidate = (counts > tuning.MIN_RELIABLE_COUNT) & (total_links >= min_links)
        # Most words are ruled out by their own link.
        is_candidate &= (
            lexicon.get_link_counts(source[tokens], target[self.source_link[tokens]])
            < np.minimum(min_links / 2, 3) + 0.5
        )
        tokens, min_links = tokens[is_candidate], min_links[is_candidate]
        if not len(tokens):
            return tokens, source[tokens]
        best_translations, link_counts = lexicon.get_best_translations(source[tokens])
        tokens, best_translations = tokens[link_counts >= min_links], best_translations[link_counts >= min_links]
        indices, target_tokens = _join_with_other_side(tokens, self.source_rows, self.target)
        is_translated = (
            np.bincount(indices, _is_attested(lexicon, source[tokens[indices]], target[target_tokens]), len(tokens)) > 0
        )
        return tokens[~is_translated], best_translations[~is_translated]

    def find_wrong_words(
        self, missing: np.ndarray, stem_lexicon: CombinedLexicon, language_model: LanguageModel
    ) -> np.ndarray:
        """Find the target words that are linked in other units, but translate nothing in this source.

        The translation must be literal, which rules out free rewording. A leftover has the same neighbours as in
        another unit. Any other wrong word could be a synonym, and needs stronger evidence.
        """
        missing_indices, target_tokens = self._find_substitution_candidates(missing)
        if not len(target_tokens):
            return np.array([missing_indices, target_tokens])
        source, target = self.source.items["stem"], self.target.items["stem"]
        words, starts = get_generalized_ids(self.target.items), self.target.starts
        previous_words, next_words = get_previous_values(words, starts), get_next_values(words, starts)
        trigrams = previous_words[target_tokens], words[target_tokens], next_words[target_tokens]
        is_leftover = language_model.get_trigram_counts(*trigrams) > 1
        counts, total_links = stem_lexicon.get_target_totals(target[target_tokens]).T
        min_link_rate = np.where(is_leftover, tuning.MIN_LEFTOVER_LINK_RATE, tuning.MIN_CONTENT_LINK_RATE)
        needs_source = (counts > tuning.MIN_CONTENT_WORD_COUNT) & (total_links >= min_link_rate * (counts - 1))
        # A confident link to another word may be a new term, unless that word already has an attested translation.
        link = self.target_link[target_tokens]
        is_confident = self.target.items["confidence"][target_tokens] >= alignment_tuning.MIN_LINK_CONFIDENCE
        is_new_term = is_confident & (link != missing[missing_indices])
        needs_source &= ~is_new_term | _is_attested(stem_lexicon, source[link], target[self.source_link[link]])
        candidate_indices, source_tokens = _join_with_other_side(target_tokens, self.target_rows, self.source)
        candidate_stems = target[target_tokens[candidate_indices]]
        is_explained = _is_attested(stem_lexicon, source[source_tokens], candidate_stems)
        is_explained |= source[source_tokens] == candidate_stems
        is_wrong = needs_source & (np.bincount(candidate_indices, is_explained, len(target_tokens)) == 0)
        return np.array([missing[missing_indices], target_tokens])[:, is_wrong]

    def find_copies(self, missing: np.ndarray, word_lexicon: CombinedLexicon) -> np.ndarray:
        """Find the source words that were copied untranslated, unless they are written as a name or in an
        identifier.
        """
        missing_indices, target_tokens = _join_with_other_side(missing, self.source_rows, self.target)
        is_equal = self.source.items["word"][missing[missing_indices]] == self.target.items["word"][target_tokens]
        missing_indices, target_tokens = missing_indices[is_equal], target_tokens[is_equal]
        if not len(target_tokens):
            return np.array([missing_indices, target_tokens])
        records, is_first = (
            self.target.items[target_tokens],
            target_tokens == self.target.starts[self.target_rows[target_tokens]],
        )
        is_plain = is_first | (records["flags"] & (SPACED | CAPITAL) == SPACED)
        is_rarely_copied = word_lexicon.get_link_counts(records["word"], records["word"]) < 1.5
        return np.array([missing[missing_indices], target_tokens])[:, is_plain & is_rarely_copied]

    def find_typos(
        self,
        missing: np.ndarray,
        best_translations: np.ndarray,
        word_lexicon: CombinedLexicon,
        get_target_text: Callable[[int], str],
    ) -> np.ndarray:
        """Find the target words that occur in no other unit, and are one edit away from `best_translations`."""
        missing_indices, target_tokens = _join_with_other_side(missing, self.source_rows, self.target)
        if not len(target_tokens):
            return np.array([missing_indices, target_tokens])
        is_typo = self._is_at_expected_position(missing[missing_indices], target_tokens)
        candidate_words = self.target.items["word"][target_tokens[is_typo]]
        is_typo[is_typo] = word_lexicon.get_target_totals(candidate_words)[:, OCCURRENCE_COUNT] <= 1
        for index in np.flatnonzero(is_typo).tolist():
            row = int(self.target_rows[target_tokens[index]])
            segment = tokenize(get_target_text(row))
            spellings = generate_typo_corrections(
                segment.words[target_tokens[index] - self.target.starts[row]], segment.text.lower()
            )
            is_typo[index] = contains_word_id(spellings, int(best_translations[missing_indices[index]]))
        return np.array([missing[missing_indices], target_tokens])[:, is_typo]

    def _find_substitution_candidates(self, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return indices into `missing`, and the target words in literal translations that may replace those tokens."""
        missing_indices, target_tokens = _join_with_other_side(missing, self.source_rows, self.target)
        if not len(target_tokens):
            return missing_indices, target_tokens
        row, is_word = self.target_rows[target_tokens], get_kinds(self.target.items) == WORD
        is_unaligned = (self.target.items["confidence"] < alignment_tuning.MIN_LINK_CONFIDENCE) & is_word
        other_unaligned = np.bincount(self.target_rows, is_unaligned)[row] - is_unaligned[target_tokens]
        missing_counts = np.bincount(self.source_rows[missing])[row]
        is_literal = other_unaligned <= tuning.MAX_UNALIGNED_FRACTION * self.target.lengths[row]
        is_literal &= missing_counts <= tuning.MAX_MISSING_TRANSLATIONS
        # If all other words are aligned, accept any position, since word order differs between languages.
        is_only = (other_unaligned == 0) & (missing_counts == 1) & is_word[target_tokens]
        is_candidate = is_literal & (is_only | self._is_at_expected_position(missing[missing_indices], target_tokens))
        return missing_indices[is_candidate], target_tokens[is_candidate]

    def _is_at_expected_position(self, source_tokens: np.ndarray, target_tokens: np.ndarray) -> np.ndarray:
        """Return whether each target token is a word that is linked to its source token, or is near a neighbour's
        link.
        """
        row = self.target_rows[target_tokens]
        is_near = (self.target_link[target_tokens] == source_tokens) | (
            self.source_link[source_tokens] == target_tokens
        )
        previous_link = np.where(
            source_tokens == self.source.starts[row], self.target.starts[row] - 1, self.source_link[source_tokens - 1]
        )
        next_link = self.source_link.take(source_tokens + 1, mode="clip")
        next_link = np.where(source_tokens + 1 == self.source.starts[row + 1], self.target.starts[row + 1], next_link)
        is_near |= (
            np.minimum(abs(target_tokens - previous_link), abs(target_tokens - next_link)) <= tuning.MAX_ERROR_DISTANCE
        )
        return is_near & (get_kinds(self.target.items[target_tokens]) == WORD)


def _join_with_other_side(tokens: np.ndarray, rows: np.ndarray, other: RaggedArray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each of `tokens` with every token in the same row of `other`. Return indices into `tokens` and
    `other.items`.
    """
    starts = other.starts[rows[tokens]]
    lengths = other.starts[rows[tokens] + 1] - starts
    return np.arange(len(tokens)).repeat(lengths), concatenate_ranges(starts, lengths)


def _is_attested(lexicon: CombinedLexicon, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return whether other units translate each ID in `source` by the corresponding ID in `target`."""
    link_counts = lexicon.get_link_counts(source, target) - 1
    attested = link_counts >= tuning.MIN_ATTESTED_LINKS
    totals = np.minimum(lexicon.get_source_totals(source[attested]), lexicon.get_target_totals(target[attested]))
    attested[attested] = link_counts[attested] >= tuning.MIN_ATTESTED_FRACTION * totals[:, OCCURRENCE_COUNT]
    return attested
