"""Kernels for grouping, ranking and matching integer keys."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

_GREEDY_BLOCK = 8192


def heads(*columns: Array) -> Array:
    """True where a row differs from the one before it in any column."""
    changed = np.ones(len(columns[0]), dtype=bool)
    np.not_equal(columns[0][1:], columns[0][:-1], out=changed[1:])
    for column in columns[1:]:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def previous(values: Array, fill: Any) -> Array:
    shifted = np.empty_like(values)
    shifted[:1], shifted[1:] = fill, values[:-1]
    return shifted


def following(values: Array, fill: Any) -> Array:
    shifted = np.empty_like(values)
    shifted[-1:], shifted[:-1] = fill, values[1:]
    return shifted


def offsets_of(counts: Array) -> Array:
    """Where each group starts when groups of these sizes lie end to end, and then the total."""
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: Array, counts: Array) -> Array:
    """`arange(start, start + count)` for each start, concatenated."""
    offsets = offsets_of(counts)
    indices = np.repeat(starts - offsets[:-1], counts)
    indices += np.arange(offsets[-1])
    return indices


def batches(weights: Array, budget: int) -> list[tuple[int, int]]:
    """Consecutive index ranges that each weigh about `budget`. There is always one."""
    cuts = np.flatnonzero(heads(offsets_of(weights)[:-1] // budget)).tolist() or [0]
    return list(zip(cuts, [*cuts[1:], len(weights)], strict=True))


def ranks(keys: Array) -> Array:
    """Number the distinct keys from 0, in order."""
    order = np.argsort(keys)
    numbers = np.empty(len(keys), dtype=np.int64)
    numbers[order] = np.cumsum(heads(keys[order])) - 1
    return numbers


def count_groups(numbers: Array) -> int:
    return int(numbers.max(initial=-1)) + 1


def pack(*columns: Array) -> Array:
    """One int64 per row that sorts, and is equal, as the rows' tuples are."""
    key = np.zeros(len(columns[0]), dtype=np.int64)
    if not len(key):
        return key
    key_range = 1
    for column in columns:
        low = int(column.min())
        width = int(column.max()) - low + 1
        if key_range * width >= 2**62:
            key, key_range = ranks(key), len(key)
        if key_range * width >= 2**62:
            column, low, width = ranks(column), 0, len(key)
        key *= width
        key += column
        key -= low
        key_range *= width
    return key


def sum_by(group: Array, values: Array, n: int) -> Array:
    """Exact in int64, which a weighted bincount is not."""
    sums = np.zeros(n, dtype=np.int64)
    np.add.at(sums, group, values)
    return sums


def min_by(group: Array, values: Array, n: int, empty: int = 2**62) -> Array:
    least = np.full(n, empty, dtype=np.int64)
    np.minimum.at(least, group, values)
    return least


def max_by(group: Array, values: Array, n: int, empty: int = -(2**62)) -> Array:
    most = np.full(n, empty, dtype=np.int64)
    np.maximum.at(most, group, values)
    return most


def varies_by(group: Array, values: Array) -> Array:
    """For each row, whether its numbered group holds two different values."""
    some = np.empty(count_groups(group), dtype=values.dtype)
    some[group] = values
    return flags(group[some[group] != values], len(some))[group]


def flags(indices: Array, n: int) -> Array:
    """A mask of length `n` that is true at the indices."""
    mask = np.zeros(n, dtype=bool)
    mask[indices] = True
    return mask


def first_of_each(group: Array) -> Array:
    """The index of each numbered group's first row, by group. Absent numbers are left out."""
    first = min_by(group, np.arange(len(group)), count_groups(group), empty=len(group))
    return first[first < len(group)]


def best_of_each(group: Array, score: Array) -> Array:
    """The index of each numbered group's highest-scoring row; ties go to the first."""
    top = np.flatnonzero(score == max_by(group, score, count_groups(group))[group])
    return top[first_of_each(group[top])]


def equal_pairs(left: Array, right: Array) -> tuple[Array, Array]:
    """Every (i, j) with `left[i] == right[j]`."""
    left_order, right_order = np.argsort(left), np.argsort(right)
    needles, haystack = left[left_order], right[right_order]
    low = np.searchsorted(haystack, needles)
    counts = np.searchsorted(haystack, needles, side="right") - low
    return np.repeat(left_order, counts), right_order[ranges(low, counts)]


def components(n: int, member: Array, key: Array) -> Array:
    """Group `n` nodes that share a numbered key, directly or not. Each gets its group's lowest node."""
    a, b = member, min_by(key, member, count_groups(key))[key]
    root = np.arange(n)
    while (apart := np.flatnonzero(a != b)).size:
        a, b = a[apart], b[apart]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(jumped := root[root], root):
            root = jumped
        a, b = root[a], root[b]
    return root


def greedy_matching(left: Array, right: Array, score: Array) -> Array:
    """Take edges best first, each numbered node once; ties go to the earlier edge. Returns a mask."""
    taken = (np.bincount(left)[left] == 1) & (np.bincount(right)[right] == 1)
    contested = np.flatnonzero(~taken)
    queue = contested[np.argsort(-score[contested], kind="stable")]
    left_used = np.zeros(count_groups(left), dtype=bool)
    right_used = np.zeros(count_groups(right), dtype=bool)
    for begin in range(0, len(queue), _GREEDY_BLOCK):
        # Most edges of a dense locus die here, so few reach the loop.
        block = queue[begin : begin + _GREEDY_BLOCK]
        block = block[~(left_used[left[block]] | right_used[right[block]])]
        lefts, rights, winners = set(), set(), []
        for edge, a, b in zip(block.tolist(), left[block].tolist(), right[block].tolist(), strict=True):
            if a not in lefts and b not in rights:
                lefts.add(a)
                rights.add(b)
                winners.append(edge)
        taken[winners] = left_used[left[winners]] = right_used[right[winners]] = True
    return taken
