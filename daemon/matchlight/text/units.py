"""Units of measurement and currencies next to a number, from CLDR."""

import tomllib
from collections import defaultdict
from decimal import Decimal
from functools import cache, lru_cache
from itertools import product
from math import log10
from pathlib import Path
from typing import NamedTuple

import regex

from matchlight.text.casing import fold_case
from matchlight.text.languages import get_primary_language
from matchlight.text.locales import get_plural_category, load_locale
from matchlight.text.number_words import get_number_facts, strip_ending
from matchlight.text.tokens import NUMBER, Segment

TIMES = "count-times"
"""The unit of "3 times" and of "twice"."""

_FAHRENHEIT_ZERO = 32
_CONVERSION_TOLERANCE = 0.05
_CURRENCY_SIGNS = {
    "$": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP BRL",
    "¥": "JPY CNY",
    "kr": "SEK NOK DKK",
    **{"€": "EUR", "£": "GBP", "₩": "KRW", "₹": "INR", "₽": "RUB", "₴": "UAH", "₺": "TRY", "₪": "ILS", "฿": "THB"},
    **{"₫": "VND", "zł": "PLN", "kč": "CZK", "us$": "USD", "chf": "CHF"},
}
_CURRENCIES = sorted({code for codes in _CURRENCY_SIGNS.values() for code in codes.split()})
_MAX_UNIT_TOKENS, _MAX_ENDING_LENGTH, _MIN_STEM_LENGTH = 5, 3, 4
_IGNORED = regex.compile(r"^[\s-]+|[.\u200e\u200f]|(?<=[°/])\s|\s(?=[/$])")
_HANGUL = regex.compile(r"\p{Hangul}")


class Unit(NamedTuple):
    """A unit in a text, at the tokens `start:end`."""

    ids: frozenset[str]
    """All that it may stand for, such as "length-meter", "duration-minute" or "currency-USD"."""
    start: int
    end: int
    is_distinctive: bool = True
    """False for a name such as "in" or "s", which is often something else."""


def find_unit_after(segment: Segment, offset: int, language: str) -> Unit | None:
    """Return the longest unit that starts at the character `offset`, after any space or hyphen."""
    start = segment.find_overlapping_tokens(offset, offset + 1).start
    if start >= len(segment) or segment.words[start] == ".":
        return None
    unit = None
    for end in range(start + 1, min(start + _MAX_UNIT_TOKENS, len(segment)) + 1):
        text = segment.text[offset : segment.spans[end - 1][1]]
        if segment.kinds[end - 1] >= NUMBER:
            break
        if segment.words[end - 1] != "." and (ids := find_unit_ids(text, language)):
            unit = Unit(ids, start, end, len(key := _build_key(text)) > 1 and key != "in")
    return unit


def find_currency_before(segment: Segment, index: int, language: str) -> Unit | None:
    """Return the sign or the code of a currency that precedes the token at `index`."""
    for start in range(max(index - 3, 0), index):
        text = segment.get_text(start, index)
        is_eligible = not text.isalpha() or text.isupper() or not text.isascii()
        # In "5 € 10 £", a sign belongs to the number before it.
        if is_eligible and not (start and segment.kinds[start - 1] == NUMBER):
            ids = _load_names(language)[0].get(_build_key(text), frozenset())
            if ids and all(unit_id.startswith("currency") for unit_id in ids):
                return Unit(ids, start, index)
    return None


@lru_cache(maxsize=1 << 12)
def find_unit_ids(text: str, language: str) -> frozenset[str]:
    """Return the units that `text` may name, in any inflection."""
    key, (names, stems) = _build_key(text), _load_names(language)
    if key in names:
        return names[key]
    # Korean attaches particles of any length.
    if _HANGUL.match(key) and " " not in key:
        return next((names[key[:end]] for end in range(len(key), 0, -1) if key[:end] in names), frozenset())
    ends = range(len(key), max(len(key) - _MAX_ENDING_LENGTH, 1) - 1, -1)
    return next((stems[key[:end]] for end in ends if key[:end] in stems and key[end - 1 :].isalpha()), frozenset())


@cache
def _load_sizes() -> dict[str, dict[str, float]]:
    return tomllib.loads(Path(__file__).with_name("unit_sizes.toml").read_text(encoding="utf-8"))


def _build_key(text: str) -> str:
    return _IGNORED.sub("", fold_case(text.replace("º", "°").replace("˚", "°")))


