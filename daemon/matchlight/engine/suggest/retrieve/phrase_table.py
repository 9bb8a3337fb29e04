"""Extracts the phrase pairs for a new source from its example base, and groups them into a phrase table.

An entry of the table is called a fragment: a source span with one distinct translation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import (
    CountTable,
    RaggedArray,
    compute_prefix_sums,
    concatenate_ranges,
    mark_run_starts,
    pack_pairs,
)
from matchlight.engine.suggest.retrieve import tuning
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.engine.suggest.retrieve.match_projection import MatchProjection, compute_required_mask, find_runs
from matchlight.memory.alignment.extraction import TargetSpans
from matchlight.memory.concordance import MAX_PHRASE_LENGTH, build_incidence_matrix
from matchlight.models.network import Features
from matchlight.text.encoding import BOUNDARY_ID

PHRASE, RUN, COPY = range(3)
"""The kinds of pair: a phrase extracted from an example, a run of a match's target, and a copied source word."""
_TOKEN_DTYPE = np.dtype([("token", "i4"), ("position", "i4"), ("word", "u4"), ("pattern", "u4")])
"""A fragment's token: its index in the example base, its position in the new source or -1, and its word IDs."""


class PhrasePairs(NamedTuple):
    """Occurrences of translated source spans in the example base. Every array is [pair]."""

    kind: np.ndarray
    start: np.ndarray
    end: np.ndarray
    """The span in the new source. A run need not translate every word in it."""
    row: np.ndarray
    source_start: np.ndarray
    target_start: np.ndarray
    target_end: np.ndarray
    """Indices into all source or target tokens of the example base."""
    weight: np.ndarray
    source_marginal: np.ndarray
    """The total weight of the source phrase's occurrences, including those with no extractable translation."""
    context_before: np.ndarray
    context_after: np.ndarray
    """The number of neighbouring words that the example shares with the new source, on each side."""
    unaligned_before: np.ndarray
    unaligned_after: np.ndarray
    """The number of unaligned words at each end of the target span."""

    def take(self, indices: np.ndarray) -> "PhrasePairs":
        return PhrasePairs(*(column[indices] for column in self))


@dataclass(frozen=True)
class PhraseTable:
    """The fragments for one new source."""

    best_pairs: PhrasePairs
    """[fragment]: its pair with the highest weight."""
    tokens: RaggedArray
    """A row of `_TOKEN_DTYPE` records for each fragment."""
    coverage_mask: np.ndarray
    """[fragment, new word]"""
    evidence: Features
    """[fragment]: features aggregated over all its pairs."""
    ids: np.ndarray
    """[fragment]: its index before pruning."""
    left_contexts: CountTable
    right_contexts: CountTable
    """The relative weight of the pairs that have a word on that side, keyed by fragment ID and word."""

    def __len__(self) -> int:
        return len(self.coverage_mask)

    def take(self, indices: np.ndarray) -> "PhraseTable":
        """Return the table with only the fragments at `indices`."""
        evidence = {name: column[indices] for name, column in self.evidence.items()}
        return replace(
            self,
            best_pairs=self.best_pairs.take(indices),
            tokens=self.tokens.take(indices),
            coverage_mask=self.coverage_mask[indices],
            evidence=evidence,
            ids=self.ids[indices],
        )


