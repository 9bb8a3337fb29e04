"""The verifier's rule for values: each one of the source is in the target, with its unit, sign and noun."""

from collections.abc import Callable
from decimal import Decimal
from itertools import product
from os.path import commonprefix

import numpy as np

from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.number_alignment import MAX_CANDIDATES, align_numbers, has_same_unit
from matchlight.qa.verify.number_qualifiers import find_qualifier_fault
from matchlight.text.encoding import STEM_LENGTH, hash_word, strip_diacritics
from matchlight.text.languages import LanguagePair
from matchlight.text.locales import get_conventions
from matchlight.text.mentions import Mention, read_mentions
from matchlight.text.tokens import NUMBER, WORD, Segment
from matchlight.text.units import find_unit_ids, is_conversion

_MAX_SWAP_DISTANCE = 4
"""Two numbers may have been swapped if fewer than this many others are between them."""
_MIN_NOUN_LINKS, _MIN_NOUN_LINK_FRACTION, _MIN_COGNATE_PREFIX = 1.5, 0.25, 5
_SCALE_EXPONENTS, _MAX_ABBREVIATION_LENGTH = (3, 4, 5, 6, 7, 8, 9, 12), 4
_MAX_FUNCTION_WORD_LENGTH = 3
_MAX_DAY, _MIN_YEAR, _YEARS = 31, 1000, range(1900, 2100)

_Pair = tuple[Mention, Mention]


def find_number_indices(segment: Segment) -> list[int]:
    return [index for index, kind in enumerate(segment.kinds) if kind == NUMBER]


def find_number_faults(
    source: Segment, target: Segment, languages: LanguagePair, lexicon: CombinedLexicon | None = None
) -> list[Fault]:
    """Return the faults for changed, swapped, missing and added values, and for changed units and qualifiers.

    `lexicon`, of stems, shows which nouns translate each other. Without it, only units and cognates do.
    """
    if NUMBER not in target.kinds and not read_mentions(source, languages.source):
        return []
    comparison = ValueComparison(source, target, languages, lexicon)
    swapped = comparison.find_swapped()
    faults = [comparison.create_fault(*pair) for pair in (*comparison.changed, *swapped)]
    faults += [Fault("number", "source", mention.start, mention.end) for mention in comparison.missing]
    faults += [Fault("number", "target", mention.start, mention.end) for mention in comparison.added]
    swapped_starts = {target_mention.start for _, target_mention in swapped}
    for pair in comparison.alignment.pairs:
        if pair[1].start not in swapped_starts and (fault := find_qualifier_fault(*pair, (source, target), languages)):
            faults.append(fault)
    return faults


def find_unpaired_numbers(source: Segment, target: Segment, languages: LanguagePair) -> tuple[list[int], list[int]]:
    """Return the source indices of the numbers in digits that the target lacks, and the target indices of its own.

    A changed or swapped number is in both lists, at the same position.
    """
    comparison = ValueComparison(source, target, languages)
    pairs = comparison.changed + comparison.find_swapped()
    missing, added = [old for old, _ in pairs] + comparison.missing, [new for _, new in pairs] + comparison.added
    return [old.start for old in missing if old.has_digits], [new.start for new in added if new.has_digits]


