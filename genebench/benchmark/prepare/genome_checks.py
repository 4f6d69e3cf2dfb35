"""What the genome says about each CDS: its codons and its splice sites."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, Mask, batches, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.hashes import interval_hashes
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.keys import dense_ranks, places_among
from genebench.benchmark.kernels.owners import first_of_each
from genebench.benchmark.model.annotation import Annotation
from genebench.benchmark.model.labels import CODON
from genebench.benchmark.prepare.bases import BaseReader, Excerpt
from genebench.benchmark.prepare.genetic_code import GeneticCode, GeneticCodes, as_letters, codon_numbers
from genebench.benchmark.prepare.stop_codons import can_grow
from genebench.benchmark.results import SequenceChecks

# Each fault is one bit, in this order.
FAULTS = ("no_start_codon", "no_stop_codon", "partial_codon", "internal_stop", "noncanonical_intron")
# The last is no fault: the next three bases after the CDS are a stop codon.
_FINDINGS = (*FAULTS, "stop_follows")

# An intron's first two and last two bases.
_SPLICE_SITES = ("GTAG", "GCAG", "ATAC")
_SITE = 2
"""Bases in a splice site."""
_BASES_AT_ONCE = 1 << 20


def _bit(finding: str) -> int:
    return 1 << _FINDINGS.index(finding)


def has_fault(found: Ints, fault: str) -> Mask:
    """Which transcripts have this fault, given what `CdsChecker.faults` found."""
    return (found & _bit(fault)) != 0


class _Checked(NamedTuple):
    """The distinct CDS of one annotation."""

    keys: Ints
    """Sorted."""
    findings: Ints


class CdsChecker:
    """Checks against one genome. It remembers CDS, since isoforms repeat them, and so does a good prediction."""

    def __init__(self, codes: GeneticCodes) -> None:
        self._codes = codes
        self._remembered: list[_Checked] = []
        """The first annotation, which is the reference, and the latest. All would make each prediction cost more."""

    def lacks_only_stop(self, annotation: Annotation, reader: BaseReader) -> Mask:
        """Transcripts that may grow, and end on a whole codon that is no stop, right before one that is.

        This reads each CDS whole, so that `faults` need not. It is wasted on those that `--region` then sets aside.
        """
        ends_on_a_codon = (annotation.chains.n_bases - annotation.phase) % CODON == 0
        found = self._findings(annotation, reader)
        stop_follows: Mask = (found & _bit("stop_follows")) != 0
        return stop_follows & has_fault(found, "no_stop_codon") & ends_on_a_codon & can_grow(annotation)

    def faults(self, annotation: Annotation, reader: BaseReader) -> Ints:
        """The bits of `FAULTS` for each transcript."""
        return self._findings(annotation, reader) & ~_bit("stop_follows")

    def _findings(self, annotation: Annotation, reader: BaseReader) -> Ints:
        keys = self._keys(annotation, reader)
        cds = dense_ranks(keys)
        first_copy = first_of_each(cds)
        checked = _Checked(keys[first_copy], np.zeros(len(first_copy), dtype=np.int8))
        is_new = np.ones(len(first_copy), dtype=bool)
        for known in self._remembered:
            place = places_among(checked.keys, known.keys)
            is_known = place != NO_INDEX
            checked.findings[is_known] = known.findings[place[is_known]]
            is_new &= ~is_known
        new = first_copy[is_new]
        checked.findings[is_new] = self._read(annotation, np.sort(new), reader)[new]
        self._remembered = [*self._remembered[:1], checked]
        return checked.findings[cds]

    def _keys(self, annotation: Annotation, reader: BaseReader) -> Ints:
        """A hash of all that a transcript's findings depend on. The sign of its coordinates tells the strand."""
        chains = annotation.chains
        key = chains.total(interval_hashes(chains.segments))
        sequence, code = reader.sequence_keys(annotation), self._codes.numbers(annotation)
        for column in (sequence, code, annotation.phase, annotation.has_transl_except):
            key = interval_hashes(Intervals(key, column.astype(np.int64)))
        return key

    def _read(self, annotation: Annotation, wanted: Ints, reader: BaseReader) -> Ints:
        """The findings for each transcript, with 0 for those that are not wanted."""
        found = np.zeros(len(annotation), dtype=np.int8)
        for code, transcripts in self._codes.over(annotation, wanted):
            for low, high in batches(annotation.chains.n_bases[transcripts], _BASES_AT_ONCE):
                batch = transcripts[low:high]
                for finding, mask in _checks(annotation, batch, reader, code).items():
                    found[batch[mask]] |= _bit(finding)
        return found


