"""The three methods that predict a keep probability for each target word of a match."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from matchlight.engine.hints import tuning
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.features import compute_word_features
from matchlight.models.loading import HintModel
from matchlight.models.network import Features, Network, compute_sigmoid
from matchlight.models.perceptron import Perceptron, predict_keep_probabilities
from matchlight.providers.source import RelatedSpans
from matchlight.text.edits import compute_fuzzy_score
from matchlight.text.tokens import Segment


class HintProbabilities(NamedTuple):
    """A hint method's predictions for one match."""

    keep: np.ndarray
    """[target word]: the probability that the word is kept, or NaN where the method makes no prediction."""
    gap: np.ndarray | None = None
    """[target word + 1]: the probability that words are missing at each boundary, including both ends."""


def split_probabilities(logits: np.ndarray, starts: np.ndarray) -> list[HintProbabilities]:
    """Convert `logits` [target word, 3] to probabilities, and split them by match at the row offsets `starts`.

    The columns are keep, gap before and gap after. An inner boundary gets the mean of its two predictions.
    """
    return [
        HintProbabilities(keep, np.concatenate([before[:1], (before[1:] + after[:-1]) / 2, after[-1:]]))
        for keep, before, after in (
            match_probabilities.T for match_probabilities in np.split(compute_sigmoid(logits), starts[1:-1])
        )
    ]


class InitialHints(NamedTuple):
    """The hints for all matches before refinement."""

    probabilities: list[HintProbabilities]
    features: Features | None = None
    """The default network's input, which the refinement network reuses. None for other methods."""


class HintMethod(Protocol):
    """Predicts the keep probabilities of all matches of a comparison."""

    max_length: int
    """The maximum length, in words, of the sub-segments to request from bilingual sources."""

    def __call__(self, comparison: Comparison) -> InitialHints: ...


class DefaultMethod:
    """A dilated convolutional network over the features of each match's target words."""

    max_length = tuning.MAX_SUB_SEGMENT_WORDS

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, comparison: Comparison) -> InitialHints:
        features, targets = compute_word_features(comparison), comparison.match_targets
        return InitialHints(split_probabilities(self.network(features, targets.row_indices), targets.starts), features)


class AlignmentMethod:
    """The 2011 paper's baseline: the fraction of a word's aligned source words that are unchanged."""

    max_length = tuning.MAX_SUB_SEGMENT_WORDS

    def __call__(self, comparison: Comparison) -> InitialHints:
        forward, backward = comparison.alignment.posteriors
        union = (forward > 0.5) | (backward > 0.5)
        with np.errstate(invalid="ignore"):
            keep = (union & comparison.kept_mask.T[:, None]).sum(0) / union.sum(0)
        return InitialHints(
            [
                HintProbabilities(keep[: len(target), match_index])
                for match_index, (_, target) in enumerate(comparison.pairs)
            ]
        )


class PerceptronMethod:
    """The 2011 paper's perceptron over sub-segment pairs from bilingual sources."""

    def __init__(self, perceptron: Perceptron) -> None:
        self.perceptron, self.max_length = perceptron, perceptron.max_length

    def __call__(self, comparison: Comparison) -> InitialHints:
        probabilities, related = [], comparison.related or [[] for _ in comparison.pairs]
        for pair, related_spans, score in zip(comparison.pairs, related, comparison.scores.tolist(), strict=True):
            features = compute_perceptron_features(comparison.new_source, *pair, related_spans, self.max_length)
            probabilities.append(
                HintProbabilities(predict_keep_probabilities(self.perceptron.select_weights(score), features))
            )
        return InitialHints(probabilities)


def compute_perceptron_features(
    source: Segment, match_source: Segment, match_target: Segment, related: Iterable[RelatedSpans], max_length: int
) -> np.ndarray:
    """Return [target word, 4 * `max_length` + 1]: the features of Esplà-Gomis, Sánchez-Martínez and Forcada (2011).

    They are those of section 2.1. For each side and sub-segment length, they give the fraction of the covering
    `related` pairs whose source occurs in `source`, and the fraction whose source does not. The last column is the
    fuzzy-match score.
    """
    source_ngrams = {source.words[start : start + n] for start in range(len(source)) for n in range(1, max_length + 1)}
    # The paper's cover() counts target sub-segments, however many source sub-segments each is related to.
    target_spans: dict[tuple[int, int, bool | None], set[tuple[int, int]]] = defaultdict(set)
    for source_start, source_end, target_start, target_end in related:
        lengths = source_end - source_start, target_end - target_start
        if max(lengths) <= max_length:
            is_positive = match_source.words[source_start:source_end] in source_ngrams
            for side, length in enumerate(lengths):
                target_spans[side, length, is_positive].add((target_start, target_end))
                target_spans[side, length, None].add((target_start, target_end))

    def count_covering_spans(side: int, length: int, is_positive: bool | None) -> list[int]:
        counts = [0] * len(match_target)
        for start, end in target_spans[side, length, is_positive]:
            for index in range(start, end):
                counts[index] += 1
        return counts

    columns = []
    for side in (0, 1):
        numerators, totals = [], [count_covering_spans(side, n, None) for n in range(1, max_length + 1)]
        for is_positive in (True, False):
            numerators += [count_covering_spans(side, n, is_positive) for n in range(1, max_length + 1)]
        denominators = np.array(totals * 2)
        columns.append(
            np.divide(numerators, denominators, out=np.full(denominators.shape, 0.5), where=denominators > 0)
        )
    score = np.full((1, len(match_target)), compute_fuzzy_score(source.words, match_source.words))
    return np.vstack([*columns, score]).T


def create_hint_method(model: HintModel) -> HintMethod:
    """Return the method that runs `model`. A model without weights gives the alignment baseline."""
    if isinstance(model.weights, Network):
        return DefaultMethod(model.weights)
    return PerceptronMethod(model.weights) if model.weights else AlignmentMethod()
