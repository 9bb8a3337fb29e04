"""Aligns a typed prefix with candidate translations by edit distance, and tracks its coverage of the source."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from matchlight.core.arrays import RaggedArray
from matchlight.engine.suggest.follow import tuning
from matchlight.engine.suggest.follow.vocabulary import Vocabulary

UNKNOWN_ID = -2
"""The ID of a typed word that is not in the vocabulary. It matches no word of any text."""
_LARGE_COST = 1 << 12


class PrefixAligner:
    """Aligns a prefix with all rows of `texts` at once. An array [token] describes the boundary before each token."""

    def __init__(self, texts: RaggedArray) -> None:
        self.starts, self.items, self.rows = texts.starts, texts.items, texts.row_indices
        self.positions = np.arange(len(self.items)) - self.starts[self.rows]
        self.previous_items = np.where(self.positions > 0, np.roll(self.items, 1), -1)
        # With these offsets, one running minimum serves all rows without leaking between them.
        self._offsets = self.positions + _LARGE_COST * self.rows.astype(np.int64)
        self._start_penalties = _LARGE_COST * (self.positions == 0)

    def compute_costs(self, prefix: np.ndarray) -> np.ndarray:
        """Return [token]: the word edit distance between `prefix` and the part of the token's text before it."""
        return reduce(self.advance_costs, prefix.tolist(), self.positions)

    def advance_costs(self, costs: np.ndarray, word: int) -> np.ndarray:
        """Return `costs` updated for a prefix that is extended by `word`."""
        next_costs = costs + 1
        np.minimum(
            next_costs[1:],
            costs[:-1] + (self.previous_items != word)[1:] + self._start_penalties[1:],
            out=next_costs[1:],
        )
        return np.minimum.accumulate(next_costs - self._offsets) + self._offsets

    def find_continuations(self, prefix: np.ndarray) -> list[np.ndarray]:
        """Return, for each n, the tokens after the last n words of `prefix`. A text's start counts as a word."""
        continuations = [np.flatnonzero(self.previous_items == (prefix[-1] if len(prefix) else -1))]
        for order in range(2, tuning.MAX_CONTEXT_LENGTH + 1):
            tokens = continuations[-1] if order <= len(prefix) + 1 else continuations[-1][:0]
            continuations.append(
                tokens[self.previous_items[tokens - order + 1] == (prefix[-order] if order <= len(prefix) else -1)]
            )
        return continuations

    def compute_context_lengths(self, prefix: np.ndarray) -> np.ndarray:
        """Return [token]: the length of the longest suffix of `prefix` that directly precedes it, up to the limit."""
        return np.bincount(np.concatenate(self.find_continuations(prefix)), minlength=len(self.items))


class _PrefixStep(NamedTuple):
    """The tracker's state after `word`."""

    word: int
    costs: np.ndarray
    """[token of the complete translations and the matches]"""
    coverage: np.ndarray
    last_alignment: np.ndarray
    """[source word]: the probability that the prefix translates it, and that the prefix's last aligned word does."""
    expected_position: float
    """The source position that the next word probably translates."""


class PrefixState(NamedTuple):
    """The state after the complete words `records`, with vocabulary `ids`. The other fields are as in `_PrefixStep`."""

    records: np.ndarray
    ids: np.ndarray
    costs: np.ndarray
    coverage: np.ndarray
    last_alignment: np.ndarray


class PrefixTracker:
    """Caches the steps of the latest prefix, so that the cost of a keystroke does not grow with the prefix's length."""

    def __init__(self, vocabulary: Vocabulary, aligner: PrefixAligner) -> None:
        self._vocabulary, self._aligner = vocabulary, aligner
        zeros = np.zeros(len(vocabulary.nbest_list.base.new_source), np.float32)
        self._steps = [_PrefixStep(0, aligner.positions, zeros, zeros, 0)]

    def compute_state(self, records: np.ndarray) -> PrefixState:
        """Return the state after `records`, reusing the steps that it shares with the previous prefix."""
        vocabulary, words, cached_steps = self._vocabulary, records["word"].tolist(), self._steps
        ids = vocabulary.get_ids(records["word"])
        prefix_ids = np.where(ids == len(vocabulary), UNKNOWN_ID, ids)
        max_common = min(len(words), len(cached_steps) - 1)
        common_length = next(
            (index for index in range(max_common) if cached_steps[index + 1].word != words[index]), max_common
        )
        steps = cached_steps[: common_length + 1]
        if common_length < len(words):
            inflection_links = (
                tuning.INFLECTION_LINK_PROBABILITY * vocabulary.compute_stem_translations(records[common_length:]) ** 2
            )
            for index, links in enumerate(
                np.maximum(vocabulary.translation_table[ids[common_length:]], inflection_links), common_length
            ):
                costs = self._aligner.advance_costs(steps[-1].costs, prefix_ids[index])
                steps.append(_PrefixStep(words[index], costs, *_update_coverage(steps[-1], links)))
            self._steps = steps
        return PrefixState(records, prefix_ids, *steps[-1][1:4])


def _update_coverage(previous: _PrefixStep, links: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return coverage, last alignment and expected position after a word with `links` [source word]."""
    _, _, coverage, last_alignment, expected_position = previous
    # Of two equal source words, prefer the uncovered one nearest to the expected position.
    weights = (
        links
        * (1.05 - coverage) ** 2
        * np.exp(-0.25 * np.abs(np.arange(len(coverage), dtype=np.float32) - expected_position))
    )
    if (total := weights.sum()) <= 1e-5:
        return coverage, last_alignment, expected_position
    link_probability = min(3 * float(links.max()), 1)
    weights *= link_probability / total
    expected_position += link_probability * (float(weights.argmax()) + 1 - expected_position)
    return coverage + (1 - coverage) * weights, (1 - link_probability) * last_alignment + weights, expected_position
