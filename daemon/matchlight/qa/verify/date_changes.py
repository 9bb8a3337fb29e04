"""Rewrites a date that one text of a match has as one token ("03.05.2026") and the other in parts ("3 May 2026")."""

from collections.abc import Sequence
from decimal import Decimal

from matchlight.text.mention_writer import format_like
from matchlight.text.mentions import Mention
from matchlight.text.tokens import Segment
from matchlight.text.values import Date, convert_digit_script, parse_value

_Fields = dict[str, int]
"""The year, the month and the day, by "y", "m" and "d"."""


def read_date_fields(mentions: Sequence[Mention], segment: Segment, language: str) -> _Fields | None:
    """Return the date that `mentions` form, or None unless its order is certain and its year has four digits."""
    if len(mentions) == 1:
        date = parse_value(segment.get_token(mentions[0].start), language)
        fields = (
            dict(zip(date.order, map(int, date.parts), strict=True)) if isinstance(date, Date) and date.order else {}
        )
    else:
        fields = {_get_field(mention): int(mention.value or 0) for mention in mentions}
    return fields if len(fields) == 3 and fields["y"] >= 1000 else None


def _get_field(mention: Mention) -> str:
    return "m" if mention.domain == "month" else "y" if (mention.value or 0) >= 1000 else "d"


def format_date_like(fields: _Fields, mentions: Sequence[Mention], segment: Segment, language: str) -> str | None:
    """Return the tokens from the first of `mentions` to the last, with the date `fields` in the place of theirs."""
    if len(mentions) == 1:
        token = segment.get_token(mentions[0].start)
        date = parse_value(token, language)
        if not isinstance(date, Date) or not date.order:
            return None
        width = 1 if any(len(part) == 1 for part in date.parts) else 2
        return convert_digit_script(token, date.separator.join(f"{fields[field]:0{width}}" for field in date.order))
    text, offset = "", segment.spans[mentions[0].start][0]
    for mention in mentions:
        start, end = mention.span
        if not (part := format_like(Decimal(fields[_get_field(mention)]), mention, segment.text[start:end], language)):
            return None
        text, offset = text + segment.text[offset:start] + part, end
    return text + segment.text[offset : segment.spans[mentions[-1].end - 1][1]]
