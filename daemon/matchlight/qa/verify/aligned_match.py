"""A word-aligned fuzzy match, compared with the source to translate.

Throughout this package, an old index refers to a token of the match's source, a new index to a token of the source to
translate, and a target index to a token of the match's target or of a hypothesis.
"""

from dataclasses import dataclass
from functools import cached_property
from os.path import commonprefix

import numpy as np

from matchlight.memory.alignment.lexicon import LINK_COUNT, OCCURRENCE_COUNT
from matchlight.memory.alignment.tuning import MIN_LINK_CONFIDENCE
from matchlight.qa.verify import tuning
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.access_keys import MARKERS
from matchlight.text.edits import Difference, find_differences
from matchlight.text.encoding import get_generalized_ids, strip_diacritics
from matchlight.text.function_words import is_function_word
from matchlight.text.language_facts import get_language_facts
from matchlight.text.punctuation import QUESTION_MARKS, SENTENCE_TERMINATORS
from matchlight.text.tokens import MARK, WORD, Segment

STYLE_MARKS = (SENTENCE_TERMINATORS - {*QUESTION_MARKS}) | {*MARKERS, *",;:¡¿\"'`«»“”„‘’()[]、「」『』،…-–—‐*•", "..."}


@dataclass(frozen=True)
class AlignedMatch:
    """A fuzzy match with its word links, and the differences between its source and `new_source`.

    The `*_records` arrays hold one token record per token. Only `old_records` and `target_records` have links.
    """

    verifier: Verifier
    old_source: Segment
    target: Segment
    new_source: Segment
    old_records: np.ndarray
    target_records: np.ndarray
    new_records: np.ndarray
    differences: list[Difference]

    @cached_property
    def pattern_differences(self) -> list[Difference]:
        """The differences that remain when all atoms of one kind (such as all numbers) compare equal."""
        return find_differences(*self._generalized_ids)

    @cached_property
    def _generalized_ids(self) -> tuple[list[int], list[int]]:
        return get_generalized_ids(self.old_records).tolist(), get_generalized_ids(self.new_records).tolist()

    @cached_property
    def old_to_new(self) -> list[int]:
        """For each old index, the new index of the same token on the edit path or after a move, or -1."""
        old_ids, new_ids = self._generalized_ids
        removed = [old_index for difference in self.pattern_differences for old_index in difference.old]
        added = [old_index for difference in self.pattern_differences for old_index in difference.new]
        unedited = iter(sorted(set(range(len(new_ids))).difference(added)))
        mapping = [-1 if old_index in removed else next(unedited) for old_index in range(len(old_ids))]
        for old_index in removed:
            if (
                moved_to := next((new_index for new_index in added if new_ids[new_index] == old_ids[old_index]), None)
            ) is not None:
                mapping[old_index] = moved_to
                added.remove(moved_to)
        return mapping

    @cached_property
    def removed_indices(self) -> set[int]:
        """The old indices of the tokens that were deleted, substituted or moved."""
        return {old_index for difference in self.differences for old_index in difference.old}

    def get_linked_targets(self, old_index: int) -> list[int]:
        """Return the sorted target indices that have a confident link to or from `old_index`."""
        record, target = self.old_records[old_index], self.target_records
        indices = np.flatnonzero((target["link"] == old_index) & (target["confidence"] >= MIN_LINK_CONFIDENCE)).tolist()
        if record["confidence"] >= MIN_LINK_CONFIDENCE:
            indices.append(int(record["link"]))
        return sorted(set(indices))

    def find_nearest_span(self, old_index: int, candidates: list[range]) -> range:
        """Return the target span in `candidates` that is nearest to `old_index`, by the links in both directions."""
        linked_index, links = int(self.old_records["link"][old_index]), self.target_records["link"]
        return min(
            candidates,
            key=lambda span: min(abs(index - linked_index) + abs(int(links[index]) - old_index) for index in span),
        )

    def can_share_translation(self, old_index: int, new_index: int, *, strict: bool = False) -> bool:
        """Return whether the token at `new_index` can keep the translation of the one at `old_index`.

        If `strict`, the lexicon must show that it usually does. A rare inflection is then no reason to assume so.
        """
        old_word, new_word = self.old_source.words[old_index], self.new_source.words[new_index]
        if self.old_source.kinds[old_index] != WORD or self.new_source.kinds[new_index] != WORD:
            return {old_word, new_word} <= STYLE_MARKS
        if old_word in self.target.words or not (old_word + new_word).isalpha():
            return False
        if self._is_spelling_variant(old_word, new_word):
            return True
        lexicon, old_record = self.verifier.lexicon, self.old_records[old_index : old_index + 1]
        ids = get_generalized_ids(np.concatenate([old_record, self.new_records[new_index : new_index + 1]]))
        old_count, count = lexicon.get_source_totals(ids)[:, OCCURRENCE_COUNT].tolist()
        if not strict and count < tuning.KNOWN_WORD_MIN_COUNT and is_inflection(old_word, new_word):
            return True
        target_id = get_generalized_ids(self.target_records[old_record["link"]])
        old_links, links = lexicon.get_link_counts(ids, target_id).tolist()
        fraction = tuning.SHARED_TRANSLATION_MIN_FRACTION
        if strict and is_inflection(old_word, new_word):
            # A plural's translation is linked to the singular now and then, but far less often than to the plural.
            fraction = max(fraction, tuning.SHARED_TRANSLATION_MIN_RATIO * old_links / max(old_count, 1))
        return links >= fraction * count + tuning.SHARED_TRANSLATION_MIN_LINKS

    def is_meaningful(self, difference: Difference) -> bool:
        """Return whether `difference` may change the translation. Spelling, style and articles do not."""
        old_text = _join_without_style_marks(self.old_source, difference.old)
        new_text = _join_without_style_marks(self.new_source, difference.new)
        if self._is_spelling_variant(old_text, new_text):
            return False
        old_indices = _find_content_indices(self.old_source, self.old_records, difference.old, self)
        new_indices = _find_content_indices(self.new_source, self.new_records, difference.new, self)
        if len(old_indices) != len(new_indices):
            return True
        pairs = zip(old_indices, new_indices, strict=True)
        is_shared = all(self.can_share_translation(*pair, strict=True) for pair in pairs)
        return not is_shared or self.changes_relation(difference)

    def changes_relation(self, difference: Difference) -> bool:
        """Return whether one function word replaces another with a different translation, as "from" replaces "to".

        A language with cases has no word for either, so their links cannot show that they matter.
        """
        articles = get_language_facts(self.verifier.languages.source).get_pattern("articles")
        old_indices, new_indices = (
            [index for index in span if segment.kinds[index] == WORD and not articles.fullmatch(segment.words[index])]
            for segment, span in ((self.old_source, difference.old), (self.new_source, difference.new))
        )
        if len(old_indices) != 1 or len(new_indices) != 1:
            return False
        return (
            self.is_grammatical(self.old_source, self.old_records, old_indices[0])
            and self.is_grammatical(self.new_source, self.new_records, new_indices[0])
            and not self.can_share_translation(old_indices[0], new_indices[0])
        )

    def is_grammatical(self, segment: Segment, records: np.ndarray, index: int) -> bool:
        """Return whether the token at `index` of a source is a listed function word, a style mark or seldom linked."""
        if is_function_word(segment.words[index], self.verifier.languages.source):
            return True
        return not _find_content_indices(segment, records, range(index, index + 1), self)

    def _is_spelling_variant(self, old_word: str, new_word: str) -> bool:
        """Return whether the words differ only in diacritics or by a regular spelling variant of the language."""
        if old_word == new_word:
            return True
        if min(len(old_word), len(new_word)) < tuning.SPELLING_VARIANT_MIN_LENGTH:
            return False
        for variant, canonical in get_language_facts(self.verifier.languages.source).spellings:
            old_word = old_word[:2] + old_word[2:].replace(variant, canonical)
            new_word = new_word[:2] + new_word[2:].replace(variant, canonical)
        return strip_diacritics(old_word) == strip_diacritics(new_word)


