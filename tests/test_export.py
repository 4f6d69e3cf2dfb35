"""`genebench export`: which transcripts it keeps, how it writes them, and where it refuses to."""

import gzip
import io
import os
import random
import shutil
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import naive_closeness as naive
import numpy as np
import polars as pl
import pytest
from generators import random_near_misses
from helpers import EXAMPLE, PREDICTIONS, REFERENCE, ROOT, read_back, run, score, shell, snapshot, transcripts, write
from naive_annotations import chain_key, gene_key, with_strands
from outcome_run import COUNTS, outcome_files

from genebench import Evaluator, LabelConfig, evaluate, evaluate_predictors
from genebench.benchmark.explain import choosing
from genebench.options import BenchmarkScope
from genebench.reports.files import tsv
from genebench.reports.wording import OUTCOME_WORDS

TRUTH = """
    both.1 + 101-130 171-200
    both.2 + 101-130 181-210
    only_a.1 - 1001-1090
    halved.1 + 2001-2090 2201-2290
    lost.1 + 3001-3090
    chr2: far.1 + 101-190
"""
A = """
    g1.1 + 101-130 171-200
    g1.2 + 101-130 171-191
    g2.1 - 1001-1090
    g3.1 + 2001-2090 2201-2290
    g4.1 + 5001-5090
    chr2: g5.1 + 101-190
"""
B = """
    g1.1 + 101-130 181-210
    h2.1 - 1001-1060
    h3.1 + 2001-2090
    h4.1 + 2201-2290
    h5.1 + 5001-5090
    h6.1 - 5001-5090
"""


def scored(folder, reference, **predictions):
    paths = {name: write(name, side) for name, side in predictions.items()}
    result = evaluate(write("truth", reference), paths, stop_codons="as-written", metrics=[])
    if folder:
        result.write(folder, plots=False)
    return result


@pytest.fixture
def two():
    scored("out", transcripts(TRUTH), a=transcripts(A), b=transcripts(B))


def table(*options, folder="out"):
    return pl.read_csv(io.StringIO(run("export", folder, *options).stdout), separator="\t", infer_schema=False)


def ids(*options, folder="out"):
    return run("export", folder, "--format", "ids", *options).stdout.splitlines()


def features(text, kind="mRNA"):
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    items = [[item.split("=") for item in row[8].split(";")] for row in rows if row[2] == kind]
    return [{key: unquote(value) for key, value in row} for row in items]


def test_the_table_has_a_row_per_transcript_and_prediction(two, monkeypatch):
    monkeypatch.setattr(tsv, "_ROWS_AT_ONCE", 4)
    lines = run("export", "out").stdout.replace("\t", "|").splitlines()
    assert lines[:4] == [
        "prediction|side|sequence|start|end|strand|gene|name|transcript|outcome|relation|closest|identity",
        "a|predicted|chr1|101|191|+|g1||g1.2|right|same_introns|both.1|0.85",
        "a|predicted|chr1|101|200|+|g1||g1.1|right|match|both.1|1.0",
        "a|predicted|chr1|1001|1090|-|g2||g2.1|right|match|only_a.1|1.0",
    ]
    assert lines[5] == "a|predicted|chr1|5001|5090|+|g4||g4.1|invented|intergenic||0.0"
    assert len(lines) == 1 + 6 + 6
    assert table("--side", "reference")["prediction"].to_list() == ["a"] * 6 + ["b"] * 6


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--prediction b --outcome Split,wrong-5-prime", "h2.1 h3.1 h4.1"),
        ("--prediction a --relation same_introns --relation intergenic", "g1.2 g4.1"),
        ("--prediction a --outcome right --relation match --region chr1", "g1.1 g2.1 g3.1"),
        ("--side reference", "both.1 both.2 only_a.1 halved.1 lost.1 far.1"),
        ("--side reference --outcome overlooked", "lost.1 far.1"),
        ("--side reference --region chr1:101-1,090", "both.1 both.2 only_a.1"),
        ("--side reference --region chr1:102-1090 --region 2", "only_a.1 far.1"),
        ("--side reference --region chr1:101-209", ""),
        ("--side reference --region 1:101", "both.1 both.2"),
        ("--side reference --region chr1:100", ""),
        ("--side reference --region chr1:1,090 --region chr2", "only_a.1 far.1"),
        ("--side reference --prediction b --outcome wrong", "only_a.1 halved.1 lost.1 far.1"),
        ("--prediction a --outcome wrong", "g4.1"),
        ("--side reference --right-in a --wrong-in b", "only_a.1 halved.1 far.1"),
        ("--side reference --right-in a,b", "both.1 both.2"),
        ("--side reference --wrong-in a --wrong-in b", "lost.1"),
        ("--right-in a --wrong-in b --prediction b", "h2.1 h3.1 h4.1"),
        ("--right-in a --wrong-in b --prediction a --side both", "only_a.1 halved.1 far.1 g2.1 g3.1 g5.1"),
        ("--agreed 2", "g4.1"),
        ("--agreed 2 --prediction b", "h5.1"),
        ("--agreed 1 --outcome invented", "g4.1 h6.1"),
    ],
)
def test_each_filter_keeps_what_it_says(two, options, expected):
    assert ids(*options.split()) == expected.split()
    assert set(table(*options.split())["transcript"]) == set(expected.split())


