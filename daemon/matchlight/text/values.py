"""Parses number tokens into values, and formats values for the target language.

Formatting follows an example, which is the way a translator wrote another value of the same type, or else CLDR.
"""

import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

import regex

from matchlight.text.languages import LanguagePair
from matchlight.text.locales import get_conventions
from matchlight.text.number_patterns import GROUP_SPACES, MINUS

_QUANTITY = regex.compile(
    rf"(?P<sign>[+{MINUS}]?)"
    rf"(?P<integer>[1-9]\d{{0,2}}(?P<group>[.,٬'’{GROUP_SPACES}])(?:\d\d,)*\d\d\d(?:(?P=group)\d\d\d)*|\d*)"
    r"(?:(?P<decimal>[.,٫])(?P<fraction>\d+))?(?P<exponent>[eE].+)?"
)
_TIME = regex.compile(r"(?P<hour>\d\d?)(?P<rest>(?:[:.hu]\d\d){0,2})(?P<meridiem>\s?[apAP]\.?\s?[mM]\.?)?")
_DATE = regex.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)")
_AMBIGUOUS_NUMBER = regex.compile(r"\D?[1-9]\d{0,2}[.,]\d{3}")
_NON_ASCII_DIGIT = regex.compile(r"[\d--[0-9]]", regex.V1)
_OPPOSITE_SEPARATOR = {".": ",", ",": "."}
_THOUSANDS_BOUNDARY = regex.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_SWAP_SEPARATORS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Quantity:
    """A number. Its parts are as written, but in ASCII digits, and an absent part is empty."""

    sign: str
    integer_part: str
    group_separator: str
    decimal_separator: str
    fraction: str
    exponent: str

    @property
    def magnitude(self) -> Decimal:
        """The absolute value, ignoring the exponent."""
        return Decimal(f"{self.integer_part or 0}.{self.fraction or 0}")

    @property
    def is_negative(self) -> bool:
        return self.sign not in ("", "+")


@dataclass(frozen=True)
class Time:
    """A time of day, with the separator and the "a.m." or "p.m." as written."""

    hour: int
    """On the 24-hour clock if `meridiem` is present, and otherwise as written."""
    minutes_and_seconds: tuple[str, ...]
    separator: str
    meridiem: str

    @property
    def normalized(self) -> tuple[int, ...]:
        """The hour, minute and second, with 0 for absent parts."""
        return (self.hour % 24, *map(int, self.minutes_and_seconds), 0, 0)[:3]


@dataclass(frozen=True)
class Date:
    """A numeric date, with its parts in written order."""

    parts: tuple[str, str, str]
    separator: str
    order: str | None
    """For example "dmy". None if neither the date nor its language determines the order."""

    @property
    def year_month_day(self) -> tuple[int, ...]:
        """The two-digit year, the month and the day. An unknown order is read as "dmy"."""
        part_by_letter = dict(zip(self.order or "dmy", map(int, self.parts), strict=True))
        return part_by_letter["y"] % 100, part_by_letter["m"], part_by_letter["d"]


@dataclass(frozen=True)
class OpaqueNumber:
    """A version, section number, network address or list, which is always copied verbatim."""

    text: str


Value = Quantity | Time | Date | OpaqueNumber


def to_ascii_digits(text: str) -> str:
    return text if text.isascii() else _NON_ASCII_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def is_ambiguous(token: str) -> bool:
    """Return whether the value of `token` depends on the language, as that of "1.000" does."""
    return bool(_AMBIGUOUS_NUMBER.fullmatch(to_ascii_digits(token)))


@lru_cache(maxsize=1 << 12)
def parse_value(token: str, language: str) -> Value:
    """Return the value of the number token `token` under the conventions of `language`."""
    text = to_ascii_digits(token)
    if (time := _TIME.fullmatch(text)) and (time["meridiem"] or time["rest"][:1] in (":", "h", "u")):
        return _parse_time(time)
    return _parse_date(text, language) or _parse_quantity(text, language) or OpaqueNumber(text)


def as_time(value: Value) -> Time | None:
    """Return `value` as a time if it is one or may be one, as in "15 Uhr" and "15.30 Uhr". Otherwise return None."""
    if isinstance(value, Quantity) and not value.sign and len(value.fraction) in (0, 2) and value.magnitude < 25:
        return Time(
            int(value.integer_part or 0), (value.fraction,) if value.fraction else (), value.decimal_separator, ""
        )
    return value if isinstance(value, Time) else None


def _parse_time(match: regex.Match[str]) -> Time:
    hour, minutes_and_seconds, meridiem = int(match["hour"]), match["rest"], match["meridiem"] or ""
    if meridiem:
        hour = hour % 12 + (12 if "p" in meridiem.lower() else 0)
    return Time(hour, tuple(regex.findall(r"\d\d", minutes_and_seconds)), minutes_and_seconds[:1], meridiem)


