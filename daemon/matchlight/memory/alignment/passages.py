"""Cuts long pairs into passages of about a sentence, which avoids the quadratic cost of aligning them whole.

Cuts lie on the edit path between the target and a word-for-word gloss of the source. Pauses and anchors, which are
atoms and rare words, have extra weight. Where no word is known, the path follows the lengths between pauses, as in Gale
and Church (1993).
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from matchlight.core.arrays import (
    RaggedArray,
    concatenate_ranges,
    find_sorted,
    mark_run_starts,
    pack_pairs,
    split_into_blocks,
)
from matchlight.memory.alignment import tuning
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT, CombinedLexicon
from matchlight.text.encoding import get_kinds, is_atom
from matchlight.text.pauses import STOP_PAUSE, compute_pauses
from matchlight.text.tokens import MARK, WORD

_PAUSE, _SOURCE_FILLER, _TARGET_FILLER, _FIRST_WORD = range(4)
_BLOCK_TOKENS = 200_000


class SymbolSequence(NamedTuple):
    """One of the two texts that an `EditPath` aligns."""

    symbols: np.ndarray
    """[token]: IDs that are equal for tokens of the two texts that may correspond."""
    pauses: np.ndarray
    """[token + 1]: the pause strength at each boundary."""


def compute_glosses(source: RaggedArray, target: RaggedArray, stem_lexicon: CombinedLexicon) -> RaggedArray:
    """Return the expected target stem of each source token.

    That is its best translation, if this is reliable and occurs in the target, and otherwise its own stem.
    """
    stems = source.items["stem"]
    if not stem_lexicon.token_counts[0]:
        return RaggedArray(source.starts, stems)
    target_keys = np.sort(pack_pairs(target.row_indices, target.items["stem"]))
    translations, link_counts = stem_lexicon.get_best_translations(stems)
    min_link_counts = tuning.MIN_GLOSS_PROBABILITY * stem_lexicon.get_source_totals(stems)[:, OCCURRENCE_COUNT]
    is_reliable = (link_counts >= tuning.MIN_GLOSS_LINKS) & (link_counts >= min_link_counts)
    is_in_target = find_sorted(target_keys, pack_pairs(source.row_indices, translations)) < len(target_keys)
    return RaggedArray(
        source.starts, np.where(is_reliable & is_in_target & (get_kinds(source.items) == WORD), translations, stems)
    )


def mark_anchors(records: np.ndarray, occurrence_counts: np.ndarray | int = 0, token_count: int = 0) -> np.ndarray:
    """Return a [token] mask of the atoms and rare words, given their `occurrence_counts` in `token_count` tokens."""
    is_rare = occurrence_counts <= tuning.MAX_ANCHOR_FREQUENCY * token_count + tuning.ANCHOR_COUNT_MARGIN
    return is_atom(records) | (get_kinds(records) != MARK) & is_rare


def estimate_length_ratio(stem_lexicon: CombinedLexicon) -> float | None:
    """Return the ratio of target tokens to source tokens, or None if the memory is too small."""
    source, target = stem_lexicon.token_counts
    return target / source if source >= tuning.PRIOR_TOKEN_COUNT else None


@dataclass(frozen=True)
class EditPath:
    """A monotonic alignment of two texts. Arrays have shape [step].

    Step k is the pair of boundaries `source[k]` and `target[k]`, which sum to k.
    """

    source: np.ndarray
    target: np.ndarray
    pause: np.ndarray
    """The weaker of the two pauses, at the steps where the path matches pauses."""
    adjacent_matches: np.ndarray
    """The number of matched token pairs next to the step, from 0 to 2."""
    crossings: np.ndarray
    """The number of nearby anchor pairs that a cut at the step would separate."""
    matched: tuple[np.ndarray, np.ndarray]
    """The source indices and the target indices of the matched tokens."""
    displaced: tuple[np.ndarray, np.ndarray]
    """The source indices and the target indices of the anchor pairs that are off the path."""

    @classmethod
    def from_sequences(
        cls, source: SymbolSequence, target: SymbolSequence, anchor_mask: np.ndarray, length_ratio: float | None = None
    ) -> Self:
        """Align two non-empty texts.

        `anchor_mask` marks the target's anchors, and `length_ratio` is the expected target length over the source
        length.
        """
        lengths = len(source.symbols), len(target.symbols)
        codes, weights = _encode_symbols(source, target, anchor_mask)
        matched, matched_pauses = _match_symbols(
            codes, weights, (source.pauses, target.pauses), length_ratio or lengths[1] / lengths[0]
        )
        corners = [
            np.concatenate([[0, length], tokens, tokens + 1, pauses])
            for length, tokens, pauses in zip(lengths, matched, matched_pauses, strict=True)
        ]
        steps, corner_steps = np.arange(sum(lengths) + 1), np.sort(corners[0] + corners[1])
        source_boundaries = np.interp(steps, corner_steps, np.sort(corners[0])).round().astype(int)

        pause, adjacent_matches = np.zeros((2, len(steps)), int)
        pause[matched_pauses[0] + matched_pauses[1]] = np.minimum(
            source.pauses[matched_pauses[0]], target.pauses[matched_pauses[1]]
        )
        adjacent_matches[matched[0] + matched[1]] += 1
        adjacent_matches[matched[0] + matched[1] + 2] += 1
        displaced = _find_displaced_anchors(
            codes, weights, matched, (steps - source_boundaries)[source_boundaries.searchsorted(steps[: lengths[0]])]
        )
        crossings = _count_crossings(source_boundaries, steps - source_boundaries, *displaced)
        return cls(source_boundaries, steps - source_boundaries, pause, adjacent_matches, crossings, matched, displaced)

    @property
    def cut_scores(self) -> np.ndarray:
        """[step]: a score that is higher where both texts can be cut more safely."""
        return tuning.PAUSE_BONUS * self.pause + self.adjacent_matches - tuning.CROSSING_PENALTY * self.crossings

    def find_best_step(self, boundary: int) -> int:
        """Return the best step at which to cut the source at `boundary`."""
        first, end = self.source.searchsorted([boundary, boundary + 1])
        return int(first + (tuning.PAUSE_BONUS * self.pause[first:end] + self.adjacent_matches[first:end]).argmax())


def split_to_limits(cuts: list[int], cut_scores: np.ndarray, limits: list[tuple[np.ndarray, int]]) -> list[int]:
    """Return `cuts`, which include both ends, with cuts added until every part is within `limits`.

    A limit is a pair for one text: the token boundary of each candidate cut, and the maximum length of a part.
    """
    accepted, pending, total_limit = cuts[:1], cuts[:0:-1], sum(max_length for _, max_length in limits)
    while pending:
        first, last = accepted[-1], pending[-1]
        if all(boundaries[last] - boundaries[first] <= max_length for boundaries, max_length in limits):
            accepted.append(pending.pop())
            continue
        edge_distance = np.minimum(np.arange(1, last - first), np.arange(last - first - 1, 0, -1))
        balance = tuning.BALANCE_BONUS * np.minimum(edge_distance / total_limit, 0.4) + edge_distance / (last - first)
        pending.append(first + 1 + int((cut_scores[first + 1 : last] + balance).argmax()))
    return accepted


def _encode_symbols(
    source: SymbolSequence, target: SymbolSequence, anchor_mask: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return both texts as small integer codes, and the weight of each code. Unshared symbols become fillers."""
    shared_symbols = np.intersect1d(source.symbols, target.symbols)
    codes, weights = [], np.ones(_FIRST_WORD + len(shared_symbols), int)
    for sequence, filler in (source, _SOURCE_FILLER), (target, _TARGET_FILLER):
        indices = find_sorted(shared_symbols, sequence.symbols)
        codes.append(np.where(indices < len(shared_symbols), _FIRST_WORD + indices, filler))
    weights[codes[1][anchor_mask]] = tuning.ANCHOR_WEIGHT
    weights[:_FIRST_WORD] = 1
    return codes, weights