def _checks(annotation: Annotation, transcripts: Ints, reader: BaseReader, code: GeneticCode) -> dict[str, Mask]:
    """For each finding, which of these transcripts have it."""
    chains = annotation.chains.take(transcripts)
    # The margin holds the splice sites, which saves reading the introns, and the codon after the CDS.
    excerpt = reader.excerpt(annotation, transcripts, chains, margin=CODON)
    length = chains.n_bases
    with_codon = np.flatnonzero(length >= CODON)
    first_codon = _codons_at(excerpt, with_codon, np.zeros_like(with_codon))
    last_codon = _codons_at(excerpt, with_codon, length[with_codon] - CODON)
    next_bases = excerpt.bases[excerpt.chains.spans.end[:, None] + np.arange(CODON)]
    has_internal_stop = _has_internal_stop(excerpt, annotation.phase[transcripts], code)
    return {
        "no_start_codon": ~mask_at(with_codon[code.starts[first_codon]], len(chains)),
        "no_stop_codon": ~mask_at(with_codon[code.stops[last_codon]], len(chains)),
        "partial_codon": length % CODON != 0,
        "internal_stop": has_internal_stop & ~annotation.has_transl_except[transcripts],
        "noncanonical_intron": _has_odd_intron(excerpt, chains),
        "stop_follows": code.stops[codon_numbers(next_bases.ravel())[::CODON]],
    }


def _codons_at(excerpt: Excerpt, transcript: Ints, position: Ints) -> Ints:
    """The number of the codon that begins at a position of each CDS. It may span introns."""
    three_positions = position[:, None] + np.arange(CODON)
    bases = excerpt.spliced(transcript[:, None], three_positions)
    return codon_numbers(bases.ravel())[::CODON]


def _has_internal_stop(excerpt: Excerpt, phase: Ints, code: GeneticCode) -> Mask:
    chains = excerpt.chains
    owner, (start, end) = chains.owner, chains.segments
    # The codon with a segment's last base may go on in the next segment, or end the CDS, so it is read apart.
    last_base = chains.bases_before + chains.segments.lengths - 1
    last_codon = last_base - (last_base - phase[owner]) % CODON
    is_internal = (last_codon >= 0) & (last_codon + CODON < chains.n_bases[owner])
    asked = owner[is_internal]
    ends_in_stop = code.sure_stops[_codons_at(excerpt, asked, last_codon[is_internal])]

    first_codon = start + (phase[owner] - chains.bases_before) % CODON
    holds_stop = _next_stop(excerpt.bases, first_codon, code) + CODON < end
    return mask_at(asked[ends_in_stop], len(chains)) | mask_at(owner[holds_stop], len(chains))


def _next_stop(bases: Ints, start: Ints, code: GeneticCode) -> Ints:
    """Where the first stop codon begins, reading in frame from each start. Without one, it is past the end."""
    codons = codon_numbers(bases)
    is_stop = np.zeros(len(codons), dtype=bool)
    # A code has about three stops. Comparing with each is 7 times as fast as a look-up for each base.
    for number in np.flatnonzero(code.sure_stops).tolist():
        is_stop |= codons == number
    stops = np.flatnonzero(is_stop)
    stop_frame, start_frame = stops % CODON, start % CODON
    found = np.empty_like(start)
    for frame in range(CODON):
        in_frame = np.append(stops.compress(stop_frame == frame), len(bases))
        asking = np.flatnonzero(start_frame == frame)
        found[asking] = in_frame[np.searchsorted(in_frame, start[asking])]
    return found


def _has_odd_intron(excerpt: Excerpt, chains: Chains) -> Mask:
    """`chains` are on the genome, where the introns have their true lengths."""
    gaps = excerpt.chains.gaps
    donor = [excerpt.bases[gaps.start + i] for i in range(_SITE)]
    acceptor = [excerpt.bases[gaps.end - _SITE + i] for i in range(_SITE)]
    # Four bytes read as one 32-bit number, so that `isin` compares whole motifs.
    motif = np.column_stack([*donor, *acceptor]).ravel().view(np.uint32)
    known_motifs = as_letters(_SPLICE_SITES).view(np.uint32)
    has_room_for_both_sites = chains.gaps.lengths >= 2 * _SITE
    is_canonical = np.isin(motif, known_motifs) & has_room_for_both_sites
    gap_owner = chains.owner[chains.before_gap]
    return mask_at(gap_owner[~is_canonical], len(chains))


def count_faults(found: Ints) -> SequenceChecks:
    """How many transcripts have each fault. One is complete if its codons have none, whatever its introns."""

    def count(fault: str) -> int:
        return int(has_fault(found, fault).sum())

    has_codon_fault = (found & ~_bit("noncanonical_intron")) != 0
    return {
        "n_no_start_codon": count("no_start_codon"),
        "n_no_stop_codon": count("no_stop_codon"),
        "n_partial_codon": count("partial_codon"),
        "n_internal_stop": count("internal_stop"),
        "n_noncanonical_intron": count("noncanonical_intron"),
        "n_complete": int((~has_codon_fault).sum()),
    }
