"""Read the small tables that options name: regions and sequence aliases."""

import os
import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.prepare.selection import Regions
from genebench.errors import InputError, UsageError
from genebench.io.chunks import OVERLONG, PADDING, ends_within_a_line, lines_of, read_chunks, starts_overlong
from genebench.io.gff.bad_lines import MAX_COORDINATE, UNTABBED_ROW
from genebench.io.gff.columns import FEWEST_COLUMNS, PARTIAL_MARKS
from genebench.io.gff.other_lines import OPENS_SEQUENCES
from genebench.io.streams import STDIN, excerpt
from genebench.paths import PathLike, path_as_text

_SCHEMA = {"sequence": pl.String, "start": pl.Int64, "end": pl.Int64}
_NO_CONTENT = r'^[\s\x{feff}",;]*(?:#|$|(?:track|browser)\s)'
# The second column of NCBI's assembly report, and the columns that hold names.
_SEQUENCE_ROLE = re.compile(r"assembled-molecule|\w+-scaffold|\w+-patch")
_SEQUENCE_NAME, _ASSIGNED_MOLECULE, _GENBANK_ACCESSION, _REFSEQ_ACCESSION, _UCSC_NAME = 0, 2, 4, 6, 9
# Columns, counted from 0.
_BED_START, _BED_END = 1, 2
_GFF_TYPE, _GFF_START, _GFF_END, _GFF_STRAND = 2, 3, 4, 6
# Such a GFF row covers a whole sequence, and would select all of it.
_WHOLE_SEQUENCE_TYPES = ["region", "chromosome"]
_HOLDS_NUMBERS = r"[\t,;]\d|\s\d+\s+\d"
_REGION_FILE = re.compile(r"\.(bed|gff3?|gtf|txt|tsv|gz)$|/", re.IGNORECASE)


def _content(path: PathLike) -> Iterator[pl.DataFrame]:
    """The lines that are neither blank, comments nor sequences, each with a list of its `cells`."""
    text = pl.col("text")
    has_tab = text.str.contains("\t", literal=True)
    opens_sequences = text.str.contains(OPENS_SEQUENCES)
    # A line with no tab was typed or saved by a spreadsheet, and has blanks, commas or semicolons between its cells.
    with_tabs_put_in = text.str.strip_chars(PADDING).str.replace_all(" *[,;] *| +", "\t")
    tabbed = pl.when(has_tab).then(text).otherwise(with_tabs_put_in)
    cells = tabbed.str.split("\t").list.eval(pl.element().str.strip_chars(PADDING))
    n_lines, in_sequences = 0, False
    is_fasta, n_rows = None, 0
    for chunk in read_chunks(path):
        if starts_overlong(chunk) and not in_sequences:
            raise InputError(f"{path_as_text(path)}, line {n_lines + 1}: {OVERLONG}")
        lines = pl.DataFrame({"text": lines_of(chunk)[1:]}).with_row_index("line", n_lines + 1)
        n_lines += len(lines)
        if ends_within_a_line(chunk):
            n_lines -= 1  # The line goes on in the next chunk, and is counted there.
        lines = lines.filter(opens_sequences | ~text.str.contains(_NO_CONTENT))
        # Sequences go on from their header until the next row.
        is_sequence = pl.when(opens_sequences).then(True).when(has_tab).then(False).forward_fill()
        lines = lines.with_columns(is_sequence=is_sequence.fill_null(in_sequences))
        in_sequences = lines["is_sequence"][-1] if len(lines) else in_sequences
        if is_fasta is None and len(lines):
            # Not so after `##FASTA`, which is how a GFF3 without rows says that nothing was found.
            is_fasta = lines["text"][0].lstrip(PADDING).startswith(">")
        rows = lines.filter(~pl.col("is_sequence"))
        n_rows += len(rows)
        yield rows.with_columns(cells=cells)
    if is_fasta and not n_rows:
        raise InputError(f"{path_as_text(path)}: is FASTA, which holds sequences; this option takes a table")


def read_aliases(path: PathLike) -> list[list[str]]:
    rows = [_names_in(row) for lines in _content(path) for row in lines["cells"].to_list()]
    if not any(len(row) > 1 for row in rows):
        raise InputError(f"{path_as_text(path)}: an alias table needs a row with two or more names of a sequence")
    return rows


def _names_in(cells: list[str]) -> list[str]:
    """All cells of a row, unless it is from NCBI's assembly report, which has other facts between the names."""
    if len(cells) > _REFSEQ_ACCESSION and _SEQUENCE_ROLE.fullmatch(cells[1]):
        columns = [_SEQUENCE_NAME, _GENBANK_ACCESSION, _REFSEQ_ACCESSION, _UCSC_NAME]
        # A scaffold's row names the chromosome that it belongs to, but is not that chromosome.
        if cells[1] == "assembled-molecule":
            columns.append(_ASSIGNED_MOLECULE)
        cells = [cells[i] for i in columns if i < len(cells) and cells[i] != "na"]
    return [name for name in cells if name]


