"""The result type of the verifier."""

from typing import Literal, NamedTuple

from matchlight.advice import Side

FaultKind = Literal["number", "code", "literal", "structure", "negation", "modal", "term", "forbidden", "difference"]
"""A `code` is a tag or a placeholder, and a `literal` is a URL, a path or similar. A `modal` says "need not" for
"must not", or the reverse. A `difference` is an edit between a match's source and the new source that has no effect in
the target.
"""


class Fault(NamedTuple):
    """A token span that is wrong (on the target side) or missing from the target (on the source side)."""

    kind: FaultKind
    side: Side
    start: int
    end: int
    expected: str = ""
    """The correct text, if known: the source's number or code, or the glossary's term."""
