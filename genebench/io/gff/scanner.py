"""Walk through an annotation file chunk by chunk, and stop at the first line that cannot be read."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import polars as pl

from genebench.errors import InputError
from genebench.io.gff.causes import could_be_title, looks_like_bed, why_stray
from genebench.io.gff.kinds import Kind, kind_of
from genebench.io.gff.lines import Features, Findings, Line, split_chunk
from genebench.io.streams import PathLike, as_chunk, excerpt, label_of, read_chunks
from genebench.workers import Workers

if TYPE_CHECKING:
    from gffutils import FeatureDB

Source: TypeAlias = "PathLike | FeatureDB"
T = TypeVar("T")

_FEATURES_PER_CHUNK = 20_000
_MOST_TITLE_LINES = 3


def is_database(source: Any) -> bool:
    return hasattr(source, "all_features")


def source_label(source: Any) -> str:
    if is_database(source):
        return source.dbfn if isinstance(source.dbfn, str) else "FeatureDB"
    return label_of(source)


def _database_chunks(database: "FeatureDB") -> Generator[bytes, None, None]:
    # gffutils invents gene and transcript rows for a GTF; they are not the user's.
    lines = (f"{feature}\n" for feature in database.all_features() if feature.source != "gffutils_derived")
    while chunk := "".join(islice(lines, _FEATURES_PER_CHUNK)):
        yield as_chunk(chunk.encode())


class Scanner(Generic[T]):
    """Collects `digest(features)` for each chunk, and what the file holds as a whole."""

    def __init__(self, source: Any, digest: Callable[[Features], T], more_columns: Sequence[str] = ()) -> None:
        self.label = source_label(source)
        self.digests: list[T] = []
        self.types: set[str] = set()
        self.kinds: set[Kind] = set()
        self._chunks = _database_chunks(source) if is_database(source) else read_chunks(source)
        self._digest, self._more_columns = digest, more_columns
        self._faults: dict[Kind, Line] = {}
        self._n_lines = 0
        self._titles: list[Line] = []
        self._first_text: Line | None = None
        self._reached_fasta = False

    def scan_until(self, kind: Kind) -> None:
        """Read on, keeping every row, until a row of this kind has been seen or the file ends."""
        while kind not in self.kinds and (chunk := self._next_chunk()):
            self._accept(*self._parse(chunk, None))

    def scan_rest(self, needless: pl.Expr | None, workers: Workers) -> None:
        pending: deque[Future[tuple[T, Findings]]] = deque()
        for chunk in iter(self._next_chunk, b""):
            pending.append(workers.submit(self._parse, chunk, needless))
            workers.progress(f"Reading {self.label}: {self._n_lines:,} lines")
            if len(pending) > workers.n:
                self._accept(*pending.popleft().result())
        for future in pending:
            self._accept(*future.result())
        if not self.digests:
            self._accept(*self._parse(as_chunk(b"\n"), None))
        # Reading to the end checks a gzip's checksum, and spares a pipe's writer its SIGPIPE.
        deque(self._chunks, maxlen=0)
        if self._first_text and not self.kinds:
            raise self._not_an_annotation(self._first_text)

    def check_rows(self, kinds: set[Kind]) -> None:
        """Rows of these kinds have to be valid."""
        if faults := [self._faults[kind] for kind in kinds if kind in self._faults]:
            raise self._error(*min(faults))

    def close(self) -> None:
        self._chunks.close()

    def _next_chunk(self) -> bytes:
        return b"" if self._reached_fasta else next(self._chunks, b"")

    def _parse(self, chunk: bytes, needless: pl.Expr | None) -> tuple[T, Findings]:
        features, findings = split_chunk(chunk, needless, self._more_columns)
        return self._digest(features), findings

    def _accept(self, digest: T, found: Findings) -> None:
        if self._reached_fasta:
            return

        def in_file(line: Line) -> Line:
            return Line(line.number + self._n_lines, line.text)

        for stray in found.strays:
            above_features = not self.kinds and (found.first_feature is None or stray.number < found.first_feature)
            self._titles.append(in_file(stray))
            if not (above_features and could_be_title(stray.text)):
                raise self._error(in_file(stray).number, why_stray(stray.text))
            if len(self._titles) > _MOST_TITLE_LINES:
                raise self._not_an_annotation(self._titles[0])
        self._first_text = self._first_text or (found.first_text and in_file(found.first_text))
        self._faults = {kind: in_file(line) for kind, line in found.faults.items()} | self._faults
        self.types |= found.types
        self.kinds |= set(map(kind_of, found.types))
        if found.fasta and not self.kinds and "##FASTA" not in found.fasta.text:
            raise self._error(in_file(found.fasta).number, "this is FASTA, not GFF or GTF")
        self._reached_fasta = found.fasta is not None
        self._n_lines += found.n_lines
        self.digests.append(digest)

    def _not_an_annotation(self, line: Line) -> InputError:
        kind = "BED, not GFF or GTF" if looks_like_bed(line.text) else "no GFF or GTF row of tab-separated columns"
        return self._error(line.number, f"this is {kind}: {excerpt(line.text)}")

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.label}, line {line}: {cause}")
