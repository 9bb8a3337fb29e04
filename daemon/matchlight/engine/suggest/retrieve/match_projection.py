"""Projects the new source onto a match's target, and finds the runs of that target which a repair may keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from matchlight.engine.suggest.retrieve import tuning
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.qa.verify.negation import find_listed_negations
from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.qa.verify.revision import Revision
from matchlight.text.edits import Difference
from matchlight.text.encoding import get_kinds, is_atom
from matchlight.text.tokens import CLOSING_TAG, MARK, NUMBER, OPENING_TAG, WORD

_SIGNS = frozenset("%<>≤≥=≠±×÷+€£¥$°")


@dataclass(frozen=True)
class MatchProjection:
    """The projection onto one match. Old words belong to the match's source, and new words to the new source."""

    row: int
    target_offset: int
    """The index of the match's first target token among all target tokens of the example base."""
    new_positions: np.ndarray
    """[old word]: its position in the new source, or -1."""
    changed_mask: np.ndarray
    """[new word]: whether no old word maps to it."""
    anchors: np.ndarray
    """[new word]: the target word that translates it if kept, or -1."""
    first_positions: np.ndarray
    last_positions: np.ndarray
    """[new word]: the first and last target positions that its translation has or would take."""
    keep_probabilities: np.ndarray
    """[target word]"""
    cut_points: set[int]
    """Target boundaries at which an insertion may be needed."""


class _TargetSpans(NamedTuple):
    """The position of each old word's translation in the target. Every array is [old word]."""

    has_link: np.ndarray
    anchors: np.ndarray
    """The single target word that represents it."""
    first: np.ndarray
    last: np.ndarray


def build_projections(base: ExampleBase) -> list[MatchProjection]:
    """Return the projections onto the best repairable matches, in descending order of score."""
    matches, scores = base.comparison.matches, base.comparison.scores
    rows = [row for row, match in enumerate(matches) if match.is_trusted and scores[row] >= tuning.MIN_REPAIR_SCORE]
    rows = [row for row in rows if base.comparison.revisions[row].conversions.is_repairable]
    return [
        _build_projection(base, row)
        for row in sorted(rows, key=lambda row: -scores[row])[: tuning.MAX_REPAIRED_MATCHES]
    ]


def compute_required_mask(base: ExampleBase, projections: Sequence[MatchProjection]) -> np.ndarray:
    """Return [new word]: whether a hypothesis must translate it, because dropping it could change the meaning.

    These are the words that the best repairable match lacks, if they are negations, signs, or rarely unaligned.
    """
    required_mask = base.null_probabilities < tuning.OPTIONAL_WORD_NULL_PROBABILITY
    required_mask &= get_kinds(base.query) != MARK
    negations = find_listed_negations(base.new_source, base.comparison.verifier.languages.source).certain
    required_mask[[span.start for span in negations]] = True
    required_mask[[index for index, word in enumerate(base.new_source.words) if word in _SIGNS]] = True
    return required_mask & (projections[0].changed_mask if projections else True)


