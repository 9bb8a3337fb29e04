"""Writes a completion: the next word after the typed prefix, then the remaining part of a complete translation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from matchlight.advice import Fragment, Span, Suggestion
from matchlight.engine.suggest.follow import tuning
from matchlight.engine.suggest.follow.features import NextWordFeatures
from matchlight.engine.suggest.follow.prefix import PrefixState
from matchlight.engine.suggest.merge.draft import AlignedDraft
from matchlight.engine.suggest.render.annotation import (
    format_covered_source,
    mark_match_difference,
    merge_adjacent_spans,
)
from matchlight.engine.suggest.render.output_tokens import get_whitespace_at
from matchlight.qa.verify.negation import find_negations
from matchlight.text import casing
from matchlight.text.access_keys import find_label_access_key, strip_access_key
from matchlight.text.encoding import encode
from matchlight.text.punctuation import SENTENCE_TERMINATORS
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import MARK, NUMBER, WORD, Segment, classify_token, fold_token, tokenize

_NO_SPACE_AFTER = "([{«“¿¡'’/-"


class NextWord(NamedTuple):
    """A predicted word, with its `WordStatistics` rates for spacing and capitalising it."""

    spelling: str
    """Empty for the end of the translation."""
    probability: float
    space_rate: float
    capitalised_rate: float

    def get_suffix(self, partial_word: str) -> str:
        """Return the letters that complete `partial_word`."""
        return self.spelling[len(strip_word_access_key(partial_word)) :]

    def append_to(self, typed: str, start: int, texts: Sequence[Segment], language: str) -> str:
        """Return `typed` with this word at offset `start`, where it may be partly typed.

        Its case and spacing come from its occurrence in `texts`, preferably one after the same word.
        """
        last_word, word = tokenize(typed[:start]).words[-1:], fold_token(self.spelling)
        if start < len(typed):
            return typed + self.get_suffix(typed[start:])
        occurrences = [
            (
                text.words[position - 1 : position] == last_word,
                position > 0,
                text.get_token(position),
                get_whitespace_at(text, position),
            )
            for text in texts
            for position, text_word in enumerate(text.words)
            if text_word == word
        ]
        follows_last, is_non_initial, spelling, space = max(
            occurrences, key=lambda occurrence: occurrence[:2], default=(False, False, self.spelling, None)
        )
        if classify_token(spelling) == WORD and not follows_last:
            if self.capitalised_rate < tuning.KEEP_CAPITAL_THRESHOLDS[is_non_initial]:
                spelling = casing.lowercase_initial(spelling, language)
            if last_word[0] in SENTENCE_TERMINATORS and typed[-1].isspace():
                spelling = casing.capitalise(spelling, language)
        if typed[-1].isspace() or typed[-1] in _NO_SPACE_AFTER and not follows_last:
            return typed + spelling
        if follows_last:
            return typed + (space or "") + spelling
        return f"{typed} {spelling}" if self.space_rate > 0.5 else typed + spelling


def strip_word_access_key(token: str) -> str:
    return strip_access_key(token) if token and classify_token(token) == WORD else token


class SuffixWriter:
    """Builds verified completions from one segment's complete translations."""

    def __init__(
        self, feature_extractor: NextWordFeatures, suggestions: Sequence[Suggestion], drafts: Sequence[AlignedDraft]
    ) -> None:
        """`suggestions` are the annotated forms of the first few of the vocabulary's `texts`."""
        self.feature_extractor = feature_extractor
        self.vocabulary = feature_extractor.vocabulary
        self.suggestions = suggestions
        self.drafts = drafts
        self.base = feature_extractor.nbest_list.base
        self.is_unspaced = bool(UNSPACED_CHARACTER.search(suggestions[0].text))
        self._language = self.base.comparison.verifier.languages.target

    @cached_property
    def stale_mask(self) -> np.ndarray:
        """[vocabulary word]: whether a rule removes it from the best match, and no fault-free suggestion has it."""
        base, vocabulary, mask = self.base, self.vocabulary, np.zeros(len(self.vocabulary) + 1, bool)
        if base.best_row is not None and (indices := sorted(base.comparison.revisions[base.best_row].stale_indices)):
            words = base.comparison.match_targets[base.best_row]["word"]
            mask[vocabulary.get_ids(np.setdiff1d(words[indices], np.delete(words, indices)))] = True
            for row, suggestion in enumerate(self.suggestions):
                if not base.find_suggestion_faults(vocabulary.texts[row], suggestion):
                    mask[vocabulary.get_ids(vocabulary.encoded[row]["word"])] = False
        return mask[:-1]

    def write_full_suggestion(self, whitespace: str) -> Suggestion:
        """Return the first suggestion, for a prefix that is only `whitespace`."""
        return self._append_suffix(
            whitespace, 0, list(range(len(self.vocabulary.texts[0]))), self.suggestions[0].confidence
        )

    def write_completion(self, typed: str, start: int, words: Iterable[NextWord]) -> Suggestion | None:
        """Complete `typed` with the first of `words` that adds no fault, written at offset `start`, and then a suffix.

        Return None if the end of the translation is predicted first, or if every word adds a fault.
        """
        verifier, source, typed_segment = self.base.comparison.verifier, self.base.new_source, tokenize(typed[:start])
        # Faults in the typed text are the translator's decision, and do not block a completion.
        get_typed_faults = cache(
            lambda: {fault[:4] for fault in verifier.find_faults(source, typed_segment) if fault.side == "target"}
        )
        for word in words:
            if not word.spelling:
                return None
            prefix = word.append_to(typed, start, self.vocabulary.texts, self._language)
            state = self.feature_extractor.compute_state(encode([prefix]).items)
            for row, positions in self._iter_suffixes(tokenize(prefix), state):
                completion = self._append_suffix(prefix, row, positions, word.probability)
                faults = self.base.find_suggestion_faults(tokenize(completion.text), self.suggestions[row])
                if all(fault[:4] in get_typed_faults() for fault in faults):
                    return self._annotate(completion, typed, tokenize(prefix), state)
            # No suffix passed, so offer only the word, and ignore what the text still lacks.
            faults = verifier.find_faults(source, tokenize(prefix))
            has_new_fault = any(
                fault.side == "target" and fault.kind != "structure" and fault.end > len(typed_segment)
                for fault in faults
            )
            if not has_new_fault and not self._skips_negation(tokenize(prefix)):
                return self._annotate(Suggestion(prefix, round(word.probability, 3)), typed, tokenize(prefix), state)
        return None

    def _skips_negation(self, prefix: Segment) -> bool:
        """Return whether `prefix` lacks a negation, and its last word is before that negation in no translation."""
        verifier, source = self.base.comparison.verifier, self.base.new_source
        in_source, in_prefix = find_negations(source, prefix, verifier.languages, verifier.snapshot)
        if not in_prefix.is_language_known or in_source.min_count <= len(in_prefix.possible):
            return False
        return not any(
            pending and prefix.words[-1] in text.words[: pending[0]]
            for text in self.vocabulary.texts
            for pending in [self._find_pending_negations(prefix, text)]
        )

    def _iter_suffixes(self, prefix: Segment, state: PrefixState) -> Iterator[tuple[int, list[int]]]:
        """Yield the rows of the suggestions nearest to the prefix, each with the positions of its remaining tokens."""
        aligner = self.feature_extractor.text_aligner
        bounds = [slice(*aligner.starts[row : row + 2]) for row in range(len(self.suggestions))]
        rows = sorted(range(len(bounds)), key=lambda row: state.costs[bounds[row]].min())
        for row in rows[: tuning.MAX_SUFFIX_ATTEMPTS]:
            # Among positions of similar cost, prefer one that follows the word just written.
            start = int(
                (state.costs[bounds[row]] - 1.5 * (aligner.previous_items[bounds[row]] == state.ids[-1])).argmin()
            )
            ids, kinds = aligner.items[bounds[row]][:-1], np.array(self.vocabulary.texts[row].kinds)
            pending = self._find_pending_negations(prefix, self.vocabulary.texts[row])
            yield row, self._select_remaining_tokens(ids, kinds, start, state, pending)

    def _find_pending_negations(self, prefix: Segment, text: Segment) -> list[int]:
        """Return the token indices of the negations in `text` that have no counterpart in `prefix` yet."""
        verifier = self.base.comparison.verifier
        in_source, in_text = find_negations(self.base.new_source, text, verifier.languages, verifier.snapshot)
        if not in_source.certain:
            return []
        in_prefix = find_negations(self.base.new_source, prefix, verifier.languages, verifier.snapshot)[1]
        return [index for span in in_text.possible[len(in_prefix.possible) :] for index in span]

    def _select_remaining_tokens(
        self, ids: np.ndarray, kinds: np.ndarray, start: int, state: PrefixState, pending: list[int]
    ) -> list[int]:
        """Return the positions of the tokens from `start` on, minus those typed early, plus those skipped."""
        table = self.vocabulary.translation_table[ids] ** 2
        equals_token = ids[:, None] == ids
        equals_typed = ids[:, None] == state.ids
        is_content = (table * self.base.content_weights**2).max(1) > tuning.CONTENT_THRESHOLD
        is_typed = equals_token.cumsum(1).diagonal() <= equals_typed.sum(1)
        # Only a typed word that this text lacks can replace one of its own: "检" leaves the "查" of "检查" to come.
        foreign_ids = state.ids[~equals_typed.any(0)]
        coverage = state.coverage * (
            self.vocabulary.translation_table[foreign_ids] > tuning.MIN_REWORDING_PROBABILITY
        ).any(0)
        is_reworded = (equals_token.sum(1) == 1) & (table @ coverage > tuning.COVERAGE_THRESHOLD * table.sum(1))
        is_remaining = ~np.where(kinds >= NUMBER, is_typed, is_content & (is_typed | is_reworded))
        # The lexicon may take "do" for the translation of "no", which does not make "not" redundant.
        is_remaining[[index for index in pending if index >= start]] = True
        ahead = (start + np.flatnonzero(is_remaining[start:])).tolist()
        # If the prefix has words that this text lacks, a missing content word was replaced rather than skipped.
        skipped = np.flatnonzero(
            (is_remaining & ((kinds >= NUMBER) | is_content & equals_typed.any(0).all()))[:start]
        ).tolist()
        just_skipped = [position for position in skipped if position >= start - tuning.MAX_SKIP_DISTANCE]
        final_mark_index = len(ahead) - (bool(ahead) and kinds[ahead[-1]] == MARK)
        return [
            *just_skipped,
            *ahead[:final_mark_index],
            *skipped[: len(skipped) - len(just_skipped)],
            *ahead[final_mark_index:],
        ]

    def _append_suffix(self, prefix: str, row: int, positions: list[int], probability: float) -> Suggestion:
        """Return `prefix` followed by the tokens at `positions` of the suggestion in `row`, with remapped spans."""
        suggestion, text, spans, segment = self.suggestions[row], prefix, list[Span](), self.vocabulary.texts[row]
        has_key = bool(find_label_access_key(self.base.new_source.text) and find_label_access_key(prefix))
        for index, position in enumerate(positions):
            space, token = get_whitespace_at(segment, position), segment.get_token(position)
            if space is None and text.strip():
                space, token = "" if self.is_unspaced else " ", casing.lowercase_initial(token, self._language)
            # Two words that were not neighbours must not run together.
            is_new_pair = not index or positions[index - 1] != position - 1
            if not space and is_new_pair and _is_spaced_letter(text[-1:]) and _is_spaced_letter(token[0]):
                space = " "
            token = strip_access_key(token) if has_key else token
            text += (space or "") + token
            spans.append((len(text) - len(token), len(text)))

        suffix_indices = dict(zip(positions, range(len(positions)), strict=True))

        def remap_span(start: int, end: int) -> list[Span]:
            selected = {
                suffix_indices[position]
                for position in segment.find_overlapping_tokens(start, end)
                if position in suffix_indices
            }
            indices = range(min(selected), max(selected) + 1) if selected else range(0)
            return merge_adjacent_spans(spans[indices.start : indices.stop], [index in selected for index in indices])

        confidence = (probability + len(positions) * self.suggestions[0].confidence) / (1 + len(positions))
        return Suggestion(
            text,
            round(confidence, 3),
            sorted(span for old_span in suggestion.untranslated for span in remap_span(*old_span)),
            doubtful=sorted(span for old_span in suggestion.doubtful for span in remap_span(*old_span)),
            fragments=[
                replace(fragment, start=start, end=end)
                for fragment in suggestion.fragments
                for start, end in remap_span(fragment.start, fragment.end)
            ],
        )

    def _annotate(self, suggestion: Suggestion, typed: str, prefix: Segment, state: PrefixState) -> Suggestion:
        """Add the next word's origin and the new spans to `suggestion`. `prefix` and `state` include that word."""
        span = max(prefix.spans[-1][0], len(typed)), len(prefix.text)
        if span[0] < span[1]:
            fragment, is_untranslated = self._find_origin(prefix.words[-1], span, state)
            suggestion.fragments = sorted([fragment, *suggestion.fragments], key=attrgetter("start"))
            if is_untranslated:
                suggestion.untranslated.insert(0, span)
        mark_match_difference(suggestion, self.feature_extractor.nbest_list.repairable_matches, len(typed))
        return suggestion

    def _find_origin(self, word: str, span: Span, state: PrefixState) -> tuple[Fragment, bool]:
        """Return the fragment for the next `word`, written at `span`, and whether the word is left untranslated."""
        for suggestion, text in zip(self.suggestions, self.vocabulary.texts, strict=False):
            start = text.spans[text.words.index(word)][0] if word in text.words else -1
            if fragment := next(
                (candidate for candidate in suggestion.fragments if candidate.start <= start < candidate.end), None
            ):
                is_untranslated = any(first <= start < last for first, last in suggestion.untranslated)
                return replace(fragment, start=span[0], end=span[1]), is_untranslated
        source = format_covered_source(self.base, state.last_alignment > 0.5)
        if draft := next((draft for draft in self.drafts if word in draft.segment.words), None):
            return Fragment(*span, source, draft.origin), False
        for translation in self.base.external_translations:
            if word in tokenize(translation.text).words:
                return Fragment(*span, source, translation.origin), False
        is_copy = word in self.base.new_source.words and not self.vocabulary.statistics.counts[state.ids[-1]]
        return Fragment(*span, source, "copy" if is_copy else "memory"), is_copy and word.isalpha()


def _is_spaced_letter(character: str) -> bool:
    return character.isalnum() and not UNSPACED_CHARACTER.match(character)
