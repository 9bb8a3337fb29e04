"""Distinguishes the words that can form a term from function words and punctuation, in any language."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from matchlight.core.arrays import RaggedArray, find_sorted
from matchlight.memory.alignment import tuning as alignment_tuning
from matchlight.memory.alignment.lexicon import get_linked_indices
from matchlight.qa.terms import tuning
from matchlight.text.encoding import (
    BOUNDARY_ID,
    CAPITAL,
    SPACED,
    get_kinds,
    get_next_values,
    get_previous_values,
    hash_word,
)
from matchlight.text.function_words import LETTERS, get_word_list, has_word_lists
from matchlight.text.languages import LanguagePair, get_primary_language
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.tokens import WORD, fold_token

_FUNCTION, _DETERMINER, _LINK = 1, 2, 4
_HYPHENS, _APOSTROPHES, _CLAUSE_ENDS = (
    [hash_word(fold_token(mark)) for mark in marks] for marks in ("-‐‑", "'’", [*SENTENCE_TERMINATORS, *",;)、،"])
)


@dataclass(frozen=True)
class TokenRoles:
    """The roles that each token can have in a term. Every field is a boolean array of shape [token]."""

    is_content: np.ndarray
    can_be_inside: np.ndarray
    can_start: np.ndarray
    can_end: np.ndarray
    """A term starts and ends with a content word that is not joined to another word part on that side."""
    is_left_boundary: np.ndarray
    is_right_boundary: np.ndarray
    """Like `can_start` and `can_end`, and with no adjacent content word on that side."""
    follows_determiner: np.ndarray
    ends_clause: np.ndarray


@dataclass(frozen=True)
class FunctionWords:
    """The function words of one language, as sorted hashes."""

    words: np.ndarray
    classes: np.ndarray
    """The class bits of each of `words`, followed by 0 for any other word."""

    @classmethod
    def from_classes(cls, classes: dict[int, int]) -> Self:
        words = sorted(classes)
        return cls(np.array(words, np.uint32), np.array([*map(classes.get, words), 0], np.uint8))

    def compute_roles(self, side: RaggedArray) -> TokenRoles:
        """Return the roles of all tokens of `side`."""

        def is_after(mask: np.ndarray) -> np.ndarray:
            return get_previous_values(mask.view(np.uint8), side.starts) == 1

        def is_before(mask: np.ndarray) -> np.ndarray:
            return get_next_values(mask.view(np.uint8), side.starts) == 1

        words, is_word = side.items["word"], get_kinds(side.items) == WORD
        classes = self.classes[find_sorted(self.words, words)]
        is_content, is_unspaced = is_word & (classes == 0), side.items["flags"] & SPACED == 0
        is_hyphen, is_apostrophe = (np.isin(words, hashes) & is_unspaced for hashes in (_HYPHENS, _APOSTROPHES))
        is_apostrophe &= is_before(is_unspaced & is_word) & is_after(is_word)
        # In "l'article" and "driver's" the content word is complete, but in "aujourd'hui" neither part is.
        is_joiner = is_hyphen | is_apostrophe & is_after(is_content) & is_before(is_content)
        can_start, can_end = is_content & ~(is_after(is_joiner) & is_unspaced), is_content & ~is_before(is_joiner)
        is_determiner = classes & _DETERMINER > 0
        return TokenRoles(
            is_content,
            is_content | (classes & _LINK > 0) & is_word | is_apostrophe | is_hyphen & is_before(is_unspaced),
            can_start,
            can_end,
            can_start & ~is_after(is_content),
            can_end & ~is_before(is_content),
            is_after(is_determiner | is_apostrophe & is_after(is_determiner)),
            ~is_before(is_word),
        )


def build_function_words(
    source: RaggedArray, target: RaggedArray, languages: LanguagePair
) -> tuple[FunctionWords, FunctionWords]:
    """Return the function words of both languages. For one without a list, infer them from `source` and `target`.

    An inferred word's class is unknown. It is treated as a determiner, because most function words precede a noun.
    """
    listed = [_get_word_classes(get_primary_language(language)) for language in languages]
    function_words = []
    for side_index, (side, other) in enumerate([(source, target), (target, source)]):
        inferred = (
            []
            if has_word_lists(languages[side_index])
            else _infer_function_words(side, other, list(listed[1 - side_index]))
        )
        function_words.append(
            FunctionWords.from_classes(listed[side_index] | dict.fromkeys(inferred, _DETERMINER | _LINK))
        )
    return function_words[0], function_words[1]


def _infer_function_words(side: RaggedArray, other: RaggedArray, other_function_words: list[int]) -> list[int]:
    """Return the hashes of the words of `side` that behave like function words.

    They are frequent words that neither end clauses nor translate words that do, frequent unlinked words, and
    translations of `other_function_words`.
    """
    words, word_indices, counts = np.unique(side.items["word"], return_inverse=True, return_counts=True)

    def is_majority(mask: np.ndarray) -> np.ndarray:
        return np.bincount(word_indices, mask, len(words)) / counts >= tuning.MAJORITY_FRACTION

    is_linked, links = side.items["confidence"] >= alignment_tuning.MIN_LINK_CONFIDENCE, get_linked_indices(side, other)
    is_other_function_word = np.isin(other.items["word"], other_function_words)
    is_capital = (side.items["flags"] & CAPITAL > 0) & (
        get_previous_values(get_kinds(side.items), side.starts) != BOUNDARY_ID
    )
    is_frequent = counts >= max(tuning.FUNCTION_WORD_MIN_FRACTION * len(word_indices), tuning.FUNCTION_WORD_MIN_COUNT)
    is_noun = is_majority(
        is_capital
        | _compute_clause_final_mask(side)
        | is_linked & (_compute_clause_final_mask(other) & ~is_other_function_word)[links]
    )
    # A particle that the other language lacks has no link.
    is_particle = is_frequent & is_majority(~is_linked)
    return words[is_frequent & ~is_noun | is_particle | is_majority(is_linked & is_other_function_word[links])].tolist()


def _compute_clause_final_mask(side: RaggedArray) -> np.ndarray:
    """Return, for each token, whether its word sometimes ends a clause, as nouns do."""
    _, word_indices, counts = np.unique(side.items["word"], return_inverse=True, return_counts=True)
    is_last = np.isin(get_next_values(side.items["word"], side.starts), [BOUNDARY_ID, *_CLAUSE_ENDS])
    return (np.bincount(word_indices, is_last) / counts > tuning.FUNCTION_WORD_MAX_FINAL_FRACTION)[word_indices]


@cache
def _get_word_classes(language: str) -> dict[int, int]:
    """Return the class bits of the listed function words of `language`, by word hash."""
    classes = dict.fromkeys(map(hash_word, LETTERS), _FUNCTION)
    for name, word_class in (("others", _FUNCTION), ("determiners", _DETERMINER), ("links", _LINK)):
        for word in get_word_list(name, language):
            classes[hash_word(word)] = classes.get(hash_word(word), 0) | word_class
    return classes
