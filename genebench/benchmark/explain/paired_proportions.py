"""The interval for a difference of paired proportions that goes with the exact McNemar test.

This is the melded interval of Fay and Lumbard (2021), Statistics in Medicine 40:1147. It leaves out 0
just when that test rejects, which score intervals such as Tango's do not. SciPy has neither.

The difference is `discordant * (2 * won - 1)`, where `discordant` is the share of genes that only one
prediction gets right, and `won` is A's share of those. Each of the two has exact (Clopper-Pearson)
limits, which are quantiles of a beta distribution. The limits of the difference are quantiles of the
product.
"""

from functools import cache

import numpy as np
from scipy import special

from genebench.benchmark.kernels.arrays import Floats

# With this many genes on each side the integrand is smooth, and few quantiles will do. That is several times as fast.
_MANY_GENES = 50
_FEW_QUANTILES, _MANY_QUANTILES = 64, 512


@cache
def _quantiles(n: int) -> tuple[Floats, Floats]:
    """A mean over a distribution is taken at these quantiles, which lie closest in the tails, with these weights."""
    nodes, weights = special.roots_legendre(n)
    return (nodes + 1) / 2, weights / 2


def melded_interval(only_a: int, only_b: int, n: int, alpha: float) -> tuple[float, float]:
    """For A's share of `n` genes minus B's, from the genes that only A, and only B, gets right."""
    return _lower_limit(only_a, only_b, n, alpha / 2), -_lower_limit(only_b, only_a, n, alpha / 2)


def _lower_limit(only_a: int, only_b: int, n: int, tail: float) -> float:
    # It is slow to import, and a report on one prediction never gets here.
    from scipy import optimize

    n_discordant = only_a + only_b
    n_concordant = n - n_discordant
    if only_a == 0:
        # The lower limit of `won` is 0, which leaves the upper limit of `discordant`.
        return -float(special.betaincinv(n_discordant + 1, n_concordant, 1 - tail)) if n_concordant else -1.0

    is_smooth = min(only_a, only_b) >= _MANY_GENES
    quantiles, weights = _quantiles(_FEW_QUANTILES if is_smooth else _MANY_QUANTILES)
    # A positive difference is lowest with few discordant genes, and a negative one with many.
    is_positive = special.betainc(only_a, only_b + 1, 0.5) < tail
    if is_positive:
        discordant = special.betaincinv(n_discordant, n_concordant + 1, quantiles)
    elif n_concordant:
        discordant = special.betaincinv(n_discordant + 1, n_concordant, quantiles)
    else:
        discordant = np.ones(len(quantiles))

    def chance_below(difference: float) -> float:
        won = np.clip((1 + difference / discordant) / 2, 0, 1)
        return float(np.sum(weights * special.betainc(only_a, only_b + 1, won)))

    bracket = (0, 1) if is_positive else (-1, 0)
    return float(optimize.brentq(lambda difference: chance_below(difference) - tail, *bracket))
