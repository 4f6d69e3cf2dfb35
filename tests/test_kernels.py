"""The sorts and searches that all comparisons rest on, against plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from genebench.benchmark.kernels.intervals import Intervals, OverlapSearch, piles
from genebench.benchmark.kernels.keys import is_among, sorting_order

# Keys near a power of two test where an index no longer fits beside them.
keys = st.builds(
    lambda sign, bits, off: sign * (2**bits - off), st.sampled_from([-1, 1]), st.integers(0, 63), st.integers(1, 3)
)
intervals = st.lists(
    st.builds(lambda start, n: (start, start + n), st.integers(-10, 10), st.integers(1, 12)), max_size=12
)


def as_array(values):
    return np.array(values, dtype=np.int64)


@given(st.lists(keys, max_size=20))
def test_keys_of_any_size_are_sorted(values):
    order = sorting_order(as_array(values)).tolist()
    assert sorted(order) == list(range(len(values)))
    assert [values[i] for i in order] == sorted(values)


def test_narrow_keys_are_sorted():
    assert sorting_order(np.array([127, -128, 3], dtype=np.int8)).tolist() == [1, 2, 0]


@given(st.lists(keys, max_size=20), st.lists(keys, max_size=20))
def test_keys_are_found_among_others(values, others):
    assert is_among(as_array(values), as_array(others)).tolist() == [value in others for value in values]


@given(intervals, intervals)
def test_each_overlap_is_counted_and_listed_once(a, b):
    shared = [(i, j, len(set(range(*x)) & set(range(*y)))) for i, x in enumerate(a) for j, y in enumerate(b)]
    expected = [overlap for overlap in shared if overlap[2]]
    search = OverlapSearch(Intervals.of(a), Intervals.of(b))
    assert search.n_overlaps == len(expected)
    assert sorted(zip(*(column.tolist() for column in search.pairs()), strict=True)) == expected


@given(intervals)
def test_a_pile_holds_the_intervals_that_overlaps_connect(some):
    expected = []
    for start, end in sorted(some):
        if expected and start < expected[-1][1]:
            expected[-1] = (expected[-1][0], max(end, expected[-1][1]))
        else:
            expected.append((start, end))
    cover, pile = piles(Intervals.of(some))
    assert cover.tolist() == expected
    assert all(expected[k][0] <= start < expected[k][1] for (start, _), k in zip(some, pile, strict=True))
