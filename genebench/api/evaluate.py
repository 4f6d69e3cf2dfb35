"""`evaluate`: score annotation files, or label files, against a reference."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from genebench.api.annotation import Annotation
from genebench.api.annotation_scoring import Entrant, annotation_settings, score_entrants
from genebench.api.array_results import ArrayOptions
from genebench.api.forks import require_polars
from genebench.api.label_inputs import (
    Decoded,
    decode_label_files,
    hold_transcripts,
    open_label_files,
    score_transcripts,
)
from genebench.api.result import Result
from genebench.benchmark.model.labels import Label, LabelConfig
from genebench.benchmark.model.notes import Note
from genebench.benchmark.prepare.bases import Genome
from genebench.benchmark.prepare.genetic_code import STANDARD, GeneticCodes, check_code_option
from genebench.benchmark.prepare.genome_checks import CdsChecker
from genebench.benchmark.prepare.reconcile import Input, Reconciler, Rules
from genebench.benchmark.prepare.selection import Selection
from genebench.benchmark.prepare.sequence_names import NameMatcher
from genebench.benchmark.settings import Options
from genebench.errors import UsageError
from genebench.io.gff.reader import AnnotationReader, checked_reference, natural_scope
from genebench.io.gff.scanner import Source
from genebench.io.gff.where import Condition, parse_conditions
from genebench.io.label_files import LabelFile, labels_for
from genebench.io.sources import check_one_stdin, files_among, is_named_pipe, listed, named_predictions
from genebench.io.tables import read_aliases, read_region_files, read_regions
from genebench.options import (
    BenchmarkScope,
    EndTolerance,
    Isoforms,
    PairingUnit,
    ScopeName,
    StopCodons,
    checked_choice,
    checked_min_length,
    checked_tolerance,
    metric_groups,
)
from genebench.paths import PathLike, path_as_text
from genebench.workers import Workers


def evaluate(
    reference: "Source | Annotation",
    predictions: "Mapping[str, Source | Annotation] | Sequence[Source | Annotation] | Source | Annotation",
    *,
    metrics: Iterable[str] | None = None,
    scope: BenchmarkScope | ScopeName | None = None,
    end_tolerance: EndTolerance | None = None,
    pairing: PairingUnit = "gene",
    isoforms: Isoforms = "all",
    stop_codons: StopCodons = "auto",
    genome: PathLike | None = None,
    genetic_code: int | None = None,
    alias: PathLike | None = None,
    region: PathLike | Iterable[PathLike] | None = None,
    exclude: PathLike | Iterable[PathLike] | None = None,
    where: str | Iterable[str] | None = None,
    shared_sequences: bool = False,
    labels: LabelConfig | str | None = None,
    infer_introns: bool = False,
    windows: bool | None = None,
    min_length: int = 0,
    threads: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Result:
    """Score predictions against a reference. The keywords mirror the options of `genebench eval`.

    Inputs are paths of GFF3, GTF or `.npz` files, `Annotation`s or `gffutils.FeatureDB`s. `progress` is
    called with a line of text at each step. Raises `InputError` or `UsageError`, both `ValueError`s.
    """
    _refuse_arrays(reference, predictions)
    named = named_predictions(predictions)
    files = _SideFiles(genome, alias, listed(region), listed(exclude))
    wanted = listed(where)
    conditions = parse_conditions(wanted)
    sources = [reference, *named.values(), genome, alias, *files.excluded, *files.regions]
    check_one_stdin(sources)
    scope = None if scope is None else BenchmarkScope(scope)
    options: Options = {
        "pairing": checked_choice(pairing, PairingUnit),
        "isoforms": checked_choice(isoforms, Isoforms),
        "stop_codons": checked_choice(stop_codons, StopCodons),
        "genome": None if genome is None else path_as_text(genome),
        "genetic_code": None if genetic_code is None else _whole_number(genetic_code, "genetic_code"),
        "alias": None if alias is None else path_as_text(alias),
        "region": [path_as_text(spec) for spec in files.regions],
        "exclude": [path_as_text(path) for path in files.excluded],
        "where": [path_as_text(text) for text in wanted],
        "shared_sequences": bool(shared_sequences),
    }
    if end_tolerance is not None:
        options["end_tolerance"] = checked_tolerance(end_tolerance)
    if min_length := checked_min_length(min_length):
        options["min_length"] = min_length
    request = _Request(
        options, files, conditions, scope, _checked_metrics(metrics, scope), labels, windows, bool(infer_introns)
    )

    with ExitStack() as stack:
        opened = open_label_files([reference, *named.values()], stack, has_labels=labels is not None, windows=windows)
        truth, *others = opened
        named = dict(zip(named, others, strict=True))
        if hold_transcripts(opened, windows):
            result = _score_single_transcripts(truth, named, request)
        else:
            result = _score_annotations(truth, named, request, stack.enter_context(Workers(threads, progress)))
    result.inputs = files_among(sources)
    return result


def _refuse_arrays(reference: Any, predictions: Any) -> None:
    if isinstance(predictions, Mapping):
        predictions = list(predictions.values())
    sources = [reference, *predictions] if isinstance(predictions, list | tuple) else [reference, predictions]
    for source in sources:
        is_array = hasattr(source, "shape") and hasattr(source, "dtype")
        if is_array or isinstance(source, Mapping | list | tuple):
            raise UsageError(
                f"evaluate takes paths and Annotations, not {type(source).__name__}. Make an Annotation of a model's "
                "windows with Annotation.from_labels(windows, labels), or give arrays to evaluate_predictors"
            )


class _SideFiles(NamedTuple):
    """What is read beside the annotations."""

    genome: PathLike | None
    alias: PathLike | None
    regions: list[PathLike]
    excluded: list[PathLike]


class _Request(NamedTuple):
    """The keywords of `evaluate`, checked as far as they can be before a file is read."""

    options: Options
    """As the result records them."""
    files: _SideFiles
    conditions: list[Condition]
    scope: BenchmarkScope | None
    metrics: Iterable[str] | None
    labels: LabelConfig | str | None
    windows: bool | None
    infer_introns: bool


def _score_single_transcripts(reference: LabelFile, predictions: Mapping[str, LabelFile], request: _Request) -> Result:
    _refuse_annotation_options(request.options)
    labels = _labels_in_scope([reference, *predictions.values()], request)
    groups = tuple(metric_groups(request.metrics, labels.evaluation_scope))
    options = ArrayOptions(labels, groups, request.windows, request.infer_introns)
    return score_transcripts(reference, predictions, options)


def _score_annotations(reference: Any, predictions: Mapping[str, Any], request: _Request, workers: Workers) -> Result:
    """Label files of windows are decoded first, and then count as annotations."""
    labels = _labels_of_windows([reference, *predictions.values()], request)
    require_polars("Scoring annotations")
    check_code_option(request.options["genetic_code"])
    selection = _selection(request)
    options, scope = request.options, request.scope
    entries = [Decoded(source) for source in predictions.values()]
    notes: list[Note] = []
    if labels:
        workers.progress("Decoding the windows")
        reference, entries = decode_label_files(reference, predictions.values(), labels)
        options = options | {"labels": labels.to_dict(), "windows": True}
        if scope is None and labels.evaluation_scope is BenchmarkScope.TRANSCRIPT_EXON:
            scope = labels.evaluation_scope
            cause = "ask for it" if labels.names(Label.cds) else "name no CDS"
            notes.append(Note("scope_chosen", f"all exons are scored (scope {scope}), since the labels {cause}"))

    sources = [reference, *(entry.source for entry in entries)]
    scope, notes_on_scope, (truth, *candidates) = _read(sources, request.conditions, scope, request.metrics, workers)
    notes += notes_on_scope
    candidates = list(map(_named, candidates, predictions))
    settings = annotation_settings(scope, request.metrics, options)
    with _opened_genome(request, truth, workers) as genome:
        reconciler = Reconciler(truth, candidates, Rules(settings, selection, genome))
        entrants = [
            Entrant(name, reconciler, number, entry.confusion, [*notes, *entry.notes])
            for number, (name, entry) in enumerate(zip(predictions, entries, strict=True))
        ]
        return score_entrants(entrants, settings, workers)


def _named(prediction: Input, name: str) -> Input:
    """Notes call a prediction in memory by its name, since it has no file."""
    return prediction if prediction.is_file else replace(prediction, file_name=name)


def _labels_in_scope(sources: Sequence[Any], request: _Request) -> LabelConfig:
    labels = labels_for(request.labels, sources)
    return LabelConfig(labels.annotation_mode, request.scope, **labels.to_dict()) if request.scope else labels


def _labels_of_windows(sources: Sequence[Any], request: _Request) -> LabelConfig | None:
    """None if no source is a label file."""
    if not any(isinstance(source, LabelFile) for source in sources):
        if request.labels is not None or request.windows or request.infer_introns:
            raise UsageError("--labels, --windows and --infer-introns apply only to label files (.npz)")
        return None
    if request.infer_introns:
        raise UsageError("--infer-introns would join all the genes of a window; windows need their own intron label")
    return _labels_in_scope(sources, request)


def _selection(request: _Request) -> Selection:
    _, alias, regions, excluded = request.files
    return Selection(
        NameMatcher(() if alias is None else read_aliases(alias)),
        read_regions(regions) if regions else None,
        read_region_files(excluded) if excluded else None,
        request.options["isoforms"],
    )


@contextmanager
def _opened_genome(request: _Request, reference: Input, workers: Workers) -> Iterator[tuple[Genome, CdsChecker] | None]:
    if request.files.genome is None:
        yield None
        return
    from genebench.io.genome import open_genome

    workers.progress(f"Reading {path_as_text(request.files.genome)}")
    codes = GeneticCodes.chosen(request.options["genetic_code"], reference.annotation, reference.file_name)
    with open_genome(request.files.genome) as genome:
        yield genome, CdsChecker(codes)


def _checked_metrics(metrics: Iterable[str] | None, scope: BenchmarkScope | None) -> Iterable[str] | None:
    if metrics is not None and not isinstance(metrics, str):
        metrics = list(metrics)  # It is read again once the scope is known.
    metric_groups(metrics, scope)  # Refuses bad names before any file is read.
    return metrics


def _whole_number(value: int, keyword: str) -> int:
    """NumPy's integers become Python's, which JSON can hold."""
    try:
        return operator.index(value)
    except TypeError:
        raise UsageError(f"{keyword} takes a whole number, not {value!r}") from None


def _read(
    sources: Sequence[Any],
    conditions: list[Condition],
    scope: BenchmarkScope | None,
    metrics: Iterable[str] | None,
    workers: Workers,
) -> tuple[BenchmarkScope, list[Note], list[Input]]:
    """The reference comes first, and the conditions are for it."""
    if conditions and isinstance(sources[0], Annotation):
        raise UsageError("where applies as a GFF3 or GTF file is read; for an Annotation, give it to read_annotation")
    with ExitStack() as stack:
        opened: list[AnnotationReader | Annotation] = []
        for source in sources:
            if not isinstance(source, Annotation):
                # One writer may fill named pipes in turn, and then starts on this one only after the others.
                if is_named_pipe(source):
                    _drain(opened, workers)
                source = stack.enter_context(closing(AnnotationReader(source, () if opened else conditions)))
            opened.append(source)
        notes: list[Note] = []
        if scope is None:
            scope, notes = natural_scope(opened[0], opened[1:])
        metric_groups(metrics, scope)

        def assembled(number: int, chosen: BenchmarkScope) -> Input:
            source = opened[number]
            found = source.in_scope(chosen) if isinstance(source, Annotation) else source.assemble(chosen)
            return found if number else checked_reference(found, chosen)

        # Each file is assembled while the next is scanned.
        jobs = []
        for number, source in enumerate(opened):
            if isinstance(source, AnnotationReader):
                source.scan(scope, workers)
            jobs.append(workers.submit(assembled, number, scope))
        return scope, notes, [job.result() for job in jobs]


def _drain(opened: Iterable[AnnotationReader | Annotation], workers: Workers) -> None:
    for source in opened:
        if isinstance(source, AnnotationReader):
            source.drain(workers)


def _refuse_annotation_options(options: Options) -> None:
    # The standard code changes nothing, so scripts may give it with any input.
    defaults = (evaluate.__kwdefaults__ or {}) | {"genetic_code": STANDARD}
    for name, value in options.items():
        if value and value != defaults[name]:
            raise UsageError(
                f"--{name.replace('_', '-')} does not apply to label files of single transcripts, which are scored "
                "as given. If they hold windows, give --windows"
            )
