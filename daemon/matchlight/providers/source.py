"""The interface of a bilingual source, and its result types."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from matchlight.text.tokens import Segment

SegmentPair = tuple[Segment, Segment]


class RelatedSpans(NamedTuple):
    """A source token span and a target token span that translate each other. Ends are exclusive."""

    source_start: int
    source_end: int
    target_start: int
    target_end: int


class SpanTranslation(NamedTuple):
    """A translation of tokens `start` to `end`. `origin` is "glossary" or the name of a service."""

    start: int
    end: int
    text: str
    origin: str
    has_own_capitals: bool = False
    """Whether the capitals in `text` must stay, as in "I+D" or a name."""


class Source(Protocol):
    """A bilingual source. No method raises: a source that fails reports it in `problems`, and returns partial
    results.
    """

    @property
    def problems(self) -> list[str]: ...

    def find_related_spans(self, pairs: Sequence[SegmentPair], max_length: int) -> list[list[RelatedSpans]]: ...

    def translate_subsegments(self, source: Segment, max_length: int) -> list[SpanTranslation]: ...

    def close(self) -> None: ...
