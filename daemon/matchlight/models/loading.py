"""Loads the shipped or user-trained models for hints, suggestions and checks."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from matchlight.core.errors import MatchlightError
from matchlight.models.files import WEIGHTS_DIRECTORY, ModelFile
from matchlight.models.network import Network
from matchlight.models.perceptron import Perceptron

METHODS = ("default", "perceptron", "alignment")

TOKEN_ERROR_OUTPUT, GAP_OUTPUT, SEGMENT_ERROR_OUTPUT = range(3)
"""The output columns of the check model, which are logits for each token.

- `TOKEN_ERROR_OUTPUT`: a target token is wrong, or a source token is not translated.
- `GAP_OUTPUT`: a target token is next to an omission.
- `SEGMENT_ERROR_OUTPUT`: its odds, summed over all tokens, are the odds that the segment has any error.
"""

_SUGGESTION_NETWORKS = ("fragments", "junctions", "ranking", "refinement")


@cache
def load_check_model() -> Network:
    """Return the shipped network that scores each token of a source and its translation."""
    file = ModelFile.read(WEIGHTS_DIRECTORY / "check.json")
    return file.parse_weights(lambda content: Network.from_json(content["check"]))


class HintModel(NamedTuple):
    """One of `METHODS`, with its weights. The alignment method has none."""

    method: str
    weights: Network | Perceptron | None


def load_hint_model(method: str | None = None, path: Path | None = None) -> HintModel:
    """Return the hint model for `method` from the file `path`. Every interface selects its model here.

    `method` defaults to the file's kind, and `path` defaults to the shipped weights.
    """
    if method not in (None, *METHODS):
        raise MatchlightError(f"There is no method {method!r}. The methods are default, perceptron and alignment.")
    if path is None:
        return _load_shipped_hint_model(method or "default")
    if method == "alignment":
        raise MatchlightError("The alignment method uses no trained model.")
    file = ModelFile.read(path)
    if file.kind not in ("default", "perceptron") or method not in (None, file.kind):
        raise MatchlightError(f"{path} is a {file.kind} model, and cannot be used as a {method or 'default'} model.")
    if file.kind == "perceptron":
        return HintModel(file.kind, file.parse_weights(Perceptron.from_json))
    return HintModel(file.kind, file.parse_weights(_parse_user_network))


@cache
def load_hint_network() -> Network:
    return Network.from_json(ModelFile.read(WEIGHTS_DIRECTORY / "hints.json").content["hints"])


@cache
def _load_shipped_hint_model(method: str) -> HintModel:
    if method == "perceptron":
        return HintModel(
            method, ModelFile.read(WEIGHTS_DIRECTORY / "perceptron.json").parse_weights(Perceptron.from_json)
        )
    return HintModel(method, load_hint_network() if method == "default" else None)


def _parse_user_network(content: dict[str, Any]) -> Network:
    # The shipped network uses every available feature.
    network, shipped = Network.from_json(content["hints"]), load_hint_network()
    if not set(network.feature_names) <= set(shipped.feature_names) or network.output_count != shipped.output_count:
        raise ValueError("the network's features or output count do not match those of the hint network")
    return network


@dataclass(frozen=True)
class SuggestionModel:
    """The networks and decoder weights for suggestions. The field names are JSON keys."""

    fragments: Network
    junctions: Network
    ranking: Network
    refinement: Network
    """Refines the hints."""
    search_weights: dict[str, float]
    """The decoder's feature weights by name. The features are defined in `engine/suggest/decode/lattice.py`."""

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        networks = {name: Network.from_json(content[name]) for name in _SUGGESTION_NETWORKS}
        return cls(**networks, search_weights=content["search_weights"])

    def to_json(self) -> dict[str, Any]:
        weights = {name: round(float(weight), 4) for name, weight in self.search_weights.items()}
        return {name: getattr(self, name).to_json() for name in _SUGGESTION_NETWORKS} | {"search_weights": weights}


@cache
def load_suggestion_model() -> SuggestionModel:
    return ModelFile.read(WEIGHTS_DIRECTORY / "suggestion.json").parse_weights(SuggestionModel.from_json)


@cache
def load_shipped_network(name: Literal["merging", "next_word"]) -> Network:
    """Return the shipped network for draft merging or for next-word prediction. Both use the decoder's output."""
    return ModelFile.read(WEIGHTS_DIRECTORY / f"{name}.json").parse_weights(Network.from_json)
