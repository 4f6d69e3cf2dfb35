"""What `genebench labels` does."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from genebench.benchmark.arrays.ceiling import count_decodable
from genebench.benchmark.arrays.painting import LABELS, label_arrays, unique_keys
from genebench.benchmark.arrays.strand_labels import PHASED_LABELS, StrandLabels
from genebench.benchmark.arrays.tiling import count_windows, genome_windows, sequence_lengths
from genebench.benchmark.model.gene_models import GeneModels
from genebench.benchmark.model.notes import Note, counted
from genebench.benchmark.prepare.bases import BaseReader
from genebench.benchmark.prepare.genetic_code import GeneticCodes, check_code_option
from genebench.benchmark.prepare.genome_checks import CdsChecker
from genebench.benchmark.prepare.reconcile import Input
from genebench.benchmark.prepare.sequence_names import NameMatcher
from genebench.errors import InputError, UsageError
from genebench.io.genome import open_genome
from genebench.io.gff.reader import AnnotationReader, checked_reference
from genebench.io.gff.where import parse_conditions
from genebench.io.label_files import labels_as_option, write_label_file
from genebench.io.sources import check_one_stdin, files_among
from genebench.io.tables import read_aliases
from genebench.options import AnnotationMode, BenchmarkScope, StopCodons
from genebench.reports.files.folder import refuse_input, write_whole
from genebench.reports.wording import percent
from genebench.workers import Workers


class LabelOptions(NamedTuple):
    mode: AnnotationMode | None
    genome: str | None
    genetic_code: int | None
    stop_codons: StopCodons
    alias: str | None
    where: Sequence[str]
    window: int | None
    """With a length, the arrays are windows over both strands of the genome, and not transcripts."""
    phases: bool


def write_labels(source: str, out: Path, options: LabelOptions, workers: Workers) -> tuple[str, list[Note]]:
    """Returns a line on what was written, and the notes."""
    _check_options(out, options)
    check_one_stdin([source, options.genome, options.alias])
    inputs = files_among([source, options.genome, options.alias])
    refuse_input(out, inputs)
    mode, read, models = _read(source, options, workers)
    is_coding = mode is AnnotationMode.UTR_CDS_INTRON
    if options.phases and not is_coding:
        raise UsageError("--phases needs a CDS, and so mode UTR_CDS_INTRON")
    labels = PHASED_LABELS if options.phases else LABELS[mode]

    with ExitStack() as stack:
        fasta = bases = None
        matcher = NameMatcher(read_aliases(options.alias) if options.alias else ())
        if options.genome:
            fasta = stack.enter_context(open_genome(options.genome))
            bases = BaseReader(fasta, read.annotation, read.file_name, matcher, read.annotation.circular)
            if is_coding and options.stop_codons == "auto":
                codes = GeneticCodes.chosen(options.genetic_code, read.annotation, read.file_name)
                read = read.with_stops_from(bases, CdsChecker(codes))
                models = models.with_cds(read.annotation.chains)
        notes = list(read.notes)
        workers.progress(f"Writing {out}")
        if options.window:
            strands = StrandLabels(models, mode)
            sequences = sequence_lengths(models.transcripts, fasta, matcher)
            arrays = genome_windows(strands, sequences, fasta, options.window, phases=options.phases)
            n_arrays = count_windows(sequences, options.window)
            notes += _notes_on_windows(strands, read, has_genome=fasta is not None)
        else:
            painted = label_arrays(read.annotation, models.transcripts.chains, mode, bases)
            arrays = zip(unique_keys(read.annotation), painted, strict=True)
            n_arrays = len(read.annotation)
        write_whole(out, lambda path: write_label_file(path, labels, arrays), inputs)
    values = labels_as_option(labels)
    return f"{os.fspath(out)}: {counted(n_arrays, 'window' if options.window else 'array')}; {values}", notes


def _check_options(out: Path, options: LabelOptions) -> None:
    if out.suffix.lower() != ".npz":
        raise UsageError(f"the name of a label file ends in .npz, and {out} does not")
    if options.phases and not options.window:
        raise UsageError("--phases applies to windows; give --window too")
    check_code_option(options.genetic_code)


def _read(source: str, options: LabelOptions, workers: Workers) -> tuple[AnnotationMode, Input, GeneModels]:
    """The mode, the file in that mode's scope, and the same transcripts with all their exons."""
    with closing(AnnotationReader(source, parse_conditions(options.where))) as reader:
        name = reader.file_name
        if reader.has_only_exons and options.mode is AnnotationMode.UTR_CDS_INTRON:
            raise InputError(f"{name}: has exons but no CDS. To label exons, give --mode EXON_INTRON.")
        reader.scan(BenchmarkScope.TRANSCRIPT_EXON, workers)
        if reader.has_only_exons or options.mode is AnnotationMode.EXON_INTRON:
            scope = BenchmarkScope.TRANSCRIPT_EXON
            read = checked_reference(reader.assemble(scope), scope)
            notes = [] if options.mode else [Note("mode_chosen", f"{name}: no CDS rows, so the mode is EXON_INTRON")]
            models = GeneModels.of_scope(read.annotation, scope)
            return AnnotationMode.EXON_INTRON, read.changed(read.annotation, notes), models
        inputs, models = reader.assemble_both()
    read = checked_reference(inputs[BenchmarkScope.CDS], BenchmarkScope.CDS)
    if n := len(models.transcripts) - len(read.annotation):
        message = f"{name}: left out {counted(n, 'transcript')} with no CDS; --mode EXON_INTRON has them"
        read = read.changed(read.annotation, [Note("noncoding_left_out", message)])
    return AnnotationMode.UTR_CDS_INTRON, read, models.keep(models.cds.counts > 0)


def _notes_on_windows(strands: StrandLabels, read: Input, *, has_genome: bool) -> Iterator[Note]:
    if not has_genome:
        message = (
            "without --genome, each sequence is taken to end one base after its last gene, "
            "and those with no gene are absent"
        )
        yield Note("lengths_unknown", message)
    n_genes, n_decodable = read.annotation.n_genes, count_decodable(strands, read.annotation)
    if n_decodable < n_genes:
        yield Note(
            "recall_ceiling",
            f"{read.file_name}: one label for each base cannot hold genes that overlap, nest or have no strand. "
            f"A perfect model would get {n_decodable:,} of its {counted(n_genes, 'gene')} right: "
            f"a gene recall of {percent(n_decodable / n_genes)}",
        )
