"""Read transcripts from a pandas or Polars data frame with a row for each CDS or exon."""

from typing import Any

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.owners import best_of_each, first_of_each
from genebench.benchmark.model.annotation import MINUS, STRANDS, flip_minus
from genebench.benchmark.model.building import NO_GENE, TranscriptColumns, build_annotation
from genebench.benchmark.model.gene_models import GeneModels
from genebench.errors import InputError, UsageError
from genebench.io.gff.bad_lines import MAX_COORDINATE
from genebench.io.gff.kinds import Kind, kind_of

# What each column may be called, in any letter case.
_NAMES = {
    "sequence": ("sequence", "seqid", "seqname", "seqnames", "chrom", "chromosome", "chr", "contig"),
    "start": ("start",),
    "end": ("end",),
    "strand": ("strand",),
    "transcript": ("transcript", "transcript_id", "parent"),
    "type": ("type", "feature"),
    "gene": ("gene", "gene_id"),
    "name": ("name", "gene_name"),
    "phase": ("phase", "frame"),
}
_NEEDED = ("sequence", "start", "end", "strand", "transcript")
# bioframe and PyRanges call the sequence so, and count from 0. Others use the same names and count from 1.
_NAMES_OF_EITHER_COUNT = ("chrom", "chromosome")
_STRAND_OF = {**{strand: strand for strand in STRANDS}, "?": ".", "1": "+", "-1": "-", "1.0": "+", "-1.0": "-"}


def read_frame(frame: Any, zero_based: bool | None) -> GeneModels:
    rows = _valid_rows(_table(frame, zero_based))
    key = pl.struct("sequence", "strand", "transcript").rank("dense").cast(pl.Int64) - 1
    transcript = rows.select(key).to_series().to_numpy()
    strand = rows["strand"].replace_strict(list(STRANDS), range(len(STRANDS)), return_dtype=pl.Int8).to_numpy()
    parts = flip_minus(Intervals(rows["start"].to_numpy(), rows["end"].to_numpy()), strand == MINUS)
    kind = rows["kind"].to_numpy()
    first = first_of_each(transcript)
    n = len(first)

    is_cds, is_stop = kind == Kind.CDS, kind == Kind.STOP_CODON
    is_coding = is_cds | (is_stop & mask_at(transcript[is_cds], n)[transcript])
    cds = Chains.fused(transcript[is_coding], parts.take(is_coding), n)
    own = (
        rows.group_by(transcript=pl.Series(transcript))
        .agg(pl.col("gene", "name").drop_nulls().min())
        .sort("transcript")
    )
    names = rows["sequence"].unique().sort()
    columns = TranscriptColumns(
        sequence_names=names.to_list(),
        sequence=names.search_sorted(rows["sequence"].gather(first)).to_numpy().astype(np.int64),
        strand=strand[first],
        chains=Chains.fused(transcript, parts, n),
        transcript_id=rows["transcript"].gather(first),
        gene=own["gene"].rank("dense").cast(pl.Int64).fill_null(NO_GENE).to_numpy(),
        gene_id=own["gene"],
        gene_name=own["name"],
        phase=_first_phases(transcript, parts, rows["phase"].to_numpy(), is_cds, n),
        has_stop_row=mask_at(transcript[is_stop], n),
    )
    annotation, _ = build_annotation(columns)
    return GeneModels(annotation, cds.take(annotation.origin))


def _first_phases(transcript: Ints, parts: Intervals, phase: Ints, is_cds: Mask, n: int) -> Ints:
    coding = np.flatnonzero(is_cds)
    first = coding[best_of_each(transcript[coding], -parts.start[coding])]
    phases = np.zeros(n, dtype=np.int8)
    phases[transcript[first]] = phase[first]
    return phases


def _table(frame: Any, zero_based: bool | None) -> pl.DataFrame:
    """The known columns as text, but for the coordinates, which become 0-based and half-open."""
    if not hasattr(frame, "columns"):
        raise UsageError(f"expected a pandas or Polars data frame, not {type(frame).__name__}")
    given = {str(name).lower(): name for name in frame.columns}
    found = {role: next((name for name in names if name in given), None) for role, names in _NAMES.items()}
    if missing := [role for role in _NEEDED if found[role] is None]:
        wanted = "; ".join(" or ".join(_NAMES[role]) for role in missing)
        raise InputError(f"the frame lacks a column called {wanted}. It has: {', '.join(map(str, frame.columns))}")
    if zero_based is None and found["sequence"] in _NAMES_OF_EITHER_COUNT:
        raise UsageError(
            "say how the frame counts: zero_based=True for starts from 0, as in BED, bioframe and PyRanges, "
            "or zero_based=False for starts from 1, as in GFF"
        )
    texts = {role: _as_text(frame[given[name]]) for role, name in found.items() if name}
    absent = {role: pl.lit("CDS" if role == "type" else None, pl.String) for role in _NAMES if role not in texts}
    # pandas holds whole numbers as floats once a column has a gap.
    whole = {
        role: pl.col(role).str.strip_suffix(".0").cast(pl.Int64, strict=False) for role in ("start", "end", "phase")
    }
    table = pl.DataFrame(texts).with_columns(**absent).with_columns(**whole).with_row_index("row")
    return table.with_columns(
        start=pl.col("start") - (0 if zero_based else 1),
        strand=pl.col("strand").replace_strict(_STRAND_OF, default=None, return_dtype=pl.String),
        # As in a GFF file. Otherwise all transcripts with no gene would make one.
        **{role: pl.col(role).replace(".", None) for role in ("transcript", "gene", "name")},
        phase=pl.when(pl.col("phase").is_in([1, 2])).then("phase").otherwise(0),
    )


def _as_text(column: Any) -> pl.Series:
    if not isinstance(column, pl.Series):
        # Through lists, since Polars needs PyArrow to take a column of pandas.
        values = zip(column.tolist(), column.isna().tolist(), strict=True)
        column = pl.Series([None if is_missing else str(value) for value, is_missing in values], dtype=pl.String)
    return column.cast(pl.String).str.strip_chars().replace("", None)


def _valid_rows(table: pl.DataFrame) -> pl.DataFrame:
    """Those that are parts of transcripts, with their `kind`."""
    parts = (Kind.CDS, Kind.STOP_CODON, Kind.EXON, Kind.UTR)
    types = table["type"].drop_nulls().unique().to_list()
    kinds = {name: kind.value for name in types if (kind := kind_of(name)) in parts}
    if len(table) and not kinds:
        raise InputError(f"the frame has no CDS and no exon rows. Its types are: {', '.join(sorted(types))}")
    rows = table.filter(pl.col("type").is_in(list(kinds)))
    start, end = pl.col("start"), pl.col("end")
    rules = {
        "has no sequence": pl.col("sequence").is_not_null(),
        "has no transcript": pl.col("transcript").is_not_null(),
        "has a strand other than +, - or .": pl.col("strand").is_not_null(),
        "has a start or an end that is no whole number": start.is_not_null() & end.is_not_null(),
        "starts before the first base. If starts count from 0, give zero_based=True": start >= 0,
        f"does not end after its start, or ends past {MAX_COORDINATE:,}": (start < end) & (end <= MAX_COORDINATE),
    }
    for problem, holds in rules.items():
        if len(bad := rows.filter(~holds)):
            raise InputError(f"row {bad['row'][0]} of the frame {problem}")
    return rows.with_columns(kind=pl.col("type").replace_strict(kinds, default=None, return_dtype=pl.Int8))
