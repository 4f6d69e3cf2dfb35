"""The two cases in which the rows under one ID are several transcripts."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.chains import Chains
from genebench.benchmark.grouping import Array, equal_pairs, first_of_each, flags, max_by, pack, ranks, varies_by
from genebench.benchmark.intervals import Intervals, first_overlap, hull_by, joined, lay_out, union
from genebench.io.gff.numbering import NO_NAME


def nearest_span(spans: Chains, group: Array, rows: Intervals) -> Array:
    """For each row, the nearest of its group's spans, as an index into `spans.segments`."""
    hull = hull_by(np.concatenate([spans.owner, group]), joined(spans.segments, rows), len(spans))
    shift, _ = lay_out(hull)
    start, end = spans.shifted(shift).segments
    rows = rows.shifted(shift[group])
    low, high = spans.offsets[group], spans.offsets[group + 1] - 1
    after = np.clip(np.searchsorted(end, rows.end), low, high)
    before = np.maximum(after - 1, low)

    def distance(span: Array) -> Array:
        return np.maximum(start[span], rows.start) - np.minimum(end[span], rows.end)

    return np.where(distance(before) <= distance(after), before, after)


class Proteins(NamedTuple):
    """The proteins that take the place of some transcripts, and the rows that make them."""

    transcript: Array
    id: Array
    row: Array
    protein_of_row: Array


def separate_proteins(transcript: Array, rows: Intervals, cds_id: Array, is_stop: Array, fused: Chains) -> Proteins:
    """Split transcripts whose CDS rows, by their IDs and overlaps, are those of several proteins."""
    n = len(fused)
    # Rows that overlap by 3 bases lose that many in fusing, which rules out nearly every transcript.
    overlapping = np.bincount(transcript, rows.lengths, n) > fused.n_bases + 2
    cds = np.flatnonzero(overlapping[transcript] & ~is_stop)
    cds = cds[varies_by(transcript[cds], cds_id[cds])]
    split = _holds_several_proteins(transcript[cds], rows.take(cds), cds_id[cds], n)

    cds = cds[split[transcript[cds]]]
    protein = ranks(pack(transcript[cds], cds_id[cds]))
    first = cds[first_of_each(protein)]
    end = max_by(protein, rows.end[cds], len(first))
    stops = np.flatnonzero(is_stop & split[transcript])
    i, j = equal_pairs(transcript[stops], transcript[first])
    touches = (rows.start[stops[i]] <= end[j]) & (end[j] <= rows.end[stops[i]])
    return Proteins(transcript[first], cds_id[first], np.append(cds, stops[i[touches]]), np.append(protein, j[touches]))


def _holds_several_proteins(transcript: Array, rows: Intervals, cds_id: Array, n: int) -> Array:
    unique = first_of_each(ranks(pack(transcript, rows.start, rows.lengths, cds_id)))
    transcript, rows, cds_id = transcript[unique], rows.take(unique), cds_id[unique]
    # Less their last 2 bases, rows overlap if they did by more. A connected group of them with two IDs
    # and two places must hold two neighbours that differ in both.
    named = np.flatnonzero((cds_id != NO_NAME) & (rows.lengths > 2))
    trimmed = Intervals(rows.start[named], rows.end[named] - 2)
    trimmed = trimmed.shifted(lay_out(hull_by(transcript[named], trimmed, n))[0][transcript[named]])
    group = first_overlap(trimmed, union(trimmed, fuse_touching=False))
    mixed = varies_by(group, cds_id[named]) & varies_by(group, pack(trimmed.start, trimmed.lengths))
    clash = flags(transcript[named[mixed]], n)

    with_own_id = first_of_each(ranks(pack(transcript, cds_id)))
    with_own_id = with_own_id[cds_id[with_own_id] != NO_NAME]
    ids_name_rows = np.bincount(transcript[with_own_id], minlength=n) == np.bincount(transcript, minlength=n)
    return clash & ~(ids_name_rows & (Chains.fused(transcript, rows, n).counts > 1))
