from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight.core import arrays
from matchlight.core.arrays import CountTable, RaggedArray, split_into_blocks, sum_pairwise

INTEGER_LISTS = st.lists(st.integers(0, 20), max_size=30)


@given(st.lists(INTEGER_LISTS, min_size=1, max_size=9))
def test_count_tables_sum_like_counters(parts):
    table = sum_pairwise(CountTable.from_keys(np.array(part, np.uint64)) for part in parts)
    counter = Counter(number for part in parts for number in part)
    assert table[np.arange(25, dtype=np.uint64)].tolist() == [counter[number] for number in range(25)]


@given(st.lists(INTEGER_LISTS, min_size=1, max_size=9), st.data())
def test_take_matches_list_indexing(rows, data):
    ragged = RaggedArray.concatenate([RaggedArray.from_lengths([len(row)], np.array(row, int)) for row in rows])
    row_indices = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    selected = ragged.take(np.array(row_indices, int))
    assert [selected[index].tolist() for index in range(len(selected))] == [rows[row] for row in row_indices]


@given(INTEGER_LISTS, st.integers(1, 50))
def test_blocks_cover_each_index_once(sizes, block_size):
    assert [
        index for start, end in split_into_blocks(np.array(sizes, int), block_size) for index in range(start, end)
    ] == list(range(len(sizes)))


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
def test_hash_lookup_matches_bisection(dtype):
    rng = np.random.default_rng(0)
    sorted_values = np.unique(rng.integers(0, 20_000, 9000).astype(dtype) * dtype(65_537))
    queries = rng.integers(0, 20_000, (300, 100)).astype(dtype) * dtype(65_537)
    assert (
        arrays.find_sorted(sorted_values, queries) == [arrays.find_sorted(sorted_values, row) for row in queries]
    ).all()


def test_map_items_is_independent_of_block_size(monkeypatch):
    rows = arrays.RaggedArray.from_lengths([3, 0, 9, 1, 4], np.arange(17))
    monkeypatch.setattr(arrays, "_BLOCK_ITEMS", 4)
    actual = rows.map_items(lambda part: part.items + part.lengths.repeat(part.lengths), int)
    assert actual.tolist() == (rows.items + rows.lengths[rows.row_indices]).tolist()


def test_sort_order_sorts_a_large_array():
    keys = np.random.default_rng(0).integers(0, 1 << 32, 30_000).astype(np.uint32)
    assert (keys[arrays._compute_sort_order(keys)] == np.sort(keys)).all()
