"""Suggestions that are the best match itself, for when no hypothesis improves on it.

A *patch* has the source's new words, untranslated, where the stale ones were. By itself it is worth little more than
the colours, but a segment's other sentences need it.
"""

from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

import numpy as np

from matchlight.advice import Fragment, Suggestion
from matchlight.engine.hints.colours import DifferenceAttribution
from matchlight.engine.hints.tuning import GAP_THRESHOLD, GREEN_THRESHOLD, RED_THRESHOLD
from matchlight.engine.suggest.render import tuning
from matchlight.engine.suggest.render.annotation import (
    mark_ignored_differences,
    mark_match_difference,
    merge_adjacent_spans,
)
from matchlight.engine.suggest.render.output_tokens import OutputToken, read_segment_tokens
from matchlight.engine.suggest.render.writer import Writer
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.text.tokens import MARK, tokenize


def reuse_match(base: ExampleBase, writer: Writer) -> Suggestion | None:
    """Return the best match unchanged, marked where the sources differ, if it probably still serves."""
    if (row := base.best_row) is None or not (revision := base.comparison.revisions[row]).is_reusable:
        return None
    keep, gaps, effects = base.get_keep_probabilities(row), base.hint_probabilities[row].gap, revision.effects
    gaps = np.zeros(1) if gaps is None else gaps
    # A match that only lacks words says nothing false, so it needs less certainty.
    min_keep = RED_THRESHOLD if effects.has_only_additions else tuning.MIN_REUSED_KEEP
    if not effects.is_rewording and (keep.min() < min_keep or gaps.sum() >= tuning.MAX_REUSED_GAPS):
        return None
    confidence = max(1 - float((1 - keep).sum() + gaps.sum()) / len(keep), 0)
    if effects.meaningful_differences and not effects.is_rewording:
        confidence = min(confidence, tuning.MAX_REUSED_CONFIDENCE)
    return _write_suggestion(base, writer, row, _read_target_tokens(base, row), confidence)


def has_certain_gap(base: ExampleBase) -> bool:
    """Return whether the best match lacks one short phrase, and the hints know where. A patch then costs no edit."""
    if (row := base.best_row) is None or (gaps := base.hint_probabilities[row].gap) is None:
        return False
    revision = base.comparison.revisions[row]
    added_count = sum(len(difference.new) for difference in revision.effects.meaningful_differences)
    is_short_addition = revision.effects.has_only_additions and added_count <= tuning.MAX_GAP_PATCH_LENGTH
    return is_short_addition and gaps.max() >= GAP_THRESHOLD and revision.is_reusable


def patch_match(base: ExampleBase, writer: Writer) -> Suggestion | None:
    """Return the best match with its differences patched, or None if it is not close or the result has a fault."""
    row = base.best_row
    if row is None or not (revision := base.comparison.revisions[row]).is_close or not revision.match.differences:
        return None
    return _write_suggestion(base, writer, row, _patch_tokens(base, row), tuning.PATCH_CONFIDENCE)


def _write_suggestion(
    base: ExampleBase, writer: Writer, row: int, tokens: list[OutputToken], confidence: float
) -> Suggestion | None:
    """Write and annotate `tokens` of the match in `row` and of the source. Return None if the text has a fault."""
    revision, keep = base.comparison.revisions[row], base.get_keep_probabilities(row)
    match = revision.match
    renditions = {
        match.old_to_new[index]: revision.conversions.render_atom(index) for index in revision.conversions.equal
    }
    for token in tokens:
        if token.is_copy:
            token.text = renditions.get(token.source_position) or token.text
    junctions = [
        index
        for index, (left, right) in enumerate(pairwise(tokens), 1)
        if (left.is_copy, left.example_index + 1) != (right.is_copy, right.example_index)
    ]
    rendered = writer.write([[token] for token in tokens], junctions)
    if not tokenize(rendered.text) or revision.find_faults(tokenize(rendered.text), is_marked=True):
        return None
    example = base.comparison.matches[row]
    suggestion = Suggestion(rendered.text, round(confidence, 3), match=example.id)
    suggestion.untranslated = merge_adjacent_spans(
        rendered.spans,
        [token.is_copy and token.kind != MARK and not renditions.get(token.source_position) for token in tokens],
    )
    doubtful_mask = [not token.is_copy and keep[token.example_index] < GREEN_THRESHOLD for token in tokens]
    suggestion.doubtful = merge_adjacent_spans(rendered.spans, doubtful_mask)
    spans = iter(rendered.spans)
    for is_copy, run in groupby(tokens, attrgetter("is_copy")):
        run_spans = [next(spans) for _ in run]
        start, end = run_spans[0][0], run_spans[-1][1]
        if is_copy:
            suggestion.fragments.append(Fragment(start, end, rendered.text[start:end], "copy"))
        else:
            suggestion.fragments.append(Fragment(start, end, example.source, "match", example.to_match()))
    mark_match_difference(suggestion, [example])
    mark_ignored_differences(suggestion, base)
    return suggestion


def _read_target_tokens(base: ExampleBase, row: int) -> list[OutputToken]:
    match = base.comparison.revisions[row].match
    positions = [match.old_to_new[link] for link in match.target_records["link"].tolist()]
    return read_segment_tokens(base, match.target, positions)


def _patch_tokens(base: ExampleBase, row: int) -> list[OutputToken]:
    """Return the target tokens of the match in `row` that can stay, with the new source's changed tokens among them."""
    revision, keep = base.comparison.revisions[row], base.get_keep_probabilities(row)
    match, attribution = revision.match, DifferenceAttribution(base.comparison, row)
    stale_mask = (keep < tuning.PATCH_MIN_KEEP) & (attribution.distances.min(1) <= 1)
    stale_mask &= not revision.effects.has_only_additions
    stale_mask[list(revision.stale_indices)] = True
    nearest_difference, insertions = attribution.distances.argmin(1), dict[int, list[int]]()
    for difference_index, difference in enumerate(match.differences):
        nearby_indices = np.flatnonzero(stale_mask & (nearest_difference == difference_index)).tolist()
        if not nearby_indices and difference not in revision.effects.meaningful_differences:
            continue
        linked_indices = [index for position in difference.old for index in match.get_linked_targets(position)]
        stale_mask[linked_indices] = True
        if replaced_indices := linked_indices or nearby_indices:
            index = min(replaced_indices, key=keep.__getitem__)
        else:
            index = attribution.find_best_gap(difference, base.hint_probabilities[row])
        insertions.setdefault(index, []).extend(difference.new)
    target_tokens = _read_target_tokens(base, row)
    source_tokens = read_segment_tokens(base, match.new_source, range(len(match.new_source)), is_copy=True)
    ordered = [((token.example_index, 1), token) for token in target_tokens if not stale_mask[token.example_index]]
    for index, inserted in insertions.items():
        ordered += [((index, 0), token) for token in source_tokens if token.source_position in inserted]
    return [token for _, token in sorted(ordered, key=itemgetter(0))]
