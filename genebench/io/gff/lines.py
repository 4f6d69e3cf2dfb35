"""Tell a chunk's features from its other lines, and find those that are not valid."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask, run_starts
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.model.annotation import MINUS
from genebench.io.chunks import PADDING, ends_within_a_line, lines_of, starts_overlong
from genebench.io.gff import bad_lines
from genebench.io.gff.columns import Rows, filtered, numbered, read_columns, without_repeats
from genebench.io.gff.kinds import LAST_EXON_TYPES, LAST_PART, Kind, kind_of
from genebench.io.gff.other_lines import Line, OtherLines, sort_other_lines

_NO_STRAND = -1

# The lines as they were written, which are needed only where something is out of the ordinary.
_Lines = Callable[[], pl.Series]


@dataclass
class Findings:
    """What a chunk holds besides features. Line numbers count from the chunk's start."""

    n_lines: int
    ends_within_a_line: bool
    overlong: Line | None = None
    first_feature: int | None = None
    others: OtherLines = field(default_factory=OtherLines)
    two_rows_on_line: int | None = None
    invalid_rows: dict[Kind, Line] = field(default_factory=dict)
    """The first invalid row of each kind, with the cause. It matters only if the scope needs the kind."""
    high_to_low: dict[Kind, Line] = field(default_factory=dict)
    """Likewise for minus-strand rows written high to low, which are invalid only if others do not."""
    n_high_to_low: Counter[Kind] = field(default_factory=Counter)
    has_minus_low_to_high: bool = False
    types: set[str] = field(default_factory=set)
    n_rows: Counter[Kind] = field(default_factory=Counter)


class Features(NamedTuple):
    """Consecutive rows that differ only in their coordinates and phase share a record, which is parsed once."""

    records: pl.DataFrame
    sequence_names: pl.Series
    sequence: Ints
    """An index into `sequence_names`, where a name may stand more than once."""
    kind: Ints
    strand: Ints
    is_last_exon: Mask
    record: Ints
    """The record of each row."""
    intervals: Intervals
    """Each row's, 0-based and half-open; empty if its coordinates are invalid."""
    phase: Ints


class _RowChecks(NamedTuple):
    """What is found in each row's coordinates and column 8."""

    in_range: Mask
    ascends: Mask
    descends: Mask
    has_misplaced_attributes: Mask


