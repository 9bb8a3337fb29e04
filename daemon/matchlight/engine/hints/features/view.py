"""The arrays of a comparison, padded and with the match as the first axis, as the feature functions use them."""

import numpy as np

from matchlight.engine.hints.comparison import Comparison
from matchlight.text.encoding import BOUNDARY_ID, get_generalized_ids


def shift_columns(table: np.ndarray, offset: int, fill: float = 0) -> np.ndarray:
    """Return `table` with each column i replaced by column i + `offset`, or by `fill` if that is out of range."""
    shifted = np.full_like(table, fill)
    if offset > 0:
        shifted[:, :-offset] = table[:, offset:]
    else:
        shifted[:, -offset:] = table[:, :offset]
    return shifted


class ComparisonView:
    """Padded arrays of a `Comparison`. The query is the new source.

    - [match, source word]: `source`, `source_mask`, `kept_mask`, `removed_mask`, `occurs_in_query`.
    - [match, target word]: `target`, `target_mask`, `vocabulary_ids` and the patterns, which are generalized word IDs.
    - [match, query word]: `added_mask`, and `novel_mask` for the words that occur nowhere in the match's source.
    - [match, target word, source word]: the posteriors `forward` and `backward`, and `links`, their normalized sum.
    """

    def __init__(self, comparison: Comparison) -> None:
        alignment = comparison.alignment
        grid = alignment.grid
        self.comparison, self.snapshot, self.alignment = comparison, comparison.snapshot, alignment
        self.query, self.source, self.target = comparison.query.items, grid.source.records.T, grid.target.records.T
        self.source_mask, self.target_mask = grid.source.mask.T, grid.target.mask.T
        self.forward, self.backward = (np.ascontiguousarray(posteriors.T) for posteriors in alignment.posteriors)
        link_sums = self.forward + self.backward
        self.links = link_sums / (link_sums.sum(2, keepdims=True) + 0.1)

        self.kept_mask, self.added_mask = comparison.kept_mask, comparison.added_mask
        self.removed_mask = self.source_mask & ~self.kept_mask
        self.equal_words = (self.source["word"][:, :, None] == self.query["word"]) & self.source_mask[:, :, None]
        """[match, source word, query word]"""
        self.occurs_in_query, self.novel_mask = self.equal_words.any(2), ~self.equal_words.any(1)
        position_map = comparison.new_positions[:, :, None] == np.arange(len(self.query))
        self.query_links = self.links @ position_map.astype(np.float32)
        """[match, target word, query word]: `links`, projected onto the query."""

        self.target_patterns = np.where(self.target_mask, get_generalized_ids(self.target), BOUNDARY_ID)
        self.vocabulary, self.vocabulary_ids = np.unique(self.target_patterns, return_inverse=True)
        self.previous_patterns = shift_columns(self.target_patterns, -1, BOUNDARY_ID)
        self.next_patterns = shift_columns(self.target_patterns, 1, BOUNDARY_ID)