def is_inflection(old_word: str, new_word: str) -> bool:
    """Return whether the words differ only in a short suffix, unlike "hypotension" and "hypertension"."""
    min_length, max_length = sorted((len(old_word), len(new_word)))
    return len(commonprefix([old_word, new_word])) >= max(3, min_length - 1, max_length - 3)


def _join_without_style_marks(segment: Segment, span: range) -> str:
    return "".join(segment.words[index] for index in span if segment.words[index] not in STYLE_MARKS)


def _find_content_indices(segment: Segment, records: np.ndarray, span: range, match: AlignedMatch) -> list[int]:
    """Return the indices in `span`, without style marks and words that the memory often leaves untranslated."""
    totals = match.verifier.lexicon.get_source_totals(get_generalized_ids(records[span.start : span.stop]))
    counts, link_counts = totals[:, OCCURRENCE_COUNT], totals[:, LINK_COUNT]
    is_frequent = counts >= tuning.FUNCTION_WORD_MIN_COUNT
    optional_mask = is_frequent & (link_counts < tuning.FUNCTION_WORD_MAX_LINKED_FRACTION * counts)
    return [
        index
        for index, is_optional in zip(span, optional_mask.tolist(), strict=True)
        if segment.words[index] not in STYLE_MARKS and (segment.kinds[index] >= MARK or not is_optional)
    ]
