"""Stdout carries only the result. Progress, notes and errors go to stderr."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from genebench.errors import OutputError

_PROGRESS_AFTER_SECONDS = 0.7


def say(text: str) -> None:
    if sys.stdout is None:
        return
    with _until_the_pipe_closes():
        sys.stdout.write(text if "UTF" in sys.stdout.encoding.upper() else text.replace("\xb1", "+/-"))
        sys.stdout.flush()


def say_bytes(pieces: Iterable[bytes]) -> None:
    """For a file's text, which is UTF-8 in any locale. What no one is left to read is not made."""
    if sys.stdout is None:
        return
    with _until_the_pipe_closes(), open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        stream.writelines(pieces)


def say_written(file: Path, content: str) -> None:
    # With -o /dev/stdout, this line would end up among the rows.
    if file.is_file() and not str(file).startswith(("/dev/", "/proc/")):
        say(f"{file}: {content}\n")


@contextmanager
def _until_the_pipe_closes() -> Iterator[None]:
    """A reader that has had enough, such as `head`, is no error."""
    try:
        yield
    except OSError as error:
        # What is still buffered would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OutputError(f"cannot write to standard output: {error.strerror}") from None


def wants_colour() -> bool:
    is_terminal = sys.stdout is not None and sys.stdout.isatty()
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say_lines(lines: Iterable[str]) -> None:
    from genebench.reports.terminal.layout import Heading

    bold = "\x1b[1m{}\x1b[0m\n" if wants_colour() else "{}\n"
    say("".join((bold if isinstance(line, Heading) else "{}\n").format(line) for line in lines))


def tell(message: str) -> None:
    from genebench.reports.text import printable

    if sys.stderr is not None:
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{printable(message)}\n".encode(sys.stderr.encoding, "backslashreplace"))


def tell_notes(messages: Iterable[str], quiet: bool) -> None:
    for message in [] if quiet else dict.fromkeys(messages):
        tell(f"note: {message}")


@contextmanager
def progress_display(quiet: bool) -> Iterator[Callable[[str], None]]:
    """Shows the current step on a terminal, once a run has proved to be long."""
    if quiet or sys.stderr is None or not sys.stderr.isatty():
        yield lambda step: None
        return
    import threading

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from genebench.reports.text import shortened

    columns = SpinnerColumn("line"), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = display.add_task("Reading", total=None)

    def start_display() -> None:
        with suppress(RuntimeError):
            display.start()

    timer = threading.Timer(_PROGRESS_AFTER_SECONDS, start_display)
    # A run that cannot start a thread can do without its display.
    with suppress(RuntimeError):
        timer.start()
    try:
        yield lambda step: display.update(task, description=shortened(step, 66))
    finally:
        timer.cancel()
        if timer.is_alive():
            timer.join()
        if display.live.is_started:
            display.stop()
