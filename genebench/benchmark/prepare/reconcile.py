"""Make a reference and each prediction comparable: names, strands, stop codons, and what to score."""

from dataclasses import dataclass, field, replace

import numpy as np

from genebench.benchmark.arrays.decoding import Edges
from genebench.benchmark.compare.placement import common_axis
from genebench.benchmark.kernels.arrays import Ints, Mask
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.model.annotation import Annotation
from genebench.benchmark.model.notes import Note, a_few, counted
from genebench.benchmark.prepare import cut_genes, stop_codons
from genebench.benchmark.prepare.bases import BaseReader, Genome
from genebench.benchmark.prepare.genome_checks import CdsChecker, count_faults
from genebench.benchmark.prepare.selection import Selection, keep_with_note, short_transcripts
from genebench.benchmark.prepare.sequence_names import adopt_names
from genebench.benchmark.prepare.strands import with_reference_strands
from genebench.benchmark.results import InputSummary
from genebench.benchmark.settings import Settings
from genebench.errors import InputError
from genebench.options import BenchmarkScope


@dataclass(frozen=True)
class Input:
    """An annotation, and what has been done to it so far."""

    file_name: str
    """What messages call the file."""
    annotation: Annotation
    notes: list[Note] = field(default_factory=list)
    stops_added: bool = False
    faults: Ints | None = None
    """For each transcript, what `CdsChecker.faults` found; None if the genome was not asked."""
    edges: Edges | None = None
    """If it was decoded from windows."""
    n_cut: int | None = None
    """For a reference of windows, once its cut genes are set aside."""
    is_file: bool = True

    def changed(self, annotation: Annotation, notes: list[Note]) -> "Input":
        """With another annotation, and these notes after the earlier ones."""
        return replace(self, annotation=annotation, notes=[*self.notes, *notes])

    def with_stops(self, which: Mask, evidence: str) -> "Input":
        """Add a stop codon to some transcripts. `evidence` ends the note that says so."""
        if not which.any():
            return self
        message = f"{self.file_name}: added the stop codon to {counted(int(which.sum()), 'transcript')}, {evidence}"
        grown = self.changed(stop_codons.grown(self.annotation, which), [Note("stop_codons_added", message)])
        return replace(grown, stops_added=True)

    def with_stops_from(self, reader: BaseReader, checker: CdsChecker) -> "Input":
        short = checker.lacks_only_stop(self.annotation, reader)
        return self.with_stops(short, "where the genome has one right after the CDS")

    @property
    def known_names(self) -> list[str]:
        """The sequences that it speaks of. Windows also speak of those on which they hold no gene."""
        return self.annotation.sequence_names if self.edges else self.annotation.used_names

    def without_cut_genes(self) -> "Input":
        if not self.edges:
            return self
        is_cut = self.edges.is_cut[self.annotation.origin]
        message = (
            f"{self.file_name}: set aside {is_cut.sum():,} of {counted(len(is_cut), 'gene')} "
            "that reach an edge of the windows, or a left-out position; each piece of a cut gene counts as one"
        )
        uncut = self.changed(self.annotation.keep(~is_cut), [Note("cut_genes", message)] if is_cut.any() else [])
        return replace(uncut, n_cut=int(is_cut.sum()))

    def on_sequences(self, names: set[str]) -> "Input":
        wanted = np.array([name in names for name in self.annotation.sequence_names], dtype=bool)
        mask = wanted[self.annotation.sequence]
        kept, notes = keep_with_note(self.annotation, mask, "shared_sequences", f"{self.file_name}: --shared-sequences")
        faults = None if self.faults is None else self.faults[mask]
        return replace(self.changed(kept, notes), faults=faults)

    def describe(self) -> InputSummary:
        summary: InputSummary = {
            "path": self.file_name if self.is_file else None,
            "n_sequences": len(self.annotation.used_names),
            "n_genes": self.annotation.n_genes,
            "n_transcripts": len(self.annotation),
        }
        if self.n_cut is not None:
            summary["n_cut"] = self.n_cut
        if self.faults is not None:
            summary["sequence_checks"] = count_faults(self.faults)
        return summary


