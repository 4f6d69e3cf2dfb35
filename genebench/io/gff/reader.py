"""Read one annotation in a scope, and choose the scope from what the files hold."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from genebench.benchmark.chains import Chains
from genebench.benchmark.notes import Note, a_few
from genebench.benchmark.reconcile import Input
from genebench.errors import InputError
from genebench.io.gff.attributes import Condition
from genebench.io.gff.kinds import Kind, needless_types
from genebench.io.gff.rows import Tabulator
from genebench.io.gff.scanner import Scanner, Source
from genebench.io.gff.transcripts import Assembler
from genebench.options import BenchmarkScope
from genebench.workers import Workers


class AnnotationReader:
    """Reads in two steps, since a pipe cannot be read twice: up to the first CDS row, which is all
    that choosing the scope needs, and then the rest, without the rows that the scope has no use for.
    """

    def __init__(self, source: Source, conditions: Sequence[Condition] = ()) -> None:
        self._tabulator = Tabulator(conditions)
        self._scanner = Scanner(source, self._tabulator.tabulate, [condition.column for condition in conditions])
        self.label = self._scanner.label
        self._scanner.scan_until(Kind.CDS)

    def close(self) -> None:
        self._scanner.close()

    @property
    def _coding_kinds(self) -> list[Kind]:
        kinds = self._scanner.kinds
        return [Kind.FINDER_EXON, Kind.EXON] if Kind.FINDER_EXON in kinds and Kind.CDS not in kinds else [Kind.CDS]

    @property
    def has_cds(self) -> bool:
        return self._coding_kinds[0] in self._scanner.kinds

    @property
    def has_only_exons(self) -> bool:
        return Kind.EXON in self._scanner.kinds and not self.has_cds

    def drain(self, workers: Workers) -> None:
        """Read to the end before the scope is known, which is slower."""
        self._scanner.scan_rest(None, workers)

    def scan(self, scope: BenchmarkScope, workers: Workers) -> None:
        if scope is BenchmarkScope.CDS and self.has_only_exons:
            raise InputError(f"{self.label}: has exons but no CDS. To score exons, give --scope transcript_exon.")
        needless = pl.col("type").is_in(needless_types(keep_exons=scope is BenchmarkScope.TRANSCRIPT_EXON))
        for condition in self._tabulator.conditions:
            needless &= ~pl.col(condition.column).str.contains(condition.value_pattern)
        self._scanner.scan_rest(needless, workers)
        if self._scanner.kinds and not (self.has_cds or self.has_only_exons):
            types = a_few(sorted(self._scanner.types), 12)
            raise InputError(f"{self.label}: has no CDS and no exon rows. Its feature types are: {types}")
        backbone, extras = self._kinds_in(scope)
        self._kinds = [*backbone, *extras]
        self._scanner.check_rows(set(self._kinds))

    def assemble(self, scope: BenchmarkScope) -> Input:
        annotation, notes = self._assembler.annotation(*self._kinds_in(scope), coding=scope is BenchmarkScope.CDS)
        if Kind.FINDER_EXON in self._coding_kinds:
            notes.insert(0, Note("finder_exon_types", f"{self.label}: has no CDS rows; read its exon types as CDS"))
        if not self._scanner.kinds:
            notes.append(Note("no_features", f"{self.label}: has no features; the gene finder found nothing"))
        return Input(self.label, annotation, notes)

    def assemble_reference(self, scope: BenchmarkScope) -> Input:
        reference = self.assemble(scope)
        if len(reference.annotation):
            return reference
        if any(note.code == "where" for note in reference.notes):
            raise InputError(
                f"{self.label}: --where keeps no transcript. It sees the attributes of a transcript's own rows, "
                "not its gene's, and letter case counts."
            )
        raise InputError(f"{self.label}: has no transcript in scope {scope}, so there is nothing to score against")

    def noncoding_parts(self) -> Chains:
        """The exon and UTR rows of each `Annotation.origin`."""
        rows = self._assembler
        which = np.flatnonzero(rows.is_of([Kind.EXON, Kind.UTR]))
        return Chains.fused(rows.group[which], rows.rows.take(which), rows.n_groups)

    def _kinds_in(self, scope: BenchmarkScope) -> tuple[list[Kind], list[Kind]]:
        if scope is BenchmarkScope.CDS:
            return self._coding_kinds, [Kind.STOP_CODON]
        return [*self._coding_kinds, Kind.EXON], [Kind.STOP_CODON, Kind.UTR]

    @cached_property
    def _assembler(self) -> Assembler:
        return Assembler(self.label, self._tabulator.finish(self._scanner.digests), self._tabulator, self._kinds)


def natural_scope(
    reference: AnnotationReader, predictions: Sequence[AnnotationReader]
) -> tuple[BenchmarkScope, list[Note]]:
    """Scope `cds`, unless one side has only exons."""
    if reference.has_only_exons:
        without = [reference.label]
    else:
        without = [] if any(p.has_cds for p in predictions) else [p.label for p in predictions if p.has_only_exons]
    if not without:
        return BenchmarkScope.CDS, []
    message = f"{a_few(without)}: no CDS rows, so all exons are scored (scope transcript_exon)"
    return BenchmarkScope.TRANSCRIPT_EXON, [Note("scope_chosen", message)]
