"""Turns keep probabilities into the colours and gaps that the translator sees, under rules that no model overrides."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import regex

from matchlight.advice import Change, Hint, MatchAdvice, Word
from matchlight.engine.hints import tuning
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.methods import HintProbabilities
from matchlight.qa.verify.codes import is_literal
from matchlight.text.atoms import TAG
from matchlight.text.code_identity import is_delimiter
from matchlight.text.date_patterns import is_date_pattern
from matchlight.text.edits import Difference, compute_keep_labels
from matchlight.text.encoding import get_kinds, is_atom
from matchlight.text.tokens import NUMBER, PLACEHOLDER, Segment

_ATOM_PART = regex.compile(r"\w+|[^\w\s]")
_SIMPLE_TAG = re.compile(TAG)
_DIGITS = re.compile(r"\d+")


class DifferenceAttribution:
    """Attributes the red words and gaps of one match's target to the differences between the sources."""

    def __init__(self, comparison: Comparison, match_index: int) -> None:
        self.match, self.differences = comparison.revisions[match_index].match, comparison.differences[match_index]
        # An insertion is an empty span, so it lies between two source words.
        links = self.match.target_records["link"][:, None]
        starts, ends = np.array([difference[:2] for difference in self.differences], float).reshape(-1, 2).T
        self.distances = np.maximum(starts - links, links + 1 - ends).clip(0)
        """[target word, difference]: the distance from the word's aligned source word to the difference."""

    def find_unmarked_differences(self, red_mask: list[bool], gaps: list[int]) -> list[Difference]:
        """Return the differences in meaning that are near neither a word of `red_mask` nor a boundary in `gaps`."""
        gap_neighbours = [index for gap in gaps for index in (gap - 1, gap) if 0 <= index < len(red_mask)]
        marked_mask = ((self.distances[red_mask] <= 1).any(0) | (self.distances[gap_neighbours] <= 2).any(0)).tolist()
        unmarked = (
            difference for difference, is_marked in zip(self.differences, marked_mask, strict=True) if not is_marked
        )
        return list(filter(self.match.is_meaningful, unmarked))

    def find_weakest_word(self, difference: Difference, keep_probabilities: np.ndarray) -> int | None:
        """Return the index of the target word aligned to `difference` with the lowest keep probability, or None."""
        target_indices = [
            index for source_index in difference.old for index in self.match.get_linked_targets(source_index)
        ]
        return min(target_indices, key=lambda index: np.nan_to_num(keep_probabilities[index]), default=None)

    def find_best_gap(self, difference: Difference, probabilities: HintProbabilities) -> int:
        """Return the most probable gap among the boundaries near the translations of `difference`'s neighbours."""
        links = self.match.old_records["link"].tolist()
        boundaries = [links[index] + 1 for index in (difference.old_start - 1,) if index >= 0]
        boundaries += [links[index] for index in (difference.old_end,) if index < len(links)]
        boundaries = boundaries or [0]
        if probabilities.gap is None:
            return boundaries[0]
        candidates = {
            gap + offset
            for gap in boundaries
            for offset in range(-tuning.MAX_GAP_DISTANCE, tuning.MAX_GAP_DISTANCE + 1)
        }
        return max(sorted(candidates & {*range(len(probabilities.gap))}), key=probabilities.gap.__getitem__)

    def build_changes(self, red_mask: list[bool]) -> list[Change]:
        """Return a `Change` for each run of words in `red_mask` that have the same nearest difference."""
        old_source, target, new_source = self.match.old_source, self.match.target, self.match.new_source
        nearest_differences = self.distances.argmin(1).tolist() if self.differences else [None] * len(red_mask)
        changes = []
        for (is_red, difference_index), run in groupby(
            range(len(red_mask)), key=lambda index: (red_mask[index], nearest_differences[index])
        ):
            if is_red:
                indices = list(run)
                difference = Difference(0, 0, 0, 0) if difference_index is None else self.differences[difference_index]
                old_text, new_text = old_source.get_text(*difference[:2]), new_source.get_text(*difference[2:])
                changes.append(Change(target.spans[indices[0]][0], target.spans[indices[-1]][1], old_text, new_text))
        return changes