def _build_projection(base: ExampleBase, row: int) -> MatchProjection:
    """Project the new source onto the match in `row`. Rules for atoms, names and literals override its hints."""
    old_source, target, offset = (
        base.extractor.source[row],
        base.extractor.target[row],
        int(base.extractor.target.starts[row]),
    )
    revision = base.comparison.revisions[row]
    differences, new_positions = revision.match.pattern_differences, _compute_new_positions(revision)
    spans = _find_target_spans(base, row, new_positions)
    changed_mask = np.ones(len(base.new_source), bool)
    changed_mask[new_positions[new_positions >= 0]] = False
    substitutions = revision.conversions.values.substitutions
    changed_mask[[position for substitution in substitutions for position in substitution.new]] = False

    # An atom is carried over if its source word maps to a new word, whose text it then takes.
    translated_positions = new_positions[target["link"]]  # [target word]: the new word that it would translate, or -1
    carried_mask = base.extractor.copied_atom_mask[offset : offset + len(target)] & (translated_positions >= 0)
    # A number that the source spells out is treated as an ordinary word.
    conversions = revision.conversions
    paired_numbers = [*(conversions.equal | conversions.converted).values(), *conversions.mistranslated.values()]
    is_spelled = (get_kinds(target) == NUMBER) & ~np.isin(np.arange(len(target)), paired_numbers)
    carried_mask &= ~is_spelled
    atom_mask = is_atom(target) & ~(
        is_spelled & _compute_explained_mask(revision, old_source, target, translated_positions)
    )
    keep = _correct_keep_probabilities(base, row, translated_positions)
    keep = np.where(atom_mask, carried_mask * np.maximum(keep, tuning.CARRIED_ATOM_PROBABILITY), keep)
    keep[[target_index for target_index in revision.stale_indices if not carried_mask[target_index]]] = 0

    anchors = _find_word_anchors(base, row, new_positions, differences, spans)
    anchors[translated_positions[carried_mask]] = np.flatnonzero(carried_mask)
    for source_index, target_indices in revision.conversions.reworded.items():
        if revision.conversions.is_unchanged(source_index):
            anchors[new_positions[source_index]] = target_indices[0]
            keep[target_indices] = tuning.CARRIED_ATOM_PROBABILITY
            atom_mask[target_indices] = False
    # Digits that translate a remaining number word stay with it.
    for old, mention in conversions.values.alignment.pairs:
        if old.notation == "word" and is_spelled[mention.start] and new_positions[old.start] >= 0:
            anchors[new_positions[old.start]], keep[mention.start] = mention.start, tuning.CARRIED_ATOM_PROBABILITY
    # The reader of the fragments writes the new value in the place of a substituted one.
    for substitution in substitutions:
        anchors[substitution.new], keep[substitution.target] = (
            substitution.target.start,
            tuning.CARRIED_ATOM_PROBABILITY,
        )
        atom_mask[substitution.target] = False
    kept_digits = conversions.values.find_kept_digits()
    keep[kept_digits], atom_mask[kept_digits] = tuning.CARRIED_ATOM_PROBABILITY, False
    agreeing = conversions.values.find_agreeing_words()
    keep[agreeing] = np.minimum(keep[agreeing], tuning.AGREEING_WORD_PROBABILITY)
    for source_index, target_index in revision.conversions.find_unit_links().items():
        if new_positions[source_index] >= 0:
            anchors[new_positions[source_index]], keep[target_index] = target_index, tuning.CARRIED_ATOM_PROBABILITY
    for source_index in revision.order.swapped_names:
        target_index = revision.match.target.words.index(revision.match.old_source.words[source_index])
        anchors[new_positions[source_index]], keep[target_index] = target_index, tuning.CARRIED_ATOM_PROBABILITY
    # Two target atoms with one source atom cannot both be kept.
    keep[atom_mask & (anchors[translated_positions] != np.arange(len(target)))] = 0
    for literal in base.literals:
        keep[[target_index for target_index in anchors[literal].tolist() if target_index >= 0]] = 0
        keep[
            [
                target_index
                for copy, new_span in revision.copies.changed_spans
                if new_span == literal
                for target_index in copy
            ]
        ] = 0
        anchors[literal], changed_mask[literal] = -1, True

    first, last = _compute_target_positions(len(base.new_source), new_positions, differences, spans)
    return MatchProjection(
        row,
        offset,
        new_positions,
        changed_mask,
        anchors,
        first,
        last,
        keep,
        _find_insertion_points(base, row, differences, spans),
    )


def _correct_keep_probabilities(base: ExampleBase, row: int, translated_positions: np.ndarray) -> np.ndarray:
    """Return [target word]: the hints, raised around substituted values, which the network took for changed words."""
    keep, values = base.get_keep_probabilities(row), base.comparison.revisions[row].conversions.values
    is_unaffected = np.full(len(keep), values.explains_all_differences)
    for substitution in values.substitutions:
        nearby = slice(
            max(substitution.target.start - tuning.VALUE_CONTEXT, 0), substitution.target.stop + tuning.VALUE_CONTEXT
        )
        is_unaffected[nearby] |= translated_positions[nearby] >= 0
    raised = base.comparison.suspected_errors.clip_values(row, np.maximum(keep, tuning.CARRIED_ATOM_PROBABILITY), 0)
    return np.where(is_unaffected, raised, keep)


