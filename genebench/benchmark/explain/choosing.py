"""Choose among a result's transcripts, as the options of `export` do."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from genebench.benchmark.explain.companions import UNFOUND
from genebench.benchmark.explain.judgement import judged
from genebench.benchmark.explain.lookup import Region
from genebench.benchmark.explain.stored_transcripts import GENE_KEY, chains_of, numbers_of, spans_of
from genebench.benchmark.kernels.arrays import Mask
from genebench.benchmark.kernels.hashes import interval_hashes
from genebench.benchmark.kernels.intervals import lies_within
from genebench.benchmark.prepare.selection import Regions
from genebench.options import SIDES, BenchmarkScope, Outcome, Relation, SideName

_CHAIN_KEY = ["sequence", "strand", "chain_hash"]
_IS_REFERENCE = pl.col("side") == "reference"


@dataclass(frozen=True)
class Criteria:
    """A transcript has to meet them all. One that is empty is met by any."""

    sides: Sequence[SideName]
    predictions: Sequence[str] = ()
    outcomes: Sequence[Outcome] = ()
    relations: Sequence[Relation] = ()
    regions: Regions | None = None
    """Its `names` hold all the transcripts' sequences."""
    positions: Sequence[Region] = ()
    """A gene has to lie in one of the regions, or across one of these."""
    right_in: Sequence[str] = ()
    wrong_in: Sequence[str] = ()
    agreed: int | None = None


def chosen(transcripts: pl.DataFrame, scope: BenchmarkScope, criteria: Criteria, *, judge: bool = True) -> pl.DataFrame:
    """The stored rows that meet the criteria, in order along each sequence, with the columns of `judged`.

    Without `judge`, those columns are worked out only if a criterion reads them. With `agreed`, each chain has one row,
    whose `shared_by` lists the predictions that have it. A reference gene must have one number in all predictions.
    `copy` tells apart the transcripts of a gene that have one ID.
    """
    rows = transcripts.with_columns(is_kept=pl.col("side").is_in(list(criteria.sides)))
    rows = rows.with_columns(copy=_copy_numbers(rows))

    # What compares predictions comes first, while all of them are still there.
    asks_for_genes = bool(criteria.right_in or criteria.wrong_in)
    if asks_for_genes:
        rows = rows.with_columns(is_asked_for=_is_right_and_wrong_in(criteria.right_in, criteria.wrong_in))
    if criteria.agreed:
        rows = _with_sharers(rows)
        rows = _keeping(rows, pl.col("shared_by").list.len() >= criteria.agreed)
    if criteria.predictions:
        rows = rows.filter(pl.col("prediction").is_in(list(criteria.predictions)))
    if criteria.regions or criteria.positions:
        rows = _keeping(rows, _gene_is_at(rows, criteria.regions, criteria.positions))

    # Judging takes most of the time. It needs whole sequences, but only those on which something is kept.
    rows = rows.filter(pl.col("is_kept").any().over("prediction", "sequence"))
    follows_partners = asks_for_genes and "predicted" in criteria.sides
    if judge or follows_partners or criteria.outcomes or criteria.relations:
        rows = judged(rows, scope, SIDES if follows_partners else criteria.sides)
    if follows_partners:
        rows = _with_partners_asked_for(rows)
    if asks_for_genes:
        rows = _keeping(rows, pl.col("is_asked_for"))
    if criteria.outcomes:
        rows = _keeping(rows, pl.col("outcome").is_in(list(criteria.outcomes)))
    if criteria.relations:
        rows = _keeping(rows, pl.col("relation").is_in(list(criteria.relations)))

    rows = rows.filter("is_kept")
    if criteria.agreed:
        rows = rows.unique(_CHAIN_KEY, keep="first", maintain_order=True)
    return _along_sequences(rows)


def _copy_numbers(rows: pl.DataFrame) -> pl.Series:
    """For each row, how many earlier ones of its gene have its ID."""
    ids = rows.select(*GENE_KEY, "transcript").with_row_index("row")
    # Counting within groups takes time for each group, so it is spent only on the few IDs that repeat.
    repeated = ids.filter(ids.drop("row").hash_rows().is_duplicated())
    counts = repeated.select(pl.int_range(pl.len()).over(*GENE_KEY, "transcript")).to_series()
    return pl.zeros(len(rows), pl.Int64, eager=True).scatter(repeated["row"], counts)


