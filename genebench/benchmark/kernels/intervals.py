"""Kernels for half-open integer intervals on one axis."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import (
    BEYOND,
    NO_INDEX,
    Ints,
    Mask,
    following,
    joined_ranges,
    offsets_of,
    previous,
)
from genebench.benchmark.kernels.keys import sorting_order
from genebench.benchmark.kernels.owners import max_by, min_by
from genebench.errors import InputError

# About 10^18. It keeps every position on a common axis well below `BEYOND`.
_LONGEST_AXIS = 2**60


class Intervals(NamedTuple):
    """Interval `i` holds the positions from `start[i]` up to, but not including, `end[i]`.

    >>> intervals = Intervals.of([(0, 10), (20, 25)])
    >>> intervals.start.tolist(), intervals.end.tolist(), intervals.lengths.tolist()
    ([0, 20], [10, 25], [10, 5])
    >>> intervals.take(np.array([1])).tolist()
    [(20, 25)]
    >>> intervals.shifted(np.array([100, 200])).tolist()
    [(100, 110), (220, 225)]
    """

    start: Ints
    end: Ints

    @classmethod
    def of(cls, intervals: list[tuple[int, int]]) -> "Intervals":
        """From a list of (start, end), as in an example or a test."""
        table = np.array(intervals, dtype=np.int64).reshape(-1, 2)
        return cls(table[:, 0], table[:, 1])

    def tolist(self) -> list[tuple[int, int]]:
        """The reverse of `of`."""
        return list(zip(self.start.tolist(), self.end.tolist(), strict=True))

    def take(self, which: Ints | Mask | slice) -> "Intervals":
        """Some of the intervals, picked as NumPy would."""
        return Intervals(self.start[which], self.end[which])

    def shifted(self, by: Ints) -> "Intervals":
        """Each interval moved by its own distance."""
        return Intervals(self.start + by, self.end + by)

    @property
    def lengths(self) -> Ints:
        """How many positions each holds."""
        return self.end - self.start

    @property
    def edges(self) -> Ints:
        """The start and the end of each interval in turn.

        >>> Intervals.of([(0, 10), (20, 25)]).edges.tolist()
        [0, 10, 20, 25]
        """
        return np.column_stack([self.start, self.end]).ravel()


def joined_intervals(*parts: Intervals) -> Intervals:
    """One list of intervals after another. Nothing is sorted or fused.

    >>> joined_intervals(Intervals.of([(5, 9)]), Intervals.of([(0, 7)])).tolist()
    [(5, 9), (0, 7)]
    """
    return Intervals(np.concatenate([p.start for p in parts]), np.concatenate([p.end for p in parts]))


def span_by(owner: Ints, intervals: Intervals, n: int) -> Intervals:
    """From the first start to the last end, for each of `n` owners. One without intervals gets an empty span at 0.

    >>> span_by(np.array([0, 0, 2]), Intervals.of([(5, 9), (20, 30), (1, 4)]), n=3).tolist()
    [(5, 30), (0, 0), (1, 4)]
    """
    start, end = min_by(owner, intervals.start, n), max_by(owner, intervals.end, n)
    present = start != BEYOND
    return Intervals(np.where(present, start, 0), np.where(present, end, 0))


def lay_out(spans: Intervals, gap: int = 1) -> tuple[Ints, Ints]:
    """Put spans one after another on a new axis, so that one call can work on all of them and never mix two.

    Returns the shift that takes each span there, and the bounds: where each begins, and then the axis's length.
    The `gap` after each span keeps it from touching the next.

    >>> spans = Intervals.of([(100, 110), (50, 55)])
    >>> shift, bounds = lay_out(spans)
    >>> spans.shifted(shift).tolist(), bounds.tolist()
    ([(0, 10), (11, 16)], [0, 11, 17])
    """
    # The sum is of floats, because one of integers could overflow unseen.
    if spans.lengths.sum(dtype=float) >= _LONGEST_AXIS:
        raise InputError("the transcripts' spans add up to more than the limit of 10^18 bases")
    bounds = offsets_of(spans.lengths + gap)
    return bounds[:-1] - spans.start, bounds


def union(intervals: Intervals) -> Intervals:
    """The *cover* of the intervals: the positions that any of them holds, as sorted intervals that do not overlap.

    >>> intervals = Intervals.of([(8, 12), (0, 5), (3, 8), (20, 25)])
    >>> union(intervals).tolist()
    [(0, 12), (20, 25)]
    >>> piles(intervals)[0].tolist()
    [(0, 8), (8, 12), (20, 25)]
    """
    return union_in_place(Intervals(intervals.start.copy(), intervals.end.copy()))


def union_in_place(intervals: Intervals) -> Intervals:
    """As `union`, for intervals that are of no further use: it spares a copy of them, and leaves them jumbled."""
    # A position is covered if more intervals have started than have ended, whichever start goes with which end.
    # So starts and ends are sorted apart, which is over twice as fast as sorting a million intervals whole.
    start, end = intervals
    start.sort()
    end.sort()
    opens = np.ones(len(start), dtype=bool)
    opens[1:] = start[1:] > end[:-1]
    if opens.all():
        return intervals
    closes = following(opens, True)
    # With a mask that is true half of the time, `compress` is 7 times as fast as `start[opens]`.
    return Intervals(start.compress(opens), end.compress(closes))


def piles(intervals: Intervals) -> tuple[Intervals, Ints]:
    """As `union` without fusing what only touches, and for each interval the index of the one that holds it.

    >>> cover, pile = piles(Intervals.of([(8, 12), (0, 5), (3, 8)]))
    >>> cover.tolist(), pile.tolist()
    ([(0, 8), (8, 12)], [1, 0, 0])
    """
    order = sorting_order(intervals.start)
    start, end = intervals.take(order)
    reach = np.maximum.accumulate(end)
    opens = start >= previous(reach, -BEYOND)
    pile = np.empty(len(order), dtype=np.int64)
    pile[order] = np.cumsum(opens) - 1
    return Intervals(start.compress(opens), reach.compress(following(opens, True))), pile


def first_overlap(intervals: Intervals, cover: Intervals) -> Ints:
    """For each interval, the index of the first one in a cover (see `union`) that overlaps it, or `NO_INDEX`.

    >>> first_overlap(Intervals.of([(8, 22), (10, 20), (24, 40)]), cover=Intervals.of([(0, 10), (20, 30)])).tolist()
    [0, -1, 1]
    """
    first_to_end_later = np.searchsorted(cover.end, intervals.start, side="right")
    # If none ends later, the index is one past the cover, and finds a start that no interval reaches.
    its_start = np.append(cover.start, BEYOND)[first_to_end_later]
    return np.where(its_start < intervals.end, first_to_end_later, NO_INDEX)


def lies_within(intervals: Intervals, regions: Intervals) -> Mask:
    """Whether each interval is wholly inside a single region.

    >>> lies_within(Intervals.of([(2, 10), (8, 12)]), regions=Intervals.of([(0, 10), (10, 20)])).tolist()
    [True, False]
    """
    regions = regions.take(np.argsort(regions.start))
    # `reach[k]` is the furthest end among the first k regions.
    reach = np.append(-BEYOND, np.maximum.accumulate(regions.end))
    n_begun = np.searchsorted(regions.start, intervals.start, side="right")
    return reach[n_begun] >= intervals.end


def overlap_counts(a: Intervals, b: Intervals) -> Ints:
    """How many of `b` each of `a` overlaps.

    >>> overlap_counts(Intervals.of([(0, 10), (12, 20)]), Intervals.of([(5, 12), (9, 11)])).tolist()
    [2, 0]
    """
    begun_before_its_end = np.searchsorted(np.sort(b.start), a.end)
    ended_by_its_start = np.searchsorted(np.sort(b.end), a.start, side="right")
    return begun_before_its_end - ended_by_its_start


def overlap_pairs(a: Intervals, b: Intervals) -> tuple[Ints, Ints, Ints]:
    """Every `i` and `j` such that `a[i]` overlaps `b[j]`, in no set order, and the length of each overlap.

    Apart from a sort, the time grows with the number of overlaps, however the intervals nest.

    >>> i, j, length = overlap_pairs(Intervals.of([(0, 10), (11, 20)]), Intervals.of([(5, 12)]))
    >>> i.tolist(), j.tolist(), length.tolist()
    ([0, 1], [0, 0], [5, 1])
    """
    return OverlapSearch(a, b).pairs()


class OverlapSearch:
    """The first half of `overlap_pairs`, which says how many overlaps there are before they take any memory.

    Of two intervals that overlap, one starts inside the other. With both lists sorted by start, those that start
    inside an interval are a range of the other list. If two start alike, `b` counts as starting inside `a`.
    """

    def __init__(self, a: Intervals, b: Intervals) -> None:
        self._a, self._b = a, b
        self._a_order, self._b_order = sorting_order(a.start), sorting_order(b.start)
        a, b = a.take(self._a_order), b.take(self._b_order)
        self._first_b = np.searchsorted(b.start, a.start)
        self._n_b = np.searchsorted(b.start, a.end) - self._first_b
        # That search has merged the two lists of starts, so counting gives each of `b` its place among `a`.
        self._first_a = np.cumsum(np.bincount(self._first_b, minlength=len(b.start) + 1))[:-1]
        self._n_a = np.searchsorted(a.start, b.end) - self._first_a
        self.n_overlaps = int(self._n_a.sum() + self._n_b.sum())

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        inner_b = self._b_order[joined_ranges(self._first_b, self._n_b)]
        inner_a = self._a_order[joined_ranges(self._first_a, self._n_a)]
        i = np.concatenate([np.repeat(self._a_order, self._n_b), inner_a])
        j = np.concatenate([inner_b, np.repeat(self._b_order, self._n_a)])
        a, b = self._a, self._b
        return i, j, np.minimum(a.end[i], b.end[j]) - np.maximum(a.start[i], b.start[j])
