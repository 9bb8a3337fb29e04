"""Prefix completion in a long segment: finds the part that is being typed, and appends the parts after it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from matchlight.advice import Suggestion
from matchlight.core.arrays import RaggedArray, compute_prefix_sums
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.joining import TranslatedPart, join_parts
from matchlight.engine.paragraphs.segmentation import Paragraph
from matchlight.engine.suggest.follow.prefix import PrefixAligner
from matchlight.memory.alignment.passages import EditPath, SymbolSequence, mark_anchors
from matchlight.text.encoding import BOUNDARY_ID, encode
from matchlight.text.pauses import SENTENCE_PAUSE, STOP_PAUSE, compute_pauses
from matchlight.text.tokens import tokenize


class ParagraphTranslation:
    """The translations of a source's parts. Unless it `is_complete`, only the part that is being typed is continued."""

    def __init__(self, source: Paragraph, parts: list[TranslatedPart], *, is_complete: bool) -> None:
        self._source, self._parts, self._is_complete = source, parts, is_complete
        self._last_location = "", (0, 0)

    def locate_prefix(self, typed: str) -> tuple[range | None, str]:
        """Return the source span that is being typed and its typed text. The span is None between two parts."""
        index, offset = self._find_part(typed)
        is_begun = index < len(self._parts) and tokenize(typed[offset:])
        return self._parts[index].span if is_begun else None, typed[offset:]

    def extend_completion(self, typed: str, completion: Suggestion | None) -> Suggestion | None:
        """Return `typed`, the `completion` of its last part and the following parts, or None if that adds nothing."""
        index, offset = self._find_part(typed)
        remaining = self._parts[index : None if self._is_complete else index + 1]
        if remaining and tokenize(prefix := typed[offset:]):
            current = replace(remaining[0], suggestion=completion or Suggestion(prefix, 1.0))
            is_finished = _is_part_complete(current.suggestion.text, remaining[0].suggestion.text)
            remaining = [current, *remaining[1:]] if is_finished else [current]
        elif not self._is_complete and any(part.is_untranslated for part in remaining):
            return None
        elif remaining and index:
            # The last word of the previous part decides the separator.
            offset = tokenize(typed).spans[-1][0]
            remaining = [replace(self._parts[index - 1], suggestion=Suggestion(typed[offset:], 1.0)), *remaining]
        if not remaining:
            return None
        suggestion, _ = join_parts(remaining, self._source, typed[:offset])
        return None if suggestion.text == typed else suggestion

    @cached_property
    def _tokens(self) -> RaggedArray:
        """One row for each part."""
        return encode([part.suggestion.text for part in self._parts])

    @cached_property
    def _pauses(self) -> np.ndarray:
        """[boundary of `_tokens`]. A pause between two parts is at least as strong as the source's."""
        pauses, inner = compute_pauses(self._tokens.items), self._tokens.starts[1:-1]
        pauses[inner] = np.maximum(pauses[inner], self._source.pauses[[part.span.start for part in self._parts[1:]]])
        return pauses

    def _find_part(self, typed: str) -> tuple[int, int]:
        """Return the index of the part that is being typed, and the offset in `typed` at which that part starts."""
        # Each key asks twice: before and after its part is completed.
        if self._last_location[0] != typed:
            self._last_location = typed, self._align_prefix(typed)
        return self._last_location[1]

    def _align_prefix(self, typed: str) -> tuple[int, int]:
        records, spans, starts = encode([typed]).items, tokenize(typed).spans, self._tokens.starts
        if not len(records):
            return 0, len(typed)
        pauses = _compute_pauses(typed)
        covered_count = self._count_covered_tokens(records, pauses)
        if pauses[-1] >= STOP_PAUSE and covered_count in starts:
            return int(starts.searchsorted(covered_count)), len(typed)
        index = int(starts.searchsorted(covered_count)) - 1
        if index <= 0:
            return 0, 0
        covered = SymbolSequence(self._tokens.items[:covered_count]["word"], self._pauses[: covered_count + 1])
        path = EditPath.from_sequences(covered, SymbolSequence(records["word"], pauses), mark_anchors(records))
        start = int(path.target[path.find_best_step(starts[index])])
        return index, spans[start][0] if start < len(spans) else len(typed)

    def _count_covered_tokens(self, records: np.ndarray, pauses: np.ndarray) -> int:
        """Return how many tokens of the translation the typed `records` stand for, though their words may differ."""
        prefix, _ = _insert_stop_tokens(records, pauses)
        words, token_indices = _insert_stop_tokens(self._tokens.items, self._pauses)
        aligner = PrefixAligner(RaggedArray.from_lengths([len(words) + 1], np.append(words, BOUNDARY_ID)))
        costs = aligner.compute_costs(prefix)
        costs = costs + tuning.LENGTH_PENALTY * np.abs(np.arange(len(costs)) - len(prefix))
        return max(int(np.append(0, token_indices + 1)[costs.argmin()]), 1)


def _insert_stop_tokens(records: np.ndarray, pauses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the word ids with `STOP_WEIGHT` stop symbols after each sentence, and the token index of each symbol."""
    repeats = 1 + tuning.STOP_WEIGHT * (pauses[1:] >= STOP_PAUSE)
    words = np.full(repeats.sum(), SENTENCE_PAUSE, np.int64)
    words[compute_prefix_sums(repeats)[:-1]] = records["word"]
    return words, np.arange(len(records)).repeat(repeats)


def _is_part_complete(text: str, translation: str) -> bool:
    """Return whether `text` ends as the part's `translation` does, or with a stop, so that the next part may follow."""
    if tokenize(text).words[-1:] == tokenize(translation).words[-1:]:
        return True
    return bool(_compute_pauses(text)[-1] >= STOP_PAUSE)


def _compute_pauses(text: str) -> np.ndarray:
    """Return [boundary]: the pause strengths of `text`, including the one after its last token."""
    return compute_pauses(encode([text, " a"]).items)[:-1]
