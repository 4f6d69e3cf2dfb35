"""Turn columns into integer keys, and find the equal ones."""

import numpy as np

from genebench.benchmark.kernels.arrays import BEYOND, NO_INDEX, Ints, Mask, joined_ranges, run_starts


def distinct_values(keys: Ints) -> Ints:
    """As `np.unique`, which in NumPy 2.4 fills a hash table, and takes over 10 times as long on 300,000 keys.

    >>> distinct_values(np.array([70, 5, 70, 12])).tolist()
    [5, 12, 70]
    """
    in_order = np.sort(keys)
    return in_order.compress(run_starts(in_order))


def sorting_order(keys: Ints | Mask) -> Ints:
    """As `np.argsort`. Equal keys come in no set order.

    >>> sorting_order(np.array([70, -5, 12])).tolist()
    [1, 2, 0]
    """
    index_bits = len(keys).bit_length()
    largest = max(-int(keys.min(initial=0)), int(keys.max(initial=0)))
    if largest << index_bits >= BEYOND:
        return np.argsort(keys)
    # Each key carries its index in its lowest bits, since sorting values is over twice as fast as sorting indices.
    order = np.left_shift(keys, index_bits, dtype=np.int64)
    order |= np.arange(len(keys))
    order.sort()
    order &= (1 << index_bits) - 1
    return order


def dense_ranks(keys: Ints | Mask) -> Ints:
    """Number the distinct keys from 0, the least first. The numbers can serve as owners.

    >>> dense_ranks(np.array([70, 5, 70, 12])).tolist()
    [2, 0, 2, 1]
    """
    order = sorting_order(keys)
    ranks = np.empty(len(keys), dtype=np.int64)
    ranks[order] = np.cumsum(run_starts(keys[order])) - 1
    return ranks


def sort_key(*columns: Ints | Mask) -> Ints:
    """One number per row, such that the numbers compare as the rows do: by the first column, then the second.

    Sorting a million of them is 6 times as fast as `np.lexsort`. Keys from two calls cannot be compared.

    >>> sort_key(np.array([1, 0, 1, 0]), np.array([20, 29, 20, 23])).tolist()
    [10, 9, 10, 3]
    """
    key: Ints = np.zeros(len(columns[0]), dtype=np.int64)
    if not len(key):
        return key
    # Each column becomes one more digit of the key, in a base as wide as the column's range.
    key_range = 1
    for column in columns:
        low = int(column.min())
        width = int(column.max()) - low + 1
        # Ranks keep the order and need no more range than there are rows, so they stand in where int64 is too narrow.
        if key_range * width >= BEYOND:
            key, key_range = dense_ranks(key), len(key)
        if key_range * width >= BEYOND:
            column, low, width = dense_ranks(column), 0, len(key)
        key *= width
        key += column
        key -= low
        key_range *= width
    return key


def equal_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every `i` and `j` with `left[i] == right[j]`, as two arrays.

    >>> i, j = equal_pairs(np.array([5, 8, 9]), np.array([9, 7, 5]))
    >>> i.tolist(), j.tolist()
    ([0, 2], [2, 0])
    """
    # Only `right` has to be sorted. Searching for sorted values stays in the cache: 5 times as fast for 200,000.
    left_order, right_order = sorting_order(left), sorting_order(right)
    needles, haystack = left[left_order], right[right_order]
    low = np.searchsorted(haystack, needles)
    counts = np.searchsorted(haystack, needles, side="right") - low
    return np.repeat(left_order, counts), right_order[joined_ranges(low, counts)]


def is_among(keys: Ints, others: Ints) -> Mask:
    """As `np.isin`, which takes several times as long on 64-bit hashes.

    >>> is_among(np.array([5, 8, 9]), np.array([9, 7, 5])).tolist()
    [True, False, True]
    """
    order = sorting_order(keys)
    found = np.empty(len(keys), dtype=bool)
    found[order] = places_among(keys[order], np.sort(others)) != NO_INDEX
    return found


def places_among(keys: Ints, sorted_others: Ints) -> Ints:
    """Where each key stands among the others, or `NO_INDEX`. It is quickest if the keys are sorted too.

    >>> places_among(np.array([5, 8, 9]), np.array([5, 7, 9])).tolist()
    [0, -1, 2]
    """
    if not len(sorted_others):
        return np.full(len(keys), NO_INDEX)
    place = np.searchsorted(sorted_others, keys)
    return np.where(sorted_others.take(place, mode="clip") == keys, place, NO_INDEX)


def nearest_distances(key: Ints, position: Ints, other_key: Ints, other_position: Ints) -> Ints:
    """For each position, how far it is to the nearest other one with the same key, or `BEYOND` if there is none.

    >>> key, position = np.array([7, 7]), np.array([10, 95])
    >>> nearest_distances(key, position, np.array([7, 7, 8]), np.array([13, 90, 95])).tolist()
    [3, 5]
    """
    distance = np.full(len(key), BEYOND)
    if not len(other_key):
        return distance
    place = sort_key(np.concatenate([key, other_key]), np.concatenate([position, other_position]))
    own_place, other_place = place[: len(key)], place[len(key) :]
    order = sorting_order(other_place)
    # Searching for sorted values stays in the cache, as in `equal_pairs`.
    own_order = sorting_order(own_place)
    n_before = np.empty(len(key), dtype=np.int64)
    n_before[own_order] = np.searchsorted(other_place[order], own_place[own_order])
    for neighbour in (order.take(n_before - 1, mode="clip"), order.take(n_before, mode="clip")):
        its_distance = np.where(other_key[neighbour] == key, np.abs(other_position[neighbour] - position), BEYOND)
        distance = np.minimum(distance, its_distance)
    return distance
