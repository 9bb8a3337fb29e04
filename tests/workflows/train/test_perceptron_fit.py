import numpy as np
import pytest
from tests.workflows.train.toy_memory import generate_toy_units, write_glossary

from matchlight.api.settings import load_settings
from matchlight.core.errors import MatchlightError
from matchlight.memory.memory import Memory
from matchlight.models.perceptron import predict_keep_probabilities
from matchlight.providers.evidence import open_evidence
from matchlight.text.languages import LanguagePair
from matchlight.workflows.train.perceptron_fit import build_leave_one_out_table, fit_perceptron, run_gradient_descent


def test_descent_reaches_the_minimum_of_the_quadratic_loss():
    rng = np.random.default_rng(0)
    rows = rng.random((2000, 3))
    # Some labels are flipped, so that the minimum of the logistic loss lies elsewhere.
    kept_mask = (rng.random(2000) < predict_keep_probabilities(np.array([-1, 8, -6, 0]), rows)) ^ (
        rng.random(2000) < 0.1
    )
    weights = run_gradient_descent(rows, kept_mask)

    def compute_loss(weights):
        return ((predict_keep_probabilities(weights, rows) - kept_mask) ** 2).sum() / 2

    assert all(compute_loss(weights) < compute_loss(weights + step) for step in [*np.eye(4) / 20, *-np.eye(4) / 20])


@pytest.mark.slow
@pytest.mark.parametrize("max_length", [1, 5])
def test_positive_evidence_is_learned_to_mean_keep_at_every_threshold(tmp_path, max_length):
    units = generate_toy_units(100)
    evidence = open_evidence(
        LanguagePair("es", "en"), load_settings(), glossaries=[write_glossary(tmp_path / "terms.txt")]
    )
    perceptron = fit_perceptron(
        [build_leave_one_out_table(units, Memory.learn(units), evidence, max_length)], max_length
    )
    assert list(perceptron.weights) == [0.5, 0.6, 0.7, 0.8, 0.9]
    for weights in perceptron.weights.values():
        assert len(weights) == 4 * max_length + 2
        assert weights[1] > 0 > weights[1 + max_length]


def test_training_stops_if_a_provider_fails():
    units = generate_toy_units(20)
    with pytest.raises(MatchlightError, match="no language pair|not installed"):
        build_leave_one_out_table(
            units, Memory.learn(units), open_evidence(LanguagePair("fi", "zu"), load_settings(), mt=["apertium"]), 3
        )
