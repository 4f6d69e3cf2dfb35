"""Is the difference between two predictions real?

The tests here treat the reference genes as a random sample, and compare two predictions gene by gene.
Those of `gene_rates` go by blocks of genes, and take in the predicted ones.
"""

import math
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import special

from genebench.benchmark.explain.chance import ALPHA, ROUNDING, guarded_t_test, sign_test
from genebench.benchmark.explain.gene_rates import difference_rows, interval_rows
from genebench.benchmark.explain.paired_proportions import melded_interval
from genebench.benchmark.explain.proportions import wilson_interval
from genebench.benchmark.explain.stored_transcripts import by_prediction
from genebench.benchmark.explain.table_rows import ComparisonRow
from genebench.benchmark.kernels.arrays import Floats, Ints, Mask
from genebench.benchmark.metrics.summaries import ratio_residuals
from genebench.benchmark.results import AccuracyTable, Results
from genebench.benchmark.settings import input_kind
from genebench.options import BenchmarkScope, Level

_LEVELS_WITH_INTERVALS: tuple[Level, ...] = ("gene", "transcript")


class _Genes(NamedTuple):
    """One prediction's columns of `gene_table`. Every prediction has an entry for every gene number."""

    is_scored: Mask
    right: Mask
    length_emd: Floats
    """NaN for a gene without a partner."""
    shared: Ints
    drifted: Ints


# Fills in a row that names two predictions, from their genes.
_Test = Callable[[ComparisonRow, _Genes, _Genes], ComparisonRow]


def comparison_rows(document: Results, genes: pl.DataFrame | None) -> list[ComparisonRow]:
    """Each prediction's rates with Wilson intervals, and then each two predictions' differences, A minus B."""
    entries, settings = document["predictions"], document["settings"]
    rows: list[ComparisonRow] = []
    if input_kind(settings) == "annotations":
        for name, entry in entries.items():
            rows += _rates(name, entry["accuracy"])
    if genes is not None:
        tests: dict[str, _Test] = {"genes_right": _mcnemar, "length_emd": _emd_difference}
        if settings["evaluation_scope"] == BenchmarkScope.CDS:
            tests["drift"] = _drift_difference
        rows += _differences(list(entries), genes, tests)
    return rows


def block_rows(names: list[str], genes: pl.DataFrame) -> list[ComparisonRow]:
    """Gene F1, precision and recall of each prediction, and then their differences, from `genes_of_both_sides`."""
    genes_of = by_prediction(
        genes.select("prediction", "side", "gene_number", "sequence", "start", "end", "right"), names
    )
    rows = [row for name, own in genes_of.items() for row in interval_rows(name, own)]
    for differences in difference_rows(genes_of):
        rows += _with_holm(differences)
    return rows


def _differences(names: list[str], genes: pl.DataFrame, tests: dict[str, _Test]) -> Iterator[ComparisonRow]:
    numbers = genes.select("gene_number").unique().sort("gene_number")
    own = {name: _lined_up(table, numbers) for name, table in by_prediction(genes, names).items()}
    for measure, test in tests.items():
        yield from _with_holm([test(ComparisonRow(measure, a, b), own[a], own[b]) for a, b in combinations(names, 2)])


def _lined_up(genes: pl.DataFrame, numbers: pl.DataFrame) -> _Genes:
    """One join for each prediction spares one for each two."""
    table = numbers.join(genes, on="gene_number", how="left", maintain_order="left")
    return _Genes(
        is_scored=table["right"].is_not_null().to_numpy(),
        right=table["right"].fill_null(False).to_numpy(),
        length_emd=table["length_emd"].to_numpy(),
        shared=table["shared"].fill_null(0).to_numpy(),
        drifted=table["drifted"].fill_null(0).to_numpy(),
    )


def _with_holm(rows: list[ComparisonRow]) -> list[ComparisonRow]:
    """Only the rows that have a p count as comparisons."""
    tested = [i for i, row in enumerate(rows) if row.p_value is not None]
    adjusted = holm(np.array([rows[i].p_value for i in tested]))
    p_holm = dict(zip(tested, adjusted.tolist(), strict=True))
    return [row._replace(p_holm=p_holm.get(i)) for i, row in enumerate(rows)]


