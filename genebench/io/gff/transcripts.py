"""Assemble a file's rows into transcripts and genes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from genebench.benchmark.annotation import MINUS, STRANDS, Annotation, flip_minus
from genebench.benchmark.chains import Chains
from genebench.benchmark.grouping import Array, components, count_groups, first_of_each, flags, min_by, pack, ranks
from genebench.benchmark.intervals import Intervals
from genebench.benchmark.notes import Note, counted
from genebench.io.gff.identities import declared_by, identify
from genebench.io.gff.kinds import Kind
from genebench.io.gff.numbering import NO_NAME
from genebench.io.gff.rows import Tables, Tabulator
from genebench.io.gff.splits import nearest_span, separate_proteins


class Assembler:
    """Sorts the part rows into groups. A group is a transcript, or a few proteins."""

    def __init__(self, label: str, tables: Tables, tabulator: Tabulator, kinds: Sequence[Kind]) -> None:
        self._label, self._tables, self._tabulator = label, tables, tabulator
        owners, parts, declarations, _ = tables
        self.kind = parts.kind
        in_scope = flags(parts.owner.compress(self.is_of(kinds)), len(owners.id))
        identity, self._identities = identify(owners, in_scope, declarations, tabulator.ids)
        self._identity = np.arange(len(self._identities.id))
        """The identity behind each group."""
        self.group = identity[parts.owner]
        self.rows = flip_minus(Intervals(parts.start, parts.end), (owners.strand == MINUS)[parts.owner])

        nameless = np.flatnonzero((owners.id == NO_NAME)[parts.owner])
        self.group[nameless] = self._new_groups(self.group[nameless])
        self._declared_marks = self._marks_of_declarations(self._split_restarted_ids())

    @property
    def n_groups(self) -> int:
        return len(self._identity)

    def is_of(self, kinds: Sequence[Kind]) -> Array:
        return np.logical_or.reduce([self.kind == kind.value for kind in kinds])

    def _new_groups(self, identity: Array) -> Array:
        self._identity = np.append(self._identity, identity)
        return np.arange(self.n_groups - len(identity), self.n_groups)

    def _declared(self, which: Array) -> tuple[Array, Array, Intervals]:
        rows = self._tables.declarations
        identity, row = declared_by(self._identities, rows, which)
        return identity, row, flip_minus(Intervals(rows.start[row], rows.end[row]), rows.strand[row] == MINUS)

    def _split_restarted_ids(self) -> Chains:
        """Give each separate span that declares one ID a group of its own. They are the last groups."""
        rows = self._tables.declarations
        which = np.flatnonzero((rows.kind == Kind.TRANSCRIPT) & (rows.start < rows.end))
        identity, _, declared = self._declared(which[np.bincount(rows.id[which])[rows.id[which]] > 1])
        spans = Chains.fused(identity, declared, self.n_groups)
        spans = spans.take(np.where(spans.counts > 1, np.arange(len(spans)), -1))
        self._first_span_group = self.n_groups
        self._new_groups(spans.owner)
        self._regroup(spans, self.group, self.rows)
        return spans

    def _regroup(self, spans: Chains, group: Array, rows: Intervals) -> None:
        moved = np.flatnonzero((spans.counts > 0)[group])
        group[moved] = self._first_span_group + nearest_span(spans, group[moved], rows.take(moved))

    def _marks_of_declarations(self, spans: Chains) -> tuple[Array, Array]:
        marks = self._tables.declarations.marks
        group, row, declared = self._declared(np.flatnonzero(marks))
        self._regroup(spans, group, declared)
        return group, marks[row]

    def annotation(
        self, backbone: Sequence[Kind], extras: Sequence[Kind], *, coding: bool
    ) -> tuple[Annotation, list[Note]]:
        """The transcripts that have a row of a backbone kind. Rows of the extra kinds join them."""
        parts, n = self._tables.parts, self.n_groups
        wanted = self.is_of([*backbone, *extras])
        pseudo = wanted & parts.pseudo & coding
        wanted &= ~pseudo
        is_transcript = flags(self.group[wanted & self.is_of(backbone)], n)
        used = wanted & is_transcript[self.group]
        row = np.flatnonzero(used)
        transcript, rows = self.group[row], self.rows.take(row)
        chains = Chains.fused(transcript, rows, n)
        group, own_id = np.arange(n), self._identities.id[self._identity]

        n_split = 0
        if coding:
            proteins = separate_proteins(transcript, rows, parts.cds_id[row], self.kind[row] == Kind.STOP_CODON, chains)
            if len(proteins.id):
                split = flags(proteins.transcript, n)
                stays, n_split = ~split[transcript], int(split.sum())
                row = np.append(row[stays], row[proteins.row])
                used = flags(row, len(used))
                transcript = np.append(transcript[stays], n + proteins.protein_of_row)
                group = np.append(group, proteins.transcript)
                own_id = np.append(own_id, np.where(proteins.id == NO_NAME, own_id[proteins.transcript], proteins.id))
                chains = Chains.fused(transcript, self.rows.take(row), len(group))

        kept = np.flatnonzero(chains.counts)
        has_stop_row = flags(transcript[self.kind[row] == Kind.STOP_CODON], len(group))
        annotation, n_joined = self._with_genes(group[kept], own_id[kept], has_stop_row[kept], chains.without_empty())
        passes = self._passes_conditions(group, transcript, row, used)[kept]
        changes = {
            "pseudogene_rows": (pseudo.sum(), "row", "dropped {} marked pseudo=true"),
            "loose_rows": ((wanted & ~used).sum(), "row", "dropped {} (stop codon or UTR) with no transcript to join"),
            "rows_without_id": ((own_id[kept] == NO_NAME).sum(), "row", "read {} with no ID as a transcript each"),
            "restarted_ids": (
                (group[kept] >= self._first_span_group).sum(),
                "transcript",
                "told {} with repeated IDs apart by their declared spans",
            ),
            "several_proteins": (n_split, "transcript ID", "split {} with overlapping CDS rows into proteins"),
            "genes_formed": (n_joined, "transcript", "grouped {} without a gene by their shared segment edges"),
            "where": ((~passes).sum(), "transcript", f"--where dropped {{}} of {len(kept):,}"),
        }
        notes = [
            Note(code, f"{self._label}: {text.format(counted(int(count), noun))}")
            for code, (count, noun, text) in changes.items()
            if count
        ]
        return _named_after_earliest(annotation.keep(passes).in_order()), notes

    def _passes_conditions(self, group: Array, transcript: Array, row: Array, used: Array) -> Array:
        conditions = self._tabulator.conditions
        passes = np.ones(len(group), dtype=bool)
        if conditions:
            marks = self._tables.owners.marks[self._tables.parts.owner]
            of_group = np.zeros(self.n_groups, dtype=np.int64)
            np.bitwise_or.at(of_group, *self._declared_marks)
            np.bitwise_or.at(of_group, self.group[~used], marks[~used])
            found = of_group[group]
            np.bitwise_or.at(found, transcript, marks[row])
            for bit, condition in enumerate(conditions):
                passes &= (found >> bit & 1) != condition.negated
        return passes

    def _with_genes(self, group: Array, own_id: Array, has_stop_row: Array, chains: Chains) -> tuple[Annotation, int]:
        """The annotation, and how many transcripts without a gene were put together with another."""
        identity = self._identity[group]
        sequence, strand = self._identities.sequence[identity], self._identities.strand[identity]
        gene_id = np.where(group < self._first_span_group, self._identities.gene[identity], NO_NAME)
        number = ranks(sequence)
        names = self._tabulator.sequences.text(sequence[first_of_each(number)])
        sequence = np.argsort(names.arg_sort().to_numpy())[number]

        track = sequence * len(STRANDS) + strand
        loose = np.flatnonzero(gene_id == NO_NAME)
        family = _share_an_edge(track[loose], chains.take(loose))
        gene = gene_id.astype(np.int64)
        gene[loose] = NO_NAME - family
        annotation = Annotation(
            sequence_names=names.sort().to_list(),
            circular=frozenset(self._tables.circular),
            sequence=sequence,
            strand=strand,
            gene=ranks(pack(track, gene)),
            gene_id=self._tabulator.ids.text(gene_id),
            transcript_id=self._tabulator.ids.text(own_id),
            has_stop_row=has_stop_row,
            origin=group,
            chains=chains,
        )
        return _with_stand_in_ids(annotation), int((np.bincount(family)[family] > 1).sum())


def _share_an_edge(track: Array, chains: Chains) -> Array:
    member = chains.owner.repeat(2)
    position = np.column_stack(chains.segments).ravel()
    return components(len(chains), member, ranks(pack(track[member], position, np.arange(len(member)) % 2)))


def _with_stand_in_ids(annotation: Annotation) -> Annotation:
    """A transcript with no ID is called by its place."""
    if not annotation.transcript_id.null_count():
        return annotation
    start, end = annotation.genome_spans
    sequence = pl.Series(annotation.sequence_names).gather(annotation.sequence)
    place = pl.select(pl.format("{}:{}-{}", sequence, pl.Series(start + 1), pl.Series(end))).to_series()
    return replace(annotation, transcript_id=annotation.transcript_id.fill_null(place))


def _named_after_earliest(annotation: Annotation) -> Annotation:
    """Number genes by their earliest transcript, which also lends its ID to a gene that has none."""
    n = len(annotation)
    earliest = min_by(annotation.gene, np.arange(n), count_groups(annotation.gene))[annotation.gene]
    gene_id = annotation.gene_id.fill_null(annotation.transcript_id.gather(earliest))
    return replace(annotation, gene=np.cumsum(flags(earliest, n))[earliest] - 1, gene_id=gene_id)
