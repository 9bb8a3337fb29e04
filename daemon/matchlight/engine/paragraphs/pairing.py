"""Pairs the sentences of a match with those of the new source, which may have gained, lost, split or joined some."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein

from matchlight.engine.context import RequestMatch
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.segmentation import Bitext, Paragraph, Passage
from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.text.edits import compute_fuzzy_score, find_matching_indices
from matchlight.text.encoding import get_generalized_ids
from matchlight.text.languages import LanguagePair
from matchlight.text.pauses import SENTENCE_PAUSE

_Group = tuple[range, range]
"""Indices of consecutive passages of a match, and of consecutive sentences of the new source."""


class ParagraphMatch:
    """A long match compared with the whole new source. `old` is the match's source."""

    def __init__(self, match: RequestMatch, new: Paragraph, lexicon: CombinedLexicon, languages: LanguagePair) -> None:
        self.match, self.new = match, new
        self.old, self.target = Paragraph(match.source, languages.source), Paragraph(match.target, languages.target)
        self.bitext = Bitext(self.old, self.target, lexicon)
        self.score = compute_fuzzy_score(self.old.segment.words, new.segment.words)
        self.kept_indices = find_matching_indices(self.old.segment.words, new.segment.words)

    def score_boundaries(self) -> np.ndarray:
        """Return [boundary of the new source]: how safely the match can be cut there, far from any changed word."""
        path, (old, new) = self.bitext.path, self.kept_indices
        old_scores, scores = np.full(len(self.old) + 1, path.cut_scores.min()), np.zeros(len(self.new) + 1)
        np.maximum.at(old_scores, path.source, path.cut_scores)
        inner = np.flatnonzero((np.diff(old) == 1) & (np.diff(new) == 1)) + 1
        changed = np.setdiff1d(np.arange(len(scores)), new[inner])
        next_changed = changed.searchsorted(new[inner])
        clearance = np.minimum(changed[next_changed] - new[inner], new[inner] - changed[next_changed - 1])
        scores[new[inner]] = np.minimum(clearance, tuning.CUT_CLEARANCE) + old_scores[old[inner]]
        return scores

    def split_passages(self, cuts: list[int]) -> list[Passage]:
        """Return the match's passages. Where `cuts` divide a sentence of the new source, the match is cut at the same
        words.
        """
        path, (old, new) = self.bitext.path, (indices.tolist() for indices in self.kept_indices)
        old_indices, ends = dict(zip(new, old, strict=True)), path.source[self.bitext.sentence_ends]
        extra_cuts, lengths = [], self.old.measure_lengths(ends)
        for cut in cuts[1:-1]:
            if (old_index := old_indices.get(cut - 1)) is None or old_index + 1 in ends:
                continue
            sentence = ends.searchsorted(old_index + 1)
            is_needed = self.new.pauses[cut] < SENTENCE_PAUSE or lengths[sentence - 1] > tuning.MAX_PASSAGE_LENGTHS[0]
            if is_needed and (self.new.pauses[cut] or old_indices.get(cut) == old_index + 1):
                extra_cuts.append(old_index + 1)
        return self.bitext.split_passages(extra_cuts)


class PassagePair(NamedTuple):
    """A passage of a match, and the token span of the new source that is compared with it."""

    paragraph: ParagraphMatch
    passage: Passage
    span: range

    @property
    def match(self) -> RequestMatch:
        """The passage as a match, with the id and the trust status of the whole."""
        paragraph, (old, target) = self.paragraph, self.passage
        return replace(paragraph.match, source=paragraph.old[old], target=paragraph.target[target])

    @property
    def score(self) -> float:
        return compute_fuzzy_score(*_get_source_words(self))

    @property
    def is_unchanged(self) -> bool:
        """Whether the new source has the passage's source verbatim. A line of dots is the same at any length."""
        paragraph, old = self.paragraph, self.passage.source
        if paragraph.old.is_leader(old) and paragraph.new.is_leader(self.span):
            return paragraph.old.segment.words[old.start] == paragraph.new.segment.words[self.span.start]
        return paragraph.old[old] == paragraph.new[self.span]

    @property
    def is_cut_inside_clause(self) -> bool:
        (old, target), bitext = self.passage, self.paragraph.bitext
        return bitext.is_inside_clause(old.start, target.start) or bitext.is_inside_clause(old.stop, target.stop)


