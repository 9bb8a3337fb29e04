"""Model files: JSON with a format version and a record of the training data."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from matchlight.core.atomic import write_atomically
from matchlight.core.errors import MatchlightError
from matchlight.core.version import __version__

FORMAT = 1
FEATURE_VERSION = 2
"""Increment this when a feature is added, or when the tokens or links that features are computed from change."""
WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")

DataRecord = dict[str, Any]
"""Describes one training corpus, or one input that the corpora were built from. It contains none of their text."""
Weights = TypeVar("Weights")


def save_model(path: Path, kind: str, content: dict[str, Any], data: Sequence[DataRecord]) -> None:
    """Write a model file of `kind` with the weights in `content` and the provenance in `data`."""
    provenance = {"matchlight": __version__, "features": FEATURE_VERSION, "data": list(data)}
    document = {"matchlight_model": FORMAT, "kind": kind, "provenance": provenance, "content": content}
    try:
        write_atomically(path, json.dumps(document, indent=1).encode() + b"\n")
    except OSError as error:
        raise MatchlightError(f"Cannot write the model {path}: {error.strerror}.") from error


@dataclass(frozen=True)
class ModelFile:
    """A model file whose `content` has not been validated yet."""

    path: Path
    kind: str
    content: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        try:
            document = json.loads(path.read_bytes())
            if document["matchlight_model"] > FORMAT:
                raise MatchlightError(f"{path} was made by a newer Matchlight. Upgrade to use it.")
            return cls(path, str(document["kind"]), document["content"])
        except OSError as error:
            raise MatchlightError(f"Cannot read the model {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise MatchlightError(f"{path} is not a Matchlight model. Make one with `matchlight train`.") from error

    def parse_weights(self, from_json: Callable[[dict[str, Any]], Weights]) -> Weights:
        """Return `from_json(self.content)`. Raise `MatchlightError` for content that `from_json` cannot parse."""
        try:
            return from_json(self.content)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise MatchlightError(
                f"The model {self.path} is damaged. Make it again with `matchlight train`."
            ) from error
