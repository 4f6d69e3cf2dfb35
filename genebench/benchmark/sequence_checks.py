"""What the genome says about each CDS: its codons and its splice sites."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from genebench.benchmark.annotation import Annotation
from genebench.benchmark.bases import BaseReader
from genebench.benchmark.grouping import Array, batches, flags, offsets_of
from genebench.benchmark.intervals import Intervals
from genebench.benchmark.stop_codons import can_grow
from genebench.errors import UsageError

# Each fault is one bit, in this order.
FAULTS = ("no_start_codon", "no_stop_codon", "partial_codon", "internal_stop", "noncanonical_intron")
_SPLICE_SITES = ("GTAG", "GCAG", "ATAC")
_BASES_AT_ONCE = 1 << 19
_ENDS_AT_ONCE = 1 << 13
_DIGITS = bytes("ACGT".find(chr(byte)) % 5 for byte in range(256))


class GeneticCode(NamedTuple):
    """Whether each codon, as numbered by `_codons`, starts or stops."""

    starts: Array
    stops: Array

    @classmethod
    def numbered(cls, number: int) -> Self:
        from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

        if number not in tables:
            raise UsageError(f"--genetic-code {number} is no NCBI table; there are {', '.join(map(str, tables))}")
        starts = ["ATG"] if number == 1 else tables[number].start_codons
        return cls(*(flags(_codons(_letters(codons))[::3], 125) for codons in (starts, tables[number].stop_codons)))


def _letters(words: Iterable[str]) -> Array:
    return np.frombuffer("".join(words).encode(), dtype=np.uint8)


def _codons(bases: Array) -> Array:
    """A number for the three bases from each position on."""
    digits = np.frombuffer((bases.tobytes() + b"NN").translate(_DIGITS), dtype=np.uint8)
    return 25 * digits[:-2] + 5 * digits[1:-1] + digits[2:]


def lacks_only_stop(annotation: Annotation, reader: BaseReader, code: GeneticCode) -> Array:
    """Transcripts that may grow, whose last 3 bases are no stop codon and whose next 3 are one."""
    candidates, found = np.flatnonzero(can_grow(annotation)), []
    for low in range(0, len(candidates) or 1, _ENDS_AT_ONCE):
        transcript = candidates[low : low + _ENDS_AT_ONCE]
        end = annotation.chains.spans.end[transcript]
        found.append(transcript[code.stops[_codons(reader.read(annotation, transcript, Intervals(end, end + 3)))[::3]]])
    transcript = np.concatenate(found)
    fault = faults(annotation.take(transcript), reader, code)
    return flags(transcript[fault >> FAULTS.index("no_stop_codon") & 1 == 1], len(annotation))


def faults(annotation: Annotation, reader: BaseReader, code: GeneticCode) -> Array:
    """The bits of `FAULTS` for each transcript."""
    found = np.zeros(len(annotation), dtype=np.int8)
    for low, high in batches(annotation.chains.n_bases, _BASES_AT_ONCE):
        for bit, mask in enumerate(_checks(annotation, np.arange(low, high), reader, code)):
            found[low:high] |= mask.view(np.int8) << bit
    return found


def _checks(annotation: Annotation, transcript: Array, reader: BaseReader, code: GeneticCode) -> Iterator[Array]:
    chains = annotation.chains.take(transcript)
    length, edges = chains.n_bases, offsets_of(chains.n_bases)
    # Two bases on each side of a segment are its splice sites.
    padded = Intervals(chains.segments.start - 2, chains.segments.end + 2)
    bases, cuts = reader.read(annotation, transcript[chains.owner], padded), offsets_of(padded.lengths)
    flanks = np.concatenate([cuts[:-1], cuts[:-1] + 1, cuts[1:] - 2, cuts[1:] - 1])
    codons = _codons(bases[~flags(flanks, len(bases))])
    yield (length < 3) | ~code.starts[codons[edges[:-1]]]
    yield (length < 3) | ~code.stops[codons[np.maximum(edges[1:] - 3, 0)]]
    yield length % 3 != 0

    stop = np.flatnonzero(np.logical_or.reduce([codons == number for number in np.flatnonzero(code.stops).tolist()]))
    owner = np.repeat(np.arange(len(chains)), np.diff(np.searchsorted(stop, edges)))
    yield flags(owner[((stop - edges[owner]) % 3 == 0) & (stop + 3 < edges[owner + 1])], len(chains))

    motif = bases[cuts[chains.before_gap + 1, None] + np.arange(-2, 2)].ravel().view(np.uint32)
    canonical = np.isin(motif, _letters(_SPLICE_SITES).view(np.uint32)) & (chains.gaps.lengths >= 4)
    yield flags(chains.owner[chains.before_gap[~canonical]], len(chains))


def count_faults(found: Array) -> dict[str, int]:
    counts = {f"n_{name}": int(np.count_nonzero(found >> bit & 1)) for bit, name in enumerate(FAULTS)}
    codon_faults = (1 << FAULTS.index("noncanonical_intron")) - 1
    return counts | {"n_complete": int(np.count_nonzero(found & codon_faults == 0))}
