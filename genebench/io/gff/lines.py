"""Split a chunk of lines into columns, and find what is wrong with them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.annotation import STRANDS
from genebench.benchmark.grouping import Array, heads
from genebench.benchmark.intervals import Intervals
from genebench.io.gff.kinds import LAST_PART, Kind, kind_of
from genebench.io.streams import MAX_LINE, PADDING, excerpt, scan_lines

MAX_COORDINATE = 10**12
NO_STRAND = -1

_COLUMNS = ("sequence", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_STRAND_CODES = {**{strand: code for code, strand in enumerate(STRANDS)}, "?": STRANDS.index(".")}
_IGNORED = r'^[\s\x{feff}"\x1a]*(?:#|$|(?:track|browser)(?:\s|$))'
_FASTA = r'^[\s\x{feff}"]*(?:##FASTA\b|>)'
_MISPLACED_COLUMNS = r"(?i)\s(?:cds|exon|stop_codon|mrna|transcript)\s+\d+\s+\d+\s"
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
    record: Array
    intervals: Intervals
    """0-based and half-open; empty for a row with invalid coordinates."""


def split_chunk(chunk: bytes, needless: pl.Expr | None) -> tuple[Features, Findings]:
    rows = _columns(chunk, needless)
    findings = Findings(n_lines=rows["line"][-1] - 1)
    start, end = rows["start"].fill_null(0).to_numpy(), rows["end"].fill_null(0).to_numpy()
    valid = (start >= 1) & (start <= end) & (end <= MAX_COORDINATE)
    first = np.flatnonzero(rows["differs"].to_numpy() | heads(valid))
    records = _classified(rows[first], valid[first])

    keep = records["is_feature"].to_numpy(writable=True)
    _inspect_others(records.filter(~keep), findings)
    if findings.fasta:
        keep &= records["line"].to_numpy() < findings.fasta.number
    n_rows = np.diff(first, append=len(valid))
    records, kept = records.filter(keep), np.repeat(keep, n_rows)
    _inspect_features(records, findings, is_cut_off=not chunk.endswith(b"\n"))
    intervals = Intervals((start - 1) * valid, end * valid).take(kept)
    return Features(records, np.repeat(np.arange(len(records)), n_rows[keep]), intervals), findings


def _columns(chunk: bytes, needless: pl.Expr | None) -> pl.DataFrame:
    text = pl.col("text")
    lines = scan_lines(chunk)
    if needless is not None:
        lines = lines.filter(~needless | (text.str.len_bytes() > MAX_LINE))
    rows = lines.with_columns(text.str.split_exact("\t", 8).struct.rename_fields(_COLUMNS).struct.unnest()).collect()
    numbers = [rows[name].cast(pl.Int64, strict=False) for name in ("start", "end")]
    if any(number.null_count() > rows[number.name].null_count() for number in numbers):
        numbers = [rows[name].str.strip_chars(PADDING).cast(pl.Int64, strict=False) for name in ("start", "end")]
    shared = [pl.col(name) for name in ("sequence", "source", "type", "strand", "attributes")]
    is_short = pl.col("phase").is_null()
    differs = pl.any_horizontal(is_short, is_short.shift(), *(c.ne_missing(c.shift()) for c in shared))
    return rows.with_columns(*numbers, differs=differs.fill_null(True))


def _classified(records: pl.DataFrame, valid: Array) -> pl.DataFrame:
    sequence = pl.col("sequence").str.strip_chars(PADDING)
    kinds = {name: kind_of(name.strip(PADDING)).value for name in records["type"].unique().drop_nulls()}
    strands = {
        name: _STRAND_CODES.get(name.strip(PADDING), NO_STRAND) for name in records["strand"].unique().drop_nulls()
    }
    kind = pl.col("type").replace_strict(kinds, default=Kind.OTHER.value, return_dtype=pl.Int8)
    has_numbers = pl.col("start").is_not_null() & pl.col("end").is_not_null()
    return records.select(
        "line",
        "text",
        "source",
        "type",
        sequence,
        pl.col("strand").replace_strict(strands, default=NO_STRAND, return_dtype=pl.Int8),
        pl.col("attributes").fill_null(""),
        kind=kind,
        valid=pl.Series(valid),
        is_wide=pl.col("phase").is_not_null(),
        is_feature=pl.col("phase").is_not_null()
        & (has_numbers | (kind != Kind.OTHER.value))
        & ~(sequence.str.starts_with("#") | sequence.str.starts_with(">"))
        & (pl.col("text").str.len_bytes() <= MAX_LINE),
    )


def _first_lines(records: pl.DataFrame, n: int = 1) -> list[Line]:
    return [Line(*row) for row in zip(records["line"][:n], records["text"][:n], strict=True)]


def _inspect_others(others: pl.DataFrame, findings: Findings) -> None:
    text = others["text"]
    overlong = text.str.len_bytes() > MAX_LINE
    fasta = text.str.contains(_FASTA)
    if fasta.any():
        findings.fasta = _first_lines(others.filter(fasta))[0]
    content = ~text.str.contains(_IGNORED) | overlong
    if content.any():
        others = others.filter(content & (fasta.cum_sum() == 0))
        findings.first_text = next(iter(_first_lines(others)), None)
        text = others["text"]
        stray = ~others["is_wide"] | text.str.contains(_MISPLACED_COLUMNS) | (text.str.len_bytes() > MAX_LINE)
        findings.strays = _first_lines(others.filter(stray), _MOST_STRAYS)


def _inspect_features(records: pl.DataFrame, findings: Findings, *, is_cut_off: bool) -> None:
    if not len(records):
        return
    findings.first_feature = records["line"][0]
    findings.types = {name.strip(PADDING) for name in records["type"].unique()}
    kind = records["kind"].to_numpy()
    sound = records["valid"].to_numpy() & (records["strand"].to_numpy() != NO_STRAND)
    sound &= (records["sequence"] != "").to_numpy()
    for part in np.unique(kind[~sound & (kind <= LAST_PART)]).tolist():
        (line,) = _first_lines(records.filter(~sound & (kind == part)))
        findings.faults[Kind(part)] = Line(line.number, _why_invalid(line.text))
    ends_in_quotes = re.fullmatch(r'[^"=]*(?:"[^"]*"[^"]*)*"[^"]*', records["attributes"][-1][-10_000:])
    if is_cut_off and ends_in_quotes and records["line"][-1] == findings.n_lines:
        findings.faults.setdefault(Kind(kind[-1]), Line(findings.n_lines, "the file is cut off inside a quoted value"))


def _why_invalid(text: str) -> str:
    sequence, _, _, start, end, _, strand = (cell.strip(PADDING) for cell in text.split("\t")[:7])
    for name, value in (("start", start), ("end", end)):
        digits = value.removeprefix("+").lstrip("0")
        if not (digits.isascii() and digits.isdigit()):
            return f"the {name} coordinate {excerpt(value)} is not a positive integer"
        if len(digits) > 20 or int(digits) > MAX_COORDINATE:
            return f"the {name} coordinate {excerpt(value)} is past the limit of 10^12"
    if strand not in _STRAND_CODES:
        return f"the strand {excerpt(strand)} is not one of + - . ?"
    return f"the start {start} is after the end {end}" if sequence else "the sequence name is empty"


def why_stray(text: str) -> str:
    if len(text.encode()) > MAX_LINE:
        return "the line is longer than the limit of 16 MiB"
    n = text.count("\t") + 1
    if n >= 8:
        return f"the columns are shifted by a missing or extra tab: {excerpt(text)}"
    cause = f"expected 8 or 9 tab-separated columns, found {n}"
    for separator, name in ((" ", "spaces"), (",", "commas"), (";", "semicolons")):
        cells = text.split() if separator == " " else text.split(separator)
        if len(cells) >= 8 and cells[3].strip(PADDING).isdigit():
            return f"{cause}; the line has {name} where tabs belong"
    return f"{cause}{'; is this BED?' if looks_like_bed(text) else ':'} {excerpt(text)}"


def looks_like_bed(text: str) -> bool:
    return re.match(r"\S+\t\d+\t\d+(\s|$)", text) is not None


def could_be_title(text: str) -> bool:
    """A damaged first row must not pass for one."""
    has_coordinates = re.search(
        r'[\s,;]"?\d+"?[\s,;]+"?\d+"?([\s,;]+\S+){3}|\t\d+\t|^[^\t]+\t[^\t]+\t[^\t]', text[:2000]
    )
    return len(text) <= 2000 and not has_coordinates
