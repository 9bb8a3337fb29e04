"""Cuts a long text into sentences, and a long pair into sentences with their translations."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from matchlight.advice import Span
from matchlight.core.arrays import compute_prefix_sums
from matchlight.engine.paragraphs import tuning
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.alignment.passages import compute_edit_paths, split_to_limits
from matchlight.memory.alignment.tuning import PAUSE_BONUS
from matchlight.text.encoding import encode
from matchlight.text.languages import LanguagePair
from matchlight.text.pauses import SENTENCE_PAUSE, STOP_PAUSE, compute_sentence_pauses, mark_leaders
from matchlight.text.tokens import tokenize


def is_long(source: str, language: str, old_sources: Iterable[str] = (), translations: Iterable[str] = ()) -> bool:
    """Return whether `source` has more sentences than the networks have seen, or any text is too long to align."""
    max_source_length, max_target_length = tuning.MAX_PASSAGE_LENGTHS
    return (
        any(_is_longer_than(text, max_source_length) for text in (source, *old_sources))
        or any(_is_longer_than(text, max_target_length) for text in translations)
        or (_is_longer_than(source, tuning.MAX_PARAGRAPH_LENGTH) and has_multiple_sentences(source, language))
    )


def has_multiple_sentences(source: str, language: str) -> bool:
    return SENTENCE_PAUSE in Paragraph(source, language).pauses


def _is_longer_than(text: str, token_count: int) -> bool:
    return len(text) > token_count and len(tokenize(text)) > token_count


def split_into_passages(
    source: str, target: str, languages: LanguagePair, lexicon: CombinedLexicon
) -> list[tuple[str, str]]:
    """Return the source and target of each passage of a long pair, or a short pair as it is."""
    if not (is_long(source, languages.source, translations=[target]) and tokenize(source) and tokenize(target)):
        return [(source, target)]
    bitext = Bitext(Paragraph(source, languages.source), Paragraph(target, languages.target), lexicon)
    return [(bitext.source[passage.source], bitext.target[passage.target]) for passage in bitext.split_passages()]


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


class Paragraph:
    """A text with at least one token, and the pause strength at each token boundary. A span is a range of tokens."""

    def __init__(self, text: str, language: str) -> None:
        self.segment, self.tokens = tokenize(text), encode([text])
        self.pauses = compute_sentence_pauses(self.segment, self.tokens.items, language)
        self._cumulative_lengths = compute_prefix_sums(~mark_leaders(self.tokens.items))

    def __len__(self) -> int:
        return len(self.segment)

    def __getitem__(self, span: range) -> str:
        return self.segment.get_text(span.start, span.stop)

    def get_span(self, span: range) -> Span:
        """Return the character offsets of the token `span`."""
        return self.segment.spans[span.start][0], self.segment.spans[span.stop - 1][1]

    def measure_lengths(self, boundaries: np.ndarray) -> np.ndarray:
        """Return the token count between each two `boundaries`, without leaders such as lines of dots."""
        return np.diff(self._cumulative_lengths[boundaries])

    def is_leader(self, span: range) -> bool:
        return bool(span) and self._cumulative_lengths[span.start] == self._cumulative_lengths[span.stop]

    def get_whitespace(self, boundary: int) -> str:
        """Return the text between the two tokens at `boundary`."""
        return self.segment.text[self.segment.spans[boundary - 1][1] : self.segment.spans[boundary][0]]

    def find_cuts(self, scores: np.ndarray) -> list[int]:
        """Return both ends, the sentence ends, and in a long sentence the best boundaries by `scores` [boundary]."""
        ends = [0, *np.flatnonzero(self.pauses == SENTENCE_PAUSE).tolist(), len(self)]
        long_indices = np.flatnonzero(self.measure_lengths(np.array(ends)) > tuning.MAX_PASSAGE_LENGTHS[0]).tolist()
        scores, limits = PAUSE_BONUS * self.pauses + scores, [(self._cumulative_lengths, tuning.MAX_CLAUSE_LENGTH)]
        return sorted(
            {
                *ends,
                *(cut for index in long_indices for cut in split_to_limits(ends[index : index + 2], scores, limits)),
            }
        )


class Passage(NamedTuple):
    """A token span of a source, and the span of the target that translates it. One of them may be empty."""

    source: range
    target: range


class Bitext:
    """A source and its translation, with a monotone alignment path through both."""

    def __init__(self, source: Paragraph, target: Paragraph, lexicon: CombinedLexicon) -> None:
        self.source, self.target = source, target
        [self.path] = compute_edit_paths(source.tokens, target.tokens, lexicon, [source.pauses], [target.pauses])

    def split_passages(self, extra_cuts: Iterable[int] = (), scores: np.ndarray | None = None) -> list[Passage]:
        """Cut where a sentence ends on both sides, and at the source boundaries `extra_cuts`.

        A passage that is still too long is cut where the path's cut score plus `scores` [source boundary] is highest.
        """
        path = self.path
        scores = path.cut_scores if scores is None else path.cut_scores + scores[path.source]
        limits = list(zip((path.source, path.target), tuning.MAX_PASSAGE_LENGTHS, strict=True))
        passages = list[Passage]()
        for ends in pairwise(sorted({*self.sentence_ends, *map(path.find_best_step, extra_cuts)})):
            passage = self._get_passage(*ends)
            is_leader = self.source.is_leader(passage.source) and self.target.is_leader(passage.target)
            passages += (
                [passage]
                if is_leader
                else starmap(self._get_passage, pairwise(split_to_limits(list(ends), scores, limits)))
            )
        return passages

    def _get_passage(self, first: int, last: int) -> Passage:
        return Passage(*(range(int(side[first]), int(side[last])) for side in (self.path.source, self.path.target)))

    def project_boundary(self, boundary: int) -> int:
        """Return the target boundary that the path aligns with the source's `boundary`."""
        if boundary in (0, len(self.source)):
            return len(self.target) if boundary else 0
        return int(self.path.target[self.path.find_best_step(boundary)])

    def is_inside_clause(self, source: int, target: int) -> bool:
        """Return whether the cut at these boundaries is inside a clause, where a word's translation may be across
        it.
        """
        return 0 < source + target < len(self.path.pause) - 1 and self.path.pause[source + target] < STOP_PAUSE

    @cached_property
    def sentence_ends(self) -> list[int]:
        """The path's steps at which a sentence ends, with its own two ends. No link crosses one, and the lengths
        agree.
        """
        path = self.path
        is_end = (
            (self.source.pauses[path.source] == SENTENCE_PAUSE) & (path.pause >= STOP_PAUSE) & (path.crossings == 0)
        )
        steps = np.array([0, *np.flatnonzero(is_end), len(is_end) - 1])
        source, target = (
            self.source.measure_lengths(path.source[steps]),
            self.target.measure_lengths(path.target[steps]),
        )
        scale = np.sqrt((target.sum() + 1) / (source.sum() + 1))
        source, target = source * scale, target / scale
        is_outlier = (source - target) ** 2 > tuning.LENGTH_DEVIATIONS**2 * tuning.LENGTH_VARIANCE * (
            source + target
        ) / 2
        return steps[np.concatenate([[True], ~(is_outlier[1:] | is_outlier[:-1]), [True]])].tolist()
