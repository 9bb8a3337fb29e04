"""Sets the invisible characters of a translation: line breaks and direction marks."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from matchlight.engine.suggest.render.output_tokens import OutputToken, get_whitespace_at
from matchlight.text.punctuation import FULL_WIDTH_MARKS, SENTENCE_TERMINATORS
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import NUMBER, Segment

DIRECTION_MARK = regex.compile(r"\p{Bidi_Control}")
_LEADING_MARKS, _TRAILING_MARKS = regex.compile(r"\p{Bidi_Control}*"), regex.compile(r"(?r)\p{Bidi_Control}*")
_OPENING_CONTROLS = {"\u202c": "\u202a\u202b\u202d\u202e", "\u2069": "\u2066\u2067\u2068"}
"""The embeddings and the isolates, by the character that closes them."""
_LINE_ENDS = SENTENCE_TERMINATORS | {":", "："}


def set_line_breaks(tokens: Sequence[OutputToken], source: Segment, match_source: str) -> None:
    """Break the lines of `tokens` where `source` does so after a sentence, and drop the breaks that it has lost.

    A break in a run stays if `match_source` had none, since the translator chose it.
    """
    if "\n" not in source.text.strip():
        for left, right in pairwise(tokens):
            if "\n" in (right.space_before or "") and (not right.is_from_run or "\n" in match_source.strip()):
                is_unspaced = left.text in FULL_WIDTH_MARKS or all(
                    UNSPACED_CHARACTER.match(token.text) for token in (left, right)
                )
                right.space_before = "" if is_unspaced else " "
        return
    for left, right in pairwise(tokens):
        # Between two codes that are neighbours in the source too, the source decides.
        is_adjacent = left.source_position >= 0 and right.source_position == left.source_position + 1
        space = get_whitespace_at(source, right.source_position) or ""
        if is_adjacent and min(left.kind, right.kind) > NUMBER and "\n" in space + (right.space_before or ""):
            right.space_before = space
    lacking_count = source.text.strip().count("\n") - sum(
        (token.space_before or "").count("\n") for token in tokens[1:]
    )
    for left, right in pairwise(tokens):
        space = get_whitespace_at(source, left.source_position + 1) or ""
        is_lost = "\n" in space and "\n" not in (right.space_before or "")
        if lacking_count > 0 and is_lost and {left.text, source.words[left.source_position]} <= _LINE_ENDS:
            right.space_before = space
            lacking_count -= space.count("\n")


def get_edge_marks(text: str) -> tuple[str, str]:
    """Return the direction marks at the start and at the end of `text`."""
    leading, trailing = (pattern.match(text.strip()) for pattern in (_LEADING_MARKS, _TRAILING_MARKS))
    return leading[0] if leading else "", trailing[0] if trailing else ""


def remove_unpaired_controls(separators: list[str]) -> list[str]:
    """Return `separators` without the embeddings and isolates that are not closed, or not opened, among them."""
    if not DIRECTION_MARK.search("".join(separators)):
        return separators
    characters = [list(separator) for separator in separators]
    for closing, openings in _OPENING_CONTROLS.items():
        stack = []
        for separator in characters:
            for offset, character in enumerate(separator):
                if character and character in openings:
                    stack.append((separator, offset))
                elif character == closing and stack:
                    stack.pop()
                elif character == closing:
                    separator[offset] = ""
        # An embedding that starts the text may run to its end.
        for separator, offset in stack:
            if separator is not characters[0] or closing == "\u2069":
                separator[offset] = ""
    return ["".join(separator) for separator in characters]
