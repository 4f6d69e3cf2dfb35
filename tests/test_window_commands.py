"""Windows on the command line, and their numbers where people read them."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLE, PREDICTIONS, REFERENCE, read_tsv, run, shell, write
from reading import Page, labelled_line, saved_charts, text_table

from genebench import evaluate, read_annotation
from genebench.benchmark.arrays import tiling

CORPUS = os.environ.get("GENEBENCH_CORPUS")
GENOME = EXAMPLE / "genome.fa.gz"
LABELS = ["--labels", "background=0,cds=2,intron=3"]
# Two windows, of which the first cuts a gene. The model gets one of the other two right, and invents a short one.
TRUTH = {"c:1-20+": "22233222000222222000", "c:21-40+": "02223333222000000000"}
MODEL = {"c:1-20+": "22233222000222222000", "c:21-40+": "02222233222000022000"}


def save(name, windows):
    np.savez(name, **{key: np.array(list(map(int, text))) for key, text in windows.items()})
    return name


def document_of(*arguments):
    return json.loads(run("eval", *arguments, "--json").stdout)


def gene_counts(document, name="model"):
    genes = document["predictions"][name]["accuracy"]["gene"]
    return genes["matched_reference"], genes["n_reference"], genes["n_predicted"]


@pytest.fixture
def pair():
    return save("gt.npz", TRUTH), save("model.npz", MODEL), *LABELS


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The example's reference and its first prediction as windows, and what the latter converts to."""
    folder = tmp_path_factory.mktemp("windows")
    for source, name in ((REFERENCE, "gt.npz"), (PREDICTIONS[0], "model.npz")):
        run("labels", source, "--genome", GENOME, "--window", 50_000, "--phases", "-o", folder / name)
    run("convert", folder / "model.npz", "-o", folder / "calls.gtf")
    return folder / "gt.npz", folder / "model.npz", folder / "calls.gtf"


@pytest.mark.parametrize(
    "options", [[], ["--genome", GENOME], ["--region", "chr16:1-150000"], ["--scope", "transcript_exon"]]
)
@pytest.mark.parametrize("reference_is_windows", [False, True])
def test_a_label_file_scores_as_the_gtf_that_it_converts_to(example, reference_is_windows, options):
    truth, model, calls = example
    entries = document_of(truth if reference_is_windows else REFERENCE, model, calls, *options)["predictions"]
    for part in ("accuracy", "outcomes", "pairing", "structural_coherence"):
        assert entries["model"][part] == entries["calls"][part]
    assert entries["model"]["accuracy"]["exon"]["matched_reference"] > 0
    assert ("confusion" in entries["model"], "confusion" in entries["calls"]) == (reference_is_windows, False)
    assert ("sequence_checks" in entries["model"]["input"]) == ("--genome" in options)


def test_a_reference_of_windows_sets_aside_the_genes_of_a_gtf_that_it_cuts_or_does_not_cover(pair):
    rows = [
        f"c|x|CDS|{a}|{b}|.|{s}|0|ID={a}{s}\n" for a, b, s in [(2, 8, "+"), (12, 17, "+"), (12, 17, "-"), (38, 49, "+")]
    ]
    document = document_of(pair[0], write("model.gtf", rows), *LABELS)
    assert (document["reference"]["n_cut"], gene_counts(document)) == (1, (1, 2, 1))


def test_the_options_for_windows(pair):
    assert gene_counts(document_of(*pair)) == (1, 2, 3)
    assert gene_counts(document_of(*pair, "--min-length", 3)) == (1, 2, 2)
    assert gene_counts(document_of(*pair, "--region", "c:1-20")) == (1, 1, 1)
    assert "accuracy" not in document_of(*pair, "--no-windows")["predictions"]["model"]
    assert "gene.f1" in run("eval", *pair, "--json", "--fail-under", "gene.f1=0.5", exit=3).stderr
    assert "intron label" in run("eval", *pair, "--infer-introns", exit=2).stderr
    assert "--min-length does not apply" in run("eval", *pair, "--no-windows", "--min-length", 3, exit=2).stderr


def test_windows_without_places_have_to_be_declared():
    truth, model = (
        save(name, dict(zip("ab", side.values(), strict=True)))
        for name, side in (("gt.npz", TRUTH), ("model.npz", MODEL))
    )
    assert re.search("'a'.*--windows.*--no-windows", run("eval", truth, model, *LABELS, exit=1).stderr)
    assert gene_counts(document_of(truth, model, *LABELS, "--windows")) == (1, 2, 3)
    assert "cannot be mixed in one run" in run("eval", REFERENCE, PREDICTIONS[0], model, exit=2).stderr


def test_a_model_with_other_windows_has_no_confusion(pair):
    entry = document_of(pair[0], save("model.npz", {"c:+": "".join(MODEL.values())}), *LABELS)["predictions"]["model"]
    assert (entry["accuracy"]["gene"]["f1"], "confusion" in entry) == (0.4, False)
    assert "other_windows" in [note["code"] for note in entry["notes"]]


