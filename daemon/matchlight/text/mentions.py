"""The one reader of the values in a text, whatever their notation: "12 тыс.", "twice", "XIX", "1½", "May"."""

import unicodedata
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

import regex

from matchlight.text.calendars import CalendarName, convert_to_gregorian, find_inflected_name, load_calendar_names
from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import get_primary_language
from matchlight.text.number_words import (
    HAN_DIGITS,
    JOINERS,
    MYRIAD_LANGUAGES,
    ROMAN_NUMERALS,
    NumberWord,
    build_word_key,
    get_number_facts,
    load_number_words,
    load_scale_words,
)
from matchlight.text.tokens import NUMBER, WORD, Segment
from matchlight.text.units import TIMES, Unit, find_currency_before, find_unit_after
from matchlight.text.values import Quantity, parse_value

Notation = Literal["digits", "fraction", "ordinal", "word", "han", "roman", "name", "dual"]
"""An `ordinal` is digits with a suffix in one token, as in "4th". A `name` is that of a month or a weekday."""

_MAX_NUMBER_LENGTH, _MAX_COMPOUND_TERMS, _CONTEXT_LENGTH = 24, 16, 12
_DOTTED_NUMBER = regex.compile(r"\d+(?:\.\d+)+")
_ORDINAL = regex.compile(r"(\d{1,6})(?:st|nd|rd|th|[oae]|er|re|ème)")
_ROMAN_NUMERAL = regex.compile(r"([IVX]+)(?:e|ème|er)?")
_VULGAR_FRACTION = regex.compile(r"[¼-¾⅐-⅞]")
_HAN_VALUES = {digit: value for value, digit in enumerate(HAN_DIGITS)} | {"〇": 0, "两": 2, "兩": 2}
_HAN_NUMERALS = frozenset([*_HAN_VALUES, *"十百千"])
_CONJUNCTIONS = frozenset(["and", "y", "e", "et", "og", "零", "〇"])
_MONTH_SUFFIX = regex.compile(r"\s?[月월]")
_TENTHS_SUFFIX = regex.compile(r"\s?(?:(?P<discount>折)|[成割할])")
_DECADE_SUFFIX = regex.compile(
    r"['’]?s\b|er\b|\s?(?:年代|년대)|-?(?:tal|luk|luv|х|е\b|[ae]s\b|erne)|['’]l[iıuü]|\.? let"
)
_DECADE_PREFIX = regex.compile(r"(?ir)\b(?:a[ñn]os|années|anni|anii|jaren|lat\w*|década de)\s['’]?")
_CENTURY = regex.compile(
    r"(?i)\b(?:centur|siglo|s[èée]c[ou]?l|siècle|jahrhundert|jh\b|eeuw|wiek|stolet|век|století)|世[紀纪]|세기"
)


@dataclass(frozen=True)
class Mention:
    """A value in a text, at the tokens `start:end`. `span` has its characters, which may end inside a token."""

    notation: Notation
    start: int
    end: int
    span: tuple[int, int]
    value: Decimal | None
    """With its sign and scale. None for a date, a time, a version and the like, which `parse_value` reads."""
    is_certain: bool = True
    """False for a word that is often no value, such as "one". It may confirm a number, but seldom contradicts one."""
    domain: Literal["number", "month", "weekday"] = "number"
    exponents: tuple[int, ...] = ()
    """Those of its scale words."""
    parts: tuple["Mention", ...] = ()
    """Its numbers in digits, if it is more than one token. The other text may have them one by one."""
    readings: tuple[tuple[str, Decimal], ...] = ()
    """Other values that it may stand for, each with its relation: "1980s" has ("decade", 80)."""
    units: tuple[Unit, ...] = ()
    entry: NumberWord | CalendarName | None = field(default=None, compare=False)

    @property
    def tokens(self) -> range:
        return range(self.start, self.end)

    @property
    def has_digits(self) -> bool:
        return self.notation == "digits" or bool(self.parts)

    @property
    def is_multiplicative(self) -> bool:
        return isinstance(self.entry, NumberWord) and self.entry.is_multiplicative

    @property
    def is_ordinal(self) -> bool:
        return self.notation in ("ordinal", "roman") or isinstance(self.entry, NumberWord) and self.entry.is_ordinal

    def can_mean(self, value: Decimal | None) -> bool:
        return value is not None and (value == self.value or any(value == other for _, other in self.readings))


def is_label_number(segment: Segment, index: int, language: str) -> bool:
    """Return whether the number at `index` is a version or section label, whose points are not separators."""
    if not _DOTTED_NUMBER.fullmatch(segment.words[index]):
        return False
    prefix = segment.get_text(max(index - 2, 0), index).rstrip(".:") if index else ""
    return prefix.endswith("§") or any(
        end == len(prefix) for _, end in get_language_facts(language).find_spans("label", prefix)
    )


