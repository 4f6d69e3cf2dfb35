"""Make a reference and each prediction comparable: names, stop codons, and what to score."""

from dataclasses import dataclass, field, replace

import numpy as np

from genebench.benchmark import sequence_checks, stop_codons
from genebench.benchmark.annotation import Annotation
from genebench.benchmark.bases import BaseReader, Genome
from genebench.benchmark.grouping import Array
from genebench.benchmark.names import adopt_names
from genebench.benchmark.notes import Note, a_few, counted
from genebench.benchmark.placement import common_axis
from genebench.benchmark.selection import Selection, keep_with_note
from genebench.benchmark.sequence_checks import GeneticCode
from genebench.benchmark.summaries import Json
from genebench.errors import InputError
from genebench.options import BenchmarkScope, StopCodons


@dataclass(frozen=True)
class Input:
    """An annotation, and what has been done to it so far."""

    label: str
    annotation: Annotation
    notes: list[Note] = field(default_factory=list)
    stops_added: bool = False
    faults: Array | None = None

    def changed(self, annotation: Annotation, notes: list[Note]) -> "Input":
        return replace(self, annotation=annotation, notes=[*self.notes, *notes])

    def with_stops(self, which: Array, evidence: str) -> "Input":
        if not which.any():
            return self
        message = f"{self.label}: added the stop codon to {counted(int(which.sum()), 'transcript')}, {evidence}"
        grown = self.changed(stop_codons.grown(self.annotation, which), [Note("stop_codons_added", message)])
        return replace(grown, stops_added=True)

    def with_stops_from(self, reader: BaseReader, code: GeneticCode) -> "Input":
        short = sequence_checks.lacks_only_stop(self.annotation, reader, code)
        return self.with_stops(short, "where the genome has one right after the CDS")

    def on_sequences(self, names: set[str]) -> "Input":
        wanted = np.array([name in names for name in self.annotation.sequence_names], dtype=bool)
        mask = wanted[self.annotation.sequence]
        kept = keep_with_note(self.annotation, mask, "shared_sequences", f"{self.label}: --shared-sequences")
        return replace(self.changed(*kept), faults=None if self.faults is None else self.faults[mask])

    def describe(self) -> Json:
        checks = {} if self.faults is None else {"sequence_checks": sequence_checks.count_faults(self.faults)}
        return {"path": self.label, **self.annotation.counts(), **checks}


@dataclass(frozen=True)
class Rules:
    scope: BenchmarkScope
    stop_codons: StopCodons
    selection: Selection
    shared_sequences: bool
    genome: tuple[Genome, GeneticCode] | None

    @property
    def adds_stops(self) -> bool:
        return self.scope is BenchmarkScope.CDS and self.stop_codons is StopCodons.AUTO


class Reconciler:
    """Holds one reference, prepared once, which no prediction changes for the next."""

    def __init__(self, reference: Input, predictions: list[Input], rules: Rules) -> None:
        self._rules = rules
        self._whole = reference
        self._predictions = [self._renamed(prediction) for prediction in predictions]
        marked_by_all = frozenset.intersection(*(p.annotation.circular for p in self._predictions))
        self.reference = self._prepared(reference, reference.annotation.circular | marked_by_all)

    def comparable(self, index: int) -> tuple[Input, Input]:
        """The reference and one prediction, as they are to be scored."""
        reference, prediction = self.reference, self._predictions[index]
        if self._rules.adds_stops and not self._rules.genome:
            sides = self._whole.annotation, prediction.annotation
            shifts = zip(sides, common_axis(*sides), strict=True)
            votes = stop_codons.last_segment_votes(*(side.chains.last_segments.shifted(by) for side, by in shifts))
            evidence = f"as {max(votes[1:]):,} of {votes[0]:,} comparable last segments were 3 bases short"
            short = stop_codons.side_without_stops(votes)
            if short == "reference":
                grown = self._whole.with_stops(stop_codons.can_grow(self._whole.annotation), evidence)
                reference = self._prepared(grown, frozenset())
            elif short == "prediction":
                prediction = prediction.with_stops(stop_codons.can_grow(prediction.annotation), evidence)
        prediction = self._prepared(prediction, self._whole.annotation.circular | prediction.annotation.circular)
        notes = list(self._rules.selection.unmatched(prediction.annotation.sequence_names))

        ref_names, pred_names = set(reference.annotation.used_names), set(prediction.annotation.used_names)
        if self._rules.shared_sequences:
            reference, prediction = reference.on_sequences(pred_names), prediction.on_sequences(ref_names)
        elif pred_names:
            notes += _one_sided(reference, prediction, ref_names - pred_names, "missed")
            notes += _one_sided(prediction, reference, pred_names - ref_names, "false")
        return reference, prediction.changed(prediction.annotation, notes)

    def _renamed(self, prediction: Input) -> Input:
        reference = self._whole.annotation
        names = prediction.annotation.used_names
        matches = self._rules.selection.matcher.match(names, reference.used_names)
        if names and not matches:
            raise InputError(
                f"{self._whole.label} ({a_few(reference.used_names)}) and {prediction.label} ({a_few(names)}) "
                "share no sequence. If only the names differ, give a table of them with --alias."
            )
        changes = [f"{name} as {matches[name]}" for name in names if matches.get(name, name) != name]
        message = f"{prediction.label}: read {counted(len(changes), 'sequence name')} as the reference's: "
        notes = [Note("sequences_renamed", message + a_few(changes))] if changes else []
        return prediction.changed(adopt_names(prediction.annotation, reference, matches), notes)

    def _prepared(self, side: Input, circular: frozenset[str]) -> Input:
        """Do the steps that need no other side."""
        rules = self._rules
        if rules.genome:
            genome, code = rules.genome
            reader = BaseReader(genome, side.annotation, side.label, rules.selection.matcher, circular)
            if rules.adds_stops:
                side = side.with_stops_from(reader, code)
        side = side.changed(*rules.selection.apply(side.annotation, side.label))
        if rules.genome and rules.scope is BenchmarkScope.CDS:
            side = replace(side, faults=sequence_checks.faults(side.annotation, reader, code))
        return side


def _one_sided(side: Input, other: Input, names: set[str], verdict: str) -> list[Note]:
    message = (
        f"{side.label} has transcripts on {counted(len(names), 'sequence')} where {other.label} has none "
        f"({a_few(sorted(names))}). They count as {verdict}; --shared-sequences leaves them out"
    )
    return [Note("one_sided_sequences", message)] if names else []
