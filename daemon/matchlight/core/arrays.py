"""Array utilities, and two containers that store millions of small records in flat numpy arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, Self, TypeVar

import numpy as np

_LARGE_ARRAY_SIZE, _BLOCK_ITEMS = 20_000, 500_000
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return the concatenation of `arange(start, start + length)` over `starts` and `lengths`."""
    ends = lengths.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)


def compute_prefix_sums(values: np.ndarray) -> np.ndarray:
    """Return the prefix sums of `values`, with a leading 0: `values[i:j]` sums to `sums[j] - sums[i]`."""
    return np.append(0, np.cumsum(values))


def mark_run_starts(sorted_values: np.ndarray) -> np.ndarray:
    """Return a mask that is true at the first element of each run of equal values."""
    is_start = np.ones(len(sorted_values), bool)
    np.not_equal(sorted_values[1:], sorted_values[:-1], out=is_start[1:])
    return is_start


def pack_pairs(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """Pack the 32-bit integers `high` and `low` into uint64 keys, elementwise."""
    return high.astype(np.uint64) << np.uint64(32) | low.astype(np.uint32, copy=False)


def _compute_sort_order(keys: np.ndarray) -> np.ndarray:
    """Return `keys.argsort()`. Large uint32 arrays sort several times faster when packed with their indices."""
    if keys.dtype != np.uint32 or len(keys) < _LARGE_ARRAY_SIZE:
        return keys.argsort()
    packed = pack_pairs(keys, np.arange(len(keys), dtype=np.uint32))
    packed.sort()
    packed &= np.uint64(0xFFFFFFFF)
    return packed.view(np.int64)


def find_sorted(sorted_values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Return the index of each of `queries` in `sorted_values`, or `len(sorted_values)` where it is absent."""
    if not len(sorted_values):
        return np.zeros(queries.shape, np.intp)
    if (
        queries.size >= max(_LARGE_ARRAY_SIZE, 2 * len(sorted_values))
        and queries.dtype == sorted_values.dtype
        and queries.dtype.kind == "u"
    ):
        return _find_by_hashing(sorted_values, queries.ravel()).reshape(queries.shape)
    return _find_by_bisection(sorted_values, queries)


def _find_by_bisection(sorted_values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    indices = sorted_values.searchsorted(queries)
    indices[sorted_values.take(indices, mode="clip") != queries] = len(sorted_values)
    return indices


def _find_by_hashing(sorted_values: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Implement `find_sorted` with a hash table, which is several times faster for many `queries`.

    Queries that hash to a slot with a collision fall back to bisection.
    """
    slot_bits, size = (4 * len(sorted_values)).bit_length(), len(sorted_values)

    def compute_slots(values: np.ndarray) -> np.ndarray:
        hashes = np.multiply(values, _HASH_MULTIPLIER, dtype=np.uint64)
        hashes >>= np.uint64(64 - slot_bits)
        return hashes.view(np.int64)

    table, value_slots, value_indices = (
        np.full(1 << slot_bits, size, np.int32),
        compute_slots(sorted_values),
        np.arange(size, dtype=np.int32),
    )
    table[value_slots] = value_indices
    table[value_slots[table[value_slots] != value_indices]] = -1
    indices = table.take(compute_slots(queries)).astype(np.intp)
    collisions = np.flatnonzero(indices < 0)
    indices[sorted_values.take(indices, mode="clip") != queries] = size
    indices[collisions] = _find_by_bisection(sorted_values, queries[collisions])
    return indices


@dataclass(frozen=True)
class RaggedArray:
    """Rows of different lengths in one flat array. Row i is `items[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray

    @classmethod
    def from_lengths(cls, lengths: Sequence[int] | np.ndarray, items: np.ndarray) -> Self:
        starts = np.zeros(len(lengths) + 1, np.int64)
        starts[1:] = np.asarray(lengths).cumsum()
        return cls(starts, items)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        items = np.concatenate([part.items.view(np.uint8) for part in parts])  # records copy far faster as bytes
        return cls.from_lengths(np.concatenate([part.lengths for part in parts]), items.view(parts[0].items.dtype))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.items[self.starts[row] : self.starts[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    @property
    def row_indices(self) -> np.ndarray:
        """The row index of each item, with shape [item]."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def take(self, rows: np.ndarray) -> Self:
        """Return a copy of the rows at the indices `rows`."""
        starts = self.starts[rows]
        lengths = self.starts[rows + 1] - starts
        return self.from_lengths(lengths, self.items.take(concatenate_ranges(starts, lengths)))

    def select(self, row_mask: np.ndarray) -> Self:
        """Return a copy of the rows where `row_mask` is true."""
        return self.from_lengths(self.lengths[row_mask], self.items[row_mask.repeat(self.lengths)])

    def put(self, rows: np.ndarray, values: Self) -> None:
        """Overwrite the rows at the indices `rows` with `values`, whose rows must have the same lengths."""
        self.items.put(concatenate_ranges(self.starts[rows], values.lengths), values.items)

    def slice_rows(self, start: int, end: int) -> Self:
        """Return the rows from `start` to `end` (exclusive), sharing their items with this array."""
        starts = self.starts[start : end + 1]
        return type(self)(starts - starts[0], self.items[starts[0] : starts[-1]])

    def map_items(self, function: Callable[[Self], np.ndarray], dtype: type) -> np.ndarray:
        """Return the values that `function` computes for the items, with shape [item].

        `function` is called on blocks of rows, which bounds the size of its temporary arrays.
        """
        if len(self.items) <= _BLOCK_ITEMS:
            return function(self)
        values: np.ndarray = np.empty(len(self.items), dtype)
        for start, end in split_into_blocks(self.lengths, _BLOCK_ITEMS):
            values[self.starts[start] : self.starts[end]] = function(self.slice_rows(start, end))
        return values

    def pad(self, values: np.ndarray, width: int) -> np.ndarray:
        """Arrange `values`, of shape [item, ...], in a zero-padded array of shape [row, `width`, ...]."""
        padded = np.zeros((len(self), width, *values.shape[1:]), values.dtype)
        padded[np.arange(width) < self.lengths[:, None]] = values
        return padded


class RaggedArrayBuilder:
    """Appends rows to a buffer that grows in place. Concatenating at the end would double the peak memory."""

    def __init__(self) -> None:
        self._items, self._lengths = bytearray(), list[np.ndarray]()

    def add(self, rows: RaggedArray) -> None:
        self._items += np.ascontiguousarray(rows.items).view(np.uint8).data
        self._lengths.append(rows.lengths)
        self._dtype = rows.items.dtype

    def build(self) -> RaggedArray:
        """Return all the rows. `add` must have been called at least once."""
        return RaggedArray.from_lengths(np.concatenate(self._lengths), np.frombuffer(self._items, self._dtype))


def split_into_blocks(sizes: np.ndarray, block_size: int) -> Iterator[tuple[int, int]]:
    """Return consecutive `(start, end)` index ranges, in each of which `sizes` sum to about `block_size`."""
    block_starts = np.flatnonzero(mark_run_starts(sizes.cumsum() // block_size))
    return pairwise([*block_starts.tolist(), len(sizes)])


@dataclass(frozen=True)
class CountTable:
    """Maps sorted integer keys to a total, or to a row of totals.

    `totals` has one extra, zero entry at its end, which is returned for unknown keys.
    """

    keys: np.ndarray
    totals: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray, weights: np.ndarray | None = None, *, presorted: bool = False) -> Self:
        """Sum `weights` by key, or count the occurrences of each key if `weights` is None.

        Pass `presorted` if `keys` consists of sorted runs, which a stable sort merges faster.
        """
        if weights is None:
            unique_keys, sums = np.unique(keys, return_counts=True)
        else:
            order = keys.argsort(kind="stable") if presorted else _compute_sort_order(keys)
            keys = keys[order]
            run_starts = np.flatnonzero(mark_run_starts(keys))
            unique_keys, sums = (
                keys[run_starts],
                np.add.reduceat(weights.take(order, axis=0), run_starts, dtype=np.float32),
            )
        totals = np.zeros((len(unique_keys) + 1, *sums.shape[1:]), np.float32)
        totals[:-1] = sums
        return cls(unique_keys, totals)

    def __add__(self, other: Self) -> Self:
        keys = np.concatenate([self.keys, other.keys])
        return self.from_keys(keys, np.concatenate([self.totals[:-1], other.totals[:-1]]), presorted=True)

    def __neg__(self) -> Self:
        return type(self)(self.keys, -self.totals)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        return self.totals.take(find_sorted(self.keys, keys), axis=0)


class _SupportsAdd(Protocol):
    def __add__(self, other: Self) -> Self: ...


Summable = TypeVar("Summable", bound=_SupportsAdd)


def sum_pairwise(parts: Iterable[Summable]) -> Summable:
    """Return the sum of one or more `parts`.

    Partial sums of similar size are added first, as in a merge sort, so the total cost stays near linear.
    """
    stack: list[Summable] = []
    for part_count, part in enumerate(parts, 1):
        stack.append(part)
        while part_count % 2 == 0:
            stack.append(stack.pop() + stack.pop())
            part_count //= 2
    while len(stack) > 1:
        stack.append(stack.pop() + stack.pop())
    return stack[0]
