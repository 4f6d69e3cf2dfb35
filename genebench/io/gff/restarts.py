"""Tell apart the transcripts that share an ID, as when a gene finder ran in chunks and counted from 1 in each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at, run_starts
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, joined_intervals, lay_out, span_by
from genebench.benchmark.kernels.owners import max_by, varies_by
from genebench.benchmark.model.annotation import MINUS, flip_minus
from genebench.benchmark.model.labels import CODON
from genebench.io.gff.identities import Identities, declared_by
from genebench.io.gff.joins import distinct_rows
from genebench.io.gff.kinds import Kind
from genebench.io.gff.nearest import nearest_span
from genebench.io.gff.numbering import NO_NAME
from genebench.io.gff.proteins import CodingRows, has_overlapping_proteins
from genebench.io.gff.row_tables import Declarations


class DeclaredSpans(NamedTuple):
    spans: Chains
    """For each identity, the separate spans that it is declared over, if there are several."""
    span_is_declared_twice: Mask
    is_declared_twice: Mask
    """For each identity, whether two of its declaring rows touch."""


def declared_intervals(rows: Declarations, which: Ints) -> Intervals:
    """5' to 3'."""
    return flip_minus(Intervals(rows.start[which], rows.end[which]), rows.strand[which] == MINUS)


def declared_spans(identities: Identities, rows: Declarations, cds_of: Callable[[Mask], CodingRows]) -> DeclaredSpans:
    """Where several gene or transcript rows give one ID. `cds_of` gives the CDS rows of some identities."""
    n = len(identities.id)
    is_transcript = rows.kind == Kind.TRANSCRIPT.value
    declares = (is_transcript | (rows.kind == Kind.GENE.value)) & (rows.start < rows.end) & (rows.id != NO_NAME)
    which = np.flatnonzero(declares)
    n_rows_with_id = np.bincount(rows.id[which])
    repeated = which[n_rows_with_id[rows.id[which]] > 1]
    asking = np.arange(n if len(repeated) else 0)
    identity, row = declared_by(identities, asking, rows, repeated)

    # A gene may bear the ID of its transcript, and then says less than the transcript's own row does.
    has_transcript_row = mask_at(identity[is_transcript[row]], n)
    counts = is_transcript[row] | ~has_transcript_row[identity]
    identity, row = identity[counts], row[counts]
    intervals = declared_intervals(rows, row)
    spans = Chains.fused(identity, intervals, n)
    span_of_row = nearest_span(spans, identity, intervals)
    span_is_declared_twice = np.bincount(span_of_row, minlength=len(spans.owner)) > 1

    apart = (spans.counts > 1) & ~mask_at(identity[rows.trans_spliced[row]], n)
    # NCBI writes a gene in pieces as several gene rows over the rows of one CDS.
    cds = cds_of(apart & ~has_transcript_row)
    ids_differ = varies_by(cds.transcript, cds.id) | (cds.id == NO_NAME)
    has_one_cds = mask_at(cds.transcript, n) & ~mask_at(cds.transcript[ids_differ], n)
    apart &= ~has_one_cds
    return DeclaredSpans(
        _emptied_unless(apart, spans),
        span_is_declared_twice[apart[spans.owner]],
        mask_at(spans.owner[span_is_declared_twice], n),
    )


def _emptied_unless(kept: Mask, chains: Chains) -> Chains:
    empty_chain = -1
    return chains.take(np.where(kept, np.arange(len(chains)), empty_chain))


def spans_between_stops(cds: CodingRows, stop_transcript: Ints, stops: Intervals, n: int) -> Chains:
    """For each transcript with several stop codons, the spans that it falls into.

    Between each two, the cut is at the first gap in the CDS after the upstream one:

        CDS     ====  ====       ====  ====
        stops            *                *
        spans   ----------       ----------
    """
    # A stop codon that an intron interrupts stands on two shorter rows, which must not count as two codons.
    whole = np.flatnonzero(stops.lengths == CODON)
    whole = whole[varies_by(stop_transcript[whole], stops.start[whole])]
    suspect = mask_at(stop_transcript[whole], n)
    cds = cds.take(suspect[cds.transcript])
    # Isoforms that stand right under their gene have several stops too, but their IDs tell them apart.
    cds = cds.take(~has_overlapping_proteins(cds.distinct(), n)[cds.transcript])
    coding = Chains.fused(cds.transcript, cds.intervals, n)
    whole = whole[coding.counts[stop_transcript[whole]] > 0]
    whole = whole[distinct_rows(stop_transcript[whole], stops.start[whole])]
    transcript, stops = stop_transcript[whole], stops.take(whole)

    # With the transcripts laid end to end, one search finds the first segment after each stop that has a next one.
    hull = span_by(np.append(coding.owner, transcript), joined_intervals(coding.segments, stops), n)
    shift, _ = lay_out(hull)
    segment_start = coding.shifted(shift).segments.start
    stops = stops.shifted(shift[transcript])
    upstream = np.flatnonzero(transcript[:-1] == transcript[1:])
    after_gap = np.searchsorted(segment_start, stops.end[upstream], side="right")
    has_gap = after_gap > coding.offsets[transcript[upstream]]
    is_before_next_stop = after_gap < np.searchsorted(segment_start, stops.end[upstream + 1])

    opens_span = run_starts(coding.owner)
    opens_span[after_gap[has_gap & is_before_next_stop]] = True
    span = np.cumsum(opens_span) - 1
    extents = span_by(span, coding.segments, int(opens_span.sum()))
    spans = Chains.fused(coding.owner[opens_span], extents, n)
    return _emptied_unless(spans.counts > 1, spans)


def implied_stops(cds: CodingRows, ends_cds: Mask, n: int) -> tuple[Ints, Intervals]:
    """Stop codons for gene finders that mark a gene's last row, and write none: each one's transcript and place."""
    marked = np.flatnonzero(ends_cds)
    if not len(marked):
        return marked, Intervals(marked, marked)
    # Rows after the last marked one are a gene too, cut short where the gene finder's input ended.
    # So each transcript also gets a stop at its very end.
    transcript = np.tile(cds.transcript[marked], 2)
    last_end = max_by(cds.transcript, cds.intervals.end, n)[cds.transcript[marked]]
    end = np.append(cds.intervals.end[marked], last_end)
    return transcript, Intervals(end - CODON, end)
