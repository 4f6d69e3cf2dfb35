"""Turn rows of `transcripts.parquet` back into what the engine works on."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, offsets_of
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.keys import dense_ranks, sort_key
from genebench.benchmark.kernels.owners import count_owners
from genebench.benchmark.model.annotation import STRANDS, Annotation, flip_minus
from genebench.benchmark.model.building import TranscriptColumns, as_annotation
from genebench.options import SIDES, SideName

GENE_KEY = ["prediction", "side", "gene_number"]
"""The columns that tell one gene's rows from another's."""


def sequences_of(rows: pl.DataFrame) -> list[str]:
    """Sorted, and each once."""
    return rows["sequence"].unique().sort().to_list()


def by_prediction(table: pl.DataFrame, names: Sequence[str]) -> dict[str, pl.DataFrame]:
    """Each prediction's rows. There may be none."""
    # A prediction's rows are adjacent as a rule. Slices of them copy nothing, which saves 120 MB on a large genome.
    runs = table["prediction"].rle().struct.unnest()
    if runs["value"].is_duplicated().any():
        return by_prediction(table.sort("prediction", maintain_order=True), names)
    offsets = offsets_of(runs["len"].to_numpy().astype(np.int64))
    parts = {name: table[low:high] for name, low, high in zip(runs["value"], offsets[:-1], offsets[1:], strict=True)}
    return {name: parts.get(name, table.clear()) for name in names}


def numbers_of(column: pl.Series, names: Sequence[str] | pl.Series) -> Ints:
    """The place of each value among the names, which hold them all.

    >>> numbers_of(pl.Series(["b", "a", "b"]), ["a", "b"]).tolist()
    [1, 0, 1]
    """
    return column.cast(pl.Enum(pl.Series(names, dtype=pl.String))).to_physical().to_numpy().astype(np.int64)


def gene_indices(rows: pl.DataFrame) -> Ints:
    """For each row, its gene's place among the genes of all sides and predictions, sorted by `GENE_KEY`.

    One number is several times as fast to group, sort and join by as those three columns.
    """
    prediction = numbers_of(rows["prediction"], rows["prediction"].unique().sort())
    is_reference = (rows["side"] == "reference").to_numpy()
    return dense_ranks(sort_key(prediction, is_reference, rows["gene_number"].to_numpy()))


def rows_in_pairs(rows: pl.DataFrame) -> dict[SideName, Ints]:
    """For each pair, by prediction and number, the index of each side's row, or `NO_INDEX`."""
    in_a_pair = np.flatnonzero(rows["pair"].is_not_null().to_numpy())
    keys = rows.select("prediction", "side", "pair")[in_a_pair]
    prediction = numbers_of(keys["prediction"], keys["prediction"].unique().sort())
    pair = dense_ranks(sort_key(prediction, keys["pair"].to_numpy()))
    found = {}
    for side in SIDES:
        on_side = (keys["side"] == side).to_numpy()
        found[side] = np.full(count_owners(pair), NO_INDEX)
        found[side][pair[on_side]] = in_a_pair[on_side]
    return found


def spans_of(rows: pl.DataFrame) -> Intervals:
    """From `start` to `end` on the genome, 0-based and half-open again."""
    return Intervals(rows["start"].to_numpy() - 1, rows["end"].to_numpy())


def chains_of(transcripts: pl.DataFrame) -> Chains:
    """0-based and 5' to 3' again."""
    counts = transcripts["segment_starts"].list.len().to_numpy().astype(np.int64)
    start = transcripts["segment_starts"].explode().drop_nulls().to_numpy() - 1
    end = transcripts["segment_ends"].explode().drop_nulls().to_numpy()
    minus = (transcripts["strand"] == "-").to_numpy()
    return Chains(offsets_of(counts), flip_minus(Intervals(start, end), np.repeat(minus, counts)))


def annotation_of(transcripts: pl.DataFrame, sequence_names: pl.Series, phase: Ints) -> Annotation:
    """From rows of one side of one prediction, in their stored order. `sequence_names` has each name once."""
    return as_annotation(
        TranscriptColumns(
            sequence_names=sequence_names.to_list(),
            sequence=numbers_of(transcripts["sequence"], sequence_names),
            strand=numbers_of(transcripts["strand"], STRANDS),
            chains=chains_of(transcripts),
            transcript_id=transcripts["transcript"],
            gene=transcripts["gene_number"].to_numpy(),
            gene_id=transcripts["gene"],
            gene_name=transcripts["name"],
            phase=phase,
        )
    )