def test_the_outcomes_are_those_that_eval_counts():
    run("eval", *outcome_files(), "--stop-codons", "as-written", "--no-plots", "-o", "out")
    for side, counts in COUNTS.items():
        found = Counter(OUTCOME_WORDS[word] for word in table("--side", side, "--prediction", "finder")["outcome"])
        assert found == counts


def random_run(seed):
    """Three predictions that share some chains, as they are scored, and the result."""
    rng = random.Random(seed)
    reference, pool = random_near_misses(rng)
    predictions = {name: rng.sample(pool, rng.randint(0, len(pool))) for name in "abc"}
    result = scored(None, reference, **predictions)
    return reference, {name: with_strands(side, reference) for name, side in predictions.items()}, result


@pytest.mark.parametrize("seed", range(25))
def test_agreed_chains_follow_the_definition(seed):
    reference, predictions, result = random_run(seed)
    chain_of = {(name, t.id): chain_key(t) for name, side in predictions.items() for t in side}
    novel = set(chain_of.values()) - set(map(chain_key, reference))
    sharers = {chain: [name for name in "abc" if chain in map(chain_key, predictions[name])] for chain in novel}
    for n in (1, 2, 3):
        rows = result.transcripts(agreed=n).select("prediction", "transcript", "shared_by").rows()
        found = [(chain_of[name, transcript], shared_by) for name, transcript, shared_by in rows]
        assert sorted(found) == sorted((chain, "|".join(names)) for chain, names in sharers.items() if len(names) >= n)


@pytest.mark.parametrize("seed", range(25))
def test_right_in_and_wrong_in_follow_the_definition(seed):
    reference, predictions, result = random_run(seed)

    def outcomes(side, name):
        return naive.outcomes(side, reference, predictions[name], "cds", 0)

    def links(own, others, verdicts):
        pairs = (
            naive.closest([t], others, "cds") for t in own if verdicts[gene_key(t)] not in ("overlooked", "invented")
        )
        return {(gene_key(pair[0]), gene_key(pair[1])) for pair in pairs if pair}

    right = {name: {gene for gene, word in outcomes("reference", name).items() if word == "right"} for name in "ab"}
    asked_for = [
        ({"right_in": "a", "wrong_in": "b"}, right["a"] - right["b"]),
        ({"wrong_in": "b"}, set(map(gene_key, reference)) - right["b"]),
    ]
    for filters, genes in asked_for:
        expected = []
        for name, predicted in predictions.items():
            partners = {
                own for own, other in links(predicted, reference, outcomes("predicted", name)) if other in genes
            }
            partners |= {
                other for own, other in links(reference, predicted, outcomes("reference", name)) if own in genes
            }
            expected += [(name, "reference", t.id) for t in reference if gene_key(t) in genes]
            expected += [(name, "predicted", t.id) for t in predicted if gene_key(t) in partners]
        found = result.transcripts(**filters).select("prediction", "side", "transcript").rows()
        assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("seed", range(15))
