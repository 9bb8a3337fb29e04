"""Aligns an MT draft with its source, and restores the source's tags, placeholders and numbers in it."""

from functools import cached_property

import numpy as np

from matchlight.advice import Draft
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.suggest.merge import tuning
from matchlight.engine.suggest.render.numbers import write_number
from matchlight.engine.suggest.render.output_tokens import get_whitespace_at
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.memory.alignment.extraction import PhraseExtractor, TargetSpans
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.providers.source import SpanTranslation
from matchlight.qa.verify.codes import find_unpaired_codes
from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.qa.verify.numbers import find_unpaired_numbers
from matchlight.text.encoding import get_generalized_ids
from matchlight.text.markup import find_tag_pairs
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import LONE_TAG, NUMBER, OPENING_TAG, WORD, Segment, tokenize

_Edit = tuple[int, int, str]
"""A character range of the draft, and its replacement."""


def compute_rare_word_mask(comparison: Comparison) -> np.ndarray:
    """Return [source word]: whether it is so rare in the memory that the decoder may use an MT translation of it."""
    totals = comparison.snapshot.word_lexicon.get_source_totals(get_generalized_ids(comparison.query.items))
    return (totals[:, OCCURRENCE_COUNT] < tuning.RARE_WORD_THRESHOLD) & (np.array(comparison.new_source.kinds) == WORD)


class AlignedDraft:
    """A non-empty draft, word-aligned with the new source of `comparison`."""

    def __init__(self, draft: Draft, comparison: Comparison) -> None:
        self.origin, self.segment, self.comparison = draft.origin, tokenize(draft.text), comparison
        source = comparison.new_source
        languages, glossaries = comparison.verifier.languages, comparison.verifier.glossaries
        related = glossaries.find_related_spans([(source, self.segment)], 0) if glossaries else ()
        pair = Comparison(
            source.text, [RequestMatch(source.text, draft.text)], comparison.snapshot, related, languages, glossaries
        )
        self.alignment = pair.alignment
        self.records = self.alignment.target.items
        forward, backward = self.alignment.posteriors
        self.link_mask = (forward + backward)[:, :, 0] / 2 >= MIN_LINK_CONFIDENCE / 255
        """[source word, draft word]"""

    def __len__(self) -> int:
        return len(self.segment)

    @cached_property
    def words(self) -> list[int]:
        """The draft's word IDs. As in a fragment, a number has the ID of the source's number, whatever its format."""
        words, comparison = self.records["word"].tolist(), self.comparison
        numbers = align_numbers(comparison.new_source, self.segment, comparison.verifier.languages)
        for source_index, draft_index in numbers.equal.items():
            words[draft_index] = int(comparison.query.items["word"][source_index])
        return words

    def extract_target_spans(self, starts: np.ndarray, lengths: np.ndarray) -> TargetSpans:
        """Return the minimal draft spans for the given source spans, where the alignment is consistent with one."""
        return PhraseExtractor(self.alignment.source, self.alignment.target).extract_minimal_spans(starts, lengths)

    def extract_rare_phrases(self) -> list[SpanTranslation]:
        """Return the draft's translations of rare source words, which the decoder would leave untranslated."""
        source, rare_mask = self.comparison.new_source, compute_rare_word_mask(self.comparison)
        lengths = range(1, tuning.MAX_DRAFT_PHRASE_WORDS + 1)
        source_spans = [
            (position, length)
            for length in lengths
            for position in range(len(source) + 1 - length)
            if rare_mask[position : position + length].all()
        ]
        # The alignment is unreliable around a wrong number or negation.
        if not source_spans or any(
            fault.kind in ("number", "negation") for fault in self.comparison.verifier.find_faults(source, self.segment)
        ):
            return []
        spans = self.extract_target_spans(*np.array(source_spans).T)
        span_pairs = zip(
            (source_spans[index] for index in spans.query_index), spans.start.tolist(), spans.end.tolist(), strict=True
        )
        return [
            SpanTranslation(position, position + length, self.segment.get_text(start, end), self.origin)
            for (position, length), start, end in span_pairs
        ]


def restore_placeables(draft: AlignedDraft, base: ExampleBase) -> str:
    """Return the draft's text with its tags, placeholders and numbers corrected to those of the source."""
    text, edits = draft.segment.text, [*_find_code_edits(draft, base.new_source), *_find_number_edits(draft, base)]
    # Insertions at the same offset stay in source order.
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = text[:start] + replacement + text[end:]
    return text


