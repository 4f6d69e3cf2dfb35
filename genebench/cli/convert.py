"""`genebench convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from genebench.cli import shared
from genebench.cli.console import progress_display, say_bytes, say_written, tell_notes
from genebench.options import GffFormat


def command(
    source: Annotated[str, Argument(metavar="INPUT", help="GFF3, GTF or .npz; - is standard input.")],
    out: Annotated[
        Path,
        Option("--out", "-o", metavar="FILE", help="The file to write; .gz compresses it, and - is standard output."),
    ],
    gff_format: Annotated[
        GffFormat | None,
        shared.choice(GffFormat, "--format", help="[default: gtf if FILE ends in .gtf, else gff3]"),
    ] = None,
    labels: shared.Labels = None,
    min_length: shared.MinLength = 0,
    where: shared.Where = None,
    threads: shared.Threads = None,
    quiet: shared.Quiet = False,
) -> None:
    """Write any input, a model's windows included, as clean GFF3 or GTF.

    \b
    Example:
      genebench convert model.npz -o model.gff3
    """
    from genebench.cli import process

    file = None if out == Path("-") else out
    if not gff_format:
        shared.refuse_other_format(out, GffFormat)
    process.prepare(threads)
    with progress_display(quiet) as progress:
        from genebench.api.convert import load_for_converting
        from genebench.benchmark.model.notes import counted

        annotation = load_for_converting(source, out, labels, min_length, where or [], threads)
        if file:
            progress(f"Writing {file}")
            annotation.write(file, format=gff_format)
    tell_notes((note.message for note in annotation.notes), quiet)
    if not file:
        say_bytes(annotation.text_pieces(gff_format or "gff3"))
    else:
        say_written(file, counted(len(annotation), "transcript"))