def parse_chunk(chunk: bytes, needless: pl.Expr | None, more_columns: Sequence[str]) -> tuple[Features, Findings]:
    """Rows for which `needless` is true are left out. `more_columns` are kept in the records, for `--where`."""
    lines = cache(partial(lines_of, chunk))
    n_lines, rows, narrow_lines, narrow_text, n_exons_dropped = read_columns(chunk, needless, more_columns, lines)
    findings = Findings(n_lines, ends_within_a_line(chunk))
    if starts_overlong(chunk):
        findings.overlong = Line(1, lines()[1])

    low, high = np.minimum(rows.start, rows.end), np.maximum(rows.start, rows.end)
    checks = _RowChecks(
        in_range=(low >= 1) & (high <= bad_lines.MAX_COORDINATE),
        ascends=rows.start < rows.end,
        descends=rows.start > rows.end,
        has_misplaced_attributes=_has_attributes_in_column_8(rows, lines),
    )
    # A record also ends where a check's outcome changes, so that its first row can speak for all of them.
    opens_record = rows.differs | run_starts(*checks, rows.numeric)
    first = np.flatnonzero(opens_record)
    n_rows = np.diff(first, append=len(rows.line))

    # From here on, arrays have one entry per record.
    records, line = filtered(rows.text, opens_record), rows.line[first]
    sequence, sequence_names = without_repeats(records["sequence"])
    sequence_names = sequence_names.str.strip_chars(PADDING)
    is_comment = sequence_names.str.contains("^[#>]").to_numpy()[sequence]
    type_number, types = numbered(records["type"])
    kind = np.array([kind_of(name) for name in types], dtype=np.int8)[type_number]
    is_last_exon = np.array([name.lower() in LAST_EXON_TYPES for name in types], dtype=bool)[type_number]
    strand = _strand_codes(records)
    # A row of column names has neither coordinates nor a known type.
    could_be_feature = rows.numeric[first] | (kind != Kind.OTHER.value)
    is_feature = could_be_feature & ~is_comment
    is_feature_row = np.repeat(is_feature, n_rows)

    if len(narrow_lines) or not is_feature.all():
        wide_lines = rows.line[~is_feature_row]
        number = np.sort(np.concatenate([narrow_lines, wide_lines]))
        # Many files have a comment after each gene. Not cutting the chunk into lines for those saves 5% of reading.
        text = lines()[number] if narrow_text is None or len(wide_lines) else narrow_text
        findings.others = sort_other_lines(number, text, np.isin(number, wide_lines), n_lines)
    findings.two_rows_on_line = _first_with_two_rows(rows.line[rows.has_second_start & is_feature_row], lines)
    findings.n_rows = _count_kinds(kind[is_feature], n_rows[is_feature]) + Counter({Kind.EXON: n_exons_dropped})
    if is_feature.any():
        findings.first_feature = int(line[is_feature.argmax()])
        used_types = np.flatnonzero(np.bincount(type_number[is_feature]))
        findings.types = {types[number] for number in used_types}

        in_range, ascends, descends, has_misplaced_attributes = (check[first] for check in checks)
        is_minus = is_feature & in_range & (strand == MINUS)
        high_to_low = is_minus & descends
        findings.has_minus_low_to_high = bool((is_minus & ascends).any())
        findings.high_to_low = _first_of_each_kind(line[high_to_low], kind[high_to_low], lines)
        findings.n_high_to_low = _count_kinds(kind[high_to_low], n_rows[high_to_low])

        has_place = in_range & (strand != _NO_STRAND) & (sequence_names != "").to_numpy()[sequence]
        is_backwards = descends & ~is_minus
        invalid = is_feature & (~has_place | has_misplaced_attributes | is_backwards)
        findings.invalid_rows = _first_of_each_kind(line[invalid], kind[invalid], lines)
        last_line_is_feature = is_feature[-1] and rows.line[-1] == n_lines
        if findings.ends_within_a_line and last_line_is_feature:
            _check_last_row(records["attributes"][-1], Kind(kind[-1]), findings)

    intervals = Intervals(np.where(checks.in_range, low - 1, 0), np.where(checks.in_range, high, 0))
    phase = rows.phase
    if not is_feature.all():
        records, kind, strand = filtered(records, is_feature), kind[is_feature], strand[is_feature]
        sequence, is_last_exon, n_rows = sequence[is_feature], is_last_exon[is_feature], n_rows[is_feature]
        intervals, phase = intervals.take(is_feature_row), phase[is_feature_row]
    record = np.repeat(np.arange(len(kind)), n_rows)
    return Features(records, sequence_names, sequence, kind, strand, is_last_exon, record, intervals, phase), findings


def _strand_codes(records: pl.DataFrame) -> Ints:
    number, texts = numbered(records["strand"])
    codes = [bad_lines.STRAND_CODES.get(text, _NO_STRAND) for text in texts]
    return np.array(codes, dtype=np.int8)[number]


def _has_attributes_in_column_8(rows: Rows, lines: _Lines) -> Mask:
    found = np.zeros(len(rows.line), dtype=bool)
    if rows.odd_phase.any():
        text = lines()[rows.line[rows.odd_phase]]
        is_word = text.str.contains(bad_lines.WORD_IN_COLUMN_8) & ~text.str.contains(bad_lines.NO_VALUE_IN_COLUMN_8)
        found[rows.odd_phase] = is_word.to_numpy()
    return found


def _first_with_two_rows(suspects: Ints, lines: _Lines) -> int | None:
    if not len(suspects):
        return None
    has_two_rows = lines()[suspects].str.contains(bad_lines.TWO_ROWS).to_numpy()
    found = suspects[has_two_rows]
    return int(found[0]) if len(found) else None


def _count_kinds(kind: Ints, n_rows: Ints) -> Counter[Kind]:
    totals = np.bincount(kind, n_rows)
    return Counter({Kind(code): int(totals[code]) for code in np.flatnonzero(totals).tolist()})


def _first_of_each_kind(line: Ints, kind: Ints, lines: _Lines) -> dict[Kind, Line]:
    """For each kind of part among these invalid rows, the first one's number and the cause."""
    found = {}
    for part in set(kind[kind <= LAST_PART].tolist()):
        number = int(line[kind == part][0])
        found[Kind(part)] = Line(number, bad_lines.why_invalid(lines()[number]))
    return found


def _check_last_row(attributes: str, kind: Kind, findings: Findings) -> None:
    """A last row with no line end is whole, unless a GTF value shows otherwise."""
    has_open_quote = attributes.count('"') % 2 == 1
    # A GFF3 value may hold a lone quote, but there an equals sign comes first.
    is_gtf = re.match(r'[^="]*"', attributes)
    if has_open_quote and is_gtf:
        findings.invalid_rows.setdefault(kind, Line(findings.n_lines, "the file is cut off inside a quoted value"))
