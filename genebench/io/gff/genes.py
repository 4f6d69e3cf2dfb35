"""Give each transcript its gene, and each gene its name.

1. A transcript's parent row or its `gene_id` gives the ID of its gene.
2. Transcripts with one gene ID, on one sequence and strand, are a gene. But if several gene rows that
   lie apart have this ID, each is a gene of its own.
3. The transcripts that are left get `NO_GENE`. `benchmark.model.building` forms their genes from shared
   segment edges, as it does for input that is no GFF.
"""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, run_starts
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, first_overlap, piles
from genebench.benchmark.kernels.keys import dense_ranks, distinct_values, sort_key
from genebench.benchmark.kernels.owners import first_of_each, max_by
from genebench.benchmark.model.annotation import MINUS, UNSTRANDED, flip_minus
from genebench.benchmark.model.building import NO_GENE
from genebench.io.gff.bundles import Bundles
from genebench.io.gff.identities import Identities, declared_by
from genebench.io.gff.joins import equal_rows
from genebench.io.gff.kinds import Kind
from genebench.io.gff.nearest import nearest_span
from genebench.io.gff.numbering import NO_NAME, Names, or_else
from genebench.io.gff.row_tables import Declarations
from genebench.io.gff.transcripts import Transcripts


class GeneRows(NamedTuple):
    """Numbered genes, and the rows of the file that stand for them."""

    n_genes: int
    gene_of_transcript: Ints
    """Transcripts that name no gene have a number too, which no row has."""
    row: Ints
    """Indices into the declarations."""
    gene_of_row: Ints
    is_told_apart: Mask
    """For each transcript, whether its gene shares its ID with another."""


class Genes(NamedTuple):
    """The arrays have an entry for each transcript that is not empty."""

    number: Ints
    """Shared by the transcripts of a gene, or `NO_GENE`."""
    id: Ints
    name: Ints
    rows: GeneRows

    @property
    def n_with_repeated_id(self) -> int:
        is_counted = self.rows.is_told_apart & (self.number != NO_GENE)
        return len(distinct_values(self.number[is_counted]))


def find_genes(transcripts: Transcripts, kept: Ints, spans: Intervals, bundles: Bundles) -> Genes:
    """The genes of the `kept` transcripts, whose `spans` read 5' to 3'."""
    identities, declarations, origins = bundles.identities, bundles.tables.declarations, bundles.origins
    bundle = transcripts.bundle[kept]
    identity = origins.identity[bundle]

    gene_of_identity, names_a_gene = _gene_ids(identities, declarations, bundles.ids)
    gene_id = gene_of_identity[identity]
    rows = _find_gene_rows(identities.sequence[identity], identities.strand[identity], gene_id, spans, declarations)
    # A gene finder that restarts its transcript IDs restarts its gene IDs too, so those cannot be trusted.
    id_restarts = origins.is_cut_at_span[bundle] | origins.is_cut_at_stop[bundle]
    has_gene = names_a_gene[identity] & ~id_restarts
    return Genes(
        number=np.where(has_gene, rows.gene_of_transcript, NO_GENE),
        id=np.where(has_gene, gene_id, NO_NAME),
        name=_gene_names(transcripts, kept, bundles, rows),
        rows=rows,
    )


def _gene_ids(identities: Identities, rows: Declarations, ids: Names) -> tuple[Ints, Mask]:
    """For each identity, the ID of its gene, and whether that really names a gene."""
    by_parent = _gene_of_parents(identities, rows, ids)

    # If neither a parent nor the parts say, the transcript's own row may have a `gene_id`.
    asking = np.flatnonzero(identities.in_scope & (by_parent == NO_NAME) & (identities.gene_id == NO_NAME))
    identity, row = declared_by(identities, asking, rows, np.flatnonzero(rows.gene_id != NO_NAME))
    on_own_row = ids.first_as_text(identity, rows.gene_id[row], len(identities.id))
    by_gene_id = or_else(identities.gene_id, on_own_row)

    # UCSC's `gene_id` only repeats the transcript's ID, and would make each isoform a gene.
    has_real_gene_id = (by_gene_id != NO_NAME) & (by_gene_id != identities.id)
    return or_else(by_parent, by_gene_id), (by_parent != NO_NAME) | has_real_gene_id


def _gene_of_parents(identities: Identities, rows: Declarations, ids: Names) -> Ints:
    """For each identity: its parent if that is a gene, and else the parent's first parent."""
    n = len(identities.id)
    asking, named = np.flatnonzero(identities.has_parent), np.flatnonzero(rows.id != NO_NAME)
    i, j = equal_rows((identities.id[asking], identities.sequence[asking]), (rows.id[named], rows.sequence[named]))
    identity, row = asking[i], named[j]

    # Several rows may have the parent's ID. One on the same strand is best, and after that a gene's.
    # Other strands are not ruled out, because a trans-spliced parent has no strand of its own.
    is_gene = rows.kind[row] == Kind.GENE.value
    on_same_strand = rows.strand[row] == identities.strand[identity]
    fit = sort_key(on_same_strand.astype(np.int8), is_gene.astype(np.int8))
    is_best = fit == max_by(identity, fit, n)[identity]
    gene = np.where(is_gene, rows.id[row], rows.parent[row])
    return ids.first_as_text(identity[is_best], gene[is_best], n)


