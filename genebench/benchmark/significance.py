"""Is the difference between two predictions real? Reference genes are the units of chance."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl
from scipy import stats

from genebench.benchmark.grouping import Array
from genebench.benchmark.summaries import Json, ratio_residuals

_SCHEMA = {
    **dict.fromkeys(("measure", "prediction_a", "prediction_b"), pl.String),
    "n": pl.Int64,
    **dict.fromkeys(("value_a", "value_b", "difference", "ci_low", "ci_high", "p_value", "p_holm"), pl.Float64),
    **dict.fromkeys(("right_in_both", "right_in_a_only", "right_in_b_only", "right_in_neither"), pl.Int64),
}


def comparison_table(entries: Json, genes: pl.DataFrame | None, *, with_drift: bool) -> pl.DataFrame:
    """Each prediction's rates with Wilson intervals, and then each two predictions' differences, A minus B."""
    names = list(entries)
    rows = [row for name in names for row in _rates(name, entries[name])]
    if genes is not None:
        own = [genes.filter(pl.col("prediction") == number) for number in range(len(names))]
        tests = {"genes_right": _mcnemar, "length_emd": _emd_difference} | (
            {"drift": _drift_difference} if with_drift else {}
        )
        families: dict[str, list[Json]] = {measure: [] for measure in tests}
        for a, b in combinations(range(len(names)), 2):
            both = own[a].join(own[b], on="gene_number", suffix="_b", maintain_order="left")
            for measure, test in tests.items():
                families[measure].append(
                    {"measure": measure, "prediction_a": names[a], "prediction_b": names[b]} | test(both)
                )
        for family in families.values():
            tested = [row for row in family if row.get("p_value") is not None]
            for row, adjusted in zip(tested, holm(np.array([row["p_value"] for row in tested])).tolist(), strict=True):
                row["p_holm"] = adjusted
            rows += family
    return pl.DataFrame(rows, schema=_SCHEMA)


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


def _rates(name: str, entry: Json) -> Iterator[Json]:
    for level in ("gene", "transcript") if "accuracy" in entry else ():
        for rate, side in (("recall", "reference"), ("precision", "predicted")):
            counts = entry["accuracy"][level]
            row = {
                "measure": f"{level}_{rate}",
                "prediction_a": name,
                "n": counts[f"n_{side}"],
                "value_a": counts[rate],
            }
            if row["n"]:
                low, high = stats.binomtest(counts[f"matched_{side}"], row["n"]).proportion_ci(method="wilson")
                row |= {"ci_low": float(low), "ci_high": float(high)}
            yield row


def _mcnemar(both: pl.DataFrame) -> Json:
    a, b = both["right"].to_numpy(), both["right_b"].to_numpy()
    only_a, only_b = int((a & ~b).sum()), int((b & ~a).sum())
    counts = {"both": int((a & b).sum()), "a_only": only_a, "b_only": only_b, "neither": int((~a & ~b).sum())}
    ones = np.ones(len(a), dtype=np.int64)
    row = _difference(a, ones, b, ones) | {f"right_in_{key}": n for key, n in counts.items()}
    exact = float(stats.binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0
    return row | {"p_value": exact if len(a) else None}


def _emd_difference(both: pl.DataFrame) -> Json:
    a, b = both.select("length_emd", "length_emd_b").drop_nulls().to_numpy().T
    ones = np.ones(len(a), dtype=np.int64)
    return _difference(a, ones, b, ones)


def _drift_difference(both: pl.DataFrame) -> Json:
    scored = both.filter(pl.col("shared") > 0, pl.col("shared_b") > 0)
    return _difference(*(scored[name].to_numpy() for name in ("drifted", "shared", "drifted_b", "shared_b")))


def _difference(part_a: Array, whole_a: Array, part_b: Array, whole_b: Array) -> Json:
    """The difference of two pooled ratios over the same genes. With wholes of 1, this is the paired t-test."""
    n = len(part_a)
    if not n:
        return {"n": 0}
    a, b = float(part_a.sum() / whole_a.sum()), float(part_b.sum() / whole_b.sum())
    row = {"n": n, "value_a": a, "value_b": b, "difference": a - b}
    if n > 1:
        pulls = ratio_residuals(part_a, whole_a) - ratio_residuals(part_b, whole_b)
        error = math.sqrt(n / (n - 1) * (pulls**2).sum())
        margin = float(stats.t.ppf(0.975, n - 1)) * error
        p_value = 2 * float(stats.t.sf(abs(a - b) / error, n - 1)) if error else float(a == b)
        row |= {"ci_low": a - b - margin, "ci_high": a - b + margin, "p_value": p_value}
    return row
