"""The public input and output types. Their field names are the JSON format, and offsets count code points."""

from dataclasses import dataclass, field
from typing import Literal

Hint = Literal["keep", "change"]
Span = tuple[int, int]
Side = Literal["source", "target"]
FindingKind = Literal[
    "leftover",
    "omitted",
    "added",
    "wrong_word",
    "negation",
    "number",
    "literal",
    "untranslated",
    "glossary",
    "term",
    "misaligned",
]


@dataclass(frozen=True)
class Match:
    """A fuzzy match. `machine` marks unreviewed machine output, which is never green and never reused."""

    source: str
    target: str
    machine: bool = False


@dataclass(frozen=True)
class Draft:
    """A whole translation of the new source by a machine. `origin` is the name of the service."""

    text: str
    origin: str = "draft"


@dataclass
class Word:
    """A word of a match's target. `hint` is None when the word is too doubtful to colour."""

    start: int
    end: int
    keep: float
    hint: Hint | None


@dataclass
class Change:
    """The cause of a run of red words: `was` in the match's source is `now` in the new one. Either may be empty."""

    start: int
    end: int
    was: str
    now: str
    replacements: list[str] = field(default_factory=list)


@dataclass
class MatchAdvice:
    source: str
    target: str
    score: float
    words: list[Word]
    gaps: list[int] = field(default_factory=list)
    unplaced: bool = False
    changes: list[Change] = field(default_factory=list)


@dataclass
class Fragment:
    """A span of a suggestion, the source words that it translates, and the example that supports it.

    `origin` is "match", "memory", "copy" (copied from the source) or the name of a bilingual source.
    """

    start: int
    end: int
    source: str
    origin: str
    example: Match | None = None


@dataclass
class Suggestion:
    """A translation of the new source.

    `match` is the index of the match that was repaired, or None if the text was assembled. `new` holds the spans
    that are not in that match, and `removed` the spans of the match's target that are gone.
    """

    text: str
    confidence: float
    untranslated: list[Span] = field(default_factory=list)
    match: int | None = None
    new: list[Span] = field(default_factory=list)
    removed: list[Span] = field(default_factory=list)
    doubtful: list[Span] = field(default_factory=list)
    fragments: list[Fragment] = field(default_factory=list)


@dataclass
class Phrase:
    """A translation of some words of the new source, to offer while the translator types."""

    source: str
    target: str


@dataclass(frozen=True, kw_only=True)
class Example(Match):
    """A unit of the memory, and where a term stands in each of its texts.

    `file` is None for a commit that is not saved yet. `author` and `date` are of the unit's last change, if the file
    gives them. The date is in ISO 8601 and UTC.
    """

    source_span: Span
    target_span: Span
    file: str | None = None
    author: str | None = None
    date: str | None = None

    def get_phrases(self) -> tuple[str, str]:
        return self.source[slice(*self.source_span)], self.target[slice(*self.target_span)]


@dataclass
class Term:
    """A phrase of the memory, one of its translations, how often they were seen together, and where."""

    source: str
    target: str
    frequency: int
    probability: float
    examples: list[Example]


@dataclass
class Advice:
    """`phrases` (best first) and each change's `replacements` are filled in along with the suggestion."""

    matches: list[MatchAdvice]
    suggestion: Suggestion | None = None
    phrases: list[Phrase] = field(default_factory=list)


@dataclass
class Finding:
    """A suspected error in a finished translation. Words that were omitted are on the source's `side`.

    A replacement is substituted for the target's words, or translates the source's. `confidence` runs from 0 to 1.
    """

    kind: FindingKind
    side: Side
    start: int
    end: int
    message: str
    replacements: list[str] = field(default_factory=list)
    confidence: float = 1.0