class _GroupedPairs:
    """Phrase pairs sorted by fragment, then by descending weight. `group_starts` has each fragment's first index."""

    def __init__(self, base: ExampleBase, pairs: PhrasePairs, group_starts: np.ndarray) -> None:
        self.base, self.pairs, self.group_starts = base, pairs, group_starts
        self._fragment_weights = np.add.reduceat(pairs.weight, group_starts)  # [fragment]
        self._fragment_indices = np.arange(len(group_starts)).repeat(
            np.diff(group_starts, append=len(pairs.kind))
        )  # [pair]
        self._relative_weights = pairs.weight / (self._fragment_weights[self._fragment_indices] + 0.1)
        # A glossary term or an MT phrase comes from no sentence, so it has no orientation and no neighbours.
        self._has_context = ~base.is_external(pairs.row)

    def aggregate_evidence(self) -> Features:
        """Return features [fragment]: total weight, pair count, and weighted means or maxima of its pairs' features."""
        pairs, similarity = self.pairs, self.base.concordance.similarity[self.pairs.row]
        max_pooled = {
            "similarity": similarity,
            "match_similarity": similarity * (pairs.row < len(self.base.comparison.matches)),
            "context_before": pairs.context_before,
            "context_after": pairs.context_after,
            "in_context": self._has_context,
        }
        mean_pooled = self._compute_orientation_features() | self._compute_extraction_features()
        return {
            "weight": self._fragment_weights,
            "count": np.bincount(self._fragment_indices),
            **{
                name: np.bincount(self._fragment_indices, self._relative_weights * values * self._has_context)
                for name, values in mean_pooled.items()
            },
            **{name: np.maximum.reduceat(values, self.group_starts) for name, values in max_pooled.items()},
        }

    def count_adjacent_words(self) -> tuple[CountTable, CountTable]:
        """Return relative weights of the words before and after each fragment, keyed by fragment and word."""
        pairs, words, starts = self.pairs, self.base.extractor.target_ids, self.base.extractor.target.starts
        before = np.where(pairs.target_start == starts[pairs.row], BOUNDARY_ID, words[pairs.target_start - 1])
        after = np.where(
            pairs.target_end == starts[pairs.row + 1], BOUNDARY_ID, words.take(pairs.target_end, mode="clip")
        )
        weights = self._relative_weights * self._has_context
        left_contexts = CountTable.from_keys(pack_pairs(self._fragment_indices, before), weights)
        right_contexts = CountTable.from_keys(pack_pairs(self._fragment_indices, after), weights)
        return left_contexts, right_contexts

    def _compute_orientation_features(self) -> Features:
        """Return features [pair] for lexicalized reordering: monotone or swapped on each side, and its displacement."""
        extractor, pairs, rows = self.base.extractor, self.pairs, self.pairs.row
        source_end = pairs.source_start + pairs.end - pairs.start
        before, after = extractor.nearest_aligned[0][pairs.target_start], extractor.nearest_aligned[1][pairs.target_end]
        is_initial, is_final = before < extractor.target.starts[rows], after >= extractor.target.starts[rows + 1]
        jump_in = pairs.source_start - extractor.target_link[before]
        jump_out = extractor.target_link.take(after, mode="clip") - source_end
        source_centre = (
            (pairs.source_start + source_end) / 2 - extractor.source.starts[rows]
        ) / extractor.source.lengths[rows]
        target_centre = (pairs.target_start + pairs.target_end) / 2 - extractor.target.starts[rows]
        return {
            "opens": is_initial,
            "closes": is_final,
            "straight_in": ~is_initial & (jump_in > 0) & (jump_in <= 2),
            "swapped_in": ~is_initial & (jump_in < 0),
            "straight_out": ~is_final & (jump_out >= 0) & (jump_out <= 1),
            "swapped_out": ~is_final & (jump_out < 0),
            "drift": target_centre / extractor.target.lengths[rows] - source_centre,
        }

    def _compute_extraction_features(self) -> Features:
        """Return features [pair]: mean link confidence, unaligned words at each end, and sides with shared context."""
        pairs = self.pairs
        confidence_sums = compute_prefix_sums(self.base.extractor.target.items["confidence"].astype(int)) / 255
        return {
            "sure": (confidence_sums[pairs.target_end] - confidence_sums[pairs.target_start])
            / (pairs.target_end - pairs.target_start),
            "loose_before": np.minimum(pairs.unaligned_before, 2),
            "loose_after": np.minimum(pairs.unaligned_after, 2),
            "context": (pairs.context_before > 0) * 1.0 + (pairs.context_after > 0),
        }


