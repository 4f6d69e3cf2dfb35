"""The public `Annotation`: transcripts that were read, decoded or built once, to be used many times."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from genebench.api.forks import require_polars
from genebench.benchmark.arrays.collecting import add_one_side, check_genome_order, site_of_key, window_sites
from genebench.benchmark.arrays.decoding import Edges, decode
from genebench.benchmark.arrays.repeats import check_reference, notes_on_prediction
from genebench.benchmark.arrays.rows import Rows, advice_on_length, array_keys, labels_of
from genebench.benchmark.arrays.stitching import TOO_MANY_RUNS, Windows
from genebench.benchmark.arrays.strand_labels import StrandLabels
from genebench.benchmark.kernels.arrays import Array, Ints
from genebench.benchmark.model.gene_models import GeneModels
from genebench.benchmark.model.label_runs import check_positions
from genebench.benchmark.model.labels import LabelConfig
from genebench.benchmark.model.notes import Note, a_few, counted
from genebench.benchmark.model.places import Place, as_place
from genebench.benchmark.prepare.reconcile import Input
from genebench.benchmark.prepare.selection import short_transcripts
from genebench.benchmark.prepare.sequence_names import NameMatcher
from genebench.errors import InputError, UsageError
from genebench.io.frames import read_frame
from genebench.io.gff.reader import AnnotationReader
from genebench.io.gff.scanner import Source
from genebench.io.gff.where import parse_conditions
from genebench.io.gff.writer import format_of, gff_pieces, write_gff
from genebench.io.label_files import labels_for
from genebench.io.sources import files_among, is_annotation_object, listed
from genebench.options import AnnotationMode, BenchmarkScope, GffFormat, ScopeName, checked_choice, checked_min_length
from genebench.paths import PathLike
from genebench.reports.files.folder import write_whole
from genebench.workers import Workers

logger = logging.getLogger("genebench")

_WINDOWS = "the windows"
_WINDOWS_AT_ONCE = 16
_POSITIONS_AT_ONCE = 1 << 22


class Annotation:
    """Transcripts in memory. It is accepted wherever a path is, never changes, and can be pickled.

    Make one with `read_annotation`, `Annotation.from_labels` or `Annotation.from_frame`.
    """

    def __init__(self, models: GeneModels, inputs: Mapping[BenchmarkScope, Input], files: list[Path]) -> None:
        self._models, self._inputs = models, inputs
        self._usual = inputs.get(BenchmarkScope.CDS) or inputs[BenchmarkScope.TRANSCRIPT_EXON]
        self._sequence_numbers: dict[str, int | None] = {}
        self._has_warned_of_a_sequence = False
        self.files = files
        """The files that it was read from, which `write` never replaces."""
        self.file_name = self._usual.file_name
        self.notes: list[Note] = list(self._usual.notes)
        """What was adjusted or dropped. A result that uses the annotation has them too."""

    @classmethod
    def from_labels(
        cls,
        windows: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
        labels: LabelConfig | None = None,
        *,
        class_axis: int | None = None,
        genome_order: bool = False,
        min_length: int = 0,
    ) -> "Annotation":
        """Stitch and decode a model's windows: a mapping or an iterable of (place, array), consumed as it comes.

        `labels` may be left out for a loaded label file that records its own. `class_axis` counts as if the windows
        were stacked: it is 1 for windows of (classes, bases), and 2 for (bases, classes).
        """
        require_polars("Decoding windows")
        labels, min_length, kept = labels_for(labels, [windows]), checked_min_length(min_length), Windows()
        for rows in _in_batches(windows, class_axis):
            add_one_side(kept, rows, window_sites(rows), labels, genome_order)
            if kept.has_too_many_runs:
                break
        if genome_order and kept.sites:
            check_genome_order(kept.sites)
        return decoded(kept, labels, _WINDOWS, min_length=min_length)

    @classmethod
    def from_frame(cls, frame: Any, *, zero_based: bool | None = None) -> "Annotation":
        """From a pandas or Polars frame with a row per CDS or exon.

        It needs the columns `sequence`, `start`, `end`, `strand` and `transcript`, and may have `type`, `gene`, `name`
        and `phase`. Coordinates are 1-based and inclusive, unless `zero_based` says that they are as in BED.
        """
        require_polars("Reading a frame")
        models = read_frame(frame, zero_based)
        is_coding = bool(models.cds.counts.any()) or not len(models.transcripts)
        return _of_models(models, "the frame", is_coding, [], None, None)

    def __len__(self) -> int:
        """The number of transcripts, coding or not."""
        return len(self._models.transcripts)

    def __repr__(self) -> str:
        genes, transcripts = counted(self._models.transcripts.n_genes, "gene"), counted(len(self), "transcript")
        return f"<genebench.Annotation of {self.file_name}: {genes}, {transcripts}>"

    def labels(self, place: Any, *, phases: bool = False) -> Ints:
        """One window's labels as `uint8`, 5' to 3', with the values of `genebench labels`. Forked workers may call it.

        The place is `(sequence, start, end, strand)`, 0-based and half-open. With `phases`, CDS is 2, 5 and 6.
        """
        where = as_place(place)
        if where.end is None:
            raise UsageError("an annotation does not know how long a sequence is; give (sequence, start, end, strand)")
        if phases and not self.has_cds:
            raise UsageError(f"phases need a CDS, and {self.file_name} has none, or was read without")
        check_positions(where.end - where.start, f"the place {where.key}", is_placed=True)
        number = self._number_of(where.sequence)
        return self._strand_labels.window(number, where.start, where.end, where.strand, phases=phases)

    def write(self, path: PathLike, *, format: GffFormat | None = None) -> None:
        """Write GFF3, or GTF if the name ends in `.gtf`. A name that ends in `.gz` and the like is compressed."""
        require_polars("Writing an annotation")
        chosen = format_of(path) if format is None else checked_choice(format, GffFormat)
        write_whole(Path(path), lambda staged: write_gff(staged, self._models, chosen), self.files)

    def text_pieces(self, gff_format: GffFormat) -> Iterator[bytes]:
        """For `convert`: what `write` would write, piece by piece."""
        return gff_pieces(self._models, gff_format)

    @property
    def has_cds(self) -> bool:
        return BenchmarkScope.CDS in self._inputs

    @property
    def has_only_exons(self) -> bool:
        return not self.has_cds

    def in_scope(self, scope: BenchmarkScope) -> Input:
        """For `evaluate`: the transcripts as the engine takes them."""
        if scope not in self._inputs:
            cause = "was not read for" if self.files else "has nothing in"
            raise UsageError(f"{self.file_name} {cause} scope {scope}, only {' and '.join(self._inputs)}")
        return self._inputs[scope]

    @cached_property
    def _strand_labels(self) -> StrandLabels:
        return StrandLabels(self._models, AnnotationMode.UTR_CDS_INTRON if self.has_cds else AnnotationMode.EXON_INTRON)

    def _number_of(self, sequence: str) -> int | None:
        names = self._models.transcripts.sequence_names
        if not self._sequence_numbers:
            self._sequence_numbers.update((name, number) for number, name in enumerate(names))
        if sequence not in self._sequence_numbers:
            match = NameMatcher().match([sequence], names).get(sequence)
            if match is None and not self._has_warned_of_a_sequence:
                # Once only, since a genome may have thousands of scaffolds with no gene.
                self._has_warned_of_a_sequence = True
                message = "%s has no genes on %s, so its labels there are all background. It has: %s"
                logger.warning(message, self.file_name, sequence, a_few(names))
            self._sequence_numbers[sequence] = None if match is None else self._sequence_numbers[match]
        return self._sequence_numbers[sequence]


def read_annotation(
    source: Source,
    *,
    scope: BenchmarkScope | ScopeName | None = None,
    where: str | Iterable[str] | None = None,
    threads: int | None = None,
) -> Annotation:
    """Read a GFF3 or GTF file, or a `gffutils.FeatureDB`, once. `where` is as in `evaluate`.

    It is read for both scopes, unless one is given. With scope `cds` that is quicker, and it has no UTRs.
    """
    if is_annotation_object(source):
        raise UsageError("this is an Annotation already")
    require_polars("Reading an annotation")
    conditions = parse_conditions(listed(where))
    scope = None if scope is None else BenchmarkScope(scope)
    with Workers(threads) as workers, closing(AnnotationReader(source, conditions)) as reader:
        if scope is None and reader.has_only_exons:
            scope = BenchmarkScope.TRANSCRIPT_EXON
        reader.scan(scope or BenchmarkScope.TRANSCRIPT_EXON, workers)
        if scope is None:
            inputs, models = reader.assemble_both()
        else:
            inputs = {scope: reader.assemble(scope)}
            models = GeneModels.of_scope(inputs[scope].annotation, scope)
    annotation = Annotation(models, inputs, files_among([source]))
    for note in annotation.notes:
        logger.warning("%s", note.message)
    return annotation


def decoded(
    windows: Windows,
    labels: LabelConfig,
    name: str,
    files: list[Path] | None = None,
    min_length: int = 0,
    *,
    is_reference: bool = False,
) -> Annotation:
    if windows.has_too_many_runs:
        raise InputError(f"{name}: {TOO_MANY_RUNS}")
    doubts = check_reference(windows, name) if is_reference else notes_on_prediction(windows, name)
    models, edges = decode(windows.stitched())
    in_scope = models.cds if labels.evaluation_scope is BenchmarkScope.CDS else models.transcripts.chains
    is_short, notes = short_transcripts(in_scope, min_length, name)
    is_coding = labels.annotation_mode is AnnotationMode.UTR_CDS_INTRON
    return _of_models(models.keep(~is_short), name, is_coding, [*doubts, *notes], edges, files)


def _of_models(
    models: GeneModels, name: str, is_coding: bool, notes: list[Note], edges: Edges | None, files: list[Path] | None
) -> Annotation:
    scopes = [BenchmarkScope.TRANSCRIPT_EXON]
    if is_coding:
        scopes.insert(0, BenchmarkScope.CDS)
    whole = Input(name, models.transcripts, notes, edges=edges, is_file=files is not None)
    inputs = {scope: replace(whole, annotation=models.in_scope(scope)) for scope in scopes}
    return Annotation(models, inputs, files or [])


def _in_batches(windows: Mapping[Any, Any] | Iterable[tuple[Any, Any]], class_axis: int | None) -> Iterator[Rows]:
    """Short windows are gathered, since each batch has a fixed cost. A chromosome is a batch by itself."""
    keys: list[Any] = []
    arrays: list[Array] = []
    n_positions = 0
    for key, given in _keyed(windows):
        array = labels_of(given, _WINDOWS, key, class_axis)
        n_positions += len(array)
        is_full = len(keys) + 1 == _WINDOWS_AT_ONCE or n_positions >= _POSITIONS_AT_ONCE
        keys.append(key)
        # A generator may write its next window into the same buffer.
        arrays.append(array if is_full else array.copy())
        if is_full:
            yield Rows(_WINDOWS, keys, True, arrays.__getitem__, advice_on_length(class_axis))
            keys, arrays, n_positions = [], [], 0
    yield Rows(_WINDOWS, keys, True, arrays.__getitem__, advice_on_length(class_axis))


def _keyed(windows: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """Each array with its key, which for a place is that of a label file."""
    items = ((key, windows[key]) for key in array_keys(windows)) if isinstance(windows, Mapping) else windows
    for item in items:
        if not (isinstance(item, tuple | list) and len(item) == 2):
            raise UsageError("from_labels takes a mapping of places to arrays, or an iterable of (place, array)")
        key, array = item
        site = site_of_key(key)
        yield (site.key if isinstance(site, Place) else site), array