class PassageAlignment:
    """Aligns a match's passages with the new source's sentences, whose boundaries, with both ends, are `cuts`."""

    def __init__(self, paragraph: ParagraphMatch, cuts: list[int]) -> None:
        self.paragraph, self.passages = paragraph, paragraph.split_passages(cuts)
        self.sentences = [range(*ends) for ends in pairwise(cuts)]
        self._scores = _compute_similarities(
            paragraph, [passage.source if passage.target else range(0) for passage in self.passages], self.sentences
        )
        # Two lines of dots match at any lengths, and match nothing else.
        leader_masks = (
            [paragraph.old.is_leader(passage.source) for passage in self.passages],
            [*map(paragraph.new.is_leader, self.sentences)],
        )
        self._scores[np.logical_or.outer(*leader_masks)] = 0
        for row, column in np.argwhere(np.logical_and.outer(*leader_masks)).tolist():
            pair = PassagePair(paragraph, self.passages[row], self.sentences[column])
            self._scores[row, column] = bool(pair.passage.target) and pair.is_unchanged

    @cached_property
    def monotone_pairs(self) -> list[PassagePair]:
        """The pairs that are in the same order in both texts. A sentence that has moved is in none, and is never
        green.
        """
        sizes = np.add.outer([len(passage.source) for passage in self.passages], [*map(len, self.sentences)])
        cells = _find_max_weight_chain(self._scores * sizes)
        groups = [(range(row, row + 1), range(column, column + 1)) for row, column in cells]
        groups = [(range(0), range(0)), *groups, (range(len(self.passages), 0), range(len(self.sentences), 0))]
        for index in range(1, len(groups) - 1):
            while extended := self._extend_group(*groups[index - 1 : index + 2]):
                groups[index] = extended
        return [self._build_pair(*group) for group in groups[1:-1]]

    def find_closest(self, span: range) -> PassagePair | None:
        """Return the most similar passage anywhere in the match, if `span` is one sentence and any is similar."""
        if span not in self.sentences:
            return None
        column = self.sentences.index(span)
        row = int(self._scores[:, column].argmax())
        return PassagePair(self.paragraph, self.passages[row], span) if self._scores[row, column] else None

    def _build_pair(self, rows: range, columns: range) -> PassagePair:
        first, last = self.passages[rows[0]], self.passages[rows[-1]]
        passage = Passage(range(first.source.start, last.source.stop), range(first.target.start, last.target.stop))
        return PassagePair(
            self.paragraph, passage, range(self.sentences[columns[0]].start, self.sentences[columns[-1]].stop)
        )

    def _extend_group(self, previous: _Group, group: _Group, following: _Group) -> _Group | None:
        """Return `group` with one more unpaired passage or sentence, if the other side has enough of its words."""
        (rows, columns), candidates = group, []
        if rows.start > previous[0].stop:
            candidates.append((range(rows.start - 1, rows.stop), columns))
        if rows.stop < following[0].start:
            candidates.append((range(rows.start, rows.stop + 1), columns))
        if columns.start > previous[1].stop:
            candidates.append((rows, range(columns.start - 1, columns.stop)))
        if columns.stop < following[1].start:
            candidates.append((rows, range(columns.start, columns.stop + 1)))
        for candidate in candidates:
            pair, extended = self._build_pair(rows, columns), self._build_pair(*candidate)
            (old, target), span = extended.passage, extended.span
            if max(len(old), len(span), len(target) // 2) > tuning.MAX_GROUP_LENGTH:
                continue
            added_count = len(old) + len(span) - len(pair.passage.source) - len(pair.span)
            if _count_common_words(extended) - _count_common_words(pair) >= tuning.MIN_GROUPING_OVERLAP * added_count:
                return candidate
        return None


def _compute_similarities(paragraph: ParagraphMatch, old: list[range], new: list[range]) -> np.ndarray:
    """Return [span of `old`, span of `new`]: their similarity. Two numbers or tags that differ count as half equal."""
    scores = np.zeros((len(old), len(new)))
    for get_ids in itemgetter("word"), get_generalized_ids:
        sides = (
            [get_ids(text.tokens.items[span.start : span.stop]).tolist() for span in spans]
            for text, spans in ((paragraph.old, old), (paragraph.new, new))
        )
        scores += process.cdist(next(sides), next(sides), scorer=Levenshtein.normalized_similarity) / 2
    return scores * (scores >= tuning.MIN_PAIRING_SCORE)


def _count_common_words(pair: PassagePair) -> int:
    return LCSseq.similarity(*_get_source_words(pair))


def _get_source_words(pair: PassagePair) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the folded words of the passage's source, and those of the new source's span."""
    old, new = pair.passage.source, pair.span
    return pair.paragraph.old.segment.words[old.start : old.stop], pair.paragraph.new.segment.words[
        new.start : new.stop
    ]


def _find_max_weight_chain(weights: np.ndarray) -> list[tuple[int, int]]:
    """Return the cells of `weights` [row, column] with the greatest sum that rise in both row and column."""
    totals = np.zeros(np.add(weights.shape, 1))
    for row, row_weights in enumerate(weights):
        totals[row + 1, 1:] = np.maximum.accumulate(np.maximum(totals[row, 1:], totals[row, :-1] + row_weights))
    chain, (row, column) = [], weights.shape
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            chain.append((row, column))
    return chain[::-1]
