"""Chooses the whitespace between tokens from different fragments."""

from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.render.layout import DIRECTION_MARK
from matchlight.engine.suggest.render.output_tokens import OutputToken, get_whitespace_at
from matchlight.memory.counts import COUNT, FINAL_COUNT, INITIAL_COUNT, SPACE_AFTER, SPACE_BEFORE
from matchlight.text.code_identity import is_delimiter, needs_outer_space
from matchlight.text.punctuation import FULL_WIDTH_MARKS, SENTENCE_TERMINATORS
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import CLOSING_TAG, LONE_TAG, MARK, NUMBER, OPENING_TAG, PLACEHOLDER, WORD, Segment

_CONNECTORS = frozenset("./\\@")
_QUOTES = frozenset("\"'“”„‘’«»")
_DASHES = frozenset("-–—")


def is_spacing_stale(token: OutputToken, side: int, source: Segment, old_source: Segment, old_position: int) -> bool:
    """Return whether the space before (`side` 0) or after (1) a code in its example may not suit `source`.

    That is so if the code at `old_position` of the example's source was spaced otherwise, or had another syntax.
    """
    if token.kind <= NUMBER or token.source_position < 0:
        return False
    if is_delimiter(token.text, token.kind) != is_delimiter(old_source.words[old_position], token.kind):
        return True
    old_space = get_whitespace_at(old_source, old_position + side)
    space = get_whitespace_at(source, token.source_position + side)
    return token.kind != PLACEHOLDER and None not in (old_space, space) and bool(old_space) != bool(space)


def _choose_delimiter_separator(left: OutputToken, right: OutputToken, source_spaces: list[str | None]) -> str | None:
    """Return the separator that the syntax of a delimiter such as "**" requires, or None if there is none."""
    for token, inner_kind, space in ((left, OPENING_TAG, source_spaces[0]), (right, CLOSING_TAG, source_spaces[1])):
        if token.kind == inner_kind and is_delimiter(token.text, token.kind) and token.source_position >= 0:
            return " " if space else ""
    for token, other, space, other_space in (
        (left, right, source_spaces[0], right.space_before),
        (right, left, source_spaces[1], left.space_after),
    ):
        if is_delimiter(token.text, token.kind) and other.kind in (WORD, NUMBER) and needs_outer_space(token.text):
            # reStructuredText needs a space even in Japanese. Emphasis may be Markdown, which does not.
            is_attached = space == "" or token.is_from_run and other.is_from_run and other_space == ""
            return "" if "*" in token.text and is_attached and not other.text.isascii() else " "
    return None


