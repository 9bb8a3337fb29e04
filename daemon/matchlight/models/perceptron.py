"""The classifier of Esplà-Gomis, Sánchez-Martínez and Forcada (2011), with weights for each fuzzy-match threshold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from matchlight.models.network import compute_sigmoid

MAX_LENGTHS = range(1, 6)


def is_at_least(score: float, threshold: float) -> bool:
    return score >= threshold - 1e-9  # 1 - 0.3 is less than 0.7 in floating point


@dataclass(frozen=True)
class Perceptron:
    """Logistic classifiers over the features of sub-segments of up to `max_length` words."""

    max_length: int
    weights: Mapping[float, np.ndarray]
    """For each threshold, the bias and then a weight for each feature."""

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        max_length = MAX_LENGTHS[MAX_LENGTHS.index(content["max_length"])]
        weights = {
            float(threshold): np.array([float(weight_by_name[name]) for name in _list_weight_names(max_length)])
            for threshold, weight_by_name in content["weights"].items()
        }
        if not weights or not np.isfinite(list(weights.values())).all():
            raise ValueError("weights must be non-empty and finite")
        return cls(max_length, weights)

    def to_json(self) -> dict[str, Any]:
        names = _list_weight_names(self.max_length)
        weights = {str(key): dict(zip(names, row.round(4).tolist(), strict=True)) for key, row in self.weights.items()}
        return {"max_length": self.max_length, "weights": weights}

    def select_weights(self, score: float) -> np.ndarray:
        """Return the weights of the highest threshold that `score` reaches, or of the lowest if it reaches none."""
        return self.weights[
            max((threshold for threshold in self.weights if is_at_least(score, threshold)), default=min(self.weights))
        ]


def predict_keep_probabilities(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the keep probability of each of `rows`, of shape [word, feature], by the paper's equation 1."""
    return compute_sigmoid(weights[0] + rows @ weights[1:])


def list_feature_names(max_length: int) -> list[str]:
    return [f"{kind}{n}" for kind in ("PS", "NS", "PT", "NT") for n in range(1, max_length + 1)] + ["FMS"]


def _list_weight_names(max_length: int) -> list[str]:
    return ["bias", *list_feature_names(max_length)]
