"""What to draw together, so that one picture explains one gene. `show` and the page both go by this."""

from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.explain.companions import UNFOUND, find_companions, on_one_axis
from genebench.benchmark.explain.stored_transcripts import chains_of, numbers_of, sequences_of
from genebench.benchmark.kernels.arrays import NO_INDEX, Floats, Ints, run_starts
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import piles
from genebench.benchmark.kernels.owners import best_of_each, count_owners

_GENE = ["prediction_number", "is_reference", "gene_number"]


class Views(NamedTuple):
    transcripts: pl.DataFrame
    """The judged transcripts by place, gene by gene. A reference gene's copies, one for each prediction, are adjacent.

    `partner` is the row of the closest transcript, or `NO_INDEX`. `lead` is the row of the transcript on which the
    gene's outcome rests, and stands for the gene. `view` is shared by the genes that are shown under each other:
    the copies of a reference gene and the predicted genes that are closest to it, or invented genes that overlap.
    """
    chains: Chains
    """One for each row, 5' to 3'."""
    companions: pl.DataFrame
    """For a `gene`, given by its lead, the row of each `companion` that completes its locus."""


def find_views(transcripts: pl.DataFrame, names: list[str]) -> Views:
    """`transcripts` are as `judged` returned them."""
    table = transcripts.drop("segment_starts", "segment_ends").with_columns(
        prediction_number=numbers_of(transcripts["prediction"], names),
        sequence_number=numbers_of(transcripts["sequence"], sequences_of(transcripts)),
        is_reference=pl.col("side") == "reference",
    )
    partner = _partners(table)
    order = _by_place(table)
    # As an index, `NO_INDEX` finds the appended entry.
    new_row = np.full(len(order) + 1, NO_INDEX)
    new_row[order] = np.arange(len(order))
    table = table[order].with_columns(row=new_row[order], partner=new_row[partner[order]])
    chains = chains_of(transcripts).take(order)

    table = table.with_columns(lead=_leads(table, chains))
    table = table.with_columns(view=_view_numbers(table))
    return Views(table, chains, find_companions(table, chains))


def _partners(table: pl.DataFrame) -> Ints:
    """`closest_index` counts the rows of one side of one prediction. This counts all rows."""
    side = 2 * table["prediction_number"].to_numpy() + table["is_reference"].to_numpy()
    by_side = np.argsort(side, kind="stable")
    # Flipping the lowest bit gives the other side of the same prediction.
    first_of_other_side = np.searchsorted(side[by_side], side ^ 1)
    index = table["closest_index"].fill_null(NO_INDEX).to_numpy()
    has_partner = index != NO_INDEX
    partner = np.full(len(table), NO_INDEX)
    partner[has_partner] = by_side[(first_of_other_side + index)[has_partner]]
    return partner


def _by_place(table: pl.DataFrame) -> Ints:
    # The copies of a reference gene count as one gene, and so get no owner.
    owner = pl.when("is_reference").then(-1).otherwise("prediction_number")
    gene_start = pl.col("start").min().over("owner", "gene_number")
    keys = table.with_columns(owner=owner).with_columns(gene_start=gene_start).with_row_index("index")
    columns = ["sequence_number", "gene_start", "owner", "gene_number", "prediction_number", "index"]
    return keys.select(columns).sort(columns)["index"].to_numpy().astype(np.int64)


def _leads(table: pl.DataFrame, chains: Chains) -> Ints:
    """A right gene is led by a match, and any other by its closest pair."""
    gene = np.cumsum(run_starts(*(table[name].to_numpy() for name in _GENE))) - 1
    matched = table["matched"].to_numpy().astype(np.int64)
    best = best_of_each(gene, matched, table["identity"].to_numpy(), _overlaps_in_ties(table, gene, chains))
    return best[gene]


def _overlaps_in_ties(table: pl.DataFrame, gene: Ints, chains: Chains) -> Floats:
    """Shared bases / bases in either, for the isoforms that identity alone does not rank."""
    partner = table["partner"].to_numpy()
    is_closest = (table["identity"] == table["gene_identity"]).to_numpy() & (partner != NO_INDEX)
    n_closest = np.bincount(gene[is_closest], minlength=count_owners(gene))
    tied = np.flatnonzero(is_closest & (n_closest[gene] > 1) & (table["identity"] < 1).to_numpy())
    own, other = chains.take(tied), chains.take(partner[tied])
    in_either = own.united_with(other).n_bases
    overlap = np.zeros(len(table))
    overlap[tied] = (own.n_bases + other.n_bases - in_either) / in_either
    return overlap


def _view_numbers(table: pl.DataFrame) -> Ints:
    """A view is known by a row of its first reference gene or invented gene."""
    is_reference = table["is_reference"].to_numpy()
    row, lead, partner = (table[name].to_numpy() for name in ("row", "lead", "partner"))
    is_new_gene = run_starts(is_reference, table["gene_number"].to_numpy())
    first_row = np.maximum.accumulate(np.where(is_new_gene, row, 0))
    view = np.where(is_reference, first_row, first_row[partner[lead]])

    invented = table.filter(~pl.col("is_reference"), pl.col("outcome").is_in(UNFOUND), pl.col("row") == pl.col("lead"))
    place = invented.select(pl.struct("sequence_number", "strand").rank("dense")).to_series()
    spans = on_one_axis(invented, place.to_numpy().astype(np.int64))
    _, cluster = piles(spans)
    first_in_cluster = invented.with_columns(cluster=cluster).select(pl.col("row").min().over("cluster"))
    view[invented["row"].to_numpy()] = first_in_cluster.to_series().to_numpy()
    return view[lead]
