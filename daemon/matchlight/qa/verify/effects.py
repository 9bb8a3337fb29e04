"""Each difference between the sources must have an effect in the target, or a mark."""

from functools import cached_property

from matchlight.qa.verify import tuning
from matchlight.qa.verify.aligned_match import STYLE_MARKS, AlignedMatch, is_inflection
from matchlight.qa.verify.faults import Fault
from matchlight.text.edits import Difference, find_differences, find_matching_indices
from matchlight.text.tokens import WORD, Segment


class EffectRule:
    """Compares a hypothesis's edits to the match's target with the differences between the sources."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match = match

    @cached_property
    def meaningful_differences(self) -> list[Difference]:
        return list(filter(self.match.is_meaningful, self.match.differences))

    @property
    def has_only_additions(self) -> bool:
        """Whether the new source says all that the old one does, and more."""
        differences = self.meaningful_differences
        return bool(differences) and not any(difference.old for difference in differences)

    @property
    def changes_only_words(self) -> bool:
        """Whether no sign or atom has come or gone, as the ">" of ">6" has."""
        old, new = self.match.old_source, self.match.new_source
        return all(
            segment.kinds[index] == WORD or segment.words[index] in STYLE_MARKS
            for difference in self.meaningful_differences
            for segment, span in ((old, difference.old), (new, difference.new))
            for index in span
        )

    @cached_property
    def is_rewording(self) -> bool:
        """Whether one phrase has only moved, as in "to quickly open it" for "to open it quickly".

        It may change its form together with the function words, as in a passive.
        """
        match, old, new = self.match, self.match.old_source, self.match.new_source
        removed = {index: rank for rank, difference in enumerate(match.differences) for index in difference.old}
        added = {index: rank for rank, difference in enumerate(match.differences) for index in difference.new}
        moves = dict[int, int]()
        for old_index, rank in list(removed.items()):
            word = old.words[old_index]
            candidates = (index for index in added if added[index] != rank and new.kinds[index] == WORD)
            new_index = next((index for index in candidates if _is_same_lexeme(word, new.words[index])), None)
            if new_index is not None:
                moves[old_index] = new_index
                del removed[old_index], added[new_index]
        # Words that move by different distances may have exchanged their roles.
        if len({new_index - old_index for old_index, new_index in moves.items()}) != 1:
            return False
        is_inflected = any(old.words[old_index] != new.words[new_index] for old_index, new_index in moves.items())
        if not (is_inflected and removed and added):
            return not (is_inflected or removed or added)
        return all(match.is_grammatical(old, match.old_records, index) for index in removed) and all(
            match.is_grammatical(new, match.new_records, index) for index in added
        )

    def find_stale_indices(self) -> set[int]:
        return set()

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault if a changed relation, such as "from" for "to", has no effect. A mark is not enough there."""
        # Among many differences, a changed function word usually follows from the others.
        if len(self.meaningful_differences) > tuning.MAX_DIFFERENCES_WITH_RELATION or self.is_rewording:
            return []
        if not any(map(self.match.changes_relation, self._find_ignored_differences(hypothesis))):
            return []
        # The links may be wrong, so an edit that no other difference explains counts as the effect.
        explained = set().union(*map(self._locate_difference, self.meaningful_differences))
        edits = find_differences(self.match.target.words, hypothesis.words)
        is_ignored = all(explained.intersection(_widen_edit(edit)) for edit in edits)
        return [Fault("difference", "target", 0, len(hypothesis))] if is_ignored else []

    def find_unaffected_indices(self, hypothesis: Segment) -> set[int]:
        """Return the indices in `hypothesis` of the match's words that stayed although their source changed."""
        if not (differences := self._find_ignored_differences(hypothesis)):
            return set()
        indices = set().union(*map(self._locate_difference, differences))
        target_indices, hypothesis_indices = find_matching_indices(self.match.target.words, hypothesis.words)
        pairs = zip(target_indices.tolist(), hypothesis_indices.tolist(), strict=True)
        return {index for target_index, index in pairs if target_index in indices}

    def _find_ignored_differences(self, hypothesis: Segment) -> list[Difference]:
        """Return the meaningful differences for which `hypothesis` has no edit at or beside their translation."""
        edits = find_differences(self.match.target.words, hypothesis.words) if self.meaningful_differences else []
        touched = {index for edit in edits for index in _widen_edit(edit)}
        # An added word may be translated anywhere.
        has_new_words = any(edit.new for edit in edits)
        return [
            difference
            for difference in self.meaningful_differences
            if touched.isdisjoint(self._locate_difference(difference)) and (difference.old or not has_new_words)
        ]

    def _locate_difference(self, difference: Difference) -> set[int]:
        """Return the target indices that translate the old words, or their neighbours if those carry the meaning."""
        match = self.match
        indices = {index for old_index in difference.old for index in match.get_linked_targets(old_index)}
        if not indices or match.changes_relation(difference):
            # An adposition may be an ending of its noun, which an article may separate from it.
            neighbours = range(max(difference.old_start - 1, 0), min(difference.old_end + 2, len(match.old_source)))
            indices |= {index for old_index in neighbours for index in match.get_linked_targets(old_index)}
            indices = indices or set(match.old_records["link"][neighbours].tolist())
        return indices


def _widen_edit(edit: Difference) -> range:
    """Return the target indices of `edit` and of its two neighbours."""
    return range(edit.old_start - 1, edit.old_end + 1)


def _is_same_lexeme(old_word: str, new_word: str) -> bool:
    return old_word == new_word or is_inflection(old_word, new_word)
