"""The records that the engine's stages pass on: a request, its matches, its parts and the advice on each part."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from matchlight.advice import Draft, Match, MatchAdvice, Phrase, Suggestion
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.tokens import tokenize

Stage = Literal["colours", "suggestion", "all"]
"""Where a pass stops: at the initial colours, at the suggestion, or after refined colours, replacements and phrases."""

TrustStatus = Literal[
    "trusted", "machine", "fuzzy", "foreign", "excluded", "untranslated", "misaligned", "stale", "empty"
]
"""Why a match may not be green or reused, unless it is "trusted".

- machine: unreviewed machine output.
- fuzzy: a PO entry that is marked for review.
- foreign: its target is in another language.
- excluded: its file marks it as no finished translation, which OmegaT does not report.
- untranslated: its target is still in the source language.
- misaligned: its target translates another source.
- stale: its target still has the numbers or the negation of the unit that it was copied from.
- empty: one side has no tokens.
"""


@dataclass(frozen=True)
class RequestMatch:
    """A match inside the engine. Results refer to it by `id`, so a stage may filter and reorder matches freely."""

    source: str
    target: str
    status: TrustStatus = "trusted"
    id: int = 0
    """Its index in the request, which `Suggestion.match` reports. Passages are numbered within their plan."""

    @classmethod
    def from_match(cls, match: "Match | RequestMatch", match_id: int = 0) -> Self:
        if isinstance(match, RequestMatch):
            return cls(match.source, match.target, match.status, match_id)
        return cls(match.source, match.target, "machine" if match.machine else "trusted", match_id)

    @property
    def is_trusted(self) -> bool:
        return self.status == "trusted"

    def to_match(self) -> Match:
        return Match(self.source, self.target, not self.is_trusted)

    def is_exact(self, source: str) -> bool:
        """Return whether this is a trusted translation of `source` itself, ignoring case and spacing."""
        return self.is_trusted and tokenize(self.source).words == tokenize(source).words


@dataclass(frozen=True, eq=False)
class RequestContext:
    """All that is known about one request before it is planned."""

    source: str
    matches: Sequence[RequestMatch]
    """Those that are evidence, screened, in the caller's order."""
    drafts: Sequence[Draft]
    verifier: Verifier
    """It holds the request's languages, glossaries and snapshot of the memory."""

    @property
    def snapshot(self) -> Snapshot:
        return self.verifier.snapshot

    @property
    def comparable_matches(self) -> list[RequestMatch]:
        return [match for match in self.matches if match.status != "empty"]


@dataclass(frozen=True, eq=False)
class Part:
    """A span of the source that is analyzed and decoded as one: a whole short segment, or a sentence of a long one."""

    span: range
    """Token indices in the request's source."""
    source: str
    matches: Sequence[RequestMatch]
    """Screened, and none is empty."""
    drafts: Sequence[Draft]
    snapshot: Snapshot
    stage: Stage
    allows_patching: bool = False
    """Whether a match with untranslated words in it is acceptable when no hypothesis passes the verifier."""


@dataclass
class PartAdvice:
    """The advice on one part, or on all of a plan's parts together."""

    colours: dict[int, MatchAdvice] = field(default_factory=dict)
    """By match id."""
    suggestion: Suggestion | None = None
    phrases: list[Phrase] = field(default_factory=list)