def build_phrase_table(base: ExampleBase, projections: Sequence[MatchProjection]) -> PhraseTable:
    """Return all fragments: the phrases of `base`, copies of the source words, and the runs of `projections`."""
    grouped = _group_pairs(base, _find_phrase_pairs(base, projections))
    best_pairs = grouped.pairs.take(grouped.group_starts)
    tokens = _build_tokens(base, projections, best_pairs)
    coverage_mask = _compute_coverage_mask(base, projections, best_pairs)
    return PhraseTable(
        best_pairs,
        tokens,
        coverage_mask,
        grouped.aggregate_evidence(),
        np.arange(len(coverage_mask)),
        *grouped.count_adjacent_words(),
    )


def count_glossary_words(base: ExampleBase, phrase_table: PhraseTable) -> np.ndarray:
    """Return [fragment]: the number of source words that it translates with a glossary term, in any inflection.

    A run of a match counts too, because it is the translator's own choice for these same words.
    """
    tokens, glossary_mask = phrase_table.tokens, np.zeros(phrase_table.coverage_mask.shape, bool)
    for row, term in enumerate(base.external_translations, len(base.comparison.matches)):
        if term.origin == "glossary":
            stems = np.unique(base.extractor.target[row]["stem"])
            has_term = build_incidence_matrix(
                stems, base.extractor.target.items["stem"][tokens.items["token"]], tokens.row_indices, len(tokens)
            ).all(1)
            term_span = slice(term.start, term.end)
            glossary_mask[:, term_span] |= (
                phrase_table.coverage_mask[:, term_span] & (has_term | (phrase_table.best_pairs.kind == RUN))[:, None]
            )
    return glossary_mask.sum(1)


def _find_phrase_pairs(base: ExampleBase, projections: Sequence[MatchProjection]) -> PhrasePairs:
    pairs_by_kind = [
        _extract_phrases(base, compute_required_mask(base, projections)),
        _build_copy_pairs(base),
        *(_build_run_pairs(base, projection) for projection in projections),
    ]
    return PhrasePairs(*map(np.concatenate, zip(*pairs_by_kind, strict=True)))


def _extract_phrases(base: ExampleBase, required_mask: np.ndarray) -> PhrasePairs:
    """Return the pairs that are consistent with the word alignment, and overlap no literal or converted number."""
    concordance = base.concordance
    # Each occurrence gives a source phrase for every length at which it still matches the new source.
    max_lengths = np.minimum(concordance.forward_length, MAX_PHRASE_LENGTH) * (base.occurrence_weights > 0)
    max_lengths = np.minimum(
        max_lengths, _compute_distance_to_blocked(base.conversion_masks[0])[concordance.token_index]
    )
    max_lengths = np.minimum(
        max_lengths, _compute_distance_to_blocked(_compute_literal_mask(base))[concordance.query_position]
    )
    occurrences = np.arange(len(max_lengths)).repeat(max_lengths)
    lengths = concatenate_ranges(np.ones_like(max_lengths), max_lengths)
    context_after = np.minimum(concordance.forward_length[occurrences] - lengths, 3)
    weights = base.occurrence_weights[occurrences] * (1 + context_after)
    phrase_ids = concordance.query_position[occurrences] * (MAX_PHRASE_LENGTH + 1) + lengths
    marginals = np.bincount(phrase_ids, weights)[phrase_ids]

    spans = base.extractor.extend_over_unaligned(
        base.extractor.extract_minimal_spans(concordance.token_index[occurrences], lengths)
    )
    avoids_conversions = spans.end - spans.start <= _compute_distance_to_blocked(base.conversion_masks[1])[spans.start]
    spans = spans.take(
        avoids_conversions & ~_is_missing_required_word(base, required_mask, occurrences, lengths, spans)
    )
    phrases = spans.query_index
    occurrences, start = occurrences[phrases], concordance.query_position[occurrences[phrases]]
    return PhrasePairs(
        kind=np.full(len(phrases), PHRASE),
        start=start,
        end=start + lengths[phrases],
        row=concordance.row[occurrences],
        source_start=concordance.token_index[occurrences],
        target_start=spans.start,
        target_end=spans.end,
        weight=weights[phrases],
        source_marginal=marginals[phrases],
        context_before=concordance.backward_length[occurrences],
        context_after=context_after[phrases],
        unaligned_before=spans.unaligned_before,
        unaligned_after=spans.unaligned_after,
    )