def test_a_region_keeps_whole_genes_and_changes_no_verdict(seed):
    reference, _, result = random_run(seed)
    start, end = 10 + seed, 60 + 3 * seed
    outside = {
        gene_key(t) for t in reference if t.sequence != "chr1" or t.segments[0][0] < start or t.segments[-1][1] > end
    }
    inside = [t.id for t in reference if gene_key(t) not in outside]
    expected = result.transcripts().filter(pl.col("transcript").is_in(inside), side="reference")
    assert result.transcripts(side="reference", region=f"chr1:{start}-{end}").rows() == expected.rows()


def test_a_reference_transcript_stands_once_with_each_predictions_verdict(two):
    text = run("export", "out", "--side", "reference", "--format", "gff3").stdout
    assert [gene["ID"] for gene in features(text, "gene")] == ["both", "only_a", "halved", "lost", "far"]
    assert len(features(text)) == 6
    assert features(text)[-1] == {
        "ID": "far.1",
        "Parent": "far",
        "prediction": "a|b",
        "side": "reference",
        "outcome": "right|overlooked",
        "relation": "match|intergenic",
        "closest": "g5.1|.",
        "identity": "1.0|0.0",
    }
    assert read_back(text) == read_back(Path("truth"))


def test_genes_of_two_predictions_stay_apart_though_they_share_an_id(two):
    done = run("export", "out", "--region", "chr1:1-300", "-o", "genes.gff3")
    assert done.stdout == "genes.gff3: 3 transcripts\n"
    found = [
        (t["ID"], t["Parent"], t["prediction"], t.get("original_id")) for t in features(Path("genes.gff3").read_text())
    ]
    assert found == [("g1.2", "g1", "a", None), ("g1.1", "g1", "a", "g1.1"), ("g1.1_2", "g1_2", "b", "g1.1")]
    assert "choose one with --prediction" in run("export", "out", "--format", "ids").stderr


@pytest.mark.parametrize("name", ["right.gff3", "right.gtf.gz"])
def test_right_genes_score_full_precision_when_read_back(two, name):
    run("export", "out", "--prediction", "a", "--outcome", "right", "-o", name)
    levels = score(Path("truth"), Path(name), stop_codons="as-written")["accuracy"]
    # g1 is right, and has an isoform that is not.
    assert (levels["gene"]["n_predicted"], levels["gene"]["precision"], levels["transcript"]["precision"]) == (
        4,
        1,
        0.8,
    )
    run("export", "out", "--prediction", "a", "--relation", "match", "-o", name)
    levels = score(Path("truth"), Path(name), stop_codons="as-written")["accuracy"]
    assert {row["precision"] for row in levels.values()} == {1}


@pytest.mark.parametrize("options", [{}, {"genome": EXAMPLE / "genome.fa.gz"}, {"scope": "transcript_exon"}])
def test_real_right_genes_are_all_right_again(options):
    result = evaluate(REFERENCE, {"p": PREDICTIONS[0]}, **options)
    result.write("out", plots=False)
    run("export", "out", "--outcome", "right", "-o", "right.gff3")
    genes = score(REFERENCE, Path("right.gff3"), **options)["accuracy"]["gene"]
    assert genes["precision"] == 1
    assert genes["n_predicted"] == result.to_dict()["predictions"]["p"]["outcomes"]["predicted"]["right"]


