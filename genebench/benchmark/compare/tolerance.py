"""Matches that forgive a transcript's two outer ends: `--end-tolerance`. A splice site is never forgiven."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains, shared_bases
from genebench.benchmark.kernels.hashes import interval_hashes
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals
from genebench.benchmark.kernels.keys import dense_ranks, distinct_values, is_among, nearest_distances, sort_key
from genebench.benchmark.kernels.owners import first_copies, first_of_each
from genebench.benchmark.results import EndDistances
from genebench.options import LEAST_SHARE_OF_LONGER, EndTolerance


def matched_transcripts(reference: Side, predicted: Side, tolerance: EndTolerance) -> tuple[Mask, Mask]:
    """For each transcript of each side, whether the other side has one that matches it."""
    if tolerance == 0:
        return reference.equal_chain_in(predicted) != NO_INDEX, predicted.equal_chain_in(reference) != NO_INDEX
    ref, pred = _Outlines.of(reference), _Outlines.of(predicted)
    ref_matched, pred_matched = _matched_outlines(ref, pred, tolerance)
    return ref_matched[ref.of_transcript], pred_matched[pred.of_transcript]


def _matched_outlines(ref: "_Outlines", pred: "_Outlines", tolerance: EndTolerance) -> tuple[Mask, Mask]:
    ref_matched, pred_matched = is_among(ref.gap_key, pred.gap_key), is_among(pred.gap_key, ref.gap_key)
    # The same gaps are needed. With `any` they are enough, if there are gaps; all other matches depend on the ends.
    ends_matter = tolerance != "any"
    ref_undecided = np.flatnonzero(ref_matched & (ends_matter | ~ref.has_gaps))
    pred_undecided = np.flatnonzero(pred_matched & (ends_matter | ~pred.has_gaps))
    ref_matched[ref_undecided] = False
    pred_matched[pred_undecided] = False

    # Chains with the same gaps share a base just when their first segments do.
    ref_first, pred_first = ref.first_segment.take(ref_undecided), pred.first_segment.take(pred_undecided)
    for i, j, shared in shared_bases(Chains.single(ref_first), Chains.single(pred_first)):
        r, p = ref_undecided[i], pred_undecided[j]
        ref_span, pred_span = ref.span.take(r), pred.span.take(p)
        if tolerance == "any":
            ends_fit = shared / np.maximum(ref_span.lengths, pred_span.lengths) >= LEAST_SHARE_OF_LONGER
        else:
            ends_fit = np.abs(ref_span.start - pred_span.start) <= tolerance
            ends_fit &= np.abs(ref_span.end - pred_span.end) <= tolerance
        matches = ends_fit & (ref.gap_key[r] == pred.gap_key[p])
        ref_matched[r[matches]] = pred_matched[p[matches]] = True
    return ref_matched, pred_matched


class _Outlines(NamedTuple):
    """One entry per distinct chain, in order along the axis."""

    gap_key: Ints
    has_gaps: Mask
    span: Intervals
    first_segment: Intervals
    of_transcript: Ints
    """For each transcript, its entry in the other fields."""

    @classmethod
    def of(cls, side: Side) -> "_Outlines":
        chains = side.chains
        distinct, place = first_copies(side.chain)
        first_segment = chains.segments.take(chains.offsets[distinct])
        has_gaps = chains.counts[distinct] > 1
        return cls(side.gap_key[distinct], has_gaps, chains.spans.take(distinct), first_segment, place)


def count_forgiven_exons(reference: Side, predicted: Side, bases: int) -> tuple[int, int]:
    """On each side, how many distinct segments match only thanks to the tolerance."""
    ref, pred = _OuterExons.of(reference.chains), _OuterExons.of(predicted.chains)
    ref_matched, pred_matched = np.zeros_like(ref.is_first), np.zeros_like(pred.is_first)
    for r, p, _ in shared_bases(Chains.single(ref.segments), Chains.single(pred.segments)):
        allowed_at_5 = np.where(ref.is_first[r] & pred.is_first[p], bases, 0)
        allowed_at_3 = np.where(ref.is_last[r] & pred.is_last[p], bases, 0)
        matches = np.abs(ref.segments.start[r] - pred.segments.start[p]) <= allowed_at_5
        matches &= np.abs(ref.segments.end[r] - pred.segments.end[p]) <= allowed_at_3
        ref_matched[r[matches]] = pred_matched[p[matches]] = True
    return (
        _count_absent(ref.segments.take(ref_matched), predicted.chains.segments),
        _count_absent(pred.segments.take(pred_matched), reference.chains.segments),
    )


def _count_absent(intervals: Intervals, others: Intervals) -> int:
    return int((~is_among(interval_hashes(intervals), interval_hashes(others))).sum())


class _OuterExons(NamedTuple):
    """The distinct segments that are the first or the last of some transcript."""

    segments: Intervals
    is_first: Mask
    is_last: Mask

    @classmethod
    def of(cls, chains: Chains) -> "_OuterExons":
        outer = joined_intervals(chains.segments.take(chains.offsets[:-1]), chains.last_segments)
        # In order along the axis, a batch of them is searched against its own neighbourhood only.
        number = dense_ranks(sort_key(outer.start, outer.lengths))
        distinct = outer.take(first_of_each(number))
        is_first = mask_at(number[: len(chains)], len(distinct.start))
        is_last = mask_at(number[len(chains) :], len(distinct.start))
        return cls(distinct, is_first, is_last)


def count_near_ends(own: Side, own_ends: Ints, other: Side, other_ends: Ints, bases: int) -> int:
    """How many distinct ends of `own` lie within so many bases of one of the other side's. Each is per transcript."""
    distance = nearest_distances(own.annotation.sequence_strand, own_ends, other.annotation.sequence_strand, other_ends)
    return len(distinct_values(own_ends[distance <= bases]))


def end_distances(reference: Side, predicted: Side) -> EndDistances:
    """How far off the ends are, for the predicted chains that have the introns of a reference transcript."""
    ref, pred = _Outlines.of(reference), _Outlines.of(predicted)
    has_right_introns = np.flatnonzero(pred.has_gaps & is_among(pred.gap_key, ref.gap_key))

    def median(ref_ends: Ints, pred_ends: Ints) -> float | None:
        distances = nearest_distances(
            pred.gap_key[has_right_introns], pred_ends[has_right_introns], ref.gap_key, ref_ends
        )
        return float(np.median(distances)) if len(distances) else None

    return {
        "n": len(has_right_introns),
        "median_5_prime": median(ref.span.start, pred.span.start),
        "median_3_prime": median(ref.span.end, pred.span.end),
    }
