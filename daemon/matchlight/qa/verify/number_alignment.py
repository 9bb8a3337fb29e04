"""Aligns the values of a source and a target: 1,000 equals German 1.000, 3 pm equals 15 Uhr, and 2 equals "twice"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

import regex

from matchlight.qa.verify.number_equality import are_number_tokens_equal
from matchlight.text.languages import LanguagePair
from matchlight.text.mentions import Mention, read_mentions
from matchlight.text.number_words import find_spelled_number, get_number_facts
from matchlight.text.tokens import NUMBER, WORD, Segment
from matchlight.text.units import Unit, find_unit_ids, is_same_unit
from matchlight.text.values import Date, Quantity, Time, parse_value, to_ascii_digits

MAX_CANDIDATES = 24
"""A value is compared with at most this many unpaired ones, which keeps the time linear in a table of numbers."""
_DIGITS = regex.compile(r"\d+")
_DIGIT_GROUP_SEPARATORS = frozenset("-‐‑–./()")
_MIN_IDENTIFIER_DIGITS = 7


class NumberAlignment(NamedTuple):
    """The alignment of the values of a source and a target. Integers are token indices."""

    equal: dict[int, int]
    """Maps each source number in digits to the target number that has the same value in digits."""
    reworded: dict[int, list[int]]
    """Maps a source number in digits to another notation: "3" to "three", "25/11/2023" to "25 November 2023"."""
    missing: list[int]
    added: list[int]
    """The numbers in digits that only the source has, and those that only the target has."""
    pairs: list[tuple[Mention, Mention]]
    groups: list[tuple[list[Mention], list[Mention]]]
    """The source's and the target's parts of each date, time or identifier that they divide differently."""
    unpaired: tuple[list[Mention], list[Mention]]
    """The source's values that are neither in `pairs` nor in `groups`, and the target's."""


def has_same_unit(first: Mention, second: Mention) -> bool:
    return any(is_same_unit(*units) for units in product(first.units, second.units))


@lru_cache(maxsize=128)
def align_numbers(source: Segment, target: Segment, languages: LanguagePair) -> NumberAlignment:
    """Align the values of `source` and `target`, the surest correspondences first."""
    aligner = _Aligner(source, target, languages)
    if any(aligner.unpaired):
        aligner.pair_values()
    missing, added = ([mention.start for mention in side if mention.has_digits] for side in aligner.unpaired)
    return NumberAlignment(
        aligner.equal, aligner.reworded, missing, added, aligner.pairs, aligner.groups, aligner.unpaired
    )


class _Aligner:
    """Each `side` is 0 for the source and 1 for the target."""

    def __init__(self, source: Segment, target: Segment, languages: LanguagePair) -> None:
        self.segments, self.languages = (source, target), languages
        self.mentions = read_mentions(source, languages.source), read_mentions(target, languages.target)
        self.groups = list[tuple[list[Mention], list[Mention]]]()
        self.unpaired = list(self.mentions[0]), list(self.mentions[1])
        self.pairs, self.equal, self.reworded = (
            list[tuple[Mention, Mention]](),
            dict[int, int](),
            dict[int, list[int]](),
        )

    def pair_values(self) -> None:
        self._pair_by_key(self._get_text_key)
        self._pair_by_key(lambda _, mention: (mention.domain, mention.value) if mention.is_certain else None)
        self._pair_by_test(lambda source, target: source.has_digits and target.has_digits)
        self._pair_identifiers()
        for side in (0, 1):
            self._pair_split_values(side)
        self._pair_by_test(lambda source, target: source.is_certain and target.is_certain)
        self._pair_by_test(has_same_unit)
        self._pair_by_test(self._is_plausible)
        if self._split_compounds():
            self._pair_by_test(lambda source, target: source.is_certain or target.is_certain)
        for side in (0, 1):
            self._pair_unlisted_words(side)

    def _get_text_key(self, side: int, mention: Mention) -> object:
        return mention.has_digits and (mention.domain, self.segments[side].words[mention.start : mention.end])

    def _pair_by_key(self, get_key: Callable[[int, Mention], object]) -> None:
        groups = defaultdict[object, tuple[list[Mention], list[Mention]]](lambda: ([], []))
        for side, mentions in enumerate(self.unpaired):
            for mention in mentions:
                if key := get_key(side, mention):
                    groups[key][side].append(mention)
        paired = [pair for sources, targets in groups.values() for pair in self._select_pairs(sources, targets)]
        self._record_pairs(paired)

    def _pair_by_test(self, is_eligible: Callable[[Mention, Mention], bool]) -> None:
        self._record_pairs(self._select_pairs(*self.unpaired, is_eligible))

    def _select_pairs(
        self,
        sources: list[Mention],
        targets: list[Mention],
        is_eligible: Callable[[Mention, Mention], bool] = lambda *_: True,
    ) -> list[tuple[Mention, Mention]]:
        """Return pairs of equal values: those with the same unit first, and otherwise in their order."""
        pairs, remaining = [], dict(enumerate(targets))
        for needs_unit in (True, False) if len(sources) + len(targets) > 2 else (False,):
            unpaired = []
            for source in sources:
                for position, target in islice(remaining.items(), MAX_CANDIDATES):
                    is_allowed = (not needs_unit or has_same_unit(source, target)) and is_eligible(source, target)
                    if is_allowed and self._are_equal(source, target):
                        pairs.append((source, remaining.pop(position)))
                        break
                else:
                    unpaired.append(source)
            sources = unpaired
        return pairs

    def _are_equal(self, source: Mention, target: Mention) -> bool:
        if source.domain != target.domain:
            # A month may be a bare number, as in "5/2026", but is never a count.
            number, name = (source, target) if source.domain == "number" else (target, source)
            if (number.domain, name.domain) != ("number", "month") or not (number.has_digits or name.has_digits):
                return False
        if source.notation == target.notation == "digits" and not (source.parts or target.parts):
            if self._are_tokens_equal(source, target):
                return True
            if source.value == target.value:
                return False
        return source.can_mean(target.value) or target.can_mean(source.value)

    def _are_tokens_equal(self, source: Mention, target: Mention) -> bool:
        return are_number_tokens_equal(self.segments[0], source.start, self.segments[1], target.start, self.languages)

    def _is_plausible(self, source: Mention, target: Mention) -> bool:
        """Return whether an uncertain word may be the other value. "1 h" is not "un" in "un délai de 3 h"."""
        if source.is_certain == target.is_certain:
            return source.is_certain or source.value != 1
        certain, candidates = (source, self.unpaired[1]) if source.is_certain else (target, self.unpaired[0])
        return not any(
            candidate.has_digits and has_same_unit(certain, candidate) for candidate in candidates[:MAX_CANDIDATES]
        )

    def _record_pairs(self, pairs: list[tuple[Mention, Mention]]) -> None:
        self.pairs += pairs
        for side in (0, 1):
            self._remove(side, (pair[side] for pair in pairs))
        for source, target in pairs:
            numbers = [mention.parts or (mention,) * mention.has_digits for mention in (source, target)]
            if len(numbers[0]) == len(numbers[1]) and all(map(self._are_tokens_equal, *numbers)):
                self.equal |= {left.start: right.start for left, right in zip(*numbers, strict=True)}
            else:
                self.reworded |= {number.start: list(target.tokens) for number in numbers[0]}

    def _remove(self, side: int, mentions: Iterable[Mention]) -> None:
        if starts := {mention.start for mention in mentions}:
            self.unpaired[side][:] = [mention for mention in self.unpaired[side] if mention.start not in starts]

    def _record_group(self, sources: list[Mention], targets: list[Mention]) -> None:
        """Record that `sources` together have the value of `targets`."""
        indices = [mention.start for mention in targets if mention.has_digits]
        self.reworded |= {mention.start: indices for mention in sources if mention.has_digits}
        self.groups.append((sources, targets))
        self._remove(0, sources)
        self._remove(1, targets)

    def _pair_identifiers(self) -> None:
        """Pair telephone and account numbers that have the same digits in other groups."""
        if not all(any(mention.has_digits for mention in side) for side in self.unpaired):
            return
        source_runs, target_runs = map(self._find_digit_runs, (0, 1))
        for digits in source_runs.keys() & target_runs.keys():
            runs = source_runs[digits], target_runs[digits]
            if len(runs[0]) + len(runs[1]) > 2:
                self._record_group(
                    *(
                        [value for value in run if value.start not in self._get_equal(side)]
                        for side, run in enumerate(runs)
                    )
                )

    def _get_equal(self, side: int) -> Iterable[int]:
        return self.equal.values() if side else self.equal.keys()

    def _find_digit_runs(self, side: int) -> dict[str, list[Mention]]:
        """Return the long runs of numbers that only separators divide, by their digits."""
        segment, runs = self.segments[side], list[list[Mention]]()
        for mention in (mention for mention in self.mentions[side] if mention.has_digits):
            if runs and _DIGIT_GROUP_SEPARATORS.issuperset(segment.words[runs[-1][-1].end : mention.start]):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        texts = (to_ascii_digits(segment.get_text(run[0].start, run[-1].end)) for run in runs)
        by_digits = {"".join(_DIGITS.findall(text)): run for text, run in zip(texts, runs, strict=True)}
        return {digits: run for digits, run in by_digits.items() if len(digits) >= _MIN_IDENTIFIER_DIGITS}

    def _pair_split_values(self, side: int) -> None:
        """Pair each date, time or list of `side` with its parts in the other text."""
        for mention in self.unpaired[side][:MAX_CANDIDATES]:
            if mention.notation == "digits" and not mention.parts and (parts := self._find_parts(side, mention)):
                self._record_group(*(([mention], parts) if side == 0 else (parts, [mention])))

    def _find_parts(self, side: int, mention: Mention) -> list[Mention]:
        """Return the other text's values that together are the parts of `mention`, or [] if one is absent.

        Zero minutes may be absent, and so may a month, unless the text names another.
        """
        token = to_ascii_digits(self.segments[side].get_token(mention.start))
        value, candidates = parse_value(token, self.languages[side]), self.unpaired[1 - side][:MAX_CANDIDATES]
        if isinstance(value, Quantity) and value.group_separator != " ":
            return []
        remaining, parts = Counter(part.lstrip("0") for part in _DIGITS.findall(token)), []
        for candidate in sorted(candidates, key=lambda candidate: not candidate.has_digits):
            if candidate.value is None or not (candidate.is_certain and candidate.domain != "weekday"):
                continue
            text = self.segments[1 - side].get_text(candidate.start, candidate.end)
            texts = [to_ascii_digits(text)] if candidate.has_digits else [str(candidate.value)]
            for text in texts + [str(year) for relation, year in candidate.readings if relation == "year"]:
                if (digits := Counter(part.lstrip("0") for part in _DIGITS.findall(text))) <= remaining:
                    remaining -= digits
                    parts.append(candidate)
                    break
        optional = Counter[str]()
        if isinstance(value, Date) and not any(other.domain == "month" and other.is_certain for other in candidates):
            optional[str(value.year_month_day[1])] = 1
        elif isinstance(value, Time):
            optional[""] = 1
        return sorted(parts, key=lambda part: part.start) if remaining <= optional else []

    def _split_compounds(self) -> bool:
        """Replace each unpaired compound by its numbers, and return whether there was one.

        "3 to 5 million" may be "3 millones a 5 millones". A compound is split only if the other text has all its parts.
        """
        scaled = [[value for value in side[:MAX_CANDIDATES] if value.parts] for side in self.unpaired]
        for side, mentions in enumerate(self.unpaired):
            values = {value.value for value in self.unpaired[1 - side] if not value.parts}
            for mention in scaled[side]:
                if all(part.value in values for part in mention.parts):
                    position = mentions.index(mention)
                    mentions[position : position + 1] = mention.parts
        return any(scaled)

    def _pair_unlisted_words(self, side: int) -> None:
        """Pair the numbers of `side` with words of the other text that the reader did not recognise."""
        segment, other = self.segments[side], self.segments[1 - side]
        numbers = [
            value for value in self.unpaired[side][:MAX_CANDIDATES] if value.is_certain and value.domain != "weekday"
        ]
        used_indices = {index for mention in self.mentions[1 - side] for index in mention.tokens} if numbers else set()
        for mention in numbers:
            is_prefix = segment.words[mention.end : mention.end + 1] == ("-",) or not mention.has_digits
            for value in (mention.value, *(value for relation, value in mention.readings if relation == "decade")):
                if (
                    value is None
                    or value != int(value)
                    or value < 0
                    or mention.domain == "month"
                    and not mention.has_digits
                ):
                    continue
                if counterpart := self._find_unlisted_word(side, mention, int(value), used_indices, is_prefix):
                    span = other.spans[counterpart.start][0], other.spans[counterpart.stop - 1][1]
                    word = Mention("word", counterpart.start, counterpart.stop, span, value, is_certain=False)
                    ids = find_unit_ids(other.words[counterpart.start], self.languages[1 - side])
                    dual = get_number_facts(self.languages[1 - side]).get("dual")
                    if value == 2 and dual and regex.fullmatch(dual, other.words[counterpart.start]):
                        word = replace(
                            word, notation="dual", units=(Unit(ids, counterpart.start, counterpart.stop),) * bool(ids)
                        )
                    self._record_pairs([(mention, word) if side == 0 else (word, mention)])
                    self._remove(1 - side, [inner for inner in self.unpaired[1 - side] if inner.start in counterpart])
                    used_indices.update(counterpart)
                    break

    def _find_unlisted_word(
        self, side: int, mention: Mention, number: int, used_indices: set[int], is_prefix: bool
    ) -> range:
        segment, other, language = self.segments[side], self.segments[1 - side], self.languages[1 - side]
        for index, word in enumerate(other.words):
            if index in used_indices or other.kinds[index] == NUMBER:
                continue
            if not word.isalpha() and str(number) in _DIGITS.findall(word) and word not in segment.words:
                return range(index, index + 1)
        if mention.value == Decimal(2) and mention.units and (dual := get_number_facts(language).get("dual")):
            for index, word in enumerate(other.words):
                is_free = index not in used_indices and other.kinds[index] == WORD
                if is_free and regex.fullmatch(dual, word) and find_unit_ids(word, language) & mention.units[-1].ids:
                    return range(index, index + 1)
        return find_spelled_number(number, other, language, used_indices, is_prefix)
