"""Two annotations on one axis, where equal numbers mean the same sequence, strand and position."""

from dataclasses import dataclass

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, offsets_of
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.graphs import connected_components
from genebench.benchmark.kernels.hashes import interval_hashes
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals, lay_out, piles, span_by
from genebench.benchmark.kernels.keys import dense_ranks, places_among
from genebench.benchmark.kernels.owners import count_owners, first_of_each
from genebench.benchmark.model.annotation import Annotation


def common_axis(*annotations: Annotation) -> list[Ints]:
    """Each transcript's shift onto an axis of all strands of all sequences. The annotations number those alike."""
    sequence_strand = np.concatenate([annotation.sequence_strand for annotation in annotations])
    spans = joined_intervals(*(annotation.chains.spans for annotation in annotations))
    shift, _ = lay_out(span_by(sequence_strand, spans, count_owners(sequence_strand)))
    return [shift[annotation.sequence_strand] for annotation in annotations]


@dataclass(frozen=True)
class Side:
    """An annotation on the common axis, with what several comparisons need to know of it."""

    annotation: Annotation
    chains: Chains
    chain: Ints
    """For each transcript, the number of its distinct chain."""
    chain_keys: Ints
    """For each distinct chain, a key that an equal chain on the other side has too. They are sorted."""
    gap_key: Ints
    """For each transcript, a key that all with the same gaps have. It is 0 without gaps."""
    cover: Intervals
    """The positions that any transcript has."""
    locus: Ints
    """For each transcript, a number that it shares with those that overlapping segments connect it to."""

    def equal_chain_in(self, other: "Side") -> Ints:
        """For each transcript, the number of the other side's distinct chain that equals its own, or `NO_INDEX`."""
        return places_among(self.chain_keys, other.chain_keys)[self.chain]


def place(annotation: Annotation, shift: Ints) -> Side:
    chains = annotation.chains.shifted(shift)
    key = chains.total(interval_hashes(chains.segments))
    chain = dense_ranks(key)
    # Each chain has one gap less than it has segments.
    gap_lists = Chains(offsets_of(chains.counts - 1), chains.gaps)
    gap_key = gap_lists.total(interval_hashes(gap_lists.segments))
    cover, covered_stretch = piles(chains.segments)
    locus = connected_components(len(chains), chains.owner, covered_stretch)
    return Side(annotation, chains, chain, key[first_of_each(chain)], gap_key, cover, locus)
