import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight import Match
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.methods import PerceptronMethod, compute_perceptron_features
from matchlight.memory.snapshot import Snapshot
from matchlight.models.loading import load_hint_model
from matchlight.models.perceptron import Perceptron, list_feature_names
from matchlight.providers.source import RelatedSpans
from matchlight.text.tokens import tokenize

NEW_SOURCE = tokenize("la situación política parece ser difícil")
SOURCE = tokenize("la situación humanitaria parece ser difícil")
TARGET = tokenize("the humanitarian situation appears to be difficult")
RELATED = [
    RelatedSpans(0, 1, 0, 1),  # la, the *
    RelatedSpans(1, 2, 2, 3),  # situación, situation *
    RelatedSpans(2, 3, 1, 2),  # humanitaria, humanitarian
    RelatedSpans(4, 5, 5, 6),  # ser, be *
    RelatedSpans(5, 6, 6, 7),  # difícil, difficult *
    RelatedSpans(1, 3, 1, 3),  # situación humanitaria, humanitarian situation
    RelatedSpans(4, 6, 5, 7),  # ser difícil, be difficult *
    RelatedSpans(0, 3, 0, 3),  # la situación humanitaria, the humanitarian situation
]


def test_the_papers_worked_example():
    # Starred pairs are positive. Each word is in at most one pair of each length, so a feature is 1/1, 0/1 or 0/0.
    # Both sides of every pair are equally long, so PT and NT equal PS and NS. One word in six differs.
    positive_and_negative = [
        # PS1 PS2 PS3  NS1 NS2 NS3
        [1.0, 0.5, 0.0, 0.0, 0.5, 1.0],  # the
        [0.0, 0.0, 0.0, 1.0, 1.0, 1.0],  # humanitarian
        [1.0, 0.0, 0.0, 0.0, 1.0, 1.0],  # situation
        [0.5, 0.5, 0.5, 0.5, 0.5, 0.5],  # appears
        [0.5, 0.5, 0.5, 0.5, 0.5, 0.5],  # to
        [1.0, 1.0, 0.5, 0.0, 0.0, 0.5],  # be
        [1.0, 1.0, 0.5, 0.0, 0.0, 0.5],  # difficult
    ]
    expected = [[*row, *row, 5 / 6] for row in positive_and_negative]
    assert list_feature_names(3) == "PS1 PS2 PS3 NS1 NS2 NS3 PT1 PT2 PT3 NT1 NT2 NT3 FMS".split()  # noqa: SIM905
    assert compute_perceptron_features(NEW_SOURCE, SOURCE, TARGET, RELATED, 3) == pytest.approx(np.array(expected))


def predict_keep(perceptron, source, match, related):
    comparison = Comparison(source, [RequestMatch.from_match(match)], Snapshot(), [related])
    return PerceptronMethod(perceptron)(comparison).probabilities[0].keep


def test_the_shipped_weights_change_only_humanitarian():
    keep = predict_keep(
        load_hint_model("perceptron").weights, NEW_SOURCE.text, Match(SOURCE.text, TARGET.text), RELATED
    )
    assert (keep >= 0.5).tolist() == [True, False, True, True, True, True, True]


def compute_reference_features(new_source, source, target, related, max_length):
    """Compute the features with the set operations of the paper's section 2.1."""
    lengths = range(1, max_length + 1)

    def list_ngrams(words, sizes):
        return {words[start : start + n] for n in sizes for start in range(len(words) - n + 1)}

    def compute_fraction(sigmas, all_sigmas, target_sizes, word):
        numerator, denominator = (
            len({(c, d) for a, b, c, d in related if source[a:b] in ngrams and d - c in target_sizes and c <= word < d})
            for ngrams in (sigmas, all_sigmas)
        )
        return numerator / denominator if denominator else 0.5

    return [
        [
            compute_fraction(
                combine(list_ngrams(source, sizes), list_ngrams(new_source, sizes)),
                list_ngrams(source, sizes),
                target_sizes,
                word,
            )
            for by_source in (True, False)
            for combine in (set.intersection, set.difference)
            for n in lengths
            for sizes, target_sizes in [([n], lengths) if by_source else (lengths, [n])]
        ]
        for word in range(len(target))
    ]


SIX_WORDS = st.lists(st.sampled_from("abc"), min_size=6, max_size=6).map(" ".join).map(tokenize)
SPAN = st.lists(st.integers(0, 6), min_size=2, max_size=2, unique=True).map(sorted)


@pytest.mark.slow
@given(SIX_WORDS, SIX_WORDS, SIX_WORDS, st.lists(st.tuples(SPAN, SPAN), min_size=8), st.integers(1, 5))
def test_features_follow_the_formulas(new_source, source, target, spans, max_length):
    related = [RelatedSpans(*first, *second) for first, second in spans]
    expected = compute_reference_features(new_source.words, source.words, target.words, related, max_length)
    assert compute_perceptron_features(new_source, source, target, related, max_length)[:, :-1].tolist() == expected


@pytest.mark.parametrize(("shared", "bias"), [(10, 9), (9, 9), (8, 7), (7, 7), (6, 5), (2, 5)])
def test_a_match_uses_the_highest_threshold_that_it_reaches(shared, bias):
    perceptron = Perceptron(1, {tenths / 10: np.array([tenths, 0, 0, 0, 0, 0]) for tenths in (5, 7, 9)})
    keep = predict_keep(perceptron, "a " * shared + "b " * (10 - shared), Match("a " * 10, "x"), [])
    assert keep.tolist() == pytest.approx([1 / (1 + math.exp(-bias))])


def test_an_empty_target_has_no_words():
    assert compute_perceptron_features(NEW_SOURCE, SOURCE, tokenize(""), [], 3).shape == (0, 13)
