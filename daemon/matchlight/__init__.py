"""Matchlight: which words of a fuzzy match to keep, and what to write instead."""

from typing import TYPE_CHECKING, Any

from matchlight.advice import Advice, Draft, Finding, Match, MatchAdvice, Suggestion, Word
from matchlight.core.errors import MatchlightError
from matchlight.core.version import __version__

if TYPE_CHECKING:
    from matchlight.api.advisor import Advisor

__all__ = [
    "Advice",
    "Advisor",
    "Draft",
    "Finding",
    "Match",
    "MatchAdvice",
    "MatchlightError",
    "Suggestion",
    "Word",
    "__version__",
]


def __getattr__(name: str) -> Any:
    # The engine loads on first use, so `--help` is quick and an idle daemon small.
    if name == "Advisor":
        from matchlight.api.advisor import Advisor

        return Advisor
    raise AttributeError(name)
