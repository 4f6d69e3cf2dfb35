"""Open any input, and hand it on as pieces of text that end at a line end."""

import os
from collections.abc import Generator, Iterator
from typing import IO

import polars as pl
from xopen import xopen

from genebench.errors import InputError

PathLike = str | os.PathLike[str]

STDIN = "-"
MAX_LINE = 16 << 20
# What may surround a field: blanks, a byte-order mark, and a spreadsheet's quotes.
PADDING = ' \r\ufeff\xa0"'

_FIRST_BLOCK = 1 << 16
_BLOCK = 8 << 20
_NOT_TEXT = {
    b"\xff\xfe": "is UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "is UTF-16 text; save it as UTF-8",
    b"BAM\x01": "is a BAM file",
    b"PK\x03\x04": "is a spreadsheet or a zip archive, not plain text",
    b"\xd0\xcf\x11\xe0": "is a spreadsheet, not plain text",
    b"SQLite format": "is a database; the library takes it as a gffutils.FeatureDB",
}


def label_of(path: PathLike) -> str:
    """A path as text that can be printed and stored, whatever its bytes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def open_raw(path: PathLike) -> IO[bytes]:
    """A nameless stream, so that content and not suffix decides how it is read."""
    try:
        if os.fspath(path) == STDIN:
            return open(0, "rb", closefd=False)
        with open(path, "rb") as named:
            return open(os.dup(named.fileno()), "rb")
    except IsADirectoryError:
        raise InputError(f"{label_of(path)}: is a folder, not a file") from None
    except OSError as error:
        raise InputError(f"{label_of(path)}: {error.strerror}") from None


def read_blocks(path: PathLike) -> Generator[bytes, None, None]:
    """The decompressed text of a file, a pipe or standard input, with lines that end in LF."""
    blocks = _decompressed(path)
    first = next(blocks, b"")
    for magic, cause in _NOT_TEXT.items():
        if first.startswith(magic):
            raise InputError(f"{label_of(path)}: {cause}")
    if b"\0" in first[:1024]:
        raise InputError(f"{label_of(path)}: is binary or UTF-16, not plain text")
    # Excel on a Mac ends lines with CR alone.
    if first.count(b"\r") > 2 * first.count(b"\n"):
        yield first.replace(b"\r", b"\n")
        yield from (block.replace(b"\r", b"\n") for block in blocks)
    else:
        yield first
        yield from blocks


def _decompressed(path: PathLike) -> Iterator[bytes]:
    with open_raw(path) as raw:
        try:
            with xopen(raw, "rb", threads=0) as stream:
                yield stream.read(_FIRST_BLOCK)
                while block := stream.read(_BLOCK):
                    yield block
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor has an error class of its own.
            raise InputError(f"{label_of(path)}: the file is truncated or corrupt ({error})") from None


def read_chunks(path: PathLike) -> Generator[bytes, None, None]:
    """Whole lines, a few megabytes at a time. Only a line past `MAX_LINE` is ever cut."""
    rest = b""
    for block in read_blocks(path):
        cut = block.rfind(b"\n") + 1
        if cut:
            yield b"".join([rest, memoryview(block)[:cut]])
            rest = block[cut:]
        elif len(rest := rest + block) > MAX_LINE + 1:
            yield rest
            rest = b""
    if rest:
        yield rest


def scan_lines(chunk: bytes) -> pl.LazyFrame:
    """The columns `line`, from 1, and `text`. A last line `#` is added, to tell how many there were."""
    # The first line end keeps Polars from taking text that starts with "x^" for a zlib stream.
    text = b"".join([b"\n", chunk, b"#" if chunk.endswith(b"\n") else b"\n#"])
    return pl.scan_lines(text.decode(errors="backslashreplace").encode(), name="text", row_index_name="line")


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 50 else text[:47] + "...")