def _find_gene_rows(sequence: Ints, strand: Ints, gene_id: Ints, spans: Intervals, rows: Declarations) -> GeneRows:
    """Number the genes and find their rows. The first four arguments have an entry for each transcript.

    Paralogs may share an ID. Their rows then lie apart, and no transcript reaches from one to the other:

        gene rows    -------  -------      -------     three places
        transcripts   ==   ====  ==         == ==
        copies       ----------------      -------     two genes
    """
    gene = dense_ranks(sort_key(sequence, strand, gene_id))
    first = first_of_each(gene)
    n_genes = len(first)
    gene_of_row, row = _rows_with_id(sequence[first], strand[first], gene_id[first], rows)

    # The places of each gene that has several rows.
    is_placed = (rows.kind[row] == Kind.GENE.value) & (rows.start[row] < rows.end[row])
    n_placed_rows = np.bincount(gene_of_row[is_placed], minlength=n_genes)
    repeated = np.flatnonzero(is_placed & (n_placed_rows[gene_of_row] > 1))
    owner = gene_of_row[repeated]
    intervals = Intervals(rows.start[row[repeated]], rows.end[row[repeated]])
    intervals = flip_minus(intervals, strand[first[owner]] == MINUS)
    places = Chains.fused(owner, intervals, n_genes)

    # A transcript ties together the places from its first base to its last. These intervals count places, not bases.
    asking = np.flatnonzero(places.counts[gene] > 1)
    start, end = spans.take(asking)
    first_place = nearest_span(places, gene[asking], Intervals(start, start + 1))
    last_place = nearest_span(places, gene[asking], Intervals(end - 1, end))
    reach = Intervals(first_place, last_place + 1)
    copies, copy_of_transcript = piles(reach)
    n_copies = np.bincount(places.owner[copies.start], minlength=n_genes)
    is_told_apart = n_copies[gene] > 1

    # Each copy gets a new gene number. A row that no transcript reaches keeps the old one.
    place_of_row = nearest_span(places, owner, intervals)
    copy_of_row = first_overlap(Intervals(place_of_row, place_of_row + 1), copies)
    gene[asking] = n_genes + copy_of_transcript
    gene_of_row[repeated] = np.where(copy_of_row < 0, owner, n_genes + copy_of_row)
    return GeneRows(n_genes + len(copies.start), gene, row, gene_of_row, is_told_apart)


def _rows_with_id(sequence: Ints, strand: Ints, gene_id: Ints, rows: Declarations) -> tuple[Ints, Ints]:
    """Each gene with each row that stands for it. A GTF's gene row has the ID in `gene_id`."""
    is_gene = rows.kind == Kind.GENE.value
    by_id = np.flatnonzero((is_gene | (rows.kind == Kind.OTHER.value)) & (rows.id != NO_NAME))
    by_gene_id = np.flatnonzero(is_gene & (rows.gene_id != NO_NAME) & (rows.gene_id != rows.id))
    row = np.append(by_id, by_gene_id)
    row_id = np.append(rows.id[by_id], rows.gene_id[by_gene_id])
    named = np.flatnonzero(gene_id != NO_NAME)
    i, j = equal_rows((gene_id[named], sequence[named]), (row_id, rows.sequence[row]))
    gene, row = named[i], row[j]
    # The row of a trans-spliced gene may have no strand.
    fits = (rows.strand[row] == strand[gene]) | (rows.strand[row] == UNSTRANDED)
    return gene[fits], row[fits]


def _gene_names(transcripts: Transcripts, kept: Ints, bundles: Bundles, genes: GeneRows) -> Ints:
    """For each kept transcript, the name on its gene's row; else on its own row; else on its parts."""
    owners, parts, rows, _ = bundles.tables
    ids = bundles.ids
    on_gene_row = ids.first_as_text(genes.gene_of_row, rows.gene_name[genes.row], genes.n_genes)
    name = on_gene_row[genes.gene_of_transcript]

    bundle = transcripts.bundle[kept]
    declared, row = bundles.own_declarations(bundle[name == NO_NAME], np.flatnonzero(rows.gene_name != NO_NAME))
    on_own_row = ids.first_as_text(declared, rows.gene_name[row], len(bundles))
    name = or_else(name, on_own_row[bundles.origins.declared_as[bundle]])

    if (name == NO_NAME).any() and (owners.gene_name != NO_NAME).any():
        pieces = transcripts.pieces
        on_piece = owners.gene_name[parts.owner[pieces.part]]
        is_new = run_starts(pieces.transcript, on_piece)
        on_parts = ids.first_as_text(pieces.transcript[is_new], on_piece[is_new], len(transcripts.id))
        name = or_else(name, on_parts[kept])
    return name
