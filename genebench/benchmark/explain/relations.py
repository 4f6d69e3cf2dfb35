"""How each transcript stands to the other side, in the manner of gffcompare's class codes."""

import numpy as np

from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains, chain_overlaps
from genebench.benchmark.kernels.intervals import first_overlap, joined_intervals, lay_out, lies_within, span_by, union
from genebench.benchmark.kernels.keys import is_among
from genebench.benchmark.kernels.owners import first_of_each
from genebench.benchmark.model.annotation import Annotation, flip_minus
from genebench.options import RELATIONS, Relation

# In place of the edge of a gap, for a segment that has no gap on that side. Positions on the axis are not negative.
_NO_GAP = -1


def relations(own: Side, other: Side, matched: Mask) -> Ints:
    """For each transcript of `own`, an index into `RELATIONS`: the first that fits with any other transcript."""
    has_gaps = own.chains.counts > 1
    applies: dict[Relation, Mask] = {
        "match": matched,
        "same_introns": has_gaps & is_among(own.gap_key, other.gap_key),
        "intergenic": np.ones(len(matched), dtype=bool),
    }
    is_settled = applies["match"] | applies["same_introns"]
    applies |= _on_one_strand(own, other, is_settled)
    applies |= _on_any_strand(own.annotation, other.annotation, is_settled | applies["overlap"])
    return np.select([applies[name] for name in RELATIONS], range(len(RELATIONS)))


def _on_one_strand(own: Side, other: Side, is_settled: Mask) -> dict[Relation, Mask]:
    distinct = first_of_each(own.chain)
    searched = np.sort(distinct[~is_settled[distinct]])
    a, b = own.chains.take(searched), other.chains.take(np.sort(first_of_each(other.chain)))
    a_next_start, b_next_start = _next_starts(a), _next_starts(b)
    a_is_first, b_is_first = _is_first(a), _is_first(b)

    names: list[Relation] = ["fragment", "extension", "shares_splice_site", "overlap"]
    by_chain = {name: np.zeros(len(distinct), dtype=bool) for name in names}
    for found in chain_overlaps(a, b):
        # Two segments that meet a gap at the same base overlap, so all shared splice sites are found here.
        i, j = found.a_segment, found.b_segment
        both_go_on = (a_next_start[i] != _NO_GAP) & (b_next_start[j] != _NO_GAP)
        same_donor = both_go_on & (a.segments.end[i] == b.segments.end[j])
        same_acceptor = ~a_is_first[i] & ~b_is_first[j] & (a.segments.start[i] == b.segments.start[j])
        n_shared_gaps = found.total(same_donor & (a_next_start[i] == b_next_start[j]))
        n_shared_bases = found.total(found.length)

        chain = own.chain[searched[found.a]]
        by_chain["fragment"][chain[_is_fragment(a, found.a, b, found.b, n_shared_gaps, n_shared_bases)]] = True
        by_chain["extension"][chain[_is_fragment(b, found.b, a, found.a, n_shared_gaps, n_shared_bases)]] = True
        by_chain["shares_splice_site"][chain[found.total(same_donor | same_acceptor) > 0]] = True
        by_chain["overlap"][chain] = True
    return {name: mask[own.chain] for name, mask in by_chain.items()}


def _is_fragment(parts: Chains, part: Ints, wholes: Chains, whole: Ints, n_shared_gaps: Ints, n_shared: Ints) -> Mask:
    """Whether each `part` has only gaps of its `whole`, and no base in the other ones."""
    part_span, whole_span = parts.spans.take(part), wholes.spans.take(whole)
    overhang = np.maximum(whole_span.start - part_span.start, 0) + np.maximum(part_span.end - whole_span.end, 0)
    n_gaps = parts.counts[part] - 1
    # A part with gaps may reach past the ends of the whole. One without has to lie within a segment.
    n_accounted_for = n_shared + np.where(n_gaps > 0, overhang, 0)
    return (n_shared_gaps == n_gaps) & (n_accounted_for == parts.n_bases[part])


def _next_starts(chains: Chains) -> Ints:
    """For each segment, where the next of its chain starts."""
    starts = np.full(len(chains.owner), _NO_GAP)
    starts[chains.before_gap] = chains.segments.start[chains.before_gap + 1]
    return starts


def _is_first(chains: Chains) -> Mask:
    return np.arange(len(chains.owner)) == chains.offsets[chains.owner]


def _on_any_strand(own: Annotation, other: Annotation, is_settled: Mask) -> dict[Relation, Mask]:
    sequence = np.concatenate([own.sequence, other.sequence])
    spans = joined_intervals(own.genome_spans, other.genome_spans)
    shift, _ = lay_out(span_by(sequence, spans, int(sequence.max(initial=0)) + 1))
    own_shift, other_shift = shift[own.sequence], shift[other.sequence]

    searched = np.flatnonzero(~is_settled)
    chains = own.chains.take(searched)
    transcript = searched[chains.owner]
    segments = flip_minus(chains.segments, own.minus[transcript]).shifted(own_shift[transcript])
    own_spans = own.genome_spans.shifted(own_shift).take(searched)

    # Few are left to search for, and only the transcripts that reach one of them can matter.
    reaches = first_overlap(other.genome_spans.shifted(other_shift), union(own_spans)) != NO_INDEX
    near = np.flatnonzero(reaches)
    other_chains = other.chains.take(near)
    owner = near[other_chains.owner]
    cover = union(flip_minus(other_chains.segments, other.minus[owner]).shifted(other_shift[owner]))
    gap_owner = owner[other_chains.before_gap]
    gaps = flip_minus(other_chains.gaps, other.minus[gap_owner]).shifted(other_shift[gap_owner])

    # Overlap on the same strand is settled, so what is left of it here is on another strand.
    overlaps = first_overlap(segments, cover) != NO_INDEX
    return {
        "antisense": mask_at(transcript[overlaps], len(own)),
        "intronic": mask_at(searched[lies_within(own_spans, gaps)], len(own)),
    }