def _compute_literal_mask(base: ExampleBase) -> np.ndarray:
    return np.isin(np.arange(len(base.new_source)), [position for literal in base.literals for position in literal])


def _compute_distance_to_blocked(blocked_mask: np.ndarray) -> np.ndarray:
    """Return [token]: the distance to the next true value of `blocked_mask`, or to the end."""
    indices = np.arange(len(blocked_mask))
    return np.minimum.accumulate(np.where(blocked_mask, indices, len(blocked_mask))[::-1])[::-1] - indices


def _is_missing_required_word(
    base: ExampleBase, required_mask: np.ndarray, occurrences: np.ndarray, lengths: np.ndarray, spans: TargetSpans
) -> np.ndarray:
    """Return [span]: whether a required source word is unaligned, and no unaligned target word could translate it."""
    concordance, offsets = base.concordance, np.arange(MAX_PHRASE_LENGTH)[:, None]
    is_unaligned = (
        base.extractor.last_target.take(concordance.token_index + offsets, mode="clip") < 0
    )  # [offset, occurrence]
    is_lost = np.logical_or.accumulate(
        is_unaligned & required_mask.take(concordance.query_position + offsets, mode="clip")
    )
    unaligned_counts = compute_prefix_sums(base.extractor.last_source < 0)
    return is_lost[lengths - 1, occurrences][spans.query_index] & (
        unaligned_counts[spans.end] == unaligned_counts[spans.start]
    )


def _build_singleton_pairs(
    kind: int, start: np.ndarray, end: np.ndarray, row: int, source_start: np.ndarray, spans: np.ndarray
) -> PhrasePairs:
    """Return pairs of weight 1 with no context. `spans` is [start or end, pair], in target tokens."""
    zeros = np.zeros(len(start), int)
    return PhrasePairs(
        zeros + kind,
        start,
        end,
        zeros + row,
        source_start,
        spans[0],
        spans[1],
        zeros + 1.0,
        zeros + 1.0,
        zeros,
        zeros,
        zeros,
        zeros,
    )


def _build_copy_pairs(base: ExampleBase) -> PhrasePairs:
    """Return a pair that copies each word or literal: correct for atoms and names, and a fallback for the rest."""
    word_spans = [(index, index + 1) for index in np.flatnonzero(~_compute_literal_mask(base)).tolist()]
    spans, row = np.array(word_spans + [(literal.start, literal.stop) for literal in base.literals]).T, base.copy_row
    source_start = base.extractor.source.starts[row] + spans[0]
    return _build_singleton_pairs(
        COPY, spans[0], spans[1], row, source_start, base.extractor.target.starts[row] + spans
    )


def _build_run_pairs(base: ExampleBase, projection: MatchProjection) -> PhrasePairs:
    spans = np.array(find_runs(projection), int).reshape(-1, 2).T
    coverage_mask = (projection.anchors >= spans[0, :, None]) & (
        projection.anchors < spans[1, :, None]
    )  # [run, new word]
    start, end = coverage_mask.argmax(1), coverage_mask.shape[1] - coverage_mask[:, ::-1].argmax(1)
    source_start = base.extractor.source.starts[projection.row] + (projection.new_positions == start[:, None]).argmax(1)
    return _build_singleton_pairs(RUN, start, end, projection.row, source_start, spans + projection.target_offset)


