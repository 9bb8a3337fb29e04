"""Formats the new source's numbers for the target language."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.text.encoding import DECIMAL, KIND_MASK, NUMBER_FORM_MASK
from matchlight.text.language_facts import get_language_facts
from matchlight.text.languages import LanguagePair
from matchlight.text.locales import is_currency
from matchlight.text.mentions import is_label_number
from matchlight.text.tokens import NUMBER, WORD, Segment, tokenize
from matchlight.text.values import Date, convert_digit_script, format_by_convention, format_by_example, parse_value

_NumberPair = tuple[str, str]
"""A source number, and the text that a translator wrote for it."""


def write_number(base: ExampleBase, position: int) -> str:
    """Return the target text for the number at `position` of the new source.

    The format comes from the first of these that has evidence: the best match, all matches, the memory, and CLDR.
    """
    token, languages = base.new_source.get_token(position), base.comparison.verifier.languages
    match_pairs = list(_iter_match_number_pairs(base))
    digit_example = match_pairs[0][1] if match_pairs else "0"
    form = int(base.query["flags"][position]) & NUMBER_FORM_MASK
    if not form or is_label_number(base.new_source, position, languages.source):
        return convert_digit_script(digit_example, token)
    if form == DECIMAL and _is_version_or_heading(base.new_source, position, languages.source):
        return token
    # A year-first date is unambiguous in every locale, so only a match may change its format.
    value = parse_value(token, languages.source)
    is_universal = isinstance(value, Date) and value.order == "ymd"
    for pairs in (
        match_pairs[:1],
        match_pairs,
        () if is_universal else _iter_memory_number_pairs(base.snapshot, form, languages),
    ):
        votes = Counter(
            text
            for source_text, target_text in pairs
            if (text := format_by_example(token, source_text, target_text, languages))
        )
        if votes:
            return votes.most_common(1)[0][0]
    return convert_digit_script(digit_example, format_by_convention(token, languages))


def _is_version_or_heading(segment: Segment, index: int, language: str) -> bool:
    """Return whether the decimal at `index` is an identifier, as in "Python 3.11" or the heading "4.2 Dosage"."""
    if "." not in segment.words[index]:
        return False
    if not index:
        heading = segment.get_text(1, min(3, len(segment))).lstrip(". ")
        return (
            heading[:1].isupper() and len(heading.split()[0]) > 3 and not get_language_facts(language).capitalises_nouns
        )
    previous = segment.get_token(index - 1)
    is_name = segment.kinds[index - 1] == WORD and not (previous if index > 1 else previous[1:] + "a").islower()
    return is_name and previous[0].isupper() and not is_currency(previous)


def _iter_number_pairs(source: Segment, target: Segment, languages: LanguagePair) -> Iterator[_NumberPair]:
    for index, target_index in align_numbers(source, target, languages).equal.items():
        if not is_label_number(source, index, languages.source) and not _is_version_or_heading(
            source, index, languages.source
        ):
            yield source.get_token(index), target.get_token(target_index)


def _iter_match_number_pairs(base: ExampleBase) -> Iterator[_NumberPair]:
    """Yield the number pairs of the trusted matches, best match first."""
    comparison = base.comparison
    for row in np.argsort(-comparison.scores, kind="stable").tolist():
        if comparison.matches[row].is_trusted:
            source, target = comparison.pairs[row]
            yield from _iter_number_pairs(source, target, comparison.verifier.languages)


def _iter_memory_number_pairs(snapshot: Snapshot, form: int, languages: LanguagePair) -> Iterator[_NumberPair]:
    """Yield the number pairs of an evenly spaced sample of the latest units that have a number of this `form`."""
    for index, live_mask in zip(snapshot.indexes, snapshot.live_masks, strict=True):
        source = index.units.source
        first_token = max(len(source.items) - tuning.NUMBER_SAMPLE_TOKENS, 0)
        positions = first_token + np.flatnonzero(
            source.items["flags"][first_token:] & (NUMBER_FORM_MASK | KIND_MASK) == form | NUMBER
        )
        rows = np.unique(
            source.starts.searchsorted(positions[:: len(positions) // tuning.NUMBER_SAMPLE_UNITS + 1], "right") - 1
        )
        for unit in map(index.units.get_match, rows[live_mask[rows]].tolist()):
            yield from _iter_number_pairs(tokenize(unit.source), tokenize(unit.target), languages)
