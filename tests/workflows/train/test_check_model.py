import random

import numpy as np
import pytest
from tests.memories import create_example_memory, load_example_units

from matchlight.models.loading import GAP_OUTPUT, SEGMENT_ERROR_OUTPUT, TOKEN_ERROR_OUTPUT, load_check_model
from matchlight.qa.check.features import compute_token_features
from matchlight.qa.check.pair import AlignedPair, SourceContext
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.languages import LanguagePair
from matchlight.workflows.train import tuning
from matchlight.workflows.train.check_model import (
    ErrorInjector,
    build_check_example,
    compute_check_gradient,
    create_check_tasks,
)

SPANISH = LanguagePair("es", "en")
SOURCE, TARGET = "No revise el freno trasero antes de cada trayecto.", "Do not check the rear brake before each ride."


def align_pair(source, target):
    context = SourceContext(source, create_example_memory().snapshot)
    return AlignedPair(context, target, Verifier(SPANISH, context.snapshot))


def inject_errors(kind, source=SOURCE, target=TARGET):
    injector = ErrorInjector(
        align_pair(source, target), SPANISH, [unit[1] for unit in load_example_units()], random.Random(0)
    )
    return [error for _ in range(40) if (error := injector.inject(kind))]


@pytest.mark.parametrize("kind", tuning.ERROR_RATES)
def test_an_injected_error_changes_only_its_span(kind):
    source, target = (SOURCE[3:], TARGET[7:]) if kind == "negation_gained" else (SOURCE, TARGET)
    errors = inject_errors(kind, source, target)
    assert errors
    for error in errors:
        assert error.target != target
        assert target.startswith(error.target[: error.start].strip()) and target.endswith(
            error.target[error.end :].strip()
        )


def test_a_leftover_comes_from_a_match_and_labels_both_sides():
    error = next(error for error in inject_errors("leftover") if "front" in error.target)
    pair = align_pair(SOURCE, error.target)
    words = np.array(pair.source.words + pair.target.words)
    assert list(words[build_check_example(pair, error).labels[:, TOKEN_ERROR_OUTPUT] > 0]) == ["trasero", "front"]


def test_a_lost_negation_labels_the_words_adjacent_to_its_gap():
    error = inject_errors("negation_lost")[0]
    pair = align_pair(SOURCE, error.target)
    words, labels = np.array(pair.source.words + pair.target.words), build_check_example(pair, error).labels
    assert list(words[labels[:, GAP_OUTPUT] > 0]) == ["do", "check"]
    assert list(words[labels[:, SEGMENT_ERROR_OUTPUT] > 0]) == ["no", "do", "check"]


@pytest.mark.slow
def test_no_task_has_its_own_source_in_its_memory():
    tasks = create_check_tasks(load_example_units(), 20, SPANISH)
    assert len(tasks) > 20
    assert all(task.snapshot.exclude_source(task.source).unit_count == task.snapshot.unit_count for task in tasks)


def test_the_segment_error_gradient_agrees_with_finite_differences():
    logits, sequences = np.random.default_rng(0).normal(size=(7, 3)), np.array([5, 5, 5, 2, 2, 2, 2])
    labels = np.zeros((7, 3))
    labels[4:6, SEGMENT_ERROR_OUTPUT] = 1

    def compute_loss(column):
        exponentials = np.exp(column)
        return np.log(1 + exponentials[:3].sum()) + np.log(1 + exponentials[3:].sum()) - np.log(exponentials[4:6].sum())

    expected = [
        (compute_loss(logits[:, SEGMENT_ERROR_OUTPUT] + step) - compute_loss(logits[:, SEGMENT_ERROR_OUTPUT] - step))
        / 2e-5
        for step in 1e-5 * np.eye(7)
    ]
    assert compute_check_gradient(logits, sequences, labels, np.ones((7, 3)))[:, SEGMENT_ERROR_OUTPUT] == pytest.approx(
        expected, abs=1e-6
    )


def test_the_shipped_model_reads_every_feature():
    assert list(compute_token_features(align_pair(SOURCE, TARGET))) == load_check_model().feature_names
