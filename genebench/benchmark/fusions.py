"""Find reference genes that were split, and predicted genes that fuse several."""

import numpy as np

from genebench.benchmark.chains import Chains, shared_bases
from genebench.benchmark.grouping import Array, count_groups
from genebench.benchmark.intervals import Intervals, hull_by, overlap_counts
from genebench.benchmark.placement import Side


def split_and_fused(reference: Side, predicted: Side) -> tuple[Array, Array]:
    """A flag per reference gene, and one per predicted gene."""
    ref, pred = (
        hull_by(side.annotation.gene, side.chains.spans, count_groups(side.annotation.gene))
        for side in (reference, predicted)
    )
    return _holds_two_apart(reference, ref, predicted, pred), _holds_two_apart(predicted, pred, reference, ref)


def _gene_chains(side: Side, wanted: Array) -> Chains:
    """All the positions of each wanted gene; the others are empty."""
    transcripts = np.flatnonzero(wanted[side.annotation.gene])
    chains = side.chains.take(transcripts)
    return Chains.fused(side.annotation.gene[transcripts][chains.owner], chains.segments, len(wanted))


def _holds_two_apart(hosts: Side, host_spans: Intervals, guests: Side, guest_spans: Intervals) -> Array:
    # Few genes overlap two others, so spans alone rule out most.
    crowded = overlap_counts(host_spans, guest_spans) > 1
    nearby = _gene_chains(guests, overlap_counts(guest_spans, host_spans.take(crowded)) > 0)
    first_end, last_start = np.full(len(crowded), 2**62), np.zeros(len(crowded), dtype=np.int64)
    for host, guest, shared in shared_bases(_gene_chains(hosts, crowded), nearby):
        lies_in = 2 * shared >= nearby.n_bases[guest]
        np.minimum.at(first_end, host[lies_in], guest_spans.end[guest[lies_in]])
        np.maximum.at(last_start, host[lies_in], guest_spans.start[guest[lies_in]])
    return first_end <= last_start
