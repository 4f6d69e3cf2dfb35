"""Find a side whose CDS leaves out the stop codon, by comparing the two sides, and add it."""

from dataclasses import replace

import numpy as np

from genebench.benchmark.annotation import Annotation
from genebench.benchmark.chains import Chains
from genebench.benchmark.grouping import Array, best_of_each, equal_pairs, ranks
from genebench.benchmark.intervals import Intervals

_FEWEST_SEGMENTS = 5


def last_segment_votes(reference: Intervals, predicted: Intervals) -> Array:
    """Of the last segments that begin alike: how many, and how many are 3 bases short on each side."""
    ref, pred = (last.take(best_of_each(ranks(last.start), last.end)) for last in (reference, predicted))
    i, j = equal_pairs(ref.start, pred.start)
    lead = pred.end[j] - ref.end[i]
    return np.array([len(lead), np.count_nonzero(lead == 3), np.count_nonzero(lead == -3)])


def side_without_stops(votes: Array) -> str | None:
    n, *short = votes.tolist()
    for side, count in zip(("reference", "prediction"), short, strict=True):
        if n >= _FEWEST_SEGMENTS and 5 * count >= 4 * n:
            return side
    return None


def can_grow(annotation: Annotation) -> Array:
    """Transcripts without `stop_codon` rows that 3 more bases would not take past position 1."""
    return ~annotation.has_stop_row & ~(annotation.minus & (annotation.chains.spans.end > -3))


def grown(annotation: Annotation, which: Array) -> Annotation:
    """Add 3 bases to the 3' end of some transcripts."""
    if not which.any():
        return annotation
    chains = annotation.chains
    end = chains.segments.end.copy()
    end[chains.offsets[1:][which] - 1] += 3
    return replace(annotation, chains=Chains(chains.offsets, Intervals(chains.segments.start, end))).in_order()
