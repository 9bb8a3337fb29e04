"""A small residual network in numpy. Rows are words or candidates, and a block may be a dilated convolution."""

import base64
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

Features = dict[str, np.ndarray]
"""Feature columns of equal length, by name."""
_BLOCK_ROWS = 2048


def stack_features(features: Features) -> np.ndarray:
    """Return `features` as a float32 matrix of shape [row, feature]."""
    return np.array(list(features.values()), np.float32).T


def scale_count(count: np.ndarray | float) -> np.ndarray:
    """Return `count` on a logarithmic scale, from 0 to about 3."""
    return np.log1p(count) / 4


def compute_sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def compute_softmax_with_null(logits: np.ndarray) -> np.ndarray:
    """Return the softmax of `logits` with an implicit null class of logit 0, omitted from the result."""
    return np.exp(logits - np.logaddexp.reduce(logits, initial=0))


def concatenate_neighbours(rows: np.ndarray, dilation: int, sequence_ids: np.ndarray | None) -> np.ndarray:
    """Concatenate each row with the rows `dilation` before and after it, giving shape [row, 3 * width].

    A neighbour with another ID in `sequence_ids` is replaced by zeros. `rows` is returned unchanged if `dilation` is 0
    or `sequence_ids` is None.
    """
    if not dilation or sequence_ids is None:
        return rows
    width = rows.shape[1]
    same_sequence = (sequence_ids[dilation:] == sequence_ids[:-dilation])[:, None]
    context = np.zeros((len(rows), 3 * width), np.float32)
    np.copyto(context[dilation:, :width], rows[:-dilation], where=same_sequence)
    context[:, width : 2 * width] = rows
    np.copyto(context[:-dilation, 2 * width :], rows[dilation:], where=same_sequence)
    return context


@dataclass(frozen=True)
class Network:
    """An input layer, a residual block for each of `dilations`, and an output layer. A layer is a matrix and a bias."""

    feature_names: list[str]
    dilations: list[int]
    layers: list[tuple[np.ndarray, np.ndarray]]

    @property
    def output_count(self) -> int:
        return len(self.layers[-1][1])

    def __call__(self, features: Features, sequence_ids: np.ndarray | None = None) -> np.ndarray:
        """Return the logits, with shape [row, output]. Features that are not in `feature_names` are ignored."""
        columns = [features[name] for name in self.feature_names]
        if sequence_ids is not None or len(columns[0]) <= _BLOCK_ROWS:
            return self.forward(np.array(columns, np.float32).T, sequence_ids)
        # Small blocks fit in the CPU cache and keep the heap from growing.
        blocks = (slice(start, start + _BLOCK_ROWS) for start in range(0, len(columns[0]), _BLOCK_ROWS))
        matrices = (np.array([column[block] for column in columns], np.float32).T for block in blocks)
        return np.concatenate([self.forward(rows, None) for rows in matrices])

    def forward(
        self,
        rows: np.ndarray,
        sequence_ids: np.ndarray | None,
        trace: list[tuple[np.ndarray, np.ndarray]] | None = None,
    ) -> np.ndarray:
        """Return the logits for `rows`, of shape [row, feature]. For training, `trace` collects each layer's input and
        output.
        """
        state = rows
        for depth, ((matrix, bias), dilation) in enumerate(zip(self.layers, [0, *self.dilations, 0], strict=True)):
            layer_input = concatenate_neighbours(state, dilation, sequence_ids)
            layer_output = layer_input @ matrix
            layer_output += bias
            is_last = depth == len(self.layers) - 1
            if not is_last:
                np.maximum(layer_output, 0, out=layer_output)
            if trace is not None:
                trace.append((layer_input, layer_output))
            state = layer_output if depth == 0 or is_last else state + layer_output
        return state

    def to_json(self) -> dict[str, Any]:
        layers = [
            {
                "outputs": len(bias),
                "float16": base64.b64encode(np.vstack([matrix, bias]).astype("<f2").tobytes()).decode(),
            }
            for matrix, bias in self.layers
        ]
        return {"inputs": " ".join(self.feature_names), "reaches": self.dilations, "layers": layers}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        """Parse the output of `to_json`. Raise `ValueError` for inconsistent shapes, invalid dilations or non-finite
        weights.
        """
        stacks = [
            np.frombuffer(base64.b64decode(layer["float16"]), "<f2").reshape(-1, layer["outputs"]).astype(np.float32)
            for layer in content["layers"]
        ]
        network = cls(content["inputs"].split(), content["reaches"], [(stack[:-1], stack[-1]) for stack in stacks])
        expected_shapes = compute_layer_shapes(
            len(network.feature_names), stacks[0].shape[1], network.dilations, network.output_count
        )
        if [matrix.shape for matrix, _ in network.layers] != expected_shapes:
            raise ValueError(f"the layer shapes must be {expected_shapes}")
        if not all(isinstance(dilation, int) and dilation >= 0 for dilation in network.dilations):
            raise ValueError(f"dilations must be non-negative integers, got {network.dilations}")
        if not all(np.isfinite(stack).all() for stack in stacks):
            raise ValueError("a weight is not finite")
        return network


def compute_layer_shapes(
    input_count: int, width: int, dilations: list[int], output_count: int
) -> list[tuple[int, int]]:
    """Return the shape of each layer's weight matrix, for a network with `width` hidden units."""
    return [
        (input_count, width),
        *((width * (3 if dilation else 1), width) for dilation in dilations),
        (width, output_count),
    ]
