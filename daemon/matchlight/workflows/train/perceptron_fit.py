"""Trains the perceptron as in section 3.2 of the 2011 paper."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.engine.hints.methods import compute_perceptron_features
from matchlight.memory.memory import Memory
from matchlight.memory.units import Unit
from matchlight.models.network import compute_sigmoid
from matchlight.models.perceptron import Perceptron
from matchlight.providers.evidence import Evidence
from matchlight.text.tokens import tokenize
from matchlight.workflows.train.datasets import THRESHOLDS, Example, find_examples

_STEP_COUNT = 1500
_LEARNING_RATE = 1.0
_MOMENTUM = 0.95
_BATCH_SIZE = 200

TrainingTable = dict[float, tuple[np.ndarray, np.ndarray]]
"""For each threshold that has examples: features [word, feature], and whether each word was kept."""


@contextmanager
def raise_on_provider_failure(evidence: Evidence) -> Iterator[None]:
    """Raise `MatchlightError` if `evidence` gains a problem, because results from partial evidence would mislead."""
    known_problems = evidence.problems
    yield
    if new_problems := [problem for problem in evidence.problems if problem not in known_problems]:
        raise MatchlightError(" ".join(new_problems))


def compute_example_features(
    examples: Sequence[Example], evidence: Evidence, max_length: int, progress: ProgressCallback = ignore_progress
) -> dict[Example, np.ndarray]:
    """Return the perceptron's features [target word, feature] for each of `examples`."""
    features = {}
    for start in range(0, len(examples), _BATCH_SIZE):
        batch = examples[start : start + _BATCH_SIZE]
        pairs = [(tokenize(example.match.source), tokenize(example.match.target)) for example in batch]
        with raise_on_provider_failure(evidence):
            related_spans = evidence.find_related_spans(pairs, max_length)
        for example, pair, related in zip(batch, pairs, related_spans, strict=True):
            features[example] = compute_perceptron_features(tokenize(example.source), *pair, related, max_length)
        progress("Relating sub-segments", len(features) / len(examples))
    return features


def build_leave_one_out_table(
    units: Sequence[Unit],
    memory: Memory,
    evidence: Evidence,
    max_length: int,
    sample: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> TrainingTable:
    """Return the training table from matching each of `units` against the rest of `memory`, which contains them."""
    examples = find_examples(units, memory, leave_out=True, sample=sample, progress=progress)
    features = compute_example_features(examples.list_distinct(), evidence, max_length, progress)
    return {
        threshold: _concatenate_examples((features[example], example.kept_mask) for example in threshold_examples)
        for threshold, threshold_examples in examples.by_threshold.items()
        if threshold_examples
    }


def fit_perceptron(
    tables: Sequence[TrainingTable], max_length: int, progress: ProgressCallback = ignore_progress
) -> Perceptron:
    """Fit one weight vector for each threshold. Raise `MatchlightError` if `tables` have no examples."""
    weights = {}
    for done_count, threshold in enumerate(THRESHOLDS, 1):
        if parts := [table[threshold] for table in tables if threshold in table]:
            weights[threshold] = run_gradient_descent(*_concatenate_examples(parts))
        progress("Fitting the perceptron", done_count / len(THRESHOLDS))
    if not weights:
        raise MatchlightError("No two units of the memory are 50% alike, so there is nothing to learn from.")
    return Perceptron(max_length, weights)


def fit_score_baseline(table: TrainingTable) -> Mapping[float, np.ndarray]:
    """Return the weights of the paper's naive baseline, whose only feature is the fuzzy-match score."""
    return {threshold: run_gradient_descent(rows[:, -1:], kept_mask) for threshold, (rows, kept_mask) in table.items()}


def run_gradient_descent(rows: np.ndarray, kept_mask: np.ndarray) -> np.ndarray:
    """Return the bias and weights that minimize the quadratic loss of equation 3, by descent with momentum."""
    # Most words share their features with others, so each distinct row is computed once.
    distinct, counts = np.unique(np.column_stack([rows, kept_mask]), axis=0, return_counts=True)
    labels, frequencies = distinct[:, -1], counts / len(rows)
    # Standardized features can share one learning rate.
    mean, deviation = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.05)
    inputs = np.column_stack([np.ones(len(distinct)), (distinct[:, :-1] - mean) / deviation])
    weights, velocity = np.zeros(inputs.shape[1]), np.zeros(inputs.shape[1])
    for _ in range(_STEP_COUNT):
        probabilities = compute_sigmoid(inputs @ weights)
        gradient = (frequencies * (probabilities - labels) * probabilities * (1 - probabilities)) @ inputs
        velocity = _MOMENTUM * velocity - _LEARNING_RATE * gradient
        weights += velocity
    unscaled = weights[1:] / deviation
    return np.concatenate([[weights[0] - unscaled @ mean], unscaled])


def _concatenate_examples(parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    rows, kept_mask = zip(*parts, strict=True)
    return np.concatenate(rows), np.concatenate(kept_mask)
