"""Verifies what qualifies a number: its unit, its comparison, its percent sign and the range that it ends."""

from collections.abc import Iterator

import regex

from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair
from matchlight.text.mentions import Mention
from matchlight.text.number_patterns import DASHES
from matchlight.text.tokens import NUMBER, Segment
from matchlight.text.units import is_other_unit, is_same_unit

COMPARISON_SIGN = regex.compile(r"(?:[<>≤≥＜＞≦≧]|&[lg]t;)=?")
_SIGN_BEFORE_NUMBER = regex.compile(rf"(?r)({COMPARISON_SIGN.pattern})\s?")
_MAX_RANGE_LENGTH, _MAX_COMPARISON_DISTANCE = 5, 10
"""In tokens."""
_INCLUSIVE_SIGN = regex.compile("[=≤≥≦≧]")


def find_qualifier_fault(
    source: Mention, target: Mention, texts: tuple[Segment, Segment], languages: LanguagePair
) -> Fault | None:
    """Return a fault if `source` and `target`, equal values of the two `texts`, differ in what qualifies them."""
    source_text, target_text = texts
    equal = align_numbers(source_text, target_text, languages).equal
    for unit in target.units if source.units else ():
        if not any(is_same_unit(unit, other) for other in source.units) and any(
            is_other_unit(unit, other) for other in source.units
        ):
            return Fault("number", "target", *_get_extent(target), source_text.get_text(*_get_extent(source)))
    if equal.get(source.start) != target.start:
        return None
    source_start, target_start = _find_sign_start(source_text, source), _find_sign_start(target_text, target)
    signs = source_text.get_text(source_start, source.start), target_text.get_text(target_start, target.start)
    if all(signs) and len({bool(_INCLUSIVE_SIGN.search(sign)) for sign in signs}) > 1:
        word_classes = ["less"]
    else:
        word_classes = list(_find_qualifier_mismatches(source_text, source.start, target_text, target.start, languages))
    if {"less", "more"} & set(word_classes):
        return Fault("number", "target", target_start, target.end, source_text.get_text(source_start, source.end))
    if word_classes or _is_range_broken(source_text, source.start, equal):
        expected = source_text.get_text(*source_text.find_attached_span(source.start))
        return Fault("number", "target", target.start, target.start + 1, expected)
    return None


def _get_extent(mention: Mention) -> tuple[int, int]:
    """Return the token span of `mention` with its units."""
    return min(mention.start, mention.units[0].start), max(mention.end, mention.units[-1].end)


def _find_sign_start(segment: Segment, mention: Mention) -> int:
    """Return the index of the comparison sign before `mention`, or its own start if it has none."""
    offset = mention.span[0]
    sign = _SIGN_BEFORE_NUMBER.match(segment.text, max(offset - 6, 0), offset)
    index = segment.find_overlapping_tokens(*sign.span(1)).start if sign else mention.start
    return index if sign and segment.spans[index][0] == sign.start() else mention.start


def _find_qualifier_mismatches(
    source: Segment, source_index: int, target: Segment, target_index: int, languages: LanguagePair
) -> Iterator[str]:
    """Yield the class of each percent or comparison sign beside either number that the other text does not express."""
    sides = (source, source_index, languages.source), (target, target_index, languages.target)
    for (segment, index, _), (other, other_index, language) in (sides, sides[::-1]):
        for word_class in _find_adjacent_signs(segment, index):
            if word_class in _find_adjacent_signs(other, other_index):
                continue
            antonym = {"less": "more", "more": "less"}.get(word_class)
            if antonym in _find_adjacent_signs(other, other_index) or not _has_qualifier(
                word_class, other, other_index, language
            ):
                yield word_class


def _has_qualifier(word_class: str, segment: Segment, index: int, language: str) -> bool:
    """Return whether `segment` expresses `word_class` for the number at `index`.

    A word counts if it is near. A percent sign or word after a number counts only if that number is this one or
    closely follows it, as in "5 to 10%".
    """
    for span in get_language_facts(language).find_token_ranges(word_class, segment):
        distance, follows_number = span.start - index, segment.kinds[max(span.start - 1, 0)] == NUMBER
        if word_class == "percent" and (follows_number or segment.words[span.start] in ("%", "٪")):
            if follows_number and 0 < distance <= _MAX_RANGE_LENGTH:
                return True
        elif word_class == "percent" or abs(distance) <= _MAX_COMPARISON_DISTANCE:
            return True
    return False


def _find_adjacent_signs(segment: Segment, index: int) -> list[str]:
    """Return the classes ("less", "more", "percent") of the signs next to the number at `index`."""
    facts, start = get_language_facts("und"), max(index - 2, 0)
    context = segment.get_text(start, index + 1)
    min_end = segment.spans[index][0] - segment.spans[start][0] - 2
    word_classes = [
        word_class
        for word_class in ("less", "more")
        if any(end >= min_end for _, end in facts.find_spans(word_class, context))
    ]
    # In "95% 2.9", the sign belongs to the number before it.
    is_claimed = index > 1 and segment.words[index - 2][-1].isdecimal()
    is_claimed = is_claimed and segment.spans[index - 1][1] < segment.spans[index][0]
    if any(word in ("%", "٪") for word in segment.words[index if is_claimed else max(index - 1, 0) : index + 2]):
        word_classes.append("percent")
    return word_classes


def _is_range_broken(source: Segment, index: int, equal: dict[int, int]) -> bool:
    """Return whether the ends of a range such as "5-10" at `index` are reversed or far apart in the target."""
    if (
        index + 2 not in equal
        or source.words[index + 1] not in DASHES
        or source.find_attached_span(index)[1] <= index + 2
    ):
        return False
    # A telephone number has more than two groups.
    if DASHES & {*source.words[max(index - 1, 0) : index], *source.words[index + 3 : index + 4]}:
        return False
    is_repeated = any(source.words.count(source.words[end]) > 1 for end in (index, index + 2))
    return not is_repeated and not 1 < equal[index + 2] - equal[index] <= _MAX_RANGE_LENGTH