def _find_code_edits(draft: AlignedDraft, source: Segment) -> list[_Edit]:
    """Return edits that replace or delete the draft's wrong tags and placeholders, and insert missing tags."""
    verifier = draft.comparison.verifier
    missing, added = find_unpaired_codes(source, draft.segment, verifier.languages.target, verifier.snapshot)
    faults = verifier.find_faults(source, draft.segment) if added else []
    edits = []
    for draft_index in added:
        replacement_index = next(
            (
                source_index
                for source_index in missing
                if source.kinds[source_index] == draft.segment.kinds[draft_index]
            ),
            None,
        )
        if replacement_index is None and not any(
            fault.side == "target" and fault.start <= draft_index < fault.end for fault in faults
        ):
            continue  # an addition that the verifier allows, such as emphasis
        missing = [source_index for source_index in missing if source_index != replacement_index]
        edits.append(
            (
                *draft.segment.spans[draft_index],
                "" if replacement_index is None else source.get_token(replacement_index),
            )
        )
    # A missing placeholder may have been translated, so only tags are inserted.
    return edits + [
        _build_tag_insertion(draft, source, source_index)
        for source_index in missing
        if source.kinds[source_index] <= LONE_TAG
    ]


def _build_tag_insertion(draft: AlignedDraft, source: Segment, tag_index: int) -> _Edit:
    """Return the edit that inserts the source's tag at `tag_index`.

    Paired tags enclose the translation of their words, and a lone tag follows the translation of the word before it.
    """
    tag = source.get_token(tag_index)
    spans = draft.segment.spans
    words = [index for index in range(len(source)) if not _is_tag(source, index)]
    if not words or tag_index < words[0] or tag_index > words[-1]:
        offset = 0 if not words or tag_index < words[0] else len(draft.segment.text)
        return offset, offset, tag
    is_opening = source.kinds[tag_index] == OPENING_TAG
    closing_indices = find_tag_pairs(source.words, source.kinds)
    partner_index = (closing_indices | {closing: opening for opening, closing in closing_indices.items()}).get(
        tag_index
    )
    enclosed = [
        index
        for index in words
        if partner_index is not None and min(tag_index, partner_index) < index < max(tag_index, partner_index)
    ]
    enclosed = enclosed or [
        next(index for index in words if index > tag_index)
        if is_opening
        else max(index for index in words if index < tag_index)
    ]
    draft_indices = np.flatnonzero(draft.link_mask[enclosed].any(0))
    draft_indices = draft_indices if len(draft_indices) else draft.alignment.source.items["link"][enclosed]
    offset = spans[draft_indices.min()][0] if is_opening else spans[draft_indices.max()][1]
    needs_space = (
        source.kinds[tag_index] == LONE_TAG
        and get_whitespace_at(source, tag_index)
        and not UNSPACED_CHARACTER.search(draft.segment.text)
    )
    return offset, offset, f" {tag}" if needs_space else tag


def _is_tag(segment: Segment, index: int) -> bool:
    return OPENING_TAG <= segment.kinds[index] <= LONE_TAG


def _find_number_edits(draft: AlignedDraft, base: ExampleBase) -> list[_Edit]:
    """Return edits that correct the draft's numbers. One that may be a unit conversion is left for the verifier."""
    missing, added = find_unpaired_numbers(base.new_source, draft.segment, base.comparison.verifier.languages)
    if len(missing) != len(added):
        return []
    pairs = zip(missing, added, strict=True)
    return [
        (*draft.segment.spans[draft_index], write_number(base, source_index))
        for source_index, draft_index in pairs
        if _has_same_unit(draft, base, source_index, draft_index)
    ]


def _has_same_unit(draft: AlignedDraft, base: ExampleBase, source_index: int, draft_index: int) -> bool:
    """Return whether two numbers appear to have the same unit, so that the draft's value is not a conversion."""
    source, segment = base.new_source, draft.segment
    if (
        base.query["stem"][source_index] == draft.records["stem"][draft_index]
        and source.words[source_index][0].isdigit() == segment.words[draft_index][0].isdigit()
    ):
        return ":" not in source.words[source_index]
    unit_offset = 1 + (source.words[source_index + 1 : source_index + 2] == ("°",))
    if source.kinds[source_index + unit_offset : source_index + unit_offset + 1] not in (
        (WORD,),
        (NUMBER,),
    ) or draft_index + unit_offset >= len(segment):
        return (
            segment.kinds[draft_index + 1 : draft_index + 2] != (WORD,)
            or source.kinds[source_index + 1 : source_index + 2] == segment.kinds[draft_index + 1 : draft_index + 2]
        )
    return (
        source.words[source_index + unit_offset] == segment.words[draft_index + unit_offset]
        or draft.alignment.link_counts[source_index + unit_offset, draft_index + unit_offset, 0] >= 2
    )
