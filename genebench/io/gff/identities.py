"""Decide which rows share a transcript ID, and which gene that ID belongs to."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.grouping import (
    Array,
    equal_pairs,
    first_of_each,
    flags,
    max_by,
    pack,
    ranks,
    varies_by,
)
from genebench.io.gff.kinds import Kind
from genebench.io.gff.numbering import NO_NAME, Names
from genebench.io.gff.rows import Declarations, Owners, Route


class Identities(NamedTuple):
    """One entry per transcript ID. IDs are numbers from `Names`."""

    sequence: Array
    strand: Array
    id: Array
    gene_id: Array
    """The `gene_id` that its rows give."""
    gene: Array
    """The ID of its gene, however found."""


def identify(owners: Owners, in_scope: Array, declarations: Declarations, names: Names) -> tuple[Array, Identities]:
    """The identity of each owner, and the identities. Only owners in scope have a say in them."""
    identity = ranks(pack(owners.sequence, owners.strand, owners.id))
    named = np.flatnonzero(in_scope & (owners.route == Route.TRANSCRIPT_ID) & (owners.gene_id != NO_NAME))
    if (reused := identity[named[varies_by(identity[named], owners.gene_id[named])]]).size:
        identity = ranks(pack(identity, np.where(np.isin(identity, reused), owners.gene_id, NO_NAME)))

    first = first_of_each(identity)
    own_id = owners.id[first]
    gene_id = _least_name(identity[in_scope], owners.gene_id[in_scope], len(first), names)
    found = Identities(owners.sequence[first], owners.strand[first], own_id, gene_id, gene_id)
    has_parent = flags(identity[in_scope & (owners.route == Route.PARENT)], len(first))
    gene = _gene_of_parents(found, np.flatnonzero(has_parent), declarations, names)
    return identity, found._replace(gene=np.where((gene == NO_NAME) & (gene_id != own_id), gene_id, gene))


def _gene_of_parents(identities: Identities, asking: Array, rows: Declarations, names: Names) -> Array:
    i, j = _equal_rows((identities.sequence[asking], identities.id[asking]), (rows.sequence, rows.id))
    i = asking[i]
    is_gene = rows.kind[j] == Kind.GENE
    # A trans-spliced parent has no strand of its own, so another strand is only second best.
    fit = 2 * (rows.strand[j] == identities.strand[i]) + is_gene
    best = fit == max_by(i, fit, len(identities.id))[i]
    gene = np.where(is_gene, rows.id[j], rows.parent[j])
    return _least_name(i[best], gene[best], len(identities.id), names)


def declared_by(identities: Identities, rows: Declarations, which: Array) -> tuple[Array, Array]:
    """Each identity and row, among these rows, with the same ID under the same `gene_id` or none."""
    ours = (identities.sequence, identities.strand, identities.id, identities.gene_id)
    theirs = (rows.sequence, rows.strand, rows.id, rows.gene_id)
    asked = np.flatnonzero(np.isin(identities.id, rows.id[which]))
    we_name, they_name = identities.gene_id[asked] != NO_NAME, rows.gene_id[which] != NO_NAME
    cases = (
        (asked[we_name], which[they_name], 4),
        (asked[~we_name], which[they_name], 3),
        (asked, which[~they_name], 3),
    )
    found = []
    for left, right, n_columns in cases:
        i, j = _equal_rows(tuple(c[left] for c in ours[:n_columns]), tuple(c[right] for c in theirs[:n_columns]))
        found.append((left[i], right[j]))
    identity, row = map(np.concatenate, zip(*found, strict=True))
    return identity, row


def _equal_rows(left: tuple[Array, ...], right: tuple[Array, ...]) -> tuple[Array, Array]:
    keys = pack(*map(np.concatenate, zip(left, right, strict=True)))
    return equal_pairs(keys[: len(left[0])], keys[len(left[0]) :])


def _least_name(group: Array, name: Array, n: int, names: Names) -> Array:
    """Each group's name. Of several, the first as text, so that row order cannot matter."""
    group, name = group[name != NO_NAME], name[name != NO_NAME]
    chosen = np.full(n, NO_NAME, dtype=np.int32)
    chosen[group] = name
    if (torn := np.flatnonzero(varies_by(group, name))).size:
        torn = torn[names.text(name[torn]).arg_sort().to_numpy()]
        first = torn[first_of_each(group[torn])]
        chosen[group[first]] = name[first]
    return chosen
