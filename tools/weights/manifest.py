"""The manifest: where each input comes from, and which corpora are made of them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchlight.core.errors import MatchlightError

MANIFEST = Path(__file__).with_name("manifest.toml")


@dataclass(frozen=True)
class Input:
    name: str
    origin: str
    version: str
    makers: str
    licence: str
    sha256: str


@dataclass(frozen=True)
class Package(Input):
    """A Debian package."""

    architecture: str


@dataclass(frozen=True)
class MemoryFile(Input):
    languages: list[str]


@dataclass(frozen=True)
class NeuralModel(Input):
    """An MT model on the Hugging Face hub. The checksum is that of its weights."""

    prompts: dict[str, str]
    """The prefix to prepend to a source, for each language pair that it translates, such as "en-de"."""


@dataclass(frozen=True)
class Manifest:
    memories: list[MemoryFile]
    packages: list[Package]
    """Their message catalogues make one corpus for each of `catalogue_pairs`."""
    catalogue_pairs: list[list[str]]
    sibling_locales: dict[str, str]
    """For a target locale, another of the same language, whose translations serve as drafts."""
    perceptron_corpora: list[str]
    perceptron_programs: list[Package]
    """The MT programs that give the perceptron its evidence. They must be installed."""
    neural_mt: NeuralModel | None
    """Generates real drafts to train the merging network on."""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8"))
            catalogues, perceptron = tables.get("catalogues", {}), tables.get("perceptron", {})
            return cls(
                [MemoryFile(**entry) for entry in tables.get("memories", [])],
                [Package(**entry) for entry in catalogues.get("packages", [])],
                [[source, target] for source, target in catalogues.get("pairs", [])],
                catalogues.get("siblings", {}),
                perceptron.get("corpora", []),
                [Package(**entry) for entry in perceptron.get("programs", [])],
                NeuralModel(**tables["neural_mt"]) if "neural_mt" in tables else None,
            )
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise MatchlightError(f"Cannot use the manifest {path}: {error}") from error
