"""Arguments and options that several commands take."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, BadParameter, Option

from genebench.errors import UsageError
from genebench.options import ChartFormat, StopCodons, one_of

# Programs would take a file with such a suffix for what it is not.
_OTHER_FORMATS = {".bed", ".csv", ".fa", ".fasta", ".json", ".npz", ".parquet", ".xls", ".xlsx"}


def refuse_other_format(out: Path, formats: Any) -> None:
    """For a command that chooses among these formats, an enum or a `Literal`, by the suffix of its file."""
    suffixes = [suffix.lower() for suffix in out.suffixes if suffix != ".gz"]
    if suffixes and suffixes[-1] in _OTHER_FORMATS:
        names = ", ".join(get_args(formats) or formats)
        raise UsageError(f"cannot write {suffixes[-1]}; the formats are {names}. To keep this name, give --format.")


def choice(of: Any, *names: str, help: str) -> Any:
    """An option that takes a member of an enum or a `Literal`. Typer's own words a bad value as a "Value error"."""
    choices: Iterable[str] = get_args(of) or of

    def parse(text: str) -> str:
        try:
            return one_of(choices, text)
        except UsageError as error:
            raise BadParameter(str(error)) from None

    return Option(*names, help=help, metavar="|".join(choices), parser=parse, autocompletion=lambda: list(choices))


ResultFolder = Annotated[Path, Argument(metavar="DIR", help="A folder that `genebench eval` wrote.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="No progress and no notes.")]
Threads = Annotated[
    int | None, Option("--threads", metavar="N", min=1, help="Use at most N cores.  [default: up to 8]")
]
NoPlots = Annotated[bool, Option("--no-plots", help="Skip the charts.")]
Format = Annotated[ChartFormat, choice(ChartFormat, "--format", help="The file format of charts.")]
Bare = Annotated[bool, Option("--bare", help="Leave titles and captions out of the chart files, for a paper.")]
StopCodonRule = Annotated[
    StopCodons, choice(StopCodons, "--stop-codons", help="Add stop codons that a CDS leaves out, or not.")
]
GeneticCode = Annotated[
    int | None,
    Option(
        "--genetic-code",
        metavar="N",
        help="The NCBI table for --genome.  [default: from the reference's transl_table, else 1]",
    ),
]
Alias = Annotated[str | None, Option("--alias", metavar="FILE", help="A table with a sequence's names in each row.")]
Where = Annotated[
    list[str] | None,
    Option("--where", metavar="KEY=VALUE", help="Keep such reference transcripts; also KEY!=VALUE; repeatable."),
]
Labels = Annotated[
    str | None, Option("--labels", metavar="NAME=N,...", help="The values in .npz files: background=0,cds=2,intron=3.")
]
MinLength = Annotated[
    int,
    Option("--min-length", metavar="N", min=0, help="Drop predicted transcripts with fewer bases.", show_default=False),
]
