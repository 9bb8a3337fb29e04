"""Word-level edit distance, as used by Esplà-Gomis, Sánchez-Martínez and Forcada (2011)."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein


class Difference(NamedTuple):
    """A maximal run of edits: tokens `old_start:old_end` of the old sequence become `new_start:new_end`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> range:
        return range(self.old_start, self.old_end)

    @property
    def new(self) -> range:
        return range(self.new_start, self.new_end)


def find_differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Difference]:
    """Return the gaps between the matching blocks of the Levenshtein alignment of `old` and `new`."""
    differences, old_index, new_index = [], 0, 0
    for block in Levenshtein.editops(old, new).as_matching_blocks():
        if block.a > old_index or block.b > new_index:
            differences.append(Difference(old_index, block.a, new_index, block.b))
        old_index, new_index = block.a + block.size, block.b + block.size
    return differences


def compute_fuzzy_score(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """Return the fuzzy-match score: 1 - edit distance / length of the longer sequence."""
    return Levenshtein.normalized_similarity(first, second)


def compute_keep_labels(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[list[bool], set[int]]:
    """Return whether each token of `old` is kept in `new`, and the insertion points between kept tokens."""
    is_kept, insertions = [True] * len(old), set()
    for edit in Levenshtein.editops(old, new):
        if edit.tag == "insert":
            insertions.add(edit.src_pos)
        else:
            is_kept[edit.src_pos] = False
    return is_kept, {gap for gap in insertions if all(is_kept[max(gap - 1, 0) : gap + 1])}


def find_matching_indices(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices in `old` and in `new` of the tokens that the Levenshtein alignment matches."""
    blocks = Levenshtein.editops(old, new).as_matching_blocks()
    pairs = np.array([(block.a + step, block.b + step) for block in blocks for step in range(block.size)], int)
    return pairs.reshape(-1, 2)[:, 0], pairs.reshape(-1, 2)[:, 1]
