"""Tell the product's files in a folder from the user's. Content decides, as names can coincide."""

from collections.abc import Iterator
from pathlib import Path

from genebench import formats
from genebench.options import ChartFormat

_SIGNED_WITHIN = 4096
_TABLE_HEADS = {
    formats.COMPARISON: "measure\tprediction_a\tprediction_b\t",
    formats.STRATA: "prediction\tby\tstratum\t",
}


def track_signature(file_name: str) -> str:
    """Tracks are named after predictions, so each records its name: a renamed copy is the user's."""
    return f"# {formats.SIGNATURE} as {file_name}\n"


def own_files(folder: Path) -> Iterator[Path]:
    """The files there that a new result outdates."""
    charts = [f"{chart}.{suffix}" for chart in formats.CHARTS for suffix in ChartFormat]
    signed = [formats.TRANSCRIPTS, formats.MULTIQC_TABLE, formats.MULTIQC_DRIFT, formats.REPORT, *charts]
    marks = {folder / name: mark for name, mark in (dict.fromkeys(signed, formats.SIGNATURE) | _TABLE_HEADS).items()}
    marks |= {path: track_signature(path.name) for path in (folder / formats.TRACKS).glob("*.bed")}
    return (path for path, mark in marks.items() if _holds(path, mark))


def own_summary_charts(folder: Path) -> Iterator[Path]:
    charts = (folder / f"{formats.SUMMARY}.{suffix}" for suffix in ChartFormat)
    return (path for path in charts if _holds(path, formats.SIGNATURE))


def _holds(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_SIGNED_WITHIN)
        file.seek(max(0, path.stat().st_size - _SIGNED_WITHIN))
        return mark.encode(errors="replace") in head + file.read()