def _parse_date(text: str, language: str) -> Date | None:
    match = _DATE.fullmatch(text)
    if not match:
        return None
    first, separator, second, third = match.groups()
    # With periods and a short year, a version number is far more probable.
    if len(first) < 4 and len(third) < (4 if separator == "." else 2):
        return None
    order = _infer_date_order(first, second, separator, language)
    date = Date((first, second, third), separator, order)
    return date if 0 < date.year_month_day[1] <= 12 and 0 < date.year_month_day[2] <= 31 else None


def _infer_date_order(first: str, second: str, separator: str, language: str) -> str | None:
    if len(first) == 4:
        return "ymd"
    if int(first) > 12 or int(second) > 12 or separator == ".":
        return "mdy" if int(second) > 12 else "dmy"
    conventions = get_conventions(language)
    return conventions.date_order if conventions and conventions.date_order != "ymd" else None


def _parse_quantity(text: str, language: str) -> Quantity | None:
    match = _QUANTITY.fullmatch(text)
    if not match:
        return None
    sign, integer_part, group, decimal, fraction, exponent = (part or "" for part in match.groups())
    if group and group == decimal or "," in integer_part and group != ",":
        return None
    if is_ambiguous(text):
        conventions = get_conventions(language)
        if conventions is None:
            return None
        if group == conventions.decimal_separator:
            (integer_part, decimal, fraction), group = integer_part.partition(group), ""
    # In a locale that groups digits with commas, "10 200" is two numbers.
    if group == " " and (conventions := get_conventions(language)) and conventions.group_separator == ",":
        return None
    return Quantity(
        sign, integer_part.replace(group, "") if group else integer_part, group, decimal, fraction, exponent
    )


def format_by_example(token: str, example_source: str, example_target: str, languages: LanguagePair) -> str | None:
    """Format `token` as the translator formatted `example_source` when writing it as `example_target`.

    Return None if the example does not determine the format.
    """
    value, source_value, target_value = (
        parse_value(token, languages.source),
        *map(parse_value, (example_source, example_target), languages),
    )
    text = None
    if isinstance(value, Quantity) and isinstance(source_value, Quantity) and isinstance(target_value, Quantity):
        text = _format_quantity_by_example(value, source_value, target_value, languages)
    elif isinstance(value, Time) and isinstance(source_value, Time) and (time := as_time(target_value)):
        text = _format_time_by_example(value, source_value, time, example_target)
    elif isinstance(value, Date) and isinstance(source_value, Date) and isinstance(target_value, Date):
        text = _format_date_by_example(value, source_value, target_value)
    elif example_source != example_target == example_source.translate(_SWAP_SEPARATORS) and not all(
        map(get_conventions, languages)
    ):
        text = token.translate(_SWAP_SEPARATORS)
    return text and convert_digit_script(example_target, text)


def format_by_convention(token: str, languages: LanguagePair) -> str:
    """Format `token` by the target's CLDR conventions if it is clearly a quantity, a date or a 12-hour time.

    Any other token keeps its notation.
    """
    value = parse_value(token, languages.source)
    if isinstance(value, Quantity) and not (value.decimal_separator or value.group_separator):
        return to_ascii_digits(token)
    source, target = map(get_conventions, languages)
    if not source or not target:
        return token
    # In a source with a decimal comma, "3.11" may well be a version, and a copy is correct in both cases.
    if isinstance(value, Quantity) and (
        value.group_separator or value.decimal_separator in (source.decimal_separator, "٫")
    ):
        return _format_quantity(value, target.decimal_separator, target.group_separator)
    if isinstance(value, Time) and value.meridiem and not target.uses_12_hour_clock:
        return target.time_separator.join([str(value.hour), *(value.minutes_and_seconds or ["00"])])
    if isinstance(value, Date) and value.order in ("dmy", "mdy") and value.order != target.date_order:
        return target.date_separator.join(value.parts[value.order.index(part)] for part in target.date_order)
    return to_ascii_digits(token)


def scale_by_example(token: str, example_source: str, example_target: str, languages: LanguagePair) -> str | None:
    """Scale and format `token` like an example whose target differs by a power of ten, as 2 million and 200万 do.

    Return None for any other example.
    """
    value, source_value, target_value = (
        parse_value(token, languages.source),
        *map(parse_value, (example_source, example_target), languages),
    )
    if not (isinstance(value, Quantity) and isinstance(source_value, Quantity) and isinstance(target_value, Quantity)):
        return None
    if (
        not source_value.magnitude
        or (target_value.magnitude / source_value.magnitude).normalize().as_tuple().digits != (1,)
        or value.exponent
    ):
        return None
    magnitude: Decimal = value.magnitude * target_value.magnitude / source_value.magnitude
    integer_part, _, fraction = f"{magnitude.normalize():f}".partition(".")
    target = get_conventions(languages.target)
    decimal = target_value.decimal_separator or (target.decimal_separator if target else ".")
    scaled = replace(value, integer_part=integer_part, fraction=fraction, group_separator=target_value.group_separator)
    return convert_digit_script(example_target, _format_quantity(scaled, decimal, target_value.group_separator))


