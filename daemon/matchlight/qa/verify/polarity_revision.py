"""The rules for a negation or an antonym that differs between a match's source and the new one."""

from functools import cached_property
from itertools import pairwise

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.negation import Negations, find_listed_negations, find_modal_faults, find_negations
from matchlight.text.language_facts import LanguageFacts, get_language_facts
from matchlight.text.tokens import Segment

_ANTONYMS = {"and": "or", "or": "and", "less": "more", "more": "less", "percent": None}
_SIGNS = ("<", ">", "≤", "≥", "%", "&lt;", "&gt;")


class NegationRule:
    """A negation that the source gains, loses or moves must change in the target too."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match, language = match, match.verifier.languages.source
        old, new = match.old_source, match.new_source
        self.old_negations = find_listed_negations(old, language)
        self.new_negations = find_listed_negations(new, language)
        self.removed = _find_unmatched_negations(old, self.old_negations, new, self.new_negations)
        """The spans of the old source's negations that were deleted or moved."""
        self.added = _find_unmatched_negations(new, self.new_negations, old, self.old_negations)

    @cached_property
    def target_negations(self) -> Negations:
        return self._find_target_negations(self.match.old_source, self.match.target)

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of the removed negations' translations, and of a modal verb that they governed."""
        faults = find_modal_faults(self.match.new_source, self.match.target, self.match.verifier.languages)
        spans = [range(fault.start, fault.end) for fault in faults] + self._find_stranded_modals(self.match.target)
        return self._find_stale_negations().union(*spans)

    def _find_stranded_modals(self, target: Segment) -> list[range]:
        """Return the verbs of permission in `target` if "must not" has become "must", which is not "darf"."""
        source_facts, facts = map(get_language_facts, self.match.verifier.languages)
        old, new = self.match.old_source, self.match.new_source
        if not self.removed or _count_increase(source_facts, "must_not", old, new) >= 0:
            return []
        if source_facts.find_spans("may", new.text) or not source_facts.find_spans("must", new.text):
            return []
        return [] if facts.find_spans("must", target.text) else facts.find_token_ranges("may", target)

    def _find_stale_negations(self) -> set[int]:
        """Return the target indices of the translations of the removed negations, with any apostrophe after them."""
        if not self.removed or not self.target_negations.possible:
            return set()
        certain, target = self.target_negations.certain, self.match.target
        if certain and not self.new_negations.possible:
            spans = certain
        else:
            spans = [
                self.match.find_nearest_span(span.start, certain or self.target_negations.possible)
                for span in self.removed
            ]
            # One negation may have two parts, as French "ne ... pas" has.
            is_two_part = len(certain) > self.target_negations.min_count > 0
            spans += [
                other for other in certain for span in spans if is_two_part and abs(other.start - span.start) <= 4
            ]
        indices = {index for span in spans for index in span}
        return indices | {index + 1 for index in indices if target.words[index + 1 : index + 2] in (("'",), ("’",))}

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault over all of `hypothesis` unless its negations changed as the source's did."""
        old, new = self.old_negations, self.new_negations
        if not old.possible and not new.possible:
            return []
        before, after = self.target_negations, self._find_target_negations(self.match.new_source, hypothesis)
        if len(self.added) < len(self.removed):
            if before.min_count and new.min_count < old.min_count:
                is_consistent = after.min_count < before.min_count
            else:
                is_consistent = len(after.possible) < max(len(before.possible), 1)
            is_consistent = is_consistent and not (
                self._has_stranded_clitic(hypothesis) or self._find_stranded_modals(hypothesis)
            )
        elif len(self.added) > len(self.removed):
            is_consistent = (
                not after.is_language_known
                or after.min_count > before.min_count
                or len(after.possible) > len(before.possible)
            )
        else:
            is_reworded = len(old.possible) != len(new.possible) or old.min_count != new.min_count
            is_consistent = (
                is_reworded
                or after.min_count in (before.min_count, new.min_count)
                or 0 < len(after.possible) == len(before.possible)
            )
        return [] if is_consistent else [Fault("negation", "target", 0, len(hypothesis))]

    def _has_stranded_clitic(self, hypothesis: Segment) -> bool:
        """Return whether `hypothesis` keeps part of a stale negation as a word, such as the "n" of French "n'"."""
        words, stale = self.match.target.words, self._find_stale_negations()
        return any(
            _is_standalone(words[index], hypothesis)
            for index in stale
            if index + 1 in stale and words[index + 1] in ("'", "’") and len(words[index]) == 1
        )

    def _find_target_negations(self, source: Segment, target: Segment) -> Negations:
        return find_negations(source, target, self.match.verifier.languages, self.match.verifier.snapshot)[1]


