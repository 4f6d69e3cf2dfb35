"""Draw the charts in a second process.

Importing Matplotlib takes as long as scoring a small genome and holds the GIL throughout, so a
thread could not hide it.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

Draw = Callable[[dict[str, Any]], dict[str, bytes]]


def _draw_here(document: dict[str, Any]) -> dict[str, bytes]:
    from genebench.reports.charts.catalogue import draw_headline_charts

    return draw_headline_charts(document)


@contextmanager
def chart_painter(wanted: bool, threads: int | None) -> Iterator[Draw | None]:
    """To be entered before Polars is imported: a process with threads must not fork."""
    if not wanted or threads == 1 or sys.platform != "linux":
        yield _draw_here if wanted else None
        return
    import numpy  # noqa: F401 - loaded once, for both processes

    job_out, job_in = os.pipe()
    charts_out, charts_in = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            # Holding the user's pipes open would keep their other ends waiting.
            for descriptor in (job_in, charts_out):
                os.close(descriptor)
            for descriptor in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            _serve(open(job_out, "rb"), open(charts_in, "wb"))  # noqa: SIM115 - closed by the exit
        finally:
            os._exit(0)
    os.close(job_out)
    os.close(charts_in)

    def draw(document: dict[str, Any]) -> dict[str, bytes]:
        try:
            jobs.write(pickle.dumps(document))
            jobs.flush()
            charts: dict[str, bytes] = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            # Whatever stopped the helper will show itself here, or not recur.
            return _draw_here(document)
        return charts

    with suppress(BrokenPipeError), open(job_in, "wb") as jobs, open(charts_out, "rb") as replies:
        try:
            yield draw
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _serve(jobs: IO[bytes], replies: IO[bytes]) -> None:
    from genebench.reports.charts.catalogue import draw_headline_charts

    replies.write(pickle.dumps(draw_headline_charts(pickle.load(jobs))))
    replies.flush()
