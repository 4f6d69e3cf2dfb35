"""Read the sample sheet, as an editor or a spreadsheet saved it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

_REQUIRED = ("species", "reference", "predictor", "path")


class SheetError(ValueError):
    pass


@dataclass
class Species:
    name: str
    folder: str
    reference: str = ""
    genome: str = ""
    predictions: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        return [self.reference, *self.predictions.values(), *([self.genome] if self.genome else [])]


def read_sheet(path: str) -> dict[str, Species]:
    """The species, by the name of their result folder."""
    found: dict[str, Species] = {}
    for line, row in _rows(path):
        try:
            _add(found, row)
        except SheetError as error:
            raise SheetError(f"{path}, line {line}: {error}") from None
    for species in found.values():
        if not species.reference:
            raise SheetError(f"{path}: no row gives the reference of {species.name}")
    if not found:
        raise SheetError(f"{path}: has no rows under its header")
    return {species.folder: species for species in found.values()}


def _add(found: dict[str, Species], row: dict[str, str]) -> None:
    for column in ("species", "predictor", "path"):
        if not row.get(column):
            raise SheetError(f"the {column} is empty")
    row |= {column: unicodedata.normalize("NFC", row[column]) for column in ("species", "predictor")}
    # The folder's name is a wildcard, which executors pass through shells and job names.
    folder = re.sub(r"[^\w.+-]+", "_", row["species"]).strip("._-") or "species"
    species = found.setdefault(unicodedata.normalize("NFKC", folder).casefold(), Species(row["species"], folder))
    if species.name != row["species"]:
        raise SheetError(f"the species {species.name!r} and {row['species']!r} are spelled too much alike")
    for column in ("reference", "genome"):
        given, before = os.path.expanduser(row.get(column, "")), getattr(species, column)
        if given and before and given != before:
            raise SheetError(f"{species.name} already has the {column} {before}")
        setattr(species, column, given or before)
    if "=" in row["predictor"]:
        raise SheetError("a predictor's name cannot hold '='")
    path = os.path.expanduser(row["path"])
    if species.predictions.setdefault(row["predictor"], path) != path:
        raise SheetError(f"{species.name} already has a prediction by {row['predictor']}")


def _rows(path: str) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SheetError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SheetError(f"{path}: is not UTF-8 text; save it as 'CSV UTF-8'") from None
    # The header tells the separator, and whatever stands above it is a title.
    for separator in "\t,;":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        names = ([cell.lower() for cell in row] for row in rows)
        if header := next((row for row in names if set(_REQUIRED) <= set(row)), None):
            for row in rows:
                if any(row[len(header) :]) and not row[0].startswith("#"):
                    raise SheetError(f"{path}, line {reader.line_num}: has more cells than the header")
                if any(row) and not row[0].startswith("#") and [cell.lower() for cell in row] != header:
                    yield reader.line_num, dict(zip(header, row, strict=False))
            return
    raise SheetError(f"{path}: needs a header with {', '.join(_REQUIRED)} (and perhaps genome), between tabs or commas")