def _compute_new_positions(revision: Revision) -> np.ndarray:
    """Return [old word]: its position in the new source, or -1.

    A tag, negation or swapped word that moved also gets -1, because its translation cannot stay where it is.
    """
    match, new_positions = revision.match, np.array(revision.match.old_to_new)
    position_sensitive = {
        index for pair in revision.order.swapped_pairs for index in pair if match.old_source.kinds[index] == WORD
    }
    position_sensitive |= {index for span in revision.negation.removed for index in span}
    position_sensitive |= {
        index for index, kind in enumerate(match.old_source.kinds) if kind in (OPENING_TAG, CLOSING_TAG)
    }
    new_positions[
        [index for difference in match.pattern_differences for index in difference.old if index in position_sensitive]
    ] = -1
    for old_span, new_span, _, _ in revision.conversions.values.substitutions:
        new_positions[old_span] = [new_span[min(offset, len(new_span) - 1)] for offset in range(len(old_span))]
    for index, other_index in revision.order.swapped_names.items():
        new_positions[index] = match.old_to_new[other_index]
    return new_positions


def _find_target_spans(base: ExampleBase, row: int, new_positions: np.ndarray) -> _TargetSpans:
    extractor, links = base.extractor, base.extractor.source[row]["link"]
    tokens, offset = slice(*extractor.source.starts[row : row + 2]), extractor.target.starts[row]
    first, last = extractor.first_target[tokens] - offset, extractor.last_target[tokens] - offset
    has_link, positions = last >= 0, np.arange(len(links))
    # An unaligned function word is anchored with the next aligned word, as an article is with its noun.
    linked_positions = positions[has_link] if has_link.any() else positions
    next_linked = linked_positions.take(linked_positions.searchsorted(positions), mode="clip")
    is_content = (new_positions >= 0) & (base.content_weights[new_positions] == 1)
    anchors = np.where(is_content, links, links[next_linked])
    return _TargetSpans(has_link, anchors, np.where(has_link, first, anchors), np.where(has_link, last, anchors))


def _find_word_anchors(
    base: ExampleBase, row: int, new_positions: np.ndarray, differences: list[Difference], spans: _TargetSpans
) -> np.ndarray:
    """Return [new word]: the target word that translates it, or -1. Atoms get -1 here."""
    anchors, keep = np.full(len(base.new_source), -1), base.get_keep_probabilities(row)
    for old_start, old_end, new_start, new_end in differences:
        # A word that was only respelled or inflected may keep its translation.
        if old_end - old_start == new_end - new_start:
            old_span = slice(old_start, old_end)
            old_anchors = spans.anchors[old_span]
            is_reusable = spans.has_link[old_span] & (keep[old_anchors] >= tuning.MIN_SHARED_TRANSLATION_PROBABILITY)
            for offset in np.flatnonzero(is_reusable).tolist():
                if base.comparison.revisions[row].match.can_share_translation(old_start + offset, new_start + offset):
                    anchors[new_start + offset] = old_anchors[offset]
    is_kept = new_positions >= 0
    anchors[new_positions[is_kept]] = spans.anchors[is_kept]
    anchors[is_atom(base.query)] = -1
    return anchors


def _compute_explained_mask(
    revision: Revision, old_source: np.ndarray, target: np.ndarray, translated_positions: np.ndarray
) -> np.ndarray:
    """Return [target word]: for a number that the source spells out, whether the new source still accounts for it."""
    match = revision.match
    unexplained = align_numbers(match.new_source, match.target, match.verifier.languages).added
    return ~np.isin(np.arange(len(target)), unexplained) | ~is_atom(old_source)[target["link"]] & (
        translated_positions >= 0
    )


