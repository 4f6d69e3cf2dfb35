"""The transcripts of one input, as columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Array, Ints, Mask, following, run_starts
from genebench.benchmark.kernels.chains import Chains, joined_chains
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.keys import sort_key

STRANDS = ("+", "-", ".")
MINUS = STRANDS.index("-")
UNSTRANDED = STRANDS.index(".")


def flip_minus(intervals: Intervals, minus: Mask) -> Intervals:
    """Turn genome coordinates into 5'-to-3' ones, or back, by negating those on the minus strand.

    On both strands a 5' end is then a start, and a higher number lies further toward 3'.

    >>> flip_minus(Intervals.of([(10, 20), (10, 20)]), minus=np.array([False, True])).tolist()
    [(10, 20), (-20, -10)]
    """
    start, end = intervals
    return Intervals(np.where(minus, -end, start), np.where(minus, -start, end))


def list_column(owner: Ints, values: Array) -> pl.Series:
    """Gather flat values into one list per owner. Owners are sorted, and those without values are left out.

    >>> list_column(np.array([0, 0, 1]), np.array([5, 6, 7])).to_list()
    [[5, 6], [7]]
    """
    flat = pl.DataFrame({"owner": pl.Series(owner).set_sorted(), "value": values})
    return flat.group_by("owner", maintain_order=True).agg("value")["value"]


@dataclass(frozen=True)
class Annotation:
    """Each array and series has one entry per transcript, and `chains` has one chain.

    Within a sequence and strand, the earlier transcript comes first (see `in_order`). Selecting transcripts
    keeps the numbers of sequences and genes, so some numbers may be unused. `build_annotation` makes one.
    """

    sequence_names: list[str]
    """The name of each sequence, by its number."""
    sequence: Ints
    """Indexes `sequence_names`."""
    strand: Ints
    """Indexes `STRANDS`."""
    gene: Ints
    """A number from 0 that the transcripts of a gene share. A gene lies on one sequence and strand."""
    gene_id: pl.Series
    """The ID of the transcript's gene. Two genes may have the same: `gene` tells them apart."""
    gene_name: pl.Series
    """For display and search; null where there is none."""
    transcript_id: pl.Series
    """Never null, but not always unique."""
    chains: Chains
    """The segments that are in scope: 0-based, half-open and read 5' to 3' (see `flip_minus`). None is empty."""
    phase: Ints
    """How many bases come before the first whole codon."""
    has_stop_row: Mask
    """Whether the file gave a `stop_codon` row, so that no stop codon is to be added."""
    has_transl_except: Mask
    """Whether the file says that a codon is read otherwise than usual, which excuses an internal stop."""
    origin: Ints
    """The builder's own number for the transcript, which outlasts sorting and selecting."""
    circular: frozenset[str]
    """The names of the sequences that are circles."""
    circle_lengths: Mapping[str, int]
    """Of those circular sequences whose length the file gives."""
    genetic_codes: Mapping[str, int]
    """The NCBI table of each sequence that the file gives one for."""

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def sequence_strand(self) -> Ints:
        """For each transcript, a number that those on its sequence and strand share."""
        return self.sequence * len(STRANDS) + self.strand

    @property
    def minus(self) -> Mask:
        """Whether each transcript is on the minus strand."""
        return self.strand == MINUS

    @property
    def genome_spans(self) -> Intervals:
        """Each transcript from its first to its last base, in genome coordinates."""
        return flip_minus(self.chains.spans, self.minus)

    @property
    def genome_segments(self) -> Intervals:
        """`chains.segments` in genome coordinates. They keep their order, and so descend on the minus strand."""
        return flip_minus(self.chains.segments, np.repeat(self.minus, self.chains.counts))

    @cached_property
    def used_names(self) -> list[str]:
        """The sequences that have transcripts."""
        n_transcripts = np.bincount(self.sequence)
        return [self.sequence_names[i] for i in np.flatnonzero(n_transcripts).tolist()]

    @property
    def n_genes(self) -> int:
        """How many genes have transcripts."""
        return int(np.count_nonzero(np.bincount(self.gene)))

    def take(self, which: Ints) -> "Annotation":
        """The transcripts at these indices."""
        return replace(
            self,
            sequence=self.sequence[which],
            strand=self.strand[which],
            gene=self.gene[which],
            gene_id=self.gene_id.gather(which),
            gene_name=self.gene_name.gather(which),
            transcript_id=self.transcript_id.gather(which),
            phase=self.phase[which],
            has_transl_except=self.has_transl_except[which],
            has_stop_row=self.has_stop_row[which],
            origin=self.origin[which],
            chains=self.chains.take(which),
        )

    def followed_by(self, other: "Annotation") -> "Annotation":
        """These transcripts and then the other's, which numbers its sequences and genes alike. It is not sorted."""
        return replace(
            self,
            sequence=np.concatenate([self.sequence, other.sequence]),
            strand=np.concatenate([self.strand, other.strand]),
            gene=np.concatenate([self.gene, other.gene]),
            gene_id=pl.concat([self.gene_id, other.gene_id.alias(self.gene_id.name)]),
            gene_name=pl.concat([self.gene_name, other.gene_name.alias(self.gene_name.name)]),
            transcript_id=pl.concat([self.transcript_id, other.transcript_id.alias(self.transcript_id.name)]),
            phase=np.concatenate([self.phase, other.phase]),
            has_transl_except=np.concatenate([self.has_transl_except, other.has_transl_except]),
            has_stop_row=np.concatenate([self.has_stop_row, other.has_stop_row]),
            origin=np.concatenate([self.origin, other.origin]),
            chains=joined_chains(self.chains, other.chains),
        )

    def keep(self, mask: Mask) -> "Annotation":
        """The transcripts at which the mask is true."""
        return self if mask.all() else self.take(np.flatnonzero(mask))

    def in_order(self) -> "Annotation":
        """Sort by sequence and strand, 5' end, 3' end, ID and chain, so that the lower index is the earlier."""
        spans = self.chains.spans
        place = sort_key(self.sequence_strand, spans.start, spans.lengths)
        order = np.argsort(place)
        # Text and chains are slow to compare, so each is looked at only where all that comes before it ties.
        tied = _tied(place[order])
        if tied.size:
            order[tied] = self._by_id(order[tied], place)
        return self.take(order)

    def _by_id(self, rows: Ints, place: Ints) -> Ints:
        """Sort some transcripts by place, then ID, then chain."""
        ties = pl.DataFrame({"place": place[rows], "id": self.transcript_id.gather(rows), "row": rows})
        ties = ties.sort("place", "id")
        rows = ties["row"].to_numpy().copy()
        id_number = ties["id"].rle_id().to_numpy()
        still_tied = _tied(ties["place"].to_numpy(), id_number)
        if still_tied.size:
            rows[still_tied] = self._by_chain(ties[still_tied])
        return rows

    def _by_chain(self, ties: pl.DataFrame) -> Ints:
        rows = ties["row"].to_numpy()
        chains = self.chains.take(rows)
        edges = list_column(chains.owner.repeat(2), chains.segments.edges)
        # Polars 1.20 can rank lists, but cannot sort by them beside other columns.
        ties = ties.with_columns(chain=edges.rank("dense"), gene=self.gene_id.gather(rows))
        return ties.sort("place", "id", "chain", "gene")["row"].to_numpy()


def _tied(*columns: Ints) -> Ints:
    """The indices of the sorted rows that equal a neighbour."""
    starts_run = run_starts(*columns)
    ends_run = following(starts_run, True)
    is_alone = starts_run & ends_run
    return np.flatnonzero(~is_alone)
