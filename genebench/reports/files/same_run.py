"""Check that the files in a result folder come from one run."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from genebench.benchmark.explain.stored_transcripts import chains_of, rows_in_pairs
from genebench.benchmark.kernels.arrays import NO_INDEX
from genebench.benchmark.results import PredictionResult, Results
from genebench.benchmark.settings import input_kind
from genebench.errors import InputError
from genebench.formats import PAIRS, RESULTS, TRANSCRIPTS
from genebench.options import SIDES, SideName
from genebench.paths import path_as_text
from genebench.reports.files.pairs_table import ID_COLUMNS
from genebench.reports.files.tsv import parsed_tsv


def check_same_run(
    folder: Path, document: Results, fingerprint: str, transcripts: pl.DataFrame, recorded: str | None
) -> None:
    """`recorded` is the fingerprint in `transcripts.parquet`. Without one, the counts of both files must agree."""
    agree = _sizes_agree(document, transcripts)
    if recorded is not None:
        agree = agree and recorded == fingerprint
    else:
        agree = agree and _counts_agree(document, transcripts)
    if not agree:
        raise InputError(
            f"{path_as_text(folder / TRANSCRIPTS)}: is from another run than {RESULTS}, or one of them was edited; "
            "run `genebench eval` again"
        )
    # Runs that differ only in IDs or places have the same results.json, but not the same pairs.
    if not _pairs_agree(folder / PAIRS, transcripts, on_a_genome=input_kind(document["settings"]) == "annotations"):
        raise InputError(
            f"{path_as_text(folder / TRANSCRIPTS)}: is from another run than {PAIRS}; run `genebench eval` again. "
            f"If you edited {PAIRS}, give it another name."
        )


def _sizes_agree(document: Results, transcripts: pl.DataFrame) -> bool:
    entries = document["predictions"]
    predicted = transcripts.filter(pl.col("side") == "predicted")
    found = dict(predicted["prediction"].value_counts().iter_rows())
    expected = {name: n for name, entry in entries.items() if (n := entry["input"]["n_transcripts"])}
    return found == expected and set(transcripts["prediction"].unique()) <= entries.keys()


def _counts_agree(document: Results, transcripts: pl.DataFrame) -> bool:
    for name, entry in document["predictions"].items():
        for side in SIDES:
            rows = transcripts.filter(pl.col("prediction") == name, pl.col("side") == side)
            if input_kind(document["settings"]) == "annotations" and _stated(entry, side) != _found(rows):
                return False
            if not _bases_agree(entry, side, rows):
                return False
    return True


class _Counts(NamedTuple):
    """What both files tell about one side of a comparison of annotations."""

    genes: int
    matched_genes: int
    in_pairs: int
    untouched: int
    split_or_fused: int


def _stated(entry: PredictionResult, side: SideName) -> _Counts:
    genes, pairing = entry["accuracy"]["gene"], entry["pairing"]
    if side == "reference":
        return _Counts(
            genes=genes["n_reference"],
            matched_genes=genes["matched_reference"],
            in_pairs=pairing["n_paired"] + pairing["n_reference_only"],
            untouched=pairing["n_reference_untouched"],
            split_or_fused=pairing["n_split"],
        )
    return _Counts(
        genes=genes["n_predicted"],
        matched_genes=genes["matched_predicted"],
        in_pairs=pairing["n_paired"] + pairing["n_prediction_only"],
        untouched=pairing["n_prediction_untouched"],
        split_or_fused=pairing["n_fused"],
    )


def _found(rows: pl.DataFrame) -> _Counts:
    in_pairs = rows.drop_nulls("pair")
    return _Counts(
        genes=rows["gene_number"].n_unique(),
        matched_genes=rows.filter("gene_matched")["gene_number"].n_unique(),
        in_pairs=len(in_pairs),
        untouched=len(in_pairs.filter("untouched")),
        split_or_fused=rows.filter("split_or_fused")["gene_number"].n_unique(),
    )


def _bases_agree(entry: PredictionResult, side: SideName, rows: pl.DataFrame) -> bool:
    bases = entry.get("nucleotide_classification")
    if bases is None:
        return True
    stated = bases["tp"] + (bases["fn"] if side == "reference" else bases["fp"])
    return stated == int(chains_of(rows.drop_nulls("pair")).n_bases.sum())


def _pairs_agree(path: Path, transcripts: pl.DataFrame, *, on_a_genome: bool) -> bool:
    """Whether each row of `pairs.tsv` is a pair of these transcripts. Users may sort, filter or remove that file."""
    ids = ["prediction", *ID_COLUMNS]
    # The window of a pair of label arrays is the array, which the transcripts do not tell.
    columns = [*ids, "sequence", "start", "end"] if on_a_genome else ids
    try:
        listed = parsed_tsv(path.read_bytes(), columns)
    except (OSError, pl.exceptions.PolarsError):
        return True
    # Two label arrays without a coding base are a pair, but have no transcript.
    listed = listed.filter(pl.any_horizontal(pl.col("reference_transcript", "predicted_transcript").is_not_null()))
    listed = listed.fill_null("")
    known = _pairs_of(transcripts).select(pl.col(columns).cast(pl.String).fill_null(""))
    return listed.join(known, on=columns, how="anti").is_empty()


def _pairs_of(transcripts: pl.DataFrame) -> pl.DataFrame:
    columns = transcripts.select("prediction", "sequence", "start", "end", "gene", "transcript")
    sides: list[pl.Series] = []
    for side, rows in rows_in_pairs(transcripts).items():
        own = columns.select(pl.all().gather(pl.Series(rows).replace(NO_INDEX, None)))
        sides.extend(own.select(pl.all().name.prefix(f"{side}_")))
    return pl.DataFrame(sides).with_columns(
        prediction=pl.coalesce("reference_prediction", "predicted_prediction"),
        sequence=pl.coalesce("reference_sequence", "predicted_sequence"),
        start=pl.min_horizontal("reference_start", "predicted_start"),
        end=pl.max_horizontal("reference_end", "predicted_end"),
    )
