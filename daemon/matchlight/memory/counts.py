"""N-gram counts and lexicons that are collected from aligned units and from the user's monolingual text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from matchlight.core.arrays import CountTable, RaggedArray, pack_pairs, sum_pairwise
from matchlight.formats.files import read_text
from matchlight.memory.alignment.lexicon import Lexicon
from matchlight.text.encoding import (
    BOUNDARY_ID,
    CAPITAL,
    SPACED,
    BatchEncoder,
    get_generalized_ids,
    get_next_values,
    get_previous_values,
    pack_trigrams,
)

COUNT, INITIAL_COUNT, FINAL_COUNT, SPACE_BEFORE, SPACE_AFTER, CAPITAL_INSIDE = range(6)
"""The columns of a word's unigram totals: all its occurrences, and those with each property."""
_BATCH_LINES = 20_000


@dataclass(frozen=True)
class NgramCounts:
    """The unigram, bigram and trigram counts of one language. All atoms of a kind count as one word."""

    unigrams: CountTable
    bigrams: CountTable
    trigrams: CountTable

    @classmethod
    def from_tokens(cls, side: RaggedArray) -> Self:
        word, flags = get_generalized_ids(side.items), side.items["flags"]
        previous_word, next_word = get_previous_values(word, side.starts), get_next_values(word, side.starts)
        is_first, is_last, spaced = previous_word == BOUNDARY_ID, next_word == BOUNDARY_ID, flags & SPACED > 0
        columns = [
            np.ones(len(word), bool),
            is_first,
            is_last,
            spaced,
            np.roll(spaced, -1),
            (flags & CAPITAL > 0) & ~is_first,
        ]
        boundary_totals = np.zeros((1, len(columns)), np.float32)
        boundary_totals[0, COUNT] = len(side)
        return cls(
            CountTable.from_keys(word, np.stack(columns, 1))
            + CountTable.from_keys(np.array([BOUNDARY_ID], np.uint32), boundary_totals),
            CountTable.from_keys(
                np.concatenate([pack_pairs(previous_word, word), pack_pairs(word[is_last], next_word[is_last])])
            ),
            CountTable.from_keys(pack_trigrams(previous_word, word, next_word)),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(self.unigrams + other.unigrams, self.bigrams + other.bigrams, self.trigrams + other.trigrams)

    def __neg__(self) -> Self:
        return type(self)(-self.unigrams, -self.bigrams, -self.trigrams)


class LanguageModel(tuple[NgramCounts, ...]):
    """The sum of several `NgramCounts` of one language, computed at lookup."""

    def get_unigram_totals(self, word: np.ndarray) -> np.ndarray:
        """Return the totals of each ID in `word`, with shape [*word.shape, 6]. `COUNT` and the others name the
        columns.
        """
        return sum((part.unigrams[word] for part in self), np.zeros((*word.shape, 6), np.float32))

    def get_bigram_counts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        keys = pack_pairs(first, second)
        return sum((part.bigrams[keys] for part in self), np.zeros(keys.shape, np.float32))

    def get_trigram_counts(self, first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
        keys = pack_trigrams(first, second, third)
        return sum((part.trigrams[keys] for part in self), np.zeros(keys.shape, np.float32))


@dataclass(frozen=True)
class CorpusCounts:
    """The translation lexicons and the target n-gram counts of a set of units."""

    stem_lexicon: Lexicon
    word_lexicon: Lexicon
    target_ngrams: NgramCounts

    @classmethod
    def from_aligned(cls, source: RaggedArray, target: RaggedArray) -> Self:
        stems, words = Lexicon.from_aligned(source, target, "stem", "word")
        return cls(stems, words, NgramCounts.from_tokens(target))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.stem_lexicon + other.stem_lexicon,
            self.word_lexicon + other.word_lexicon,
            self.target_ngrams + other.target_ngrams,
        )

    def __neg__(self) -> Self:
        return type(self)(-self.stem_lexicon, -self.word_lexicon, -self.target_ngrams)


class MonolingualModels(NamedTuple):
    """Counts from the user's monolingual text. The source side improves chunking, and the target side fluency."""

    source: LanguageModel
    target: LanguageModel


NO_MONOLINGUAL_MODELS = MonolingualModels(LanguageModel(), LanguageModel())


def read_monolingual_models(source_files: Iterable[Path], target_files: Iterable[Path]) -> MonolingualModels:
    """Count the n-grams of plain text files that have one sentence or paragraph per line."""
    return MonolingualModels(_build_language_model(source_files), _build_language_model(target_files))


def _build_language_model(files: Iterable[Path]) -> LanguageModel:
    lines = [line for path in files for line in read_text(path).splitlines() if line.strip()]
    encoder = BatchEncoder()
    batches = (encoder.encode(lines[start : start + _BATCH_LINES]) for start in range(0, len(lines), _BATCH_LINES))
    return LanguageModel([sum_pairwise(map(NgramCounts.from_tokens, batches))] if lines else [])
