"""Derives the edits that a match's target needs from the differences between its source and the new source."""

from collections import Counter
from functools import cached_property
from typing import Protocol

from matchlight.qa.verify import tuning
from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.conversions import Conversions
from matchlight.qa.verify.copy_revision import CopyRule
from matchlight.qa.verify.effects import EffectRule
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.order_revision import OrderRule
from matchlight.qa.verify.polarity_revision import AntonymRule, NegationRule
from matchlight.qa.verify.term_revision import GlossaryRule
from matchlight.text.access_keys import find_label_access_key, find_target_access_key
from matchlight.text.tokens import Segment

INHERITABLE_FAULT_KINDS = ("number", "literal", "negation")
"""The fault kinds that can be a translator's choice in a match. A hypothesis inherits them for unchanged tokens."""


class Rule(Protocol):
    """Handles one kind of difference between the old and the new source."""

    def find_stale_indices(self) -> set[int]:
        """Return the indices of the match's target that the difference invalidates."""

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return the faults of `hypothesis`, a translation of the new source, with respect to the difference."""


class Revision:
    """The constraints on a translation of the new source that is derived from `match`.

    The rules on copies, order, negation and antonyms apply only if the fuzzy `score` makes it a close match.
    """

    def __init__(self, match: AlignedMatch, score: float) -> None:
        self.match, self.is_close = match, score >= tuning.MIN_CLOSE_MATCH_SCORE
        self.conversions, self.copies, self.order = Conversions(match), CopyRule(match), OrderRule(match)
        self.negation, self.effects = NegationRule(match), EffectRule(match)
        self._rules: list[Rule] = []
        if self.is_close:
            self._rules += [self.copies, self.order, self.negation, AntonymRule(match), self.effects]
        if match.verifier.glossaries:
            self._rules.append(GlossaryRule(match, match.verifier.glossaries))

    @cached_property
    def stale_indices(self) -> set[int]:
        """The indices of the match's target that must change, whatever a model predicts."""
        stale = self._find_stale_access_key() | self.conversions.find_stale_indices()
        return stale.union(*(rule.find_stale_indices() for rule in self._rules))

    @cached_property
    def literal_spans(self) -> list[range]:
        """The spans of the new source that must be copied verbatim."""
        return self.copies.find_spans_to_copy() if self.is_close else []

    @cached_property
    def is_reusable(self) -> bool:
        """Whether the match's target may be offered as it is, provided that the ignored differences are marked."""
        # A changed word may be a negation that the language's facts do not list.
        old, new = self.negation.old_negations, self.negation.new_negations
        keeps_negations = new.is_language_known and (len(old.possible), old.min_count) == (
            len(new.possible),
            new.min_count,
        )
        if not (self.effects.is_rewording or keeps_negations and self.effects.changes_only_words):
            return False
        return self.is_close and not self.stale_indices and not self.find_faults(self.match.target, is_marked=True)

    def find_faults(self, hypothesis: Segment, *, is_marked: bool = False) -> list[Fault]:
        """Return the faults of `hypothesis`, a translation of the new source, except those inherited from the match.

        Unless it `is_marked` where the sources differ, it may not be the match's target unchanged.
        """
        match = self.match
        faults = [
            fault
            for fault in match.verifier.find_faults(match.new_source, hypothesis)
            if not (fault.kind in INHERITABLE_FAULT_KINDS and self.conversions.is_explained(fault, hypothesis))
        ]
        if faults and self.is_close:
            faults = self._remove_inherited_faults(faults, hypothesis)
        faults += self.conversions.find_faults(hypothesis)
        # A caller may accept a missing term, so that alone must not hide the rules' faults.
        if any(fault.kind != "term" for fault in faults) or not self.is_close:
            return faults
        is_unchanged = not is_marked and hypothesis.words == match.target.words
        if is_unchanged and self.effects.meaningful_differences and not self.effects.is_rewording:
            return [*faults, Fault("difference", "target", 0, len(hypothesis))]
        return faults + [fault for rule in self._rules for fault in rule.find_faults(hypothesis)]

    def _remove_inherited_faults(self, faults: list[Fault], hypothesis: Segment) -> list[Fault]:
        """Return `faults` without those that the match itself has at unchanged tokens."""
        match, remaining = self.match, []
        inherited = Counter(
            _get_fault_signature(fault, match.old_source, match.target)
            for fault in match.verifier.find_faults(match.old_source, match.target)
            if fault.kind in INHERITABLE_FAULT_KINDS
            and fault.start not in (self.stale_indices if fault.side == "target" else match.removed_indices)
        )
        for fault in faults:
            signature = _get_fault_signature(fault, match.new_source, hypothesis)
            inherited[signature] -= 1
            if inherited[signature] < 0:
                remaining.append(fault)
        return remaining

    def _find_stale_access_key(self) -> set[int]:
        """Return the target indices of an access key that the new source drops, or of an appended key's old letter."""
        match = self.match
        target_key = find_target_access_key(match.old_source.text, match.target.text)
        old_key, new_key = (
            find_label_access_key(source.text) if target_key else None
            for source in (match.old_source, match.new_source)
        )
        if not target_key or not old_key:
            return set()
        if not new_key or new_key.marker != target_key.marker:
            if target_key.marker in match.new_source.text:
                return set()
            return set(match.target.find_overlapping_tokens(target_key.start, target_key.end))
        has_changed = (
            target_key.is_appended and old_key.letter.upper() == target_key.letter.upper() != new_key.letter.upper()
        )
        return set(match.target.find_overlapping_tokens(target_key.end - 2, target_key.end - 1) if has_changed else ())


def _get_fault_signature(fault: Fault, source: Segment, target: Segment) -> tuple[object, ...]:
    """Return a key that identifies `fault` by its words, independently of their position."""
    return (
        fault.kind,
        fault.side,
        (source if fault.side == "source" else target).words[fault.start : fault.end],
        fault.expected,
    )
