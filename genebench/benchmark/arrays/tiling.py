"""Cover both strands of a genome with windows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genebench.benchmark.arrays.strand_labels import StrandLabels
from genebench.benchmark.kernels.arrays import Ints
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.owners import max_by
from genebench.benchmark.model.annotation import Annotation
from genebench.benchmark.model.label_runs import check_positions
from genebench.benchmark.model.places import Place
from genebench.benchmark.prepare.bases import Genome, reverse_complement
from genebench.benchmark.prepare.sequence_names import NameMatcher
from genebench.errors import InputError

# More would take hours to write, and gigabytes for the label file's index alone.
_MOST_WINDOWS = 10_000_000
_POSITIONS_AT_ONCE = 1 << 20


class TiledSequence(NamedTuple):
    name: str
    """As the annotation calls it, if it does."""
    number: int | None
    """In the annotation."""
    length: int


def sequence_lengths(annotation: Annotation, genome: Genome | None, matcher: NameMatcher) -> list[TiledSequence]:
    """The genome's sequences; without one, the annotation's, each up to one base past its last transcript."""
    names = annotation.sequence_names
    if genome is None:
        # Without that base of background, the last gene would reach the edge and be set aside as cut.
        ends = max_by(annotation.sequence, annotation.genome_spans.end + 1, len(names), empty=0).tolist()
        return [TiledSequence(name, number, ends[number]) for number, name in enumerate(names)]
    matches = matcher.match(names, genome.lengths)
    number_of = {matches[name]: number for number, name in enumerate(names) if name in matches}
    return [
        TiledSequence(names[number_of[name]] if name in number_of else name, number_of.get(name), length)
        for name, length in genome.lengths.items()
    ]


def count_windows(sequences: list[TiledSequence], size: int) -> int:
    n = 2 * sum(len(range(0, sequence.length, size)) for sequence in sequences)
    if n > _MOST_WINDOWS:
        raise InputError(f"that makes {n:,} windows, and the limit is {_MOST_WINDOWS:,}. Give a longer --window")
    for sequence in sequences:
        check_positions(min(size, sequence.length), f"a window on {sequence.name}", is_placed=True)
    return n


def genome_windows(
    strands: StrandLabels, sequences: list[TiledSequence], genome: Genome | None, size: int, *, phases: bool
) -> Iterator[tuple[str, tuple[Ints, Ints | None]]]:
    """Each window's key, labels and bases. Windows are laid from each strand's 5' end, so the last may be shorter."""
    # Many windows are painted at once and then cut apart, since each call has a fixed cost.
    batch_size = size * max(1, _POSITIONS_AT_ONCE // size)
    for number_in_genome, sequence in enumerate(sequences):
        for strand in "+-":
            for batch_start, batch_end in _tiles(0, sequence.length, strand, batch_size):
                labels = strands.window(sequence.number, batch_start, batch_end, strand, phases=phases)
                bases = _bases(genome, number_in_genome, batch_start, batch_end, strand) if genome else None
                for number, (start, end) in enumerate(_tiles(batch_start, batch_end, strand, size)):
                    part = slice(number * size, (number + 1) * size)
                    key = Place(sequence.name, start, end, strand).key
                    yield key, (labels[part], None if bases is None else bases[part])


def _tiles(start: int, end: int, strand: str, size: int) -> Iterator[tuple[int, int]]:
    """Cut a stretch of a sequence into parts of this size, from its 5' end on.

    >>> list(_tiles(0, 10, "+", size=4)), list(_tiles(0, 10, "-", size=4))
    ([(0, 4), (4, 8), (8, 10)], [(6, 10), (2, 6), (0, 2)])
    """
    if strand == "-":
        return ((max(high - size, start), high) for high in range(end, start, -size))
    return ((low, min(low + size, end)) for low in range(start, end, size))


def _bases(genome: Genome, sequence: int, start: int, end: int, strand: str) -> Ints:
    """As ASCII, 5' to 3'."""
    text = genome.fetch(np.array([sequence]), Intervals.of([(start, end)]))
    return np.frombuffer(reverse_complement(text) if strand == "-" else text, dtype=np.uint8)
