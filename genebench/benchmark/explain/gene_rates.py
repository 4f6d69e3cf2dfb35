"""Gene F1, precision and recall: their intervals, and tests of their differences, over blocks of genes.

A standard error comes from leaving out one block at a time (the jackknife). That is rough where few blocks
differ, so a difference must also stand out among those that arise when two predictions trade blocks at random.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.explain.blocks import Blocks
from genebench.benchmark.explain.chance import ALPHA, ROUNDING, errors_in_margin, guarded_t_test, lowest_p
from genebench.benchmark.explain.proportions import wilson_interval
from genebench.benchmark.explain.table_rows import ComparisonRow
from genebench.benchmark.kernels.arrays import Floats, Mask
from genebench.options import SIDES, RateName

_F1_FIRST: tuple[RateName, ...] = ("f1", "precision", "recall")
INTERVAL_MEASURES: dict[RateName, str] = {rate: f"gene_{rate}_by_block" for rate in _F1_FIRST}
DIFFERENCE_MEASURES: dict[RateName, str] = {rate: f"gene_{rate}_difference" for rate in _F1_FIRST}

# A table of counts has a column for each block. Its rows are the reference genes, those of them that are right,
# and the same two for the predicted genes. A rate depends on these rows.
_ROWS_OF: dict[RateName, slice] = {
    "f1": slice(0, 4),
    "precision": slice(2, 4),
    "recall": slice(0, 2),
}

_SEED = 1
# All ways to trade this many blocks are tried. Any further blocks are traded at random.
_TRADED_IN_ALL_WAYS = 11


class _Estimate(NamedTuple):
    """One rate of one prediction. What is undefined is NaN."""

    counts: Floats
    value: float
    without_each_block: Floats


def interval_rows(name: str, genes: pl.DataFrame) -> Iterator[ComparisonRow]:
    """From the genes of both sides of one prediction, so that no other prediction can move its intervals."""
    reference = genes.filter(side="reference")
    if reference.is_empty():
        yield from (ComparisonRow(measure, name) for measure in INTERVAL_MEASURES.values())
        return
    counts = _counts(genes, Blocks(reference))
    for rate, measure in INTERVAL_MEASURES.items():
        yield _with_interval(ComparisonRow(measure, name), rate, _estimate(rate, counts))


def difference_rows(genes_of: Mapping[str, pl.DataFrame]) -> Iterator[list[ComparisonRow]]:
    """For each rate, a row for each two predictions."""
    if len(genes_of) < 2:
        return
    reference = pl.concat(genes.filter(side="reference") for genes in genes_of.values())
    if reference.is_empty():
        return
    # A reference gene may have gained its stop codon for one prediction only.
    spans = reference.group_by("gene_number", "sequence").agg(pl.col("start").min(), pl.col("end").max())
    blocks = Blocks(spans)
    counts = {name: _counts(genes, blocks) for name, genes in genes_of.items()}
    trades = _trades(blocks.n)
    for rate, measure in DIFFERENCE_MEASURES.items():
        estimates = {name: _estimate(rate, own) for name, own in counts.items()}
        yield [
            _with_test(ComparisonRow(measure, a, b), rate, estimates[a], estimates[b], trades)
            for a, b in combinations(estimates, 2)
        ]


def _counts(genes: pl.DataFrame, blocks: Blocks) -> Floats:
    block, right = blocks.of(genes), genes["right"].to_numpy()
    rows = []
    for side in SIDES:
        on_side = (genes["side"] == side).to_numpy()
        rows.append(np.bincount(block[on_side], minlength=blocks.n))
        rows.append(np.bincount(block[on_side & right], minlength=blocks.n))
    return np.array(rows, dtype=float)


def _rate(rate: RateName, totals: Floats) -> Floats:
    """The rate for each column of counts."""
    n_reference, right_reference, n_predicted, right_predicted = totals
    with np.errstate(invalid="ignore"):
        if rate == "recall":
            return np.asarray(right_reference / n_reference)
        if rate == "precision":
            return np.asarray(right_predicted / n_predicted)
    # The harmonic mean, multiplied out so that it is 0 where nothing is right.
    divisor = right_reference * n_predicted + right_predicted * n_reference
    return np.asarray(2 * right_reference * right_predicted / np.maximum(divisor, 1))


def _estimate(rate: RateName, counts: Floats) -> _Estimate:
    totals = counts.sum(axis=1, keepdims=True)
    return _Estimate(counts, _rate(rate, totals).item(), _rate(rate, totals - counts))


def _standard_error(without_each_block: Floats) -> float:
    return math.sqrt((len(without_each_block) - 1) * without_each_block.var())


def _with_interval(row: ComparisonRow, rate: RateName, estimate: _Estimate) -> ComparisonRow:
    """Wilson's interval, for as many independent genes as would give the same standard error."""
    n_blocks, value = estimate.counts.shape[1], estimate.value
    if math.isnan(value):
        return row
    row = row._replace(n=n_blocks, value_a=value)
    error = _standard_error(estimate.without_each_block)
    if n_blocks < 2 or math.isnan(error):
        return row

    # Blocks that happen to agree must not count for more genes than there are. For F1, that is both sides' mean.
    genes_by_side = estimate.counts[_ROWS_OF[rate]][::2].sum(axis=1)
    n = float(genes_by_side.mean())
    if error > ROUNDING:
        n = min(n, value * (1 - value) / error**2)
    low, high = wilson_interval(value, n, errors_in_margin(n_blocks))
    return row._replace(ci_low=low, ci_high=high)


