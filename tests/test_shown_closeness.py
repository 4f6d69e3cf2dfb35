"""How wrong a gene is, where people read it: the levels, the outcomes, the ends of transcripts and isoforms."""

import json
from itertools import accumulate

import pytest
from helpers import ROOT, Transcript, gtf_rows, run, transcripts, write
from outcome_run import COUNTS, LEVELS, outcome_files
from reading import Page, labelled_line, saved_charts, text_table
from worked_run import OUTCOME_WORDS, percent

from genebench import UsageError, evaluate

AS_WRITTEN = ["--stop-codons", "as-written", "--no-plots"]
INTRON_ROWS = {"intron", "donor", "acceptor", "intron chain"}


def printed(*arguments):
    return run("eval", *arguments, *AS_WRITTEN, "-o", "out").stdout


def reported():
    """The page of the run that was printed last, and its charts."""
    with saved_charts() as charts:
        run("report", "out")
    return Page("out"), charts


def test_the_protein_levels_of_one_prediction():
    table = text_table(printed(*outcome_files()[:2]), "recall")
    for level, (of_reference, of_predicted) in LEVELS.items():
        recall, precision = (matched / n for matched, n in (of_reference, of_predicted))
        assert table[level] == {
            "recall": percent(recall),
            "precision": percent(precision),
            "F1": percent(2 * recall * precision / (recall + precision)),
            "matched/reference": "{:,}/{:,}".format(*of_reference),
            "matched/predicted": "{:,}/{:,}".format(*of_predicted),
        }, level


def test_the_protein_levels_side_by_side_and_on_the_page(every_outcome):
    in_terminal, on_page = text_table(every_outcome.terminal, "finder"), every_outcome.page.table("Accuracy")
    for level, sides in LEVELS.items():
        rates = [percent(matched / n) for matched, n in sides]
        assert in_terminal[level]["finder"].split()[:2] == rates, level
        assert [on_page[level]["finder", rate].text for rate in ("recall", "precision")] == rates, level


@pytest.mark.parametrize(("side", "label"), [("reference", "Ref. genes"), ("predicted", "Pred. genes")])
def test_one_prediction_lists_the_right_genes_and_then_the_commonest_errors(side, label):
    words = sorted(COUNTS[side], key=lambda word: (word != "right", -COUNTS[side][word]))
    expected = ", ".join(f"{COUNTS[side][word]} {word}" for word in words)
    assert labelled_line(printed(*outcome_files()[:2]), label) == expected


@pytest.mark.parametrize(("column", "side"), list(enumerate(COUNTS)))
def test_a_word_has_one_count_in_the_terminal_and_on_the_page(column, side, every_outcome):
    in_terminal, on_page = text_table(every_outcome.terminal, "finder"), every_outcome.page.table("Outcomes of genes")
    assert in_terminal["genes"]["finder"].split() == ["ref.", "pred."]
    assert {word: int(in_terminal[word]["finder"].split()[column]) for word in COUNTS[side]} == COUNTS[side]
    assert {word: int(on_page[word]["finder", side].text) for word in COUNTS[side]} == COUNTS[side]


def test_narrow_columns_count_reference_genes_and_invented_ones():
    reference, finder, same = outcome_files()
    table = text_table(printed(reference, f"a={same}", finder, f"b={same}", f"c={same}"), "finder")
    expected = COUNTS["reference"] | {"genes predicted": 61, "invented": COUNTS["predicted"]["invented"]}
    assert {word: int(table[word]["finder"]) for word in expected} == expected


@pytest.mark.parametrize("n", [1, 3, 10])
def test_every_outcome_fits_on_one_screen(n):
    reference, finder, _ = outcome_files()
    lines = printed(reference, *(f"p{i}={finder}" for i in range(n))).splitlines()
    assert len(lines) <= (36 if n == 1 else 50)
    assert max(map(len, lines)) <= 80


def test_the_findings_count_outcomes(every_outcome):
    assert {
        "finder gets 48 reference genes wrong. "
        "Among them, the commonest error is “wrong frame” (11), then “both ends wrong” (9). "
        "There is also “wrong 5' end” (8) and “wrong 3' end” (7). "
        "In 5 of the wrong ones, at least 95% of the protein is right. It invents 3 genes, all between genes.",
        "same gets every reference gene right.",
    } <= set(every_outcome.page.findings)


