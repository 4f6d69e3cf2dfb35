"""The bases at which two whole annotations disagree, whichever transcripts were paired."""

import numpy as np
import polars as pl

from genebench.benchmark.compare.closeness import reading_frames
from genebench.benchmark.explain.review import Review
from genebench.benchmark.explain.stored_transcripts import chains_of
from genebench.benchmark.explain.stretch_kinds import DRIFTING, Stretch
from genebench.benchmark.kernels.arrays import BEYOND, Ints, Mask
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals, lay_out, overlap_pairs, union
from genebench.benchmark.model.annotation import flip_minus
from genebench.benchmark.model.labels import CODON

_STRAND = ["sequence", "strand"]
_GENE = [*_STRAND, "gene"]
_COLUMNS = [*_GENE, "side", "segment_starts", "segment_ends", "phase", "identity"]


def wrong_bases(transcripts: pl.DataFrame, reviewed: Review, prediction: int) -> pl.DataFrame:
    """From one prediction's judged rows: `sequence`, `strand`, `gene`, `kind`, and a half-open `start` and `end`.

    A base is missed or extra if no transcript of the other side has it on that strand. It drifts if it does so
    in a pair, and no reference transcript has it at the same place in a codon as any predicted one.
    """
    shifts = _shifts(transcripts)
    rows = transcripts.select(_COLUMNS).join(shifts, on=_STRAND, maintain_order="left")
    reference, predicted = rows.filter(side="reference"), rows.filter(side="predicted")
    ref, pred = _chains_on_axis(reference), _chains_on_axis(predicted)
    parts = [
        _outside(*_unequalled(reference, ref), union(pred.segments), Stretch.MISSED),
        _outside(*_unequalled(predicted, pred), union(ref.segments), Stretch.EXTRA),
    ]
    in_frame = _in_frame(ref, _frames(reference, ref), pred, _frames(predicted, pred))
    for kind in sorted(DRIFTING):
        drifting = _stretches(reviewed, prediction, kind).join(shifts, on=_STRAND)
        on_genome = Intervals(drifting["start"].to_numpy(), drifting["end"].to_numpy())
        on_axis = flip_minus(on_genome, _is_minus(drifting)).shifted(drifting["shift"].to_numpy())
        parts.append(_outside(drifting, Chains.single(on_axis), in_frame, kind))
    return pl.concat(parts)


def _unequalled(rows: pl.DataFrame, chains: Chains) -> tuple[pl.DataFrame, Chains]:
    """Only these need a search, since at identity 1 the other side has every base."""
    differs = rows["identity"] < 1
    return rows.select(*_GENE, "shift").filter(differs), chains.take(np.flatnonzero(differs.to_numpy()))


def _shifts(transcripts: pl.DataFrame) -> pl.DataFrame:
    """The `shift` that takes each strand of each sequence, read 5' to 3', to its own part of one axis."""
    strands = transcripts.group_by(_STRAND).agg(pl.col("start").min() - 1, pl.col("end").max())
    spans = Intervals(strands["start"].to_numpy(), strands["end"].to_numpy())
    shift, _ = lay_out(flip_minus(spans, _is_minus(strands)))
    return strands.select(*_STRAND, shift=pl.Series(shift))


def _is_minus(rows: pl.DataFrame) -> Mask:
    return (rows["strand"] == "-").to_numpy()


def _chains_on_axis(transcripts: pl.DataFrame) -> Chains:
    return chains_of(transcripts).shifted(transcripts["shift"].to_numpy())


def _frames(transcripts: pl.DataFrame, chains: Chains) -> Ints:
    # Without a phase, a transcript is read from its first base, as drift reads it.
    return reading_frames(chains, transcripts["phase"].fill_null(0).to_numpy())


def _stretches(reviewed: Review, prediction: int, kind: Stretch) -> pl.DataFrame:
    own_pairs = reviewed.pairs.filter(prediction=prediction)
    pairs = own_pairs.select(pl.col("row").cast(pl.Int64), *_STRAND, gene="reference_gene")
    return reviewed.stretches.filter(kind=kind.value).join(pairs, on="row")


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
    genes = rows.select(*_GENE, "shift").unique().with_row_index("number")
    gene_of_row = rows.select(_GENE).join(genes, on=_GENE, maintain_order="left")["number"].to_numpy()
    of_genes = Chains.fused(gene_of_row.astype(np.int64)[chains.owner], chains.segments, len(genes))
    uncovered = Intervals(np.append(-BEYOND, cover.end), np.append(cover.start, BEYOND))
    segment, pieces = _common(of_genes.segments, uncovered)

    found = genes[of_genes.owner[segment]]
    on_genome = flip_minus(pieces.shifted(-found["shift"].to_numpy()), _is_minus(found))
    return found.select(*_GENE).with_columns(
        kind=pl.lit(kind.value), start=pl.Series(on_genome.start), end=pl.Series(on_genome.end)
    )
