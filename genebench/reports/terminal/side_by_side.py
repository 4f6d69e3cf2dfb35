"""The summary of several predictions: a table with a column for each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from genebench.benchmark.metrics.phase_drift import n_skipped
from genebench.benchmark.metrics.structural_coherence import MatchClass
from genebench.benchmark.results import Results
from genebench.benchmark.settings import input_kind
from genebench.options import OUTCOMES, SIDES
from genebench.reports.terminal.layout import NO_BREAK_SPACE, WIDTH, Heading, Row, table, wrapped
from genebench.reports.terminal.levels import CORNER, fitted, key_lines, rates
from genebench.reports.text import printable, shortened_apart
from genebench.reports.wording import (
    MATCH_CLASS_WORDS,
    N_COMMON_ERRORS,
    OUTCOME_WORDS,
    common_errors,
    drift_shares,
    level_rows,
    number,
    paired_counts,
    percent,
    unit_of,
)

_MOST_COLUMNS = 10
_MOST_WITH_ALL_RATES = 3
_ROW_TITLE_WIDTH = 20
_RATE_WIDTH = len("100.00")
_COUNT_WIDTH = len(" 100,000")
_HELIXER_SCORES: tuple[Literal["genic_f1", "subgenic_f1", "phase_f1"], ...] = ("genic_f1", "subgenic_f1", "phase_f1")
_GROUP_KEYS = {
    "phase_drift": "Drift: shared bases in step (0), 1 ahead (1) or 1 behind (2).",
    "diagnostic_depth": "EMD: by how many bases exon lengths are off.",
}


def side_by_side_lines(document: Results) -> Iterator[str]:
    names = list(document["predictions"])
    for first in range(0, len(names), _MOST_COLUMNS):
        yield from _one_table(document, names[first : first + _MOST_COLUMNS], first)
    sample = next(iter(document["predictions"].values()))
    yield from key_lines(document, [words for group, words in _GROUP_KEYS.items() if group in sample])


def _one_table(document: Results, names: list[str], first: int) -> Iterator[str]:
    columns = _Columns(document, names)
    titles = [printable(name) for name in names]
    if any(len(title) > columns.width for title in titles):
        titles = [f"[{first + i + 1}]" for i in range(len(names))]
        name_width = 60 if columns.roomy else 28
        keys = [f"{title} {name}" for title, name in zip(titles, shortened_apart(names, name_width), strict=True)]
        yield from wrapped("Predictions", "  ".join(key.replace(" ", NO_BREAK_SPACE) for key in keys))
    yield from table(["", *titles], list(columns.rows()))


class _Columns:
    """The rows of a table with a column for each prediction. A roomy column holds three rates."""

    def __init__(self, document: Results, names: list[str]) -> None:
        self._document = document
        self._kind = input_kind(document["settings"])
        self._entries = [document["predictions"][name] for name in names]
        self.width = (WIDTH - _ROW_TITLE_WIDTH) // len(names) - 1
        self.roomy = len(names) <= _MOST_WITH_ALL_RATES

    def rows(self) -> Iterator[Row]:
        # All predictions of a run have the same parts, so one can speak for them.
        sample, unit = self._entries[0], unit_of(self._document)
        yield from self._levels()
        if "end_distances" in sample:
            yield from self._end_distances()
        if "outcomes" in sample:
            yield from self._outcomes_of_both_sides() if self.roomy else self._outcomes_of_the_reference()
        if "sequence_checks" in sample["input"]:
            yield from self._sequence_checks()
        if any("confusion" in entry for entry in self._entries):
            yield from self._confusion()
        yield Heading(f"Over pairs, one per {unit}")
        yield self._numbers(f"{unit}s paired", (paired_counts(self._document, entry)[0] for entry in self._entries))
        if "phase_drift" in sample:
            yield from self._drift()
        if "diagnostic_depth" in sample:
            yield from self._length_emd()
        # Label arrays have no outcomes, so the classes of their pairs say what goes wrong.
        if self._kind == "arrays" and "structural_coherence" in sample:
            yield from self._errors()

    def _numbers(self, title: str, values: Iterable[float | None]) -> Row:
        return [title, *(fitted(value, self.width) for value in values)]

    def _levels(self) -> Iterator[Row]:
        tables = [level_rows(self._document, entry) for entry in self._entries]
        if self.roomy and tables[0]:
            yield [CORNER[self._kind], *[_spaced(["rec.", "prec.", "F1"], _RATE_WIDTH)] * len(tables)]
        for level in tables[0]:
            if self.roomy:
                yield [level, *(_spaced(rates(own[level]), _RATE_WIDTH) for own in tables)]
            else:
                yield [f"{level} F1", *(percent(own[level]["f1"], sign="") for own in tables)]
        if self._kind == "annotations" and not self.roomy:
            yield ["gene recall", *(percent(own["gene"]["recall"], sign="") for own in tables)]
            yield ["gene precision", *(percent(own["gene"]["precision"], sign="") for own in tables)]

    def _end_distances(self) -> Iterator[Row]:
        ends = [entry["end_distances"] for entry in self._entries]
        yield Heading("Median error in bases, over the transcripts with the right introns")
        yield self._numbers("  transcripts", (own["n"] for own in ends))
        yield self._numbers("  at the start", (own["median_5_prime"] for own in ends))
        yield self._numbers("  at the end", (own["median_3_prime"] for own in ends))

    def _outcomes_of_both_sides(self) -> Iterator[Row]:
        outcomes = [entry["outcomes"] for entry in self._entries]
        yield ["genes", *[_spaced(["ref.", "pred."], _COUNT_WIDTH)] * len(outcomes)]
        for outcome in OUTCOMES:
            counts = [[own[side].get(outcome) for side in SIDES] for own in outcomes]
            if outcome == "right" or any(map(any, counts)):
                texts = [["-" if n is None else fitted(n, _COUNT_WIDTH - 1) for n in own] for own in counts]
                yield [f"  {OUTCOME_WORDS[outcome]}", *(_spaced(own, _COUNT_WIDTH) for own in texts)]

    def _outcomes_of_the_reference(self) -> Iterator[Row]:
        """A narrow column has room for one side. Of the predicted genes, the invented ones tell most."""
        outcomes = [entry["outcomes"] for entry in self._entries]
        yield Heading("Reference genes")
        for outcome in outcomes[0]["reference"]:
            counts = [own["reference"][outcome] for own in outcomes]
            if outcome == "right" or any(counts):
                yield self._numbers(f"  {OUTCOME_WORDS[outcome]}", counts)
        yield self._numbers("genes predicted", (sum(own["predicted"].values()) for own in outcomes))
        yield self._numbers("  invented", (own["predicted"]["invented"] for own in outcomes))

    def _sequence_checks(self) -> Iterator[Row]:
        inputs = [entry["input"] for entry in self._entries]
        yield self._numbers("complete CDS", (own["sequence_checks"]["n_complete"] for own in inputs))
        faulty = (own["n_transcripts"] - own["sequence_checks"]["n_complete"] for own in inputs)
        yield self._numbers("faulty CDS", faulty)

    def _confusion(self) -> Iterator[Row]:
        """Only the predictions that came as arrays have it."""
        tables = [entry.get("confusion") for entry in self._entries]
        yield Heading("Over all positions")
        yield [
            "MCC",
            *(number(table["mcc"] if table else None, 2 if self.width < _RATE_WIDTH else 3) for table in tables),
        ]
        for key in _HELIXER_SCORES:
            values = [table[key] if table else None for table in tables]
            if any(value is not None for value in values):
                yield [key.replace("_f1", " F1"), *(percent(value, sign="") for value in values)]

    def _drift(self) -> Iterator[Row]:
        drifts = [entry["phase_drift"] for entry in self._entries]
        digits = 2 if self.width >= _RATE_WIDTH else 1
        shares = [[percent(part, digits, sign="") for part in drift_shares(drift)] for drift in drifts]
        if self.roomy:
            yield ["drift 0, 1, 2 (%)", *(_spaced(own, _RATE_WIDTH) for own in shares)]
        else:
            for i, cells in enumerate(zip(*shares, strict=True)):
                yield [f"drift {i} (%)", *cells]
        yield self._numbers("  pairs with drift", (drift["n_with_drift"] for drift in drifts))
        yield self._numbers("  pairs skipped", map(n_skipped, drifts))

    def _length_emd(self) -> Iterator[Row]:
        emds = [entry["diagnostic_depth"]["length_emd"] for entry in self._entries]
        yield self._numbers("length EMD, mean", (emd["mean"] for emd in emds))
        yield self._numbers("  \xb1 SEM", (emd["sem"] for emd in emds))
        yield self._numbers("  median", (emd["median"] for emd in emds))

    def _errors(self) -> Iterator[Row]:
        totals = Counter[MatchClass]()
        for entry in self._entries:
            totals.update(dict(common_errors(entry)))
        for name, _ in totals.most_common(N_COMMON_ERRORS):
            counts = (entry["structural_coherence"]["match_classes"][name] for entry in self._entries)
            yield self._numbers(MATCH_CLASS_WORDS[name], counts)


def _spaced(cells: Sequence[str], width: int) -> str:
    return "".join(cell.rjust(width) for cell in cells)
