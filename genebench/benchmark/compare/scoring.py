"""Score one prediction: from two comparable annotations, or from label runs."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from genebench.benchmark import metrics
from genebench.benchmark.arrays.encoding import PairPlaces
from genebench.benchmark.compare import accuracy
from genebench.benchmark.compare.closeness import closest_partners
from genebench.benchmark.compare.loci import check_depth
from genebench.benchmark.compare.outcomes import GeneVerdicts, judge_genes
from genebench.benchmark.compare.pairing import Pairs, pair_up
from genebench.benchmark.compare.placement import Side, common_axis, place
from genebench.benchmark.compare.split_and_fused import Involvement, split_and_fused
from genebench.benchmark.compare.tolerance import end_distances, matched_transcripts
from genebench.benchmark.kernels.arrays import NO_INDEX, Ints, Mask, batches, offsets_of
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.owners import any_of_owner
from genebench.benchmark.metrics import GroupResults
from genebench.benchmark.metrics.measures import Measures
from genebench.benchmark.model.label_runs import LabelRuns
from genebench.benchmark.model.pair_structure import PairStructure
from genebench.benchmark.prepare import mismatch
from genebench.benchmark.prepare.reconcile import Input
from genebench.benchmark.prepare.stop_codons import last_segment_votes
from genebench.benchmark.results import Scores, StopCodonsAddedTo
from genebench.benchmark.settings import Settings
from genebench.options import BenchmarkScope, EvalMetrics, SideName

# Small enough for a batch's arrays to stay in the processor's cache.
_SEGMENTS_AT_ONCE = 1 << 16


class Verdicts(NamedTuple):
    """On one side of a comparison."""

    matched: Mask
    """For each transcript."""
    involvement: Involvement
    genes: GeneVerdicts


@dataclass(frozen=True)
class Comparison:
    reference: Input
    prediction: Input
    verdicts: dict[SideName, Verdicts]
    pairs: Pairs
    measures: Measures
    scores: Scores
    scope: BenchmarkScope

    def paired_chains(self, rows: slice = slice(None)) -> tuple[Chains, Chains]:
        return _paired_chains(self.reference, self.prediction, self.pairs, rows)

    def runs_of(self, pair: int) -> LabelRuns:
        return LabelRuns.from_chains(*self.paired_chains(slice(pair, pair + 1)), self.scope)

    def name_of(self, pair: int) -> str:
        return str(self.reference.annotation.transcript_id[int(self.pairs.reference[pair])])


@dataclass(frozen=True)
class ArrayComparison:
    """Label arrays have no accuracy table and no pairing. An `Evaluator` does not keep the runs."""

    keys: Sequence[Any]
    places: PairPlaces
    runs: list[LabelRuns]
    measures: Measures

    def runs_of(self, pair: int) -> LabelRuns:
        batch = int(np.searchsorted(self.first_pairs, pair, side="right")) - 1
        return self.runs[batch].one(pair - self.first_pairs[batch])

    @cached_property
    def first_pairs(self) -> Ints:
        """Where each batch of runs begins."""
        return offsets_of(np.array([len(batch) for batch in self.runs]))

    def name_of(self, pair: int) -> str:
        return f"array {self.keys[self.places.array[pair]]!r}"


def measure_runs(runs: LabelRuns, groups: list[EvalMetrics]) -> Measures:
    """Measure a batch of pairs of label arrays."""
    structure = PairStructure(runs)
    measures = metrics.measure(structure, groups)
    last_segments = structure.reference.chains.last_segments, structure.predicted.chains.last_segments
    measures.add(stop_votes=last_segment_votes(*last_segments))
    return measures


def _paired_chains(reference: Input, prediction: Input, pairs: Pairs, rows: slice) -> tuple[Chains, Chains]:
    ref, pred = reference.annotation.chains, prediction.annotation.chains
    return ref.take(pairs.reference[rows]), pred.take(pairs.predicted[rows])


def compare(reference: Input, prediction: Input, settings: Settings, pool: Executor) -> Comparison:
    scope, end_tolerance = settings["evaluation_scope"], settings["end_tolerance"]
    is_coding = scope is BenchmarkScope.CDS
    annotations = reference.annotation, prediction.annotation
    ref, pred = pool.map(place, annotations, common_axis(*annotations))
    check_depth(ref, pred, (reference.file_name, prediction.file_name))

    pairing_job = pool.submit(pair_up, ref, pred, settings["pairing"])
    ref_matched, pred_matched = matched_transcripts(ref, pred, end_tolerance)
    table_job = pool.submit(accuracy.structure_levels, ref, pred, ref_matched, pred_matched, end_tolerance)
    verdicts_job = pool.submit(_judge, ref, pred, ref_matched, pred_matched, is_coding)
    frame_job = pool.submit(accuracy.frame_level, ref, pred) if is_coding else None
    ends_job = None if is_coding else pool.submit(end_distances, ref, pred)
    pairs = pairing_job.result()
    measures, group_results = _measure_pairs(reference, prediction, pairs, settings, pool)

    table, verdicts = table_job.result(), verdicts_job.result()
    ref_genes, pred_genes = verdicts["reference"].genes, verdicts["predicted"].genes
    if frame_job:
        table = accuracy.with_coding_levels(table, frame_job.result(), ref_genes, pred_genes)
    n_split = int(verdicts["reference"].involvement.in_split.sum())
    n_fused = int(verdicts["predicted"].involvement.in_fusion.sum())
    scores: Scores = {
        "stop_codons_added_to": _stop_codons_added_to(reference, prediction),
        "accuracy": table,
        "outcomes": {"reference": ref_genes.counts("reference"), "predicted": pred_genes.counts("predicted")},
        "pairing": pairs.counts(n_split, n_fused),
    }
    if ends_job:
        scores["end_distances"] = ends_job.result()
    scores.update(cast(Scores, group_results))

    exons = table["exon"]
    is_decoded = prediction.edges is not None
    signs = mismatch.hardly_a_match(
        *annotations, exons["n_predicted"], exons["matched_predicted"], prediction.file_name, is_decoded
    )
    prediction = prediction.changed(prediction.annotation, list(signs))
    return Comparison(reference, prediction, verdicts, pairs, measures, scores, scope)


def _judge(ref: Side, pred: Side, ref_matched: Mask, pred_matched: Mask, is_coding: bool) -> dict[SideName, Verdicts]:
    def judge(name: SideName, own: Side, other: Side, matched: Mask, involvement: Involvement) -> Verdicts:
        # A right gene's outcome needs no closest pair. Its identity does, unless it is right to the base.
        is_settled = own.equal_chain_in(other) != NO_INDEX if is_coding else matched
        is_wanted = ~any_of_owner(own.annotation.gene, is_settled)
        closest = closest_partners(own, other, by_frame=is_coding, is_wanted=is_wanted)
        return Verdicts(matched, involvement, judge_genes(name, own, other, matched, closest, involvement))

    ref_involvement, pred_involvement = split_and_fused(ref, pred)
    return {
        "reference": judge("reference", ref, pred, ref_matched, ref_involvement),
        "predicted": judge("predicted", pred, ref, pred_matched, pred_involvement),
    }


def _measure_pairs(
    reference: Input, prediction: Input, pairs: Pairs, settings: Settings, pool: Executor
) -> tuple[Measures, GroupResults]:
    scope, groups = settings["evaluation_scope"], settings["metrics"]

    def measure(batch: tuple[int, int]) -> Measures:
        chains = _paired_chains(reference, prediction, pairs, slice(*batch))
        return metrics.measure(PairStructure(LabelRuns.from_chains(*chains, scope)), groups)

    # An empty side has the index -1, and so takes the 0 that is appended.
    n_segments = np.append(reference.annotation.chains.counts, 0)[pairs.reference]
    n_segments += np.append(prediction.annotation.chains.counts, 0)[pairs.predicted]
    measures = metrics.merged(pool.map(measure, batches(n_segments, _SEGMENTS_AT_ONCE)))
    results: GroupResults = {}
    for part in pool.map(lambda group: metrics.summarize(measures, [group]), groups):
        results.update(part)
    return measures, results


def _stop_codons_added_to(reference: Input, prediction: Input) -> StopCodonsAddedTo:
    if reference.stops_added:
        return "both" if prediction.stops_added else "reference"
    return "prediction" if prediction.stops_added else None
