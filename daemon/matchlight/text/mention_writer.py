"""Writes a value in the notation that a translator used for another: 47,000 after "3만 5천" is "4만 7천"."""

from decimal import Decimal

import regex

from matchlight.text import casing
from matchlight.text.calendars import CalendarName
from matchlight.text.languages import get_primary_language
from matchlight.text.locales import get_conventions, get_plural_category
from matchlight.text.mentions import Mention
from matchlight.text.number_words import (
    HAN_DIGITS,
    MYRIAD_LANGUAGES,
    ROMAN_NUMERALS,
    NumberWord,
    format_ordinal,
    get_number_facts,
    list_compact_forms,
    load_number_words,
    load_scale_words,
    spell_number,
)
from matchlight.text.units import TIMES, format_with_unit
from matchlight.text.values import convert_digit_script

_MAX_SPELLED_CARDINAL = 12
"""A larger number is written in digits, unless the new source spells it."""
_MAX_SCALED_DECIMALS, _MAX_SCALED_VALUE = 3, 10_000
_LEADING_DIGITS = regex.compile(r"\d+")
_GROUP_SEPARATOR = regex.compile(r"\d([^\d])\d{3}(?!\d)")


def format_like(value: Decimal, example: Mention, text: str, language: str, prefers_words: bool = False) -> str | None:
    """Return `value` in the notation of `example`, which is written `text`, or None if that is not determined."""
    if example.exponents and example.has_digits:
        return _format_scaled(value, example, text, language)
    if example.notation in ("digits", "fraction"):
        return _format_digits(value, text if example.notation == "digits" else "", language)
    if example.notation == "dual" or example.is_multiplicative:
        return _format_count(value, example, text, language) if example.units else None
    if value < 0 or value != int(value):
        return None if example.is_ordinal else _format_digits(value, "", language)
    number = int(value)
    if isinstance(example.entry, CalendarName):
        names = example.entry.names
        return _match_case(names[number - 1], text, language) or None if 0 < number <= len(names) else None
    if example.notation == "ordinal":
        return _format_ordinal(number, text, language)
    if example.notation == "roman":
        numeral = next((numeral for numeral, other in ROMAN_NUMERALS.items() if other == number), None)
        return numeral + text.lstrip("IVX") if numeral and (number > 1 or text.isupper()) else None
    if example.notation == "han":
        return _format_han(number, example, text, language)
    return _format_word(number, example, text, language, prefers_words)


def _format_digits(value: Decimal, example: str, language: str) -> str:
    """Return `value` with the digit script, the grouping and the leading zero of `example`."""
    conventions = get_conventions(language)
    decimal, group = (conventions.decimal_separator, conventions.group_separator) if conventions else (".", "")
    grouped = _GROUP_SEPARATOR.search(example)
    if grouped and grouped[1] != decimal:
        group = grouped[1]
    elif abs(value) < _MAX_SCALED_VALUE or example.isdecimal() and len(example) > 4:
        group = ""
    text = f"{value.normalize():,f}".translate({ord(","): group, ord("."): decimal})
    return convert_digit_script(example, text.zfill(2) if example[:1] == "0" and example.isdecimal() else text)


def _format_scaled(value: Decimal, example: Mention, text: str, language: str) -> str | None:
    """Return `value` with the scale words of `text` if they suit it, or else with those of CLDR."""
    exponents, pattern = load_scale_words(language)
    first_scale = pattern.search(text)
    if not first_scale or example.value is None:
        return None
    digits, space = text[: first_scale.start()], first_scale[0].removesuffix(first_scale[1])[:1]
    space = space if space.isspace() else ""
    if get_primary_language(language) in MYRIAD_LANGUAGES and len(example.parts) > 1:
        words = {exponents[scale[1].lower()]: scale[1] for scale in pattern.finditer(text)}
        return _format_myriads(value, words, " " if " " in text else "", language)
    exponent = sum(example.exponents)
    # A report keeps its scale, as in "3,198,975 million", unless the order of magnitude changes.
    is_comparable = abs(example.value) / 10 < abs(value) < abs(example.value) * 10
    if len(example.parts) > 1 or not (is_comparable or _fits_scale(value, exponent, language)):
        exponent = max((scale for scale, _ in list_compact_forms(language, "long") if 10**scale <= value), default=0)
        if not exponent or not _fits_scale(value, exponent, language):
            return _format_digits(value, "", language)
    amount, suffix = value.scaleb(-exponent).normalize(), text[len(digits) :]
    forms = list_compact_forms(language, "long")
    is_long = suffix.strip().lower() in {form.lower() for form in forms.values()}
    old_category, category = (
        get_plural_category(Decimal(f"{number.normalize():f}"), language)
        for number in (example.value.scaleb(-sum(example.exponents)), amount)
    )
    if exponent != sum(example.exponents) or is_long and category != old_category:
        forms = forms if is_long else list_compact_forms(language, "short")
        if not (word := forms.get((exponent, category), forms.get((exponent, "other")))):
            return _format_digits(value, "", language)
        suffix = space + word
    return _format_digits(amount, digits, language) + suffix


