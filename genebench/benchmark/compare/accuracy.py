"""The accuracy table: what two whole annotations have in common, level by level."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.compare import tolerance
from genebench.benchmark.compare.closeness import reading_frames
from genebench.benchmark.compare.outcomes import GeneVerdicts
from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import Ints, Mask, run_starts
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals, union
from genebench.benchmark.kernels.keys import distinct_values, sort_key
from genebench.benchmark.metrics.summaries import share
from genebench.benchmark.model.labels import CODON
from genebench.benchmark.results import AccuracyTable, LevelScores
from genebench.options import PROTEIN_LEVELS, EndTolerance, bases_forgiven


class Counts(NamedTuple):
    """The distinct items of one level."""

    n_reference: int
    n_predicted: int
    matched_reference: int
    matched_predicted: int

    @property
    def scores(self) -> LevelScores:
        recall = share(self.matched_reference, self.n_reference)
        precision = share(self.matched_predicted, self.n_predicted)
        f1 = 2 * recall * precision / (recall + precision) if recall and precision else 0.0
        return {
            "n_reference": self.n_reference,
            "n_predicted": self.n_predicted,
            "matched_reference": self.matched_reference,
            "matched_predicted": self.matched_predicted,
            "recall": recall,
            "precision": precision,
            "f1": f1 if self.n_reference or self.n_predicted else None,
        }


def structure_levels(
    reference: Side, predicted: Side, ref_matched: Mask, pred_matched: Mask, end_tolerance: EndTolerance
) -> AccuracyTable:
    """The levels of every scope. The masks say which transcripts are matched."""
    ref, pred = reference.chains, predicted.chains
    ref_gaps, pred_gaps = ref.gaps, pred.gaps
    bases = bases_forgiven(end_tolerance)

    def by_owner(ref_owner: Ints, pred_owner: Ints) -> Counts:
        """An owner of transcripts is matched if any of them is."""
        owners = (ref_owner, pred_owner, ref_owner[ref_matched], pred_owner[pred_matched])
        return Counts(*(int(np.count_nonzero(np.bincount(owner))) for owner in owners))

    return {
        "nucleotide": _positions(reference.cover, predicted.cover).scores,
        "exon": _exons(reference, predicted, bases).scores,
        "intron": _equal_intervals(ref_gaps, pred_gaps).scores,
        "donor": _equal_keys(ref_gaps.start, pred_gaps.start).scores,
        "acceptor": _equal_keys(ref_gaps.end, pred_gaps.end).scores,
        "start": _ends(reference, ref.spans.start, predicted, pred.spans.start, bases).scores,
        "stop": _ends(reference, ref.spans.end, predicted, pred.spans.end, bases).scores,
        "intron_chain": _equal_keys(reference.gap_key[ref.counts > 1], predicted.gap_key[pred.counts > 1]).scores,
        "transcript": by_owner(reference.chain, predicted.chain).scores,
        "gene": by_owner(reference.annotation.gene, predicted.annotation.gene).scores,
        "locus": by_owner(reference.locus, predicted.locus).scores,
    }


def frame_level(reference: Side, predicted: Side) -> LevelScores:
    """The nucleotide level, added up over the three reading frames."""
    ref_frame = reading_frames(reference.chains, reference.annotation.phase)
    pred_frame = reading_frames(predicted.chains, predicted.annotation.phase)
    by_frame = []
    for frame in range(CODON):
        ref_cover = union(reference.chains.segments.take(np.flatnonzero(ref_frame == frame)))
        pred_cover = union(predicted.chains.segments.take(np.flatnonzero(pred_frame == frame)))
        by_frame.append(_positions(ref_cover, pred_cover))
    return Counts(*map(sum, zip(*by_frame, strict=True))).scores


def with_coding_levels(
    table: AccuracyTable, frame: LevelScores, ref: GeneVerdicts, pred: GeneVerdicts
) -> AccuracyTable:
    """The whole table of scope cds. `frame` stands beside `nucleotide`, and the protein levels come last."""
    whole: AccuracyTable = {"nucleotide": table["nucleotide"], "frame": frame, **table}
    genes = table["gene"]
    for level, least in PROTEIN_LEVELS.items():
        n_ref, n_pred = int((ref.identity >= least).sum()), int((pred.identity >= least).sum())
        whole[level] = Counts(genes["n_reference"], genes["n_predicted"], n_ref, n_pred).scores
    return whole


def _exons(reference: Side, predicted: Side, n_forgiven: int) -> Counts:
    exact = _equal_intervals(reference.chains.segments, predicted.chains.segments)
    if not n_forgiven:
        return exact
    n_ref, n_pred = tolerance.count_forgiven_exons(reference, predicted, n_forgiven)
    return exact._replace(
        matched_reference=exact.matched_reference + n_ref, matched_predicted=exact.matched_predicted + n_pred
    )


def _ends(reference: Side, ref_ends: Ints, predicted: Side, pred_ends: Ints, n_forgiven: int) -> Counts:
    exact = _equal_keys(ref_ends, pred_ends)
    if not n_forgiven:
        return exact
    return exact._replace(
        matched_reference=tolerance.count_near_ends(reference, ref_ends, predicted, pred_ends, n_forgiven),
        matched_predicted=tolerance.count_near_ends(predicted, pred_ends, reference, ref_ends, n_forgiven),
    )


def _positions(ref_cover: Intervals, pred_cover: Intervals) -> Counts:
    either = union(joined_intervals(ref_cover, pred_cover))
    return _from_sizes(*(int(cover.lengths.sum()) for cover in (ref_cover, pred_cover, either)))


def _equal_intervals(ref: Intervals, pred: Intervals) -> Counts:
    both = joined_intervals(ref, pred)
    keys = sort_key(both.start, both.lengths)
    return _equal_keys(keys[: len(ref.start)], keys[len(ref.start) :])


def _equal_keys(ref: Ints, pred: Ints) -> Counts:
    ref, pred = distinct_values(ref), distinct_values(pred)
    # A stable sort only has to merge the two sorted halves.
    either = np.sort(np.concatenate([ref, pred]), kind="stable")
    return _from_sizes(len(ref), len(pred), int(np.count_nonzero(run_starts(either))))


def _from_sizes(n_reference: int, n_predicted: int, n_either: int) -> Counts:
    n_shared = n_reference + n_predicted - n_either
    return Counts(n_reference, n_predicted, n_shared, n_shared)