def _compute_target_positions(
    word_count: int, new_positions: np.ndarray, differences: list[Difference], spans: _TargetSpans
) -> np.ndarray:
    """Return [first or last, new word]: the target span of the word or of what it replaces. Insertions get x.5."""
    positions = first, last = np.zeros((2, word_count))
    for old_start, old_end, new_start, new_end in differences:
        old_span, new_span = slice(old_start, old_end), slice(new_start, new_end)
        if old_start < old_end:
            first[new_span], last[new_span] = spans.first[old_span].min(), spans.last[old_span].max()
        else:
            first[new_span] = last[new_span] = spans.last[old_start - 1] + 0.5 if old_start else spans.first[0] - 0.5
    is_kept = new_positions >= 0
    first[new_positions[is_kept]], last[new_positions[is_kept]] = spans.first[is_kept], spans.last[is_kept]
    return positions


def _find_insertion_points(base: ExampleBase, row: int, differences: list[Difference], spans: _TargetSpans) -> set[int]:
    """Return the target boundaries at a predicted gap, or around the translations of an insertion's neighbours."""
    if base.comparison.revisions[row].conversions.values.explains_all_differences:
        return set()
    gap_probabilities = base.hint_probabilities[row].gap
    cut_points = set(
        [] if gap_probabilities is None else np.flatnonzero(gap_probabilities >= tuning.CUT_GAP_THRESHOLD).tolist()
    )
    for old_start, old_end, _, _ in differences:
        if old_start == old_end:
            neighbours = slice(max(old_start - 1, 0), old_start + 1)
            cut_points |= {*spans.first[neighbours].tolist(), *(spans.last[neighbours] + 1).tolist()}
    return cut_points


def find_runs(projection: MatchProjection) -> list[tuple[int, int]]:
    """Return overlapping target spans of words that are probably kept. Each contains the anchor of some new word."""
    keep = projection.keep_probabilities.tolist()
    spans = {
        span
        for kept_span in _find_kept_spans(keep)
        for span in _enumerate_subspans(_find_cut_points(*kept_span, keep, projection.cut_points))
    }
    anchor_counts = np.bincount(projection.anchors + 1, minlength=len(keep) + 1).cumsum().tolist()  # [boundary]
    return sorted((start, end) for start, end in spans if anchor_counts[end] > anchor_counts[start])


def _find_kept_spans(keep: list[float]) -> list[tuple[int, int]]:
    groups = groupby(
        range(len(keep)), key=lambda index: (keep[index] >= tuning.MIN_RUN_PROBABILITY, index // tuning.MAX_RUN_LENGTH)
    )
    runs = (list(indices) for (is_likely, _), indices in groups if is_likely)
    return [(indices[0], indices[-1] + 1) for indices in runs]


def _find_cut_points(start: int, end: int, keep: list[float], gaps: set[int]) -> list[int]:
    """Return the sorted boundaries at which the kept span from `start` to `end` may be cut.

    These are its ends, both sides of each doubtful word, `gaps`, and one word in from an end that meets a change.
    """
    doubtful = [index for index in range(start, end) if keep[index] < tuning.CUT_KEEP_THRESHOLD]
    cut_points = {*doubtful, *(index + 1 for index in doubtful), *gaps, start + (start > 0), end - (end < len(keep))}
    return [start, *sorted(cut for cut in cut_points if start < cut < end), end]


def _enumerate_subspans(cut_points: list[int]) -> set[tuple[int, int]]:
    """Return the spans between consecutive `cut_points`, and all spans that start or end near the outermost ones."""
    prefixes = {(start, end) for start in cut_points[: tuning.EDGE_CUT_COUNT] for end in cut_points if start < end}
    suffixes = {(start, end) for end in cut_points[-tuning.EDGE_CUT_COUNT :] for start in cut_points if start < end}
    return {*pairwise(cut_points), *prefixes, *suffixes}
