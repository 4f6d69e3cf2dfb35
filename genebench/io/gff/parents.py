"""Settle what each part row belongs to, where its `Parent` is no transcript or it has no ID at all."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, batches, mask_at, offsets_of
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import (
    Intervals,
    joined_intervals,
    lay_out,
    overlap_counts,
    overlap_pairs,
    span_by,
)
from genebench.benchmark.kernels.keys import dense_ranks, distinct_values, equal_pairs, sort_key
from genebench.benchmark.kernels.owners import count_owners, max_by
from genebench.io.gff.joins import distinct_rows, is_among
from genebench.io.gff.kinds import DECLARING, Kind
from genebench.io.gff.nearest import nearest_span
from genebench.io.gff.numbering import NO_NAME, Names, or_else
from genebench.io.gff.row_tables import Declarations, Owners, Parts, Route, Tables

_NONE = -1
_OVERLAPS_AT_ONCE = 1 << 20


class Settled(NamedTuple):
    tables: Tables
    changed_kinds: Ints
    """The kind of each part row that the step applied to."""


def with_undeclared_parent(tables: Tables) -> Mask:
    """Which owners have a `Parent` that is the ID of no gene, transcript or other such row."""
    owners, rows = tables.owners, tables.declarations
    return (owners.route == Route.PARENT.value) & ~is_among(owners.id, owners.sequence, rows.id, rows.sequence)


def without_spare_parents(tables: Tables, names: Names) -> Settled:
    """A row with several parents belongs to each, less proteins (TAIR), and less a gene beside an RNA (Prokka)."""
    owners, parts, declarations, _ = tables
    if not parts.repeats_row.any():
        return Settled(tables, parts.kind[:0])

    def parent_is(*kinds: Kind) -> Mask:
        rows = np.isin(declarations.kind, kinds)
        return is_among(owners.id, owners.sequence, declarations.id[rows], declarations.sequence[rows])

    is_rna = parent_is(Kind.TRANSCRIPT, Kind.OTHER_RNA)
    is_gene = parent_is(Kind.GENE) & ~is_rna
    is_protein = parent_is(Kind.PROTEIN) & ~is_rna
    # People often cut TAIR's file down to a few types, and then only the ID still says what the parent was.
    undeclared = np.flatnonzero(with_undeclared_parent(tables))
    is_protein[undeclared] = names.text(owners.id[undeclared]).str.ends_with("-Protein").to_numpy()

    row = np.cumsum(~parts.repeats_row) - 1  # the row of the file that each part came from

    def row_also_has(parent: Mask) -> Mask:
        """For each part, whether its row lists one of these parents."""
        rows_with_one = row[parent[parts.owner]]
        return mask_at(rows_with_one, count_owners(row))[row]

    is_spare_protein = is_protein[parts.owner] & row_also_has(~is_protein)
    is_spare_gene = is_gene[parts.owner] & row_also_has(is_rna)
    spare = is_spare_protein | is_spare_gene
    kept = Parts._make(column[~spare] for column in parts)
    declarations = declarations._replace(n_parts_above=offsets_of(~spare)[declarations.n_parts_above])
    return Settled(tables._replace(parts=kept, declarations=declarations), parts.kind[spare])


def through_exon_parents(tables: Tables, names: Names) -> Settled:
    """A parent that is an exon row stands for that row's parent, as in MetaEuk's files."""
    owners, parts, _, _ = tables
    asking = with_undeclared_parent(tables)
    if not asking.any():
        return Settled(tables, parts.kind[:0])
    is_exon = parts.kind == Kind.EXON.value
    exons = np.flatnonzero(is_exon & (parts.id != NO_NAME) & (parts.id != owners.id[parts.owner]))
    exons = exons[parts.start[exons] < parts.end[exons]]
    children = np.flatnonzero(asking[parts.owner] & ~is_exon)
    # An exon that several transcripts share gives its child to each.
    child, exon_owner = _exons_named_by(children, exons, tables)
    n_copies = np.maximum(1, np.bincount(child, minlength=len(parts.id)))
    copies = Parts._make(np.repeat(column, n_copies) for column in parts)
    is_child = mask_at(child, len(parts.id))
    moved = np.flatnonzero(np.repeat(is_child, n_copies))
    declarations = tables.declarations._replace(n_parts_above=offsets_of(n_copies)[tables.declarations.n_parts_above])
    copied = tables._replace(parts=copies, declarations=declarations)
    gene_id = or_else(owners.gene_id[exon_owner], owners.gene_id[parts.owner[child]])
    settled = _reassigned(copied, moved, id=owners.id[exon_owner], route=owners.route[exon_owner], gene_id=gene_id)
    return Settled(settled, parts.kind[distinct_values(child)])


def _exons_named_by(children: Ints, exons: Ints, tables: Tables) -> tuple[Ints, Ints]:
    """Each of these part rows, in order, with each owner of the exon that is its parent."""
    owners, parts, _, _ = tables
    exon_sequence, parent = owners.sequence[parts.owner[exons]], owners.id[parts.owner[children]]
    child_sequence = owners.sequence[parts.owner[children]]
    has_exon = is_among(parent, child_sequence, parts.id[exons], exon_sequence)
    children, parent, child_sequence = children[has_exon], parent[has_exon], child_sequence[has_exon]

    # Exon IDs may restart in each transcript, so a child means the exon of that ID that is nearest.
    # These arrays have the exons first, and then the children.
    name, sequence = np.append(parts.id[exons], parent), np.append(exon_sequence, child_sequence)
    exon_id = dense_ranks(sort_key(name, sequence))
    intervals = Intervals(parts.start, parts.end)
    places = Chains.fused(exon_id[: len(exons)], intervals.take(exons), count_owners(exon_id))
    place = nearest_span(places, exon_id, intervals.take(np.append(exons, children)))
    exon_place, child_place = place[: len(exons)], place[len(exons) :]

    # An exon's row may be repeated, and must not multiply its children for that.
    exon_owner = parts.owner[exons]
    distinct = distinct_rows(exon_place, owners.id[exon_owner], owners.gene_id[exon_owner])
    i, j = equal_pairs(child_place, exon_place[distinct])
    order = np.argsort(i, kind="stable")
    return children[i[order]], exon_owner[distinct[j[order]]]


def under_enclosing_rows(tables: Tables, names: Names) -> Settled:
    """A row with no ID belongs to the nearest declaring row above that encloses it, as in exonerate's output."""
    _, parts, declarations, _ = tables
    nameless = _nameless_parts(tables)
    declaring = np.flatnonzero(np.isin(declarations.kind, DECLARING)) if len(nameless) else nameless
    if not len(declaring):
        return Settled(tables, parts.kind[:0])
    hosts = Declarations._make(column[declaring] for column in declarations)
    above = _nearest_enclosing(tables, nameless, hosts)
    has_host = above != _NONE
    adopted, host = nameless[has_host], declaring[above[has_host]]

    own_id = declarations.id.copy()
    unnamed_hosts = distinct_values(host[own_id[host] == NO_NAME])
    own_id[unnamed_hosts] = names.unnamed(len(unnamed_hosts))
    # A gene row with no ID is one alignment. It makes a transcript, and only its `gene_id` can make a gene.
    is_alignment = (declarations.id[host] == NO_NAME) & (declarations.kind[host] == Kind.GENE.value)
    route = np.where(is_alignment, Route.OTHER, Route.PARENT).astype(np.int8)
    tables = tables._replace(declarations=declarations._replace(id=own_id))
    return Settled(_reassigned(tables, adopted, id=own_id[host], route=route), parts.kind[adopted])


