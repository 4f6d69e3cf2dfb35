"""Turn a chunk's features into compact tables of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.grouping import Array, flags, heads, offsets_of, ranges
from genebench.io.gff.attributes import Attributes, Condition, has_value, split_lists
from genebench.io.gff.kinds import LAST_PART, Kind
from genebench.io.gff.lines import Features
from genebench.io.gff.numbering import NO_NAME, Names


class Route(IntEnum):
    """Where a row's transcript ID came from."""

    PARENT = 0
    TRANSCRIPT_ID = 1
    OTHER = 2


_BY_PARENT = np.int8(Route.PARENT)


class Owners(NamedTuple):
    """What consecutive part rows have in common."""

    sequence: Array
    strand: Array
    id: Array
    route: Array
    gene_id: Array
    marks: Array
    """One bit for each `--where` value that the row has."""


class Parts(NamedTuple):
    """CDS, stop codon, exon and UTR rows. One with several parents stands once for each."""

    owner: Array
    kind: Array
    start: Array
    end: Array
    pseudo: Array
    cds_id: Array


class Declarations(NamedTuple):
    """The other rows that have an ID."""

    sequence: Array
    strand: Array
    id: Array
    parent: Array
    gene_id: Array
    marks: Array
    kind: Array
    start: Array
    end: Array


class Tables(NamedTuple):
    owners: Owners
    parts: Parts
    declarations: Declarations
    circular: list[str]


@dataclass
class Tabulator:
    conditions: Sequence[Condition]
    sequences: Names = field(default_factory=Names)
    ids: Names = field(default_factory=lambda: Names(none=("", ".")))

    def tabulate(self, features: Features) -> Tables:
        records, kind, strand, record, (start, end) = features
        sequence = self.sequences.number(records["sequence"])
        attributes = Attributes(records["attributes"])
        marks, pseudo, circular = self._flags(records, attributes)
        # A link joins a record to one of its parents, or to none.
        source, parent_names = split_lists(attributes.get("Parent", decode=False))
        parent = self.ids.number(parent_names)
        n_links = np.bincount(source, minlength=len(kind))
        first_link = offsets_of(n_links)[:-1]
        own_id, name, route, gene_id = self._names(attributes, kind, orphan=parent[first_link] == NO_NAME)

        row = np.flatnonzero(((kind > LAST_PART) & (name != NO_NAME))[record])
        shared = (sequence, strand, name, parent[first_link], gene_id, marks, kind)
        declarations = Declarations._make([*(column[record[row]] for column in shared), start[row], end[row]])

        has_parent = parent != NO_NAME
        name, route = np.where(has_parent, parent, name[source]), np.where(has_parent, _BY_PARENT, route[source])
        links = Owners(sequence[source], strand[source], name, route, gene_id[source], marks[source])
        part_links = np.flatnonzero(kind[source] <= LAST_PART)
        opens = flags(part_links[heads(*(column[part_links] for column in links))], len(source))
        row = np.flatnonzero((kind <= LAST_PART)[record])
        link = of = record[row]
        if len(source) > len(kind):
            row, link = np.repeat(row, n_links[of]), ranges(first_link[of], n_links[of])
            of = record[row]
        owner = np.cumsum(opens, dtype=np.int32) - 1
        parts = Parts(owner[link], kind[of], start[row], end[row], pseudo[of], own_id[of])
        return Tables(Owners._make(column[opens] for column in links), parts, declarations, circular)

    def _names(self, attributes: Attributes, kind: Array, orphan: Array) -> tuple[Array, Array, Array, Array]:
        """Each record's `ID`; the ID that it goes by, `Parent` aside; that one's route; and its `gene_id`."""

        def get(key: str, rows: Array) -> Array:
            return self.ids.number(attributes.get(key, rows)) if rows.any() else np.full(len(rows), NO_NAME, np.int32)

        is_part = kind <= LAST_PART
        own_id = get("ID", orphan | (kind == Kind.CDS) | (kind >= Kind.FINDER_EXON))
        gene_id = get("gene_id", orphan & (kind <= Kind.TRANSCRIPT))
        name = get("transcript_id", np.where(is_part, orphan, own_id == NO_NAME) & (kind != Kind.GENE))
        route = np.where(name == NO_NAME, Route.OTHER, Route.TRANSCRIPT_ID).astype(np.int8)
        name = np.where(name == NO_NAME, own_id, name)
        if (unnamed := (name == NO_NAME) & orphan & is_part).any():
            other = get("name", unnamed)
            name = np.where(unnamed, np.where(other == NO_NAME, gene_id, other), name)
        if (unnamed := (name == NO_NAME) & orphan).any():
            name = np.where(unnamed, self.ids.number(attributes.bare_word(unnamed)), name)
        return own_id, name, route, gene_id

    def _flags(self, records: pl.DataFrame, attributes: Attributes) -> tuple[Array, Array, list[str]]:
        """Each record's `--where` bits and whether it is a pseudogene's; and the circular sequences."""
        marks = np.zeros(len(records), dtype=np.int64 if self.conditions else np.int8)
        if not (self.conditions or attributes.holds("pseudo") or attributes.holds("Is_circular")):
            return marks, np.zeros(len(records), dtype=bool), []
        frame = records.with_columns(attributes=attributes.text)
        for bit, condition in enumerate(self.conditions):
            marks[frame.select(condition.is_met).to_series().to_numpy()] |= 1 << bit
        pseudo = frame.select(has_value("pseudo", "true")).to_series().to_numpy()
        return marks, pseudo, frame.filter(has_value("Is_circular", "(?i:true)"))["sequence"].to_list()

    def finish(self, chunks: list[Tables]) -> Tables:
        """Join the tables of all chunks, which are used up, and give names their final numbers."""
        first_owner = offsets_of(np.array([len(chunk.owners.id) for chunk in chunks])).tolist()
        for chunk, n in zip(chunks, first_owner, strict=False):
            chunk.parts.owner[:] += n
        circular = [name for chunk in chunks for name in chunk.circular]
        final = dict.fromkeys(("id", "parent", "gene_id", "cds_id"), self.ids.settle())
        final["sequence"] = self.sequences.settle()

        def joined(parts: Sequence[Any]) -> Any:
            columns = zip(parts[0]._fields, map(np.concatenate, zip(*parts, strict=True)), strict=True)
            return parts[0]._make(final[name][column] if name in final else column for name, column in columns)

        owners, parts, declarations = (joined([chunk[i] for chunk in chunks]) for i in range(3))
        chunks.clear()
        return Tables(owners, parts, declarations, circular)