def test_the_phase_is_kept():
    scored("out", transcripts(TRUTH), a=[transcripts("g.1 - 1001-1089")[0]._replace(phase=2)])
    assert "\tCDS\t1001\t1089\t.\t-\t2\t" in run("export", "out", "--format", "gff3").stdout


def test_users_text_stays_text():
    genes = "c|x|mRNA|1|90|.|+|.|ID=%3D1%3Bé%0Ab%2C;Parent=@g\nc|x|CDS|1|90|.|+|0|Parent=%3D1%3Bé%0Ab%2C\n"
    evaluate(write("r.gff3", genes), {"+p;q,r": "r.gff3"}).write("out", plots=False)
    row = table("--prediction", "+p;q,r").row(0, named=True)
    assert (row["prediction"], row["gene"], row["closest"], row["strand"]) == ("'+p;q,r", "'@g", "'=1;é\nb,", "+")
    (model,) = features(run("export", "out", "--format", "gff3").stdout)
    assert (model["ID"], model["prediction"], model["closest"]) == ("=1;é\nb,", "+p;q,r", "=1;é\nb,")
    assert ids() == ["=1;é%0Ab,"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--prediction c", "--prediction takes the name of a prediction (a, b); not 'c'"),
        ("--wrong-in c", "--wrong-in takes the name of a prediction (a, b)"),
        ("--outcome right,missed", "--outcome takes right, overlooked, invented, wrong_frame"),
        ("--outcome overlooked", "needs --side reference"),
        ("--outcome invented --side reference", "needs --side predicted"),
        ("--relation =", "--relation takes match, same_introns"),
        ("--region chr9:1-5", "no transcript: chr9. The result has chr1, chr2"),
        ("--region chr1:5-1", "START <= END"),
        ("--agreed 3", "a number from 1 to 2"),
        ("--agreed 0", "a number from 1 to 2"),
        ("--agreed 2 --side reference", "does not go with --side reference"),
        ("--right-in a --wrong-in a", "both right and wrong in a"),
        ("--format bed", "tsv, gff3, gtf, ids"),
    ],
)
def test_a_bad_option_is_told_with_the_good_values(two, options, message):
    done = run("export", "out", *options.split(), "-o", "new", exit=2)
    assert message in done.stderr
    assert not Path("new").exists()


@pytest.mark.parametrize(("name", "n_lines"), [("tsv", 1), ("gff3", 1), ("gtf", 0), ("ids", 0)])
@pytest.mark.parametrize("options", ["--outcome fused", "--right-in b --wrong-in a", "--agreed 2 --region chr2"])
def test_an_empty_export_is_valid_and_says_so(two, name, n_lines, options):
    done = run("export", "out", *options.split(), "--format", name)
    assert len(done.stdout.splitlines()) == n_lines
    assert done.stderr == "note: no transcript passes these filters\n"


def test_regions_come_from_a_file_too(two):
    done = run("export", "out", "--format", "ids", "--region", write("r.bed", "chr0|0|9\nchr2|100|190\n"))
    assert done.stdout == "g5.1\n"
    assert "1 sequence with no transcript: chr0" in done.stderr


def test_the_suffix_chooses_the_format_and_an_earlier_export_is_replaced(two):
    for name, chosen in [("x.GFF", "gff3"), ("x.ids", "ids"), ("out/x.txt", "tsv"), ("out/x.txt", "tsv")]:
        run("export", "out/results.json", "-o", name)
        assert Path(name).read_text() == run("export", "out", "--format", chosen, "-o", "-").stdout
    run("export", "out", "-o", "x.gff3.gz", "--format", "ids")
    assert gzip.decompress(Path("x.gff3.gz").read_bytes()) == Path("x.ids").read_bytes()


