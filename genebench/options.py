"""The choices that users make by name. Kept free of heavy imports, so that `--help` is quick."""

import operator
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal, Self, TypeVar, get_args

from genebench.errors import UsageError

_Text = TypeVar("_Text", bound=str)


def one_of(choices: Iterable[_Text], value: object) -> _Text:
    for choice in choices:
        if str(value).strip().lower() == choice.lower():
            return choice
    raise UsageError(f"{value!r} is not one of: {', '.join(choices)}")


def checked_choice(value: _Text, literal: Any) -> _Text:
    """The choice of a `Literal` type that the text spells, in any letter case.

    >>> checked_choice("Longest", Isoforms)
    'longest'
    """
    return one_of(get_args(literal), value)


class Choice(StrEnum):
    """An enum that also takes its values as text, in any letter case."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        return one_of(cls, value)


class AnnotationMode(Choice):
    """Which labels an array may hold."""

    EXON_INTRON = "EXON_INTRON"
    UTR_CDS_INTRON = "UTR_CDS_INTRON"


class BenchmarkScope(Choice):
    """Which bases count."""

    CDS = "cds"
    TRANSCRIPT_EXON = "transcript_exon"


class EvalMetrics(Choice):
    """The metric groups that are computed on pairs."""

    PHASE_DRIFT = "phase_drift"
    DIAGNOSTIC_DEPTH = "diagnostic_depth"
    INDEL = "indel"
    NUCLEOTIDE_CLASSIFICATION = "nucleotide_classification"
    REGION_DISCOVERY = "region_discovery"
    BOUNDARY_EXACTNESS = "boundary_exactness"
    STRUCTURAL_COHERENCE = "structural_coherence"
    STATE_TRANSITIONS = "state_transitions"


class ChartFormat(Choice):
    PNG = "png"
    SVG = "svg"
    PDF = "pdf"


GffFormat = Literal["gff3", "gtf"]
PairingUnit = Literal["gene", "transcript"]
Isoforms = Literal["all", "longest"]
StopCodons = Literal["auto", "as-written"]
# The values of `BenchmarkScope`, so that a type checker knows them as text too.
ScopeName = Literal["cds", "transcript_exon"]

Level = Literal[
    "nucleotide",
    "frame",
    "exon",
    "intron",
    "donor",
    "acceptor",
    "start",
    "stop",
    "intron_chain",
    "transcript",
    "gene",
    "locus",
    "protein_95",
    "protein_80",
    "protein_50",
]
LEVELS: tuple[Level, ...] = get_args(Level)
# The least identity with which a gene is matched at each.
PROTEIN_LEVELS: dict[Level, float] = {"protein_95": 0.95, "protein_80": 0.8, "protein_50": 0.5}
# These exist only in scope cds.
CODING_LEVELS: tuple[Level, ...] = ("frame", *PROTEIN_LEVELS)
RateName = Literal["recall", "precision", "f1"]
RATES: tuple[RateName, ...] = get_args(RateName)


SideName = Literal["reference", "predicted"]
SIDES: tuple[SideName, ...] = get_args(SideName)

# A gene has the first outcome that fits, and a transcript the first relation.
Outcome = Literal[
    "right",
    "overlooked",
    "invented",
    "wrong_frame",
    "split",
    "fused",
    "wrong_splicing",
    "wrong_5_prime",
    "wrong_3_prime",
    "wrong_both_ends",
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
OUTCOMES_BY_SIDE: dict[SideName, list[Outcome]] = {
    "reference": [outcome for outcome in OUTCOMES if outcome != "invented"],
    "predicted": [outcome for outcome in OUTCOMES if outcome != "overlooked"],
}
Relation = Literal[
    "match",
    "same_introns",
    "fragment",
    "extension",
    "shares_splice_site",
    "overlap",
    "antisense",
    "intronic",
    "intergenic",
]
RELATIONS: tuple[Relation, ...] = get_args(Relation)

EndTolerance = int | Literal["any"]
# With `any`, these are gffcompare's defaults.
BASES_FOR_ANY = 100
LEAST_SHARE_OF_LONGER = 0.8


def checked_tolerance(value: object) -> EndTolerance:
    """From a number, or from its text.

    >>> checked_tolerance("1,000"), checked_tolerance("Any")
    (1000, 'any')
    """
    text = str(value).strip().lower()
    if text == "any":
        return "any"
    if not re.fullmatch(r"[0-9]{1,13}|[0-9]{1,3}(,[0-9]{3}){1,4}", text):
        raise UsageError(f"--end-tolerance takes a number of bases, such as 0 or 100, or the word any; not {value!r}")
    return int(text.replace(",", ""))


def checked_min_length(value: int) -> int:
    try:
        if operator.index(value) >= 0:
            return operator.index(value)
    except TypeError:
        pass
    raise UsageError(f"min_length takes a number of bases, not {value!r}")


def usual_tolerance(scope: BenchmarkScope) -> EndTolerance:
    """A CDS ends at a codon, but no predictor finds the end of a UTR to the base."""
    return 0 if scope is BenchmarkScope.CDS else "any"


def bases_forgiven(tolerance: EndTolerance) -> int:
    """At the levels `exon`, `start` and `stop`."""
    return BASES_FOR_ANY if tolerance == "any" else tolerance


def metric_groups(asked: Iterable[str] | None, scope: BenchmarkScope | None) -> list[EvalMetrics]:
    """The groups to compute, in their standard order. By default, all that the scope allows."""
    drift_is_valid = scope is not BenchmarkScope.TRANSCRIPT_EXON
    if asked is None:
        return [group for group in EvalMetrics if drift_is_valid or group is not EvalMetrics.PHASE_DRIFT]
    if isinstance(asked, str):
        asked = asked.split(",")
    names = {name.strip().lower() for name in asked}
    # These are always there if the input allows, so asking for them is no error.
    names -= {"accuracy", "outcomes", "pairing", "confusion", ""}
    groups = {EvalMetrics(name) for name in sorted(names)}
    if EvalMetrics.PHASE_DRIFT in groups and not drift_is_valid:
        raise UsageError(
            f"phase_drift counts coding bases, so it needs scope cds (for label arrays, in mode UTR_CDS_INTRON), "
            f"but the scope is {scope}"
        )
    return [group for group in EvalMetrics if group in groups]