def colour_match(
    comparison: Comparison, match_index: int, probabilities: HintProbabilities, *, guarded: bool, colour_all: bool
) -> MatchAdvice:
    """Return the hints, gaps and changes for one match.

    `guarded` caps the probabilities of stale words and suspected errors, and leaves uncertain words uncoloured unless
    `colour_all` is set. Without it, `probabilities` are thresholded at 0.5, as in the method's paper.
    """
    match, (_, target), score = (
        comparison.matches[match_index],
        comparison.pairs[match_index],
        float(comparison.scores[match_index]),
    )
    keep_probabilities, stale_mask = probabilities.keep, _compute_stale_mask(comparison, match_index)
    if guarded:
        delimiter_mask = _compute_kept_delimiter_mask(target, comparison.new_source)
        keep_probabilities = np.where(delimiter_mask, np.maximum(keep_probabilities, 0.5), keep_probabilities)
        keep_probabilities = np.where(
            stale_mask, np.minimum(keep_probabilities, tuning.MAX_STALE_PROBABILITY), keep_probabilities
        )
        keep_probabilities = comparison.suspected_errors.clip_values(
            match_index, keep_probabilities, tuning.MAX_SUSPECTED_ERROR_PROBABILITY
        )
    green_threshold, red_threshold = (
        (tuning.GREEN_THRESHOLD, tuning.RED_THRESHOLD) if guarded and not colour_all else (0.5, 0.5)
    )
    red_mask = ((keep_probabilities < red_threshold) | stale_mask).tolist()
    gaps = [] if probabilities.gap is None else np.flatnonzero(probabilities.gap >= tuning.GAP_THRESHOLD).tolist()
    gaps = _drop_gaps_adjacent_to_red(gaps, red_mask)

    attribution = DifferenceAttribution(comparison, match_index)
    unplaced = attribution.find_unmarked_differences(red_mask, gaps)
    if comparison.revisions[match_index].is_close:
        unplaced = [
            difference
            for difference in unplaced
            if not _mark_difference(difference, attribution, probabilities, red_mask, gaps)
        ]
    words = []
    for (start, end), probability, is_red in zip(target.spans, keep_probabilities.tolist(), red_mask, strict=True):
        hint: Hint | None = (
            "change" if is_red else "keep" if probability >= green_threshold and match.is_trusted else None
        )
        words.append(Word(start, end, 1.0 if math.isnan(probability) else round(probability, 4), hint))
    words = list(_split_changed_atoms(words, comparison.pairs[match_index][0], target, comparison.new_source))
    gap_offsets = [
        target.spans[gap - 1][1] if gap else target.spans[0][0] for gap in _drop_gaps_adjacent_to_red(gaps, red_mask)
    ]
    return MatchAdvice(
        match.source, match.target, score, words, gap_offsets, bool(unplaced), attribution.build_changes(red_mask)
    )


def _drop_gaps_adjacent_to_red(gaps: list[int], red_mask: list[bool]) -> list[int]:
    """Return the distinct `gaps` in order, without those that a neighbouring red word makes redundant."""
    return [gap for gap in sorted(set(gaps)) if not any(red_mask[max(gap - 1, 0) : gap + 1])]


def _mark_difference(
    difference: Difference,
    attribution: DifferenceAttribution,
    probabilities: HintProbabilities,
    red_mask: list[bool],
    gaps: list[int],
) -> bool:
    """Mark `difference` by adding a word to `red_mask` or a gap to `gaps`. Return False if it cannot be located."""
    if (index := attribution.find_weakest_word(difference, probabilities.keep)) is not None:
        red_mask[index] = True
    elif difference.new:
        gaps.append(attribution.find_best_gap(difference, probabilities))
    return index is not None or bool(difference.new)


def _compute_kept_delimiter_mask(target: Segment, new_source: Segment) -> list[bool]:
    """Return [target word]: whether it is markup such as "**" that `new_source` still has as often."""
    return [
        kind > NUMBER and is_delimiter(word, kind) and new_source.words.count(word) >= target.words.count(word)
        for word, kind in zip(target.words, target.kinds, strict=True)
    ]


def _compute_stale_mask(comparison: Comparison, match_index: int) -> np.ndarray:
    """Return [target word]: whether a rule requires a change, as for a number that the new source lacks.

    A number inside a word, as in "15Nm", counts too.
    """
    old_source, target = comparison.pairs[match_index]
    removed_digits = set(_DIGITS.findall(" ".join(old_source.words))) - set(
        _DIGITS.findall(" ".join(comparison.new_source.words))
    )
    has_removed_digits = [
        bool(removed_digits) and not removed_digits.isdisjoint(_DIGITS.findall(word)) for word in target.words
    ]
    revision, stale_mask = (
        comparison.revisions[match_index],
        _compute_stale_atom_mask(comparison, match_index) | has_removed_digits,
    )
    # Digits may translate a number word that remains, although the same digits have left the source.
    for old, mention in revision.conversions.values.alignment.pairs:
        if old.notation == "word" and revision.match.removed_indices.isdisjoint(range(old.start, old.end)):
            stale_mask[mention.start : mention.end] = False
    stale_mask[list(revision.stale_indices)] = True
    return stale_mask


