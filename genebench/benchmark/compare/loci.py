"""The loci of a reference and a prediction together, and the limit on how deep one may be."""

import numpy as np

from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import Ints
from genebench.benchmark.kernels.chains import Chains, shared_bases
from genebench.benchmark.kernels.graphs import connected_components
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals, overlap_counts, piles
from genebench.benchmark.kernels.owners import first_of_each, max_by, sum_by
from genebench.benchmark.model.annotation import STRANDS
from genebench.errors import InputError

MAX_PAIRS_PER_LOCUS = 25_000_000


def joint_loci(reference: Side, predicted: Side) -> tuple[Ints, Ints]:
    """The locus of each transcript, on each side. Overlapping segments of either side connect transcripts."""
    ref, pred = reference.chains, predicted.chains
    _, pile = piles(joined_intervals(ref.segments, pred.segments))
    # The predicted transcripts are numbered after the reference's.
    transcript = np.concatenate([ref.owner, len(ref) + pred.owner])
    locus = connected_components(len(ref) + len(pred), transcript, pile)
    return locus[: len(ref)], locus[len(ref) :]


def check_depth(reference: Side, predicted: Side, file_names: tuple[str, str]) -> None:
    """Refuse a locus in which too many pairs of distinct chains, one of each side, share a base.

    Counting the pairs costs as much as pairing them, so cheap bounds decide wherever they can.
    """
    if overlap_counts(reference.chains.spans, predicted.chains.spans).sum() <= MAX_PAIRS_PER_LOCUS:
        return
    ref_locus, pred_locus = joint_loci(reference, predicted)
    ref_distinct, pred_distinct = first_of_each(reference.chain), first_of_each(predicted.chain)
    ref, pred = reference.chains.take(ref_distinct), predicted.chains.take(pred_distinct)
    n_loci = len(ref_locus) + len(pred_locus)
    at_most = sum_by(ref_locus[ref_distinct], _most_partners(ref, pred), n_loci)
    at_least = np.maximum(
        sum_by(ref_locus[ref_distinct], _fewest_partners(ref, pred), n_loci),
        sum_by(pred_locus[pred_distinct], _fewest_partners(pred, ref), n_loci),
    )
    suspects = np.flatnonzero(at_most > MAX_PAIRS_PER_LOCUS)
    # The loci that are surest to be too deep come first, as they may need no count at all.
    for locus in suspects[np.argsort(-at_least[suspects], kind="stable")]:
        ref_members = ref_distinct[ref_locus[ref_distinct] == locus]
        pred_members = pred_distinct[pred_locus[pred_distinct] == locus]
        if at_least[locus] > MAX_PAIRS_PER_LOCUS or _count_passes_limit(
            reference.chains.take(ref_members), predicted.chains.take(pred_members)
        ):
            raise InputError(
                f"the locus at {_place(reference, ref_members)} has {len(ref_members):,} distinct chains in "
                f"{file_names[0]} and {len(pred_members):,} in {file_names[1]}, and more pairs of them share a base "
                f"than the limit of {MAX_PAIRS_PER_LOCUS:,}. Merge similar transcripts, keep one for each gene with "
                "--isoforms longest, or leave the locus out with --exclude or --region"
            )


def _most_partners(chains: Chains, others: Chains) -> Ints:
    """For each chain, an upper bound on the others that share a base with it.

    Each of those overlaps its span, and has a segment that overlaps one of its own. So either count is a bound.
    """
    by_span = overlap_counts(chains.spans, others.spans)
    by_segment = chains.total(overlap_counts(chains.segments, others.segments))
    return np.minimum(by_span, by_segment)


def _fewest_partners(chains: Chains, others: Chains) -> Ints:
    """For each chain, a lower bound on the others that share a base with it.

    The segments over a single base all belong to different chains, so their count at any of its bases is a bound.
    """
    first_bases = Intervals(chains.segments.start, chains.segments.start + 1)
    return max_by(chains.owner, overlap_counts(first_bases, others.segments), len(chains))


def _count_passes_limit(reference: Chains, predicted: Chains) -> bool:
    n_pairs = 0
    for _, _, shared in shared_bases(reference, predicted):
        n_pairs += len(shared)
        if n_pairs > MAX_PAIRS_PER_LOCUS:
            return True
    return False


def _place(side: Side, transcripts: Ints) -> str:
    annotation, first = side.annotation, transcripts[0]
    spans = annotation.genome_spans.take(transcripts)
    sequence, strand = annotation.sequence_names[annotation.sequence[first]], STRANDS[annotation.strand[first]]
    return f"{sequence}:{spans.start.min() + 1:,}-{spans.end.max():,} ({strand})"
