"""A BED track per prediction, for IGV or JBrowse: where it disagrees with the reference."""

import re
from pathlib import Path

import polars as pl

from genebench.benchmark.explain.review import Review
from genebench.benchmark.explain.stored_transcripts import by_prediction
from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.benchmark.explain.wrong_bases import wrong_bases
from genebench.reports.files.own_files import track_signature
from genebench.reports.files.polars_output import polars_output
from genebench.reports.palette import STRETCH_COLOURS

_NAMES = {Stretch.DRIFT_1: "drift_1", Stretch.DRIFT_2: "drift_2", Stretch.MISSED: "missed", Stretch.EXTRA: "extra"}
# Browsers show names as HTML, and split lines at blanks.
_UNSAFE_IN_NAME = r"""[\s<>&"'[:cntrl:]]"""
_LONGEST_GENE_ID = 200
_LONGEST_FILE_STEM = 100


def write_tracks(folder: Path, transcripts: pl.DataFrame, reviewed: Review, names: list[str]) -> list[Path]:
    """Returns the paths of the tracks."""
    own = by_prediction(transcripts, names)
    folder.mkdir()
    paths = [folder / f"{stem}.bed" for stem in _file_stems(names)]
    for name, path in zip(names, paths, strict=True):
        rows = _bed_rows(wrong_bases(own[name], reviewed.drifts[name]))
        stem = path.stem
        with polars_output(path) as file:
            header = f'track name="{stem}" description="{stem}: missed, extra and drifting bases" itemRgb="On"\n'
            file.write((header + track_signature(path.name)).encode())
            rows.write_csv(file, separator="\t", include_header=False, quote_style="never")
    return paths


def _bed_rows(wrong: pl.DataFrame) -> pl.DataFrame:
    """BED's nine columns."""
    kind = pl.col("kind")
    words = {stretch.value: word for stretch, word in _NAMES.items()}
    colours = {stretch.value: _as_rgb(STRETCH_COLOURS[stretch]) for stretch in _NAMES}
    safe_gene = pl.col("gene").str.replace_all(_UNSAFE_IN_NAME, "_").str.head(_LONGEST_GENE_ID)
    rows = wrong.select(
        "sequence",
        "start",
        "end",
        name=kind.replace_strict(words, return_dtype=pl.String) + ":" + safe_gene,
        score=0,
        strand="strand",
        thick_start="start",
        thick_end="end",
        colour=kind.replace_strict(colours, return_dtype=pl.String),
    )
    return rows.unique().sort("sequence", "start", "end", "strand", "name")


def _as_rgb(colour: str) -> str:
    """
    >>> _as_rgb("#0072B2")
    '0,114,178'
    """
    return ",".join(str(byte) for byte in bytes.fromhex(colour.removeprefix("#")))


def _file_stems(names: list[str]) -> list[str]:
    """Some file systems ignore letter case, so the stems differ in more than that."""
    stems: list[str] = []
    for name in names:
        safe = re.sub(r"[^A-Za-z0-9._+-]+", "_", name).strip("._-")
        stem = safe[:_LONGEST_FILE_STEM] or "prediction"
        while stem.lower() in map(str.lower, stems):
            stem += f"_{len(stems) + 1}"
        stems.append(stem)
    return stems
