"""Read the tab-separated columns of a chunk's lines.

Each call into Polars costs as much as a thousand rows do, and hands the GIL to another thread. So each
step here puts all its expressions into one `select_seq`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask
from genebench.io.chunks import PADDING, WIDE_COLUMNS, as_chunk, has_tab

FEWEST_COLUMNS = 8
# GenBank's marks for a gene that goes on past the coordinate.
PARTIAL_MARKS = "<>"

_USUAL_COLUMNS = ("sequence", "type", "strand", "attributes")
_NUMBER_COLUMNS = ("start", "end", "second_start")
_START, _END = (pl.col(name).cast(pl.Int64, strict=False) for name in ("start", "end"))
_COORDINATES = [_START.fill_null(0), _END.fill_null(0), (_START.is_not_null() & _END.is_not_null()).alias("numeric")]
_PHASE = pl.col("phase")
_PHASE_VALUE = pl.when(_PHASE == "1").then(1).when(_PHASE == "2").then(2).otherwise(0).cast(pl.Int8)
_HAS_ATTRIBUTES = pl.col("attributes").is_not_null()
_HAS_SECOND_START = pl.col("second_start").is_not_null()
_SEQUENCE = pl.col("sequence")


class Rows(NamedTuple):
    """The lines of a chunk that have at least 8 columns and may matter. A coordinate that is no integer is 0."""

    text: pl.DataFrame
    """The usual columns have no nulls."""
    line: Ints
    start: Ints
    end: Ints
    numeric: Mask
    """Whether both coordinates are integers."""
    phase: Ints
    odd_phase: Mask
    """Whether column 8 is long, or is the last column, and so may hold the attributes."""
    has_second_start: Mask
    """Whether column 12 is an integer, as when the line holds two rows."""
    differs: Mask
    """Whether its text columns differ from the previous row's."""


class ChunkColumns(NamedTuple):
    n_lines: int
    rows: Rows
    narrow_lines: Ints
    """The numbers of the lines that have too few columns for a feature."""
    narrow_text: pl.Series | None
    """Each of those up to its first tab, if all are comments; else None. Only then can that stand for the line."""
    n_exons_dropped: int


def read_columns(
    chunk: bytes, needless: pl.Expr | None, more: Sequence[str], lines: Callable[[], pl.Series]
) -> ChunkColumns:
    """Reads the usual columns and those in `more`, and leaves out the rows for which `needless` is true."""
    names = list(dict.fromkeys([*_USUAL_COLUMNS, *more]))
    columns = [*names, "phase", *_NUMBER_COLUMNS]
    if not has_tab(chunk):
        # Gigabytes of sequences may follow the features, and have no columns.
        n_lines = len(lines()) - 1
        no_rows = _as_rows(_read(as_chunk(b"\n"), columns, pl.Int64).clear(), np.arange(0), names)
        return ChunkColumns(n_lines, no_rows, np.arange(1, n_lines + 1), None, 0)

    table = _read(chunk, columns, pl.Int64)
    n_lines = len(table)
    line = np.arange(1, n_lines + 1)
    # A damaged line is an error whatever its type, so only ordinary rows may be dropped.
    is_ordinary = ~_HAS_SECOND_START & ~_SEQUENCE.str.starts_with("#")
    droppable = pl.lit(False) if needless is None else needless & is_ordinary
    dropped = (droppable & _HAS_ATTRIBUTES).eq_missing(True)
    is_exon = pl.col("type").eq_missing("exon")
    flags = table.select_seq(_HAS_ATTRIBUTES, dropped=dropped, dropped_exon=dropped & is_exon)
    wide, is_dropped = flags["attributes"].to_numpy(), flags["dropped"].to_numpy()
    first_columns = table["sequence"].filter(~flags["attributes"]).fill_null("")
    has_only_comments = first_columns.str.starts_with("#").all()
    if not has_only_comments:
        # Polars gives null for an empty column as for a missing one, so only the line's tabs can tell.
        wide = wide.copy()
        n_tabs = lines()[line[~wide]].str.count_matches("\t", literal=True).to_numpy()
        wide[~wide] = n_tabs >= FEWEST_COLUMNS - 1
    kept = wide & ~is_dropped

    rows = _as_rows(filtered(table, kept).rechunk(), line.compress(kept), names)
    if not rows.numeric.all():
        rows = _with_trimmed_coordinates(rows, chunk)
    narrow_text = first_columns if has_only_comments else None
    return ChunkColumns(n_lines, rows, line.compress(~wide), narrow_text, int(flags["dropped_exon"].sum()))


