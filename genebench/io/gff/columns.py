"""Split a chunk of lines into columns.

A call into Polars costs as much as a thousand rows do, and lets go of the GIL. So each step here is
one `select_seq`, and a file's time goes into its rows.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.grouping import Array, first_of_each, ranks
from genebench.io.streams import COLUMNS, PADDING

_START, _END = (pl.col(name).cast(pl.Int64, strict=False) for name in ("start", "end"))
_COORDINATES = [_START.fill_null(0), _END.fill_null(0), (_START.is_not_null() & _END.is_not_null()).alias("numeric")]
_HAS_ATTRIBUTES = pl.col("attributes").is_not_null()
_SEQUENCE = pl.col("sequence")
_RECORD = [
    pl.col("attributes").fill_null(""),
    pl.col("type").hash().alias("type_hash"),
    pl.col("strand").hash().alias("strand_hash"),
    (_SEQUENCE.str.starts_with("#") | _SEQUENCE.str.starts_with(">")).alias("is_comment"),
    (_SEQUENCE != "").alias("has_sequence"),
]


class Rows(NamedTuple):
    """The lines of a chunk that may matter. A coordinate that is no integer is 0."""

    n_lines: int
    text: pl.DataFrame
    line: Array
    start: Array
    end: Array
    numeric: Array
    wide: Array
    """Whether the line has at least 8 columns."""
    differs: Array
    """Whether its text columns differ from the previous row's."""


def split_rows(chunk: bytes, needless: pl.Expr | None, more: Sequence[str], lines: Callable[[], pl.Series]) -> Rows:
    names = list(dict.fromkeys(["sequence", "type", "strand", "attributes", *more]))
    table = _read(chunk, names, pl.Int64)
    n_lines, line = len(table), np.arange(1, len(table) + 1)
    if needless is not None:
        kept = table.select_seq((needless & _HAS_ATTRIBUTES).ne_missing(True)).to_series()
        table, line = pl.DataFrame([column.filter(kept) for column in table]), line.compress(kept.to_numpy())
    table = table.rechunk()
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in names).alias("differs")
    found = table.select_seq(*_COORDINATES, _HAS_ATTRIBUTES, differs)
    start, end, numeric, wide, changes = (column.to_numpy() for column in found)
    if not wide.all():
        wide = wide.copy()
        wide[~wide] = (lines()[line[~wide]].str.count_matches("\t", literal=True) >= 7).to_numpy()
    if (wide & ~numeric).any():
        padded = _read(chunk, [], pl.String)[line - 1].select_seq(pl.all().str.strip_chars(PADDING))
        start, end, numeric = (column.to_numpy() for column in padded.select_seq(_COORDINATES))
    return Rows(n_lines, pl.DataFrame([table[name] for name in names]), line, start, end, numeric, wide, changes)


def _read(chunk: bytes, names: Sequence[str], coordinate_type: type[pl.DataType]) -> pl.DataFrame:
    """A row for every line. What is missing, empty or no number is null."""
    schema = {name: coordinate_type if name in ("start", "end") else pl.String for name in COLUMNS}
    scan = pl.scan_csv(
        chunk, separator="\t", quote_char=None, schema=schema, truncate_ragged_lines=True, ignore_errors=True
    )
    return scan.select(*names, "start", "end").collect()


def as_records(text: pl.DataFrame) -> pl.DataFrame:
    """Trims the sequence, and adds `is_comment`, `has_sequence` and what `numbered` needs."""
    return text.with_columns_seq(_SEQUENCE.fill_null("").str.strip_chars(PADDING)).with_columns_seq(_RECORD)


def numbered(records: pl.DataFrame, name: str) -> tuple[Array, list[str]]:
    """Each record's number for its type or strand, and the trimmed text of each number."""
    number = ranks(records[f"{name}_hash"].to_numpy())
    return number, [(text or "").strip(PADDING) for text in records[name][first_of_each(number)].to_list()]
