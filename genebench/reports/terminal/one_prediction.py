"""The summary of a single prediction: the table with its counts, and the rest in words."""

from collections.abc import Iterator

from genebench.benchmark.metrics.phase_drift import PhaseDrift
from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import LevelScores, PredictionResult, Results
from genebench.benchmark.settings import input_kind
from genebench.options import Outcome
from genebench.reports.terminal.layout import NO_BREAK_SPACE, Heading, Row, table, wrapped
from genebench.reports.terminal.levels import CORNER, fitted, key_lines, rates
from genebench.reports.wording import (
    FAULT_WORDS,
    MATCH_CLASS_WORDS,
    N_COMMON_ERRORS,
    OUTCOME_WORDS,
    common_errors,
    confusion_scores,
    coverage,
    drift_shares,
    level_rows,
    number,
    percent,
    unit_of,
)

_TRANSCRIPTS_PER_GENE_WORTH_TELLING = 1.1
# From here on, two counts with separators no longer fit in a row of the table.
_HUGE_COUNT = 10**7
_HUGE_COUNT_WIDTH = 8


def one_prediction_lines(document: Results, entry: PredictionResult) -> Iterator[str]:
    kind = input_kind(document["settings"])
    if levels := level_rows(document, entry):
        yield from _level_table(levels, CORNER[kind])
        yield from key_lines(document)
    if ends := entry.get("end_distances"):
        yield from _end_lines(ends["n"], ends["median_5_prime"], ends["median_3_prime"])
    if outcomes := entry.get("outcomes"):
        yield from wrapped("Ref. genes", _in_words(outcomes["reference"]))
        yield from wrapped("Pred. genes", _in_words(outcomes["predicted"]))
        yield from _isoform_lines(entry)
    for title, described in (("Ref. CDS", document["reference"]), ("Pred. CDS", entry["input"])):
        if checks := described.get("sequence_checks"):
            keys = [key for key in FAULT_WORDS if checks[key] or key == "n_complete"]
            yield from wrapped(title, ", ".join(f"{checks[key]:,} {FAULT_WORDS[key]}" for key in keys))
    if confusion := entry.get("confusion"):
        yield from wrapped("Positions", ", ".join(confusion_scores(confusion)))

    yield Heading(f"Over pairs, one per {unit_of(document)}: {coverage(document, entry)}")
    if drift := entry.get("phase_drift"):
        yield from _drift_lines(drift)
    if depth := entry.get("diagnostic_depth"):
        emd = depth["length_emd"]
        mean, sem, median = number(emd["mean"]), number(emd["sem"]), number(emd["median"])
        yield from wrapped(
            "Length EMD", f"exon lengths are off by {mean} \xb1 {sem} bases (mean, SEM); median {median}"
        )
    # Label arrays have no outcomes, so the classes of their pairs say what goes wrong.
    if kind == "arrays" and "structural_coherence" in entry:
        errors = [f"{count:,} {MATCH_CLASS_WORDS[name]}" for name, count in common_errors(entry)[:N_COMMON_ERRORS]]
        yield from wrapped("Errors", ", ".join(errors) or "none")


def _level_table(levels: dict[str, LevelScores], corner: str) -> Iterator[str]:
    largest = max(max(row["n_reference"], row["n_predicted"]) for row in levels.values())

    def count(n: int) -> str:
        return f"{n:,}" if largest < _HUGE_COUNT else fitted(n, _HUGE_COUNT_WIDTH)

    rows: list[Row] = []
    for level, row in levels.items():
        of_reference = f"{count(row['matched_reference'])}/{count(row['n_reference'])}"
        of_predicted = f"{count(row['matched_predicted'])}/{count(row['n_predicted'])}"
        rows.append([level, *rates(row), of_reference, of_predicted])
    return table([corner, "recall", "precision", "F1", "matched/reference", "matched/predicted"], rows)


def _end_lines(n: int, at_start: float | None, at_end: float | None) -> Iterator[str]:
    if n:
        yield from wrapped(
            "Ends",
            f"median error in bases: {number(at_start, 0)} at the start, {number(at_end, 0)} at the end, "
            f"over the {counted(n, 'transcript')} with the right introns",
        )


def _in_words(outcomes: dict[Outcome, int]) -> str:
    """The right genes, and then the errors that occur, most common first."""
    errors = [outcome for outcome, n in outcomes.items() if n and outcome != "right"]
    listed: list[Outcome] = ["right", *sorted(errors, key=lambda outcome: -outcomes[outcome])]
    items = [f"{outcomes[outcome]:,} {OUTCOME_WORDS[outcome]}" for outcome in listed]
    return ", ".join(item.replace(" ", NO_BREAK_SPACE) for item in items)


def _isoform_lines(entry: PredictionResult) -> Iterator[str]:
    """One match makes a gene right, so the outcomes alone would hide its other isoforms."""
    transcripts, genes = entry["accuracy"]["transcript"], entry["accuracy"]["gene"]
    n_ref = transcripts["n_reference"] - transcripts["matched_reference"]
    n_pred = transcripts["n_predicted"] - transcripts["matched_predicted"]
    n_wrong_genes = (
        genes["n_reference"] - genes["matched_reference"] + genes["n_predicted"] - genes["matched_predicted"]
    )
    if n_ref + n_pred > _TRANSCRIPTS_PER_GENE_WORTH_TELLING * n_wrong_genes:
        yield from wrapped("Isoforms", f"{n_ref:,} reference and {n_pred:,} predicted transcripts have no match")


def _drift_lines(drift: PhaseDrift) -> Iterator[str]:
    in_step, ahead, behind = (percent(part, 2) for part in drift_shares(drift))
    yield from wrapped("Drift", f"shared coding bases: {in_step} in step, {ahead} 1 ahead, {behind} 1 behind")
    yield from wrapped("", f"{drift['n_with_drift']:,} of {drift['n_scored']:,} pairs drift")
    yield from wrapped(
        "  skipped",
        f"{drift['n_skipped_no_overlap']:,} with an empty side, {drift['n_skipped_short']:,} short, "
        f"{drift['n_skipped_non_divisible']:,} with a partial codon",
    )
