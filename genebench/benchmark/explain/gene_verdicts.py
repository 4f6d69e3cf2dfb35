"""How each prediction fared on each gene."""

import polars as pl

from genebench.benchmark.explain.review import Review
from genebench.benchmark.explain.stored_transcripts import GENE_KEY, chains_of, gene_indices, numbers_of
from genebench.benchmark.kernels.owners import best_of_each, min_by
from genebench.benchmark.metrics.phase_drift import SHIFTS
from genebench.options import RELATIONS


def numbered_by_place(transcripts: pl.DataFrame) -> pl.DataFrame:
    """For label arrays, give a reference stretch the same gene number in every prediction.

    Each prediction counts its own pairs, and their masks may cut the arrays in different places.
    """
    place = ["side", "sequence", "start", "end"]
    lowest = transcripts.select(pl.col("gene_number").min().over(place), *place)
    rank = lowest.select(pl.struct(pl.all()).rank("dense")).to_series()
    number = rank.cast(pl.Int64) - 1
    return transcripts.with_columns(gene_number=pl.when(side="reference").then(number).otherwise("gene_number"))


def genes_of_both_sides(transcripts: pl.DataFrame) -> pl.DataFrame:
    """A row per prediction, side and gene. `gene_index` is from `gene_indices`. `transcripts` are judged ones.

    A gene's place, segments, `exons` and `length` are those of its longest transcript. Its `relation_number` is the
    first place in `RELATIONS` that any of its transcripts has.
    """
    gene, chains = gene_indices(transcripts), chains_of(transcripts)
    longest = best_of_each(gene, chains.n_bases)
    relation = numbers_of(transcripts["relation"], RELATIONS)
    isoforms = transcripts.select(
        *GENE_KEY,
        "sequence",
        "strand",
        "start",
        "end",
        "segment_starts",
        "segment_ends",
        "outcome",
        identity="gene_identity",
        right="gene_matched",
        gene_index=pl.Series(gene),
        exons=pl.Series(chains.counts),
        length=pl.Series(chains.n_bases),
    )
    return isoforms[longest].with_columns(relation_number=min_by(gene, relation, len(longest)))


def gene_table(reviewed: Review, genes: pl.DataFrame) -> pl.DataFrame:
    """The reference's rows of `genes_of_both_sides`, with what each gene's pairs add up to."""
    over_pairs = reviewed.pairs.group_by("prediction", "gene_number").agg(
        # Sorted, so that the order of the pairs cannot move the mean's last digit.
        pl.col("length_emd").sort().mean(),
        shared=pl.sum_horizontal(SHIFTS).sum(),
        drifted=pl.sum_horizontal(SHIFTS[1:]).sum(),
    )
    reference = genes.filter(side="reference").drop("segment_starts", "segment_ends")
    table = reference.join(over_pairs, on=["prediction", "gene_number"], how="left", maintain_order="left")
    return table.with_columns(pl.col("shared", "drifted").fill_null(0))