def _with_test(row: ComparisonRow, rate: RateName, a: _Estimate, b: _Estimate, trades: Floats) -> ComparisonRow:
    difference = a.value - b.value
    if math.isnan(difference):
        return row
    n_blocks = a.counts.shape[1]
    row = row._replace(n=n_blocks, value_a=a.value, value_b=b.value, difference=difference)

    differs = (a.counts != b.counts)[_ROWS_OF[rate]].any(axis=0)
    n_differing = int(differs.sum())
    p_of_trades = _trade_test(rate, a, b, differs, trades)
    error = _standard_error(a.without_each_block - b.without_each_block)
    if math.isnan(error) or error <= ROUNDING:
        return row._replace(p_value=max(lowest_p(n_differing), p_of_trades))

    p_of_spread, low, high = guarded_t_test(difference, error, n_blocks, n_differing=n_differing, limit=1.0)
    p_value = max(p_of_spread, p_of_trades)
    if p_value >= ALPHA and low is not None and high is not None:
        # The trades may have raised p, and the interval must not claim more than p does.
        low, high = min(low, 0.0), max(high, 0.0)
    return row._replace(ci_low=low, ci_high=high, p_value=p_value)


def _trades(n_blocks: int) -> Floats:
    """A row for each block and a column for each way to trade, with 1 where the two predictions trade that block."""
    ways = np.arange(2**_TRADED_IN_ALL_WAYS)
    trades = np.random.default_rng(_SEED).integers(2, size=(n_blocks, len(ways)))
    for block in range(min(n_blocks, _TRADED_IN_ALL_WAYS)):
        trades[block] = (ways >> block) & 1
    return trades.astype(float)


def _trade_test(rate: RateName, a: _Estimate, b: _Estimate, differs: Mask, trades: Floats) -> float:
    """The share of trades that leave the two at least as far apart as they are: a paired permutation test."""
    gains = (b.counts - a.counts)[:, differs]
    gained_by_a = gains @ trades[: gains.shape[1]]
    traded_a = _rate(rate, a.counts.sum(axis=1, keepdims=True) + gained_by_a)
    traded_b = _rate(rate, b.counts.sum(axis=1, keepdims=True) - gained_by_a)
    # A trade that leaves one without genes gives NaN, and so counts against the difference.
    is_closer = np.abs(traded_a - traded_b) < abs(a.value - b.value) - ROUNDING
    return 1 - float(is_closer.mean())