def convert_digit_script(example: str, text: str) -> str:
    """Return `text` with its digits converted to the script of the first digit in `example`."""
    digit = next((character for character in example if character.isdecimal()), "0")
    zero = ord(digit) - unicodedata.decimal(digit)
    return to_ascii_digits(text).translate({ord("0") + value: zero + value for value in range(10)})


def _format_quantity(value: Quantity, decimal: str, group: str) -> str:
    """Write `value` with the separators `decimal` and `group`. Digits are grouped only if `value` was grouped."""
    if value.group_separator:
        integer_part = _THOUSANDS_BOUNDARY.sub(group, value.integer_part)
    else:
        integer_part = value.integer_part or ("" if decimal == "." else "0")
    return value.sign + integer_part + (decimal + value.fraction if value.fraction else "") + value.exponent


def _format_quantity_by_example(
    value: Quantity, source_value: Quantity, target_value: Quantity, languages: LanguagePair
) -> str | None:
    """Write `value` with the separators of `target_value`, or return None if the example shows none that it needs."""
    shows_decimal = bool(source_value.decimal_separator and target_value.decimal_separator)
    shows_group = bool(source_value.group_separator or target_value.group_separator)
    if not (value.decimal_separator or value.group_separator):
        return _format_quantity(value, "", "")
    if not (value.decimal_separator and shows_decimal or value.group_separator and shows_group):
        return None
    target = get_conventions(languages.target)
    decimal, group = target_value.decimal_separator, target_value.group_separator
    if not shows_decimal:
        decimal = _OPPOSITE_SEPARATOR.get(group, target.decimal_separator if target else ".")
    if not shows_group:
        group = target.group_separator if target else _OPPOSITE_SEPARATOR.get(decimal, "")
    sign = target_value.sign if value.is_negative and target_value.is_negative else value.sign
    text = _format_quantity(replace(value, sign=sign), decimal, group)
    # An example that copies "2.5" must not produce a "1.125" that the target language reads as 1125.
    reparsed = parse_value(text, languages.target)
    is_misleading = target and (is_ambiguous(text) or group == decimal) and _get_magnitude(reparsed) != value.magnitude
    return None if is_misleading else text


def _get_magnitude(value: Value) -> Decimal | None:
    return value.magnitude if isinstance(value, Quantity) else None


def _format_time_by_example(value: Time, source_value: Time, target_value: Time, example_target: str) -> str | None:
    """Write `value` with the clock and the separator of `target_value`, or return None if the clock is unclear."""
    minutes_and_seconds = value.minutes_and_seconds or (("00",) if target_value.minutes_and_seconds else ())
    separator = target_value.separator or ":"
    if target_value.meridiem and (value.meridiem or not source_value.meridiem):
        half = "p" if 12 <= value.hour < 24 else "a"
        meridiem = regex.sub(
            "[apAP]", lambda match: half.upper() if match[0].isupper() else half, target_value.meridiem
        )
        return separator.join([str(value.hour % 12 or 12), *minutes_and_seconds]) + meridiem
    if bool(value.meridiem) != bool(source_value.meridiem):
        return None
    hour = value.hour
    # A morning hour does not show which clock the target uses, and adjacent words may say "in the morning".
    if target_value.hour != source_value.hour or source_value.meridiem and source_value.hour <= 12:
        if value.hour // 12 != source_value.hour // 12:
            return None
        hour = value.hour if target_value.hour == source_value.hour else value.hour % 12 or 12
    return separator.join([f"{hour:0{2 if example_target[0] == '0' else 1}}", *minutes_and_seconds])


def _format_date_by_example(value: Date, source_value: Date, target_value: Date) -> str | None:
    """Reorder and pad `value` as the example does, whatever the locales' conventions, or return None if ambiguous."""
    source_parts, target_parts = (
        [int(part) % 100 if len(part) == 4 else int(part) for part in date.parts]
        for date in (source_value, target_value)
    )
    year_first = value.order == "ymd", source_value.order == "ymd"
    if sorted(source_parts) != sorted(target_parts) or year_first[0] != year_first[1]:
        return None
    orders = [
        (source, target)
        for source in (["ymd"] if year_first[0] else ["dmy", "mdy"])
        for target in (["ymd"] if target_value.order == "ymd" else ["dmy", "mdy"])
        if [source_parts[source.index(part)] for part in target] == target_parts
        and source_parts[source.index("m")] <= 12
        and int(value.parts[source.index("m")]) <= 12
    ]
    texts = {
        target_value.separator.join(
            _pad_date_part(value.parts[source.index(part)], target_value, source_value) for part in target
        )
        for source, target in orders
    }
    return texts.pop() if len(texts) == 1 else None


def _pad_date_part(part: str, target_value: Date, source_value: Date) -> str:
    """Add or remove the leading zero of `part` if the example does so."""
    target_is_padded, source_is_padded = (
        any(digits[0] == "0" for digits in date.parts) for date in (target_value, source_value)
    )
    return (
        part
        if len(part) == 4 or target_is_padded == source_is_padded
        else part.zfill(2)
        if target_is_padded
        else str(int(part))
    )
