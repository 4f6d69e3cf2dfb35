"""Pair units that repeat each other's chains, without listing a candidate for every two copies.

If 6,000 genes a side have the same chain, there are 36 million candidates with one score. Here they
are one candidate between two distinct chains, which hand out their copies, earliest first.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from genebench.benchmark.kernels.arrays import BEYOND, Array, Floats, Ints, batches, run_starts
from genebench.benchmark.kernels.keys import dense_ranks, distinct_values
from genebench.benchmark.kernels.owners import first_of_each

_CANDIDATES_PER_BLOCK = 1024
# Later than any transcript, so that `min` prefers a copy that is free.
_NONE_FREE = BEYOND


class Copies:
    """Some transcripts of one side, by their place in a list that has the earlier first.

    The first copy of each chain is its *original*, and stands for it in candidates.
    """

    def __init__(self, chain: Ints, unit: Ints) -> None:
        chain = dense_ranks(chain)
        original_of = first_of_each(chain)[chain]
        self.originals = distinct_values(original_of)
        """The places of the originals, in order."""
        self.first_free = np.arange(len(chain))
        """At each original, the earliest copy whose unit is in no pair yet."""
        self._unit: list[int] = unit.tolist()
        self._taken_units: set[int] = set()
        self._waiting: dict[int, deque[int]] = defaultdict(deque)
        self._originals_in_unit: dict[int, list[int]] = defaultdict(list)
        for copy, original in enumerate(original_of.tolist()):
            self._waiting[original].append(copy)
            self._originals_in_unit[self._unit[copy]].append(original)

    def take(self, copy: int) -> None:
        """Put a copy in a pair, which uses up all the transcripts of its unit."""
        unit = self._unit[copy]
        self._taken_units.add(unit)
        for original in self._originals_in_unit[unit]:
            waiting = self._waiting[original]
            while waiting and self._unit[waiting[0]] in self._taken_units:
                waiting.popleft()
            self.first_free[original] = waiting[0] if waiting else _NONE_FREE


def match_copies(ref: Copies, pred: Copies, r: Ints, p: Ints, score: Floats) -> tuple[Ints, Ints]:
    """Take candidates best first; ties go to the earlier reference copy, then the earlier predicted one.

    The candidates are between originals, and come sorted by `r`. Returns the copies that are paired.
    """
    best_first = np.argsort(-score, kind="stable")
    # Candidates that tie must be weighed together, so blocks are cut only where the score changes.
    tie_starts = _run_bounds(score[best_first])
    tie_sizes = np.diff(tie_starts)
    paired: list[tuple[int, int]] = []
    for low, high in batches(tie_sizes, _CANDIDATES_PER_BLOCK):
        block = best_first[tie_starts[low] : tie_starts[high]]
        # In a deep locus most candidates find a chain used up. Dropping them here, before the loop in Python,
        # is 3 times as fast for a million candidates.
        ref_is_free = ref.first_free[r[block]] != _NONE_FREE
        pred_is_free = pred.first_free[p[block]] != _NONE_FREE
        block = block[ref_is_free & pred_is_free]
        paired += _match_block(ref, pred, r[block], p[block], score[block])
    ref_copies, pred_copies = np.array(paired, dtype=np.int64).reshape(-1, 2).T
    return ref_copies, pred_copies


def _run_bounds(*columns: Array) -> Ints:
    """Where each run of equal rows starts, and then the number of rows."""
    return np.append(np.flatnonzero(run_starts(*columns)), len(columns[0]))


def _match_block(ref: Copies, pred: Copies, r: Ints, p: Ints, score: Floats) -> Iterator[tuple[int, int]]:
    # The queue has an entry for each score of each reference chain. Its partners at that score are p[low:high].
    bounds = _run_bounds(score, r)
    lows, highs = bounds[:-1], bounds[1:]
    # The heap gives the least entry first: the highest score, and then the earliest reference copy.
    priorities, copies = -score[lows], ref.first_free[r[lows]]
    queue = list(zip(priorities.tolist(), copies.tolist(), lows.tolist(), highs.tolist(), strict=True))
    heapq.heapify(queue)
    while queue:
        priority, queued_copy, low, high = heapq.heappop(queue)
        copy = int(ref.first_free[r[low]])
        if copy == _NONE_FREE:
            continue
        # If the queued copy has been taken meanwhile, the next one must wait for its own turn.
        if copy == queued_copy:
            partner = int(pred.first_free[p[low:high]].min())
            if partner == _NONE_FREE:
                continue
            ref.take(copy)
            pred.take(partner)
            yield copy, partner
        heapq.heappush(queue, (priority, copy, low, high))