def _fits_scale(value: Decimal, exponent: int, language: str) -> bool:
    amount = abs(value).scaleb(-exponent)
    limit = _MAX_SCALED_VALUE if get_primary_language(language) in MYRIAD_LANGUAGES else 1000
    return 1 <= amount < limit and amount == round(amount, _MAX_SCALED_DECIMALS)


def _format_myriads(value: Decimal, words: dict[int, str], space: str, language: str) -> str | None:
    """Return `value` as groups of digits, each with one of the scale `words` or a larger one of CLDR."""
    if value <= 0 or value != int(value):
        return None
    larger = {scale: word for (scale, _), word in list_compact_forms(language, "long").items() if not scale % 4}
    remainder, groups = int(value), []
    for exponent, word in sorted((larger | words).items(), reverse=True):
        # "2천 500" mixes two notations, so a scale below a myriad is used only if nothing remains.
        if remainder >= 10**exponent and not (exponent % 4 and remainder % 10**exponent):
            groups.append(f"{remainder // 10**exponent}{word}")
            remainder %= 10**exponent
    # Chinese reads "3万5" as 35,000.
    if groups and 0 < remainder < 1000 and get_primary_language(language) == "zh":
        return _format_digits(value, "", language)
    return space.join([*groups, str(remainder)] if remainder else groups)


def _format_count(value: Decimal, example: Mention, text: str, language: str) -> str | None:
    """Return `value` with the unit that `example` contains, as "twice" and a dual do."""
    facts, unit_id = get_number_facts(language), min(example.units[0].ids)
    if unit_id == TIMES:
        # Beyond "twice", such a word is rare or dated.
        if value <= 2 and (irregular := facts.get("multiplicatives", {}).get(str(value))):
            return _match_case(irregular.split()[0], text, language)
        suffixes = facts.get("times_suffixes", "").split()
        if len(suffixes) == 1 and value in range(2, _MAX_SPELLED_CARDINAL + 1):
            word = spell_number(int(value), "numbering", language) + suffixes[0]
            if word in load_number_words(language) and not facts.get("inflects"):
                return _match_case(word, text, language)
    return format_with_unit(_format_digits(value, "", language), value, unit_id, language)


def _format_ordinal(number: int, text: str, language: str) -> str | None:
    """Return `number` with the suffix of `text`, or with its own if the language's suffixes vary by number."""
    digits = _LEADING_DIGITS.match(text)
    assert digits
    old_suffix, suffix = (_LEADING_DIGITS.split(format_ordinal(n, language))[-1] for n in (int(digits[0]), number))
    if suffix == old_suffix:
        return f"{number}{text[digits.end() :]}"
    return f"{number}{suffix.upper() if text.isupper() else suffix}" if suffix.isalpha() else None


def _format_han(number: int, example: Mention, text: str, language: str) -> str:
    if len(text) > 2 and not example.exponents:
        zero = "〇" if "〇" in text or get_primary_language(language) == "ja" else HAN_DIGITS[0]
        return "".join((zero + HAN_DIGITS[1:])[int(digit)] for digit in str(number))
    # Chinese has two words for 2, and the example shows which only if it is one of them.
    if number == 2 and get_primary_language(language) == "zh" and example.domain == "number":
        return "2"
    return spell_number(number, "numbering", language) or str(number)


def _format_word(number: int, example: Mention, text: str, language: str, prefers_words: bool) -> str | None:
    """Return `number` in the gender and case of `example` if it shows them. Otherwise a cardinal is in digits."""
    rule_sets = example.entry.rule_sets if isinstance(example.entry, NumberWord) else ()
    spellings = {spell_number(number, rule_set, language) for rule_set in rule_sets}
    if len(spellings) == 1 and (prefers_words or example.is_ordinal or number <= _MAX_SPELLED_CARDINAL):
        return _match_case(spellings.pop(), text, language) or None
    is_cardinal = (rule_sets or example.exponents) and not example.is_ordinal
    return _format_digits(Decimal(number), "", language) if is_cardinal else None


def _match_case(word: str, example: str, language: str) -> str:
    if example.isupper() and len(example) > 1:
        return casing.to_upper(word, language)
    if example[:1].isupper():
        return casing.capitalise(word, language)
    return casing.to_lower(word, language) if example.islower() else word