def _compute_stale_atom_mask(comparison: Comparison, match_index: int) -> np.ndarray:
    """Return [target word]: whether it is a number, tag or placeholder that the new source lacks at that position."""
    old_source, target, new_source = (
        comparison.match_sources[match_index],
        comparison.match_targets[match_index],
        comparison.query.items,
    )
    atom_mask = is_atom(target)
    if not atom_mask.any():
        return atom_mask
    edited_mask = ~comparison.kept_mask[match_index, : len(old_source)]
    removed_mask = edited_mask & (
        (old_source["word"][:, None] == new_source["word"]).sum(1)
        < (old_source["word"][:, None] == old_source["word"]).sum(1)
    )
    for old_start, old_end, new_start, new_end in comparison.differences[match_index]:
        if old_end - old_start == new_end - new_start:
            removed_mask[old_start:old_end] |= get_kinds(old_source[old_start:old_end]) == get_kinds(
                new_source[new_start:new_end]
            )

    # An atom's counterpart is the equal atom in the match's source or, if it was converted (3 pm, 15:00), its link.
    equal_stems = old_source["stem"][:, None] == target["stem"]
    forward = comparison.alignment.posteriors.forward[: len(old_source), : len(target), match_index]
    counterparts = (forward + equal_stems).argmax(0)
    in_new_source = (target["stem"][:, None] == new_source["stem"]).any(1)
    # A literal may have been localised, which a tag or a placeholder never is.
    target_segment = comparison.pairs[match_index][1]
    is_code = np.array(
        [
            kind > NUMBER and not is_literal(target_segment.get_token(index))
            for index, kind in enumerate(target_segment.kinds)
        ]
    )
    is_stale_without_copy = ~in_new_source & (
        is_code
        | (removed_mask & is_atom(old_source))[counterparts]
        | (edited_mask[counterparts] & (forward.max(0) > 0.5))
    )
    return atom_mask & np.where(equal_stems.any(0), removed_mask[counterparts], is_stale_without_copy)


def _split_changed_atoms(
    words: list[Word], old_source: Segment, target: Segment, new_source: Segment
) -> Iterator[Word]:
    """Yield `words`, with each changed date, version or address split into its parts.

    Only the parts that the most similar added atom of `new_source` lacks keep the word's hint. No part is green.
    """
    added_atoms = [
        index
        for index, kind in enumerate(new_source.kinds)
        if kind >= NUMBER and new_source.words[index] not in old_source.words
    ]
    for word, kind in zip(words, target.kinds, strict=True):
        if kind < NUMBER or word.keep >= 0.5 or not _has_parts(target.text[word.start : word.end], kind):
            yield word
            continue
        parts = list(_ATOM_PART.finditer(target.text, word.start, word.end))
        new_atoms = [
            _split_atom(new_source.get_token(index))
            for index in added_atoms
            if (new_source.kinds[index] == NUMBER) == (kind == NUMBER) and len(parts) > 2
        ]
        old_parts = _split_atom(target.text[word.start : word.end])
        kept_mask = max((compute_keep_labels(old_parts, new_parts)[0] for new_parts in new_atoms), key=sum, default=[])
        # An extended address is red at its end, but an extended number is a different number.
        if kept_mask and all(kept_mask) and kind != NUMBER:
            kept_mask[-1] = False
        if not any(kept_mask) or all(kept_mask):
            yield word
            continue
        for part, is_kept in zip(parts, kept_mask, strict=True):
            yield (
                Word(*part.span(), tuning.UNCHANGED_PART_PROBABILITY, None)
                if is_kept
                else Word(*part.span(), word.keep, word.hint)
            )


def _has_parts(atom: str, kind: int) -> bool:
    """Return whether a part of `atom` can change alone. A date pattern is localised as a whole."""
    return not is_date_pattern(atom) if kind in (NUMBER, PLACEHOLDER) else not _SIMPLE_TAG.fullmatch(atom)


def _split_atom(atom: str) -> list[str]:
    """Return the parts of `atom` with separators normalized, because they differ between languages."""
    return ["." if part in ",/" else part for part in _ATOM_PART.findall(atom)]