def _read_region_file(path: PathLike) -> pl.DataFrame:
    """BED or GFF, told apart row by row."""

    def cell(i: int) -> pl.Expr:
        return pl.col("cells").list.get(i, null_on_oob=True)

    def number(i: int) -> pl.Expr:
        return cell(i).str.strip_chars_start(PARTIAL_MARKS).cast(pl.Int64, strict=False)

    is_gff = (pl.col("cells").list.len() >= FEWEST_COLUMNS) & number(_BED_END).is_null()
    is_whole_sequence = is_gff & cell(_GFF_TYPE).str.to_lowercase().is_in(_WHOLE_SEQUENCE_TYPES)
    is_high_to_low = (cell(_GFF_STRAND) == "-") & (number(_GFF_START) > number(_GFF_END))
    gff_start = pl.when(is_high_to_low).then(number(_GFF_END)).otherwise(number(_GFF_START))
    gff_end = pl.when(is_high_to_low).then(number(_GFF_START)).otherwise(number(_GFF_END))
    start, end = pl.col("start"), pl.col("end")
    parts = [
        lines.filter(~is_whole_sequence).select(
            "line",
            "text",
            sequence=cell(0),
            is_gff=is_gff,
            start=pl.when(is_gff).then(gff_start - 1).otherwise(number(_BED_START)),
            end=pl.when(is_gff).then(gff_end).otherwise(number(_BED_END)),
        )
        for lines in _content(path)
    ]
    if not parts:
        return pl.DataFrame(schema=_SCHEMA)
    rows = pl.concat(parts)
    is_in_range = (start >= 0) & (start <= end) & (end <= MAX_COORDINATE)
    valid = rows.select(is_in_range.fill_null(False)).to_series()
    is_above_first_row = (valid.cum_sum() == 0) & valid.any()
    is_heading = is_above_first_row & ~rows["text"].str.contains(_HOLDS_NUMBERS)
    # As in an annotation, a GFF may have a tool's banner or footer.
    has_gff_rows = (valid & rows["is_gff"]).any()
    is_chatter = has_gff_rows & ~rows["text"].str.contains(f"\t|{UNTABBED_ROW}")
    if len(bad := rows.filter(~valid & ~is_heading & ~is_chatter)):
        raise InputError(
            f"{path_as_text(path)}, line {bad['line'][0]}: expected a BED or GFF row whose start and end are "
            f"whole numbers, in order and up to 10^12: {excerpt(bad['text'][0])}"
        )
    return rows.filter(valid).select(*_SCHEMA)


def _typed_region(text: str) -> tuple[str, int, int]:
    """The sequence, and the 0-based, half-open span.

    >>> _typed_region("chr1:1,001-2,000")
    ('chr1', 1000, 2000)
    >>> _typed_region("HLA-A*01:01")
    ('HLA-A*01:01', 0, 1000000000000)
    """
    name, colon, span = text.strip().rpartition(":")
    edges = re.fullmatch(r"\s*(\d[\d,_]{0,30})\s*(?:-|\u2013|\.\.)\s*(\d[\d,_]{0,30})", span)
    if not (colon and edges):
        return text.strip(), 0, MAX_COORDINATE
    start, end = (int(re.sub("[,_]", "", edge)) for edge in edges.groups())
    if not 1 <= start <= end <= MAX_COORDINATE:
        raise UsageError(f"--region {text}: expected 1 <= START <= END <= 10^12")
    return name, start - 1, end


def read_regions(specs: Sequence[PathLike]) -> Regions:
    """Each is `SEQ`, `SEQ:START-END` or a file."""
    tables, typed = [], []
    for spec in specs:
        is_there = os.path.exists(spec) and not os.path.isdir(spec)
        if not isinstance(spec, str) or is_there or spec == STDIN or _REGION_FILE.search(spec):
            tables.append(_read_region_file(spec))
            if tables[-1].is_empty():
                raise InputError(f"{path_as_text(spec)}: has no regions, so --region would keep nothing")
        else:
            typed.append(_typed_region(path_as_text(spec)))
    return _as_regions(pl.concat([*tables, pl.DataFrame(typed, schema=_SCHEMA, orient="row")]))


def read_region_files(paths: Sequence[PathLike]) -> Regions:
    return _as_regions(pl.concat(map(_read_region_file, paths)))


def _as_regions(table: pl.DataFrame) -> Regions:
    sequence = table["sequence"].rank("dense").to_numpy().astype(np.int64) - 1
    intervals = Intervals(table["start"].to_numpy(), table["end"].to_numpy())
    return Regions(table["sequence"].unique().sort().to_list(), sequence, intervals)