def _find_unmatched_negations(
    segment: Segment, negations: Negations, other: Segment, other_negations: Negations
) -> list[range]:
    """Return the spans of the `negations` of `segment` that `other` lacks or has elsewhere.

    A word with a negative prefix counts if `other` has the same word without the prefix.
    """
    prefixed = [
        span for span in negations.possible if span not in negations.certain and _has_stem(segment, span, other)
    ]
    surplus = min(
        len(negations.certain) - len(other_negations.certain), len(negations.possible) - len(other_negations.possible)
    )
    other_contexts = {
        _get_neighbour(other, span, direction) for span in other_negations.certain for direction in (-1, 1)
    }
    unmatched = [
        span
        for span in negations.certain
        if not any(_get_neighbour(segment, span, direction) in other_contexts for direction in (-1, 1))
    ]
    if surplus > 0:
        return (unmatched or negations.certain)[:surplus] + prefixed
    # A negation has moved if its two neighbours are adjacent in the other source.
    bigrams = set(pairwise(other.words))
    moved = [
        span
        for span in unmatched
        if (_get_neighbour(segment, span, -1)[1], _get_neighbour(segment, span, 1)[1]) in bigrams
    ]
    return moved + prefixed


def _is_standalone(clitic: str, segment: Segment) -> bool:
    return any(word == clitic and next_word not in ("'", "’") for word, next_word in pairwise([*segment.words, ""]))


def _get_neighbour(segment: Segment, span: range, direction: int) -> tuple[int, str]:
    """Return `direction` with the word before (-1) or after (1) `span`. At a segment boundary the word is empty."""
    index = span.start - 1 if direction < 0 else span.stop
    return direction, segment.words[index] if 0 <= index < len(segment) else ""


def _has_stem(segment: Segment, span: range, other: Segment) -> bool:
    """Return whether `other` has the negative word at `span` only without its prefix."""
    word = segment.words[span.start]
    stems = [word[2:], word[3:]]
    if _get_neighbour(segment, span, 1)[1] == "-":
        stems += segment.words[span.stop + 1 : span.stop + 2]
    return word not in other.words and any(len(stem) > 3 and stem in other.words for stem in stems)


class AntonymRule:
    """A change from "and" to "or" or from "less" to "more", or a deleted sign, must occur in the target too."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match, self.facts = match, get_language_facts(match.verifier.languages.target)
        self.removed: dict[str, list[range]] = {}
        """By word class: the old spans that were replaced by their antonym, and the signs that were deleted."""
        self.added: list[str] = []
        """The word classes of the antonyms that replaced them."""
        if match.removed_indices:
            self._compare_sources()

    def _compare_sources(self) -> None:
        """Fill `removed` and `added`."""
        old, new = self.match.old_source, self.match.new_source
        facts = get_language_facts(self.match.verifier.languages.source)
        removed_text = " ".join(
            old.get_text(difference.old_start, min(difference.old_end + 1, len(old)))
            for difference in self.match.differences
        )
        for word_class, antonym in _ANTONYMS.items():
            if not facts.find_spans(word_class, removed_text) or _count_increase(facts, word_class, old, new) >= 0:
                continue
            spans = [
                span for span in facts.find_token_ranges(word_class, old) if span.start in self.match.removed_indices
            ]
            if antonym and _count_increase(facts, antonym, old, new) > 0:
                self.removed[word_class] = spans
                self.added.append(antonym)
            elif signs := [span for span in spans if old.words[span.start] in _SIGNS]:
                self.removed[word_class] = signs

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of the nearest word of the same class for each removed span."""
        stale: set[int] = set()
        for word_class, spans in self.removed.items():
            if candidates := self.facts.find_token_ranges(word_class, self.match.target):
                for span in spans:
                    stale.update(self.match.find_nearest_span(span.start, candidates))
        return stale

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault over all of `hypothesis` if it keeps a removed word or lacks an added conjunction."""
        facts, target = self.facts, self.match.target
        keeps_removed = any(
            _count_increase(facts, word_class, target, hypothesis) >= 0
            and facts.find_spans(word_class, hypothesis.text)
            for word_class in self.removed
        )
        # Comparisons are not required, because no word list has all the ways to express one.
        lacks_added = any(
            _count_increase(facts, word_class, target, hypothesis) <= 0
            for word_class in self.added
            if word_class in ("and", "or") and facts.has_word_class(word_class)
        )
        return [Fault("difference", "target", 0, len(hypothesis))] if keeps_removed or lacks_added else []


def _count_increase(facts: LanguageFacts, word_class: str, before: Segment, after: Segment) -> int:
    """Return how many more words of `word_class` `after` has than `before`."""
    return len(facts.find_spans(word_class, after.text)) - len(facts.find_spans(word_class, before.text))