@cache
def _load_names(language: str) -> tuple[dict[str, frozenset[str]], dict[str, frozenset[str]]]:
    """Return the units of each name in `language`, and of each stem of a long name. English symbols always count."""
    names, long_names = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for unit_id in (f"{dimension}-{name}" for dimension, sizes in _load_sizes().items() for name in sizes):
        for code, width in ("en", "short"), (language, "narrow"), (language, "short"), (language, "long"):
            for pattern in _get_patterns(unit_id, width, code).values():
                # A name without a number is a singular or a dual.
                if (key := _build_key(pattern.removeprefix("{0}"))) and "{" not in key and key not in "'\"′′":
                    (long_names if width == "long" else names)[key].add(unit_id)
    for sign, codes in _CURRENCY_SIGNS.items():
        names[sign] |= {f"currency-{code}" for code in codes.split()}
    locales = filter(None, (load_locale("en"), load_locale(language) or load_locale(get_primary_language(language))))
    for locale, code in product(locales, _CURRENCIES):
        for symbol in code, locale.currency_symbols.get(code, code):
            names[_build_key(symbol)].add(f"currency-{code}")
        for name in locale.currencies.get(code, code), *locale._data["currency_names_plural"].get(code, {}).values():
            # Any word of "US dollars" may be its head.
            for part in name, *regex.split(r"[\s-]", name):
                if len(part) > 2 or _HANGUL.match(part) or part == name:
                    long_names[_build_key(part)].add(f"currency-{code}")
    facts = get_number_facts(language)
    for unit_id, forms in (
        *facts.get("units", {}).items(),
        *((TIMES, form) for form in facts.get("times", {}).values()),
    ):
        for form in forms.split():
            long_names[_build_key(form)].add(f"currency-{unit_id}" if unit_id.isupper() else unit_id)
    stems = defaultdict[str, set[str]](set)
    for key, ids in long_names.items():
        names[key] |= ids
        if len(stem := strip_ending(key)) >= _MIN_STEM_LENGTH or len(stem) == 3 and not stem.isascii():
            stems[stem] |= ids
    return {key: frozenset(ids) for key, ids in names.items()}, {key: frozenset(ids) for key, ids in stems.items()}


def _get_patterns(unit_id: str, width: str, language: str) -> dict[str, str]:
    """Return CLDR's patterns for the unit, such as "{0} hours", by plural category."""
    locale = load_locale(language) or load_locale(get_primary_language(language))
    patterns = locale._data["unit_patterns"].get(unit_id, {}).get(width, {}) if locale else {}
    return {category: pattern for category, pattern in patterns.items() if category != "per"}


def format_with_unit(number: str, value: Decimal, unit_id: str, language: str) -> str | None:
    """Return `number`, the text of `value`, with the unit's long name in the right plural form, if that is known."""
    patterns = _get_patterns(unit_id, "long", language)
    if unit_id == TIMES:
        nouns = get_number_facts(language).get("times", {})
        patterns = {category: f"{{0}} {forms.split()[0]}" for category, forms in nouns.items()}
    pattern = patterns.get(get_plural_category(value, language), patterns.get("other"))
    return pattern and pattern.format(number)


def is_same_unit(first: Unit, second: Unit) -> bool:
    """Return whether the two may be one unit. "50 miles an hour" is read as miles, so a part of a name suffices."""
    parts = ([set(unit_id.split("-")[1:]) for unit_id in unit.ids] for unit in (first, second))
    return any(left <= right or right <= left for left, right in product(*parts))


def is_other_unit(first: Unit, second: Unit) -> bool:
    """Return whether the two are surely different units, and not a unit and a word that only looks like one."""
    if is_same_unit(first, second):
        return False
    left, right = ({unit_id.partition("-")[0] for unit_id in unit.ids} for unit in (first, second))
    is_physical = not (left | right) & {"currency", "count", "duration"}
    return bool(left & right) or is_physical and first.is_distinctive and second.is_distinctive


def is_conversion(value: Decimal, unit: Unit, other_value: Decimal, other_unit: Unit) -> bool:
    """Return whether the two quantities have different units and, after rounding, the same size."""
    if unit.ids & other_unit.ids:
        return False
    for unit_id, other_id in product(unit.ids, other_unit.ids):
        (dimension, _, name), (other_dimension, _, other_name) = unit_id.partition("-"), other_id.partition("-")
        if (
            dimension == other_dimension
            and (sizes := _load_sizes().get(dimension))
            and sizes[name]
            and sizes[other_name]
        ):
            size, other_size = (
                (float(number) - _FAHRENHEIT_ZERO * (key == "fahrenheit")) * sizes[key]
                for number, key in ((value, name), (other_value, other_name))
            )
            # Milligrams convert to grams without rounding.
            is_exact = dimension != "digital" and round(log10(sizes[name] / sizes[other_name]), 6).is_integer()
            tolerance = 1e-9 if is_exact else _CONVERSION_TOLERANCE
            if abs(size - other_size) <= tolerance * abs(size) + 0.5 * (dimension == "temperature"):
                return True
    return False