def test_a_pipe_beside_a_file_of_places_is_an_annotation_unless_they_are_no_windows(pair):
    run("convert", pair[0], *LABELS, "-o", "gt.gff3")
    options = " ".join([*LABELS, "--json"])
    done = shell(f"cat gt.gff3 | genebench eval - model.npz {options}")
    assert gene_counts(json.loads(done.stdout)) == (2, 3, 4)
    done = shell(f"cat model.npz | genebench eval gt.npz - --no-windows {options}")
    assert json.loads(done.stdout)["reference"]["n_arrays"] == 2


def test_convert_decodes_windows(pair):
    done = run("convert", pair[1], *LABELS, "--min-length", 3, "-o", "model.gff3")
    assert "dropped 1 of 4 transcripts" in done.stderr
    rows = [line.split("\t") for line in Path("model.gff3").read_text().splitlines()[1:]]
    assert [f"{row[3]}-{row[4]}" for row in rows if row[2] == "CDS"] == ["1-3", "6-8", "12-17", "22-26", "29-31"]


def test_the_terminal_shows_confusion_and_cut_genes(pair):
    # The matrix is [[14, 2, 0], [0, 18, 0], [0, 2, 4]].
    alone = run("eval", *pair, "--no-plots").stdout
    assert labelled_line(alone, "Positions") == "MCC 0.844, genic F1 88.0%, subgenic F1 88.0%"
    assert labelled_line(alone, "Cut").startswith("1 of 3 reference genes reach an edge")
    run("convert", pair[1], *LABELS, "-o", "calls.gtf")
    table = text_table(run("eval", *pair, "calls.gtf", "--no-plots").stdout, "calls")
    assert (table["MCC"]["model"], table["genic F1"]["model"]) == ("0.844", "88.0")
    assert not re.search(r"\d", table["MCC"]["calls"])
    assert "phase F1" not in table


def test_the_confusion_chart_has_a_row_for_each_reference_value(pair):
    with saved_charts() as charts:
        run("eval", *pair, "perfect=gt.npz")
    axes = charts["Confusion"].panel("model\nMCC 0.844")
    rows, columns = ([label.get_text() for label in side] for side in (axes.get_yticklabels(), axes.get_xticklabels()))
    assert rows == columns == ["background (0)", "CDS (2)", "intron (3)"]
    cells = {text.get_position()[::-1]: text.get_text() for text in axes.texts}
    expected = [["87.5", "12.5", "0.0"], ["0.0", "100.0", "0.0"], ["0.0", "33.3", "66.7"]]
    assert [[cells[row, column] for column in range(3)] for row in range(3)] == expected
    assert np.allclose(axes.images[0].get_array(), np.array(expected, dtype=float) / 100, atol=0.001)
    assert np.array_equal(charts["Confusion"].panel("perfect\nMCC 1.000").images[0].get_array(), np.eye(3))


def test_report_show_and_summarize_read_a_folder_of_windows(pair):
    for folder in ("one", "two"):
        run("eval", *pair, "-o", folder, "--no-plots")
    with saved_charts() as charts:
        run("report", "one")
    assert "Confusion" in charts
    assert "1 of 3 reference genes reach an edge" in Page("one").root.text
    assert "c:22-31+" in run("show", "one", "c:22-31+").stdout
    run("summarize", "one", "two", "-o", "summary")
    assert any("confusion/mcc" in path.read_text() for path in Path("summary").glob("*.tsv"))
    assert len(read_tsv("one/pairs.tsv")) == 3


GENES = "c|x|CDS|3|8|.|+|0|ID=a\nc|x|CDS|2|4|.|-|0|ID=b\nc|x|CDS|7|9|.|-|0|ID=b\n"


def windows_in(path):
    with np.load(path) as arrays:
        return {key: "".join(map(str, arrays[key])) for key in arrays if not key.startswith("__")}


def test_windows_are_laid_from_each_strands_5_prime_end():
    source, genome = write("a.gff", GENES), write("genome.fa", ">c\nTTTATTCATGGA\n>empty\nACG\n")
    done = run(
        "labels", source, "--window", 7, "--phases", "--genome", genome, "--stop-codons", "as-written", "-o", "a.npz"
    )
    assert "6 windows" in done.stdout
    assert windows_in("a.npz") == {
        "c:1-7+": "0025625",
        "c:8-12+": "60000",
        "c:6-12-": "0002563",
        "c:1-5-": "32560",
        "empty:1-3+": "000",
        "empty:1-3-": "000",
    }
    with np.load("a.npz") as arrays:
        assert arrays["__bases__/c:6-12-"].tobytes() == b"TCCATGA"
    assert "without --genome" in run("labels", source, "--window", 7, "-o", "a.npz").stderr
    assert windows_in("a.npz") == {"c:1-7+": "0022222", "c:8-10+": "200", "c:4-10-": "0222332", "c:1-3-": "220"}
    assert document_of("a.npz", "a.npz")["reference"]["n_cut"] == 0
    assert "give --window too" in run("labels", source, "--phases", "-o", "a.npz", exit=2).stderr