def holm(p_values: Floats) -> Floats:
    """Of n values, the smallest is multiplied by n, the next by n - 1, and so on. None falls below an earlier one.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    factors = np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * factors)
    return np.minimum(1, adjusted)


def _rates(name: str, accuracy: AccuracyTable) -> Iterator[ComparisonRow]:
    for level in _LEVELS_WITH_INTERVALS:
        scores = accuracy[level]
        recall = ComparisonRow(f"{level}_recall", name, n=scores["n_reference"], value_a=scores["recall"])
        yield _with_wilson_interval(recall, scores["matched_reference"])
        precision = ComparisonRow(f"{level}_precision", name, n=scores["n_predicted"], value_a=scores["precision"])
        yield _with_wilson_interval(precision, scores["matched_predicted"])


def _with_wilson_interval(row: ComparisonRow, n_matched: int) -> ComparisonRow:
    if not row.n:
        return row
    z = float(special.ndtri(1 - ALPHA / 2))
    low, high = wilson_interval(n_matched / row.n, row.n, z)
    return row._replace(ci_low=low, ci_high=high)


def _mcnemar(row: ComparisonRow, genes_a: _Genes, genes_b: _Genes) -> ComparisonRow:
    in_both = genes_a.is_scored & genes_b.is_scored
    a, b = genes_a.right[in_both], genes_b.right[in_both]
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    row = row._replace(
        n=len(a),
        right_in_both=int((a & b).sum()),
        right_in_a_only=only_a,
        right_in_b_only=only_b,
        right_in_neither=int((~a & ~b).sum()),
    )
    if not row.n:
        return row
    low, high = melded_interval(only_a, only_b, row.n, ALPHA)
    return row._replace(
        value_a=float(a.mean()),
        value_b=float(b.mean()),
        difference=float(a.mean() - b.mean()),
        ci_low=low,
        ci_high=high,
        p_value=sign_test(only_a, only_b),
    )


def _emd_difference(row: ComparisonRow, a: _Genes, b: _Genes) -> ComparisonRow:
    paired = ~np.isnan(a.length_emd) & ~np.isnan(b.length_emd)
    ones = np.ones(paired.sum(), dtype=np.int64)
    return _difference(row, a.length_emd[paired], ones, b.length_emd[paired], ones, limit=math.inf)


def _drift_difference(row: ComparisonRow, a: _Genes, b: _Genes) -> ComparisonRow:
    scored = (a.shared > 0) & (b.shared > 0)
    return _difference(row, a.drifted[scored], a.shared[scored], b.drifted[scored], b.shared[scored], limit=1.0)


def _difference(
    row: ComparisonRow, part_a: Ints | Floats, whole_a: Ints, part_b: Ints | Floats, whole_b: Ints, *, limit: float
) -> ComparisonRow:
    """The difference of two pooled ratios over the same genes, which can be at most `limit` either way.

    With wholes of 1, this is the paired t-test.
    """
    n = len(part_a)
    if not n:
        return row
    a, b = float(part_a.sum() / whole_a.sum()), float(part_b.sum() / whole_b.sum())
    difference = a - b
    row = row._replace(n=n, value_a=a, value_b=b, difference=difference)
    if n == 1:
        return row

    own_a, own_b = part_a / whole_a, part_b / whole_b
    differs = ~np.isclose(own_a, own_b, rtol=ROUNDING, atol=0)
    higher_in_a = int((differs & (own_a > own_b)).sum())
    higher_in_b = int((differs & (own_a < own_b)).sum())
    # The delta method: the standard error follows from how hard each gene pulls on the difference.
    pulls = ratio_residuals(part_a, whole_a) - ratio_residuals(part_b, whole_b)
    error = math.sqrt(n / (n - 1) * (pulls**2).sum())
    if error <= ROUNDING * max(a, b):
        # With no spread there is nothing to judge the size of the difference by, and only its sign is left.
        return row._replace(p_value=sign_test(higher_in_a, higher_in_b))

    p_value, low, high = guarded_t_test(difference, error, n, n_differing=higher_in_a + higher_in_b, limit=limit)
    return row._replace(ci_low=low, ci_high=high, p_value=p_value)
