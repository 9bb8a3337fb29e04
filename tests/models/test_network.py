import numpy as np
import pytest

from matchlight.models.network import Network, compute_sigmoid
from matchlight.workflows.train.fitting import TrainingSet, compute_gradients, fit, initialize_network
from matchlight.workflows.train.tuning import NetworkConfig


def test_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    network = initialize_network(list("abc"), 5, [1, 0, 2], 2, rng)
    rows, sequence_ids = rng.normal(size=(9, 3)).astype(np.float32), np.array([0, 0, 0, 0, 1, 1, 1, 1, 2])
    labels, weights = rng.random((2, 9, 2))

    def compute_loss():
        logits = network.forward(rows, sequence_ids).astype(float)
        return ((np.logaddexp(0, logits) - labels * logits) * weights).sum()

    parameters = [parameter for layer in network.layers for parameter in layer]
    for parameter, gradient in zip(
        parameters, compute_gradients(network, rows, sequence_ids, labels, weights), strict=True
    ):
        step = (1e-4 * rng.normal(size=parameter.shape)).astype(np.float32)
        previous_loss = compute_loss()
        parameter += step
        assert compute_loss() - previous_loss == pytest.approx((gradient * step).sum(), abs=5e-6)
        parameter -= step


def test_a_network_learns_from_a_neighbour_but_not_across_sequences():
    signal = np.random.default_rng(0).integers(0, 2, (3000, 4))
    labels = np.pad(signal, ((0, 0), (1, 0)))[:, :-1].reshape(-1, 1)
    data = TrainingSet.from_features({"signal": signal.ravel()}, np.full(3000, 4), labels, np.ones(1))
    network = Network.from_json(fit(data, NetworkConfig(8, [1], epochs=20)).to_json())
    probabilities = compute_sigmoid(network({"signal": np.array([1, 0, 1, 0, 1, 1])}, np.array([0, 0, 0, 1, 1, 1])))
    assert probabilities.ravel().round().tolist() == [0, 1, 0, 0, 0, 1]