def _match_symbols(
    codes: list[np.ndarray], weights: np.ndarray, pauses: tuple[np.ndarray, np.ndarray], length_ratio: float
) -> tuple[tuple[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """Return the token pairs and the pause pairs that the edit path matches. A symbol is weighted by repeating it."""
    texts, slot_indices = [], []
    sides = zip(codes, pauses, (_SOURCE_FILLER, _TARGET_FILLER), (length_ratio, 1 / length_ratio), strict=True)
    for side_codes, pause, filler, expansion in sides:
        # Each token has three slots: the preceding pause, itself, and fillers that equalise the texts' lengths.
        symbols = np.stack([np.full(len(side_codes), _PAUSE), side_codes, np.full(len(side_codes), filler)], 1)
        fillers = np.diff((np.arange(len(side_codes) + 1) * np.clip(expansion - 1, 0, tuning.MAX_FILLERS)).astype(int))
        repeats = np.stack([tuning.PAUSE_WEIGHT * pause[:-1], weights[side_codes], fillers], 1)
        slot_indices.append(np.arange(symbols.size).repeat(repeats.ravel()))
        texts.append(symbols.ravel()[slot_indices[-1]].astype("<u4").tobytes().decode("utf-32-le"))
    blocks = np.array([tuple(block) for block in Levenshtein.editops(*texts).as_matching_blocks()], int)
    source_slots, target_slots = (
        slots[concatenate_ranges(blocks[:, side], blocks[:, 2])] for side, slots in enumerate(slot_indices)
    )

    # The repeats of one symbol may match those of two symbols. Keep the pair with more matches.
    starts = np.flatnonzero(mark_run_starts(pack_pairs(source_slots, target_slots)))
    source_slots, target_slots, votes = (
        source_slots[starts],
        target_slots[starts],
        np.diff(starts, append=len(source_slots)),
    )
    for side in range(2):
        slots = (source_slots, target_slots)[side]
        order = np.lexsort((-votes, slots))
        best = order[mark_run_starts(slots[order])]
        source_slots, target_slots, votes = source_slots[best], target_slots[best], votes[best]
    is_pause = source_slots % 3 == 0
    return (source_slots[~is_pause] // 3, target_slots[~is_pause] // 3), (
        source_slots[is_pause] // 3,
        target_slots[is_pause] // 3,
    )


def _find_displaced_anchors(
    codes: list[np.ndarray],
    weights: np.ndarray,
    matched: tuple[np.ndarray, np.ndarray],
    projected_positions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of equal, unmatched anchors that are mutual nearest neighbours.

    `projected_positions` gives the target position on the path of each source token.
    """
    source, target = (
        np.setdiff1d(np.flatnonzero(weights[side_codes] > 1), matched_indices, assume_unique=True)
        for side_codes, matched_indices in zip(codes, matched, strict=True)
    )
    keys = np.concatenate([codes[0][source] << 32 | projected_positions[source], codes[1][target] << 32 | target])
    order = keys.argsort(kind="stable")
    is_source, tokens = order < len(source), np.concatenate([source, target])[order]
    distance = np.where(is_source[1:] != is_source[:-1], np.diff(keys[order]), 1 << 31)
    padded_distance = np.concatenate([[1 << 31], distance, [1 << 31]])
    left = np.flatnonzero((distance < np.minimum(padded_distance[:-2], 1 << 30)) & (distance <= padded_distance[2:]))
    return tokens[left + ~is_source[left]], tokens[left + is_source[left]]


def _count_crossings(
    source_boundaries: np.ndarray, target_boundaries: np.ndarray, source: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Return, for each step, the number of nearby anchor pairs (`source`, `target`) that it separates."""
    first, last = np.sort(
        [source_boundaries.searchsorted(source + 1), target_boundaries.searchsorted(target + 1)], axis=0
    )
    is_near = last - first <= 2 * tuning.MAX_CROSSING_DISTANCE
    step_count = len(source_boundaries)
    return (
        np.bincount(first[is_near], minlength=step_count) - np.bincount(last[is_near], minlength=step_count)
    ).cumsum()


def is_long_pair(source_lengths: np.ndarray, target_lengths: np.ndarray) -> np.ndarray:
    """Return a mask of the pairs that are long enough to be aligned in passages."""
    shorter, longer = np.minimum(source_lengths, target_lengths), np.maximum(source_lengths, target_lengths)
    return (shorter > tuning.LONG_PAIR_LENGTHS[0]) | (longer > tuning.LONG_PAIR_LENGTHS[1])


def compute_edit_paths(
    source: RaggedArray, target: RaggedArray, stem_lexicon: CombinedLexicon, *pauses: list[np.ndarray]
) -> list[EditPath]:
    """Return the edit path of each pair. `pauses` may give the sources' and the targets' pauses, to override
    punctuation.
    """
    glosses = compute_glosses(source, target, stem_lexicon)
    occurrence_counts = stem_lexicon.get_target_totals(target.items["stem"])[:, OCCURRENCE_COUNT]
    anchors = RaggedArray(target.starts, mark_anchors(target.items, occurrence_counts, stem_lexicon.token_counts[1]))
    length_ratio = estimate_length_ratio(stem_lexicon)
    source_pauses, target_pauses = pauses or (
        [compute_pauses(side[row]) for row in range(len(side))] for side in (source, target)
    )
    return [
        EditPath.from_sequences(
            SymbolSequence(glosses[row], source_pauses[row]),
            SymbolSequence(target[row]["stem"], target_pauses[row]),
            anchors[row],
            length_ratio,
        )
        for row in range(len(source))
    ]


def create_empty_cuts(pair_count: int) -> RaggedArray:
    return RaggedArray(np.zeros(pair_count + 1, np.int64), np.zeros(0, np.uint32))


def find_cuts(
    source: RaggedArray, target: RaggedArray, row_mask: np.ndarray, stem_lexicon: CombinedLexicon
) -> RaggedArray:
    """Return a row of cuts for each pair, which is empty outside `row_mask`.

    A cut packs the source boundary into its high 16 bits, and the target boundary into its low 16 bits.
    """
    rows, counts, cuts_by_row = np.flatnonzero(row_mask), np.zeros(len(source), int), list[np.ndarray]()
    for start, end in split_into_blocks(source.lengths[rows] + target.lengths[rows], _BLOCK_TOKENS):
        cuts_by_row += map(
            _select_cuts, compute_edit_paths(source.take(rows[start:end]), target.take(rows[start:end]), stem_lexicon)
        )
    counts[rows] = [len(cuts) for cuts in cuts_by_row]
    return RaggedArray.from_lengths(counts, np.concatenate([np.zeros(0, np.uint32), *cuts_by_row]))


def unpack_cuts(cuts: RaggedArray) -> np.ndarray:
    """Return the source and target boundaries of `cuts`, with shape [2, cut]."""
    return np.array([cuts.items >> 16, cuts.items & 0xFFFF], int)


@dataclass(frozen=True)
class Passages:
    """A view of pairs with one row for each passage, which shares their tokens. One side of a row may be empty."""

    source: RaggedArray
    target: RaggedArray
    pair_indices: np.ndarray
    """[passage]: the row of the pair that it belongs to."""

    @classmethod
    def from_cuts(cls, source: RaggedArray, target: RaggedArray, cuts: RaggedArray) -> Self:
        pair_indices = np.arange(len(source)).repeat(cuts.lengths + 1)
        offsets = np.zeros((2, len(pair_indices)), int)
        offsets[:, ~mark_run_starts(pair_indices)] = unpack_cuts(cuts)
        sides = (
            RaggedArray(np.append(side.starts[pair_indices] + side_offsets, side.starts[-1]), side.items)
            for side, side_offsets in zip((source, target), offsets, strict=True)
        )
        return cls(next(sides), next(sides), pair_indices)

    @property
    def alignable_mask(self) -> np.ndarray:
        """A [passage] mask of those with two non-empty sides that are not part of a leader, such as a line of dots."""
        lengths = self.source.lengths
        has_words = np.logical_or.reduceat(
            np.append(get_kinds(self.source.items) != MARK, False), self.source.starts[:-1]
        )
        return (lengths > 0) & (self.target.lengths > 0) & (has_words | (lengths <= tuning.MIN_PASSAGE_LENGTH))

    def shift_links_to_pairs(self, source: RaggedArray, target: RaggedArray) -> None:
        """Convert the links in place, from positions in a passage to positions in its pair."""
        for side, other, other_pairs in (self.source, self.target, target), (self.target, self.source, source):
            offsets = np.minimum(
                other.starts[:-1] - other_pairs.starts[self.pair_indices], other_pairs.lengths[self.pair_indices] - 1
            )
            rows = np.flatnonzero(offsets)
            lengths = side.lengths[rows]
            side.items["link"][concatenate_ranges(side.starts[rows], lengths)] += offsets[rows].repeat(lengths)


def _select_cuts(path: EditPath) -> np.ndarray:
    """Return packed cuts at the strong pauses that no anchor crosses, and wherever else a passage would be too long."""
    cuts, last = [0], len(path.source) - 1
    for step in np.flatnonzero((path.pause >= STOP_PAUSE) & (path.crossings == 0)).tolist():
        if min(step - cuts[-1], last - step) >= 2 * tuning.MIN_PASSAGE_LENGTH:
            cuts.append(step)
    limits = [(path.source, tuning.MAX_PASSAGE_LENGTH), (path.target, tuning.MAX_PASSAGE_LENGTH)]
    steps = split_to_limits([*cuts, last], path.cut_scores, limits)[1:-1]
    return (path.source[steps] << 16 | path.target[steps]).astype(np.uint32)
