"""The rule for words that have changed places, or have entered or left a pair of tags."""

from functools import cached_property

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.faults import Fault
from matchlight.text.tokens import CLOSING_TAG, MARK, NUMBER, OPENING_TAG, PLACEHOLDER, WORD, Segment


class OrderRule:
    """Words that are swapped in the source must be swapped in the target, and a tag must move with its words."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match = match

    @cached_property
    def swapped_pairs(self) -> list[tuple[int, int]]:
        """The pairs of old indices whose tokens have exchanged positions in the new source."""
        old, new, pairs = self.match.old_source, self.match.new_source, []
        substitutions = [difference for difference in self.match.differences if difference.old and difference.new]
        for rank, first in enumerate(substitutions):
            for second in substitutions[rank + 1 :]:
                moved_forward, moved_backward = (
                    [
                        index
                        for index in difference.old
                        if old.kinds[index] != MARK and old.words[index] in new.words[slice(*other[2:])]
                    ]
                    for difference, other in ((first, second), (second, first))
                )
                pairs += [
                    (left, right)
                    for left in moved_forward
                    for right in moved_backward
                    if old.words[left] != old.words[right]
                ]
        return [pair for pair in pairs if all(old.kinds[index] in (WORD, NUMBER, PLACEHOLDER) for index in pair)]

    @cached_property
    def swapped_names(self) -> dict[int, int]:
        """Maps each swapped word to its partner, if the target has both verbatim and can simply exchange them."""
        old, target = self.match.old_source, self.match.target
        swapped_once = {
            index
            for pair in self.swapped_pairs
            for index in pair
            if sum(index in other for other in self.swapped_pairs) == 1
        }
        copied = {
            index for index in swapped_once if old.kinds[index] == WORD and target.words.count(old.words[index]) == 1
        }
        pairs = [pair for pair in self.swapped_pairs if copied.issuperset(pair)]
        return {index: partner for pair in pairs for index, partner in (pair, pair[::-1])}

    def find_stale_indices(self) -> set[int]:
        """Return the target indices that are linked to swapped tokens."""
        return {
            index
            for pair in self.swapped_pairs
            for old_index in pair
            for index in self.match.get_linked_targets(old_index)
        }

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each token of `hypothesis` that did not follow a swap or a change of tag scope."""
        faulty_indices = [*self._find_unswapped(hypothesis), *self._find_tag_scope_errors(hypothesis)]
        return [Fault("difference", "target", index, index + 1) for index in faulty_indices]

    def _find_unswapped(self, hypothesis: Segment) -> list[int]:
        """Return the indices of the translations in `hypothesis` that are not swapped, and 0 for each lost name."""
        old, target, faulty_indices = self.match.old_source, self.match.target, []
        for pair in self.swapped_pairs:
            first, second = (self._trace_translation(old_index, hypothesis) for old_index in pair)
            names = [old.words[old_index] for old_index in pair if old.words[old_index] in target.words]
            faulty_indices += [0 for name in names if name not in hypothesis.words]
            if not first or not second:
                continue
            # A name is not inflected, so it must take exactly the other name's position.
            is_misplaced = len(names) == 2 and not all(
                _get_neighbours(target, trace[0]) & _get_neighbours(hypothesis, partner_trace[1])
                for trace, partner_trace in ((first, second), (second, first))
            )
            if is_misplaced or (first[0] < second[0]) == (first[1] < second[1]):
                faulty_indices.append(first[1])
        return faulty_indices

    def _find_tag_scope_errors(self, hypothesis: Segment) -> list[int]:
        """Return the indices of the translations in `hypothesis` that did not enter or leave tags with their source."""
        match = self.match
        if OPENING_TAG not in match.new_source.kinds:
            return []
        old_mask, target_mask, new_mask, hypothesis_mask = map(
            _compute_tag_scope_mask, (match.old_source, match.target, match.new_source, hypothesis)
        )
        moved = [
            (self._trace_translation(old_index, hypothesis), new_mask[new_index])
            for old_index, new_index in enumerate(match.old_to_new)
            if new_index >= 0
            and match.old_source.kinds[old_index] in (WORD, NUMBER)
            and old_mask[old_index] != new_mask[new_index]
        ]
        return [
            trace[1]
            for trace, expected in moved
            if trace and target_mask[trace[0]] != expected != hypothesis_mask[trace[1]]
        ]

    def _trace_translation(self, old_index: int, hypothesis: Segment) -> tuple[int, int] | None:
        """Return the index of the translation of `old_index` in the match's target and in `hypothesis`.

        Returns None unless some linked word occurs exactly once in both.
        """
        target = self.match.target
        for index in sorted(self.match.get_linked_targets(old_index), key=lambda index: -len(target.words[index])):
            if target.words.count(target.words[index]) == hypothesis.words.count(target.words[index]) == 1:
                return index, hypothesis.words.index(target.words[index])
        return None


def _get_neighbours(segment: Segment, index: int) -> set[tuple[int, tuple[str, ...]]]:
    return {(-1, segment.words[max(index - 1, 0) : index]), (1, segment.words[index + 1 : index + 2])}


def _compute_tag_scope_mask(segment: Segment) -> list[bool]:
    """Return, for each token of `segment`, whether it is inside a pair of tags."""
    depth, mask = 0, []
    for kind in segment.kinds:
        depth = max(depth + (kind == OPENING_TAG) - (kind == CLOSING_TAG), 0)
        mask.append(depth > 0)
    return mask
