"""Rebuild the pairs of a finished run from its table of transcripts, with each stretch in them."""

from typing import NamedTuple

import polars as pl

from genebench.benchmark import metrics
from genebench.benchmark.explain.stored_transcripts import by_prediction, chains_of
from genebench.benchmark.explain.stretch_kinds import BY_DRIFT
from genebench.benchmark.explain.stretches import find_stretches
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.owners import sum_by
from genebench.benchmark.metrics.phase_drift import SHIFTS
from genebench.options import BenchmarkScope, EvalMetrics, SideName

_COLUMNS = ["pair", "side", "sequence", "strand", "gene", "gene_number", "segment_starts", "segment_ends"]


class Review(NamedTuple):
    pairs: pl.DataFrame
    """A row per pair of every prediction, with each side's gene, the bases at each drift and the length EMD."""
    stretches: pl.DataFrame
    """By `row` of `pairs`, 5' to 3': `start` and `end` (0-based, half-open, on the genome) and `kind`."""


def review(transcripts: pl.DataFrame, names: list[str], scope: BenchmarkScope) -> Review:
    """`transcripts` are judged ones. In the review, a `prediction` is its index in `names`."""
    pairs, stretches = [], []
    n_rows = 0
    for number, rows in enumerate(by_prediction(transcripts, names).values()):
        in_pairs = rows.select(_COLUMNS).filter(pl.col("pair").is_not_null())
        part = _review_one(in_pairs, scope)
        pairs.append(part.pairs.with_columns(prediction=pl.lit(number, pl.Int64)))
        stretches.append(part.stretches.with_columns(pl.col("row") + n_rows))
        n_rows += len(part.pairs)
    return Review(pl.concat(pairs).with_row_index("row"), pl.concat(stretches))


def _review_one(transcripts: pl.DataFrame, scope: BenchmarkScope) -> Review:
    pairs = transcripts.unique("pair", keep="first").sort("pair").select("pair", "sequence", "strand")
    pairs, reference = _with_side(pairs, transcripts, "reference")
    pairs, predicted = _with_side(pairs, transcripts, "predicted")
    found = find_stretches(reference, predicted, (pairs["strand"] == "-").to_numpy(), scope)

    bases_at_drift = {
        name: sum_by(found.pair, found.on_genome.lengths * (found.kind == kind), len(pairs))
        for name, kind in zip(SHIFTS, BY_DRIFT, strict=True)
    }
    length_emd = metrics.measure(found.structure, [EvalMetrics.DIAGNOSTIC_DEPTH])["length_emd"]
    pairs = pairs.with_columns(length_emd=pl.Series(length_emd, nan_to_null=True), **bases_at_drift)
    stretches = {"row": found.pair, "start": found.on_genome.start, "end": found.on_genome.end, "kind": found.kind}
    return Review(pairs.drop("pair"), pl.DataFrame(stretches))


def _with_side(pairs: pl.DataFrame, transcripts: pl.DataFrame, side: SideName) -> tuple[pl.DataFrame, Chains]:
    """The pairs with one side's columns added, and that side's chain in each pair, which may be empty."""
    own = transcripts.filter(pl.col("side") == side)
    described = pl.col("gene", "gene_number")
    columns = own.with_row_index("index").select("pair", "index", described.name.prefix(f"{side}_"))
    pairs = pairs.join(columns, on="pair", how="left", maintain_order="left")
    index = pairs["index"].cast(pl.Int64).fill_null(-1).to_numpy()
    return pairs.drop("index"), chains_of(own).take(index)
