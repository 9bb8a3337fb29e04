"""The glossary's rule for revising a match."""

from functools import cached_property

from matchlight.providers.glossaries import Glossaries
from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.terms import find_term_faults
from matchlight.text.tokens import Segment


class GlossaryRule:
    """An enforced term overrides the match, and identifies the translations of terms that the new source lacks."""

    def __init__(self, match: AlignedMatch, glossaries: Glossaries) -> None:
        self.match, self.glossaries = match, glossaries

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of removed terms, forbidden terms and translations that ignore the glossary."""
        match, stale = self.match, self._find_removed_term_indices(self.match.target)
        for fault in find_term_faults(match.new_source, match.target, self.glossaries):
            old_indices = [
                old_index
                for old_index, new_index in enumerate(match.old_to_new)
                if fault.start <= new_index < fault.end
            ]
            if fault.kind == "forbidden":
                stale |= {*range(fault.start, fault.end)}
            elif len(old_indices) == fault.end - fault.start:
                linked = [index for old_index in old_indices for index in match.get_linked_targets(old_index)]
                linked = linked or match.old_records["link"][old_indices].tolist()
                stale |= {index for index in linked if match.target.words[index] not in fault.expected.lower().split()}
        return stale

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each token of `hypothesis` that translates a removed term."""
        return [
            Fault("difference", "target", index, index + 1)
            for index in sorted(self._find_removed_term_indices(hypothesis))
        ]

    @cached_property
    def _term_translations(self) -> tuple[set[str], set[str]]:
        """The translations of the removed terms, and those of the new source's terms."""
        match, find_terms = self.match, self.glossaries.find_source_terms
        present = {term for use in find_terms(match.new_source) for term in use.allowed}
        removed_uses = (
            use
            for use in find_terms(match.old_source)
            if all(match.old_to_new[index] < 0 for index in range(use.start, use.end))
            and self.glossaries.is_enforced(use, match.old_source)
        )
        # A translation that occurs twice in the match also translates some other word.
        removed = {
            term
            for use in removed_uses
            for term in use.allowed
            if len(self.glossaries.find_translation_spans(term, match.target)) == 1
        }
        return removed - present, present

    def _find_removed_term_indices(self, target: Segment) -> set[int]:
        removed, present = (
            {
                index
                for term in terms
                for span in self.glossaries.find_translation_spans(term, target)
                for index in range(*span)
            }
            for terms in self._term_translations
        )
        return removed - present
