"""Infers how a match's translator rendered each number and literal, and applies that to the new source."""

from functools import cached_property

from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.codes import find_unpaired_codes, is_literal
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.number_alignment import align_numbers
from matchlight.qa.verify.numbers import ValueComparison, find_number_faults
from matchlight.qa.verify.value_changes import ValueChanges
from matchlight.text.mentions import is_label_number
from matchlight.text.tokens import NUMBER, WORD, Segment
from matchlight.text.values import Time, convert_digit_script, format_by_example, parse_value, scale_by_example


class Conversions:
    """The alignment of a match's numbers and literals. Each mapping is from old indices to target indices."""

    def __init__(self, match: AlignedMatch) -> None:
        self.match, self.languages = match, match.verifier.languages
        self.values = ValueChanges(match)
        self.equal, self.reworded, missing, added, *_ = self.values.alignment
        self.mistranslated = dict[int, int]()
        """Numbers whose counterpart has the same unit or noun but another value, which no conversion explains."""
        self.unexplained = set[int]()
        """Those of `converted` that have no unit to convert. They may be wrong, or localised as a shoe size is."""
        if missing and added or len(self.equal) > 1:
            self._find_wrong_numbers()
        self.converted = self._match_unpaired(
            [index for index in missing if index not in self.mistranslated],
            [index for index in added if index not in self.mistranslated.values()],
        )
        """Numbers that have another value in the target, such as inches converted to centimetres."""
        missing, added = find_unpaired_codes(match.old_source, match.target)
        self.localised = self._match_unpaired(
            _filter_literals(match.old_source, missing), _filter_literals(match.target, added)
        )
        """Literals that the translator changed, such as the URL of a page in the target language."""

    def _find_wrong_numbers(self) -> None:
        """Fill `mistranslated` and `unexplained`."""
        old, target, lexicon = self.match.old_source, self.match.target, self.match.verifier.snapshot.stem_lexicon
        comparison = ValueComparison(old, target, self.languages, lexicon)
        is_sole = len(comparison.changed) == 1 and not (comparison.missing or comparison.added)
        swapped = comparison.find_swapped()
        for pair in comparison.changed + swapped:
            old_index, target_index = (mention.start for mention in pair)
            # A copied "1,500" is the translator's notation rather than another number.
            if not all(mention.has_digits for mention in pair) or old.words[old_index] == target.words[target_index]:
                continue
            is_same_thing = pair in swapped or comparison.counts_same_thing(*pair)
            if is_same_thing and all(mention.value and not mention.parts for mention in pair):
                self.mistranslated[old_index] = target_index
            elif isinstance(parse_value(old.get_token(old_index), self.languages.source), Time):
                continue  # it may be in another time zone
            elif is_same_thing or is_sole and not any(mention.units for mention in pair):
                self.unexplained.add(old_index)

    @cached_property
    def counterparts(self) -> dict[int, int]:
        """The reusable links that the word aligner cannot find, because the two tokens have different stems."""
        old_stems, target_stems = self.match.old_records["stem"], self.match.target_records["stem"]
        convertible = {
            old_index: target_index
            for old_index, target_index in self.converted.items()
            if self._convert_by_analogy(old_index)
        }
        links = self.equal | convertible | self.localised | self.mistranslated
        return {
            old_index: target_index
            for old_index, target_index in links.items()
            if old_stems[old_index] != target_stems[target_index]
        }

    @cached_property
    def is_repairable(self) -> bool:
        """False if a converted, split or reworded value has changed, and the match does not show how to render it."""
        split_values = [
            old_index for old_index in self.reworded if not self.match.old_source.words[old_index].isdecimal()
        ]
        inconvertible = [old_index for old_index in self.converted if not self._convert_by_analogy(old_index)]
        substituted = {old_index for substitution in self.values.substitutions for old_index in substitution.old}
        changed = [index for index in split_values if not self.is_unchanged(index) and index not in substituted]
        is_needed = any(self.match.old_to_new[old_index] >= 0 for old_index in inconvertible + changed)
        return not is_needed and not self.values.has_unwritable_change

    def is_unchanged(self, old_index: int) -> bool:
        """Return whether the new source has the token at `old_index`, with the same text."""
        new_index = self.match.old_to_new[old_index]
        return new_index >= 0 and self.match.new_source.get_token(new_index) == self.match.old_source.get_token(
            old_index
        )

    def render_atom(self, old_index: int) -> str | None:
        """Return the target text for the new atom that corresponds to `old_index`, or None if it is unknown."""
        target_index = (self.equal | self.converted | self.localised).get(old_index)
        if (
            target_index is None
            or old_index in self.mistranslated
            or (new_index := self.match.old_to_new[old_index]) < 0
        ):
            return None
        old_token, new_token = self.match.old_source.get_token(old_index), self.match.new_source.get_token(new_index)
        old_rendering = self.match.target.get_token(target_index)
        if old_index in self.converted:
            return self._convert_by_analogy(old_index)
        if new_token == old_token:
            return old_rendering
        if old_index in self.localised:
            return new_token
        if is_label_number(self.match.new_source, new_index, self.languages.source):
            return convert_digit_script(old_rendering, new_token)
        return format_by_example(new_token, old_token, old_rendering, self.languages)

    def find_stale_indices(self) -> set[int]:
        """Return the target indices of the wrong numbers, and of the values and literals whose source has changed."""
        renderings = {
            old_index: [target_index] for old_index, target_index in (self.converted | self.localised).items()
        } | self.reworded
        return {*self.mistranslated.values(), *self.values.find_stale_indices()} | {
            target_index
            for old_index, indices in renderings.items()
            if not self.is_unchanged(old_index)
            for target_index in indices
        }

    def is_explained(self, fault: Fault, hypothesis: Segment) -> bool:
        """Return whether `fault` is at a number or literal that `hypothesis` converts just as the match did."""
        for old_index in self.converted | self.localised:
            indices = self._find_rendered_indices(old_index, hypothesis)
            if indices and (
                fault.start == self.match.old_to_new[old_index] if fault.side == "source" else fault.start in indices
            ):
                return True
        return False

    def find_faults(self, hypothesis: Segment) -> list[Fault]:
        """Return a fault for each converted number that `hypothesis` does not convert in the same way.

        If the conversion is unknown, the value must not keep the converted unit: 12 inches are not 12 cm.
        """
        faults, target = self.values.find_faults(hypothesis) + self._find_kept_errors(hypothesis), self.match.target
        for old_index, target_index in self.converted.items():
            if (new_index := self.match.old_to_new[old_index]) < 0 or not self._has_converted_unit(
                old_index, target_index
            ):
                continue
            if self._convert_by_analogy(old_index):
                is_faulty = not self._find_rendered_indices(old_index, hypothesis)
            else:
                index = align_numbers(self.match.new_source, hypothesis, self.languages).equal.get(
                    new_index, len(hypothesis)
                )
                is_faulty = hypothesis.words[index + 1 : index + 2] == target.words[target_index + 1 : target_index + 2]
            if is_faulty:
                faults.append(Fault("number", "source", new_index, new_index + 1))
        return faults

    def _find_kept_errors(self, hypothesis: Segment) -> list[Fault]:
        """Return the number faults of `hypothesis` that repeat a wrong value, unit or comparison of the match."""
        match, lexicon = self.match, self.match.verifier.snapshot.stem_lexicon
        errors = self._wrong_texts
        faults = find_number_faults(match.new_source, hypothesis, self.languages, lexicon) if errors else []
        return [fault for fault in faults if fault.expected and hypothesis.words[fault.start : fault.end] in errors]

    @cached_property
    def _wrong_texts(self) -> set[tuple[str, ...]]:
        """The words of each value of the target that contradicts its source, and is neither converted nor copied."""
        match, target = self.match, self.match.target
        faults = find_number_faults(match.old_source, target, self.languages, match.verifier.snapshot.stem_lexicon)
        converted = {index for old_index, index in self.converted.items() if old_index not in self.unexplained}
        wrong = {*self.mistranslated.values(), *self.converted.values()}
        return {
            target.words[fault.start : fault.end]
            for fault in faults
            if fault.side == "target" and fault.expected and fault.start not in converted
            if target.get_text(fault.start, fault.end) not in fault.expected or fault.start in wrong
        }

    def find_unit_links(self) -> dict[int, int]:
        """Return the links between the units of the convertible numbers. A unit must stay with its number."""
        convertible = (link for link in self.converted.items() if self._convert_by_analogy(link[0]))
        return {
            old_index + 1: target_index + 1
            for old_index, target_index in convertible
            if self._has_converted_unit(old_index, target_index) and _get_unit(self.match.old_source, old_index)
        }

    def _find_rendered_indices(self, old_index: int, hypothesis: Segment) -> list[int]:
        """Return the indices at which `hypothesis` has the rendering of `old_index`, followed by any converted unit."""
        rendering, target_index = self.render_atom(old_index), self.converted.get(old_index)
        unit: tuple[str, ...] = ()
        if target_index is not None and self._has_converted_unit(old_index, target_index):
            unit = self.match.target.words[target_index + 1 : target_index + 2]
        indices = (index for index in range(len(hypothesis)) if hypothesis.get_token(index) == rendering)
        return [index for index in indices if hypothesis.words[index + 1 : index + 1 + len(unit)] == unit]

    def _has_converted_unit(self, old_index: int, target_index: int) -> bool:
        """Return whether a word follows `target_index` that differs from the token after `old_index`."""
        unit = self.match.target.words[target_index + 1 : target_index + 2]
        return (
            self.match.target.kinds[target_index + 1 : target_index + 2] == (WORD,)
            and unit != self.match.old_source.words[old_index + 1 : old_index + 2]
        )

    def _convert_by_analogy(self, old_index: int) -> str | None:
        """Return the new number scaled as the one at `old_index` was, or None if its unit or the factor is unknown."""
        old, new, new_index = self.match.old_source, self.match.new_source, self.match.old_to_new[old_index]
        if old_index in self.unexplained:
            return None
        if new_index < 0 or new.kinds[new_index] != NUMBER or _get_unit(old, old_index) != _get_unit(new, new_index):
            return None
        old_rendering = self.match.target.get_token(self.converted[old_index])
        if self.is_unchanged(old_index):
            return old_rendering
        return scale_by_example(new.get_token(new_index), old.get_token(old_index), old_rendering, self.languages)

    def _match_unpaired(self, missing: list[int], added: list[int]) -> dict[int, int]:
        """Pair `missing` old indices with `added` target indices: in order if the counts agree, or else by links."""
        if len(missing) == len(added):
            return dict(zip(missing, added, strict=True))
        links = self.match.target_records["link"].tolist()
        return {
            old_index: target_index
            for old_index in missing
            for target_index in added[::-1]
            if abs(links[target_index] - old_index) <= 1
        }


def _filter_literals(segment: Segment, indices: list[int]) -> list[int]:
    return [index for index in indices if is_literal(segment.get_token(index))]


def _get_unit(segment: Segment, index: int) -> tuple[str, ...]:
    """Return the unit tokens after the number at `index`: one word, or a degree sign and a word as in "20 °F"."""
    words = segment.words[index + 1 : index + 3]
    return words if words[:1] == ("°",) else words[:1] if segment.kinds[index + 1 : index + 2] == (WORD,) else ()
