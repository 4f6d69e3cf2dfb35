"""Write and read `results.json`. Its text is strict and indented, with each list of numbers on one line."""

import json
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from genebench.errors import InputError
from genebench.formats import LONG_LISTS, RESULTS, SCHEMA_VERSION
from genebench.paths import path_as_text
from genebench.reports.files.result_folder import damaged

_LONG_LIST = re.compile(rf'"(?:{"|".join(LONG_LISTS)})":\s*\['.encode())
# Given an option, `json.dumps` would make a new encoder for each value.
_encode = json.JSONEncoder(allow_nan=False).encode


def plain(value: Any) -> Any:
    """A deep copy with lists in place of arrays, and text in place of enums."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Enum):
        return value.value
    return value.tolist() if isinstance(value, np.ndarray) else value


def dumps(document: object) -> str:
    return "".join([*_pieces(document, "\n"), "\n"])


def _pieces(value: object, newline: str) -> Iterator[str]:
    """`newline` is a line break and the indent of the line on which the value begins."""
    inner = newline + "  "
    if isinstance(value, np.ndarray):
        # Polars writes a million numbers several times faster than json does.
        numbers = pl.DataFrame({"n": value}).write_csv(include_header=False, line_terminator=", ")
        yield "[" + numbers.removesuffix(", ") + "]"
    elif isinstance(value, dict) and value:
        for i, (key, item) in enumerate(value.items()):
            yield "," if i else "{"
            yield f"{inner}{_encode(key)}: "
            yield from _pieces(item, inner)
        yield newline + "}"
    elif isinstance(value, list) and value and isinstance(value[0], dict | list):
        for i, item in enumerate(value):
            yield "," if i else "["
            yield inner
            yield from _pieces(item, inner)
        yield newline + "]"
    else:
        yield str(value) if type(value) is int else _encode(value)


def read_results(folder: Path, *, long_lists: bool = False) -> dict[str, object]:
    """`results.json`, as a rule without its lists of segment lengths, which are nearly all of its size."""
    path = folder / RESULTS
    try:
        text = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path_as_text(path)}: {error.strerror}. Give a folder that `genebench eval` wrote."
        ) from None
    try:
        document = json.loads(text if long_lists else _with_long_lists_emptied(text))
    except (ValueError, RecursionError) as error:
        raise damaged(path, error) from None
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int:
        raise damaged(path, "schema_version is missing, or is not a whole number")
    if version > SCHEMA_VERSION:
        raise InputError(f"{path_as_text(path)}: has schema version {version}; upgrade genebench to read it")
    return document


def _with_long_lists_emptied(text: bytes) -> bytes:
    """
    >>> _with_long_lists_emptied(b'{"gt_segment_lengths": [30, 60], "n": [2]}')
    b'{"gt_segment_lengths": [], "n": [2]}'
    """
    kept = []
    done = 0
    while opening := _LONG_LIST.search(text, done):
        closing = text.find(b"]", opening.end())
        if closing < 0:
            break
        kept.append(text[done : opening.end()])
        done = closing
    return b"".join([*kept, text[done:]])
