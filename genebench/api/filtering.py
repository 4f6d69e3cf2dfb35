"""Check the filters of `export` and `Result.transcripts` against a result, and apply them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from genebench.api.stored import lacks_phases, lost_sequences_note, with_common_gene_numbers
from genebench.benchmark.explain.choosing import Criteria, chosen
from genebench.benchmark.explain.lookup import position_on
from genebench.benchmark.explain.stored_transcripts import sequences_of
from genebench.benchmark.model.notes import Note, a_few, counted
from genebench.benchmark.results import Results
from genebench.errors import UsageError
from genebench.filters import SIDE_CHOICES, Filters
from genebench.io.tables import read_regions
from genebench.options import OUTCOMES, OUTCOMES_BY_SIDE, RELATIONS, SIDES, Outcome, SideName, one_of
from genebench.paths import PathLike, path_as_text
from genebench.reports.wording import OUTCOME_WORDS

_Item = TypeVar("_Item", bound=PathLike)
_Word = TypeVar("_Word", bound=str)

_MOST_SEQUENCES_LISTED = 10
_NO_PHASES = Note(
    "no_phases",
    "this folder is from version 0.1, which kept no phases: each CDS is taken to begin with a whole codon. "
    "Run `genebench eval` again if some do not.",
)


def filtered(
    document: Results, transcripts: pl.DataFrame, filters: Filters, *, judge: bool = True
) -> tuple[pl.DataFrame, list[Note]]:
    """The rows that `choosing.chosen` gives for a user's filters, and notes on them."""
    criteria = _checked(filters, list(document["predictions"]))
    notes: list[Note] = []
    if specs := listed(filters.get("region")):
        criteria, notes = _with_regions(criteria, specs, sequences_of(transcripts))
    if lacks_phases(document, transcripts):
        notes.append(_NO_PHASES)
    transcripts = with_common_gene_numbers(document, transcripts)
    return chosen(transcripts, document["settings"]["evaluation_scope"], criteria, judge=judge), notes


def listed(given: _Item | Sequence[_Item] | None) -> list[_Item]:
    """
    >>> listed(None), listed("braker"), listed(("a", "b"))
    ([], ['braker'], ['a', 'b'])
    """
    if isinstance(given, Sequence) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _checked(filters: Filters, names: list[str]) -> Criteria:
    """All but the regions."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise UsageError(f"{min(unknown)!r} is no filter. These are: {', '.join(Filters.__annotations__)}")
    side = _word("--side", filters.get("side", "both"), SIDE_CHOICES)
    sides = [name for name in SIDES if side in (name, "both")]
    criteria = Criteria(
        sides,
        predictions=_predictions("--prediction", filters.get("prediction"), names),
        outcomes=_outcomes(filters.get("outcome"), sides),
        relations=[_word("--relation", word, RELATIONS) for word in _split_at_commas(filters.get("relation"))],
        right_in=_predictions("--right-in", filters.get("right_in"), names),
        wrong_in=_predictions("--wrong-in", filters.get("wrong_in"), names),
        agreed=filters.get("agreed"),
    )
    _check_outcomes(criteria.outcomes, sides)
    _check_agreed(criteria.agreed, sides, len(names))
    if in_both := set(criteria.right_in) & set(criteria.wrong_in):
        raise UsageError(f"no gene is both right and wrong in {min(in_both)}; give --wrong-in another prediction")
    return criteria


def _word(option: str, given: str, choices: Sequence[_Word]) -> _Word:
    """Hyphens and blanks will do for underscores."""
    try:
        return one_of(choices, str(given).strip().replace("-", "_").replace(" ", "_"))
    except UsageError:
        raise UsageError(f"{option} takes {', '.join(choices)}; not {given!r}") from None


def _split_at_commas(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for text in listed(given) for word in str(text).split(",")]


def _outcomes(given: str | Sequence[str] | None, sides: list[SideName]) -> list[Outcome]:
    """As on the page, `wrong` stands for all that these sides can have but `right`. The summary's words will do too."""
    keys = {shown: outcome for outcome, shown in OUTCOME_WORDS.items()}
    words = [_word("--outcome", keys.get(word, word), [*OUTCOMES, "wrong"]) for word in _split_at_commas(given)]
    wrong = {outcome for side in sides for outcome in OUTCOMES_BY_SIDE[side]} - {"right"}
    return [outcome for outcome in OUTCOMES if outcome in words or ("wrong" in words and outcome in wrong)]


def _predictions(option: str, given: str | Sequence[str] | None, names: list[str]) -> list[str]:
    found = []
    for text in listed(given):
        text = path_as_text(text) if isinstance(text, str | os.PathLike) else str(text)
        # A name may hold a comma itself.
        found += [text] if text in names else text.split(",")
    for name in found:
        if name not in names:
            raise UsageError(f"{option} takes the name of a prediction ({', '.join(names)}); not {name!r}")
    return found


def _check_outcomes(outcomes: Sequence[Outcome], sides: list[SideName]) -> None:
    if len(sides) == len(SIDES):
        return
    (side,) = sides
    (other_side,) = set(SIDES) - {side}
    for outcome in outcomes:
        if outcome not in OUTCOMES_BY_SIDE[side]:
            raise UsageError(f"only {other_side} genes are {outcome}, so --outcome {outcome} needs --side {other_side}")


def _check_agreed(agreed: int | None, sides: list[SideName], n_predictions: int) -> None:
    if agreed is None:
        return
    if agreed not in range(1, n_predictions + 1):
        has = counted(n_predictions, "prediction")
        raise UsageError(f"--agreed takes a number from 1 to {n_predictions}, as this result has {has}; not {agreed!r}")
    if "predicted" not in sides:
        raise UsageError("--agreed finds what the reference lacks, so it does not go with --side reference")


def _with_regions(criteria: Criteria, specs: list[PathLike], sequences: list[str]) -> tuple[Criteria, list[Note]]:
    """Single positions are taken out first, since `read_regions` would take one for the name of a sequence."""
    positions, others = [], []
    for spec in specs:
        if isinstance(spec, str) and (position := position_on(path_as_text(spec), sequences)):
            positions.append(position)
        else:
            others.append(spec)
    criteria = replace(criteria, positions=positions)
    if not others:
        return criteria, []

    regions, lost = read_regions(others).on_sequences(sequences)
    notes = [lost_sequences_note("--region", lost)] if lost else []
    if len(regions.sequence):
        return replace(criteria, regions=regions), notes
    if not positions:
        raise UsageError(f"{notes[0].message}. The result has {a_few(sequences, _MOST_SEQUENCES_LISTED)}")
    return criteria, notes
