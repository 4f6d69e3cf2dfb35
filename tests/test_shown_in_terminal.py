"""Each number that `eval` prints stands in the right row, under the right heading."""

import pytest
from helpers import run, write
from reading import labelled_line, text_table
from worked_run import ACCURACY, DRIFT, DRIFT_PAIRS, EMD, NAMES, OUTCOME_WORDS, OUTCOMES, PAIRING, percent, worked_files

# The lines under the table of one prediction, by their labels.
LINES = {
    "snap": {
        "Ref. genes": "2 right, 1 overlooked, 1 wrong frame, 1 wrong splicing",
        "Pred. genes": "2 right, 2 invented, 1 wrong frame, 1 wrong splicing",
        "Over pairs, one per gene:": "paired 4 of 5 reference genes",
        "Drift": "shared coding bases: 50.08% in step, 4.55% 1 ahead, 45.37% 1 behind 2 of 4 pairs drift",
        "skipped": "3 with an empty side, 0 short, 0 with a partial codon",
        "Length EMD": "exon lengths are off by 0.8 ± 0.5 bases (mean, SEM); median 0.5",
    },
    "glimmer": {
        "Ref. genes": "1 right, 2 wrong splicing, 1 wrong frame, 1 split",
        "Pred. genes": "1 right, 2 split, 2 wrong splicing, 1 invented, 1 wrong frame",
        "Over pairs, one per gene:": "paired 5 of 5 reference genes",
        "Drift": "shared coding bases: 58.06% in step, 19.35% 1 ahead, 22.58% 1 behind 3 of 5 pairs drift",
        "skipped": "2 with an empty side, 0 short, 0 with a partial codon",
        "Length EMD": "exon lengths are off by 57.8 ± 28.1 bases (mean, SEM); median 35.0",
    },
}


def printed(*predictions):
    reference, *_ = worked_files()
    return run("eval", reference, *predictions, "--no-plots").stdout


def rows_of_counts(name):
    """The rows that the side-by-side table has in both its forms."""
    return {
        "genes paired": str(PAIRING[name]["n_paired"]),
        "pairs with drift": str(DRIFT_PAIRS[name]["with drift"]),
        "pairs skipped": str(DRIFT_PAIRS[name]["skipped"]),
        "length EMD, mean": f"{EMD[name]['mean']:.1f}",
        "± SEM": f"{EMD[name]['sem']:.1f}",
        "median": f"{EMD[name]['median']:.1f}",
    }


@pytest.mark.parametrize("name", NAMES)
def test_the_table_of_one_prediction(name):
    table = text_table(printed(name), "recall")
    for level, row in ACCURACY.items():
        counts = row[name]
        assert table[level.replace("_", " ")] == {
            "recall": percent(counts.rates["recall"]),
            "precision": percent(counts.rates["precision"]),
            "F1": percent(counts.rates["f1"]),
            "matched/reference": f"{counts.matched}/{counts.n_reference}",
            "matched/predicted": f"{counts.matched}/{counts.n_predicted}",
        }, level


@pytest.mark.parametrize("name", NAMES)
def test_the_lines_of_one_prediction(name):
    text = printed(name)
    assert {label: labelled_line(text, label) for label in LINES[name]} == LINES[name]
    assert "5 genes, 6 transcripts" in labelled_line(text, "Reference")


@pytest.mark.parametrize("name", NAMES)
def test_two_predictions_side_by_side(name, worked):
    column = {label: cells[name] for label, cells in text_table(worked.terminal, name).items()}
    headings = column["level (%)"].split()
    for level, row in ACCURACY.items():
        rates = row[name].rates
        shown = dict(zip(headings, column[level.replace("_", " ")].split(), strict=True))
        assert shown == {
            "rec.": percent(rates["recall"]),
            "prec.": percent(rates["precision"]),
            "F1": percent(rates["f1"]),
        }, level
    assert column["drift 0, 1, 2 (%)"].split() == [percent(share, 2) for share in DRIFT[name]]
    for outcome in ("right", "overlooked", "invented", "wrong_frame", "split", "wrong_splicing"):
        assert column[OUTCOME_WORDS[outcome]].split() == [str(own.get(outcome, "-")) for own in OUTCOMES[name].values()]
    assert not {"fused", "wrong 5' end", "wrong 3' end", "both ends wrong"} & set(column), "no gene has these"
    expected = rows_of_counts(name)
    assert {label: column[label] for label in expected} == expected


def test_four_predictions_get_one_number_to_a_cell():
    sources = {"d": "snap", "a": "glimmer", "c": "glimmer", "b": "glimmer"}
    table = text_table(printed(*(f"{heading}={name}" for heading, name in sources.items())), "d")
    for heading, name in sources.items():
        expected = {
            **{f"{level.replace('_', ' ')} F1": percent(row[name].rates["f1"]) for level, row in ACCURACY.items()},
            **{f"gene {rate}": percent(ACCURACY["gene"][name].rates[rate]) for rate in ("recall", "precision")},
            **{f"drift {i} (%)": percent(share, 2) for i, share in enumerate(DRIFT[name])},
            **{
                OUTCOME_WORDS[outcome]: str(OUTCOMES[name]["reference"][outcome])
                for outcome in ("right", "overlooked", "wrong_frame", "split", "wrong_splicing")
            },
            "genes predicted": str(ACCURACY["gene"][name].n_predicted),
            "invented": str(OUTCOMES[name]["predicted"]["invented"]),
            **rows_of_counts(name),
        }
        assert {label: table[label][heading] for label in expected} == expected


def test_long_names_are_numbered_like_their_columns():
    text = printed(*(f"{name}_with_its_default_parameters={name}" for name in NAMES))
    key = labelled_line(text, "Predictions").split()
    names = {number: title.partition("_")[0] for number, title in zip(key[::2], key[1::2], strict=True)}
    paired = text_table(text, "[1]")["genes paired"]
    assert {names[number]: count for number, count in paired.items()} == {"snap": "4", "glimmer": "5"}


def test_a_start_in_another_frame_drifts_in_a_single_gene():
    text = run(
        "eval", write("r", "c|x|CDS|1|90|.|+|0|ID=r\n"), write("p", "c|x|CDS|2|91|.|+|0|ID=p\n"), "--no-plots"
    ).stdout
    assert "(1 gene, 1 transcript; scope cds)" in text
    assert "0.00% in step, 0.00% 1 ahead, 100.00% 1 behind" in text
