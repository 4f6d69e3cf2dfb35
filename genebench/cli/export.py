"""`genebench export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from genebench.cli import shared
from genebench.cli.console import progress_display, say_bytes, say_written, tell_notes
from genebench.filters import ExportFormat, Filters, SideChoice
from genebench.options import OUTCOMES, RELATIONS


def command(
    folder: shared.ResultFolder,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="The file to write; .gz compresses it.  [default: standard output]"),
    ] = None,
    export_format: Annotated[
        ExportFormat | None,
        shared.choice(ExportFormat, "--format", help="[default: by the suffix of FILE, else tsv]"),
    ] = None,
    side: Annotated[SideChoice, shared.choice(SideChoice, help="Whose transcripts.")] = "predicted",
    prediction: Annotated[list[str] | None, Option(metavar="NAME", help="Only this prediction; repeatable.")] = None,
    outcome: Annotated[
        list[str] | None,
        Option(
            metavar="A,B", help=f"Only genes with these outcomes: {', '.join(OUTCOMES)}; or wrong, for all but right."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None, Option(metavar="A,B", help=f"Only transcripts with these relations: {', '.join(RELATIONS)}.")
    ] = None,
    region: Annotated[
        list[str] | None, Option(metavar="SEQ[:START-END]", help="Only the genes inside; repeatable, or a BED file.")
    ] = None,
    right_in: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Only reference genes that are right in NAME, and what was predicted for them."),
    ] = None,
    wrong_in: Annotated[
        list[str] | None, Option(metavar="NAME", help="The same for those that are not right. Both are repeatable.")
    ] = None,
    agreed: Annotated[
        int | None,
        Option(metavar="N", help="Only gene models that N or more predictions share and the reference lacks."),
    ] = None,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
) -> None:
    """Write transcripts with their outcome, as TSV, GFF3, GTF or IDs.

    \b
    Example:
      genebench export genebench-out --outcome invented -o invented.gff3
    """
    from genebench.cli import process

    filters = Filters(
        side=side,
        prediction=prediction,
        outcome=outcome,
        relation=relation,
        region=region,
        right_in=right_in,
        wrong_in=wrong_in,
        agreed=agreed,
    )
    file = None if out == Path("-") else out
    if file and not export_format:
        shared.refuse_other_format(file, ExportFormat)
    process.prepare(threads)
    with progress_display(quiet) as progress:
        from genebench.api.export import export, format_of
        from genebench.benchmark.model.notes import counted

        exported = export(folder, filters, export_format or format_of(file))
        if file:
            progress(f"Writing {file}")
            exported.write(file)
    tell_notes((note.message for note in exported.notes), quiet)
    if not file:
        say_bytes(exported.pieces)
    else:
        say_written(file, counted(exported.n_transcripts, "transcript"))