@pytest.mark.parametrize(
    "target",
    [
        "out/results.json",
        "out/pairs.tsv",
        "truth",
        "b",
        "r.bed",
        "hard",
        "soft",
        "old/strata.tsv",
        "old/tracks/cgp_denovo.bed",
    ],
)
def test_inputs_and_own_files_are_never_replaced(two, target):
    shutil.copytree(ROOT / "tests/released/annotations", "old")
    write("r.bed", "chr1|0|9000\n")
    os.link("out/transcripts.parquet", "hard")
    os.symlink("old/results.json", "soft")
    before = snapshot(".")
    done = run("export", "out", "--region", "r.bed", "-o", target, "--format", "tsv", exit=1)
    assert "Write to another place" in done.stderr
    assert snapshot(".") == before


def test_a_closed_pipe_is_no_error_and_a_failed_write_leaves_the_earlier_file():
    many = transcripts("\n".join(f"g{i}.1 + {100 * i + 1}-{100 * i + 90}" for i in range(3000)))
    scored("out", many, a=many)
    done = shell("genebench export out --format gff3 | head -1")
    assert (done.stdout, done.stderr) == ("##gff-version 3\n", "")
    write("x.tsv", "earlier")
    assert "cannot write to" in shell("ulimit -f 2; genebench export out -o x.tsv", exit=1).stderr
    assert Path("x.tsv").read_text() == "earlier"


def test_folders_of_the_released_version():
    folder = ROOT / "tests/released/annotations"
    done = run("export", folder, "--prediction", "cgp_denovo", "--format", "gff3")
    assert "kept no phases" in done.stderr
    assert [t.id for t in read_back(done.stdout)] == sorted(ids("--prediction", "cgp_denovo", folder=folder))
    evaluate(REFERENCE, PREDICTIONS[:2], genome=EXAMPLE / "genome.fa.gz").write("out", plots=False)
    verdicts = ["prediction", "transcript", "outcome", "relation", "closest"]
    assert table("--side", "both", folder=folder)[verdicts].rows() == table("--side", "both")[verdicts].rows()
    assert set(table(folder=ROOT / "tests/released/arrays")["outcome"]) == {"right"}


def test_folders_of_label_arrays():
    labels = LabelConfig(background=0, cds=1)
    truth = [np.array([0, 1, 1, 1, 1, 1, 1, 0])] * 2
    short = [truth[0], np.array([0, 0, 0, 0, 1, 1, 1, 0])]
    evaluate_predictors(truth, {"same": truth, "short": short}, labels).write("out", plots=False)
    rows = table("--wrong-in", "short").select("prediction", "sequence", "start", "end", "outcome", "identity").rows()
    assert rows == [("same", "1", "2", "7", "right", "1.0"), ("short", "1", "5", "7", "wrong_5_prime", "0.5")]
    assert ids("--side", "reference") == ["0", "1"]
    assert len(features(run("export", "out", "--side", "reference", "--format", "gff3").stdout)) == 2

    evaluator = Evaluator(labels)
    evaluator.add(truth, short)
    evaluator.result().write("counts", plots=False)
    assert "comes from an Evaluator" in run("export", "counts", exit=1).stderr


def test_transcripts_of_one_gene_that_share_an_id_are_told_apart():
    rows = pl.DataFrame({"gene_number": [0, 0, 1, 0, 0], "transcript": ["t", "u", "t", "t", "t"], "start": range(5)})
    rows = rows.with_columns(prediction=pl.lit("a"), side=pl.lit("predicted"), sequence=pl.lit("chr1"))
    kept = choosing.chosen(rows, BenchmarkScope.CDS, choosing.Criteria(["predicted"]), judge=False)
    assert kept["copy"].to_list() == [0, 0, 0, 1, 2]


def test_a_suffix_of_another_format_needs_the_format_to_be_named():
    run("eval", REFERENCE, PREDICTIONS[0], "--no-plots", "-o", "out")
    assert "cannot write .csv; the formats are tsv," in run("export", "out", "-o", "genes.CSV", exit=2).stderr
    assert not Path("genes.CSV").exists()
    run("export", "out", "-o", "genes.CSV", "--format", "tsv")
    assert Path("genes.CSV").read_text().startswith("prediction\tside\t")
