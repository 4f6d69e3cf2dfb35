"""Read transcripts' bases from a genome, 5' to 3', many at a time."""

import io
from typing import NamedTuple, Protocol

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, offsets_of, run_starts
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, lay_out, span_by, union
from genebench.benchmark.model.annotation import Annotation, flip_minus
from genebench.benchmark.model.notes import a_few, counted
from genebench.benchmark.prepare.sequence_names import NameMatcher
from genebench.errors import InputError

_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBVDH", b"TGCAYRMKVBHD")


def reverse_complement(bases: bytes) -> bytes:
    return bases.translate(_COMPLEMENT)[::-1]


class Genome(Protocol):
    """What the engine needs of a FASTA file."""

    file_name: str
    lengths: dict[str, int]

    def fetch(self, sequence: Ints, intervals: Intervals) -> bytes:
        """The upper-case bases of intervals within their sequences, end to end. `sequence` indexes `lengths`."""


class Excerpt(NamedTuple):
    """The bases under some transcripts. A base that several of them share is there once."""

    bases: Ints
    """As ASCII, 5' to 3'."""
    chains: Chains
    """Where each transcript's segments lie in `bases`."""

    def spliced(self, transcript: Ints, position: Ints) -> Ints:
        """The base at a position of each transcript, counted without its introns."""
        segments = self.chains.segments
        # The segments of all transcripts are counted end to end, so that one search serves them all.
        n_before = offsets_of(segments.lengths)
        wanted = n_before[self.chains.offsets[transcript]] + position
        segment = np.searchsorted(n_before, wanted, side="right") - 1
        return self.bases[segments.start[segment] + wanted - n_before[segment]]


class BaseReader:
    """The genome under one annotation's sequence numbers. It refuses the wrong assembly."""

    def __init__(
        self, genome: Genome, annotation: Annotation, file_name: str, matcher: NameMatcher, circular: frozenset[str]
    ) -> None:
        self._genome = genome
        matches = matcher.match(annotation.sequence_names, genome.lengths)
        if absent := [name for name in annotation.used_names if name not in matches]:
            raise InputError(
                f"{file_name} has transcripts on {counted(len(absent), 'sequence')} that {genome.file_name} lacks "
                f"({a_few(absent)}); it has {a_few(list(genome.lengths))}. "
                "Is it the wrong assembly? If only the names differ, give --alias."
            )
        number_of = {name: number for number, name in enumerate(genome.lengths)}
        names = [matches.get(name, "") for name in annotation.sequence_names]
        # These three are by the annotation's numbers for sequences.
        self._in_genome = np.array([number_of.get(name, 0) for name in names], dtype=np.int64)
        self._length = np.array([genome.lengths.get(name, 0) for name in names], dtype=np.int64)
        self._circular = np.array([name in circular for name in annotation.sequence_names], dtype=bool)
        length, on_circle = self._length[annotation.sequence], self._circular[annotation.sequence]
        # A gene across a circle's origin goes on past the end, into a second lap.
        furthest_end = np.where(on_circle, 2 * length, length)
        end = annotation.genome_spans.end
        if (beyond := np.flatnonzero(end > furthest_end)).size:
            i = int(beyond[0])
            raise InputError(
                f"{file_name}: {annotation.transcript_id[i]} ends at {end[i]:,}, but "
                f"{annotation.sequence_names[annotation.sequence[i]]} has {length[i]:,} bases in {genome.file_name}. "
                "Is it the wrong assembly?"
            )

    def sequence_keys(self, annotation: Annotation) -> Ints:
        """For each transcript, a number for the sequence as it is read. All readers of one genome number alike."""
        return (2 * self._in_genome + self._circular)[annotation.sequence]

    def read(self, annotation: Annotation, transcript: Ints, intervals: Intervals) -> Ints:
        """The bases of 5'-to-3' intervals on these transcripts' strands, concatenated as ASCII."""
        sequence, minus = annotation.sequence[transcript], annotation.minus[transcript]
        on_genome = flip_minus(intervals, minus)
        forward, backward = np.flatnonzero(~minus), np.flatnonzero(minus)[::-1]
        plus_text = self._on_plus_strand(sequence[forward], on_genome.take(forward))
        # Read last to first, all the minus strand's intervals are turned round in one step.
        minus_text = reverse_complement(self._on_plus_strand(sequence[backward], on_genome.take(backward)))
        return np.frombuffer(_in_turn(plus_text, minus_text, minus, intervals.lengths), dtype=np.uint8)

    def excerpt(self, annotation: Annotation, transcripts: Ints, chains: Chains, margin: int) -> Excerpt:
        """The bases of these transcripts' chains, and `margin` more on both sides of each segment."""
        padded = Intervals(chains.segments.start - margin, chains.segments.end + margin)
        # With the strands end to end on one axis, a single union fuses what isoforms share.
        opens_strand = run_starts(annotation.sequence[transcripts], annotation.strand[transcripts])
        strand = (np.cumsum(opens_strand) - 1)[chains.owner]
        first_transcript = transcripts[opens_strand]
        shift, bounds = lay_out(span_by(strand, padded, len(first_transcript)))
        cover = union(padded.shifted(shift[strand]))

        cover_strand = np.searchsorted(bounds, cover.start, side="right") - 1
        bases = self.read(annotation, first_transcript[cover_strand], cover.shifted(-shift[cover_strand]))

        on_axis = chains.segments.shifted(shift[strand])
        within = np.searchsorted(cover.start, on_axis.start, side="right") - 1
        axis_to_bases = offsets_of(cover.lengths)[:-1] - cover.start
        return Excerpt(bases, Chains(chains.offsets, on_axis.shifted(axis_to_bases[within])))

    def _on_plus_strand(self, sequence: Ints, intervals: Intervals) -> bytes:
        reaches_beyond = (intervals.start < 0) | (intervals.end > self._length[sequence])
        inside = np.flatnonzero(~reaches_beyond)
        within = self._genome.fetch(self._in_genome[sequence[inside]], intervals.take(inside))
        rows = zip(sequence[reaches_beyond].tolist(), intervals.take(reaches_beyond).tolist(), strict=True)
        beyond = b"".join(self._past_the_ends(number, start, end) for number, (start, end) in rows)
        return _in_turn(within, beyond, reaches_beyond, intervals.lengths)

    def _past_the_ends(self, sequence: int, start: int, end: int) -> bytes:
        """Beyond its ends a circular sequence wraps, and a linear one is N."""
        length = int(self._length[sequence])
        parts = []
        while start < end:
            lap, offset = divmod(start, length)
            n = min(end - start, length - offset)
            if lap == 0 or self._circular[sequence]:
                parts.append(self._genome.fetch(self._in_genome[[sequence]], Intervals.of([(offset, offset + n)])))
            else:
                parts.append(b"N" * n)
            start += n
        return b"".join(parts)


def _in_turn(first: bytes, second: bytes, is_second: Mask, lengths: Ints) -> bytes:
    """Pieces of these lengths, each from the front of what is left of one of two texts.

    >>> _in_turn(b"aab", b"CC", np.array([False, True, False]), np.array([2, 2, 1]))
    b'aaCCb'
    """
    if not (first and second):
        return first or second
    turns = np.flatnonzero(run_starts(is_second))
    streams = io.BytesIO(first), io.BytesIO(second)
    sizes = np.add.reduceat(lengths, turns)
    return b"".join(streams[which].read(n) for which, n in zip(is_second[turns].tolist(), sizes.tolist(), strict=True))