def test_windows_are_the_same_however_many_are_painted_at_once(monkeypatch):
    source, genome = write("a.gff", GENES), write("genome.fa", ">c\nTTTATTCATGGAC\n")
    run("labels", source, "--window", 3, "--phases", "--genome", genome, "-o", "whole.npz")
    monkeypatch.setattr(tiling, "_POSITIONS_AT_ONCE", 7)
    run("labels", source, "--window", 3, "--phases", "--genome", genome, "-o", "batched.npz")
    assert Path("batched.npz").read_bytes() == Path("whole.npz").read_bytes()


def test_a_window_in_the_file_is_that_of_the_annotation(example):
    run("labels", REFERENCE, "--window", 50_000, "--phases", "-o", "a.npz")
    annotation = read_annotation(REFERENCE)
    with np.load("a.npz") as arrays:
        keys = [key for key in arrays if not key.startswith("__")]
        assert all(np.array_equal(arrays[key], annotation.labels(key, phases=True)) for key in keys)


def test_the_ceiling_is_the_recall_of_a_perfect_model():
    source = write("a.gff", GENES + "c|x|CDS|6|14|.|+|0|ID=overlapping\nc|x|CDS|21|29|.|+|0|ID=apart\n")
    assert (
        "2 of its 4 genes right: a gene recall of 50.0%" in run("labels", source, "--window", 7, "-o", "a.npz").stderr
    )
    assert evaluate(source, "a.npz").scalars()["gene/recall"] == 0.5
    assert "recall" not in run("labels", write("a.gff", GENES), "--window", 7, "-o", "a.npz").stderr


@pytest.mark.skipif(not CORPUS, reason="GENEBENCH_CORPUS names no folder of cases")
@pytest.mark.parametrize(
    ("name", "ceiling"), [("fly_2R/reference.gtf.gz", "95.9%"), ("ecoli/reference.gff3.gz", "73.6%")]
)
def test_the_ceilings_of_real_genomes(name, ceiling):
    source = Path(CORPUS, "pairs", name)
    assert f"a gene recall of {ceiling}" in run("labels", source, "--window", 21384, "-o", "a.npz").stderr
    assert f"{evaluate(source, 'a.npz').scalars()['gene/recall']:.1%}" == ceiling


def test_convert_refuses_single_transcripts():
    run("labels", REFERENCE, "-o", "a.npz")
    assert "keys are places" in run("convert", "a.npz", "-o", "a.gff3", exit=2).stderr


@pytest.mark.parametrize("key", ["c:1-10+", "c:1-20+"])
def test_a_reference_file_with_genes_past_a_place_is_refused(key):
    truth, model = save("gt.npz", {"c:1-10+": TRUTH["c:1-20+"]}), save("model.npz", {key: MODEL["c:1-20+"]})
    assert "no padding" in run("eval", truth, model, *LABELS, exit=1).stderr


def test_an_unknown_sequence_is_warned_of_once(caplog):
    annotation = read_annotation(write("a.gff", GENES))
    for name in ("NC_1", "NC_2", "c"):
        annotation.labels((name, 0, 9, "+"))
    (warning,) = [message for message in caplog.messages if "all background" in message]
    assert re.search("NC_1.*It has: c", warning)


@pytest.mark.parametrize(
    ("key", "calls", "n_predicted"),
    [("c:1-10+", "0222000222", 2), ("c:1-12+", "022200022233", 1), ("c:1-14+", "02220002223330", 1)],
)
def test_only_the_references_edges_excuse_an_invented_gene(key, calls, n_predicted):
    truth, model = save("gt.npz", {"c:1-12+": "022200000000"}), save("model.npz", {key: calls})
    assert gene_counts(document_of(truth, model, *LABELS)) == (1, 1, n_predicted)


def test_labels_without_a_cds_choose_the_scope_with_a_note():
    source = write("a.gff", GENES)
    run("labels", source, "--window", 7, "--mode", "EXON_INTRON", "-o", "a.npz")
    assert "scope_chosen" in [note.code for note in evaluate(source, "a.npz").notes]
    assert "scope_chosen" not in [note.code for note in evaluate(source, "a.npz", scope="transcript_exon").notes]


def test_a_models_own_file_is_told_what_it_lacks(pair):
    usual = "background=0,five_prime_utr=1,cds=2,intron=3,three_prime_utr=4"
    assert usual in run("eval", *pair[:2], exit=2).stderr
    np.savez("logits.npz", **{key: np.zeros((20, 5)) for key in TRUTH})
    assert "save their argmax" in run("eval", pair[0], "logits.npz", *LABELS, exit=1).stderr