def choose_separator(left: OutputToken, right: OutputToken, source: Segment) -> str:
    """Return the whitespace, possibly empty, to write between `left` and `right` in a translation of `source`."""
    source_spaces = [
        get_whitespace_at(source, left.source_position + 1),
        get_whitespace_at(source, right.source_position),
    ]
    is_adjacent = left.source_position >= 0 and right.source_position == left.source_position + 1
    if (separator := _choose_delimiter_separator(left, right, source_spaces)) is not None and not (
        is_adjacent and left.is_copy and right.is_copy
    ):
        return separator
    # A direction mark belongs to its position in the match, whatever word now stands beside it.
    for token, space in ((right, right.space_before), (left, left.space_after)):
        if token.is_from_run and space and DIRECTION_MARK.search(space):
            return space
    if is_adjacent and left.is_copy and right.is_copy and not _is_known_mark(left) and not _is_known_mark(right):
        return source_spaces[0] or ""
    # A literal that is spaced in the source stays spaced, whatever marks it starts or ends with.
    for token, space, other in ((left, source_spaces[0], right), (right, source_spaces[1], left)):
        if (
            token.is_literal
            and space
            and (other.kind == WORD or is_adjacent)
            and not UNSPACED_CHARACTER.match(other.text)
        ):
            return space
    # A bullet or heading marker is spaced as in the source.
    if left.kind == MARK and left.source_position == 0 and left.text == source.get_token(0) and source_spaces[0]:
        return source_spaces[0]
    # A spaced dash is not a hyphen, however the memory spaces that character.
    for token in (left, right):
        if (
            token.text == "-"
            and token.source_position >= 0
            and source.words[token.source_position] in _DASHES
            and all(get_whitespace_at(source, token.source_position + side) != "" for side in (0, 1))
        ):
            return "" if UNSPACED_CHARACTER.match(left.text) or UNSPACED_CHARACTER.match(right.text) else " "
    # Escaped line breaks and tabs, and the braces of a message format, are spaced as in the source.
    if (
        left.source_position >= 0
        and (left.text.endswith("{") or left.text in ("\\n", "\\t"))
        and source_spaces[0] is not None
    ):
        return source_spaces[0]
    if (
        right.source_position >= 0
        and (right.text in ("}", "\\n", "\\t") or right.text[-1] == "{" and right.kind == PLACEHOLDER)
        and source_spaces[1] is not None
    ):
        return source_spaces[1]
    # A quote that closes in both the source and its example is spaced from the next word, and likewise one that opens.
    for mark, inner_space, space, other in (
        (left, left.space_before, source_spaces[0], right),
        (right, right.space_after, source_spaces[1], left),
    ):
        is_quote = mark.text == '"' and mark.source_position >= 0 and source.words[mark.source_position] in _QUOTES
        is_word = other.kind == WORD and not UNSPACED_CHARACTER.match(other.text)
        source_inner_space = get_whitespace_at(source, mark.source_position + (mark is right))
        if is_quote and is_word and space and inner_space == source_inner_space == "":
            return " "
    probabilities = [
        _estimate_space_probability(left, left.space_after, source_spaces[0], SPACE_AFTER, FINAL_COUNT),
        _estimate_space_probability(right, right.space_before, source_spaces[1], SPACE_BEFORE, INITIAL_COUNT),
    ]
    # A mark from the match keeps its spacing next to a new word, as a French "?" does.
    for mark, space, other in ((right, right.space_before, left), (left, left.space_after, right)):
        is_word = other.kind in (WORD, NUMBER, PLACEHOLDER) and not UNSPACED_CHARACTER.match(other.text)
        if mark.is_from_run and mark.kind == MARK and space and is_word:
            return space
    has_connector = left.text in _CONNECTORS or right.text in _CONNECTORS
    is_attached_in_source = is_adjacent and MARK in (left.kind, right.kind) and not source_spaces[0]
    if is_attached_in_source and source.get_token(left.source_position) in FULL_WIDTH_MARKS:
        is_attached_in_source = False  # such a mark includes its space
    if (
        min(probabilities) < tuning.SPACE_THRESHOLD
        or is_attached_in_source
        and (min(probabilities) < tuning.SPACE_OVERRIDE_THRESHOLD or has_connector)
    ):
        return ""
    # A mark's own whitespace is reused, which preserves a no-break space.
    mark_spaces = (
        space for token, space in ((right, right.space_before), (left, left.space_after)) if token.kind == MARK
    )
    return next(mark_spaces, None) or " "


def _estimate_space_probability(
    token: OutputToken, example_space: str | None, source_space: str | None, space_column: int, edge_column: int
) -> float:
    """Return the probability of a space on one side of `token`.

    `space_column` and `edge_column` select that side's columns of `token.counts`: its occurrences with a space, and at
    the edge of a segment.
    """
    if token.kind in (OPENING_TAG, CLOSING_TAG, LONE_TAG):
        is_outer_side = (token.kind == OPENING_TAG) == (space_column == SPACE_BEFORE) or token.kind == LONE_TAG
        return float(is_outer_side if source_space is None else bool(source_space))
    if token.kind != MARK or token.text == "%" and token.is_copy and example_space and source_space:
        return float(not UNSPACED_CHARACTER.match(token.text))
    observed_space = source_space if token.is_copy else example_space
    if observed_space is None and space_column == SPACE_AFTER and token.text in SENTENCE_TERMINATORS - FULL_WIDTH_MARKS:
        return 1
    space_rate = (token.counts[space_column] + 0.5 * bool(observed_space)) / (
        token.counts[COUNT] - token.counts[edge_column] + 0.5
    )
    # For a mark that is spaced both ways, such as a straight quote, its own example decides.
    if observed_space is None or not tuning.AMBIGUOUS_SPACING_RANGE[0] < space_rate < tuning.AMBIGUOUS_SPACING_RANGE[1]:
        return space_rate
    return tuning.SPACED_EXAMPLE_PROBABILITY if observed_space else tuning.UNSPACED_EXAMPLE_PROBABILITY


def _is_known_mark(token: OutputToken) -> bool:
    return token.kind == MARK and token.counts[COUNT] >= tuning.MIN_KNOWN_MARK_COUNT
