"""The names of months and weekdays, from CLDR, and the years of other calendars."""

from functools import cache
from typing import Literal, NamedTuple

import regex

from matchlight.text.languages import get_primary_language
from matchlight.text.locales import load_locale
from matchlight.text.number_words import build_word_key, get_number_facts, strip_ending

_ERAS = {
    "民[國国]|\\bROC": (1911, 200),
    "令和|Reiwa": (2018, 100),
    "平成|Heisei": (1988, 31),
    "昭和|Sh[oō]wa": (1925, 64),
    "大正|Taish[oō]": (1911, 15),
    "明治|Meiji": (1867, 45),
}
"""By the pattern of an era's name: the Gregorian year before its first, and its greatest year."""
_ERA_NAME = regex.compile(rf"(?r)(?:{'|'.join(f'({name})' for name in _ERAS)})\s?")
_BUDDHIST_ERA, _HIJRI_ERA = regex.compile(r"พ\.\s?ศ|\bB\.?E\b"), regex.compile(r"هـ|هجري|\bA\.?H\b")
_BUDDHIST_OFFSET, _PERSIAN_OFFSET, _HEBREW_OFFSET = -543, 621, -3761
_HIJRI_EPOCH, _HIJRI_YEAR_LENGTH = 621.5774, 0.970224
_HAN_WEEKDAY_PREFIXES = "星期", "周", "週", "礼拜", "禮拜"
_MAX_ENDING_LENGTH = 3


class CalendarName(NamedTuple):
    domain: Literal["month", "weekday"]
    value: int
    """From 1, which is January or Monday."""
    names: tuple[str, ...] = ()
    """All the names of its domain in the same form, with "" for an inflection that is not known."""
    is_abbreviated: bool = False


@cache
def load_calendar_names(language: str) -> dict[str, CalendarName]:
    """Return the months and weekdays of `language` by `build_word_key`, except those that contain a numeral."""
    primary_language, entries = get_primary_language(language), dict[str, CalendarName]()
    if primary_language == "zh":
        for prefix in _HAN_WEEKDAY_PREFIXES:
            names = tuple(prefix + day for day in "一二三四五六日")
            entries |= {" ".join(name): CalendarName("weekday", day, names) for day, name in enumerate(names, 1)}
            entries[" ".join(prefix + "天")] = CalendarName("weekday", 7, names)
        return entries
    if not (locale := load_locale(language) or load_locale(primary_language)):
        return entries
    domains: tuple[Literal["month", "weekday"], ...] = "month", "weekday"
    for width in ("wide", "abbreviated"):
        for domain in domains:
            for context in ("format", "stand-alone"):
                table = (locale.months if domain == "month" else locale.days)[context][width]
                names = tuple(table[key].rstrip(".") for key in sorted(table))
                for value, name in enumerate(names, 1):
                    key = " ".join(name) if primary_language == "ja" else build_word_key(name)
                    if len(name) > 2 and not any(map(str.isdecimal, name)):
                        entries.setdefault(key, CalendarName(domain, value, names, width != "wide"))
    if primary_language == "en":
        entries["sep"] = entries["sept"] = entries.get("sep") or entries["sept"]
    return entries


def find_inflected_name(word: str, language: str) -> CalendarName | None:
    """Return the month or weekday of which the folded `word` is an inflection, as "июне" and "Mondays" are."""
    stems = _load_stems(language)
    if not get_number_facts(language).get("inflects"):
        entry = load_calendar_names(language).get(word[:-1]) if word.endswith("s") else None
        is_plural = entry and entry.domain == "weekday" and not entry.is_abbreviated
        return CalendarName("weekday", entry.value) if entry and is_plural else None
    for length in range(len(word), max(len(word) - _MAX_ENDING_LENGTH - 2, 1), -1):
        # A stem as short as that of "май" takes only a vowel.
        if word[:length] in stems and (
            length > 3 or word[:length].endswith("일") or strip_ending(word) == word[:length]
        ):
            stem, (domain, value, names, _) = word[:length], stems[word[:length]]
            # A stem that ends alike takes the same ending: "сентябре" gives "октябре", but "мае" nothing.
            others = (strip_ending(name.lower()) for name in names)
            forms = tuple(other + word[length:] if other[-2:] == stem[-2:] else "" for other in others)
            return CalendarName(domain, value, forms)
    return None


@cache
def _load_stems(language: str) -> dict[str, CalendarName]:
    return {
        strip_ending(key): entry for key, entry in load_calendar_names(language).items() if not entry.is_abbreviated
    }


def convert_to_gregorian(year: int, before: str, after: str, language: str) -> tuple[int, ...]:
    """Return the Gregorian years that `year` may stand for, given the text `before` and `after` it.

    There are two if its calendar has another new year, and so other months and days.
    """
    if era := _ERA_NAME.match(before):
        offset, last_year = [*_ERAS.values()][(era.lastindex or 1) - 1]
        return (year + offset,) if 0 < year <= last_year else ()
    if not 1200 <= year < 6000:
        return ()
    primary_language, context = get_primary_language(language), f"{before} {after}"
    if 2300 <= year < 2800 and (primary_language in ("th", "lo", "km") or _BUDDHIST_ERA.search(context)):
        return (year + _BUDDHIST_OFFSET,)
    if year < 1500 and primary_language in ("fa", "ps"):
        return year + _PERSIAN_OFFSET, year + _PERSIAN_OFFSET + 1
    if year < 1500 and _HIJRI_ERA.search(context):
        first = int(_HIJRI_EPOCH + _HIJRI_YEAR_LENGTH * year)
        return first, first + 1
    return (year + _HEBREW_OFFSET, year + _HEBREW_OFFSET + 1) if year > 5600 and primary_language == "he" else ()
