"""The aligned examples from which one segment's phrases are extracted."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from matchlight.advice import Suggestion
from matchlight.core.arrays import RaggedArray
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.hints.methods import HintProbabilities
from matchlight.engine.suggest.retrieve import tuning
from matchlight.memory.alignment.extraction import PhraseExtractor
from matchlight.memory.concordance import Concordance, compute_word_weights
from matchlight.providers.source import SpanTranslation
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.shapes import find_copied_spans
from matchlight.text.encoding import CAPITAL, encode, get_kinds, get_previous_values, is_atom
from matchlight.text.tokens import MARK, NUMBER, Segment, tokenize


class ExampleBase:
    """The examples for one new source, whose token records are `query`.

    The rows are the matches, then the external translations (glossary terms and MT phrases), then `copy_row`, which
    translates the new source as itself, and then the memory's units that share phrases with it.
    """

    def __init__(
        self,
        comparison: Comparison,
        hint_probabilities: Sequence[HintProbabilities],
        translations: Sequence[SpanTranslation],
    ) -> None:
        self.comparison, self.hint_probabilities, self.snapshot = comparison, hint_probabilities, comparison.snapshot
        self.new_source, self.query = comparison.new_source, comparison.query.items
        self.content_weights = compute_word_weights(self.query, self.snapshot)
        atom_mask = is_atom(self.query)
        self.external_translations = [
            translation
            for translation in translations
            if tokenize(translation.text) and not atom_mask[translation.start : translation.end].any()
        ]
        self.copy_row = len(comparison.matches) + len(self.external_translations)
        trusted_rows = [row for row, match in enumerate(comparison.matches) if match.is_trusted]
        self.best_row = max(trusted_rows, key=lambda row: comparison.scores[row], default=None)
        """The row of the best match that may be reused, or None."""
        self.literals = self._find_literals()
        """Token ranges of the new source that can only be copied as a whole."""
        self.concordance = Concordance.find(
            comparison.query, self.snapshot, self._compute_sample_sizes(), self._build_leading_rows()
        )
        self.extractor = PhraseExtractor(self.concordance.source, self.concordance.target)
        self.row_weights = self._compute_row_weights()
        self.occurrence_weights = self._compute_occurrence_weights()
        """[concordance occurrence]"""
        self.null_probabilities = self._estimate_null_probabilities()
        """[new source word]: the weighted rate at which the examples leave the word unaligned."""

    @cached_property
    def conversion_masks(self) -> tuple[np.ndarray, np.ndarray]:
        """[source token] and [target token]: converted numbers with their units, such as "12 inches" and "30 cm"."""
        source, target, extractor = self.extractor.source, self.extractor.target, self.extractor
        source_mask = get_kinds(source.items) == NUMBER
        target_mask = (get_kinds(target.items) == NUMBER) & ~extractor.copied_atom_mask
        source_mask[extractor.target_link[extractor.copied_atom_mask]] = False
        has_conversion = (
            np.bincount(source.row_indices, source_mask, len(source))
            * np.bincount(target.row_indices, target_mask, len(target))
            > 0
        )
        source_mask &= has_conversion[source.row_indices]
        target_mask &= has_conversion[target.row_indices]
        for row, revision in enumerate(self.comparison.revisions):
            for source_index, target_index in revision.conversions.converted.items():
                source_mask[source.starts[row] + source_index] = target_mask[target.starts[row] + target_index] = True
        source_mask, target_mask = _extend_to_units(source_mask, source), _extend_to_units(target_mask, target)
        # Only a run may carry a substituted value, since a phrase would pair it with the old source words.
        for row, revision in enumerate(self.comparison.revisions):
            for substitution in revision.conversions.values.substitutions:
                target_mask[target.starts[row] + np.array(substitution.target)] = True
        return source_mask, target_mask

    def find_faults(self, translation: Segment, repaired_row: int | None = None) -> list[Fault]:
        """Verify `translation` as a revision of the match in `repaired_row`, or by default of the best match."""
        row = self.best_row if repaired_row is None else repaired_row
        if row is None:
            return self.comparison.verifier.find_faults(self.new_source, translation)
        return self.comparison.revisions[row].find_faults(translation)

    def find_suggestion_faults(self, translation: Segment, suggestion: Suggestion) -> list[Fault]:
        """Verify `translation` as a revision of the match that `suggestion` repairs, or else of the best match."""
        return self.find_faults(translation, self.get_repaired_row(suggestion))

    def get_repaired_row(self, suggestion: Suggestion) -> int | None:
        return next((row for row, match in enumerate(self.comparison.matches) if match.id == suggestion.match), None)

    def is_external(self, rows: np.ndarray) -> np.ndarray:
        return (rows >= len(self.comparison.matches)) & (rows < self.copy_row)

    def get_keep_probabilities(self, row: int) -> np.ndarray:
        """Return [target word] for the match in `row`, with a default in place of NaN, and 0 for suspected errors."""
        return self.comparison.suspected_errors.clip_values(
            row, np.nan_to_num(self.hint_probabilities[row].keep, nan=tuning.DEFAULT_KEEP_PROBABILITY), 0
        )

    def get_example(self, row: int) -> RequestMatch:
        """Return the source and target texts of `row`."""
        matches = self.comparison.matches
        if row < len(matches):
            return matches[row]
        if row < self.copy_row:
            translation = self.external_translations[row - len(matches)]
            return RequestMatch(self.new_source.get_text(translation.start, translation.end), translation.text)
        if row == self.copy_row:
            return RequestMatch(self.new_source.text, self.new_source.text)
        return RequestMatch.from_match(self.snapshot.get_match(self.concordance.units[row]))

    def get_origin(self, row: int) -> str:
        """Return the value of `Fragment.origin` for fragments from `row`."""
        match_count = len(self.comparison.matches)
        if match_count <= row < self.copy_row:
            return self.external_translations[row - match_count].origin
        return "match" if row < match_count else "copy" if row == self.copy_row else "memory"

    def _find_literals(self) -> list[range]:
        """Return the strings that the best match requires verbatim, and those of a shape that the project copies."""
        literals, match_source = list[range](), ""
        if self.best_row is not None:
            literals = self.comparison.revisions[self.best_row].literal_spans
            match_source = self.comparison.matches[self.best_row].source
        # A string that the best match already has stays inside its run.
        return literals + [
            span
            for span in find_copied_spans(self.new_source, self.snapshot)
            if self.new_source.get_text(span.start, span.stop) not in match_source
            and not any(span.start < other.stop and other.start < span.stop for other in literals)
        ]

    def _compute_sample_sizes(self) -> np.ndarray:
        scale = min(tuning.FULLY_SAMPLED_WORDS / len(self.new_source), 1)
        return np.maximum(np.multiply(tuning.CONCORDANCE_SAMPLE_SIZES, scale).astype(int), tuning.MIN_SAMPLE_SIZE)

    def _build_leading_rows(self) -> tuple[RaggedArray, RaggedArray]:
        """Return the aligned source and target records of the rows up to and including `copy_row`."""
        sources = encode(
            [self.new_source.get_text(translation.start, translation.end) for translation in self.external_translations]
        )
        targets = encode([translation.text for translation in self.external_translations])
        # Every word links to the other side's first word, so only the whole phrase can be extracted.
        sources.items["confidence"] = targets.items["confidence"] = 255
        copy = encode([self.new_source.text])
        copy.items["link"], copy.items["confidence"] = np.arange(len(self.new_source)), 255
        if not self.comparison.matches:
            return RaggedArray.concatenate([sources, copy]), RaggedArray.concatenate([targets, copy])
        source, target = self.comparison.aligned_examples
        source = RaggedArray.concatenate([source, sources, copy])
        target = RaggedArray.concatenate([target, targets, copy])
        # A converted value gets its source's stem, so that it counts as a copied atom although its digits differ.
        for row, revision in enumerate(self.comparison.revisions):
            for source_index, target_index in revision.conversions.counterparts.items():
                source[row][["link", "confidence"]][source_index] = target_index, 255
                target[row][["stem", "link", "confidence"]][target_index] = (
                    source[row]["stem"][source_index],
                    source_index,
                    255,
                )
            # The networks must see the words that will be written.
            for substitution in revision.conversions.values.substitutions:
                new_words = encode([substitution.text]).items["word"]
                target[row]["word"][substitution.target] = np.resize(new_words, len(substitution.target))
        return source, target

    def _compute_row_weights(self) -> np.ndarray:
        """Return [row]: a weight that grows with similarity to the new source. Machine matches and the copy get 0."""
        concordance, matches = self.concordance, self.comparison.matches
        weights = tuning.BASE_EXAMPLE_WEIGHT + tuning.SIMILARITY_WEIGHT * concordance.similarity**2
        weights[: len(matches)] *= [match.is_trusted for match in matches]
        weights[len(matches) : self.copy_row] = [
            tuning.GLOSSARY_WEIGHT if translation.origin == "glossary" else tuning.MT_WEIGHT
            for translation in self.external_translations
        ]
        weights[self.copy_row] = 0
        return weights

    def _compute_occurrence_weights(self) -> np.ndarray:
        """Return [occurrence]: its row's weight, increased for shared left context and for the same case."""
        concordance = self.concordance
        source_flags = concordance.source.items["flags"][concordance.token_index]
        same_case = (source_flags ^ self.query["flags"][concordance.query_position]) & CAPITAL == 0
        return (
            self.row_weights[concordance.row]
            * (1 + concordance.backward_length)
            * (1 + tuning.SAME_CASE_BONUS * same_case)
        )

    def _estimate_null_probabilities(self) -> np.ndarray:
        concordance, word_count = self.concordance, len(self.new_source)
        weights = (
            self.occurrence_weights
            * (1 + np.minimum(concordance.forward_length, 4))
            * ~self.is_external(concordance.row)
        )
        is_unaligned = self.extractor.last_target[concordance.token_index] < 0
        support = np.bincount(concordance.query_position, weights, word_count)
        return np.bincount(concordance.query_position, weights * is_unaligned, word_count) / (support + 0.5)


def _extend_to_units(number_mask: np.ndarray, records: RaggedArray) -> np.ndarray:
    """Return `number_mask` extended by each number's unit: the next token, and one more after a mark such as "°"."""
    follows_number = get_previous_values(number_mask.astype(np.uint8), records.starts) == 1
    is_unit_mark = follows_number & (get_kinds(records.items) == MARK)
    follows_unit_mark = get_previous_values(is_unit_mark.astype(np.uint8), records.starts) == 1
    return number_mask | follows_number | follows_unit_mark
