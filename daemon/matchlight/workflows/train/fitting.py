"""Fits a `Network` by backpropagation with Adam."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from matchlight.core.arrays import RaggedArray, concatenate_ranges, mark_run_starts, split_into_blocks
from matchlight.core.errors import MatchlightError
from matchlight.core.progress import ProgressCallback, ignore_progress
from matchlight.models.network import Features, Network, compute_layer_shapes, compute_sigmoid, stack_features
from matchlight.workflows.train import tuning


@dataclass(frozen=True)
class TrainingSet:
    """Sequences of feature rows, with columns named by `inputs`. `labels` (0 to 1) and `weights` are [row, output]."""

    inputs: list[str]
    features: RaggedArray
    labels: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_features(cls, features: Features, lengths: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Self:
        """Split `features` into sequences of `lengths` rows, stored as float16. `weights` broadcast to `labels`."""
        rows = RaggedArray.from_lengths(lengths, np.ascontiguousarray(stack_features(features), np.float16))
        return cls(
            list(features), rows, labels.astype(np.float32), np.broadcast_to(weights, labels.shape).astype(np.float32)
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Concatenate `parts`. Raise `MatchlightError` if there are none."""
        if not parts:
            raise MatchlightError("The memories give too few examples to train on.")
        return cls(
            parts[0].inputs,
            RaggedArray.concatenate([part.features for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def iter_batches(self, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield shuffled batches of whole sequences, as row indices and the sequence index of each row."""
        order = rng.permutation(len(self.features))
        lengths = self.features.lengths[order]
        for start, end in split_into_blocks(lengths, tuning.BATCH_ROWS):
            sequences = order[start:end]
            yield (
                concatenate_ranges(self.features.starts[sequences], lengths[start:end]),
                sequences.repeat(lengths[start:end]),
            )


LossGradient = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Maps logits, each row's sequence index, labels and weights to the loss gradient [row, output]."""


def compute_logistic_gradient(
    logits: np.ndarray, sequences: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    return (compute_sigmoid(logits) - labels) * weights


def compute_softmax_gradient(
    logits: np.ndarray, sequences: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the gradient of a softmax over each sequence's rows and a null class of logit 0.

    The loss is the negative log of the total probability of the labelled rows, or of the null class if there are none.
    """
    groups, exponentials = mark_run_starts(sequences).cumsum() - 1, np.exp(logits[:, 0].clip(-30, 30))
    correct = exponentials * labels[:, 0]
    totals, correct_totals = (np.bincount(groups, values)[groups] for values in (exponentials, correct))
    return (exponentials / (1 + totals) - correct / (correct_totals + 1e-30)).astype(np.float32)[:, None] * weights


def compute_gradients(
    network: Network,
    rows: np.ndarray,
    sequences: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    loss_gradient: LossGradient = compute_logistic_gradient,
) -> list[np.ndarray]:
    """Backpropagate the loss on `rows`. Return the gradient of each layer's matrix and then its bias, in order."""
    trace: list[tuple[np.ndarray, np.ndarray]] = []
    output_gradient = loss_gradient(network.forward(rows, sequences, trace), sequences, labels, weights)
    gradients: list[np.ndarray] = []
    for depth, dilation in reversed(list(enumerate([0, *network.dilations, 0]))):
        inputs, activations = trace[depth]
        is_last = depth == len(trace) - 1
        preactivation_gradient = output_gradient if is_last else output_gradient * (activations > 0)
        gradients[:0] = inputs.T @ preactivation_gradient, preactivation_gradient.sum(0)
        if depth:
            input_gradient = preactivation_gradient @ network.layers[depth][0].T
            if dilation:
                left_gradient, input_gradient, right_gradient = np.split(input_gradient, 3, axis=1)
                same_sequence = (sequences[dilation:] == sequences[:-dilation])[:, None]
                input_gradient[:-dilation] += left_gradient[dilation:] * same_sequence
                input_gradient[dilation:] += right_gradient[:-dilation] * same_sequence
            output_gradient = input_gradient if is_last else output_gradient + input_gradient
    return gradients


def initialize_network(
    inputs: list[str], width: int, dilations: list[int], output_count: int, rng: np.random.Generator
) -> Network:
    shapes = compute_layer_shapes(len(inputs), width, dilations, output_count)
    layers = [(rng.normal(0, 0.7 / np.sqrt(rows), (rows, columns)), np.zeros(columns)) for rows, columns in shapes]
    return Network(inputs, dilations, [(matrix.astype(np.float32), bias.astype(np.float32)) for matrix, bias in layers])


def refit(data: TrainingSet, pretrained: Network, epochs: int, progress: ProgressCallback = ignore_progress) -> Network:
    """Return a copy of `pretrained`, fine-tuned on `data` at a low learning rate."""
    columns = [data.inputs.index(name) for name in pretrained.feature_names]
    data = replace(
        data,
        inputs=pretrained.feature_names,
        features=RaggedArray(data.features.starts, data.features.items[:, columns]),
    )
    network, (mean, deviation) = deepcopy(pretrained), _estimate_input_scaling(data)
    matrix, bias = network.layers[0]
    bias += mean @ matrix
    matrix *= deviation[:, None]
    return _run_adam(network, data, epochs, tuning.REFIT_LEARNING_RATE, tuning.WEIGHT_DECAY, progress)


def _estimate_input_scaling(data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the smoothed standard deviation of each feature, from an evenly spaced sample of rows."""
    items = data.features.items
    sample = items[:: max(len(items) // 100_000, 1)].astype(np.float32)
    return sample.mean(0), sample.std(0) + 0.05


def fit(
    data: TrainingSet,
    config: tuning.NetworkConfig,
    progress: ProgressCallback = ignore_progress,
    loss_gradient: LossGradient = compute_logistic_gradient,
) -> Network:
    """Return a network trained on `data` from a seeded random initialization."""
    network = initialize_network(
        data.inputs, config.width, config.dilations, data.labels.shape[1], np.random.default_rng(0)
    )
    return _run_adam(network, data, config.epochs, tuning.LEARNING_RATE, config.weight_decay, progress, loss_gradient)


def _run_adam(
    network: Network,
    data: TrainingSet,
    epochs: int,
    peak_rate: float,
    weight_decay: float,
    progress: ProgressCallback,
    loss_gradient: LossGradient = compute_logistic_gradient,
) -> Network:
    """Train `network` in place, with linear warm-up and decay, and return it.

    On entry it must expect standardized inputs. On return it takes raw ones.
    """
    rng, items, (mean, deviation) = np.random.default_rng(0), data.features.items, _estimate_input_scaling(data)
    parameters = [parameter for layer in network.layers for parameter in layer]
    first_moments, second_moments = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))

    steps_per_epoch = len(items) // tuning.BATCH_ROWS + 1
    batches = (batch for _ in range(epochs) for batch in data.iter_batches(rng))
    for step, (rows, sequences) in enumerate(batches, 1):
        fraction_done = step / (epochs * steps_per_epoch)
        if step % 50 == 0:
            progress("Fitting", fraction_done)
        inputs = items.take(rows, axis=0).astype(np.float32)
        inputs -= mean
        inputs /= deviation
        gradients = compute_gradients(network, inputs, sequences, data.labels[rows], data.weights[rows], loss_gradient)
        rate = peak_rate * min(fraction_done * 30, 1.001 - fraction_done)
        for parameter, gradient, first_moment, second_moment in zip(
            parameters, gradients, first_moments, second_moments, strict=True
        ):
            first_moment += 0.1 * (gradient - first_moment)
            # The offset keeps a dead unit's moments from decaying into denormal numbers, which are very slow.
            first_moment += 1e-20
            second_moment += max(0.01, 1 / step) * (gradient * gradient + 1e-12 - second_moment)
            parameter *= 1 - rate * weight_decay
            parameter -= rate * first_moment / np.sqrt(second_moment)

    # Fold the scaling of the inputs into the first layer.
    matrix, bias = network.layers[0]
    matrix /= deviation[:, None]
    bias -= mean @ matrix
    return network