def _keeping(rows: pl.DataFrame, condition: pl.Expr) -> pl.DataFrame:
    """Rows are only marked, since those that are not kept are still the partners of those that are."""
    return rows.with_columns(is_kept=pl.col("is_kept") & condition)


def _is_right_and_wrong_in(right_in: Sequence[str], wrong_in: Sequence[str]) -> pl.Expr:
    """True for the rows of the reference genes that are right in all of some predictions and wrong in all of others."""
    is_right = pl.col("gene_matched")
    verdicts = [is_right & (pl.col("prediction") == name) for name in right_in]
    verdicts += [~is_right & (pl.col("prediction") == name) for name in wrong_in]
    return _IS_REFERENCE & pl.all_horizontal(verdict.any().over("side", "gene_number") for verdict in verdicts)


def _with_partners_asked_for(rows: pl.DataFrame) -> pl.DataFrame:
    """Also asks for what was predicted for the reference genes that are asked for. The rows are judged ones.

    Closest partners count in both directions. The pieces of a split gene all point to it, though it points to one,
    and the parts of a fused gene likewise.
    """
    rows = rows.with_columns(index=pl.int_range(pl.len()).over("prediction", "side"))
    # A gene that only grazes its partner was not predicted for it.
    has_partner = ~pl.col("outcome").is_in(UNFOUND)
    asked = rows.filter("is_asked_for")
    predicted = rows.filter(~_IS_REFERENCE)
    pointing = predicted.filter(has_partner).join(
        asked, left_on=["prediction", "closest_index"], right_on=["prediction", "index"], how="semi"
    )
    pointed_to = predicted.join(
        asked.filter(has_partner), left_on=["prediction", "index"], right_on=["prediction", "closest_index"], how="semi"
    )
    genes = pl.concat([pointing, pointed_to]).select(*GENE_KEY, is_partner=pl.lit(True)).unique()
    rows = rows.join(genes, on=GENE_KEY, how="left", maintain_order="left")
    return rows.with_columns(is_asked_for=pl.col("is_asked_for") | pl.col("is_partner").is_not_null())


def _with_sharers(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `chain_hash`, and `shared_by`: the predictions that have the chain, or none if the reference has it."""
    chains = chains_of(rows)
    rows = rows.with_columns(chain_hash=chains.total(interval_hashes(chains.segments)))
    is_novel = ~_IS_REFERENCE & ~pl.col("matched")
    novel = rows.select(*_CHAIN_KEY, "prediction").filter(rows.select(is_novel).to_series())
    sharers = novel.unique(maintain_order=True).group_by(_CHAIN_KEY).agg(shared_by="prediction")
    rows = rows.join(sharers, on=_CHAIN_KEY, how="left", maintain_order="left")
    return _keeping(rows, is_novel)


def _gene_is_at(rows: pl.DataFrame, regions: Regions | None, positions: Sequence[Region]) -> pl.Expr:
    conditions = [position.is_reached_by(GENE_KEY) for position in positions]
    if regions:
        conditions.append(pl.lit(pl.Series(_gene_lies_in(rows, regions))))
    return pl.any_horizontal(conditions)


def _gene_lies_in(rows: pl.DataFrame, regions: Regions) -> Mask:
    """As in `eval`, each transcript of the gene has to lie wholly inside one region."""
    cover, spans = regions.on_one_axis(numbers_of(rows["sequence"], regions.names), spans_of(rows))
    is_inside = lies_within(spans, cover)
    by_gene = rows.select(GENE_KEY).with_columns(is_inside=is_inside)
    return by_gene.select(pl.col("is_inside").all().over(GENE_KEY)).to_series().to_numpy()


def _along_sequences(rows: pl.DataFrame) -> pl.DataFrame:
    """The stored order has each strand apart. Predictions and sides keep theirs."""
    run = pl.col("prediction").rle_id() * len(SIDES) + pl.when(_IS_REFERENCE).then(0).otherwise(1)
    return rows.sort(run, "sequence", "start", maintain_order=True)
