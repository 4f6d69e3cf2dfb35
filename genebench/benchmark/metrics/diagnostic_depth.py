"""How far apart are the segment lengths, and where along the gene do the errors lie?"""

from typing import Annotated, TypedDict, cast

import numpy as np

from genebench.benchmark.kernels.arrays import Floats, Ints
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.keys import sort_key, sorting_order
from genebench.benchmark.metrics.group import MetricGroup, Scalar
from genebench.benchmark.metrics.measures import Measures
from genebench.benchmark.metrics.position_bins import BINS, binned
from genebench.benchmark.metrics.summaries import Summary, summary
from genebench.benchmark.model.fields import Count, Number, about, exactly
from genebench.benchmark.model.pair_structure import PairStructure, State

_Histogram = Annotated[list[Count], exactly(BINS)]


class LengthEmd(Summary):
    """The earth mover's distance between a pair's two lists of segment lengths, in bases."""

    median: Annotated[Number, about("The median over pairs.")]
    p90: Annotated[Number, about("The 90th percentile over pairs.")]


class PairedBins(TypedDict):
    """The same 100 bins, over the pairs that have both sides."""

    fn: Annotated[_Histogram, about("Reference positions that are not predicted.")]
    reference: Annotated[_Histogram, about("Reference positions that are in scope.")]
    span: Annotated[_Histogram, about("All positions.")]


class DiagnosticDepth(TypedDict):
    """A histogram has 100 bins along each pair's reference span, 5' to 3', and is summed over pairs."""

    length_emd: Annotated[LengthEmd, about("Over the pairs that have both sides.")]
    n_emd_undefined: Annotated[Count, about("Pairs with an empty side, which have no distance.")]
    position_bias_histogram_fn: Annotated[_Histogram, about("Reference positions that are not predicted.")]
    position_bias_histogram_fp: Annotated[_Histogram, about("Predicted positions that are not in the reference.")]
    position_bias_paired: Annotated[PairedBins, about("For error rates that unpaired genes do not distort.")]
    gt_segment_lengths: Annotated[list[Count], about("The reference's segment lengths, pair after pair.")]
    pred_segment_lengths: Annotated[list[Count], about("The predicted segment lengths, pair after pair.")]


def collect(structure: PairStructure, measures: Measures) -> None:
    ref, pred = structure.reference.chains, structure.predicted.chains
    measures.extend(
        length_emd=_length_emd(structure),
        gt_segment_lengths=ref.segments.lengths,
        pred_segment_lengths=pred.segments.lengths,
    )
    has_both_sides = (ref.counts > 0) & (pred.counts > 0)

    def histogram(pair: Ints, intervals: Intervals) -> Ints:
        return binned(intervals.shifted(-ref.spans.start[pair]), ref.spans.lengths[pair])

    def histogram_of(state: State) -> Ints:
        stretch = np.flatnonzero(structure.state == state.value)
        stretch = stretch[has_both_sides[structure.pair[stretch]]]
        start = structure.start[stretch]
        return histogram(structure.pair[stretch], Intervals(start, start + structure.length[stretch]))

    is_paired = has_both_sides[ref.owner]
    paired = np.flatnonzero(has_both_sides)
    measures.add(
        bias_fn=histogram_of(State.MISSED),
        bias_fp=histogram_of(State.EXTRA),
        bias_unpaired=histogram(ref.owner[~is_paired], ref.segments.take(~is_paired)),
        bias_reference=histogram(ref.owner[is_paired], ref.segments.take(is_paired)),
        bias_span=histogram(paired, ref.spans.take(paired)),
    )


def _length_emd(structure: PairStructure) -> Floats:
    """The area between the two sides' cumulative length distributions; NaN with an empty side."""
    ref, pred = structure.reference.chains, structure.predicted.chains
    pair = np.concatenate([ref.owner, pred.owner])
    length = np.concatenate([ref.segments.lengths, pred.segments.lengths])
    # A distribution rises by 1 / its count at each length. Scaled by both counts, these steps are whole
    # numbers that cancel exactly at the end of each pair, so one running sum serves all pairs.
    scale = ref.counts * pred.counts
    step = np.concatenate([pred.counts[ref.owner], -ref.counts[pred.owner]])
    order = sorting_order(sort_key(pair, length))
    height = np.abs(np.cumsum(step[order]))[:-1]
    width = np.diff(length[order]).astype(float)
    area = np.bincount(pair[order[:-1]], height * width, structure.n_pairs)
    return np.divide(area, scale, out=np.full(structure.n_pairs, np.nan), where=scale > 0)


def summarize(measures: Measures) -> DiagnosticDepth:
    emd = measures["length_emd"]
    defined = np.sort(emd[~np.isnan(emd)])
    return {
        "length_emd": {**summary(defined), "median": _quantile(defined, 0.5), "p90": _quantile(defined, 0.9)},
        "n_emd_undefined": len(emd) - len(defined),
        "position_bias_histogram_fn": (measures["bias_fn"] + measures["bias_unpaired"]).tolist(),
        "position_bias_histogram_fp": measures["bias_fp"].tolist(),
        "position_bias_paired": {
            "fn": measures["bias_fn"].tolist(),
            "reference": measures["bias_reference"].tolist(),
            "span": measures["bias_span"].tolist(),
        },
        # A large genome has a million of these, so they stay arrays until they are written or handed to a user.
        "gt_segment_lengths": cast(list[int], measures["gt_segment_lengths"]),
        "pred_segment_lengths": cast(list[int], measures["pred_segment_lengths"]),
    }


def _quantile(ordered: Floats, fraction: float) -> float | None:
    n = len(ordered)
    return float(np.interp(fraction * (n - 1), np.arange(n), ordered)) if n else None


GROUP = MetricGroup[DiagnosticDepth](
    collect,
    summarize,
    columns=["length_emd"],
    scalars=[
        Scalar("length_emd/mean", lambda depth: depth["length_emd"]["mean"], lower_is_better=True),
        Scalar("length_emd/mae", lambda depth: depth["length_emd"]["mae"], lower_is_better=True),
        Scalar("length_emd/sem", lambda depth: depth["length_emd"]["sem"], lower_is_better=True),
        Scalar("length_emd/median", lambda depth: depth["length_emd"]["median"], lower_is_better=True),
    ],
)
