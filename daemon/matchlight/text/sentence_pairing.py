"""Pairs the sentences of a paragraph with their translations by content, since a translator may reorder them.

A pair's score is roughly the log odds that it is a translation. The order is the prior: each moved sentence has a cost.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair

Pair = tuple[str, str]

MAX_DISTANCE = 4
"""A sentence is compared only with the translations within this many positions, so that the time is linear."""
DOUBTFUL_GAIN, CLEAR_GAIN = 2.0, 5.0
"""A swap that gains more than the first puts the order in doubt. One that gains more than the second is made."""
_NUMBER_WEIGHT, _COGNATE_WEIGHT, _NEGATION_WEIGHT, _QUESTION_WEIGHT = 2.0, 1.5, 2.0, 2.0
_LENGTH_VARIANCE, _MAX_LENGTH_PENALTY = 6.8, 2.0
"""The variance per character of Gale and Church (1993). With the cap, lengths alone never make a swap clear."""

_NUMBER = regex.compile(r"\d+")
_WORD_PREFIX = regex.compile(r"(?<!\p{L})\p{L}{4}")
_COMBINING_MARK = regex.compile(r"\p{M}")
_QUESTION_MARK = regex.compile(r"[?？؟՞]\W{0,4}$")


class _Content(NamedTuple):
    """What can be compared of a sentence across languages without a lexicon."""

    numbers: frozenset[str]
    prefixes: frozenset[str]
    is_negated: bool
    is_question: bool
    length: float
    """In characters, scaled so that both sides of the paragraph have the same total."""


def pair_by_content(
    pairs: Sequence[Pair], languages: LanguagePair, lexical_scores: Mapping[tuple[int, int], float] | None = None
) -> list[Pair] | None:
    """Return `pairs` with their targets reordered where the content clearly asks for it, or None if it is in doubt.

    `lexical_scores` adds a lexicon's evidence, by source index and target index.
    """
    sources, targets = zip(*pairs, strict=True)
    mean_length = sum(map(len, (*sources, *targets))) / 2
    source_contents = _read_contents(sources, languages.source, mean_length)
    target_contents = _read_contents(targets, languages.target, mean_length)
    order = list(range(len(pairs)))

    @cache
    def score(source: int, target: int) -> float:
        lexical_score = lexical_scores.get((source, target), 0) if lexical_scores else 0
        return lexical_score + _score_contents(source_contents[source], target_contents[target])

    def compute_gain(first: int, second: int) -> float:
        swapped = score(first, order[second]) + score(second, order[first])
        return swapped - score(first, order[first]) - score(second, order[second])

    swaps = [(first, second) for second in order for first in range(max(second - MAX_DISTANCE, 0), second)]
    for _ in range(MAX_DISTANCE):
        if not (gainful_swaps := [swap for swap in swaps if compute_gain(*swap) > DOUBTFUL_GAIN]):
            break
        for first, second in sorted(gainful_swaps, key=lambda swap: -compute_gain(*swap)):
            if compute_gain(first, second) > DOUBTFUL_GAIN:
                order[first], order[second] = order[second], order[first]
    if moved := {source for source, target in enumerate(order) if source != target}:
        mean_gain = sum(score(source, order[source]) - score(source, source) for source in moved) / len(moved)
        # The order is no evidence for a sentence that has moved, so its content must rule out the alternatives.
        is_ambiguous = any(compute_gain(*swap) > -DOUBTFUL_GAIN for swap in swaps if not moved.isdisjoint(swap))
        if is_ambiguous or 2 * mean_gain <= CLEAR_GAIN:
            return None
    return [(source, targets[index]) for source, index in zip(sources, order, strict=True)]


def _read_contents(sentences: Sequence[str], language: str, total_length: float) -> list[_Content]:
    facts, scale = get_language_facts(language), total_length / sum(map(len, sentences))
    return [
        _Content(
            frozenset(_NUMBER.findall(sentence)),
            frozenset(_WORD_PREFIX.findall(_COMBINING_MARK.sub("", unicodedata.normalize("NFKD", sentence.lower())))),
            any(facts.get_pattern(word_class).search(sentence) for word_class in ("not", "never")),
            bool(_QUESTION_MARK.search(sentence)),
            len(sentence) * scale,
        )
        for sentence in sentences
    ]


def _score_contents(source: _Content, target: _Content) -> float:
    length_penalty = (source.length - target.length) ** 2 / (_LENGTH_VARIANCE * (source.length + target.length))
    return (
        _NUMBER_WEIGHT * len(source.numbers & target.numbers)
        + _COGNATE_WEIGHT * len(source.prefixes & target.prefixes)
        + _NEGATION_WEIGHT * (source.is_negated == target.is_negated)
        + _QUESTION_WEIGHT * (source.is_question == target.is_question)
        - min(length_penalty, _MAX_LENGTH_PENALTY)
    )
