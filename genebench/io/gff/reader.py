"""Read one annotation in a scope, and choose the scope from what the files hold."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import NO_INDEX, Ints
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.keys import equal_pairs
from genebench.benchmark.model.gene_models import GeneModels
from genebench.benchmark.model.notes import Note, a_few
from genebench.benchmark.prepare import mismatch
from genebench.benchmark.prepare.reconcile import Input
from genebench.errors import InputError
from genebench.io.gff import parents, where
from genebench.io.gff.bundles import Bundles
from genebench.io.gff.changes import Changes, notes_on
from genebench.io.gff.kinds import Kind, kind_of, needless_types
from genebench.io.gff.row_tables import Tables
from genebench.io.gff.scanner import Scanner, Source, is_database, open_chunks, source_name
from genebench.io.gff.tabulator import Tabulator
from genebench.io.gff.to_annotation import to_annotation
from genebench.io.gff.transcripts import Assembler, NeedsAllRows, ScopeKinds
from genebench.io.streams import can_be_read_twice
from genebench.options import BenchmarkScope
from genebench.workers import Workers

_MOST_TYPES_LISTED = 12
# The steps that settle what a part belongs to, in the order in which they are taken. The key is the note's code.
_PARENT_STEPS = {
    "spare_parents": parents.without_spare_parents,
    "exon_parents": parents.through_exon_parents,
    "enclosed_rows": parents.under_enclosing_rows,
    "rows_without_id": parents.each_alone,
}


class AnnotationReader:
    """Reads in two steps, since a pipe cannot be read twice: up to the first CDS row, which is all
    that choosing the scope needs, and then the rest.

    Most rows of a large file are of no use to the scope, and are dropped unread. The rare file that
    turns out to need them is read again. A pipe cannot be, so all its rows are read at once.
    """

    def __init__(self, source: Source, conditions: Sequence[where.Condition] = ()) -> None:
        self._source: Any = source
        self._conditions = conditions
        self._scanned_scope = BenchmarkScope.CDS
        self._tables: Tables | None = None
        """From the end of `scan` until the rows are bundled. A second reading after that leaves it None."""
        self._bundled: tuple[Bundles, Changes] | None = None
        self.file_name = source_name(source)
        self._first_reading = open_chunks(source)
        self._start(self._first_reading, all_rows=is_database(source) or not can_be_read_twice(self._source))
        self._scanner.scan_until(Kind.CDS)

    def close(self) -> None:
        # A second reading may be under way on another thread, and closes itself.
        self._first_reading.close()

    @property
    def has_cds(self) -> bool:
        return self._coding_kinds[0] in self._scanner.n_rows

    @property
    def has_only_exons(self) -> bool:
        return Kind.EXON in self._scanner.n_rows and not self.has_cds

    def drain(self, workers: Workers) -> None:
        """Read to the end before the scope is known, which is slower."""
        self._scanner.scan_rest(None, workers)

    def scan(self, scope: BenchmarkScope, workers: Workers) -> None:
        """Read the rest. Afterwards the file can be assembled once: in this scope, or in scope `cds`."""
        if scope is BenchmarkScope.CDS and self.has_only_exons:
            raise InputError(f"{self.file_name}: has exons but no CDS. To score exons, give --scope transcript_exon.")
        self._scanned_scope = scope
        self._scanner.scan_rest(None if self._all_rows else self._needless_rows(scope), workers)
        if self._scanner.reads_high_to_low and not self._all_rows:
            self._read_again()
        if self._scanner.n_rows and not (self.has_cds or self.has_only_exons):
            self._scanner.refuse_other_format()
            types = a_few(sorted(self._scanner.types), _MOST_TYPES_LISTED)
            raise InputError(f"{self.file_name}: has no CDS and no exon rows. Its feature types are: {types}")
        self._scanner.check_rows(self._kinds_in(scope).all)
        # If the next file were read meanwhile, its chunks would split up the memory that this frees: 100 MB for wheat.
        self._tables = self._tabulator.finish(self._scanner.digests)

    def assemble(self, scope: BenchmarkScope) -> Input:
        """The last call to a reader. It lets go of the file's rows, which take more memory than the result."""
        assembled = self._assemble_or_read_again(scope)
        self._bundled = None
        return assembled

    def assemble_both(self) -> tuple[dict[BenchmarkScope, Input], GeneModels]:
        """In place of `assemble`, after a scan in scope `transcript_exon`.

        Returns the file in each scope, and its transcripts with exons and CDS.
        """
        inputs = {scope: self._assemble_or_read_again(scope) for scope in BenchmarkScope}
        if len(self._bundle_of) < len(inputs):
            # The second scope had the file read again, which undid the first.
            inputs = {scope: self._assemble_or_read_again(scope) for scope in BenchmarkScope}
        coding, exonic = inputs[BenchmarkScope.CDS].annotation, inputs[BenchmarkScope.TRANSCRIPT_EXON].annotation
        coding_bundle = self._bundle_of[BenchmarkScope.CDS]
        exon_rows = self._exon_rows_of(coding_bundle)
        self._bundled = None

        coding_twin = np.full(len(exonic), NO_INDEX)
        i, j = equal_pairs(self._bundle_of[BenchmarkScope.TRANSCRIPT_EXON], coding_bundle)
        coding_twin[i] = j
        return inputs, GeneModels.of_both(coding, coding.chains.united_with(exon_rows), exonic, coding_twin)

    def _exon_rows_of(self, bundle: Ints) -> Chains:
        """For each of these bundles, the union of its exon and UTR rows."""
        bundles, _ = self._bundles()
        exons = bundles.union_of([Kind.EXON, Kind.UTR]).take(bundle)
        if not bundles.tables.facts.circle_lengths:
            return exons
        moved, _ = bundles.past_the_origin(bundle, exons.owner, exons.segments, exons)
        return Chains.fused(exons.owner, moved, len(exons))

    def _assemble_or_read_again(self, scope: BenchmarkScope) -> Input:
        try:
            return self._assemble(scope)
        except NeedsAllRows:
            self._read_again()
            return self._assemble(scope)

    def _start(self, chunks: Iterator[bytes], *, all_rows: bool) -> None:
        self._all_rows = all_rows
        self._tabulator = Tabulator(self._conditions, reads_exon_ids=all_rows)
        columns = [condition.column for condition in self._conditions]
        self._scanner = Scanner(self.file_name, chunks, self._tabulator.tabulate, columns)
        self._tables = None
        self._bundled = None
        self._bundle_of: dict[BenchmarkScope, Ints] = {}
        """In each scope that has been assembled, the bundle of each transcript of the annotation."""

    def _read_again(self) -> None:
        """Start over, and this time drop no row."""
        # This may itself be a job on a worker thread. If it waited for the other workers, all might wait forever.
        with closing(open_chunks(self._source)) as chunks, Workers(threads=1) as workers:
            self._start(chunks, all_rows=True)
            self._scanner.scan_rest(None, workers)

    def _needless_rows(self, scope: BenchmarkScope) -> pl.Expr:
        needless = pl.col("type").is_in(needless_types(keep_exons=scope is BenchmarkScope.TRANSCRIPT_EXON))
        for condition in self._conditions:
            needless &= ~condition.may_apply
        return needless

    @property
    def _coding_kinds(self) -> list[Kind]:
        """SNAP and geneid write no CDS rows. Their own types are coding, and so is SNAP's `Exon`."""
        kinds = self._scanner.n_rows
        if Kind.FINDER_EXON in kinds and Kind.CDS not in kinds:
            return [Kind.FINDER_EXON, Kind.EXON]
        return [Kind.CDS]

    def _kinds_in(self, scope: BenchmarkScope) -> ScopeKinds:
        coding = self._coding_kinds
        if scope is BenchmarkScope.CDS:
            return ScopeKinds(coding, backbone=coding, extras=[Kind.STOP_CODON])
        return ScopeKinds(coding, backbone=list({*coding, Kind.EXON}), extras=[Kind.STOP_CODON, Kind.UTR])

    def _bundles(self) -> tuple[Bundles, Changes]:
        self._bundled = self._bundled or self._bundle_rows()
        return self._bundled

    def _assemble(self, scope: BenchmarkScope) -> Input:
        bundles, changes = self._bundles()
        changes = changes.copy()  # The bundles may serve a second scope, which counts its own changes.
        kinds = self._kinds_in(scope)
        dropped_no_exon = self._all_rows or self._scanned_scope is BenchmarkScope.TRANSCRIPT_EXON
        has_all_exons = dropped_no_exon or not self._scanner.n_rows[Kind.EXON]
        transcripts = Assembler(self.file_name, bundles, kinds, has_all_exons, changes).assemble()
        if changes["cds_spans"]:
            # The exon rows have said which bases are coding, so they have to be valid too.
            self._scanner.check_rows([Kind.EXON])
        annotation, where_notes = to_annotation(transcripts, bundles, self._conditions, changes, self.file_name)
        self._bundle_of[scope] = transcripts.bundle[annotation.origin]
        notes = [
            *self._scanner.notes(kinds.all),
            *self._notes_on_types(scope),
            *notes_on(changes, self.file_name),
            *where_notes,
            *mismatch.crowded_gap(annotation, self.file_name),
        ]
        return Input(self.file_name, annotation, notes)

    def _bundle_rows(self) -> tuple[Bundles, Changes]:
        tables = self._tables or self._tabulator.finish(self._scanner.digests)
        self._tables = None
        if self._scanner.n_rows:
            where.check_keys(self._conditions, tables.facts.marks, self.file_name)
        if not self._all_rows and self._may_have_exon_parents(tables):
            raise NeedsAllRows
        kinds, changes = self._kinds_in(self._scanned_scope), Changes()
        for code, step in _PARENT_STEPS.items():
            tables, changed_kinds = step(tables, self._tabulator.ids)
            counted_kinds = kinds.backbone if code == "rows_without_id" else kinds.all
            changes[code] = int(np.isin(changed_kinds, counted_kinds).sum())
        tables = parents.with_second_ids(tables)
        bundles = Bundles(tables, self._tabulator.ids, self._tabulator.sequences, kinds.coding, kinds.all)
        self._check_finder_exons(bundles)
        return bundles, changes

    def _may_have_exon_parents(self, tables: Tables) -> bool:
        """Whether a scored row has an unknown parent. It may be an exon, and the first reading skips exons' IDs."""
        undeclared = parents.with_undeclared_parent(tables)
        if not (self._scanner.n_rows[Kind.EXON] and undeclared.any()):
            return False
        kind = tables.parts.kind[undeclared[tables.parts.owner]]
        scored = [each for each in self._kinds_in(self._scanned_scope).all if each is not Kind.EXON]
        return bool(np.isin(kind, scored).any())

    def _check_finder_exons(self, bundles: Bundles) -> None:
        """Refuse a transcript that would be lost, as it has only SNAP's kind of types in a file with CDS rows.

        AUGUSTUS writes those types beside its CDS rows, so in such a file they are not read.
        """
        if not {Kind.CDS, Kind.FINDER_EXON} <= self._scanner.n_rows.keys():
            return
        has_finder_exon, has_cds = bundles.having([Kind.FINDER_EXON]), bundles.having([Kind.CDS])
        lost = bundles.origins.identity[has_finder_exon & ~has_cds]
        if len(lost):
            names = bundles.ids.text(bundles.identities.id[lost]).fill_null("a row with no ID")
            name = names.sort()[0]
            types = " or ".join(sorted(each for each in self._scanner.types if kind_of(each) is Kind.FINDER_EXON))
            raise InputError(
                f"{self.file_name}: {name} has rows of type {types} and no CDS row, though other transcripts have CDS "
                "rows. If the output of two gene finders was joined, score each as a prediction of its own."
            )

    def _notes_on_types(self, scope: BenchmarkScope) -> Iterator[Note]:
        n_rows = self._scanner.n_rows
        if not n_rows:
            yield Note("no_features", f"{self.file_name}: has no features; the gene finder found nothing")
        elif Kind.FINDER_EXON in self._coding_kinds:
            yield Note("finder_exon_types", f"{self.file_name}: has no CDS rows; read its exon types as CDS")
        elif scope is BenchmarkScope.CDS:
            yield from mismatch.few_cds_rows(n_rows[Kind.CDS], n_rows[Kind.EXON], self.file_name)


def checked_reference(reference: Input, scope: BenchmarkScope) -> Input:
    if len(reference.annotation):
        return reference
    name = reference.file_name
    if any(note.code == "where" for note in reference.notes):
        raise InputError(f"{name}: --where keeps no transcript. Letter case counts in its values.")
    raise InputError(f"{name}: has no transcript in scope {scope}, so there is nothing to score against")


class HasRows(Protocol):
    """A reader, or an annotation in memory."""

    file_name: str

    @property
    def has_cds(self) -> bool: ...
    @property
    def has_only_exons(self) -> bool: ...


def natural_scope(reference: HasRows, predictions: Sequence[HasRows]) -> tuple[BenchmarkScope, list[Note]]:
    """Scope `cds`, unless one side has only exons."""
    if reference.has_only_exons:
        without = [reference.file_name]
    elif any(prediction.has_cds for prediction in predictions):
        without = []
    else:
        without = [prediction.file_name for prediction in predictions if prediction.has_only_exons]
    if not without:
        return BenchmarkScope.CDS, []
    message = f"{a_few(without)}: no CDS rows, so all exons are scored (scope transcript_exon)"
    return BenchmarkScope.TRANSCRIPT_EXON, [Note("scope_chosen", message)]
