"""Write transcripts as clean GFF3 or GTF, which reads back to the same transcripts."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from xopen import xopen

from genebench.benchmark.kernels.arrays import Ints, batches, run_starts
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, span_by
from genebench.benchmark.kernels.keys import sort_key
from genebench.benchmark.kernels.owners import count_owners, first_of_each
from genebench.benchmark.model.annotation import STRANDS, flip_minus
from genebench.benchmark.model.gene_models import GeneModels
from genebench.benchmark.model.labels import CODON
from genebench.io.gff.escapes import as_gff3_value, as_gtf_value, as_sequence_name, made_unique
from genebench.options import GffFormat
from genebench.paths import PathLike

_GTF_NAME = re.compile(r"\.gtf(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_SOURCE = "genebench"
# Bounds the memory that the text of a large genome takes.
_SEGMENTS_AT_ONCE = 1 << 16
# A transcript's rows come in this order.
_TYPES = ("gene", "transcript", "exon", "CDS", "stop_codon")
_PHASES = ("0", "1", "2", ".")
_NO_PHASE = _PHASES.index(".")


class _Rows(NamedTuple):
    """What the rows of some transcripts say in numbers. Text is slow to move, so it is added once they are sorted."""

    transcript: Ints
    type: Ints
    """Indexes `_TYPES`."""
    start: Ints
    end: Ints
    """With `start`, in genome coordinates."""
    phase: Ints
    """Indexes `_PHASES`."""


def format_of(path: PathLike) -> GffFormat:
    """
    >>> format_of("genes.GTF.gz"), format_of("genes.gff")
    ('gtf', 'gff3')
    """
    return "gtf" if _GTF_NAME.search(os.fspath(path)) else "gff3"


def write_gff(path: Path, models: GeneModels, gff_format: GffFormat) -> None:
    """xopen compresses it if the name asks for that."""
    with xopen(path, "wb", threads=0) as file:
        for piece in gff_pieces(models, gff_format):
            file.write(piece)


def gff_pieces(models: GeneModels, gff_format: GffFormat, attributes: pl.DataFrame | None = None) -> Iterator[bytes]:
    """The file's text, piece by piece. `attributes` has a row for each transcript, and a column for each more key."""
    yield "".join(_header(models, gff_format)).encode()
    annotation = models.transcripts
    gene_spans = span_by(annotation.gene, annotation.genome_spans, count_owners(annotation.gene)).take(annotation.gene)
    # Genome browsers want the genes in order along each sequence, and a gene's rows together.
    order = np.argsort(sort_key(annotation.sequence, gene_spans.start, annotation.gene), kind="stable")
    described = _described(models, order, gff_format).with_columns(
        opens_gene=run_starts(annotation.gene[order]),
        gene_start=gene_spans.start[order],
        gene_end=gene_spans.end[order],
    )
    for low, high in batches(annotation.chains.counts[order], _SEGMENTS_AT_ONCE):
        which, batch = order[low:high], described[low:high]
        ninth_columns = _ninth_columns(batch, gff_format, None if attributes is None else attributes[which])
        table = _nine_columns(_rows(models, which, batch, gff_format), batch, ninth_columns, gff_format)
        text = io.BytesIO()
        table.write_csv(text, separator="\t", include_header=False, quote_style="never")
        yield text.getvalue()


def _header(models: GeneModels, gff_format: GffFormat) -> Iterator[str]:
    if gff_format == "gtf":
        return
    yield "##gff-version 3\n"
    # Without this row, a gene across the origin would lie past the end of its sequence.
    circles = models.transcripts.circle_lengths
    names = as_sequence_name(pl.Series(list(circles), dtype=pl.String))
    for name, length in zip(names, circles.values(), strict=True):
        yield f"{name}\t{_SOURCE}\tregion\t1\t{length}\t.\t+\t.\tIs_circular=true\n"


def _escaped(texts: pl.Series, gff_format: GffFormat) -> pl.Series:
    return as_gff3_value(texts) if gff_format == "gff3" else as_gtf_value(texts)


def _described(models: GeneModels, order: Ints, gff_format: GffFormat) -> pl.DataFrame:
    """For each transcript in this order, what its rows say in words."""
    annotation = models.transcripts
    gene_number = np.cumsum(run_starts(annotation.gene[order])) - 1
    gene_ids = annotation.gene_id.gather(order[first_of_each(gene_number)])
    # An ID has to be unique in the file. Where a gene has its transcript's, the gene gives way.
    ids = pl.concat([annotation.transcript_id.gather(order).alias("id"), gene_ids.alias("id")])
    ids = made_unique(_escaped(ids, gff_format))
    names = pl.Series(annotation.sequence_names, dtype=pl.String)
    tables = pl.Series([annotation.genetic_codes.get(name) for name in names], dtype=pl.Int64).cast(pl.String)
    sequence = annotation.sequence[order]
    return pl.DataFrame(
        {
            "sequence": as_sequence_name(names).gather(sequence),
            "strand": pl.Series(STRANDS).gather(annotation.strand[order].astype(np.int64)),
            "transcript": ids[: len(order)],
            "gene": ids[len(order) :].gather(gene_number),
            "name": _escaped(annotation.gene_name.gather(order), gff_format),
            "transl_table": tables.gather(sequence),
            "is_coding": models.cds.counts[order] > 0,
        }
    )


