"""An interval for one proportion, and a test for two. `scipy.stats` has both, but takes half a second to import."""

import math

import numpy as np
from scipy import special

from genebench.benchmark.kernels.arrays import Floats, Ints

# Tables whose probabilities differ by less than this share are equally likely, as in R's `fisher.test`.
_TIED = 1e-7


def wilson_interval(share: float, n: float, z: float) -> tuple[float, float]:
    """For a share of `n` independent units, reaching `z` standard errors to either side.

    >>> [round(limit, 3) for limit in wilson_interval(0.8, n=10, z=1.96)]
    [0.49, 0.943]
    """
    centre = (n * share + z**2 / 2) / (n + z**2)
    margin = z * math.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    # At the extremes, rounding could leave the share just outside its own interval.
    low = centre - margin if share > 0 else 0.0
    high = centre + margin if share < 1 else 1.0
    return low, high


def fisher_test(hits_a: int, n_a: int, hits_b: int, n_b: int) -> float:
    """The two-sided exact p: how likely it is that the hits fall to A and B in a way that is no likelier than this.

    >>> round(fisher_test(0, 3, 3, 3), 6)
    0.1
    """
    n_hits = hits_a + hits_b
    in_a = np.arange(max(0, n_hits - n_b), min(n_hits, n_a) + 1)
    log_ways = _log_choose(n_a, in_a) + _log_choose(n_b, n_hits - in_a)
    probability = special.softmax(log_ways)
    observed = probability[in_a == hits_a].item()
    return float(probability[probability <= observed * (1 + _TIED)].sum())


def _log_choose(n: int, k: Ints) -> Floats:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
