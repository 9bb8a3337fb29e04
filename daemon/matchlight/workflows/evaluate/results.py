"""The results of the experiment, and their tables."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from matchlight.text.languages import LanguagePair
from matchlight.workflows.train.datasets import THRESHOLDS, Example

_Z_99 = 2.576
KEEP, CHANGE, NO_HINT = 1, 0, -1


@dataclass(frozen=True)
class Proportion:
    count: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.count / self.total

    @property
    def margin(self) -> float:
        """Half the 99% confidence interval, in percentage points, by the paper's normal approximation."""
        return _Z_99 * math.sqrt(self.percent * (100 - self.percent) / self.total)

    def __str__(self) -> str:
        return f"{self.percent:.2f} ± {self.margin:.2f}" if self.total else "-"


@dataclass
class Result:
    """One method's results at each threshold. Accuracy is measured on the words that got a hint."""

    method: str
    variant: str
    accuracy: dict[float, Proportion]
    coverage: dict[float, Proportion]

    @property
    def name(self) -> str:
        return f"{self.method}, {self.variant}" if self.variant else self.method


@dataclass
class Sample:
    """A match, with `KEEP`, `CHANGE` or `NO_HINT` for each target word, keyed by method title."""

    example: Example
    hints: dict[str, np.ndarray]


class Table(NamedTuple):
    title: str
    rows: list[list[str]]
    """The first row and the first column are headings."""


@dataclass
class Evaluation:
    """The experiment's results. `matches` and `scored` count the matches found and sampled at each threshold."""

    languages: LanguagePair
    units: dict[str, int]
    """The size of each part: "job", "test", "in domain" and, if there is one, "out of domain"."""
    matches: dict[float, int]
    scored: dict[float, int]
    results: list[Result]
    samples: list[Sample]
    notes: list[str]

    @property
    def summary(self) -> str:
        units = self.units
        other = f", and {units['out of domain']:,} out of domain" if "out of domain" in units else ""
        return (
            f"{units['job']:,} segments were translated from {self.languages.source} to {self.languages.target} "
            f"with a test memory of {units['test']:,} units. "
            f"Training used {units['in domain']:,} other units in domain{other}."
        )

    def build_tables(self) -> list[Table]:
        """Return the tables of match counts, accuracy and coverage."""
        partial_results = [
            result
            for result in self.results
            if any(proportion.count < proportion.total for proportion in result.coverage.values())
        ]
        sizes = [
            _build_row(
                "Matches for each segment", lambda threshold: f"{self.matches[threshold] / self.units['job']:.2f}"
            ),
            _build_row("Matches", lambda threshold: f"{self.matches[threshold]:,}"),
            _build_row("Matches scored", lambda threshold: f"{self.scored[threshold]:,}"),
            _build_row("Words scored", lambda threshold: f"{self.results[0].coverage[threshold].total:,}"),
        ]
        header = _build_row("Threshold", lambda threshold: f"{threshold:.0%}")
        accuracy = [_build_row(result.name, result.accuracy.__getitem__) for result in self.results]
        coverage = [_build_row(result.name, result.coverage.__getitem__) for result in partial_results]
        return [
            Table("Matches that reach each threshold", [header, *sizes]),
            Table("Accuracy: % of hints that are right, with 99% intervals", [header, *accuracy]),
            Table("Coverage: % of words that get a hint (100 for the other methods)", [header, *coverage]),
        ]


def _build_row(name: str, get_cell: Callable[[float], object]) -> list[str]:
    return [name, *(str(get_cell(threshold)) for threshold in THRESHOLDS)]
