"""Find each transcript's closest partner on the other side, and how close it is.

Unlike in pairing, partners are not used up: many transcripts may have the same one.
"""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import NO_INDEX, Floats, Ints, Mask
from genebench.benchmark.kernels.chains import Chains, chain_overlaps
from genebench.benchmark.kernels.intervals import overlap_counts
from genebench.benchmark.kernels.keys import dense_ranks, sort_key
from genebench.benchmark.kernels.owners import best_of_each, first_copies, first_of_each
from genebench.benchmark.model.labels import CODON

UNKNOWN_PHASE = -1
"""A transcript with this phase is taken to be in frame with any other."""


class Closest(NamedTuple):
    """One entry per transcript. One that shares no base has `NO_INDEX`, and 0 for the rest."""

    partner: Ints
    identity: Floats
    """Bases that are shared in the same reading frame / bases in either."""
    overlap: Floats
    """Shared bases / bases in either."""


def reading_frames(chains: Chains, phase: Ints) -> Ints:
    """For each segment, where its codons begin, mod 3. Two segments are in frame if this is the same.

    >>> chain = Chains.of([(0, 4), (11, 16)])  # Codons begin at 0, 3 and 13.
    >>> reading_frames(chain, phase=np.array([0])).tolist()
    [0, 1]
    """
    start_of_codons = chains.segments.start - chains.bases_before + phase[chains.owner]
    return (start_of_codons % CODON).astype(np.int8)


def closest_partners(own: Side, other: Side, *, by_frame: bool, is_wanted: Mask | None = None) -> Closest:
    """For each transcript of `own`. Without `by_frame`, every shared base counts as in frame.

    `is_wanted` spares the search for the other transcripts. They get a partner only if it has their very chain.
    """
    closest = _equal_chains(own, other)
    needs_search = closest.partner == NO_INDEX
    wanted = np.flatnonzero(needs_search if is_wanted is None else needs_search & is_wanted)
    is_near = overlap_counts(other.chains.spans, own.chains.spans.take(wanted)) > 0
    # Thousands of genes may repeat one chain, and it is enough to search with the earliest.
    searched, stands_for = _earliest_copies(own, wanted)
    candidates, _ = _earliest_copies(other, np.flatnonzero(is_near))

    phases = (own.annotation.phase[searched], other.annotation.phase[candidates]) if by_frame else None
    found = search(own.chains.take(searched), other.chains.take(candidates), phases)
    closest.partner[wanted] = np.append(candidates, NO_INDEX)[found.partner[stands_for]]
    closest.identity[wanted] = found.identity[stands_for]
    closest.overlap[wanted] = found.overlap[stands_for]
    return closest


def search(own: Chains, other: Chains, phases: tuple[Ints, Ints] | None = None) -> Closest:
    """The highest identity wins. Ties go to the larger overlap, and then to the lower index."""
    closest = _no_partners(len(own))
    if phases:
        own_frame, other_frame = reading_frames(own, phases[0]), reading_frames(other, phases[1])
    for found in chain_overlaps(own, other):
        shared = in_frame = found.total(found.length)
        if phases:
            in_frame = found.total(found.length * (own_frame[found.a_segment] == other_frame[found.b_segment]))
            is_unknown = (phases[0][found.a] == UNKNOWN_PHASE) | (phases[1][found.b] == UNKNOWN_PHASE)
            in_frame[is_unknown] = shared[is_unknown]
        in_either = own.n_bases[found.a] + other.n_bases[found.b] - shared
        identity, overlap = in_frame / in_either, shared / in_either
        best = best_of_each(found.a, identity, overlap)
        closest.partner[found.a[best]] = found.b[best]
        closest.identity[found.a[best]] = identity[best]
        closest.overlap[found.a[best]] = overlap[best]
    return closest


def _no_partners(n: int) -> Closest:
    return Closest(np.full(n, NO_INDEX), np.zeros(n), np.zeros(n))


def _equal_chains(own: Side, other: Side) -> Closest:
    """Equal chains have identity 1, whatever their phases, and so need no search."""
    chain = own.equal_chain_in(other)
    partner = np.append(first_of_each(other.chain), NO_INDEX)[chain]
    is_equal = chain != NO_INDEX
    return Closest(partner, is_equal.astype(float), is_equal.astype(float))


def _earliest_copies(side: Side, transcripts: Ints) -> tuple[Ints, Ints]:
    """The first of these transcripts with each chain and phase, in order, and each one's place among those."""
    number = dense_ranks(sort_key(side.chain[transcripts], side.annotation.phase[transcripts]))
    first, place = first_copies(number)
    return transcripts[first], place
