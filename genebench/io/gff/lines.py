"""Split a chunk of lines into columns, and find the lines that are no valid features."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.grouping import Array, heads
from genebench.benchmark.intervals import Intervals
from genebench.io.gff.causes import MAX_COORDINATE, STRAND_CODES, why_invalid
from genebench.io.gff.kinds import LAST_PART, Kind, kind_of
from genebench.io.streams import COLUMNS, PADDING, lines_of, starts_overlong

_NO_STRAND = -1
_IGNORED = r'^[\s\x{feff}"\x1a]*(?:#|$|(?:track|browser)(?:\s|$))'
_FASTA = r'^[\s\x{feff}"]*(?:##FASTA\b|>)'
_SHIFTED_COLUMNS = r"(?i)\s(?:cds|exon|stop_codon|mrna|transcript)\s+\d+\s+\d+\s"
_MOST_STRAYS = 8


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Findings:
    """What a chunk holds besides features. Line numbers count from the chunk's start."""

    n_lines: int
    first_feature: int | None = None
    first_text: Line | None = None
    """The first line that is neither blank nor a comment, if it is no feature."""
    fasta: Line | None = None
    strays: list[Line] = field(default_factory=list)
    """The first lines that lack their columns."""
    faults: dict[Kind, Line] = field(default_factory=dict)
    """The first invalid row of each kind, with the cause. It matters only if the scope needs the kind."""
    types: set[str] = field(default_factory=set)


class Features(NamedTuple):
    """Consecutive rows that differ only in their coordinates share a record, which is parsed once."""

    records: pl.DataFrame
    kind: Array
    strand: Array
    record: Array
    """The record of each row."""
    intervals: Intervals
    """Each row's, 0-based and half-open; empty if its coordinates are invalid."""


def split_chunk(chunk: bytes, needless: pl.Expr | None, more_columns: Sequence[str]) -> tuple[Features, Findings]:
    shared = list(dict.fromkeys(["sequence", "type", "strand", "attributes", *more_columns]))
    # The lines as they were written are needed only where something is out of the ordinary.
    text = cache(partial(lines_of, chunk))
    rows = _read_columns(chunk, shared, pl.Int64)
    findings = Findings(n_lines=len(rows))
    if needless is not None:
        rows = rows.filter(~(needless & pl.col("attributes").is_not_null()).fill_null(False))
    rows = rows.rechunk()
    line = rows["line"].to_numpy()
    wide = rows["attributes"].is_not_null().to_numpy(writable=True)
    if not wide.all():
        wide[~wide] = (text()[line[~wide]].str.count_matches("\t", literal=True) >= 7).to_numpy()
    start, end, has_numbers = _coordinates(rows)
    if (wide & ~has_numbers).any():
        padded = _read_columns(chunk, [], pl.String)[line - 1]
        start, end, has_numbers = _coordinates(padded.select(pl.col("start", "end").str.strip_chars(PADDING)))
    valid = (start >= 1) & (start <= end) & (end <= MAX_COORDINATE)

    opens = heads(valid, has_numbers, wide) | ~wide
    for name in shared:
        opens[1:] |= rows[name][1:].ne_missing(rows[name][:-1]).to_numpy()
    first = np.flatnonzero(opens)
    records = rows.select(shared)[first].fill_null("")
    sequence = records["sequence"].str.strip_chars(PADDING)
    type_number, types = _numbered(records["type"])
    kind = np.array([kind_of(name) for name in types], dtype=np.int8)[type_number]
    strand_number, strands = _numbered(records["strand"])
    strand = np.array([STRAND_CODES.get(name, _NO_STRAND) for name in strands], dtype=np.int8)[strand_number]

    is_comment = (sequence.str.starts_with("#") | sequence.str.starts_with(">")).to_numpy()
    keep = wide[first] & (has_numbers[first] | (kind != Kind.OTHER.value)) & ~is_comment
    if not keep.all():
        _inspect_others(line[first[~keep]], wide[first[~keep]], text(), findings)
        keep &= line[first] < (findings.fasta.number if findings.fasta else findings.n_lines + 1)
    if starts_overlong(chunk) and not (findings.fasta and findings.fasta.number == 1):
        findings.strays.insert(0, Line(1, text()[1]))
    if keep.any():
        findings.first_feature = int(line[first[keep.argmax()]])
        findings.types = {types[number] for number in np.flatnonzero(np.bincount(type_number[keep]))}
        unsound = keep & ~(valid[first] & (strand != _NO_STRAND) & (sequence != "").to_numpy())
        _record_faults(line[first[unsound]], kind[unsound], text, findings)
        if keep[-1] and line[-1] == findings.n_lines and not chunk.endswith(b"\n"):
            _check_last_row(records["attributes"][-1], Kind(kind[-1]), findings)

    n_rows = np.diff(first, append=len(valid))
    intervals = Intervals((start - 1) * valid, end * valid).take(np.repeat(keep, n_rows))
    record = np.repeat(np.arange(keep.sum()), n_rows[keep])
    return Features(records.with_columns(sequence).filter(keep), kind[keep], strand[keep], record, intervals), findings


def _read_columns(chunk: bytes, names: Sequence[str], coordinate_type: type[pl.DataType]) -> pl.DataFrame:
    """A row for every line. What is missing, empty or no number is null."""
    schema = {name: coordinate_type if name in ("start", "end") else pl.String for name in COLUMNS}
    options = {"truncate_ragged_lines": True, "ignore_errors": True}
    scan = pl.scan_csv(chunk, separator="\t", quote_char=None, schema=schema, **options)  # type: ignore[arg-type]
    return scan.select(*names, "start", "end").collect().with_row_index("line", 1)


def _coordinates(rows: pl.DataFrame) -> tuple[Array, Array, Array]:
    start, end = (rows[name].cast(pl.Int64, strict=False) for name in ("start", "end"))
    return start.fill_null(0).to_numpy(), end.fill_null(0).to_numpy(), (start + end).is_not_null().to_numpy()


def _numbered(column: pl.Series) -> tuple[Array, list[str]]:
    distinct = column.unique()
    return column.cast(pl.Enum(distinct)).to_physical().to_numpy(), [name.strip(PADDING) for name in distinct.to_list()]


def _inspect_others(line: Array, wide: Array, lines: pl.Series, findings: Findings) -> None:
    text = lines[line]

    def first(mask: Array, n: int = 1) -> list[Line]:
        return [Line(number, lines[number]) for number in line[mask][:n].tolist()]

    fasta = text.str.contains(_FASTA).to_numpy()
    content = ~text.str.contains(_IGNORED).to_numpy() & ~np.logical_or.accumulate(fasta)
    findings.fasta = next(iter(first(fasta)), None)
    if content.any():
        (findings.first_text,) = first(content)
        findings.strays = first(content & (~wide | text.str.contains(_SHIFTED_COLUMNS).to_numpy()), _MOST_STRAYS)


def _record_faults(line: Array, kind: Array, text: Callable[[], pl.Series], findings: Findings) -> None:
    for part in set(kind[kind <= LAST_PART].tolist()):
        number = int(line[kind == part][0])
        findings.faults[Kind(part)] = Line(number, why_invalid(text()[number]))


def _check_last_row(attributes: str, kind: Kind, findings: Findings) -> None:
    """A last row with no line end is whole, unless a GTF value shows otherwise."""
    if attributes.count('"') % 2 and re.match(r'[^="]*"', attributes):
        findings.faults.setdefault(kind, Line(findings.n_lines, "the file is cut off inside a quoted value"))
