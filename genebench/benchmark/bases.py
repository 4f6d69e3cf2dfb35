"""Read transcripts' bases from a genome, 5' to 3', many at a time."""

from typing import Protocol

import numpy as np

from genebench.benchmark.annotation import Annotation, flip_minus
from genebench.benchmark.grouping import Array, heads, offsets_of, pack, ranges
from genebench.benchmark.intervals import Intervals
from genebench.benchmark.names import NameMatcher
from genebench.benchmark.notes import a_few, counted
from genebench.errors import InputError

_TILE_BITS = 18
_TILES_AT_ONCE = 64
_COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGTRYKMBVDH", b"TGCAYRMKVBHD"), dtype=np.uint8)


class Genome(Protocol):
    label: str
    lengths: dict[str, int]

    def fetch(self, name: str, start: int, end: int) -> bytes:
        """Upper-case bases; 0-based, half-open and within the sequence."""


class BaseReader:
    """The genome under one annotation's sequence numbers. It refuses the wrong assembly."""

    def __init__(
        self, genome: Genome, annotation: Annotation, label: str, matcher: NameMatcher, circular: frozenset[str]
    ) -> None:
        self._genome = genome
        matches = matcher.match(annotation.sequence_names, genome.lengths)
        if absent := [name for name in annotation.used_names if name not in matches]:
            raise InputError(
                f"{label} has transcripts on {counted(len(absent), 'sequence')} that {genome.label} lacks "
                f"({a_few(absent)}); it has {a_few(list(genome.lengths))}. "
                "Is it the wrong assembly? If only the names differ, give --alias."
            )
        self._names = [matches.get(name, "") for name in annotation.sequence_names]
        self._circular = [name in circular for name in annotation.sequence_names]
        length = np.array([genome.lengths.get(name, 0) for name in self._names], dtype=np.int64)[annotation.sequence]
        wraps = np.array(self._circular, dtype=bool)[annotation.sequence] & (length > 0)
        end = annotation.genome_spans.end
        if (beyond := np.flatnonzero((end > length) & ~(wraps & (end <= 2 * length)))).size:
            i = int(beyond[0])
            raise InputError(
                f"{label}: {annotation.transcript_id[i]} ends at {end[i]:,}, but "
                f"{annotation.sequence_names[annotation.sequence[i]]} has {length[i]:,} bases in {genome.label}. "
                "Is it the wrong assembly?"
            )

    def read(self, annotation: Annotation, transcript: Array, intervals: Intervals) -> Array:
        """The bases of 5'-to-3' intervals on these transcripts' strands, concatenated as ASCII."""
        sequence, minus = annotation.sequence[transcript], annotation.minus[transcript]
        start, end = flip_minus(intervals, minus)
        lengths = intervals.lengths
        destination = offsets_of(lengths)
        bases = np.empty(destination[-1], dtype=np.uint8)
        # Neighbours are fetched together, a tile at a time.
        tile = pack(sequence, start >> _TILE_BITS)
        order = np.argsort(tile, kind="stable")
        cuts = np.append(np.flatnonzero(heads(tile[order])), len(order))
        for low in range(0, len(cuts) - 1, _TILES_AT_ONCE):
            edges = cuts[low : low + _TILES_AT_ONCE + 1]
            rows, first = order[edges[0] : edges[-1]], edges[:-1] - edges[0]
            tiles = Intervals(np.minimum.reduceat(start[rows], first), np.maximum.reduceat(end[rows], first))
            text = b"".join(map(self._fetch, sequence[rows[first]].tolist(), *(edge.tolist() for edge in tiles)))
            source = start[rows] + np.repeat(offsets_of(tiles.lengths)[:-1] - tiles.start, np.diff(edges))
            letters = np.frombuffer(text, dtype=np.uint8)
            for on_minus in (False, True):
                pick = minus[rows] == on_minus
                n, to = lengths[rows[pick]], destination[rows[pick]]
                if on_minus:
                    bases[ranges(to, n)] = _COMPLEMENT[letters[::-1][ranges(len(text) - source[pick] - n, n)]]
                else:
                    bases[ranges(to, n)] = letters[ranges(source[pick], n)]
        return bases

    def _fetch(self, sequence: int, start: int, end: int) -> bytes:
        """Beyond its ends a circular sequence wraps, and a linear one is N."""
        name = self._names[sequence]
        length = self._genome.lengths[name]
        parts = []
        while start < end:
            lap, offset = divmod(start, length)
            n = min(end - start, length - offset)
            known = lap == 0 or self._circular[sequence]
            parts.append(self._genome.fetch(name, offset, offset + n) if known else b"N" * n)
            start += n
        return b"".join(parts)