def _group_pairs(base: ExampleBase, pairs: PhrasePairs) -> _GroupedPairs:
    """Group `pairs` by translation, keeping each source phrase's best options. A run or copy is a group by itself."""
    source_ids = np.where(
        pairs.kind == PHRASE, pairs.start << 12 | pairs.end, -1 - np.arange(len(pairs.kind))
    )  # [pair]
    keys = base.extractor.hash_target_phrases(pairs.target_start, pairs.target_end, pairs.source_start)
    keys += source_ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    _, first_pairs, option_ids = np.unique(keys, return_index=True, return_inverse=True)
    has_unaligned = pairs.unaligned_before + pairs.unaligned_after > 0
    weights = np.bincount(option_ids, pairs.weight * (1 - tuning.UNALIGNED_DISCOUNT * has_unaligned))  # [option]
    selected = np.flatnonzero(
        _rank_within_groups(weights, source_ids[first_pairs])[option_ids] < tuning.MAX_TRANSLATION_OPTIONS
    )
    selected = selected[np.lexsort((-pairs.weight[selected], option_ids[selected]))]
    return _GroupedPairs(base, pairs.take(selected), np.flatnonzero(mark_run_starts(option_ids[selected])))


def _rank_within_groups(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each item's rank within its group, with 0 for the highest weight."""
    order, indices = np.lexsort((-weights, groups)), np.arange(len(weights))
    ranks = np.empty(len(weights), int)
    ranks[order] = indices - np.maximum.accumulate(indices * mark_run_starts(groups[order]))
    return ranks


def _compute_coverage_mask(
    base: ExampleBase, projections: Sequence[MatchProjection], best_pairs: PhrasePairs
) -> np.ndarray:
    """Return [fragment, new word]. A run covers the words whose anchors it contains."""
    positions = np.arange(len(base.new_source))
    coverage_mask = (positions >= best_pairs.start[:, None]) & (positions < best_pairs.end[:, None])
    for projection in projections:
        is_run = (best_pairs.kind == RUN) & (best_pairs.row == projection.row)
        anchors = projection.anchors + projection.target_offset
        contains_anchor = (anchors >= best_pairs.target_start[is_run, None]) & (
            anchors < best_pairs.target_end[is_run, None]
        )
        coverage_mask[is_run] = (projection.anchors >= 0) & contains_anchor
    return coverage_mask


def _build_tokens(base: ExampleBase, projections: Sequence[MatchProjection], best_pairs: PhrasePairs) -> RaggedArray:
    """Return a row of `_TOKEN_DTYPE` records for each fragment."""
    extractor, lengths = base.extractor, best_pairs.target_end - best_pairs.target_start
    token_indices, fragment_indices = (
        concatenate_ranges(best_pairs.target_start, lengths),
        np.arange(len(lengths)).repeat(lengths),
    )  # [token]
    tokens = np.empty(len(token_indices), _TOKEN_DTYPE)
    tokens["token"] = token_indices
    tokens["position"] = _compute_source_positions(base, projections, best_pairs, token_indices, fragment_indices)
    tokens["pattern"] = extractor.target_ids[token_indices]
    # A copied atom takes the new source's value.
    example_words = extractor.target.items["word"][token_indices]
    tokens["word"] = np.where(
        extractor.copied_atom_mask[token_indices] & (tokens["position"] >= 0),
        base.query["word"][tokens["position"]],
        example_words,
    )
    return RaggedArray.from_lengths(lengths, tokens)


def _compute_source_positions(
    base: ExampleBase,
    projections: Sequence[MatchProjection],
    best_pairs: PhrasePairs,
    token_indices: np.ndarray,
    fragment_indices: np.ndarray,
) -> np.ndarray:
    """Return [token]: the position of the new source word that it translates, or -1."""
    extractor, links = base.extractor, base.extractor.target_link[token_indices]
    positions = links + (best_pairs.start - best_pairs.source_start)[fragment_indices]
    for projection in projections:
        in_run = ((best_pairs.kind == RUN) & (best_pairs.row == projection.row))[fragment_indices]
        positions[in_run] = projection.new_positions[links[in_run] - extractor.source.starts[projection.row]]
    has_source = (
        extractor.copied_atom_mask[token_indices]
        | (extractor.last_source[token_indices] >= 0) & ~extractor.target_atom_mask[token_indices]
    )
    return np.where(
        (positions >= best_pairs.start[fragment_indices]) & (positions < best_pairs.end[fragment_indices]) & has_source,
        positions,
        -1,
    )
