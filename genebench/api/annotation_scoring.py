"""The last step for annotations, however they came: score each prediction, and make the result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genebench.api.result import Result, prediction_result
from genebench.benchmark.compare.scoring import compare
from genebench.benchmark.model.labels import USUAL_MODE
from genebench.benchmark.model.notes import Note
from genebench.benchmark.prepare.reconcile import Reconciler
from genebench.benchmark.results import Confusion
from genebench.benchmark.settings import Options, Settings
from genebench.options import BenchmarkScope, metric_groups, usual_tolerance
from genebench.workers import Workers


class Entrant(NamedTuple):
    """One prediction, and the reconciler that holds it."""

    name: str
    reconciler: Reconciler
    number: int
    confusion: Confusion | None = None
    notes: Sequence[Note] = ()
    is_decoded: bool = True
    """If not, both sides of its reconciler are empty."""


def annotation_settings(scope: BenchmarkScope, metrics: Iterable[str] | None, options: Options) -> Settings:
    mode = USUAL_MODE[scope]
    groups = metric_groups(metrics, scope)
    settings: Settings = {"annotation_mode": mode, "evaluation_scope": scope, "metrics": groups, **options}
    settings.setdefault("end_tolerance", usual_tolerance(scope))
    return settings


def score_entrants(entrants: Sequence[Entrant], settings: Settings, workers: Workers) -> Result:
    comparisons, entries = {}, {}
    for number, entrant in enumerate(entrants, 1):
        workers.progress(f"Scoring {entrant.name} ({number} of {len(entrants)})")
        reference, prediction = entrant.reconciler.comparable(entrant.number)
        comparison = compare(reference, prediction, settings, workers)
        if entrant.confusion:
            comparison.scores["confusion"] = entrant.confusion
        notes = [*entrant.notes, *reference.notes, *comparison.prediction.notes]
        comparisons[entrant.name] = comparison
        entries[entrant.name] = prediction_result(prediction.describe(), notes, comparison.scores)
    describing = next((entrant for entrant in entrants if entrant.is_decoded), entrants[0])
    return Result(settings, describing.reconciler.reference.describe(), entries, comparisons)
