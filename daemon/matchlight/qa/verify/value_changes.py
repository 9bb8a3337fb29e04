"""Follows each value of a match from its source to the new source, and derives what its target must say instead."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import regex

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.date_changes import format_date_like, read_date_fields
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.number_alignment import NumberAlignment, align_numbers, has_same_unit
from matchlight.text.calendars import convert_to_gregorian
from matchlight.text.locales import get_plural_category
from matchlight.text.mention_writer import format_like
from matchlight.text.mentions import Mention, read_mentions
from matchlight.text.number_words import NumberWord, get_number_facts
from matchlight.text.tokens import WORD, Segment, tokenize
from matchlight.text.units import TIMES, format_with_unit, is_other_unit

_ATTACHED_ENDING = regex.compile(r"['’:]\p{Ll}{1,4}\b")
_MAX_DATE_TOKENS = 10
_NOUN_PREFIX = 4
"""Two forms of a noun share this many initial letters."""


class Substitution(NamedTuple):
    """The `text` that replaces the tokens `target`, because the tokens `old` have become the tokens `new`."""

    old: range
    new: range
    target: range
    text: str


class ValueChanges:
    """The values of a match that are no mere atoms, because one of its texts does not write them in digits alone."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match, self.languages = match, match.verifier.languages
        self.alignment = align_numbers(match.old_source, match.target, self.languages)

    @cached_property
    def _successors(self) -> dict[int, Mention]:
        """The new source's value in the place of each old one, by the old one's start."""
        match, language = self.match, self.languages.source
        new_by_start = {mention.start: mention for mention in read_mentions(match.new_source, language)}
        successors, unmapped = {}, []
        for old in read_mentions(match.old_source, language):
            new = new_by_start.get(match.old_to_new[old.start])
            if new and new.domain == old.domain:
                successors[old.start] = new_by_start.pop(new.start)
            else:
                unmapped.append(old)
        # A number must keep its position, but a month may move around its day.
        groups = [
            (
                [old for old in unmapped if old.start in difference.old and old.domain == "number"],
                [new for new in new_by_start.values() if new.start in difference.new and new.domain == "number"],
            )
            for difference in (match.pattern_differences if unmapped else ())
        ]
        groups += [
            (
                [old for old in unmapped if old.domain == domain],
                [new for new in new_by_start.values() if new.domain == domain],
            )
            for domain in ("month", "weekday")
        ]
        for olds, news in groups:
            if len(olds) == len(news):
                successors |= {old.start: new for old, new in zip(olds, news, strict=True)}
        return successors

    @cached_property
    def _changed_pairs(self) -> list[tuple[Mention, Mention]]:
        """The aligned values of the match that the new source has changed or dropped, other than atoms."""
        pairs = []
        for old, target in self.alignment.pairs:
            new = self._successors.get(old.start)
            if new and new.value == old.value or old.value is None:
                continue
            is_atom = old.start in self.alignment.equal and (not new or new.has_digits)
            # "2 Millionen" becomes "1 Million".
            if is_atom and new and target.exponents and len(new.parts) == len(target.parts) == 1:
                is_atom = not self._changes_plural(target.parts[0], new.parts[0])
            is_dropped_word = not new and not old.has_digits and self._is_kept_or_uncertain(old)
            if not is_atom and not is_dropped_word:
                pairs.append((old, target))
        return pairs

    def _is_kept_or_uncertain(self, old: Mention) -> bool:
        return not old.is_certain or self.match.old_to_new[old.start] >= 0

    @cached_property
    def substitutions(self) -> list[Substitution]:
        """The changed values whose new text follows from the old one."""
        substitutions = []
        for old, target in self._changed_pairs:
            new = self._successors.get(old.start)
            if (
                new
                and self._is_substitutable(old, new, target)
                and (substitution := self._substitute(old, new, target))
            ):
                substitutions.append(substitution)
        return substitutions + [
            substitution for group in self.alignment.groups if (substitution := self._substitute_date(*group))
        ]

    def _substitute_date(self, olds: list[Mention], targets: list[Mention]) -> Substitution | None:
        match, (source_language, target_language) = self.match, self.languages
        news = sorted(
            (self._successors[old.start] for old in olds if old.start in self._successors), key=attrgetter("start")
        )
        if len(news) != len(olds) or not news or not read_date_fields(targets, match.target, target_language):
            return None
        old_span, new_span, target_span = (range(side[0].start, side[-1].end) for side in (olds, news, targets))
        fields = read_date_fields(news, match.new_source, source_language)
        if not fields or fields == read_date_fields(olds, match.old_source, source_language):
            return None
        text = format_date_like(fields, targets, match.target, target_language)
        is_contiguous = max(map(len, (old_span, new_span, target_span))) <= _MAX_DATE_TOKENS
        return Substitution(old_span, new_span, target_span, text) if text and is_contiguous else None

    @cached_property
    def has_unwritable_change(self) -> bool:
        """Whether a changed number is inside words of the target that cannot be rewritten, as in "a fortnight"."""
        substituted = {substitution.old.start for substitution in self.substitutions}
        olds = [old for old, target in self._changed_pairs if not target.has_digits]
        if not any(mention.has_digits for mention in self.alignment.unpaired[1]):
            # A number that counts nothing, such as a page's, may simply have been left out.
            olds += [old for old in self.alignment.unpaired[0] if old.units or old.is_ordinal or self._get_noun(old)]
        return any(
            old.start not in substituted and old.domain == "number" and old.notation in ("digits", "ordinal")
            for old in olds
            if (new := self._successors.get(old.start)) and new.value != old.value
        )

    def _get_noun(self, old: Mention) -> str:
        """Return the lowercase word after `old` in the match's source, or ""."""
        word = self.match.old_source.get_text(old.end, min(old.end + 1, len(self.match.old_source)))
        return word if word.islower() and len(word) >= _NOUN_PREFIX else ""

    @cached_property
    def explains_all_differences(self) -> bool:
        """Whether there are substitutions, and the sources differ in nothing else but atoms."""
        olds, news = set[int](), set[int]()
        for substitution in self.substitutions:
            olds.update(substitution.old)
            news.update(substitution.new)
        return bool(olds) and all(
            olds.issuperset(difference.old) and news.issuperset(difference.new)
            for difference in self.match.pattern_differences
        )

    def _is_substitutable(self, old: Mention, new: Mention, target: Mention) -> bool:
        """Return whether `target` stands for `old` and nothing else, and `new` is a value of the same kind."""
        is_ordinal_changed = old.is_ordinal != new.is_ordinal and not self._is_day(target)
        if not (old.is_certain or new.is_certain) or is_ordinal_changed:
            return False
        if (old.is_multiplicative or new.is_multiplicative or _contains_unit(target)) and not has_same_unit(old, new):
            return False
        # "5月3日至9日" names the month of two dates once, and "un" may be an article.
        if any(other.domain == old.domain and other.value == old.value for other in self.alignment.unpaired[0]):
            return False
        candidates = (other for other in self.alignment.unpaired[1] if other.value == target.value)
        return target.is_certain or has_same_unit(old, target) or not any(candidates)

    def _is_day(self, target: Mention) -> bool:
        return any(month.domain == "month" and 0 <= month.start - target.end <= 1 for _, month in self.alignment.pairs)

    def _select_example(self, old: Mention, target: Mention) -> tuple[Mention, str]:
        """Return the mention and the text whose notation the new value takes: those of `target`, or plain digits."""
        text = self.match.target.text[slice(*target.span)]
        # Only the first of a month is an ordinal in "1er mai".
        is_first_day = (
            target.notation == "ordinal" and target.value == 1 and not old.is_ordinal and self._is_day(target)
        )
        # An inflection that ICU lacks cannot be given to another number, but digits need none.
        is_inflected = (
            target.notation == "word"
            and not (isinstance(target.entry, NumberWord) and target.entry.rule_sets or target.is_multiplicative)
            and get_number_facts(self.languages.target).get("inflects")
            and not old.is_ordinal
            and self._get_noun(old)
        )
        return (replace(target, notation="digits", entry=None), "") if is_first_day or is_inflected else (target, text)

    def _substitute(self, old: Mention, new: Mention, target: Mention) -> Substitution | None:
        segment, language = self.match.target, self.languages.target
        if (value := self._convert_value(old, new, target)) is None:
            return None
        start, end = target.span
        if (text := format_like(value, *self._select_example(old, target), language, not new.has_digits)) is None:
            return None
        old_span, new_span, target_span = old.tokens, new.tokens, target.tokens
        # "Twice" has its unit inside, so the units of all three texts belong to the substitution.
        if _contains_unit(target) or old.is_multiplicative or new.is_multiplicative:
            old_span, new_span = _extend_over_unit(old), _extend_over_unit(new)
            if not _contains_unit(target):
                if not has_same_unit(old, target):
                    return None
                target_span, end = _extend_over_unit(target), segment.spans[target.units[-1].end - 1][1]
                is_inflected = self._changes_plural(target, new)
                text = (
                    is_inflected
                    and format_with_unit(text, value, TIMES, language)
                    or text + segment.text[target.span[1] : end]
                )
        first, last = segment.spans[target_span.start][0], segment.spans[target_span.stop - 1][1]
        return Substitution(old_span, new_span, target_span, segment.text[first:start] + text + segment.text[end:last])

    def _convert_value(self, old: Mention, new: Mention, target: Mention) -> Decimal | None:
        """Return the value that is to `new` as that of `target` is to `old`."""
        if new.value is None or old.value is None or target.value is None or target.value == old.value:
            return new.value
        if (relation := next((name for name, value in old.readings if value == target.value), None)) is not None:
            values = [value for name, value in new.readings if name == relation]
            return values[0] if len(values) == 1 else None
        if [name for name, _ in target.readings] != ["year"]:
            return None
        year, (start, end), text = target.value + new.value - old.value, target.span, self.match.target.text
        years = convert_to_gregorian(int(year), text[:start], text[end:], self.languages.target)
        return year if years == (new.value,) else None

    def _changes_plural(self, target: Mention, new: Mention) -> bool:
        if target.value is None or new.value is None or target.value == new.value:
            return False
        return len({get_plural_category(value, self.languages.target) for value in (target.value, new.value)}) > 1

    def _find_unit_change(self, old: Mention, new: Mention, target: Mention) -> range:
        """Return the tokens of the unit of `target` if `new` has another unit than `old`, and otherwise none."""
        if has_same_unit(old, new) or not any(is_other_unit(*units) for units in product(old.units, new.units)):
            return range(0)
        stale = [unit for unit in target.units if any(is_other_unit(unit, other) for other in new.units)]
        return range(stale[0].start, stale[0].end) if stale else range(0)

    def _iter_successions(self) -> Iterator[tuple[Mention, Mention, Mention]]:
        for old, target in self.alignment.pairs:
            if new := self._successors.get(old.start):
                yield old, new, target

    def _find_rewritten(self, substitution: Substitution) -> list[int]:
        retained_words = tokenize(substitution.text).words
        return [index for index in substitution.target if self.match.target.words[index] not in retained_words]

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of the values and the units that the new source has changed or dropped."""
        stale = {index for _, target in self._changed_pairs for index in target.tokens}
        stale.update(index for substitution in self.substitutions for index in self._find_rewritten(substitution))
        return stale.union(*(self._find_unit_change(*mentions) for mentions in self._iter_successions()))

    def find_kept_digits(self) -> list[int]:
        """Return the target indices of the numbers in digits that both sources spell out with the same value."""
        retained = (
            target for old, new, target in self._iter_successions() if old.value == new.value and not old.has_digits
        )
        return [index for target in retained if target.has_digits for index in target.tokens]

    def find_agreeing_words(self) -> list[int]:
        """Return the target indices of the words that may have to agree with a new value.

        They are a noun whose new number takes another plural form, and an attached ending, as in "Mayıs'ta".
        """
        segment, indices = self.match.target, []
        for old, new, target in self._iter_successions():
            if old.value == new.value or not (following := segment.words[target.end : target.end + 2]):
                continue
            is_counted = new.domain == "number" and not new.is_ordinal and len(following[0]) >= _NOUN_PREFIX
            if is_counted and segment.kinds[target.end] == WORD and self._changes_plural(target, new):
                indices.append(target.end)
            elif _ATTACHED_ENDING.match(segment.text, target.span[1]):
                indices.append(target.end + 1)
        return indices

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return the faults for the old values that `hypothesis` keeps, and for the nouns and names that it loses."""
        return (
            self._find_kept_values(hypothesis) + self._find_lost_nouns(hypothesis) + self._find_lost_names(hypothesis)
        )

    def _find_lost_names(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each month or weekday that the match translates, and `hypothesis` lacks altogether."""
        new_source = self.match.new_source
        names = [new for _, new, _ in self._iter_successions() if new.domain != "number"]
        pairs = align_numbers(new_source, hypothesis, self.languages).pairs if names else []
        return [
            Fault("number", "source", name.start, name.end)
            for name in names
            if new_source.words[name.start] not in hypothesis.words
            and not any((new.domain, new.value) == (name.domain, name.value) for new, _ in pairs)
        ]

    @cached_property
    def _counted_nouns(self) -> dict[int, str]:
        """The match's translation of each noun that a changed number counts, by the noun's new index."""
        match, nouns = self.match, {}
        for old, new, target in self._iter_successions():
            if old.value == new.value or not old.end < len(match.old_source) or not new.end < len(match.new_source):
                continue
            is_same_noun = (
                match.old_source.words[old.end][:_NOUN_PREFIX] == match.new_source.words[new.end][:_NOUN_PREFIX]
            )
            if is_same_noun and target.end in match.get_linked_targets(old.end) and not old.units:
                nouns[new.end] = match.target.words[target.end]
        return {index: noun for index, noun in nouns.items() if noun.isalpha() and len(noun) > _NOUN_PREFIX}

    def _find_lost_nouns(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each counted noun that `hypothesis` has neither in some form nor as a new word."""
        if not self._counted_nouns:
            return []
        pairs = align_numbers(self.match.new_source, hypothesis, self.languages).pairs
        following = {new.end: hypothesis.words[target.end : target.end + 1] for new, target in pairs}
        return [
            Fault("difference", "source", index, index + 1)
            for index, noun in self._counted_nouns.items()
            if not any(noun[:_NOUN_PREFIX] in word for word in hypothesis.words)
            and set(following.get(index, ())) <= set(self.match.target.words)
        ]

    def _find_kept_values(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each old value that `hypothesis` keeps and the new source lacks."""
        match = self.match
        # A number in digits that stays is the verifier's own fault.
        words = {match.target.words[target.start] for _, target in self._changed_pairs if not target.has_digits}
        if not words:
            return []
        allowed = Counter(match.target.words[index] for index in _find_unaligned(words, match.target, self.alignment))
        faults = []
        for index in _find_unaligned(words, hypothesis, align_numbers(match.new_source, hypothesis, self.languages)):
            allowed[hypothesis.words[index]] -= 1
            if allowed[hypothesis.words[index]] < 0:
                faults.append(Fault("number", "target", index, index + 1))
        return faults


def _find_unaligned(words: set[str], target: Segment, alignment: NumberAlignment) -> list[int]:
    """Return the indices at which `target` has one of `words` outside the values that are aligned with its source."""
    aligned = {index for _, mention in alignment.pairs for index in mention.tokens}
    return [index for index, word in enumerate(target.words) if word in words and index not in aligned]


def _contains_unit(mention: Mention) -> bool:
    return mention.is_multiplicative or mention.notation == "dual"


def _extend_over_unit(mention: Mention) -> range:
    return range(mention.start, max([mention.end, *(unit.end for unit in mention.units)]))
