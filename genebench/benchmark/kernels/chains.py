"""Many chains of segments, held as flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, Mask, joined_ranges, mask_at, offsets_of
from genebench.benchmark.kernels.intervals import (
    Intervals,
    OverlapSearch,
    joined_intervals,
    lay_out,
    span_by,
    union_in_place,
)
from genebench.benchmark.kernels.keys import dense_ranks
from genebench.benchmark.kernels.owners import count_owners

# Bounds the memory that `chain_overlaps` takes where thousands of chains overlap.
_OVERLAPS_AT_ONCE = 1 << 20
# Elsewhere a batch is this many segments, whose arrays stay in the processor's cache.
_SEGMENTS_AT_ONCE = 1 << 16
# Chains that lie all over the axis keep all the others within reach. Halving them further would only repeat the search.
_MOST_NEAR_PER_SEGMENT = 8


@dataclass(frozen=True)
class Chains:
    """A chain is a list of segments that are sorted and apart. It may be empty.

    >>> chains = Chains.of([(0, 10), (20, 25)], [], [(5, 8)])
    >>> chains.offsets.tolist(), chains.segments.tolist()
    ([0, 2, 2, 3], [(0, 10), (20, 25), (5, 8)])
    >>> chains.counts.tolist(), chains.n_bases.tolist()
    ([2, 0, 1], [15, 0, 3])
    >>> chains.owner.tolist()
    [0, 0, 2]
    >>> chains.before_gap.tolist(), chains.gaps.tolist()
    ([0], [(10, 20)])
    >>> chains.last_segments.tolist()
    [(20, 25), (5, 8)]
    >>> chains.without_empty().spans.tolist()
    [(0, 25), (5, 8)]
    """

    offsets: Ints
    """Chain `i` has the segments from `offsets[i]` up to `offsets[i + 1]`."""
    segments: Intervals
    """Those of all chains, one chain after another."""

    @classmethod
    def of(cls, *chains: list[tuple[int, int]]) -> Self:
        """From a list of (start, end) for each chain, as in an example or a test."""
        counts = np.array([len(chain) for chain in chains], dtype=np.int64)
        return cls(offsets_of(counts), Intervals.of([segment for chain in chains for segment in chain]))

    @classmethod
    def single(cls, segments: Intervals) -> Self:
        """Each segment as a chain of its own."""
        return cls(np.arange(len(segments.start) + 1), segments)

    def tolist(self) -> list[list[tuple[int, int]]]:
        """The reverse of `of`."""
        segments = self.segments.tolist()
        return [segments[low:high] for low, high in pairwise(self.offsets.tolist())]

    @classmethod
    def fused(cls, owner: Ints, parts: Intervals, n: int) -> Self:
        """A chain for each of `n` owners: the union of its parts, which may come in any order.

        >>> Chains.fused(np.array([0, 1, 0, 0]), Intervals.of([(20, 25), (3, 6), (0, 5), (5, 9)]), n=2).tolist()
        [[(0, 9), (20, 25)], [(3, 6)]]
        """
        # With each owner in its own part of one axis, a single union serves them all.
        shift, bounds = lay_out(span_by(owner, parts, n))
        start, end = union_in_place(parts.shifted(shift[owner]))
        offsets = np.searchsorted(start, bounds)
        shift_of_segment = np.repeat(shift, np.diff(offsets))
        start -= shift_of_segment
        end -= shift_of_segment
        return cls(offsets, Intervals(start, end))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def counts(self) -> Ints:
        """For each chain, how many segments it has."""
        return np.diff(self.offsets)

    @cached_property
    def owner(self) -> Ints:
        """For each segment, the index of its chain."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def spans(self) -> Intervals:
        """For each chain, from its first to its last base. An empty chain's span means nothing."""
        if not len(self.segments.start):
            zeros = np.zeros(len(self), dtype=np.int64)
            return Intervals(zeros, zeros)
        # An empty chain at the very end points one past the segments, so the index is clipped.
        start = self.segments.start.take(self.offsets[:-1], mode="clip")
        return Intervals(start, self.segments.end[self.offsets[1:] - 1])

    @cached_property
    def n_bases(self) -> Ints:
        """For each chain, the sum of its segments' lengths."""
        return self.total(self.segments.lengths)

    @property
    def bases_before(self) -> Ints:
        """For each segment, how many bases its chain has before it.

        >>> Chains.of([(0, 10), (20, 25)], [(5, 8)]).bases_before.tolist()
        [0, 10, 0]
        """
        running_total = offsets_of(self.segments.lengths)
        return running_total[:-1] - np.repeat(running_total[self.offsets[:-1]], self.counts)

    @cached_property
    def before_gap(self) -> Ints:
        """For each gap, the index of the segment before it."""
        return np.flatnonzero(self.owner[1:] == self.owner[:-1])

    @property
    def gaps(self) -> Intervals:
        """What lies between each two consecutive segments of a chain."""
        return Intervals(self.segments.end[self.before_gap], self.segments.start[self.before_gap + 1])

    @property
    def last_indices(self) -> Ints:
        """For each chain that is not empty, the index of its last segment."""
        return self.offsets[1:][self.counts > 0] - 1

    @property
    def last_segments(self) -> Intervals:
        """For each chain that is not empty, its last segment."""
        return self.segments.take(self.last_indices)

    def total(self, per_segment: Ints | Mask) -> Ints:
        """For each chain, the sum of its segments' values.

        >>> Chains.of([(0, 10), (20, 25)], [], [(5, 8)]).total(np.array([1, 2, 4])).tolist()
        [3, 0, 4]
        """
        running_total = offsets_of(per_segment)
        return np.diff(running_total[self.offsets])

    def take(self, which: Ints) -> "Chains":
        """The chains at these indices. `NO_INDEX` gives an empty one.

        >>> Chains.of([(0, 10)], [(5, 8)]).take(np.array([1, -1, 0])).tolist()
        [[(5, 8)], [], [(0, 10)]]
        """
        first = self.offsets[which]
        counts = np.where(which == NO_INDEX, 0, self.offsets[which + 1] - first)
        segments = joined_ranges(first, counts)
        return Chains(offsets_of(counts), self.segments.take(segments))

    def between(self, low: int, high: int) -> "Chains":
        """As `take`, for the indices from `low` up to `high`. Nothing is copied.

        >>> Chains.of([(0, 10)], [(5, 8)], []).between(1, 3).tolist()
        [[(5, 8)], []]
        """
        offsets = self.offsets[low : high + 1]
        return Chains(offsets - offsets[0], self.segments.take(slice(offsets[0], offsets[-1])))

    def united_with(self, other: "Chains") -> "Chains":
        """Each chain with the bases of the other's chain at the same index added.

        >>> Chains.of([(0, 10)], []).united_with(Chains.of([(8, 13)], [(4, 6)])).tolist()
        [[(0, 13)], [(4, 6)]]
        """
        owner = np.concatenate([self.owner, other.owner])
        return Chains.fused(owner, joined_intervals(self.segments, other.segments), len(self))

    def cut_at(self, n_bases: Ints) -> tuple["Chains", "Chains"]:
        """The first so many bases of each chain, and the rest.

        >>> [part.tolist() for part in Chains.of([(0, 10), (20, 25)]).cut_at(np.array([8]))]
        [[[(0, 8)]], [[(8, 10), (20, 25)]]]
        """
        start, end = self.segments
        cut = np.clip(start + n_bases[self.owner] - self.bases_before, start, end)
        return self._with_segments(Intervals(start, cut)), self._with_segments(Intervals(cut, end))

    def _with_segments(self, segments: Intervals) -> "Chains":
        """With these in place of its own, less the empty ones."""
        has_bases = segments.lengths > 0
        return Chains(offsets_of(self.total(has_bases)), segments.take(has_bases))

    def without_empty(self) -> "Chains":
        """The chains that have segments. Each segment keeps its index."""
        return Chains(np.append(0, self.last_indices + 1), self.segments)

    def shifted(self, by: Ints) -> "Chains":
        """Each chain moved by its own distance.

        >>> Chains.of([(0, 10), (20, 25)], [(5, 8)]).shifted(np.array([100, 0])).tolist()
        [[(100, 110), (120, 125)], [(5, 8)]]
        """
        return Chains(self.offsets, self.segments.shifted(np.repeat(by, self.counts)))


