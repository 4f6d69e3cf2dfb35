"""Tell a chunk's features from its other lines, and find those that are not valid."""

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
from genebench.io.gff.columns import as_records, numbered, split_rows
from genebench.io.gff.kinds import LAST_PART, Kind, kind_of
from genebench.io.streams import lines_of, starts_overlong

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
    # The lines as they were written are needed only where something is out of the ordinary.
    lines = cache(partial(lines_of, chunk))
    rows = split_rows(chunk, needless, more_columns, lines)
    valid = (rows.start >= 1) & (rows.start <= rows.end) & (rows.end <= MAX_COORDINATE)
    first = np.flatnonzero(rows.differs | heads(valid, rows.numeric, rows.wide) | ~rows.wide)
    records, line, wide = as_records(rows.text[first]), rows.line[first], rows.wide[first]
    (type_number, types), (strand_number, strands) = numbered(records, "type"), numbered(records, "strand")
    kind = np.array([kind_of(name) for name in types], dtype=np.int8)[type_number]
    strand = np.array([STRAND_CODES.get(name, _NO_STRAND) for name in strands], dtype=np.int8)[strand_number]

    findings = Findings(rows.n_lines)
    keep = wide & (rows.numeric[first] | (kind != Kind.OTHER.value)) & ~records["is_comment"].to_numpy()
    if not keep.all():
        _inspect_others(line[~keep], wide[~keep], lines(), findings)
        keep &= line < (findings.fasta.number if findings.fasta else rows.n_lines + 1)
    if starts_overlong(chunk) and not (findings.fasta and findings.fasta.number == 1):
        findings.strays.insert(0, Line(1, lines()[1]))
    if keep.any():
        findings.first_feature = int(line[keep.argmax()])
        findings.types = {types[number] for number in np.flatnonzero(np.bincount(type_number[keep]))}
        unsound = keep & ~(valid[first] & (strand != _NO_STRAND) & records["has_sequence"].to_numpy())
        _record_faults(line[unsound], kind[unsound], lines, findings)
        if keep[-1] and rows.line[-1] == rows.n_lines and not chunk.endswith(b"\n"):
            _check_last_row(records["attributes"][-1], Kind(kind[-1]), findings)

    n_rows = np.diff(first, append=len(valid))
    intervals = Intervals((rows.start - 1) * valid, rows.end * valid)
    if not keep.all():
        records, kind, strand = records.filter(keep), kind[keep], strand[keep]
        intervals, n_rows = intervals.take(np.repeat(keep, n_rows)), n_rows[keep]
    return Features(records, kind, strand, np.repeat(np.arange(len(kind)), n_rows), intervals), findings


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
