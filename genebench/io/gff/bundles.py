"""Sort the part rows into bundles. A bundle is the rows of one transcript, or of a few proteins under one ID."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals
from genebench.benchmark.model.annotation import MINUS, flip_minus
from genebench.io.gff.circular import past_the_origin
from genebench.io.gff.identities import declared_by, identify
from genebench.io.gff.kinds import Kind
from genebench.io.gff.nearest import nearest_span
from genebench.io.gff.numbering import Names
from genebench.io.gff.proteins import CodingRows
from genebench.io.gff.restarts import declared_intervals, declared_spans, implied_stops, spans_between_stops
from genebench.io.gff.row_tables import Tables

# Turning all rows at once would take 90 MB more for wheat's exons.
_ROWS_AT_ONCE = 1 << 16


class _Origins(NamedTuple):
    """How each bundle came about."""

    identity: Ints
    declared_as: Ints
    """The bundle that its gene and transcript rows are found under: itself, or the one it was cut from."""
    is_declared_twice: Mask
    is_cut_at_span: Mask
    is_cut_at_stop: Mask


class Bundles:
    """Each identity starts as a bundle. One whose ID restarts is cut into new bundles, and is left empty.

    The new bundles are numbered after the identities: first those cut at declared spans, then at stop codons.
    """

    def __init__(
        self, tables: Tables, ids: Names, sequences: Names, coding_kinds: Sequence[Kind], kinds: Sequence[Kind]
    ) -> None:
        owners, parts, _, _ = tables
        self.tables, self.ids, self.sequences = tables, ids, sequences
        is_minus = (owners.strand == MINUS)[parts.owner]
        self.intervals = Intervals(parts.start, parts.end)
        """Each part's, 5' to 3'. They replace those in the tables, as a second set would take 16 bytes for each row."""
        for low in range(0, len(is_minus), _ROWS_AT_ONCE):
            rows = slice(low, low + _ROWS_AT_ONCE)
            parts.start[rows], parts.end[rows] = flip_minus(self.intervals.take(rows), is_minus[rows])
        in_scope = mask_at(parts.owner.compress(self.is_of(kinds)), len(owners.id))
        identity, self.identities = identify(owners, in_scope, ids)
        self.n_identities = len(self.identities.id)
        self.of_part = identity[parts.owner]
        """Each part's bundle."""

        self.is_coding = self.is_of(coding_kinds)
        self.origins = self._cut_at_stop_codons(self._cut_at_declared_spans())

    def _cds_of(self, bundles: Mask) -> Ints:
        """The CDS rows of these bundles. Few bundles can be cut, and copying all CDS rows takes 50 MB for wheat."""
        return np.flatnonzero(self.is_coding & bundles[self.of_part]) if bundles.any() else np.arange(0)

    def _cut_at_declared_spans(self) -> _Origins:
        def cds_of(identities: Mask) -> CodingRows:
            return self.coding_rows(self._cds_of(identities))

        declared = declared_spans(self.identities, self.tables.declarations, cds_of)
        self._declared_spans = declared.spans
        self._move_to_nearest(declared.spans, self.n_identities, self.of_part, self.intervals)
        n = self.n_identities + len(declared.spans.owner)
        return _Origins(
            identity=np.append(np.arange(self.n_identities), declared.spans.owner),
            declared_as=np.arange(n),
            is_declared_twice=np.append(declared.is_declared_twice, declared.span_is_declared_twice),
            is_cut_at_span=np.arange(n) >= self.n_identities,
            is_cut_at_stop=np.zeros(n, dtype=bool),
        )

    def _cut_at_stop_codons(self, before: _Origins) -> _Origins:
        n = len(before.identity)
        stop = np.flatnonzero(self.is_of([Kind.STOP_CODON]))
        has_several_stop_rows = np.bincount(self.of_part[stop], minlength=n) > 1
        implies_a_stop = mask_at(self.of_part[self.tables.parts.ends_cds], n)
        cds = self._cds_of(has_several_stop_rows | implies_a_stop)
        coding = self.coding_rows(cds)
        has_stop_row = mask_at(self.of_part[stop], n)[coding.transcript]
        implied_bundle, implied = implied_stops(coding, self.tables.parts.ends_cds[cds] & ~has_stop_row, n)
        stop_bundle = np.append(self.of_part[stop], implied_bundle)
        stops = joined_intervals(self.intervals.take(stop), implied)

        spans = spans_between_stops(coding, stop_bundle, stops, n)
        self._move_to_nearest(spans, n, self.of_part, self.intervals)
        # A new bundle inherits the origin of the one that it was cut from.
        origins = _Origins._make(np.append(column, column[spans.owner]) for column in before)
        origins.is_cut_at_stop[n:] = True
        return origins

    def __len__(self) -> int:
        return len(self.origins.identity)

    def is_of(self, kinds: Sequence[Kind]) -> Mask:
        """Which parts are of these kinds."""
        found = np.zeros(len(self.tables.parts.kind), dtype=bool)
        for kind in kinds:
            found |= self.tables.parts.kind == kind.value
        return found

    def having(self, kinds: Sequence[Kind]) -> Mask:
        """Which bundles have a part of these kinds."""
        return mask_at(self.of_part[self.is_of(kinds)], len(self))

    def coding_rows(self, which: Ints) -> CodingRows:
        parts = self.tables.parts
        return CodingRows(self.of_part[which], self.intervals.take(which), parts.id[which], parts.protein[which])

    def union_of(self, kinds: Sequence[Kind]) -> Chains:
        """Each bundle's valid rows of these kinds, fused."""
        which = np.flatnonzero(self.is_of(kinds) & (self.intervals.lengths > 0))
        return Chains.fused(self.of_part[which], self.intervals.take(which), len(self))

    def past_the_origin(self, bundle: Ints, owner: Ints, rows: Intervals, chains: Chains) -> tuple[Intervals, int]:
        """`circular.past_the_origin`, for chains that come from these bundles."""
        identity = self.origins.identity[bundle]
        names = self.sequences.text(self.identities.sequence[identity]).to_list()
        lengths = self.tables.facts.circle_lengths
        circle_length = np.array([lengths.get(name, 0) for name in names], dtype=np.int64)
        return past_the_origin(owner, rows, chains, self.identities.strand[identity] == MINUS, circle_length)

    def own_declarations(self, asking: Ints, which: Ints) -> tuple[Ints, Ints]:
        """Match the `asking` bundles with their transcript rows among the declarations `which`.

        Returns the bundle, as in `declared_as`, and the row of each match.
        """
        rows = self.tables.declarations
        identities = np.flatnonzero(mask_at(self.origins.identity[asking], self.n_identities))
        not_genes = which[rows.kind[which] != Kind.GENE.value]
        bundle, row = declared_by(self.identities, identities, rows, not_genes)
        self._move_to_nearest(self._declared_spans, self.n_identities, bundle, declared_intervals(rows, row))
        return bundle, row

    @staticmethod
    def _move_to_nearest(spans: Chains, first_new_bundle: int, bundle: Ints, intervals: Intervals) -> None:
        """Move the rows of each bundle that has spans into the new bundle of the nearest, in place."""
        if len(spans.owner):
            moved = np.flatnonzero((spans.counts > 0)[bundle])
            bundle[moved] = first_new_bundle + nearest_span(spans, bundle[moved], intervals.take(moved))