def _read(chunk: bytes, names: Sequence[str], number_type: type[pl.DataType]) -> pl.DataFrame:
    """A row for every line. What is missing, empty or no number is null."""
    schema = {name: number_type if name in _NUMBER_COLUMNS else pl.String for name in WIDE_COLUMNS}
    scan = pl.scan_csv(
        chunk, separator="\t", quote_char=None, schema=schema, truncate_ragged_lines=True, ignore_errors=True
    )
    return scan.select(names).collect()


def _as_rows(table: pl.DataFrame, line: Ints, names: Sequence[str]) -> Rows:
    column_differs = [pl.col(name).ne_missing(pl.col(name).shift()) for name in names]
    differs = pl.any_horizontal(column_differs).alias("differs")
    is_long = (_PHASE.str.len_bytes() > 1).eq_missing(True)
    odd_phase = (is_long | ~_HAS_ATTRIBUTES).alias("odd_phase")
    found = table.select_seq(*_COORDINATES, _PHASE_VALUE.alias("phase"), odd_phase, _HAS_SECOND_START, differs)
    if found["odd_phase"].any():
        trimmed = table.select_seq(_PHASE.str.strip_chars(PADDING))
        found = found.with_columns(phase=trimmed.select_seq(_PHASE_VALUE).to_series())
    text = pl.DataFrame([_filled(table[name]) if name in _USUAL_COLUMNS else table[name] for name in names])
    return Rows(text, line, *(column.to_numpy() for column in found))


def _filled(column: pl.Series) -> pl.Series:
    return column.fill_null("") if column.has_nulls() else column


def _with_trimmed_coordinates(rows: Rows, chunk: bytes) -> Rows:
    """Read the coordinates again as text, for the rare file that has something around them."""
    texts = _read(chunk, ["start", "end"], pl.String)[rows.line - 1]
    trimmed = texts.select_seq(pl.all().str.strip_chars(PADDING).str.strip_chars_start(PARTIAL_MARKS))
    start, end, numeric = (column.to_numpy() for column in trimmed.select_seq(_COORDINATES))
    return rows._replace(start=start, end=end, numeric=numeric)


def filtered(table: pl.DataFrame, kept: Mask) -> pl.DataFrame:
    """As `table.filter`, which would plan a query first."""
    if kept.all():
        return table
    kept_column = pl.Series(kept)
    return pl.DataFrame([column.filter(kept_column) for column in table])


def without_repeats(column: pl.Series) -> tuple[Ints, pl.Series]:
    """For a column without nulls: each row's index among the values that differ from the one before, and those.

    >>> index, values = without_repeats(pl.Series(["a", "a", "b", "a"]))
    >>> index.tolist(), values.to_list()
    ([0, 0, 1, 2], ['a', 'b', 'a'])
    """
    differs = np.ones(len(column), dtype=bool)
    differs[1:] = (column[1:] != column[:-1]).to_numpy()
    return np.cumsum(differs) - 1, column if differs.all() else column.filter(pl.Series(differs))


def numbered(column: pl.Series) -> tuple[Ints, list[str]]:
    """For a column with few distinct values: each row's number, and the trimmed text of each number."""
    hashes = column.hash()
    first = hashes.arg_unique().to_numpy()
    keys = hashes.to_numpy()
    first = first[np.argsort(keys[first])]
    return np.searchsorted(keys[first], keys), [text.strip(PADDING) for text in column[first].to_list()]