@pytest.mark.parametrize("side", COUNTS)
def test_the_chart_stacks_the_errors(side, every_outcome):
    chart, title = every_outcome.charts["Outcomes"], f"{side.capitalize()} genes that are wrong"
    errors = {word: COUNTS[side][word] for word in OUTCOME_WORDS.values() if word in COUNTS[side] and word != "right"}
    starts = dict(zip(errors, accumulate(errors.values(), initial=0), strict=False))
    assert chart.stacks(title) == {"finder": {word: (starts[word], n, str(n)) for word, n in errors.items()}}
    # Both panels have the scale of the longest bar, which is that of the 51 wrong predicted genes.
    assert chart.panel(title).get_xlim() == (0, 51)


@pytest.mark.parametrize("level", LEVELS)
def test_a_gate_on_a_protein_level(level):
    (matched, n), _ = LEVELS[level]
    arguments = ["eval", *outcome_files()[:2], *AS_WRITTEN, "--fail-under"]
    key = f"{level.replace(' ', '_')}.recall"
    run(*arguments, f"{key}={matched / n - 0.001}")
    assert key in run(*arguments, f"{key}={matched / n + 0.001}", exit=3).stderr


# Of the three with the right intron, the starts are 10, 40 and 150 bases off, and the ends 7, 300 and 120.
WITH_UTRS = """
    g1.t + 201-500 601-1000
    g2.t - 2001-2400 2501-2900
    g3.t + 4001-4400 4501-4900
    g4.t + 6001-6400 6501-6900
"""
ASSEMBLED = """
    a1.t + 211-500 601-1007
    a2.t - 2301-2400 2501-2940
    a3.t + 4151-4400 4501-5020
    a4.t + 6001-6403 6501-7500
"""


def exon_files():
    sides = {"reference": WITH_UTRS, "assembly": ASSEMBLED}
    return [write(name, "".join(gtf_rows(transcripts(text))).replace("CDS", "exon")) for name, text in sides.items()]


def test_the_ends_of_one_assembly():
    text = printed(*exon_files())
    matched = {level: row["matched/reference"] for level, row in text_table(text, "recall").items()}
    assert [matched[level] for level in ("transcript start", "transcript end", "gene")] == ["3/4", "1/4", "3/4"]
    assert not {"start", "stop", *LEVELS} & set(matched)
    assert labelled_line(text, "Ends") == (
        "median error in bases: 40 at the start, 120 at the end, over the 3 transcripts with the right introns"
    )


def test_the_ends_side_by_side_on_the_page_and_in_scalars():
    reference, assembly = exon_files()
    table = text_table(printed(reference, assembly, f"same={reference}"), "assembly")
    assert [table[level]["assembly"].split()[0] for level in ("transcript start", "transcript end")] == ["75.0", "25.0"]
    assert [table[row] for row in ("transcripts", "at the start", "at the end")] == [
        {"assembly": "3", "same": "4"},
        {"assembly": "40.0", "same": "0.0"},
        {"assembly": "120.0", "same": "0.0"},
    ]

    page, charts = reported()
    expected = {
        "transcript start": "75.0",
        "transcript end": "25.0",
        "transcripts with the right introns": "3",
        "their start: median bases off": "40",
        "their end: median bases off": "120",
    }
    assert {row: page.table("Accuracy")[row]["assembly", "recall"].text for row in expected} == expected
    assert charts["Accuracy"].points("Transcript end")["assembly"][0] == pytest.approx(25)

    scalars = evaluate(reference, assembly).scalars()
    assert [scalars[f"end_distances/median_{end}_prime"] for end in (5, 3)] == [40, 120]
    assert not any(key.startswith(("frame/", "protein_")) for key in scalars)
    ranking = run("summarize", "out", "--no-plots", "--metric", "end_distances/median_3_prime").stdout
    assert next(iter(text_table(ranking, "mean rank"))) == "same"


@pytest.mark.parametrize(
    ("options", "recorded", "n_right", "in_the_key"),
    [
        ([], "any", 3, "In the rows of exons, starts and ends, a transcript's ends may be 100 bases off."),
        (["--end-tolerance", "150"], 150, 2, "two ends may be 150 bases off."),
        (["--end-tolerance", "149"], 149, 1, "two ends may be 149 bases off."),
        (["--end-tolerance", "0"], 0, 0, "Precision: of the prediction."),
    ],
)
def test_the_tolerance_is_applied_recorded_and_told(options, recorded, n_right, in_the_key):
    text = printed(*exon_files(), *options)
    assert text_table(text, "recall")["gene"]["matched/reference"] == f"{n_right}/4"
    assert labelled_line(text, "Key").endswith(in_the_key)
    assert json.loads(run("eval", *exon_files(), *options, "--json").stdout)["settings"]["end_tolerance"] == recorded