def each_alone(tables: Tables, names: Names) -> Settled:
    """A row that still has no ID is a transcript by itself."""
    nameless = _nameless_parts(tables)
    if len(nameless):
        tables = _reassigned(tables, nameless, id=names.unnamed(len(nameless)))
    return Settled(tables, tables.parts.kind[nameless])


def with_second_ids(tables: Tables) -> Tables:
    """Declare a gene or transcript under its `second_id` as well, where rows with no `Parent` go by that."""
    owners, _, rows, _ = tables
    loose = owners.route != Route.PARENT.value
    if not loose.any():
        return tables
    is_used = is_among(rows.second_id, rows.sequence, owners.id[loose], owners.sequence[loose])
    again = np.flatnonzero(is_used & (rows.second_id != rows.id))
    renamed = rows._replace(id=rows.second_id)
    both = Declarations._make(np.append(old, new[again]) for old, new in zip(rows, renamed, strict=True))
    return tables._replace(declarations=both)


def _nameless_parts(tables: Tables) -> Ints:
    is_nameless = tables.owners.id == NO_NAME
    return np.flatnonzero(is_nameless[tables.parts.owner]) if is_nameless.any() else np.arange(0)


def _reassigned(tables: Tables, rows: Ints, **changed: Ints) -> Tables:
    """Give each of these part rows an owner of its own, which differs from its former one in these columns."""
    owners, parts = tables.owners, tables.parts
    added = Owners._make(column[parts.owner[rows]] for column in owners)._replace(**changed)
    owner = parts.owner.copy()
    owner[rows] = len(owners.id) + np.arange(len(rows))
    owners = Owners._make(np.append(old, new) for old, new in zip(owners, added, strict=True))
    return tables._replace(owners=owners, parts=parts._replace(owner=owner))


def _nearest_enclosing(tables: Tables, rows: Ints, hosts: Declarations) -> Ints:
    """For each of these part rows, the last host above it that encloses it on its strand, or `_NONE`."""
    owner = tables.parts.owner[rows]
    sequence = np.append(tables.owners.sequence[owner], hosts.sequence)
    strand = np.append(tables.owners.strand[owner], hosts.strand)
    # With each sequence and strand on a stretch of its own, positions alone say what encloses what.
    sequence_strand = dense_ranks(sort_key(sequence, strand))
    both = joined_intervals(
        Intervals(tables.parts.start[rows], tables.parts.end[rows]), Intervals(hosts.start, hosts.end)
    )
    shift, _ = lay_out(span_by(sequence_strand, both, count_owners(sequence_strand)))
    both = both.shifted(shift[sequence_strand])
    inner, outer = both.take(slice(len(rows))), both.take(slice(len(rows), None))

    def fits(i: Ints, host: Ints) -> Mask:
        is_above = hosts.n_parts_above[host] <= rows[i]
        return is_above & (outer.start[host] <= inner.start[i]) & (inner.end[i] <= outer.end[host])

    # The host is nearly always the very last one above. Trying that first spares a search of a deep pile of alignments.
    last = np.maximum(np.searchsorted(hosts.n_parts_above, rows, side="right") - 1, 0)
    found = np.where(fits(np.arange(len(rows)), last), last, _NONE)
    rest = np.flatnonzero((found == _NONE) & (inner.lengths > 0))
    for low, high in batches(overlap_counts(inner.take(rest), outer), _OVERLAPS_AT_ONCE):
        batch = rest[low:high]
        i, host, _ = overlap_pairs(inner.take(batch), outer)
        fitting = fits(batch[i], host)
        found[batch] = max_by(i[fitting], host[fitting], len(batch), empty=_NONE)
    return found
