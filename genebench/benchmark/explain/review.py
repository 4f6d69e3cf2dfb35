"""Rebuild the pairs of a finished run from its table of transcripts, with the stretches that drift in them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark import metrics
from genebench.benchmark.explain.stored_transcripts import by_prediction, chains_of, rows_in_pairs
from genebench.benchmark.explain.stretch_kinds import BY_DRIFT, DRIFTING
from genebench.benchmark.explain.stretches import find_stretches
from genebench.benchmark.kernels.arrays import NO_INDEX, Ints
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.owners import sum_by
from genebench.benchmark.metrics.phase_drift import SHIFTS
from genebench.options import BenchmarkScope, EvalMetrics


class Drifts(NamedTuple):
    """The stretches that drift in one prediction's pairs."""

    reference_row: Ints
    """The pair's reference transcript, as an index among that prediction's rows."""
    on_genome: Intervals
    kind: Ints


class Review(NamedTuple):
    pairs: pl.DataFrame
    """A row per pair with a reference gene: `prediction`, `gene_number`, the bases at each drift and the length EMD."""
    drifts: dict[str, Drifts]


def review(transcripts: pl.DataFrame, names: list[str], scope: BenchmarkScope) -> Review:
    pairs, drifts = [], {}
    for name, rows in by_prediction(transcripts, names).items():
        own_pairs, drifts[name] = _review_one(rows, scope)
        pairs.append(own_pairs)
    return Review(pl.concat(pairs), drifts)


def _review_one(transcripts: pl.DataFrame, scope: BenchmarkScope) -> tuple[pl.DataFrame, Drifts]:
    rows = rows_in_pairs(transcripts)
    # A pair without a reference transcript counts for no reference gene, and cannot drift.
    has_reference = rows["reference"] != NO_INDEX
    reference_row, predicted_row = rows["reference"][has_reference], rows["predicted"][has_reference]
    chains = chains_of(transcripts)
    minus = (transcripts["strand"] == "-").to_numpy()
    found = find_stretches(chains.take(reference_row), chains.take(predicted_row), minus[reference_row], scope)

    pairs = transcripts.select("prediction", "gene_number")[reference_row]
    bases_at_drift = {
        name: sum_by(found.pair, found.on_genome.lengths * (found.kind == kind), len(pairs))
        for name, kind in zip(SHIFTS, BY_DRIFT, strict=True)
    }
    length_emd = metrics.measure(found.structure, [EvalMetrics.DIAGNOSTIC_DEPTH])["length_emd"]
    pairs = pairs.with_columns(length_emd=pl.Series(length_emd, nan_to_null=True), **bases_at_drift)
    drifting = np.flatnonzero(np.isin(found.kind, list(DRIFTING)))
    return pairs, Drifts(reference_row[found.pair[drifting]], found.on_genome.take(drifting), found.kind[drifting])
