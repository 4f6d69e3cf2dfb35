"""Read back what `genebench eval` wrote."""

import io
import json
import re
from pathlib import Path

import polars as pl

from genebench.benchmark.summaries import Json
from genebench.errors import InputError
from genebench.formats import RESULTS, SCHEMA_VERSION, TRANSCRIPTS
from genebench.io.streams import label_of

_LONG_LIST = re.compile(rb'"(?:gt|pred)_segment_lengths": \[')


def folder_of(path: Path) -> Path:
    """Makefiles know a result by its `results.json`, so that may stand for its folder."""
    return path.parent if path.name == RESULTS and not path.is_dir() else path


def read_results(folder: Path) -> Json:
    """`results.json` without its lists of segment lengths, which are nearly all of its size."""
    path = folder / RESULTS
    try:
        text = path.read_bytes()
    except OSError as error:
        raise InputError(f"{label_of(path)}: {error.strerror}. Give a folder that `genebench eval` wrote.") from None
    kept, done = [], 0
    while (found := _LONG_LIST.search(text, done)) and (end := text.find(b"]", found.end())) >= 0:
        kept.append(text[done : found.end()])
        done = end
    try:
        document: Json = json.loads(b"".join([*kept, text[done:]]))
        version = document["schema_version"]
        if version > SCHEMA_VERSION:
            raise InputError(f"{label_of(path)}: has schema version {version}; upgrade genebench to read it")
        if not (document["settings"]["evaluation_scope"] and document["reference"] and document["predictions"]):
            raise KeyError("predictions")
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{label_of(path)}: is damaged, or is not from genebench ({error})") from None
    return document


def read_transcripts(folder: Path, document: Json) -> pl.DataFrame | None:
    """None for an `Evaluator`'s folder, which has no chains."""
    path = folder / TRANSCRIPTS
    if document["reference"]["path"] is None and not path.exists():
        return None
    try:
        table = pl.read_parquet(io.BytesIO(path.read_bytes()))
        counts = dict(table.filter(pl.col("side") == "predicted")["prediction"].value_counts().iter_rows())
    except OSError as error:
        raise InputError(f"{label_of(path)}: {error.strerror or error}") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{label_of(path)}: is damaged ({str(error).splitlines()[0]})") from None
    expected = {name: entry["input"]["n_transcripts"] for name, entry in document["predictions"].items()}
    if counts != {name: n for name, n in expected.items() if n}:
        raise InputError(f"{label_of(path)}: is from another run than {RESULTS}; run `genebench eval` again")
    return table