def joined_chains(*parts: Chains) -> Chains:
    """One list of chains after another.

    >>> joined_chains(Chains.of([(0, 5)], []), Chains.of([(2, 3)])).tolist()
    [[(0, 5)], [], [(2, 3)]]
    """
    counts = np.concatenate([part.counts for part in parts])
    return Chains(offsets_of(counts), joined_intervals(*(part.segments for part in parts)))


class ChainOverlaps(NamedTuple):
    """Chains of `a` and of `b` that share a base, and the overlaps of their segments."""

    a: Ints
    b: Ints
    """With `a`, one entry for each two chains. They are sorted by `a` and then by `b`."""
    a_segment: Ints
    b_segment: Ints
    length: Ints
    row: Ints
    """With the three above, one entry for each two segments that overlap. `row` is an index into `a` and `b`."""

    def total(self, per_overlap: Ints | Mask) -> Ints:
        """For each two chains, the sum of their overlaps' values."""
        # The sums are floats, which are exact far beyond the length of any chain.
        return np.bincount(self.row, per_overlap, len(self.a)).astype(np.int64)


def chain_overlaps(a: Chains, b: Chains) -> Iterator[ChainOverlaps]:
    """In batches. All rows with one chain of `a` are in the same batch. It is quickest if `a` runs along the axis.

    >>> (found,) = chain_overlaps(Chains.of([(0, 10), (20, 30)]), Chains.of([(12, 18)], [(5, 22)]))
    >>> found.a.tolist(), found.b.tolist()
    ([0], [1])
    >>> found.a_segment.tolist(), found.b_segment.tolist(), found.length.tolist()
    ([0, 1], [1, 1], [5, 2])
    """
    return _overlaps_of_batch(a, b, low=0, high=len(a), near=np.arange(len(b)))


