"""The `genebench` program, and the one place that turns errors into exit codes."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from genebench import __version__
from genebench.cli import evaluate, labels, report, schema, show, summarize
from genebench.cli.console import say, tell
from genebench.cli.process import Terminated
from genebench.errors import GenebenchError, UsageError

app = typer.Typer(
    no_args_is_help=True,
    # Rich's help takes longer to import than the rest of the program.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("eval")(evaluate.command)
app.command("report")(report.command)
app.command("show")(show.command)
app.command("summarize")(summarize.command)
app.command("labels")(labels.command)
app.command("schema")(schema.command)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"genebench {__version__}\n")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Score gene predictions against a reference, and explain each error.

    \b
    Example:
      genebench eval reference.gff3 augustus.gtf helixer.gff3 -o scores
      genebench report scores
    """


def main() -> None:
    # A run is short and makes few cycles; collecting them would cost a tenth of its imports.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    code = _run()
    # Everything is written and flushed. Freeing each object on the way out would only take time.
    atexit._run_exitfuncs()
    os._exit(code)


def _run() -> int:
    try:
        app(prog_name="genebench")
    except GenebenchError as error:
        tell(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        tell("error: out of memory")
        return 1
    except SystemExit as stop:
        if stop.code == 130:
            tell("interrupted")
        return int(stop.code or 0)
    except Terminated:
        return 143
    return 0
