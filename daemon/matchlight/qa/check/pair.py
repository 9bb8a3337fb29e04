"""The input of error detection: a source with its evidence from the memory, word-aligned with its translation.

An array of shape [token] holds the source's tokens and then the target's.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from matchlight.advice import Side
from matchlight.memory.alignment.aligner import align_pairs
from matchlight.memory.alignment.lexicon import OCCURRENCE_COUNT
from matchlight.memory.concordance import Concordance
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.check import tuning
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.edits import find_matching_indices
from matchlight.text.encoding import STEM_LENGTH, encode, get_generalized_ids, hash_word, strip_diacritics
from matchlight.text.tokens import Segment, tokenize


class CloseMatch(NamedTuple):
    """A fuzzy match of the source, with the linked token records of both its sides."""

    unit: int
    score: float
    source_records: np.ndarray
    target_records: np.ndarray
    old_indices: np.ndarray
    new_indices: np.ndarray
    """The indices of the tokens that the two sources share: in the match's source, and in the checked one."""


class SourceContext:
    """The memory's evidence on a non-empty source: its close matches and its concordance.

    It does not depend on the translation. Units with the same source are excluded, also from the counts of `snapshot`.
    """

    def __init__(self, source: str, snapshot: Snapshot) -> None:
        self.source, self.query = tokenize(source), encode([source])
        self.snapshot = snapshot.exclude_source(source)
        self.concordance = Concordance.find(self.query, self.snapshot, np.array(tuning.CONCORDANCE_SAMPLE_SIZES))
        scored_units = sorted(
            self.snapshot.search_with_passages(self.query, tuning.MIN_MATCH_SCORE, tuning.MAX_MATCHES)
        )
        scored_units = [(unit, score) for unit, score in scored_units if self.snapshot.is_trusted(unit)]
        sources, targets = self.snapshot.get_examples(np.array([unit for unit, _ in scored_units], int))
        sample = [
            self.snapshot.get_match(unit, entire_unit=True)
            for unit in self.concordance.units[:: len(self.concordance.units) // 16 + 1]
        ]
        source_length, target_length = (
            sum(len(unit.source) for unit in sample),
            sum(len(unit.target) for unit in sample),
        )
        self.length_ratio = (target_length + 20) / (source_length + 20)
        """The smoothed number of target characters per source character."""
        words = self.query.items["word"].tolist()
        self.matches = [
            CloseMatch(
                unit, score, sources[row], targets[row], *find_matching_indices(sources[row]["word"].tolist(), words)
            )
            for row, (unit, score) in enumerate(scored_units)
        ]


class AlignedPair:
    """A source and its non-empty target, with their faults and word alignment.

    `forward`, `backward` and their mean `links` are alignment posteriors of shape [source token, target token].
    """

    def __init__(self, context: SourceContext, target: str, verifier: Verifier) -> None:
        self.context, self.snapshot, self.languages = context, context.snapshot, verifier.languages
        self.source, self.target = context.source, tokenize(target)
        self.verifier, self.faults = verifier, verifier.find_faults(self.source, self.target)
        self.encoded_target = encode([target])
        self.source_records, self.target_records = context.query.items, self.encoded_target.items
        self.records = np.concatenate([self.source_records.view(np.uint8), self.target_records.view(np.uint8)]).view(
            self.source_records.dtype
        )
        self.lengths = np.array([len(self.source), len(self.target)])
        self.sides = np.arange(2).repeat(self.lengths)
        """Shape [token]: 0 for a source token and 1 for a target token."""
        self.subword_links = self._compute_subword_links()
        self.alignment = align_pairs(
            [(self.source, self.target)],
            context.query,
            self.encoded_target,
            self.snapshot.stem_lexicon,
            self.subword_links[:, :, None],
        )
        self.forward, self.backward = (posteriors[:, :, 0] for posteriors in self.alignment.posteriors)
        self.links = (self.forward + self.backward) / 2

    def split_sides(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Split `values` of shape [token] into views of the source part and the target part."""
        return values[: len(self.source)], values[len(self.source) :]

    def get_token_slice(self, side: Side, start: int, end: int) -> slice:
        """Return the slice of a [token] array that holds tokens `start` to `end` of `side`."""
        offset = len(self.source) if side == "target" else 0
        return slice(offset + start, offset + end)

    def compute_opposite_max(self, values: np.ndarray) -> np.ndarray:
        """Return, for each token, the maximum of the other side's `values` weighted by `proximity`. Shape [token]."""
        source, target = self.split_sides(values)
        return np.concatenate([(self.proximity * target).max(1), (self.proximity * source[:, None]).max(0)])

    @cached_property
    def proximity(self) -> np.ndarray:
        """Shape [source token, target token], from 0 to 1: how well two positions correspond, given nearby links."""
        anchors = np.zeros(self.lengths + 2, np.float32)
        anchors[1:-1, 1:-1] = self.links
        anchors[0, 0] = anchors[-1, -1] = 1
        smoothed = (
            _build_distance_kernel(len(self.source)) @ anchors @ _build_distance_kernel(len(self.target)).T + 1e-4
        )
        return smoothed / np.sqrt(smoothed.max(0) * smoothed.max(1)[:, None])

    def _compute_subword_links(self) -> np.ndarray:
        """Return the square roots of the link counts between a stem inside one word and the other word.

        This links the parts of compounds and prefixed words. The shape is [source token, target token].
        """
        lexicon, links = self.snapshot.stem_lexicon, np.zeros(self.lengths, np.float32)
        word_indices, stems = _collect_subword_stems(self.source)
        is_known = lexicon.get_source_totals(stems)[:, OCCURRENCE_COUNT] > 0
        np.maximum.at(
            links,
            word_indices[is_known],
            lexicon.get_link_counts(stems[is_known, None], get_generalized_ids(self.target_records, "stem")),
        )
        word_indices, stems = _collect_subword_stems(self.target)
        is_known = lexicon.get_target_totals(stems)[:, OCCURRENCE_COUNT] > 0
        np.maximum.at(
            links.T,
            word_indices[is_known],
            lexicon.get_link_counts(get_generalized_ids(self.source_records, "stem"), stems[is_known, None]),
        )
        return np.where(links > 0.5, np.sqrt(links), 0)


def _build_distance_kernel(length: int) -> np.ndarray:
    """Return weights that decay with distance, of shape [length, length + 2]. The extra columns are the boundaries."""
    distances = np.abs(np.arange(1, length + 1)[:, None] - np.arange(length + 2))
    return np.append(0.7, np.arange(1, length + 1) ** -1.5).astype(np.float32).take(distances)


def _collect_subword_stems(segment: Segment) -> tuple[np.ndarray, np.ndarray]:
    """Return the word index and the hash of every stem inside a word of `segment`."""
    stems_by_word = [_hash_subword_stems(word) for word in segment.words]
    word_indices = np.arange(len(stems_by_word)).repeat([len(stems) for stems in stems_by_word])
    return word_indices, np.array([stem for stems in stems_by_word for stem in stems], np.uint32)


@lru_cache(maxsize=1 << 14)
def _hash_subword_stems(word: str) -> tuple[int, ...]:
    """Return the hashes of the stems inside `word`. Stems shorter than `STEM_LENGTH` count only at its two ends."""
    letters = strip_diacritics(word)[:40]
    if len(letters) < 4 or not letters.isalpha():
        return ()
    substrings = [letters[start : start + STEM_LENGTH] for start in range(1, len(letters) - 2)]
    return tuple(map(hash_word, {*substrings, letters[:3], letters[:4]} - {letters[:STEM_LENGTH]}))
