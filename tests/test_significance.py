"""Intervals and p-values: against known values, by their coverage, and against each other."""

import re
from functools import cache

import numpy as np
import polars as pl
import pytest
from helpers import read_tsv
from scipy import stats

from genebench.benchmark.explain.proportions import fisher_test
from genebench.benchmark.explain.significance import comparison_rows
from genebench.reports.wording import p_value


def compared(measure, a, b):
    """The row of `comparison.tsv` for two predictions, each given as some columns of the table of genes."""
    usual = {"right": True, "length_emd": 0.0, "drifted": 0, "shared": 100}
    tables = [
        pl.DataFrame(own)
        .with_row_index("gene_number")
        .with_columns(prediction=pl.lit(name), **{key: value for key, value in usual.items() if key not in own})
        for name, own in (("a", a), ("b", b))
    ]
    document = {"settings": {"evaluation_scope": "cds"}, "predictions": {"a": {}, "b": {}}}
    (row,) = [row for row in comparison_rows(document, pl.concat(tables)) if row.measure == measure]
    return row._asdict()


@cache
def genes_right(only_a, only_b, n):
    gene = np.arange(n)
    return compared("genes_right", {"right": gene < only_a}, {"right": gene >= n - only_b})


def interval(row):
    return row["ci_low"], row["ci_high"]


def test_the_interval_of_genes_right_agrees_with_the_r_package_exact2x2():
    # In R: exact2x2::mcnemarExactDP(x = 1, m = 14, n = 30)
    assert interval(genes_right(1, 13, 30)) == pytest.approx((-0.608030, -0.131291), abs=1e-4)


def test_a_textbook_example():
    # Cavo et al. (2012), as worked in Fagerland, Lydersen and Laake's R package contingencytables.
    row = genes_right(6, 16, 161)
    assert row["p_value"] == pytest.approx(0.052479, abs=1e-6)
    # Tango's interval there is close to the exact one, but leaves out 0 although p is over 0.05.
    assert interval(row) == pytest.approx((-0.1240, -0.0054), abs=0.007)
    assert row["ci_high"] > 0


@pytest.mark.parametrize("n", [1, 2, 8, 13])
def test_the_interval_of_genes_right_is_possible_and_agrees_with_p(n):
    for only_a in range(n + 1):
        for only_b in range(n + 1 - only_a):
            row = genes_right(only_a, only_b, n)
            assert -1 <= row["ci_low"] <= row["difference"] <= row["ci_high"] <= 1
            assert row["ci_low"] < row["ci_high"]
            assert (row["ci_low"] <= 0 <= row["ci_high"]) == (row["p_value"] >= 0.05)


@pytest.mark.parametrize(
    ("n", "share_a", "share_b"), [(8, 0.02, 0.6), (8, 0.1, 0.1), (13, 0.05, 0), (13, 0.9, 0.05), (100, 0.06, 0.02)]
)
def test_the_interval_of_genes_right_covers_the_truth(n, share_a, share_b):
    samples = np.random.default_rng(1).multinomial(n, [share_a, share_b, 1 - share_a - share_b], 2000)
    low, high = np.array([interval(genes_right(a, b, n)) for a, b, _ in samples.tolist()]).T
    assert np.mean((low <= share_a - share_b) & (share_a - share_b <= high)) >= 0.95


@pytest.mark.parametrize(("only_a", "only_b"), [(5460, 2020), (3000, 0), (50_000, 50_000)])
def test_with_many_genes_the_interval_is_the_normal_one(only_a, only_b):
    n = 100_000
    difference = (only_a - only_b) / n
    margin = 1.96 * np.sqrt(((only_a + only_b) / n - difference**2) / n)
    row = genes_right(only_a, only_b, n)
    assert interval(row) == pytest.approx((difference - margin, difference + margin), abs=0.03 * margin)
    assert row["p_value"] > 0


@pytest.mark.parametrize("n", [2, 3, 5, 6, 20])
@pytest.mark.parametrize(("measure", "column", "value"), [("length_emd", "length_emd", 0.1), ("drift", "drifted", 7)])
def test_the_same_difference_in_every_gene_is_only_a_count_of_signs(measure, column, value, n):
    row = compared(measure, {column: value * np.arange(1, n + 1)}, {column: value * np.arange(n)})
    assert row["p_value"] == pytest.approx(stats.binomtest(n, n).pvalue)
    assert interval(row) == (None, None)


def test_a_few_genes_that_nearly_agree_prove_nothing():
    row = compared("length_emd", {"length_emd": [30.0, 30.5, 30.0]}, {"length_emd": [0.0] * 3})
    assert (row["p_value"], *interval(row)) == (0.25, None, None)


def test_no_difference_gives_no_interval_of_width_zero():
    row = compared("drift", {"drifted": [0] * 9}, {"drifted": [0] * 9})
    assert (row["difference"], row["p_value"], *interval(row)) == (0, 1, None, None)


def test_the_drift_interval_is_possible_and_agrees_with_p():
    assert compared("drift", {"drifted": [99] * 6 + [0]}, {"drifted": [0] * 7})["ci_high"] == 1
    rng = np.random.default_rng(2)
    for n in rng.integers(2, 14, 60):
        a, b = ({"drifted": rng.choice(some, n), "shared": rng.integers(90, 99, n)} for some in ([0, 80, 90], [0, 3]))
        row = compared("drift", a, b)
        if row["ci_low"] is not None:
            assert -1 <= row["ci_low"] <= row["difference"] <= row["ci_high"] <= 1
        assert (row["ci_low"] is None or row["ci_low"] <= 0 <= row["ci_high"]) == (row["p_value"] >= 0.05)


def test_the_example_and_its_page(example_report):
    table = read_tsv(example_report / "comparison.tsv")
    row = table.filter(measure="genes_right", prediction_a="augustus_rnaseq", prediction_b="cgp_rnaseq").to_dicts()[0]
    assert row["p_value"] == 0.0625
    assert -1 < row["ci_low"] < 0 < row["ci_high"]
    text = " ".join(re.sub("<[^>]*>", " ", (example_report / "report.html").read_text()).split())
    assert re.search(r"A cgp_rnaseq B augustus_rnaseq \d 5 0 \d", text)
    assert "too few differ" in text


def test_a_p_under_the_threshold_is_never_rounded_up_to_it():
    assert [p_value(p) for p in (0.04996, 0.05, 0.0123)] == ["0.049", "0.05", "0.012"]


@pytest.mark.parametrize("most", [4, 40, 300_000])
def test_fishers_test_agrees_with_scipy(most):
    rng = np.random.default_rng(most)
    for _ in range(40):
        # Groups of one size have tables that are equally likely.
        n_a, n_b = rng.choice(rng.integers(1, most, size=2), size=2).tolist()
        hits_a, hits_b = rng.binomial([n_a, n_b], rng.random()).tolist()
        expected = stats.fisher_exact([[hits_a, n_a - hits_a], [hits_b, n_b - hits_b]]).pvalue
        assert fisher_test(hits_a, n_a, hits_b, n_b) == pytest.approx(expected)