@lru_cache(maxsize=512)
def read_mentions(segment: Segment, language: str) -> tuple[Mention, ...]:
    """Return the values of `segment` in their order. They do not overlap."""
    reader, mentions, end = _Reader(segment, language), [], 0
    for index, (word, kind) in enumerate(zip(segment.words, segment.kinds, strict=True)):
        if index >= end and (kind == NUMBER or _may_start_value(word, language)) and (mention := reader.read(index)):
            mentions.append(mention)
            end = mention.end
    return tuple(mentions)


@lru_cache(maxsize=1 << 14)
def _may_start_value(word: str, language: str) -> bool:
    return bool(
        build_word_key(word) in _load_key_prefixes(language)
        or word in _HAN_NUMERALS
        or word[0].isdecimal()
        or word == "元"
        or _ROMAN_NUMERAL.fullmatch(word.upper().removesuffix("E"))
        or find_inflected_name(word, language)
    )


@cache
def _load_key_prefixes(language: str) -> frozenset[str]:
    keys = (key.split() for key in (*load_number_words(language), *load_calendar_names(language)))
    return frozenset(" ".join(words[:end]) for words in keys for end in range(1, len(words) + 1))


def _get_inner_scale(term: Mention) -> Decimal:
    """Return the scale inside a word such as "doscientos" or "mil", below which a term may follow. Otherwise 0."""
    is_round = term.notation == "word" and term.value and not term.value % 100
    return Decimal(0 if not is_round else 1000 if term.value == 1000 else 100)


