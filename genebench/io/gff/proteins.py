"""Find the transcript IDs whose CDS rows are those of several proteins, as under a virus's genes."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import (
    Intervals,
    joined_intervals,
    lay_out,
    overlap_pairs,
    piles,
    span_by,
)
from genebench.benchmark.kernels.keys import dense_ranks, sort_key
from genebench.benchmark.kernels.owners import first_of_each, max_by, varies_by
from genebench.io.gff.joins import distinct_rows
from genebench.io.gff.numbering import NO_NAME
from genebench.io.gff.values import NO_PROTEIN

# A ribosomal slip makes CDS rows overlap by up to 2 bases. Rows that overlap by more are two proteins.
_LONGEST_SLIP = 2


class CodingRows(NamedTuple):
    """CDS rows, 5' to 3'."""

    transcript: Ints
    intervals: Intervals
    id: Ints
    protein: Ints

    def take(self, which: Ints | Mask) -> "CodingRows":
        return CodingRows(self.transcript[which], self.intervals.take(which), self.id[which], self.protein[which])

    def distinct(self) -> "CodingRows":
        start, length = self.intervals.start, self.intervals.lengths
        return self.take(distinct_rows(self.transcript, start, length, self.id, self.protein))


def holds_several_proteins(cds: CodingRows, fused: Chains) -> Mask:
    """For each transcript, whether its CDS rows have several IDs that name proteins, not exons.

    `fused` holds each transcript's union of these rows.
    """
    n = len(fused)
    # Many files give each exon's CDS row an ID of its own. These quick tests rule nearly all of them out.
    has_several_ids = mask_at(cds.transcript[varies_by(cds.transcript, cds.id)], n)
    if not has_several_ids.any():
        return has_several_ids
    id_from_0 = cds.id - NO_NAME  # `bincount` takes no negative number
    repeats_an_id = np.bincount(id_from_0)[id_from_0] > 1
    says_more = repeats_an_id | (cds.protein != NO_PROTEIN)
    may_be_named = _true_of_all_rows(says_more, cds, n)
    suspect = has_several_ids & (may_be_named | may_overlap(cds, fused))
    cds = cds.take(suspect[cds.transcript]).distinct()
    return suspect & (_each_id_is_a_protein(cds, n) | has_overlapping_proteins(cds, n))


def _true_of_all_rows(mask: Mask, cds: CodingRows, n: int) -> Mask:
    """For each of `n` transcripts, whether the mask holds for every one of its rows."""
    return ~mask_at(cds.transcript[~mask], n)


def may_overlap(cds: CodingRows, fused: Chains) -> Mask:
    """A quick test: rows that overlap lose bases in fusing."""
    n_bases = np.bincount(cds.transcript, cds.intervals.lengths, len(fused))
    return n_bases > fused.n_bases + _LONGEST_SLIP


def _each_id_is_a_protein(cds: CodingRows, n: int) -> Mask:
    """Whether each of a transcript's CDS IDs has several rows, or each has a protein's name of its own."""
    cds_id = dense_ranks(sort_key(cds.transcript, cds.id))
    place = sort_key(cds.intervals.start, cds.intervals.lengths)
    each_has_several_rows = _true_of_all_rows(varies_by(cds_id, place), cds, n)

    named = np.flatnonzero(cds.protein != NO_PROTEIN)
    name = dense_ranks(sort_key(cds.transcript[named], cds.protein[named]))
    with_own_name = named[~varies_by(name, cds_id[named])]
    has_own_name = mask_at(cds_id[with_own_name], len(cds_id))[cds_id]
    each_has_own_name = _true_of_all_rows(has_own_name, cds, n)
    return (each_has_several_rows | each_has_own_name) & _true_of_all_rows(cds.id != NO_NAME, cds, n)


def has_overlapping_proteins(cds: CodingRows, n: int) -> Mask:
    """Whether two of a transcript's distinct rows differ in ID and place, and overlap by more than a slip."""
    named = cds.take(cds.id != NO_NAME)
    row, pile = _piles(named, n)
    place = sort_key(named.intervals.start[row], named.intervals.lengths[row])
    # A pile's rows are linked by overlaps. If overlapping rows in different places always shared their ID,
    # the whole pile would. So it is enough to ask for two IDs and two places anywhere in the pile.
    mixed = varies_by(pile, named.id[row]) & varies_by(pile, place)
    clash = mask_at(named.transcript[row[mixed]], n)

    # Some tools give each exon an ID and let exons overlap. An intron between the rows gives that away.
    one_row_per_id = distinct_rows(named.transcript, named.id)
    n_ids = np.bincount(named.transcript[one_row_per_id], minlength=n)
    each_row_has_own_id = n_ids == np.bincount(cds.transcript, minlength=n)
    has_gap = Chains.fused(cds.transcript, cds.intervals, n).counts > 1
    return clash & ~(each_row_has_own_id & has_gap)


def has_overlapping_rows(cds: CodingRows, n: int) -> Mask:
    """Whether two of a transcript's rows differ in place and overlap by more than a slip."""
    row, pile = _piles(cds, n)
    place = sort_key(cds.intervals.start[row], cds.intervals.lengths[row])
    return mask_at(cds.transcript[row[varies_by(pile, place)]], n)


def _piles(cds: CodingRows, n: int) -> tuple[Ints, Ints]:
    """The rows that are longer than a slip, and the pile of each. Rows that overlap by more share a pile."""
    # Cut a slip's length off each row, and those that still overlap did so by more.
    row = np.flatnonzero(cds.intervals.lengths > _LONGEST_SLIP)
    transcript = cds.transcript[row]
    trimmed = Intervals(cds.intervals.start[row], cds.intervals.end[row] - _LONGEST_SLIP)
    shift, _ = lay_out(span_by(transcript, trimmed, n))
    _, pile = piles(trimmed.shifted(shift[transcript]))
    return row, pile


class Proteins(NamedTuple):
    transcript: Ints
    id: Ints
    of_cds: Ints
    """The protein of each CDS row."""
    stop: Ints
    of_stop: Ints
    """With `stop`: each stop codon row and a protein that it ends."""


def separate_proteins(cds: CodingRows, stop_transcript: Ints, stops: Intervals, n: int) -> Proteins:
    """A protein for each CDS ID of each transcript. A stop codon joins those whose 3' end it touches."""
    protein = dense_ranks(sort_key(cds.transcript, cds.id))
    first = first_of_each(protein)
    transcript = cds.transcript[first]
    end = max_by(protein, cds.intervals.end, len(first))

    # A stop codon may lie inside its CDS or just after it. So it holds the last base, or the one after that.
    around_end = Intervals(end - 1, end + 1)
    hull = span_by(np.append(transcript, stop_transcript), joined_intervals(around_end, stops), n)
    shift, _ = lay_out(hull)
    stop, of_stop, _ = overlap_pairs(stops.shifted(shift[stop_transcript]), around_end.shifted(shift[transcript]))
    return Proteins(transcript, cds.id[first], protein, stop, of_stop)
