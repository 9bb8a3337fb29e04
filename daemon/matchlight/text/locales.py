"""Locale conventions for numbers, dates and times, from CLDR."""

import re
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale


class LocaleConventions(NamedTuple):
    decimal_separator: str
    group_separator: str
    date_order: str
    """For example "dmy"."""
    date_separator: str
    time_separator: str
    uses_12_hour_clock: bool
    percent_pattern: str
    """For example "# %", where "#" is the number."""


@cache
def load_locale(code: str) -> "Locale | None":
    """Return the Babel locale for `code`, or None if CLDR does not have it."""
    from babel import Locale, UnknownLocaleError  # slow to import, and most segments do not need it

    try:
        return None if code == "und" else Locale.parse(code, sep="-")
    except (UnknownLocaleError, ValueError):
        return None


@cache
def get_conventions(language: str) -> LocaleConventions | None:
    """Return the conventions of `language` or else of its primary language, or None if CLDR has neither."""
    for code in language, language.partition("-")[0]:
        if locale := load_locale(code):
            symbols = locale.number_symbols["latn"]
            date, time = locale.date_formats["short"].pattern.lower(), locale.time_formats["short"].pattern
            order, separator = "".join(sorted("dmy", key=date.find)), next((c for c in date if c in "./-"), "/")
            percent = re.sub("#[#,0]*", "#", locale.percent_formats[None].pattern)
            clock = "." if ".mm" in time else ":", "h:" in time
            return LocaleConventions(symbols["decimal"], symbols["group"], order, separator, *clock, percent)
    return None


def get_plural_category(value: Decimal, language: str) -> str:
    """Return CLDR's plural category of `value` in `language`, such as "one" or "few"."""
    locale = load_locale(language.partition("-")[0])
    return locale.plural_form(value) if locale else "other"


def is_currency(code: str) -> bool:
    from babel.core import get_global

    return code in get_global("all_currencies")
