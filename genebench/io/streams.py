"""Open any input, and hand it on as pieces of text that end at a line end."""

import os
from collections.abc import Generator, Iterator
from typing import IO

import numpy as np
import polars as pl
from xopen import xopen

from genebench.errors import InputError

PathLike = str | os.PathLike[str]

STDIN = "-"
MAX_LINE = 16 << 20
OVERLONG = "the line is longer than the limit of 16 MiB"
COLUMNS = ("sequence", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
# What may surround a field: blanks, a byte-order mark, and a spreadsheet's quotes.
PADDING = ' \r\ufeff\xa0"'

_LINE_0 = "\t".join(COLUMNS).encode() + b"\n"
_FIRST_BLOCK = 1 << 16
_SMALL_BLOCK = 2 << 20
_LARGE_BLOCK = 15 << 20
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
    """The decompressed text of a file, a pipe or standard input, with lines that end in LF.

    Every second block is short, and as a rule completes a line.
    """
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
                # Blocks grow, so that a small file keeps all threads busy and a large one has few blocks.
                size = _FIRST_BLOCK
                while block := stream.read(size):
                    yield block
                    yield stream.readline(_FIRST_BLOCK)
                    size = min(max(size + size // 4, _SMALL_BLOCK), _LARGE_BLOCK)
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor has an error class of its own.
            raise InputError(f"{label_of(path)}: the file is truncated or corrupt ({error})") from None


def read_chunks(path: PathLike) -> Generator[bytes, None, None]:
    """Whole lines, a few megabytes at a time, each chunk made by `as_chunk`.

    Only a chunk's first line can be longer than `MAX_LINE`, and only such a line is ever cut.
    """
    # Freeing one large block raises glibc's thresholds, and it then reuses the memory of chunks
    # instead of asking the kernel anew for each.
    bytes(31 << 20)
    parts: list[bytes] = []
    for block in read_blocks(path):
        parts.append(block)
        if block.endswith(b"\n"):
            yield as_chunk(*parts)
            parts = []
        elif len(parts) > 1:
            text = b"".join(parts)
            if cut := text.rfind(b"\n") + 1 or (len(text) > MAX_LINE + 1) * len(text):
                yield as_chunk(text[:cut])
            parts = [text[cut:]]
    if any(parts):
        yield as_chunk(*parts)


def as_chunk(*parts: bytes) -> bytes:
    """Valid UTF-8 under a line 0 of nine column names, which also keeps Polars from sniffing for compression."""
    chunk = b"".join([_LINE_0, *parts])
    # Decoding would change nothing in ASCII, and would hold the GIL. Joining bytes, and NumPy, do not.
    is_ascii = np.frombuffer(chunk, dtype=np.uint8).max() < 128
    return chunk if is_ascii else chunk.decode(errors="backslashreplace").encode()


def starts_overlong(chunk: bytes) -> bool:
    limit = len(_LINE_0) + MAX_LINE
    return len(chunk) > limit + 1 and chunk.find(b"\n", len(_LINE_0), limit + 2) < 0


def lines_of(chunk: bytes) -> pl.Series:
    """The text of each line, by its number in the chunk."""
    return pl.read_lines(chunk).to_series()


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 50 else text[:47] + "...")
