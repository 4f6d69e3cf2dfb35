"""The choices that users make by name. Kept free of heavy imports, so that `--help` is quick."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from genebench.errors import UsageError


class Choice(StrEnum):
    """An enum that also takes its values as text, in any letter case."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        for member in cls:
            if str(value).strip().lower() == member.lower():
                return member
        raise UsageError(f"{value!r} is not one of: {', '.join(cls)}")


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


class PairingUnit(Choice):
    GENE = "gene"
    TRANSCRIPT = "transcript"


class Isoforms(Choice):
    ALL = "all"
    LONGEST = "longest"


class StopCodons(Choice):
    AUTO = "auto"
    AS_WRITTEN = "as-written"


class ChartFormat(Choice):
    PNG = "png"
    SVG = "svg"
    PDF = "pdf"


LEVELS = (
    "nucleotide",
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
)
RATES = ("recall", "precision", "f1")


def metric_groups(asked: Iterable[str] | None, scope: BenchmarkScope | None) -> list[EvalMetrics]:
    """The groups to compute, in their standard order. By default, all that the scope allows."""
    drift_is_valid = scope is not BenchmarkScope.TRANSCRIPT_EXON
    if asked is None:
        return [g for g in EvalMetrics if drift_is_valid or g is not EvalMetrics.PHASE_DRIFT]
    names = {name.strip().lower() for name in (asked.split(",") if isinstance(asked, str) else asked)}
    groups = {EvalMetrics(name) for name in sorted(names - {"accuracy", "pairing", ""})}
    if EvalMetrics.PHASE_DRIFT in groups and not drift_is_valid:
        raise UsageError(
            f"phase_drift counts coding bases: it needs mode UTR_CDS_INTRON and scope cds, but the scope is {scope}"
        )
    return [group for group in EvalMetrics if group in groups]
