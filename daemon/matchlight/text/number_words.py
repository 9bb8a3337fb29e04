"""Numbers that are written as words, and scale words such as "million" and "亿", from ICU and CLDR."""

import tomllib
from bisect import bisect
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import regex

from matchlight.text.languages import get_primary_language
from matchlight.text.locales import load_locale
from matchlight.text.tokens import WORD, Segment, fold_token

HAN_DIGITS = "零一二三四五六七八九"
MYRIAD_LANGUAGES = ("zh", "ja", "ko")
"""They write a scale word with no space after it, and mix several with digits, as in "12万5000"."""
JOINERS = frozenset("-‐‑'’ʼ")
"""Marks inside a number word, which are tokens of their own."""

# For any other language, ICU silently spells in the process's default locale.
_SPELLED_LANGUAGES = (
    "af am ar az be bg bs ca cs cy da de el en eo es et fa fi fil fo fr ga gu he hi hr hu hy id is it ja ka kk km ko "
    "ky lb lo lt lv mk ms mt my nb ne nl nn no pl pt ro ru sk sl sq sr sv sw ta th tr uk vi zh"
)
_COMMON_RULE_SETS = (
    "numbering cardinal-masculine cardinal-feminine cardinal-neuter ordinal ordinal-masculine ordinal-feminine"
)
_LISTED_NUMBERS = (*range(100), *range(100, 1001, 100))
_MAX_LISTED_WORD = 100
_MAX_SPELLED_NUMBER, _MAX_ENDING_LENGTH, _MIN_STEM_LENGTH = 10**7, 3, 3
_KEY_SEPARATOR = regex.compile(r"[\s\u200b\-‐‑'’ʼ]+")
_FINAL_VOWEL = regex.compile(r"[aeiouyаеиоуыэюяіьйαοςة]$|[ťć]$")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN_NUMERALS = {"X" * (number // 10) + _ROMAN_UNITS[number % 10]: number for number in range(1, 40)}
"""Larger ones are mostly abbreviations, such as "CD" and "XL"."""


class NumberWord(NamedTuple):
    value: Decimal
    rule_sets: tuple[str, ...] = ()
    """ICU's rule sets that spell `value` in this way."""
    is_multiplicative: bool = False

    @property
    def is_ordinal(self) -> bool:
        return bool(self.rule_sets) and all(rule_set.startswith("ordinal") for rule_set in self.rule_sets)


@cache
def get_number_facts(language: str) -> dict[str, Any]:
    """Return the table of `language` in `number_facts.toml`, which is empty if the file does not list it."""
    primary_language = get_primary_language(language)
    return _load_facts().get({"no": "nb", "nn": "nb", "ms": "id"}.get(primary_language, primary_language), {})


@cache
def _load_facts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("number_facts.toml").read_text(encoding="utf-8"))


def build_word_key(text: str) -> str:
    """Return the folded words of `text` with a space between them, in place of any hyphen or apostrophe."""
    return " ".join(fold_token(word) for word in _KEY_SEPARATOR.split(text) if word).replace("ё", "е")


def strip_ending(word: str) -> str:
    """Return `word` without a final vowel or soft sign, which an inflection may replace."""
    return _FINAL_VOWEL.sub("", word)


def spell_number(number: int, rule_set: str, language: str) -> str:
    """Return `number` in words, or "" if ICU has no rules for `language`."""
    if get_primary_language(language) not in _SPELLED_LANGUAGES.split() or not 0 <= number < _MAX_SPELLED_NUMBER:
        return ""
    return _create_formatter(f"spellout,%spellout-{rule_set}", language)({"n": number}).replace("\xad", "")


def format_ordinal(number: int, language: str) -> str:
    """Return `number` as an ordinal in digits, such as "22nd"."""
    return _create_formatter("ordinal", language)({"n": number})


@cache
def _create_formatter(style: str, language: str) -> Callable[..., str]:
    from icu4py.messageformat import MessageFormat  # slow to import, and the idle daemon does not need it

    return MessageFormat(f"{{n,{style}}}", language).format


@cache
def _list_rule_sets(language: str) -> list[str]:
    """Return the rule sets of `language`. ICU replaces one that it lacks by the default, so those are left out."""
    rule_sets = f"{_COMMON_RULE_SETS} {get_number_facts(language).get('rule_sets', '')}".split()
    default = [spell_number(number, "undefined", language) for number in range(23)]
    distinct = [
        rule_set
        for rule_set in rule_sets[1:]
        if any(spell_number(number, rule_set, language) != word for number, word in enumerate(default))
    ]
    return [rule_sets[0], *distinct] if default[1] else []


@cache
def load_number_words(language: str) -> dict[str, NumberWord]:
    """Return the words for 0 to 100 and for the hundreds, by `build_word_key`. Han numerals are parsed instead."""
    facts, words = get_number_facts(language), dict[str, NumberWord]()
    for rule_set in () if get_primary_language(language) in ("zh", "ja") else _list_rule_sets(language):
        for number in _LISTED_NUMBERS:
            key = build_word_key(spell_number(number, rule_set, language))
            existing = words.get(key, NumberWord(Decimal(number)))
            # "One thousand" is read as a number and a scale word.
            if existing.value == number and not key[:1].isdigit() and not (number == 1000 and " " in key):
                words[key] = existing._replace(rule_sets=(*existing.rule_sets, rule_set))
            # A round number may have another form before a smaller number, as in "ciento uno" and "deux cent un".
            if 80 <= number < 1000 and not number % 10 and not rule_set.startswith("ordinal"):
                following = build_word_key(spell_number(number + 1, rule_set, language)).split()
                if len(following) > len(key.split()):
                    words.setdefault(" ".join(following[: len(key.split())]), NumberWord(Decimal(number)))
    cardinals = [(key, word.value) for key, word in words.items() if not word.is_ordinal]
    for value, forms in facts.get("words", {}).items():
        for form in forms.split():
            words.setdefault(build_word_key(form), NumberWord(Decimal(value)))
            cardinals.append((form, Decimal(value)))
    for suffix in facts.get("times_suffixes", "").split():
        words |= {key + suffix: NumberWord(value, is_multiplicative=True) for key, value in cardinals}
    for value, forms in facts.get("multiplicatives", {}).items():
        words |= dict.fromkeys(forms.split(), NumberWord(Decimal(value), is_multiplicative=True))
    return words


def find_spelled_number(number: int, segment: Segment, language: str, excluded: set[int], in_compound: bool) -> range:
    """Return the tokens outside `excluded` that may spell `number` in a form that `load_number_words` lacks.

    That is a large number, an inflection, a dual or, if `in_compound`, the start of a word such as "vierstellig". The
    search is lenient, so its result may excuse a missing number but is no evidence of a wrong one.
    """
    if number > _MAX_LISTED_WORD and (exact := _find_exact_spelling(number, segment, language, excluded)):
        return exact
    words = [word.replace("ё", "е") if index not in excluded else "" for index, word in enumerate(segment.words)]
    text = " ".join(words)
    for spelling in _list_spellings(number, language):
        stem = strip_ending(spelling[-1])
        if max([stem, *spelling[:-1]], key=len) not in text:
            continue
        for start in range(len(words)):
            end = _match_spelling(spelling, words, start, in_compound)
            if end and not _starts_with_longer_number(words[start], spelling[0], number, language):
                return range(start, end)
    if number == 2 and (dual := get_number_facts(language).get("dual")):
        duals = [
            index for index, word in enumerate(words) if segment.kinds[index] == WORD and regex.fullmatch(dual, word)
        ]
        if duals:
            return range(duals[0], duals[0] + 1)
    return range(0)


def _find_exact_spelling(number: int, segment: Segment, language: str, number_tokens: set[int]) -> range:
    """Return the tokens that spell `number` as ICU does, whatever their spacing, unless they touch `number_tokens`."""
    words = [_KEY_SEPARATOR.sub("", word) for word in segment.words]
    text, offsets = "".join(words), [0, *accumulate(map(len, words))]
    for spelling in map("".join, _list_spellings(number, language)):
        if (offset := text.find(spelling)) >= 0 and offset in offsets and offset + len(spelling) in offsets:
            start, end = bisect(offsets, offset) - 1, offsets.index(offset + len(spelling))
            if not {start - 1, end} & number_tokens:
                return range(start, end)
    return range(0)


def _starts_with_longer_number(word: str, spelling: str, number: int, language: str) -> bool:
    """Return whether `word` starts with another number than `spelling`, as "vierzehnstellig" does for "vier"."""
    entries = (load_number_words(language).get(word[:end]) for end in range(len(spelling) + 1, len(word) + 1))
    return number < 100 and any(entry and entry.value != number for entry in entries)


def _match_spelling(spelling: tuple[str, ...], words: list[str], start: int, in_compound: bool) -> int:
    """Return the end of `spelling` if `words` have it at `start`, with any ending on its last word. Otherwise 0."""
    index = start
    for expected in spelling[:-1]:
        if words[index : index + 1] != [expected]:
            return 0
        index += 2 if index + 1 < len(words) and words[index + 1] in JOINERS else 1
    word, last = words[index] if index < len(words) else "", spelling[-1]
    stem = strip_ending(last)
    length = len(stem) + sum(map(len, spelling[:-1]))
    is_inflected = word.startswith(stem) and len(word) - len(stem) <= min(_MAX_ENDING_LENGTH, length - 2)
    is_prefix = in_compound and word.startswith(last)
    # Arabic and Hebrew attach conjunctions, prepositions and the article.
    has_clitic = "\u0590" <= last < "\u0700" and word.endswith(last) and len(word) - len(last) <= _MAX_ENDING_LENGTH
    is_found = word == last or length >= _MIN_STEM_LENGTH and (is_inflected or is_prefix or has_clitic)
    return index + 1 if is_found else 0


@lru_cache(maxsize=256)
def _list_spellings(number: int, language: str) -> list[tuple[str, ...]]:
    """Return the word sequences that may stand for `number`, longest first."""
    if get_primary_language(language) in ("zh", "ja"):
        return []
    keys = {build_word_key(spell_number(number, rule_set, language)) for rule_set in _list_rule_sets(language)}
    keys |= {numeral.lower() for numeral, value in ROMAN_NUMERALS.items() if value == number}
    return [tuple(key.split()) for key in sorted(keys, key=lambda key: (-len(key), key)) if key]


@cache
def load_scale_words(language: str) -> tuple[dict[str, int], regex.Pattern[str]]:
    """Return the exponent of each lowercase scale word of `language`, and a pattern that has one as its group."""
    primary_language = get_primary_language(language)
    exponents = {"k": 3, "m": 6} | {
        word.lower(): exponent
        for width in ("short", "long")
        for exponent, _, word in _iter_compact_forms(language, width)
    }
    for exponent, words in get_number_facts(language).get("scales", {}).items():
        exponents |= dict.fromkeys(words.split(), int(exponent))
    # A word of five letters or more may be inflected, as in "миллионами".
    forms = [
        regex.escape(word, literal_spaces=True).replace(" ", r"\s") for word in sorted(exponents, key=len, reverse=True)
    ]
    ending = r"(?:(?<=\p{L}{5})\p{Ll}{1,3})?" if get_number_facts(language).get("inflects") else ""
    boundary = r"(?![a-zA-Z])" if primary_language in (*MYRIAD_LANGUAGES, "th") else rf"{ending}(?![\w/²³])"
    return exponents, regex.compile(rf"[\s-]?({'|'.join(forms)}){boundary}", regex.IGNORECASE)


@cache
def list_compact_forms(language: str, width: str) -> dict[tuple[int, str], str]:
    """Return CLDR's scale words of `width`, "long" or "short", by exponent and plural category."""
    return {(exponent, category): word for exponent, category, word in [*_iter_compact_forms(language, width)][::-1]}


def _iter_compact_forms(language: str, width: str) -> Iterator[tuple[int, str, str]]:
    locale = load_locale(language) or load_locale(get_primary_language(language))
    for category, patterns in locale.compact_decimal_formats.get(width, {}).items() if locale else ():
        for magnitude, form in patterns.items():
            word = form.pattern.lstrip("0").replace("'.'", "").replace("\xa0", " ").strip()
            if form.pattern.startswith("0") and word:
                yield len(magnitude) - form.pattern.count("0"), category, word
