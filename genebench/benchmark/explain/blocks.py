"""Cut a genome into blocks of neighbouring genes.

Errors cluster: in a repeat, in a family of tandem copies, or in a badly assembled scaffold. And one wrong gene is
an error on both sides. So it is blocks, and not genes, that can be taken as independent of each other.
"""

import math
import zlib

import numpy as np
import polars as pl

from genebench.benchmark.explain.stored_transcripts import numbers_of, sequences_of, spans_of
from genebench.benchmark.kernels.arrays import Ints, offsets_of
from genebench.benchmark.kernels.intervals import lay_out, piles, span_by
from genebench.benchmark.kernels.keys import dense_ranks

# With fewer, not even a lead in every block would be clearly more than chance.
_FEWEST_BLOCKS = 10


class Blocks:
    """The cuts depend on the reference alone, and never part reference genes that overlap.

    Genes are rows with a `sequence`, and a 1-based `start` and `end`.
    """

    def __init__(self, reference_genes: pl.DataFrame) -> None:
        self._sequences = sequences_of(reference_genes)
        sequence = numbers_of(reference_genes["sequence"], self._sequences)
        spans = spans_of(reference_genes)
        self._room = span_by(sequence, spans, len(self._sequences))
        self._shift, _ = lay_out(self._room)
        on_axis = spans.shifted(self._shift[sequence])
        clusters, _ = piles(on_axis)
        self._between_clusters = (clusters.end[:-1] + clusters.start[1:]) // 2

        # Longer blocks hold more of a cluster of errors, and more blocks show the spread better. A root gives both.
        n_genes = len(reference_genes)
        n_wanted = max(_FEWEST_BLOCKS, math.isqrt(n_genes))
        genes_in_cluster = np.bincount(self._cluster_at(on_axis.start))
        genes_before = offsets_of(genes_in_cluster)[:-1]
        self._block_of_cluster = dense_ranks(genes_before * n_wanted // n_genes)
        self.n = int(self._block_of_cluster[-1]) + 1

    def of(self, genes: pl.DataFrame) -> Ints:
        """Each gene's block: that of the reference genes nearest to its middle."""
        is_known = genes["sequence"].is_in(self._sequences)
        block = np.empty(len(genes), dtype=np.int64)
        block[is_known.to_numpy()] = self._by_place(genes.filter(is_known))
        block[~is_known.to_numpy()] = self._by_name(genes["sequence"].filter(~is_known))
        return block

    def _by_place(self, genes: pl.DataFrame) -> Ints:
        sequence = numbers_of(genes["sequence"], self._sequences)
        spans = spans_of(genes)
        middle = (spans.start + spans.end) // 2
        # Beyond its sequence's outermost reference genes, a position would run into another sequence.
        room = self._room.take(sequence)
        within_room = np.clip(middle, room.start, room.end - 1)
        return self._block_of_cluster[self._cluster_at(within_room + self._shift[sequence])]

    def _by_name(self, sequences: pl.Series) -> Ints:
        """Sequences without reference genes are dealt out, or all unplaced scaffolds would make one huge block."""
        dealt = {name: zlib.crc32(name.encode()) % self.n for name in sequences.unique()}
        return np.array([dealt[name] for name in sequences], dtype=np.int64)

    def _cluster_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self._between_clusters, positions, side="right")
