"""The bases at which two whole annotations disagree, whichever transcripts were paired."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from genebench.benchmark.compare.closeness import reading_frames
from genebench.benchmark.explain.review import Drifts
from genebench.benchmark.explain.stored_transcripts import chains_of, numbers_of, sequences_of
from genebench.benchmark.explain.stretch_kinds import DRIFTING, Stretch
from genebench.benchmark.kernels.arrays import BEYOND, NO_INDEX, Ints
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import (
    Intervals,
    first_overlap,
    joined_intervals,
    lay_out,
    overlap_pairs,
    span_by,
    union,
)
from genebench.benchmark.kernels.owners import count_owners
from genebench.benchmark.model.annotation import STRANDS, flip_minus
from genebench.benchmark.model.labels import CODON

_GENE = ["sequence", "strand", "gene"]


def wrong_bases(transcripts: pl.DataFrame, drifts: Drifts) -> pl.DataFrame:
    """From one prediction's judged rows: `sequence`, `strand`, `gene`, `kind`, and a half-open `start` and `end`.

    A base is missed or extra if no transcript of the other side has it on that strand. It drifts if it does so
    in a pair, and no reference transcript has it at the same place in a codon as any predicted one.
    """
    on_genome = chains_of(transcripts)
    shift = _shifts(transcripts, on_genome)
    chains = on_genome.shifted(shift)
    rows = transcripts.select(*_GENE, "identity", "phase").with_columns(
        shift=shift, minus=transcripts["strand"] == "-", is_reference=transcripts["side"] == "reference"
    )
    return pl.concat([*_missed_and_extra(rows, chains), *_drifting(rows, chains, drifts)])


def _missed_and_extra(rows: pl.DataFrame, chains: Chains) -> Iterator[pl.DataFrame]:
    is_reference = rows["is_reference"].to_numpy()
    # Only these need a search, since at identity 1 the other side has every base.
    differs = rows["identity"].to_numpy() < 1
    for kind, on_side in ((Stretch.MISSED, is_reference), (Stretch.EXTRA, ~is_reference)):
        searched = np.flatnonzero(on_side & differs)
        of_other_side = union(chains.segments.take(np.repeat(~on_side, chains.counts)))
        yield _outside(rows[searched], chains.take(searched), of_other_side, kind)


def _drifting(rows: pl.DataFrame, chains: Chains, drifts: Drifts) -> Iterator[pl.DataFrame]:
    is_reference, minus, shift = (rows[name].to_numpy() for name in ("is_reference", "minus", "shift"))
    drifting = flip_minus(drifts.on_genome, minus[drifts.reference_row]).shifted(shift[drifts.reference_row])
    # Frames matter only where something drifts.
    is_near = first_overlap(chains.spans, union(drifting)) != NO_INDEX
    ref_rows, pred_rows = np.flatnonzero(is_near & is_reference), np.flatnonzero(is_near & ~is_reference)
    ref, pred = chains.take(ref_rows), chains.take(pred_rows)
    # Without a phase, a transcript is read from its first base, as drift reads it.
    phase = rows["phase"].fill_null(0).to_numpy()
    in_frame = _in_frame(ref, reading_frames(ref, phase[ref_rows]), pred, reading_frames(pred, phase[pred_rows]))
    for kind in sorted(DRIFTING):
        is_kind = drifts.kind == kind
        yield _outside(rows[drifts.reference_row[is_kind]], Chains.single(drifting.take(is_kind)), in_frame, kind)


def _shifts(transcripts: pl.DataFrame, chains: Chains) -> Ints:
    """Each row's shift onto one axis, on which each strand of each sequence, read 5' to 3', has its own part."""
    sequence = numbers_of(transcripts["sequence"], sequences_of(transcripts))
    sequence_strand = sequence * len(STRANDS) + numbers_of(transcripts["strand"], STRANDS)
    shift, _ = lay_out(span_by(sequence_strand, chains.spans, count_owners(sequence_strand)))
    return shift[sequence_strand]


def _in_frame(ref: Chains, ref_frame: Ints, pred: Chains, pred_frame: Ints) -> Intervals:
    """The cover of the bases that the two sides have in the same frame."""
    parts = []
    for frame in range(CODON):
        ref_cover = union(ref.segments.take(ref_frame == frame))
        pred_cover = union(pred.segments.take(pred_frame == frame))
        parts.append(_common(ref_cover, pred_cover)[1])
    return union(joined_intervals(*parts))


def _common(a: Intervals, b: Intervals) -> tuple[Ints, Intervals]:
    """Every overlap, and the index of its interval in `a`."""
    i, j, length = overlap_pairs(a, b)
    start = np.maximum(a.start[i], b.start[j])
    return i, Intervals(start, start + length)


def _outside(rows: pl.DataFrame, chains: Chains, cover: Intervals, kind: Stretch) -> pl.DataFrame:
    """What each gene has outside the cover. There is a chain for each row, and a gene's chains count as one."""
    first_row_of_gene = rows.with_row_index("row").select(pl.col("row").min().over(_GENE)).to_series()
    owner = first_row_of_gene.to_numpy().astype(np.int64)
    of_genes = Chains.fused(owner[chains.owner], chains.segments, len(rows))
    uncovered = Intervals(np.append(-BEYOND, cover.end), np.append(cover.start, BEYOND))
    segment, pieces = _common(of_genes.segments, uncovered)

    found = rows[of_genes.owner[segment]]
    on_genome = flip_minus(pieces.shifted(-found["shift"].to_numpy()), found["minus"].to_numpy())
    return found.select(*_GENE).with_columns(
        kind=pl.lit(kind.value), start=pl.Series(on_genome.start), end=pl.Series(on_genome.end)
    )
