"""Compares two number tokens in their contexts, as quantities, dates or times."""

import regex

from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair
from matchlight.text.mentions import is_label_number, read_mentions
from matchlight.text.number_patterns import DASHES
from matchlight.text.tokens import Segment
from matchlight.text.values import Date, OpaqueNumber, Quantity, Time, as_time, parse_value, to_ascii_digits

_DIGITS = regex.compile(r"\d+")


def are_number_tokens_equal(
    source: Segment, source_index: int, target: Segment, target_index: int, languages: LanguagePair
) -> bool:
    """Return whether the numbers at `source_index` and `target_index` denote the same quantity, date or time."""
    source_token, target_token = source.get_token(source_index), target.get_token(target_index)
    if is_label_number(source, source_index, languages.source):
        return to_ascii_digits(source_token) == to_ascii_digits(target_token)
    source_value, target_value = (
        parse_value(source_token, languages.source),
        parse_value(target_token, languages.target),
    )
    if isinstance(source_value, Quantity) and isinstance(target_value, Quantity):
        if (source_value.magnitude, source_value.exponent.lower()) != (
            target_value.magnitude,
            target_value.exponent.lower(),
        ):
            return False
        if source_value.is_negative == target_value.is_negative:
            return True
        unsigned = (
            (target, target_index, languages.target)
            if source_value.is_negative
            else (source, source_index, languages.source)
        )
        return _has_minus(*unsigned)
    if isinstance(source_value, Date) and isinstance(target_value, Date):
        if source_value.order and target_value.order:
            return source_value.year_month_day == target_value.year_month_day
        return sorted(source_value.year_month_day) == sorted(target_value.year_month_day)
    types = type(source_value), type(target_value)
    if Time in types and (source_time := as_time(source_value)) and (target_time := as_time(target_value)):
        if source_time.meridiem and _has_opposite_meridiem(source_time, source, target, languages):
            return False
        if source_time.normalized == target_time.normalized:
            return True
        return _is_twelve_hour_equivalent(source_time, target_time, source, target, languages)
    if OpaqueNumber not in types:
        return False
    # In an unknown language the value of "1.000" is unknown too, so only the digit groups are compared.
    return _DIGITS.findall(to_ascii_digits(source_token)) == _DIGITS.findall(to_ascii_digits(target_token))


def _has_minus(segment: Segment, index: int, language: str) -> bool:
    """Return whether a dash or a word near the unsigned number at `index` may be its minus sign."""
    context = segment.get_text(max(index - 2, 0), min(index + 5, len(segment)))
    return bool(
        index and segment.words[index - 1] in DASHES or get_language_facts(language).find_spans("minus", context)
    )


def _has_opposite_meridiem(time: Time, source: Segment, target: Segment, languages: LanguagePair) -> bool:
    """Return whether `time`, the only one in `source`, is after noon while `target` says morning, or the reverse."""
    tokens = (source.get_token(mention.start) for mention in read_mentions(source, languages.source))
    opposite_class = "morning" if time.hour >= 12 else "afternoon"
    mentions = [
        get_language_facts(language).find_spans(opposite_class, segment.text)
        for segment, language in zip((source, target), languages, strict=True)
    ]
    if mentions[0] or not mentions[1]:
        return False
    return sum(isinstance(parse_value(token, "und"), Time) for token in tokens) == 1


def _is_twelve_hour_equivalent(
    source_time: Time, target_time: Time, source: Segment, target: Segment, languages: LanguagePair
) -> bool:
    """Return whether the earlier time is the later one on the twelve-hour clock, with a word for the afternoon."""
    earlier_time, segment, language = min(
        zip((source_time, target_time), (source, target), languages, strict=True), key=lambda side: side[0].hour
    )
    is_congruent = (
        source_time.hour % 12 == target_time.hour % 12 and source_time.normalized[1:] == target_time.normalized[1:]
    )
    return (
        is_congruent
        and not earlier_time.meridiem
        and bool(get_language_facts(language).find_spans("afternoon", segment.text))
    )
