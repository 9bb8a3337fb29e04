"""The rule for a copied string that differs between a match's source and the new one."""

from functools import cached_property

import regex

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.codes import find_verbatim
from matchlight.qa.verify.faults import Fault
from matchlight.text.access_keys import find_label_access_key
from matchlight.text.tokens import MARK, NUMBER, PUNCTUATION, WORD, Segment

_PROSE_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*")
_PROSE_COMPOUND = regex.compile(r"(?=.*\p{Lu})[\p{L}\p{M}\d]+(?:[-/][\p{L}\p{M}]*)+|(?:\p{L}{1,3}\.)+\p{L}{1,3}")


class CopyRule:
    """A string that the translator copied verbatim must be copied again when it changes.

    This covers strings such as "[file]", "m²" and "mW", which no pattern recognizes as literals.
    """

    def __init__(self, match: AlignedMatch) -> None:
        self.match = match

    @cached_property
    def changed_spans(self) -> list[tuple[range, range]]:
        """The target span and the new source span of each copied string that has changed."""
        old, new, target_spans = self.match.old_source, self.match.new_source, {}
        for old_index, new_index in self._differing_pairs:
            if old.words[old_index] in PUNCTUATION or new.words[new_index] in PUNCTUATION:
                continue
            old_span, new_span = range(*old.find_attached_span(old_index)), range(*new.find_attached_span(new_index))
            old_text, new_text = (
                old.get_text(old_span.start, old_span.stop),
                new.get_text(new_span.start, new_span.stop),
            )
            if (
                old_text != new_text
                and self._is_code(old_span, new_span)
                and (target_span := find_verbatim(old_text, self.match.target))
            ):
                target_spans[new_span] = target_span
        return [(target_span, new_span) for new_span, target_span in target_spans.items()]

    def find_spans_to_copy(self) -> list[range]:
        """Return the new source spans to copy verbatim: changed strings, and new ranges, comparisons or percentages."""
        new, spans = self.match.new_source, [new_span for _, new_span in self.changed_spans]
        for new_index in (new_index for difference in self.match.pattern_differences for new_index in difference.new):
            new_span = range(*new.find_attached_span(new_index))
            kinds = {new.kinds[index] for index in new_span}
            if kinds == {NUMBER, MARK} and new_span not in spans:
                spans.append(new_span)
        return spans

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of the changed strings' tokens that the new source lacks."""
        target, new = self.match.target, self.match.new_source
        new_tokens = set(map(new.get_token, range(len(new)))) if self.changed_spans else set()
        return {index for span, _ in self.changed_spans for index in span if target.get_token(index) not in new_tokens}

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each changed string that `hypothesis` does not contain verbatim."""
        new = self.match.new_source
        missing = [
            span for _, span in self.changed_spans if not find_verbatim(new.get_text(span.start, span.stop), hypothesis)
        ]
        return [Fault("literal", "source", span.start, span.stop) for span in missing]

    @property
    def _differing_pairs(self) -> list[tuple[int, int]]:
        """The (old index, new index) pairs at which the sources differ, even if only in case."""
        old, new, pairs = self.match.old_source, self.match.new_source, list[tuple[int, int]]()
        for difference in self.match.differences:
            if len(difference.old) == len(difference.new):
                pairs += zip(difference.old, difference.new, strict=True)
            elif difference.old and difference.new:
                pairs += [(difference.old[0], difference.new[0]), (difference.old[-1], difference.new[-1])]
            else:
                # An insertion or a deletion may change the string on either side of it.
                neighbours = (
                    (difference.old_start - 1, difference.new_start - 1),
                    (difference.old_end, difference.new_end),
                )
                pairs += [
                    (old_index, new_index)
                    for old_index, new_index in neighbours
                    if 0 <= old_index < len(old) and 0 <= new_index < len(new)
                ]
        aligned = (
            (old_index, new_index) for old_index, new_index in enumerate(self.match.old_to_new) if new_index >= 0
        )
        return pairs + [
            (old_index, new_index)
            for old_index, new_index in aligned
            if old.get_token(old_index) != new.get_token(new_index)
        ]

    def _is_code(self, old_span: range, new_span: range) -> bool:
        """Return whether the strings at `old_span` and `new_span` look like code rather than prose."""
        old, new = self.match.old_source, self.match.new_source
        old_text, new_text = old.get_text(old_span.start, old_span.stop), new.get_text(new_span.start, new_span.stop)
        if (
            WORD not in old.kinds[old_span.start : old_span.stop]
            or find_label_access_key(old_text)
            or find_label_access_key(new_text)
        ):
            return False
        if old_text.lower() == new_text.lower():
            return _is_case_significant(old, old_span, new_text) and not new.text.isupper() and not old.text.isupper()
        # A non-integer inside the string must be formatted for the target language, so it cannot be copied.
        if any(
            kind == NUMBER and not new.words[index].isdecimal()
            for index, kind in enumerate(new.kinds)
            if index in new_span
        ):
            return False
        # A name is always copied, so copying it is no evidence that the marks around it make it code.
        if _PROSE_WORD.fullmatch(old_text.strip("*_`")) and not old_text.islower():
            return False
        if _PROSE_WORD.fullmatch(old_text) or _PROSE_COMPOUND.fullmatch(old_text):
            return False
        return not _PROSE_WORD.fullmatch(new_text) and any(
            kind != MARK for kind in new.kinds[new_span.start : new_span.stop]
        )


def _is_case_significant(old: Segment, old_span: range, new_text: str) -> bool:
    """Return whether a change of case from `old_span` to `new_text` changes the meaning.

    An initial capital is only a convention of the language, except in a unit, such as "Mg" against "mg".
    """
    old_text = old.get_text(old_span.start, old_span.stop)
    is_unit = len(old_text) <= 2 and old_span.start > 0 and old.kinds[old_span.start - 1] == NUMBER
    return is_unit or any(text not in (text.lower(), text.capitalize(), text.title()) for text in (old_text, new_text))