def _ninth_columns(described: pl.DataFrame, gff_format: GffFormat, extra: pl.DataFrame | None) -> pl.DataFrame:
    """For each transcript, the attributes of each type of row."""
    extra_columns = [] if extra is None else extra.get_columns()
    more = {column.name: pl.lit(_escaped(column.cast(pl.String), gff_format)) for column in extra_columns}
    gene, transcript, name, code = pl.col("gene"), pl.col("transcript"), pl.col("name"), pl.col("transl_table")
    if gff_format == "gff3":
        of_gene = {"ID": gene, "Name": name}
        of_transcript = {"ID": transcript, "Parent": gene}
        of_part = {"Parent": transcript}
    else:
        of_gene = {"gene_id": gene, "gene_name": name}
        of_transcript = {"gene_id": gene, "transcript_id": transcript, "gene_name": name}
        of_part = {"gene_id": gene, "transcript_id": transcript}
    return described.select(
        gene=_ninth_column(of_gene, gff_format),
        transcript=_ninth_column(of_transcript | more, gff_format),
        exon=_ninth_column(of_part, gff_format),
        CDS=_ninth_column(of_part | {"transl_table": code}, gff_format),
    ).with_columns(stop_codon="exon")


def _ninth_column(values: dict[str, pl.Expr], gff_format: GffFormat) -> pl.Expr:
    """A key whose value is null or empty is left out."""
    template, separator = ("{}={}", ";") if gff_format == "gff3" else ('{} "{}";', " ")
    items = [pl.when(value != "").then(pl.format(template, pl.lit(key), value)) for key, value in values.items()]
    return pl.concat_str(items, separator=separator, ignore_nulls=True)


def _rows(models: GeneModels, which: Ints, described: pl.DataFrame, gff_format: GffFormat) -> _Rows:
    """Those of some transcripts, in the order in which they are written."""
    annotation = models.transcripts
    exons, cds = annotation.chains.take(which), models.cds.take(which)
    minus, phase = annotation.minus[which], annotation.phase[which]
    has_stop_row = annotation.has_stop_row[which] & (cds.n_bases > CODON)
    before_stop, stop = cds.cut_at(cds.n_bases - CODON * has_stop_row)

    def rows_of(row_type: str, transcript: Ints, on_genome: Intervals, phases: Ints | None = None) -> _Rows:
        types = np.full(len(transcript), _TYPES.index(row_type))
        return _Rows(transcript, types, *on_genome, np.full(len(transcript), _NO_PHASE) if phases is None else phases)

    def rows_of_segments(row_type: str, chains: Chains, first_phase: Ints | None = None) -> _Rows:
        phases = None if first_phase is None else _phases(chains, first_phase)
        return rows_of(row_type, chains.owner, flip_minus(chains.segments, minus[chains.owner]), phases)

    opens_gene = np.flatnonzero(described["opens_gene"].to_numpy())
    gene_spans = Intervals(described["gene_start"].to_numpy(), described["gene_end"].to_numpy())
    parts = [
        rows_of("gene", opens_gene, gene_spans.take(opens_gene)),
        rows_of("transcript", np.arange(len(which)), flip_minus(exons.spans, minus)),
        rows_of_segments("exon", exons),
        # The stop codon is a part of the CDS in GFF3, and stands beside it in GTF.
        rows_of_segments("CDS", cds if gff_format == "gff3" else before_stop, phase),
        rows_of_segments("stop_codon", stop, np.zeros_like(phase)),
    ]
    rows = _Rows._make(map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(sort_key(rows.transcript, rows.type, rows.start))
    return _Rows._make(column[order] for column in rows)


def _nine_columns(
    rows: _Rows, described: pl.DataFrame, ninth_columns: pl.DataFrame, gff_format: GffFormat
) -> pl.DataFrame:
    row_type = pl.lit(pl.Series(_TYPES).gather(rows.type))
    if gff_format == "gff3":
        is_mrna = pl.col("is_coding") & pl.Series(rows.type == _TYPES.index("transcript"))
        row_type = pl.when(is_mrna).then(pl.lit("mRNA")).otherwise(row_type)
    # With one type's attributes after another's, a single look-up serves all rows.
    attributes = pl.concat([ninth_columns[name] for name in _TYPES], rechunk=True)
    of_transcript = described.select("sequence", "strand", "is_coding")[rows.transcript]
    return of_transcript.select(
        "sequence",
        source=pl.lit(_SOURCE),
        type=row_type,
        start=pl.Series(rows.start + 1),
        end=pl.Series(rows.end),
        score=pl.lit("."),
        strand="strand",
        phase=pl.Series(_PHASES).gather(rows.phase),
        attributes=attributes.gather(rows.type * len(described) + rows.transcript),
    )


def _phases(chains: Chains, first_phase: Ints) -> Ints:
    """For each segment, how many of its bases come before its first whole codon."""
    return (first_phase[chains.owner] - chains.bases_before) % CODON
