"""Reduce rows by their owner: a number from 0 that says what each row belongs to."""

import numpy as np

from genebench.benchmark.kernels.arrays import BEYOND, Array, Floats, Ints, Mask, mask_at


def count_owners(owner: Ints) -> int:
    """How long an array must be to have an entry for each owner, those without rows included.

    >>> count_owners(np.array([0, 3, 3]))
    4
    """
    return int(owner.max(initial=-1)) + 1


def sum_by(owner: Ints, values: Ints | Mask, n: int) -> Ints:
    """The sum of the values of each of `n` owners. It is exact, whereas `np.bincount` adds weights as floats.

    >>> sum_by(owner=np.array([0, 2, 0]), values=np.array([5, 7, 1]), n=3).tolist()
    [6, 0, 7]
    """
    sums = np.zeros(n, dtype=np.int64)
    np.add.at(sums, owner, values)
    return sums


def min_by(owner: Ints, values: Ints, n: int, empty: int = BEYOND) -> Ints:
    """The least value of each of `n` owners. One without rows gets `empty`, which no value should exceed.

    >>> min_by(owner=np.array([0, 2, 0]), values=np.array([5, 7, 1]), n=3, empty=99).tolist()
    [1, 99, 7]
    """
    least = np.full(n, empty, dtype=np.int64)
    np.minimum.at(least, owner, values)
    return least


def max_by(owner: Ints, values: Ints, n: int, empty: int = -BEYOND) -> Ints:
    """The greatest value of each of `n` owners. One without rows gets `empty`, which no value should be below.

    >>> max_by(owner=np.array([0, 2, 0]), values=np.array([5, 7, 1]), n=3, empty=0).tolist()
    [5, 0, 7]
    """
    most = np.full(n, empty, dtype=np.int64)
    np.maximum.at(most, owner, values)
    return most


def varies_by(owner: Ints, values: Array) -> Mask:
    """For each row, whether its owner has two different values.

    >>> varies_by(owner=np.array([0, 0, 1, 1]), values=np.array([5, 5, 5, 6])).tolist()
    [False, False, True, True]
    """
    n = count_owners(owner)
    # Each owner keeps one of its values, no matter which: if they vary, some row differs from it.
    sample = np.empty(n, dtype=values.dtype)
    sample[owner] = values
    differs = values != sample[owner]
    return mask_at(owner[differs], n)[owner]


def first_of_each(owner: Ints) -> Ints:
    """The index of each owner's first row, in the order of the owners. Those without rows are left out.

    >>> first_of_each(np.array([3, 0, 3, 0])).tolist()
    [1, 0]
    """
    first = min_by(owner, np.arange(len(owner)), count_owners(owner))
    return first[first != BEYOND]


def first_copies(owner: Ints) -> tuple[Ints, Ints]:
    """The index of each owner's first row, in the order of the rows, and for each row its owner's place among those.

    >>> first, place = first_copies(np.array([3, 0, 3, 1]))
    >>> first.tolist(), place.tolist()
    ([0, 1, 3], [0, 1, 0, 2])
    """
    row = np.arange(len(owner))
    its_first = min_by(owner, row, count_owners(owner))[owner]
    is_first = its_first == row
    return np.flatnonzero(is_first), np.cumsum(is_first)[its_first] - 1


def best_of_each(owner: Ints, *scores: Ints | Floats) -> Ints:
    """The index of each owner's highest-scoring row. Ties go to the next score, and at last to the first row.

    Owners without rows are left out. A score that is a float must not be negative.

    >>> best_of_each(np.array([0, 0, 0, 2]), np.array([5, 9, 9, 1])).tolist()
    [1, 3]
    >>> best_of_each(np.array([0, 0, 0]), np.array([5, 9, 9]), np.array([0.9, 0.1, 0.2])).tolist()
    [2]
    """
    rows: Ints = np.arange(len(owner))
    for score in scores:
        # Floats that are not negative are ordered as the integers with the same bits.
        values = score[rows].view(np.int64) if score.dtype == np.float64 else score[rows].astype(np.int64, copy=False)
        highest = max_by(owner[rows], values, count_owners(owner))
        rows = rows[values == highest[owner[rows]]]
    return rows[first_of_each(owner[rows])]


def any_of_owner(owner: Ints, mask: Mask) -> Mask:
    """For each row, whether the mask is true in any row of its owner.

    >>> any_of_owner(np.array([0, 1, 0]), np.array([False, False, True])).tolist()
    [True, False, True]
    """
    return mask_at(owner[mask], count_owners(owner))[owner]
