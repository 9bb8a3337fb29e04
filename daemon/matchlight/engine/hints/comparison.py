"""Compares a new source with its matches: the differences between the sources, and each match's word alignment."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from matchlight.core.arrays import RaggedArray
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints import tuning
from matchlight.memory.alignment.aligner import Alignment, align_pairs
from matchlight.memory.concordance import Concordance
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.word_errors import WordErrors
from matchlight.providers.glossaries import Glossaries
from matchlight.providers.source import RelatedSpans
from matchlight.qa.verify.aligned_match import AlignedMatch
from matchlight.qa.verify.revision import Revision
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.edits import compute_fuzzy_score, find_differences
from matchlight.text.encoding import encode
from matchlight.text.languages import UNDETERMINED, LanguagePair
from matchlight.text.tokens import tokenize


class Comparison:
    """A new source and its matches, with lazily computed analyses. No text may be empty.

    `query` holds the token records of the new source, and `match_sources` and `match_targets` one row of records for
    each match. `related` lists each match's sub-segment pairs from bilingual sources.
    """

    def __init__(
        self,
        source: str,
        matches: Sequence[RequestMatch],
        snapshot: Snapshot,
        related: Sequence[list[RelatedSpans]] = (),
        languages: LanguagePair = UNDETERMINED,
        glossaries: Glossaries | None = None,
    ) -> None:
        self.verifier = Verifier(languages, snapshot, glossaries)
        self.snapshot, self.matches, self.related = snapshot, matches, related
        self.new_source, self.query = tokenize(source), encode([source])
        self.pairs = [(tokenize(match.source), tokenize(match.target)) for match in matches]
        self.match_sources = encode([match.source for match in matches])
        self.match_targets = encode([match.target for match in matches])
        self.scores = np.array(
            [compute_fuzzy_score(old_source.words, self.new_source.words) for old_source, _ in self.pairs]
        )
        self.differences = [find_differences(old_source.words, self.new_source.words) for old_source, _ in self.pairs]

    @cached_property
    def alignment(self) -> Alignment:
        """The word alignment of all matches, with related spans and glossary terms as extra evidence."""
        pseudocounts = np.zeros(
            (self.match_sources.lengths.max(), self.match_targets.lengths.max(), len(self.pairs)), np.float32
        )
        for match_index, related in enumerate(self.related):
            for source_start, source_end, target_start, target_end in related:
                cell_count = (source_end - source_start) * (target_end - target_start)
                pseudocounts[source_start:source_end, target_start:target_end, match_index] += (
                    tuning.RELATED_PAIR_PSEUDOCOUNT / cell_count
                )
        # An enforced term and its translation may link only to each other, whatever the memory's counts say.
        for match_index, terms in enumerate(
            self.verifier.glossaries.find_related_spans(self.pairs, 0) if self.verifier.glossaries else []
        ):
            match_counts = pseudocounts[:, :, match_index]
            term_mask = np.zeros(match_counts.shape, bool)
            for term in terms:
                term_mask[term.source_start : term.source_end, term.target_start : term.target_end] = True
            match_counts[(term_mask.any(1, keepdims=True) | term_mask.any(0)) & ~term_mask] = -np.inf
        return align_pairs(self.pairs, self.match_sources, self.match_targets, self.snapshot.stem_lexicon, pseudocounts)

    @cached_property
    def suspected_errors(self) -> WordErrors:
        """Suspected mistranslations in the fuzzy matches. An exact match is exempt as the translator's own decision."""
        errors = self.snapshot.find_word_errors(
            self.alignment.source, self.alignment.target, lambda row: self.matches[row].target
        )
        return errors.take(self.scores[errors.row] < 1)

    @cached_property
    def aligned_examples(self) -> tuple[RaggedArray, RaggedArray]:
        """Copies of the matches' aligned source and target records, with suspected errors masked."""
        alignment = self.alignment
        source, target = (RaggedArray(side.starts, side.items.copy()) for side in (alignment.source, alignment.target))
        self.suspected_errors.mask_tokens(source, target)
        return source, target

    @cached_property
    def revisions(self) -> list[Revision]:
        return [self._build_revision(match_index) for match_index in range(len(self.matches))]

    def _build_revision(self, match_index: int) -> Revision:
        records = self.alignment.source[match_index], self.alignment.target[match_index], self.query.items
        match = AlignedMatch(
            self.verifier, *self.pairs[match_index], self.new_source, *records, self.differences[match_index]
        )
        return Revision(match, float(self.scores[match_index]))

    @cached_property
    def concordance(self) -> Concordance:
        return Concordance.find(self.query, self.snapshot, np.array(tuning.CONCORDANCE_SAMPLE_SIZES))

    @cached_property
    def kept_mask(self) -> np.ndarray:
        """[match, source word]: whether the edit path to the new source keeps the word."""
        mask = np.arange(self.match_sources.lengths.max()) < self.match_sources.lengths[:, None]
        for row, differences in zip(mask, self.differences, strict=True):
            for difference in differences:
                row[difference.old_start : difference.old_end] = False
        return mask

    @cached_property
    def added_mask(self) -> np.ndarray:
        """[match, new source word]: whether the edit path from the match inserts or substitutes the word."""
        mask = np.zeros((len(self.pairs), len(self.new_source)), bool)
        for row, differences in zip(mask, self.differences, strict=True):
            for difference in differences:
                row[difference.new_start : difference.new_end] = True
        return mask

    @cached_property
    def new_positions(self) -> np.ndarray:
        """[match, source word]: the position in the new source of the word, or of its replacement."""
        positions = np.zeros(self.kept_mask.shape, int)
        positions[self.kept_mask] = np.nonzero(~self.added_mask)[1]
        for row, differences in zip(positions, self.differences, strict=True):
            for old_start, old_end, new_start, new_end in differences:
                length = old_end - old_start
                row[old_start:old_end] = [
                    new_start + (new_end - new_start) * (2 * offset + 1) // (2 * length) for offset in range(length)
                ]
        return np.minimum(positions, len(self.new_source) - 1)
