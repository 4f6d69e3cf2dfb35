"""Recognise equal intervals and chains by 64-bit hashes."""

import numpy as np
import numpy.typing as npt

from genebench.benchmark.kernels.arrays import Ints
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.keys import dense_ranks
from genebench.benchmark.kernels.owners import first_copies

# The constants of SplitMix64.
_INCREMENT = 0x9E3779B97F4A7C15
_SHIFTS_AND_FACTORS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
_LAST_SHIFT = 31


def interval_hashes(intervals: Intervals) -> Ints:
    """A 64-bit hash of each interval. The sum of a chain's hashes, which may overflow, is a hash of the chain.

    >>> first, second, third = interval_hashes(Intervals.of([(0, 10), (0, 11), (0, 10)])).tolist()
    >>> first == second, first == third
    (False, True)
    """
    mixed = _scrambled(intervals.start.astype(np.uint64))
    mixed += intervals.end.view(np.uint64)
    return _scrambled(mixed).view(np.int64)


def distinct_chains(chains: Chains) -> tuple[Ints, Ints]:
    """The index of each distinct chain's first copy, in order, and each chain's place among those.

    >>> first, place = distinct_chains(Chains.of([(5, 9)], [(5, 9)], [(0, 3)]))
    >>> first.tolist(), place.tolist()
    ([0, 2], [0, 0, 1])
    """
    chain_hashes = chains.total(interval_hashes(chains.segments))
    return first_copies(dense_ranks(chain_hashes))


def _scrambled(values: npt.NDArray[np.uint64]) -> npt.NDArray[np.uint64]:
    """Mix the bits in place, so that values that are close come out unrelated."""
    values += np.uint64(_INCREMENT)
    for shift, factor in _SHIFTS_AND_FACTORS:
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    values ^= values >> np.uint64(_LAST_SHIFT)
    return values