class ValueComparison:
    """Explains the values of a source and a target that their alignment leaves unpaired."""

    def __init__(
        self, source: Segment, target: Segment, languages: LanguagePair, lexicon: CombinedLexicon | None = None
    ) -> None:
        self.source, self.target, self.languages, self.lexicon = source, target, languages, lexicon
        self.alignment = align_numbers(source, target, languages)
        self.missing, self.added = map(list, self.alignment.unpaired)
        """The numbers in digits that nothing accounts for. A word that is no number in translation is no fault."""
        self.changed = list[_Pair]()
        """Each source value with the different one that the target has in its place."""
        if self.missing or self.added:
            self._explain_unpaired()

    def _explain_unpaired(self) -> None:
        self._discard_implied()
        self._take_pairs(self._is_equivalent)
        self.changed += self._take_pairs(lambda *pair: self._is_same_domain(*pair) and self.counts_same_thing(*pair))
        self.changed += self._take_pairs(lambda source, target: source.has_digits and target.has_digits)
        self.changed += self._take_pairs(self._is_sole_counterpart)
        self.missing = [
            mention for mention in self.missing if mention.has_digits and not self._is_implied_one(mention, 0)
        ]
        self.added = [mention for mention in self.added if mention.has_digits and not self._is_implied_one(mention, 1)]

    def _take_pairs(self, is_pair: Callable[[Mention, Mention], bool]) -> list[_Pair]:
        """Remove the pairs that satisfy `is_pair` from `missing` and `added`, and return them."""
        pairs, unpaired = [], []
        for source in self.missing:
            if target := next((other for other in self.added[:MAX_CANDIDATES] if is_pair(source, other)), None):
                pairs.append((source, target))
                self.added.remove(target)
            else:
                unpaired.append(source)
        self.missing = unpaired
        return pairs

    def _discard_implied(self) -> None:
        """Discard the century of "20世纪80年代", and the days and months of a calendar with months of its own."""
        paired = [mention for pair in self.alignment.pairs for mention in pair]
        has_decade = any(relation == "decade" for mention in paired for relation, _ in mention.readings)
        has_other_months = any(
            source.value != target.value
            and sum(relation == "year" for relation, _ in source.readings + target.readings) > 1
            for source, target in self.alignment.pairs
        )
        for mentions in self.missing, self.added:
            mentions[:] = [
                mention
                for mention in mentions
                if not (has_decade and "century" in dict(mention.readings))
                and not (has_other_months and mention.value is not None and mention.value <= _MAX_DAY)
            ]

    def _is_equivalent(self, source: Mention, target: Mention) -> bool:
        """Return whether one value is the other in another unit, or may be so by a scale word that is not known."""
        if not source.value or not target.value:
            return source.value is not None and target.value is not None and self._is_conversion(source, target)
        if self._is_conversion(source, target) or self._is_shortened_year(source.value, target.value):
            return True
        sides = (source, self.source, self.languages.source), (target, self.target, self.languages.target)
        smaller, segment, language = sides[abs(target.value) < abs(source.value)]
        ratio = max(source.value / target.value, target.value / source.value).normalize().as_tuple()
        if ratio.sign or ratio.digits != (1,) or ratio.exponent not in _SCALE_EXPONENTS:
            return False
        word = _get_word(segment, smaller.end)
        if not word or smaller.exponents or any(unit.start >= smaller.end for unit in smaller.units):
            return False
        is_abbreviation = len(word) <= _MAX_ABBREVIATION_LENGTH and segment.words[smaller.end + 1 : -1][:1] == (".",)
        return (is_abbreviation or not get_conventions(language)) and not self.counts_same_thing(source, target)

    def _is_shortened_year(self, *values: Decimal) -> bool:
        is_dated = any(source.domain == "month" for source, _ in self.alignment.pairs)
        return is_dated and max(values) in _YEARS and max(values) % 100 == min(values)

    @staticmethod
    def _is_conversion(source: Mention, target: Mention) -> bool:
        assert source.value is not None and target.value is not None
        return any(
            is_conversion(source.value, left, target.value, right)
            for left, right in product(source.units, target.units)
        )

    @staticmethod
    def _is_same_domain(source: Mention, target: Mention) -> bool:
        """Return whether the two can contradict each other. A word contradicts only a value of its own kind."""
        if source.domain != target.domain or not (source.is_certain or target.is_certain):
            return False
        if source.can_mean(target.value) or target.can_mean(source.value):
            return False
        return source.has_digits or target.has_digits or source.is_ordinal == target.is_ordinal

    def _is_sole_counterpart(self, source: Mention, target: Mention) -> bool:
        """Return whether each is the only certain value of its kind that its text has left."""
        if not (source.is_certain and target.is_certain and self._is_same_domain(source, target)):
            return False
        if source.domain != "number":
            return True
        # A year is no counterpart of "two".
        is_large = [(mention.value or 0) >= _MIN_YEAR for mention in (source, target)]
        if is_large[0] != is_large[1] and not (source.readings and target.readings):
            return False
        if bool(source.units) != bool(target.units) or source.units and not has_same_unit(source, target):
            return False
        return all(
            sum(other.is_certain and other.domain == "number" for other in side[:MAX_CANDIDATES]) == 1
            for side in (self.missing, self.added)
        )

    def _is_implied_one(self, mention: Mention, side: int) -> bool:
        """Return whether `mention` is one of a unit that the other text names without a number, as in "a day"."""
        if mention.value != 1 or not mention.units:
            return False
        other, language = (self.target, self.source)[side], self.languages[1 - side]
        counted = {unit.start for value in read_mentions(other, language) if value.is_certain for unit in value.units}
        return any(
            len(word) > 2 and index not in counted and find_unit_ids(word, language) & mention.units[-1].ids
            for index, word in enumerate(other.words)
        )

    def counts_same_thing(self, source: Mention, target: Mention) -> bool:
        """Return whether the two values have the same unit, or nouns after them that translate each other."""
        if source.units and target.units:
            return has_same_unit(source, target)
        return self._are_translations(_get_word(self.source, source.end), _get_word(self.target, target.end))

    def _are_translations(self, source_word: str, target_word: str) -> bool:
        if not source_word or not target_word:
            return False
        source_word, target_word = strip_diacritics(source_word), strip_diacritics(target_word)
        if source_word == target_word or len(commonprefix([source_word, target_word])) >= _MIN_COGNATE_PREFIX:
            return len(source_word) > 1
        if not self.lexicon:
            return False
        source_id, target_id = (
            np.array([hash_word(word[:STEM_LENGTH])], np.uint32) for word in (source_word, target_word)
        )
        links = self.lexicon.get_link_counts(source_id, target_id)[0]
        return bool(
            links >= _MIN_NOUN_LINKS
            and links >= _MIN_NOUN_LINK_FRACTION * self.lexicon.get_source_totals(source_id)[0, OCCURRENCE_COUNT]
        )

    def find_swapped(self) -> list[_Pair]:
        """Return each source value with the target value that has its unit or noun, where two were swapped."""
        pairs = sorted(
            (pair for pair in self.alignment.pairs if pair[0].domain == "number" and pair[0].is_certain),
            key=lambda pair: pair[0].start,
        )
        suspects = [pair for pair in pairs if not has_same_unit(*pair)] if len(pairs) > 1 else []
        swapped = dict[int, _Pair]()
        for position, first in enumerate(suspects):
            for second in suspects[position + 1 : position + 1 + _MAX_SWAP_DISTANCE]:
                if not {first[1].start, second[1].start} & swapped.keys() and self._is_swap(first, second):
                    swapped |= {second[1].start: (first[0], second[1]), first[1].start: (second[0], first[1])}
        return list(swapped.values())

    def _is_swap(self, first: _Pair, second: _Pair) -> bool:
        if first[0].value is not None and first[0].value == second[0].value:
            return False
        crossed = (first[0], second[1]), (second[0], first[1])
        has_nouns = all(
            (source.units or _get_word(self.source, source.end))
            and (target.units or _get_word(self.target, target.end))
            for source, target in crossed
        )
        has_crossed_unit = any(
            has_same_unit(*pair) and all(mention.units[-1].is_distinctive for mention in pair) for pair in crossed
        )
        if not (
            has_nouns
            and has_crossed_unit
            or all(self.counts_same_thing(*pair) for pair in crossed)
            or all(self._has_same_label(*pair) for pair in crossed)
        ):
            return False
        return not any(self._shares_context(*pair) for pair in (first, second))

    def _has_same_label(self, source: Mention, target: Mention) -> bool:
        """Return whether the words before the two values translate each other, as in "page 3" and "Seite 3"."""
        words = _get_word(self.source, source.start - 1), _get_word(self.target, target.start - 1)
        return min(map(len, words)) > _MAX_FUNCTION_WORD_LENGTH and self._are_translations(*words)

    def _shares_context(self, source: Mention, target: Mention) -> bool:
        """Return whether the noun or the label of the source value is beside the equal target value, on either side."""
        if source.units and target.units:
            return False
        noun, label = _get_word(self.source, source.end), _get_word(self.source, source.start - 1)
        before, after = _get_word(self.target, target.start - 1), _get_word(self.target, target.end)
        # An adjective or a classifier may come before the noun.
        neighbours = before, after, after and _get_word(self.target, target.end + 1)
        is_label = len(label) > _MAX_FUNCTION_WORD_LENGTH and not (source.units or target.units)
        return any(self._are_translations(*words) for words in product((noun, label if is_label else ""), neighbours))

    def create_fault(self, source: Mention, target: Mention) -> Fault:
        """Return the fault of `target`, which stands where the value of `source` should."""
        return Fault("number", "target", target.start, target.end, self.source.text[slice(*source.span)])


def _get_word(segment: Segment, index: int) -> str:
    """Return the folded word at `index`, or "" if there is none."""
    return segment.words[index] if 0 <= index < len(segment) and segment.kinds[index] == WORD else ""