@dataclass(frozen=True)
class Rules:
    """The settings, and what was read from the files that they name."""

    settings: Settings
    selection: Selection
    genome: tuple[Genome, CdsChecker] | None

    @property
    def is_coding(self) -> bool:
        return self.settings["evaluation_scope"] is BenchmarkScope.CDS

    @property
    def adds_stops(self) -> bool:
        return self.is_coding and self.settings["stop_codons"] == "auto"


class Reconciler:
    """Holds one reference, prepared once, which no prediction changes for the next."""

    def __init__(self, reference: Input, predictions: list[Input], rules: Rules) -> None:
        self._rules = rules
        self._circular = reference.annotation.circular
        self._as_read = reference
        self._predictions = [self._renamed(prediction) for prediction in predictions]
        # The reference before any gene is set aside.
        self._whole = reference
        if not all(map(self._are_both_arrays, predictions)):
            self._whole = self._with_stops_from_genome(reference)
        self.reference = self._selected_reference(self._whole)

    def comparable(self, index: int) -> tuple[Input, Input]:
        """The reference and one prediction, as they are to be scored."""
        selection = self._rules.selection
        prediction = self._stranded(self._long_enough(self._predictions[index]))
        whole, prediction = self._with_stop_codons(prediction)
        # If this prediction gives the reference other stop codons, its genes have to be selected again.
        reference = self.reference if whole is self._whole else self._selected_reference(whole)
        prediction = self._within_the_windows(prediction, whole, reference)
        whole = whole.without_cut_genes()
        selected = selection.of_prediction(prediction.annotation, whole.annotation, prediction.file_name)
        prediction = self._checked_against_genome(prediction.changed(*selected))
        notes = list(selection.unmatched(prediction.annotation.sequence_names))

        ref_names, pred_names = set(reference.annotation.used_names), set(prediction.annotation.used_names)
        if self._rules.settings["shared_sequences"]:
            reference, prediction = reference.on_sequences(pred_names), prediction.on_sequences(ref_names)
            if not len(reference.annotation):
                raise InputError(
                    f"--shared-sequences leaves no gene to score: {prediction.file_name} has no transcript "
                    f"on any sequence that is scored ({a_few(sorted(ref_names))})"
                )
        elif pred_names:
            # Windows have notes of their own on what they do not cover.
            if not prediction.edges:
                notes += _one_sided(reference, prediction, ref_names - pred_names, "missed")
            if not reference.edges:
                notes += _one_sided(prediction, reference, pred_names - ref_names, "false")
        return reference, prediction.changed(prediction.annotation, notes)

    def _renamed(self, prediction: Input) -> Input:
        reference = self._as_read.annotation
        names, reference_names = prediction.known_names, self._as_read.known_names
        matches = self._rules.selection.matcher.match(names, reference_names)
        if names and not matches:
            raise InputError(
                f"{self._as_read.file_name} ({a_few(reference_names)}) and "
                f"{prediction.file_name} ({a_few(names)}) share no sequence. "
                "If only the names differ, give a table of them with --alias."
            )
        # A sequence that --where has emptied still lends its name, by which the genome and the regions know it.
        emptied = set(reference.sequence_names) - set(reference.used_names)
        matches |= self._rules.selection.matcher.match(set(names) - matches.keys(), emptied)
        changes = [f"{name} as {matches[name]}" for name in names if matches.get(name, name) != name]
        message = f"{prediction.file_name}: read {counted(len(changes), 'sequence name')} as the reference's: "
        notes = [Note("sequences_renamed", message + a_few(changes))] if changes else []
        if edges := prediction.edges:
            prediction = replace(
                prediction, edges=edges._replace(coverage=adopt_names(edges.coverage, reference, matches))
            )
        return prediction.changed(adopt_names(prediction.annotation, reference, matches), notes)

    def _long_enough(self, prediction: Input) -> Input:
        min_length = self._rules.settings.get("min_length", 0)
        if not min_length:
            return prediction
        is_short, notes = short_transcripts(prediction.annotation.chains, min_length, prediction.file_name)
        return prediction.changed(prediction.annotation.keep(~is_short), notes)

    def _within_the_windows(self, prediction: Input, whole: Input, selected: Input) -> Input:
        """`whole` is the reference before any gene is set aside, and `selected` after."""
        predicted, name = prediction.annotation, prediction.file_name
        if whole.edges:
            is_out = cut_genes.set_aside_with_cut_genes(predicted, prediction.edges, whole.annotation, whole.edges)
            kept = predicted.keep(~is_out)
            n_out, genes = predicted.n_genes - kept.n_genes, counted(predicted.n_genes, "gene")
            message = f"{name}: set aside {n_out:,} of {genes} at or beyond the edges of the reference's windows"
            prediction = prediction.changed(kept, [Note("cut_genes", message)] if n_out else [])
        if prediction.edges:
            notes = cut_genes.outside_the_windows(selected.annotation, prediction.edges, name)
            prediction = prediction.changed(prediction.annotation, list(notes))
        return prediction

    def _are_both_arrays(self, prediction: Input) -> bool:
        return bool(self._as_read.edges and prediction.edges)

    def _with_stop_codons(self, prediction: Input) -> tuple[Input, Input]:
        """The whole reference, and the prediction."""
        if not self._are_both_arrays(prediction):
            return self._with_stops_by_comparison(self._whole, self._with_stops_from_genome(prediction))
        votes = stop_codons.last_segment_votes(*_last_segments(self._as_read, prediction))
        notes = stop_codons.notes_on_arrays(votes, prediction.file_name) if self._rules.is_coding else []
        return self._as_read, prediction.changed(prediction.annotation, notes)

    def _stranded(self, prediction: Input) -> Input:
        annotation, n = with_reference_strands(prediction.annotation, self._as_read.annotation)
        transcripts = counted(n, "transcript")
        message = f"{prediction.file_name}: gave {transcripts} with no strand that of the reference transcript there"
        return prediction.changed(annotation, [Note("strands_taken", message)] if n else [])

    def _bases_under(self, side: Input, genome: Genome) -> BaseReader:
        circular = self._circular | side.annotation.circular
        return BaseReader(genome, side.annotation, side.file_name, self._rules.selection.matcher, circular)

    def _with_stops_from_genome(self, side: Input) -> Input:
        if not self._rules.genome:
            return side
        genome, checker = self._rules.genome
        # Whether or not stops are added, the wrong assembly is refused before anything is set aside.
        bases = self._bases_under(side, genome)
        return side.with_stops_from(bases, checker) if self._rules.adds_stops else side

    def _with_stops_by_comparison(self, reference: Input, prediction: Input) -> tuple[Input, Input]:
        if self._rules.genome or not self._rules.adds_stops:
            return reference, prediction
        ref_last, pred_last = _last_segments(reference, prediction)
        votes = stop_codons.votes_by_side(stop_codons.last_segment_votes(ref_last, pred_last))

        def grown(side: Input, own_votes: stop_codons.Votes, own_ends: Ints, other_ends: Ints) -> Input:
            short = stop_codons.lacking_stops(side.annotation, own_votes, own_ends, other_ends)
            return side.with_stops(short, f"as {own_votes} were 3 bases short")

        return (
            grown(reference, votes["reference"], ref_last.end, pred_last.end),
            grown(prediction, votes["prediction"], pred_last.end, ref_last.end),
        )

    def _selected_reference(self, whole: Input) -> Input:
        whole = whole.without_cut_genes()
        selected = self._rules.selection.of_reference(whole.annotation, whole.file_name)
        return self._checked_against_genome(whole.changed(*selected))

    def _checked_against_genome(self, side: Input) -> Input:
        if not self._rules.genome or not self._rules.is_coding:
            return side
        genome, checker = self._rules.genome
        return replace(side, faults=checker.faults(side.annotation, self._bases_under(side, genome)))


def _last_segments(reference: Input, prediction: Input) -> tuple[Intervals, Intervals]:
    ref, pred = reference.annotation, prediction.annotation
    ref_shift, pred_shift = common_axis(ref, pred)
    return ref.chains.last_segments.shifted(ref_shift), pred.chains.last_segments.shifted(pred_shift)


def _one_sided(side: Input, other: Input, names: set[str], verdict: str) -> list[Note]:
    """A note on the sequences on which only `side` has transcripts."""
    message = (
        f"{side.file_name} has transcripts on {counted(len(names), 'sequence')} where {other.file_name} has none "
        f"({a_few(sorted(names))}). They count as {verdict}; --shared-sequences leaves them out"
    )
    return [Note("one_sided_sequences", message)] if names else []
