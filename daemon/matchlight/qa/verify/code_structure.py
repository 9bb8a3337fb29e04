"""Verifies the arrangement of a target's codes: nesting, argument order, date fields and ICU message syntax."""

import re
from functools import cache

import regex
from babel import Locale, UnknownLocaleError

from matchlight.qa.verify.faults import Fault
from matchlight.text import atoms
from matchlight.text.code_identity import find_printf_arguments
from matchlight.text.languages import get_primary_language
from matchlight.text.markup import find_tag_pairs, get_tag_type
from matchlight.text.tokens import CLOSING_TAG, MARK, NUMBER, OPENING_TAG, PLACEHOLDER, Segment

MESSAGE_HEAD = regex.compile(atoms.MESSAGE_HEAD)
PLURAL_HEAD = re.compile(r"\{\s*(\w+)\s*,\s*plural\s*,.*", re.DOTALL)
_ENTITY_NAME = re.compile(r"&([a-zA-Z]{2,30});")


def find_structure_faults(source: Segment, target: Segment, language: str) -> list[Fault]:
    """Return the faults in the arrangement of `target`, which has the codes of `source` and is in `language`."""
    if max(target.kinds, default=0) <= NUMBER:
        return []
    for find_misplaced in (_find_misplaced_tags, _find_misplaced_braces):
        if len(misplaced := find_misplaced(target)) > len(find_misplaced(source)):
            return [Fault("structure", "target", misplaced[0], misplaced[0] + 1)]
    if len(empty_pairs := _find_empty_tag_pairs(target)) > len(_find_empty_tag_pairs(source)):
        return [Fault("structure", "target", empty_pairs[-1], empty_pairs[-1] + 2)]
    return _find_argument_faults(source, target) or _find_plural_faults(target, language)


def find_broken_syntax(source: Segment, target: Segment, missing: list[int]) -> list[Fault]:
    """Return a fault for what `target` has left of an entity of `source`, or of a delimiter in `missing`."""
    for delimiter in "*`":
        if any(delimiter in source.words[index] for index in missing):
            stray = [index for index, word in enumerate(target.words) if word == delimiter]
            if len(stray) > source.words.count(delimiter):
                return [Fault("structure", "target", stray[-1], stray[-1] + 1)]
    for name in _ENTITY_NAME.findall(source.text)[:20] if "&" in target.text else ():
        damaged = re.compile(rf"& {name}(?![a-zA-Z]) ?;?|&{name}(?![a-zA-Z;]) ?;?")
        if (match := damaged.search(target.text)) and not damaged.search(source.text):
            span = target.find_overlapping_tokens(*match.span())
            return [Fault("code", "target", span.start, span.stop, f"&{name};")]
    return []


def _find_empty_tag_pairs(segment: Segment) -> list[int]:
    """Return the indices of the opening tags that are directly followed by their closing tags."""
    return [start for start, end in find_tag_pairs(segment.words, segment.kinds).items() if end == start + 1]


def _find_misplaced_tags(segment: Segment) -> list[int]:
    """Return the indices of the paired tags that are reversed or cross another pair."""
    types = {
        index: get_tag_type(segment.words[index])
        for index, kind in enumerate(segment.kinds)
        if kind in (OPENING_TAG, CLOSING_TAG)
    }
    opened, closed = (
        {tag_type for index, tag_type in types.items() if segment.kinds[index] == kind}
        for kind in (OPENING_TAG, CLOSING_TAG)
    )
    stack: list[int] = []
    for index, tag_type in types.items():
        is_open = bool(stack) and (segment.kinds[stack[-1]], types[stack[-1]]) == (OPENING_TAG, tag_type)
        if is_open and segment.kinds[index] == CLOSING_TAG:
            stack.pop()
        elif tag_type in opened and tag_type in closed:
            stack.append(index)
    return stack


def _find_misplaced_braces(segment: Segment) -> list[int]:
    """Return the indices of the tokens that break ICU message syntax.

    A head contains only cases, each case contains text, and both are closed.
    """
    stack, misplaced = list[tuple[int, bool]](), []
    if not MESSAGE_HEAD.search(segment.text):
        return []
    for index, (word, kind) in enumerate(zip(segment.words, segment.kinds, strict=True)):
        in_head, is_closing = bool(stack) and stack[-1][1], (word, kind) == ("}", MARK)
        is_case = kind == PLACEHOLDER and word.endswith("{")
        if is_closing and stack:
            opening_index, _ = stack.pop()
            if opening_index == index - 1:
                misplaced.append(index)
        elif is_case != in_head or is_closing:
            misplaced.append(index)
        elif is_case or kind == PLACEHOLDER and MESSAGE_HEAD.fullmatch(word):
            stack.append((index, not is_case))
    return misplaced + [index for index, _ in stack]


def _find_argument_faults(source: Segment, target: Segment) -> list[Fault]:
    """Return a fault for each printf conversion of `target` that would get an argument of another type.

    Its `expected` text has the index of the source's argument.
    """
    source_arguments, target_arguments = (
        find_printf_arguments(segment.words, segment.kinds) for segment in (source, target)
    )
    formats = {argument.number: argument.format for argument in source_arguments}
    wrong = [argument for argument in target_arguments if formats.get(argument.number) != argument.format]
    if not wrong or MESSAGE_HEAD.search(source.text):
        return []
    unclaimed = {argument.number for argument in source_arguments} - {
        argument.number for argument in target_arguments if argument not in wrong
    }
    faults = []
    for argument in wrong:
        number = min((number for number in unclaimed if formats[number] == argument.format), default=None)
        unclaimed -= {number}
        expected = f"%{number}${argument.format}" if number and target.kinds[argument.position] == PLACEHOLDER else ""
        faults.append(Fault("structure", "target", argument.position, argument.position + 1, expected))
    return faults


def _find_plural_faults(target: Segment, language: str) -> list[Fault]:
    """Return a fault for the first plural message of `target` that lacks a case which `language` needs."""
    stack = list[tuple[int, set[str]]]()
    for index, (word, kind) in enumerate(zip(target.words, target.kinds, strict=True)):
        if kind == PLACEHOLDER and word.endswith("{") and stack:
            stack[-1][1].add(word[:-1].strip())
            stack.append((index, set()))
        elif kind == PLACEHOLDER and MESSAGE_HEAD.fullmatch(word):
            stack.append((index, set()))
        elif (word, kind) == ("}", MARK) and stack:
            head_index, cases = stack.pop()
            if PLURAL_HEAD.fullmatch(target.words[head_index]):
                categories = get_plural_categories(language)
                required = {category for count, category in enumerate(categories) if count and f"={count}" not in cases}
                if absent := sorted({"other", *required} - cases):
                    return [Fault("structure", "target", head_index, head_index + 1, ", ".join(absent))]
    return []


@cache
def get_plural_categories(language: str) -> tuple[str, ...]:
    """Return CLDR's plural category of each count from 0 to 199, or nothing if `language` is unknown."""
    try:
        return tuple(map(Locale.parse(get_primary_language(language)).plural_form, range(200)))
    except (UnknownLocaleError, ValueError):
        return ()
