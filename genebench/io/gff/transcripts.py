"""Assemble a file's rows into transcripts, in one scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals
from genebench.benchmark.kernels.keys import distinct_values, sort_key
from genebench.benchmark.kernels.owners import max_by, min_by, varies_by
from genebench.benchmark.model.annotation import MINUS, flip_minus
from genebench.errors import InputError
from genebench.io.gff import proteins
from genebench.io.gff.bundles import Bundles
from genebench.io.gff.cds_spans import cut_to_exons
from genebench.io.gff.changes import Changes
from genebench.io.gff.kinds import Kind
from genebench.io.gff.numbering import or_else


class NeedsAllRows(Exception):
    """The file is one of the few whose exon rows matter in a way that the first reading did not allow for."""


class ScopeKinds(NamedTuple):
    """Which kinds of rows a scope reads in one file."""

    coding: Sequence[Kind]
    backbone: Sequence[Kind]
    """A transcript needs one such row."""
    extras: Sequence[Kind]
    """These only join a transcript."""

    @property
    def all(self) -> list[Kind]:
        return [*self.backbone, *self.extras]

    @property
    def is_cds(self) -> bool:
        return Kind.UTR not in self.extras


class Pieces(NamedTuple):
    """The intervals that make up transcripts. As a rule, each is one row."""

    part: Ints
    transcript: Ints
    intervals: Intervals

    def take(self, which: Ints | Mask) -> "Pieces":
        return Pieces(self.part[which], self.transcript[which], self.intervals.take(which))

    def plus(self, other: "Pieces") -> "Pieces":
        part, transcript = np.append(self.part, other.part), np.append(self.transcript, other.transcript)
        return Pieces(part, transcript, joined_intervals(self.intervals, other.intervals))


class Transcripts(NamedTuple):
    """One entry per transcript. Some are empty: their bundle has no row in scope, or fell into proteins."""

    bundle: Ints
    id: Ints
    chains: Chains
    phase: Ints
    has_stop_row: Mask
    has_transl_except: Mask
    pieces: Pieces


@dataclass
class Assembler:
    """Each step of `assemble` replaces `_pieces`, and says in `changes` what it did."""

    file_name: str
    bundles: Bundles
    kinds: ScopeKinds
    has_all_exons: bool
    changes: Changes

    def assemble(self) -> Transcripts:
        bundles, parts = self.bundles, self.bundles.tables.parts
        self._bundle = np.arange(len(bundles))
        self._id = bundles.identities.id[bundles.origins.identity]
        self._take_rows_in_scope()
        is_several, may_be_spans = self._examine_cds_rows()
        if self.kinds.is_cds:
            self._separate_proteins(is_several)
        if may_be_spans:
            self._cut_spans()
        self._cross_the_origin()

        pieces, n = self._pieces, len(self._bundle)
        is_stop = parts.kind[pieces.part] == Kind.STOP_CODON.value
        has_stop_row = mask_at(pieces.transcript[is_stop], n)
        has_transl_except = mask_at(pieces.transcript[parts.transl_except[pieces.part]], n)
        return Transcripts(
            self._bundle, self._id, self._chains, self._phases(), has_stop_row, has_transl_except, pieces
        )

    def _set_pieces(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._chains = Chains.fused(pieces.transcript, pieces.intervals, len(self._bundle))

    def _take_rows_in_scope(self) -> None:
        bundles = self.bundles
        wanted = bundles.is_of(self.kinds.all)
        if self.kinds.is_cds:
            pseudo = wanted & bundles.tables.parts.pseudo
            wanted &= ~pseudo
            self.changes["pseudogene_rows"] = int(pseudo.sum())
        is_backbone = wanted & bundles.is_of(self.kinds.backbone)
        has_backbone = mask_at(bundles.of_part[is_backbone], len(bundles))
        part = np.flatnonzero(wanted & has_backbone[bundles.of_part])
        self.changes["loose_rows"] = int(wanted.sum()) - len(part)
        # Often every row is in scope. A slice then spares a copy of them all: 120 MB for wheat's exons and CDS.
        which = slice(None) if len(part) == len(wanted) else part
        self._set_pieces(Pieces(part, bundles.of_part[which], bundles.intervals.take(which)))

    def _examine_cds_rows(self) -> tuple[Mask, bool]:
        """Which bundles are several proteins, and whether the file's CDS rows may be spans with introns."""
        part = self._pieces.part
        cds = self.bundles.coding_rows(part[self.bundles.is_coding[part]])
        is_several = self._check_overlaps(cds)
        return is_several, len(cds.transcript) > 0 and not self._has_several_cds_rows(cds, is_several)

    def _check_overlaps(self, cds: proteins.CodingRows) -> Mask:
        """Refuse CDS rows that nothing sorts into transcripts. Returns which bundles are several proteins."""
        n = len(self.bundles)
        only_cds = len(cds.transcript) == len(self._pieces.part)
        coding = self._chains if only_cds else Chains.fused(cds.transcript, cds.intervals, n)
        is_several = proteins.holds_several_proteins(cds, coding)
        suspect = proteins.may_overlap(cds, coding) & ~is_several
        overlapping = proteins.has_overlapping_rows(cds.take(suspect[cds.transcript]), n)
        ambiguous = np.flatnonzero(overlapping & self.bundles.origins.is_declared_twice)
        if len(ambiguous):
            first = self._first_by_id(ambiguous, coding)
            raise InputError(
                f"{self.file_name}: {first} is declared twice, over CDS rows that overlap, "
                "so nothing says which rows belong together. If two runs were joined, give each its own IDs."
            )
        self.changes["overlapping_rows"] = int(overlapping.sum())
        return is_several

    def _first_by_id(self, bundles: Ints, chains: Chains) -> str:
        """The ID and place of one of these bundles, whatever the order of rows."""
        identities = self.bundles.identities
        identity = self.bundles.origins.identity[bundles]
        start, end = flip_minus(chains.spans.take(bundles), identities.strand[identity] == MINUS)
        ids = self.bundles.ids.text(self._id[bundles]).fill_null("")
        sequences = self.bundles.sequences.text(identities.sequence[identity])
        name, sequence, low, high = min(zip(ids, sequences, start.tolist(), end.tolist(), strict=True))
        return f"the ID {name!r} at {sequence}:{low + 1:,}-{high:,}"

    @staticmethod
    def _has_several_cds_rows(cds: proteins.CodingRows, is_several: Mask) -> bool:
        """Whether any transcript has several. If so, the file's CDS rows are exons, and not spans with introns."""
        # This quick test settles nearly every file.
        plain = cds.take(~is_several[cds.transcript]) if is_several.any() else cds
        if varies_by(plain.transcript, plain.intervals.start).any():
            return True
        # In a bundle of several proteins, each CDS ID is a transcript.
        protein_id = np.where(is_several[cds.transcript], cds.id, 0)
        protein = sort_key(cds.transcript, protein_id)
        place = sort_key(protein, cds.intervals.start, cds.intervals.lengths)
        return len(distinct_values(place)) > len(distinct_values(protein))

    def _separate_proteins(self, is_several: Mask) -> None:
        """Make a new transcript of each protein in these bundles, numbered after the bundles."""
        if not is_several.any():
            return
        pieces, n = self._pieces, len(self.bundles)
        moves, is_coding = is_several[pieces.transcript], self.bundles.is_coding[pieces.part]
        cds, stops = pieces.take(moves & is_coding), pieces.take(moves & ~is_coding)
        found = proteins.separate_proteins(self.bundles.coding_rows(cds.part), stops.transcript, stops.intervals, n)
        self._bundle = np.append(self._bundle, found.transcript)
        self._id = np.append(self._id, or_else(found.id, self._id[found.transcript]))
        cds = cds._replace(transcript=n + found.of_cds)
        joining = stops.take(found.stop)._replace(transcript=n + found.of_stop)
        self._set_pieces(pieces.take(~moves).plus(cds).plus(joining))
        self.changes["several_proteins"] = int(is_several.sum())
        self.changes["loose_rows"] += len(stops.part) - len(distinct_values(found.stop))

    def _cut_spans(self) -> None:
        """Replace each CDS row that covers an intron by its exonic pieces."""
        if Kind.CDS not in self.kinds.coding:
            return
        if not self.has_all_exons:
            raise NeedsAllRows
        pieces = self._pieces
        cds = np.flatnonzero(self.bundles.is_coding[pieces.part])
        bundle = self._bundle[pieces.transcript[cds]]
        exons = self.bundles.union_of([Kind.EXON]).take(bundle)
        row, exonic = cut_to_exons(pieces.intervals.take(cds), exons)
        if len(row):
            is_span = mask_at(cds[row], len(pieces.part))
            cut = pieces.take(cds[row])._replace(intervals=exonic)
            self._set_pieces(pieces.take(~is_span).plus(cut))
            self.changes["cds_spans"] = int(is_span.sum())

    def _cross_the_origin(self) -> None:
        if self.bundles.tables.facts.circle_lengths:
            pieces, bundles = self._pieces, self.bundles
            moved, n_crossing = bundles.past_the_origin(self._bundle, pieces.transcript, pieces.intervals, self._chains)
            self._set_pieces(pieces._replace(intervals=moved))
            self.changes["across_the_origin"] = n_crossing

    def _phases(self) -> Ints:
        """The phase of each transcript's 5'-most CDS row. Of several, the highest, so that row order cannot matter."""
        pieces, n = self._pieces, len(self._bundle)
        cds = self.bundles.is_coding[pieces.part]
        first_base = min_by(pieces.transcript[cds], pieces.intervals.start[cds], n)
        first = np.flatnonzero(pieces.intervals.start == first_base[pieces.transcript])
        first = first[cds[first]]
        phase = self.bundles.tables.parts.phase[pieces.part[first]]
        return max_by(pieces.transcript[first], phase.astype(np.int64), n, empty=0).astype(np.int8)
