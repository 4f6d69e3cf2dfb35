"""How each prediction fared on kinds of genes: by exon count, length, sequence, relation and a user's regions."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from genebench.benchmark.explain.in_regions import mostly_inside
from genebench.benchmark.explain.table_rows import (
    EXON_COUNT,
    INSIDE,
    LENGTH,
    OUTSIDE,
    REGIONS_PREFIX,
    RELATION,
    SEQUENCE,
    PrecisionRow,
    StratumRow,
)
from genebench.benchmark.kernels.arrays import Ints
from genebench.benchmark.prepare.selection import Regions
from genebench.options import RELATIONS

# The lowest value of each stratum.
_EXON_COUNTS = (1, 2, 3, 5, 9, 17)
_LENGTHS = (1, 300, 600, 1200, 2400, 4800)

_STRATUM = ["prediction", "by", "stratum"]


def strata_of_genes(genes: pl.DataFrame, regions: Mapping[str, Regions], on_a_genome: bool) -> pl.DataFrame:
    """A row for each gene of `genes_of_both_sides` and each stratum that it is in, in the order of the strata.

    The columns are `gene_index`, `by` and `stratum`.
    """
    return pl.concat(
        table.sort("order", maintain_order=True).select("gene_index", by=pl.lit(by), stratum="stratum")
        for by, table in _divisions(genes, regions, on_a_genome)
    )


def _divisions(
    genes: pl.DataFrame, regions: Mapping[str, Regions], on_a_genome: bool
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each way to divide the genes, with the name of each gene's `stratum`, and that stratum's `order`."""
    keys = genes.select("gene_index", "side")

    def divided(names: list[str], order: Ints) -> pl.DataFrame:
        return keys.with_columns(stratum=pl.Series(names).gather(order), order=pl.Series(order))

    for by, column, lows in ((EXON_COUNT, "exons", _EXON_COUNTS), (LENGTH, "length", _LENGTHS)):
        yield by, divided(_range_names(lows), np.searchsorted(lows, genes[column].to_numpy(), side="right") - 1)
    if not on_a_genome:
        return
    yield SEQUENCE, keys.with_columns(stratum=genes["sequence"], order=genes["sequence"])
    yield RELATION, divided(list(RELATIONS), genes["relation_number"].to_numpy()).filter(side="predicted")
    for name, own in regions.items():
        is_outside = ~mostly_inside(genes, own)
        yield REGIONS_PREFIX + name, divided([INSIDE, OUTSIDE], is_outside.astype(np.int64))


def _range_names(lows: tuple[int, ...]) -> list[str]:
    """
    >>> _range_names((1, 2, 5))
    ['1', '2-4', '5+']
    """
    closed = [f"{low:,}" if high == low + 1 else f"{low:,}-{high - 1:,}" for low, high in pairwise(lows)]
    return [*closed, f"{lows[-1]:,}+"]


def recall_table(strata: pl.DataFrame, reference_genes: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """A `StratumRow` for each stratum and prediction, from `strata_of_genes` and `gene_table`."""
    totals = _totals(
        strata,
        reference_genes.select("gene_index", "prediction", "right", "shared", "drifted"),
        names,
        n_genes=pl.len(),
        n_right=pl.col("right").sum(),
        n_with_drift=(pl.col("drifted") > 0).sum(),
        shared_bases=pl.col("shared").sum(),
        drifted_bases=pl.col("drifted").sum(),
    )
    shared, drifted = pl.col("shared_bases"), pl.col("drifted_bases")
    rows = totals.with_columns(
        right_share=pl.col("n_right") / pl.col("n_genes"), drift_share=pl.when(shared > 0).then(drifted / shared)
    )
    return rows.select(StratumRow._fields)


def precision_table(strata: pl.DataFrame, genes: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """A `PrecisionRow` for each stratum and prediction, from `strata_of_genes` and `genes_of_both_sides`."""
    totals = _totals(
        strata,
        genes.select("gene_index", "prediction", "side", "right", "outcome").filter(side="predicted"),
        names,
        n_predicted=pl.len(),
        n_right=pl.col("right").sum(),
        n_invented=(pl.col("outcome") == "invented").sum(),
    )
    return totals.with_columns(precision=pl.col("n_right") / pl.col("n_predicted")).select(PrecisionRow._fields)


def _totals(strata: pl.DataFrame, genes: pl.DataFrame, names: list[str], **sums: pl.Expr) -> pl.DataFrame:
    """In the order of the strata, and then of the predictions."""
    members = strata.with_row_index("first_row").join(genes, on="gene_index")
    totals = members.group_by(_STRATUM).agg(pl.col("first_row").min(), **sums)
    stratum_order = pl.col("first_row").min().over("by", "stratum")
    return totals.sort(stratum_order, pl.col("prediction").cast(pl.Enum(names)))