@pytest.mark.parametrize("value", ["-1", "1.5", "1e3", "", "all", "3bp", "1,00", "9" * 30])
def test_a_bad_tolerance_is_refused(value):
    done = run("eval", *exon_files(), f"--end-tolerance={value}", exit=2)
    assert "--end-tolerance takes a number of bases" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("value", [-1, 1.5, True, "none"])
def test_the_library_refuses_a_bad_tolerance(value):
    with pytest.raises(UsageError, match="takes a number of bases"):
        evaluate(*exon_files(), end_tolerance=value)


def test_label_files_take_no_tolerance():
    labels = ROOT / "tests/released/refseq.npz"
    assert "tolerance" in run("eval", labels, f"p={labels}", "--end-tolerance", "3", exit=2).stderr


@pytest.mark.parametrize("scope", [["--scope", "transcript_exon"], []], ids=["given", "chosen from the files"])
@pytest.mark.parametrize("level", ["frame", "protein_80"])
def test_a_gate_on_a_protein_level_needs_codons(level, scope, tmp_path):
    done = run("eval", *exon_files(), *scope, "--fail-under", f"{level}.f1=0.5", "-o", "out", exit=2)
    assert f"the level {level} needs scope cds" in " ".join(done.stderr.split())
    assert not (tmp_path / "out/results.json").exists()


def bacterium(name, n_with_a_gap):
    chains = [[(1, 90), (92, 301)]] * n_with_a_gap + [[(1, 300)]] * (100 - n_with_a_gap)
    return write(
        name, [Transcript(f"t{i}", [(1000 * i + a, 1000 * i + b) for a, b in own]) for i, own in enumerate(chains)]
    )


@pytest.mark.parametrize(
    ("in_reference", "in_prediction", "shown"), [(0, 0, False), (1, 0, False), (2, 0, True), (0, 2, True)]
)
def test_intron_rows_need_more_than_a_stray_gap(in_reference, in_prediction, shown):
    reference, prediction = bacterium("r", in_reference), bacterium("p", in_prediction)
    expected = INTRON_ROWS if shown else set()
    assert INTRON_ROWS & set(text_table(printed(reference, prediction), "recall")) == expected
    assert INTRON_ROWS & set(text_table(printed(reference, bacterium("plain", 0), prediction), "plain")) == expected
    assert (
        evaluate(reference, prediction).to_dict()["predictions"]["p"]["accuracy"]["intron"]["n_reference"]
        == in_reference
    )


def test_the_page_of_a_bacterium_has_no_intron_rows():
    printed(bacterium("r", 1), bacterium("p", 0), "--metrics", "accuracy")
    page, charts = reported()
    assert "exon" in page.table("Accuracy")
    assert not INTRON_ROWS & set(page.table("Accuracy"))
    assert not INTRON_ROWS & {text.get_text().lower() for text in charts["Accuracy"].figure.texts}


def two_releases():
    """The new one drops an isoform that skips an exon, and gains one that starts later and one that stops sooner."""
    both = "g.t1 + 101-190 301-390 501-620\n"
    old = both + "g.skips + 101-190 501-620"
    new = both + "g.late + 131-190 301-390 501-620 \n g.short + 101-190 301-390"
    return write("old", transcripts(old)), write("new", transcripts(new))


def test_the_terminal_tells_of_isoforms_that_differ():
    old, new = two_releases()
    text = printed(old, new)
    assert labelled_line(text, "Ref. genes") == "1 right"
    assert labelled_line(text, "Isoforms") == "1 reference and 2 predicted transcripts have no match"
    assert "Isoforms" not in printed(old, f"again={old}")


def test_the_findings_tell_of_isoforms_that_differ():
    printed(*two_releases(), "--metrics", "accuracy")
    page, _ = reported()
    assert page.findings == [
        "new gets every reference gene right. "
        "There is no match for 1 reference transcript: 1 “shares splice site”. "
        "There is no match for 2 predicted transcripts: 1 “same introns”, 1 “fragment”."
    ]
