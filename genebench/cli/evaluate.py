"""`genebench eval`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from genebench.cli import shared
from genebench.cli.console import progress_display, say, say_lines, tell, tell_notes
from genebench.cli.gates import Gate
from genebench.errors import UsageError
from genebench.options import BenchmarkScope, EvalMetrics, Isoforms, PairingUnit, checked_tolerance

_NO_ACCURACY_TABLE = "--fail-under reads the accuracy table, which label files of single transcripts do not have"


def command(
    reference: Annotated[str, Argument(metavar="REFERENCE", help="GFF3, GTF or .npz; - is standard input.")],
    predictions: Annotated[list[str], Argument(metavar="PREDICTION", help="Each PATH or NAME=PATH.")],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="DIR", help="Where files go.  [default: genebench-out]")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print results.json; write files only with -o.")] = False,
    no_plots: shared.NoPlots = False,
    metrics: Annotated[
        list[str] | None, Option(metavar="A,B", help=f"Metric groups, of: {', '.join(EvalMetrics)}.  [default: all]")
    ] = None,
    scope: Annotated[
        BenchmarkScope | None, shared.choice(BenchmarkScope, help="Which bases count.  [default: cds]")
    ] = None,
    end_tolerance: Annotated[
        str | None,
        Option(
            metavar="N|any",
            help="How many bases a transcript's outer ends may be off.  [default: 0; any in scope transcript_exon]",
        ),
    ] = None,
    pairing: Annotated[
        PairingUnit, shared.choice(PairingUnit, help="Make one pair per gene, or per distinct chain.")
    ] = "gene",
    isoforms: Annotated[
        Isoforms, shared.choice(Isoforms, help="Keep all of a gene's transcripts, or its longest.")
    ] = "all",
    stop_codons: shared.StopCodonRule = "auto",
    genome: Annotated[
        str | None, Option(metavar="FASTA", help="In scope cds, settle stop codons and check each CDS.")
    ] = None,
    genetic_code: shared.GeneticCode = None,
    alias: shared.Alias = None,
    region: Annotated[
        list[str] | None,
        Option(metavar="SEQ[:START-END]", help="Score only the genes inside; repeatable, or a BED file."),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="FILE", help="Set aside the genes that touch this BED or GFF; repeatable.")
    ] = None,
    where: shared.Where = None,
    shared_sequences: Annotated[
        bool, Option("--shared-sequences", help="Keep only sequences with transcripts on both sides.")
    ] = False,
    labels: shared.Labels = None,
    windows: Annotated[
        bool | None,
        Option(
            "--windows/--no-windows",
            help="Whether the arrays in .npz files are windows of a genome, or one transcript each.  "
            "[default: windows if their keys are places]",
            show_default=False,
        ),
    ] = None,
    min_length: shared.MinLength = 0,
    infer_introns: Annotated[
        bool, Option("--infer-introns", help="In .npz files, read background between exons as intron.")
    ] = False,
    fail_under: Annotated[
        list[str] | None,
        Option(metavar="LEVEL.RATE=X", help="Exit with 3 below this, such as gene.f1=0.6; repeatable."),
    ] = None,
    multiqc: Annotated[bool, Option("--multiqc", help="Also write MultiQC custom content.")] = False,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
) -> None:
    """Score predictions against a reference.

    \b
    Example:
      genebench eval reference.gff3 augustus.gtf new=run7/genes.gff3.gz -o scores
    """
    from genebench.cli import process
    from genebench.cli.painter import chart_painter
    from genebench.cli.thread_limit import check_room_for_threads

    gates = [Gate.parse(text) for text in fail_under or []]
    for gate in gates:
        gate.check_scope(scope)
    folder = out or (None if json else Path("genebench-out"))
    if multiqc and not folder:
        raise UsageError("--multiqc writes files, so with --json it needs -o")
    cores = process.set_up(threads)
    painter = chart_painter(cores) if folder and not no_plots else nullcontext()
    with painter as draw, progress_display(quiet) as progress:
        check_room_for_threads(cores)
        from genebench.api.evaluate import evaluate
        from genebench.api.result import write_files
        from genebench.benchmark.settings import input_kind

        result = evaluate(
            reference,
            predictions,
            metrics=None if metrics is None else ",".join(metrics),
            scope=scope,
            end_tolerance=None if end_tolerance is None else checked_tolerance(end_tolerance),
            pairing=pairing,
            isoforms=isoforms,
            stop_codons=stop_codons,
            genome=genome,
            genetic_code=genetic_code,
            alias=alias,
            region=region,
            exclude=exclude,
            where=where,
            shared_sequences=shared_sequences,
            labels=labels,
            infer_introns=infer_introns,
            windows=windows,
            min_length=min_length,
            threads=threads,
            progress=progress,
        )
        # What a pipe holds, and the scope that suits the files, are known only now.
        for gate in gates:
            gate.check_scope(result.document["settings"]["evaluation_scope"])
        if gates and input_kind(result.document["settings"]) == "arrays":
            raise UsageError(_NO_ACCURACY_TABLE)
        progress("Writing the results")
        written = write_files(result, folder, draw, multiqc, threads) if folder else []

    document = result.document
    tell_notes((note.message for note in result.notes), quiet)
    if json:
        say(result.to_json())
    else:
        from genebench.reports.terminal.summary import summary_lines

        say_lines(summary_lines(document, written))
    if failures := [failure for gate in gates for failure in gate.failures(document)]:
        for failure in failures:
            tell(f"failed: {failure}")
        raise typer.Exit(3)