class _Reader:
    def __init__(self, segment: Segment, language: str) -> None:
        self.segment, self.language, self.facts = segment, language, get_number_facts(language)
        self.has_myriads = get_primary_language(language) in MYRIAD_LANGUAGES

    def read(self, index: int) -> Mention | None:
        """Return the value that starts at the token `index`, with its units and readings."""
        first = self._read_fraction(index) or self._read_term(index)
        if first is None or first.domain != "number" or first.value is None:
            return first
        is_cardinal = not first.is_ordinal and not first.is_multiplicative
        mention = self._read_compound(first) if is_cardinal else first
        return self._add_readings(self._add_units(mention))

    def _create(self, notation: Notation, start: int, end: int, value: Decimal | int | None) -> Mention:
        span = self.segment.spans[start][0], self.segment.spans[end - 1][1]
        return Mention(notation, start, end, span, None if value is None else Decimal(value))

    def _read_term(self, index: int) -> Mention | None:
        """Return the value at `index` without any scale word."""
        segment, word, token = self.segment, self.segment.words[index], self.segment.get_token(index)
        if segment.kinds[index] == NUMBER:
            return self._read_digits(index)
        if segment.kinds[index] != WORD:
            return None
        if ordinal := _ORDINAL.fullmatch(word):
            return self._create("ordinal", index, index + 1, int(ordinal[1]))
        if (roman := _ROMAN_NUMERAL.fullmatch(token)) and roman[1] in ROMAN_NUMERALS:
            mention = self._create("roman", index, index + 1, ROMAN_NUMERALS[roman[1]])
            return replace(mention, is_certain=len(roman[1]) > 1 and roman[1] not in ("IV", "XX", "XXX"))
        return self._read_words(index) or self._read_han_digits(index)

    def _read_digits(self, index: int) -> Mention:
        token, value = self.segment.get_token(index), None
        if len(token) <= _MAX_NUMBER_LENGTH and not is_label_number(self.segment, index, self.language):
            quantity = parse_value(token, self.language)
            if isinstance(quantity, Quantity) and not quantity.exponent:
                value = quantity.magnitude if quantity.fraction else Decimal(quantity.integer_part or 0)
                value = -value if quantity.is_negative else value
        return self._create("digits", index, index + 1, value)

    def _read_fraction(self, index: int) -> Mention | None:
        """Return a fraction such as "3/4", "½" or "1 1/2" at `index`."""
        segment, words = self.segment, self.segment.words
        for start in (index + 1, index) if words[index].isdecimal() and len(words[index]) <= 3 else (index,):
            terms, end = words[start : start + 3], start + 3
            if terms and _VULGAR_FRACTION.fullmatch(token := segment.get_token(start)):
                terms, end = tuple(unicodedata.normalize("NFKC", token).partition("⁄")), start + 1
            if (
                len(terms) < 3
                or terms[1] not in "/⁄"
                or not all(term.isdecimal() and len(term) < 3 for term in terms[::2])
            ):
                continue
            if 0 < int(terms[0]) < int(terms[2]) and int(terms[2]) in (2, 3, 4, 5, 8, 16):
                value = Decimal(terms[0]) / Decimal(terms[2]) + (Decimal(words[index]) if start > index else 0)
                parts = (self._read_digits(part) for part in range(index, end) if segment.kinds[part] == NUMBER)
                return replace(self._create("fraction", index, end, value), parts=tuple(parts))
        return None

    def _read_words(self, start: int) -> Mention | None:
        """Return the longest number word, month or weekday at `start`."""
        words, prefixes = self.segment.words, _load_key_prefixes(self.language)
        numbers, names = load_number_words(self.language), load_calendar_names(self.language)
        key, end, best = build_word_key(words[start]), start + 1, ("", 0)
        while key in prefixes:
            best = (key, end) if key in numbers or key in names else best
            end += end + 1 < len(words) and words[end] in JOINERS
            key, end = f"{key} {build_word_key(words[end]) if end < len(words) else ''}", end + 1
        key, end = best
        name = names.get(key) if key else find_inflected_name(words[start], self.language)
        if name and (mention := self._create_name(name, start, end or start + 1)):
            return mention
        if not (entry := numbers.get(key)):
            return None
        is_certain = entry.value >= 2 + entry.is_ordinal and bool(entry.rule_sets or entry.is_multiplicative)
        is_certain &= key not in build_word_key(self.facts.get("ambiguous", "")).split() and not self.has_myriads
        return replace(self._create("word", start, end, entry.value), is_certain=is_certain, entry=entry)

    def _create_name(self, name: CalendarName, start: int, end: int) -> Mention | None:
        segment = self.segment
        is_dated = NUMBER in segment.kinds[max(start - 2, 0) : end + 2]
        # "may" is no month where the language writes "May", unless the whole text is in lower case.
        lacks_capital = name.names and name.names[0][:1].isupper() and segment.get_token(start).islower()
        if lacks_capital and not (segment.text.islower() and (is_dated or len(segment.words[start]) > 5)):
            return None
        if name.is_abbreviated and not is_dated and segment.get_token(start).islower():
            return None
        is_certain = is_dated or not name.is_abbreviated and (start > 0 or len(segment.words[start]) > 3)
        mention = self._create("name", start, end, name.value)
        return replace(mention, domain=name.domain, is_certain=is_certain, entry=name)

    def _read_han_digits(self, start: int) -> Mention | None:
        """Return one Han digit, a year such as "二零一九", or an empty value before a leading "十"."""
        words, end = self.segment.words, start
        while end < min(len(words), start + _MAX_NUMBER_LENGTH) and words[end] in _HAN_VALUES:
            end += 1
        if end - start > 2:
            value = int("".join(str(_HAN_VALUES[word]) for word in words[start:end]))
            return self._create("han", start, end, value)
        if end > start or words[start : start + 2] == ("元", "年"):
            return replace(self._create("han", start, start + 1, _HAN_VALUES.get(words[start], 1)), is_certain=False)
        if words[start] in _HAN_NUMERALS:
            mention = self._create("han", start, start + 1, 1)
            return replace(mention, span=(mention.span[0],) * 2, is_certain=False)
        return None

    def _read_compound(self, first: Mention) -> Mention:
        """Return `first` with the scale words and smaller terms after it, as in "3만 5천" or "two hundred and five"."""
        segment, (scales, pattern) = self.segment, load_scale_words(self.language)
        assert first.value is not None
        amounts, offset, exponents, terms = [abs(first.value)], first.span[1], list[int](), [first]
        limit, follows_scale = _get_inner_scale(first), False
        for _ in range(_MAX_COMPOUND_TERMS):
            if (scale := pattern.match(segment.text, offset)) and (exponent := scales.get(scale[1].lower())):
                if scale[1].isascii() and len(scale[1]) == 1:
                    # "5m" may be metres or millions.
                    if len(terms) == 1 and not exponents and first.has_digits:
                        return replace(first, readings=(("scale", first.value.scaleb(exponent)),))
                    break
                # In "三百十", a smaller scale word has an implied one.
                limit = Decimal(10) ** exponent
                amount = Decimal(1) if follows_scale and exponent < exponents[-1] else amounts.pop()
                while amounts and amounts[-1] < limit:
                    amount += amounts.pop()
                amounts.append(amount * limit)
                exponents.append(exponent)
                offset, follows_scale = scale.end(), True
            elif limit and (term := self._read_next_term(first, offset)) and term.value and 0 < term.value < limit:
                amounts.append(term.value)
                terms.append(term)
                follows_scale = False
                offset, limit = term.span[1], _get_inner_scale(term)
            else:
                break
        if offset == first.span[1]:
            return first
        return replace(
            first,
            end=segment.find_overlapping_tokens(offset - 1, offset).stop,
            span=(first.span[0], offset),
            value=sum(amounts, Decimal(0)).copy_sign(first.value),
            exponents=tuple(exponents),
            parts=tuple(part for term in terms for part in term.parts or [term] if part.notation == "digits"),
            is_certain=first.notation != "han" and (first.is_certain or not self.has_myriads) or len(terms) > 1,
            entry=None,
        )

    def _read_next_term(self, first: Mention, offset: int) -> Mention | None:
        """Return the term at the character `offset` if it continues the compound that `first` starts."""
        segment = self.segment
        index = segment.find_overlapping_tokens(offset, offset + 1).start
        index += index < len(segment) and first.notation != "digits" and segment.words[index] in _CONJUNCTIONS
        if index >= len(segment) or segment.spans[index][0] < offset:
            return None
        term = self._read_term(index)
        if not term or term.notation != first.notation or term.domain != "number" or term.span[0] == term.span[1]:
            return None
        if term.notation != "digits":
            return None if term.is_ordinal or term.is_multiplicative else term
        has_scale = load_scale_words(self.language)[1].match(segment.text, term.span[1])
        return term if has_scale or self.has_myriads and segment.spans[index][0] - offset <= 1 else None

    def _add_units(self, mention: Mention) -> Mention:
        segment, offset = self.segment, mention.span[1]
        if mention.is_multiplicative:
            return replace(mention, units=(Unit(frozenset([TIMES]), mention.start, mention.end),))
        if _MONTH_SUFFIX.match(segment.text, offset) and mention.value in range(1, 13):
            return replace(mention, domain="month", is_certain=True)
        if mention.exponents and segment.words[mention.end : mention.end + 1] in (("de",), ("di",), ("of",), (".",)):
            offset = segment.spans[mention.end][1]
        before = find_currency_before(segment, mention.start, self.language) if mention.has_digits else None
        after = find_unit_after(segment, offset, self.language)
        # A sign that touches the next number is that number's, as in "5 $10".
        if after and segment.kinds[after.end : after.end + 1] == (NUMBER,) and segment.words[after.end - 1] in "$€£¥":
            after = None
        is_certain = mention.is_certain
        if self.has_myriads and not is_certain and mention.value != 1:
            following = segment.text[offset : offset + 3].lstrip()
            is_counted = bool(after) or following.startswith(tuple(self.facts.get("counters", "").split()))
            is_certain = is_counted and following[0] != "分"
        return replace(mention, units=tuple(filter(None, (before, after))), is_certain=is_certain)

    def _add_readings(self, mention: Mention) -> Mention:
        """Return `mention` with its values as a year of another calendar, a decade, a century or tenths."""
        text, (start, end), value = self.segment.text, mention.span, mention.value
        assert value is not None
        before, after = text[max(start - _CONTEXT_LENGTH, 0) : start], text[end : end + 2 * _CONTEXT_LENGTH]
        readings: list[tuple[str, Decimal | int]] = []
        if tenths := _TENTHS_SUFFIX.match(after):
            following = _HAN_VALUES.get(text[start - 1 : start]) if mention.notation == "han" else None
            percentage = following * 10 + value if following else value * 10 if value < 10 else value
            mention = replace(mention, is_certain=mention.is_certain or bool(tenths["discount"]) and not following)
            readings.append(("percent", 100 - percentage if tenths["discount"] else percentage))
        if mention.notation == "fraction" or mention.notation == "word" and value < 1:
            readings += [("rounded", round(value, 2)), ("percent", value * 100)]
        if 0 < value < 10_000 and value == (number := int(value)):
            readings += [("year", year) for year in convert_to_gregorian(number, before, after, self.language)]
            if not number % 10 and (_DECADE_SUFFIX.match(after) or _DECADE_PREFIX.match(before) or mention.is_ordinal):
                readings.append(("decade", number + 1900 if number < 100 else number % 100))
                readings += [("century", number // 100 + 1)] if number >= 1000 and not number % 100 else []
            if number < 25 and (_CENTURY.search(before) or _CENTURY.search(after)):
                readings.append(("century", (number - 1) * 100))
        if not readings:
            return mention
        if (
            "decade" in dict(readings)
            and _DECADE_SUFFIX.match(after)
            and value > 1000
            or value != 1
            and mention.is_ordinal
        ):
            mention = replace(mention, units=())  # "1980s" has no seconds
        return replace(mention, readings=(*mention.readings, *((name, Decimal(other)) for name, other in readings)))
