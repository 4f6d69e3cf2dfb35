"""Many runs as one table: its rows, its ranking, and what makes the runs hard to compare."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from genebench.benchmark.notes import a_few, counted
from genebench.benchmark.summaries import Json
from genebench.errors import UsageError
from genebench.reports.scalars import is_rate, lower_is_better, scalars
from genebench.reports.text import shortened
from genebench.reports.text_table import table
from genebench.reports.wording import number, percent

_DEFAULT_METRICS = ("gene/f1", "nucleotide_classification/f1", "length_emd/mean")
_COMPANIONS = ("transcript/f1", "exon/f1")
# These name a file for each species, so only whether they were given can differ in a way that matters.
_FILE_SETTINGS = ("genome", "alias", "exclude")
_MOST_ROWS = 40


def tidy_table(runs: Mapping[str, Json]) -> pl.DataFrame:
    rows = [
        (run, prediction, metric, value)
        for run, document in runs.items()
        for prediction, entry in document["predictions"].items()
        for metric, value in scalars(entry).items()
    ]
    schema = {"run": pl.String, "prediction": pl.String, "metric": pl.String, "value": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def chosen_metric(tidy: pl.DataFrame, asked: str | None) -> str:
    known = tidy["metric"].unique(maintain_order=True).to_list()
    wanted = [asked.lower().replace(".", "/")] if asked else [*_DEFAULT_METRICS, *known]
    for metric in wanted:
        if metric in known:
            return metric
    raise UsageError(f"--metric takes one of: {', '.join(known)}" if known else "these runs hold no metric")


def ranking(tidy: pl.DataFrame, metric: str) -> pl.DataFrame:
    """Each prediction's mean value and mean rank over the runs that have it, best first. Ties share ranks."""
    value = pl.col("value")
    return (
        tidy.filter(pl.col("metric") == metric)
        .with_columns(rank=value.rank("average", descending=not lower_is_better(metric)).over("run"))
        .group_by("prediction", maintain_order=True)
        .agg(runs=value.count(), mean=value.mean(), rank=pl.col("rank").mean())
        .sort("rank", "mean", descending=[False, not lower_is_better(metric)], nulls_last=True, maintain_order=True)
    )


def formatted(metric: str, value: float | None) -> str:
    return percent(value, sign="") if is_rate(metric) else number(value, 2)


def metric_title(metric: str) -> str:
    return metric + (" (%)" if is_rate(metric) else "")


def ranking_lines(tidy: pl.DataFrame, metric: str) -> Iterator[str]:
    ranked = ranking(tidy, metric)
    others = {name: dict(ranking(tidy, name).select("prediction", "mean").iter_rows()) for name in _COMPANIONS}
    others = {name: means for name, means in others.items() if means and name != metric and len(metric) < 14}
    width = 24 if others else 52 - len(metric)
    rows = [
        [shortened(name, width), f"{runs:,}", number(rank, 2), formatted(metric, mean)]
        + [formatted(other, means.get(name)) for other, means in others.items()]
        for name, runs, mean, rank in ranked.head(_MOST_ROWS).iter_rows()
    ]
    yield f"Means over {counted(tidy['run'].n_unique(), 'run')}, ranked by {metric}"
    yield from table(["prediction", "runs", "mean rank", metric_title(metric), *others], rows)
    if len(ranked) > _MOST_ROWS:
        yield f"and {len(ranked) - _MOST_ROWS:,} more"


def cautions(runs: Mapping[str, Json]) -> Iterator[str]:
    settings = {run: _comparable(document) for run, document in runs.items()}
    for key in dict.fromkeys(key for own in settings.values() for key in own):
        holders = defaultdict(list)
        for run, own in settings.items():
            holders[own.get(key, "none")].append(run)
        if len(holders) > 1:
            kinds = [f"{value} in {a_few(names, 2)}" for value, names in holders.items()]
            yield f"the runs differ in the setting {key}: {'; '.join(kinds[:4])}{'; ...' * (len(kinds) > 4)}"
    present = defaultdict(set)
    for run, document in runs.items():
        for name in document["predictions"]:
            present[name].add(run)
    partial = [name for name, has in present.items() if len(has) < len(runs)]
    for name in partial[:_MOST_ROWS]:
        absent = [run for run in runs if run not in present[name]]
        yield f"{name} is missing from {len(absent):,} of {len(runs):,} runs ({a_few(absent)})"
    if len(partial) > _MOST_ROWS:
        yield f"{len(partial) - _MOST_ROWS:,} more predictions are missing from some runs"


def _comparable(document: Json) -> dict[str, str]:
    settings = document["settings"] | {"genebench_version": document["genebench_version"]}
    texts = {
        key: ",".join(value) if isinstance(value, list) else str(value) for key, value in settings.items() if value
    }
    return texts | {key: "given" for key in _FILE_SETTINGS if key in texts}
