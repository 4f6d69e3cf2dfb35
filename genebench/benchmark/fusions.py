"""Find reference genes that were split, and predicted genes that fuse several."""

import numpy as np

from genebench.benchmark.chains import Chains, shared_bases
from genebench.benchmark.grouping import Array, count_groups
from genebench.benchmark.intervals import overlap_counts
from genebench.benchmark.placement import Side


def split_and_fused(reference: Side, predicted: Side) -> tuple[Array, Array]:
    """A flag per reference gene, and one per predicted gene."""
    ref, pred = _genes(reference), _genes(predicted)
    return _holds_two_apart(ref, pred), _holds_two_apart(pred, ref)


def _genes(side: Side) -> Chains:
    gene = side.annotation.gene
    return Chains.fused(gene[side.chains.owner], side.chains.segments, count_groups(gene))


def _holds_two_apart(hosts: Chains, guests: Chains) -> Array:
    present = np.flatnonzero(guests.counts)
    crowded = np.flatnonzero((overlap_counts(hosts.spans, guests.spans.take(present)) > 1) & (hosts.counts > 0))
    suspects = hosts.take(crowded)
    nearby = guests.take(present[overlap_counts(guests.spans.take(present), suspects.spans) > 0])
    first_end, last_start = np.full(len(hosts), 2**62), np.zeros(len(hosts), dtype=np.int64)
    for host, guest, shared in shared_bases(suspects, nearby):
        lies_in = 2 * shared >= nearby.n_bases[guest]
        host, spans = crowded[host[lies_in]], nearby.spans.take(guest[lies_in])
        np.minimum.at(first_end, host, spans.end)
        np.maximum.at(last_start, host, spans.start)
    return first_end <= last_start