def _overlaps_of_batch(a: Chains, b: Chains, low: int, high: int, near: Ints) -> Iterator[ChainOverlaps]:
    """Of the chains of `a` from `low` up to `high` with those of `b` in `near`. A batch that is too large is halved."""
    batch = a.between(low, high)
    # Searching all of `b` for each batch would take quadratic time.
    near = _within_reach(b, near, batch.segments)
    is_single = len(batch) <= 1
    n_near_segments = b.counts[near]
    most_segments = max(_SEGMENTS_AT_ONCE, int(n_near_segments.sum()) // _MOST_NEAR_PER_SEGMENT)
    if is_single or len(batch.segments.start) <= most_segments:
        near_segments = joined_ranges(b.offsets[near], n_near_segments)
        search = OverlapSearch(batch.segments, b.segments.take(near_segments))
        if is_single or search.n_overlaps <= _OVERLAPS_AT_ONCE:
            i, j, length = search.pairs()
            in_batch, in_near, row = _chains_of_overlaps(batch, i, n_near_segments, j)
            yield ChainOverlaps(low + in_batch, near[in_near], a.offsets[low] + i, near_segments[j], length, row)
            return
    middle = (low + high) // 2
    yield from _overlaps_of_batch(a, b, low, middle, near)
    yield from _overlaps_of_batch(a, b, middle, high, near)


def _chains_of_overlaps(a: Chains, a_segment: Ints, b_counts: Ints, b_segment: Ints) -> tuple[Ints, Ints, Ints]:
    """The fields `a`, `b` and `row` of `ChainOverlaps`. `b_counts` says how many segments each chain of `b` has."""
    # Two chains are a cell in a table with a row for each of `a` and a column for each of `b`.
    n_columns = len(b_counts)
    column_of_segment = np.repeat(np.arange(n_columns), b_counts)
    cell = a.owner[a_segment] * n_columns + column_of_segment[b_segment]
    cells, row = _distinct_cells(cell, len(a) * n_columns)
    a_chain, b_chain = np.divmod(cells, n_columns)
    return a_chain, b_chain, row


def shared_bases(a: Chains, b: Chains) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Every `i` and `j` such that chains `a[i]` and `b[j]` share a base, and how many, batched as `chain_overlaps`.

    >>> a, b = Chains.of([(0, 10), (20, 30)]), Chains.of([(12, 18)], [(5, 22)])
    >>> for i, j, shared in shared_bases(a, b):
    ...     print(i, j, shared)
    [0] [1] [7]
    """
    for found in chain_overlaps(a, b):
        yield found.a, found.b, found.total(found.length)


def _distinct_cells(cell: Ints, n_cells: int) -> tuple[Ints, Ints]:
    """The distinct cells, sorted, and each entry's place among them."""
    if n_cells <= len(cell):
        # The whole table is no larger than the list. Filling it is many times as fast as sorting a million overlaps.
        is_filled = mask_at(cell, n_cells)
        return np.flatnonzero(is_filled), offsets_of(is_filled)[cell]
    place = dense_ranks(cell)
    distinct = np.empty(count_owners(place), dtype=np.int64)
    distinct[place] = cell
    return distinct, place


def _within_reach(chains: Chains, which: Ints, segments: Intervals) -> Ints:
    """Those of these chains whose span overlaps the span of all the segments."""
    if not len(segments.start):
        return which[:0]
    spans = chains.spans.take(which)
    return which.compress((spans.start < segments.end.max()) & (spans.end > segments.start.min()))
