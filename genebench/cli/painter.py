"""Draw the charts in other processes.

Importing Matplotlib takes as long as scoring a small genome and holds the GIL throughout, so a
thread could not hide it.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from genebench.formats import HEADLINE_CHARTS

Document = dict[str, Any]
Draw = Callable[[Document], dict[str, bytes]]


def _load_painter() -> Callable[..., dict[str, bytes]]:
    from genebench.reports.charts.catalogue import draw_headline_charts

    return draw_headline_charts


class _Helper:
    """A forked process that gets ready at once, answers one job, and ends when its parent does."""

    def __init__(self, get_ready: Callable[[], Draw]) -> None:
        job_out, job_in = os.pipe()
        reply_out, reply_in = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                # Holding the user's pipes open would keep their other ends waiting.
                for descriptor in (0, 1, 2):
                    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
                os.close(job_in)
                draw = get_ready()
                with open(job_out, "rb") as jobs, open(reply_in, "wb") as replies:
                    pickle.dump(draw(pickle.load(jobs)), replies)
            finally:
                os._exit(0)
        os.close(job_out)
        os.close(reply_in)
        self._jobs, self._replies = os.fdopen(job_in, "wb"), os.fdopen(reply_out, "rb")

    def send(self, document: Document) -> None:
        self._jobs.write(pickle.dumps(document))
        self._jobs.flush()

    def receive(self) -> dict[str, bytes]:
        return pickle.load(self._replies)

    def stop(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        self._replies.close()
        with suppress(BrokenPipeError):
            self._jobs.close()


def _two_painters() -> Draw:
    paint = _load_painter()
    second = _Helper(lambda: partial(paint, names=HEADLINE_CHARTS[2:]))

    def draw(document: Document) -> dict[str, bytes]:
        second.send(document)
        return paint(document, HEADLINE_CHARTS[:2]) | second.receive()

    return draw


@contextmanager
def chart_painter(wanted: bool, threads: int | None) -> Iterator[Draw | bool]:
    """The `plots` for `Result.write`. To be entered before Polars is imported: a process with threads must not fork."""
    if not wanted or threads == 1 or sys.platform != "linux":
        yield wanted
        return
    import numpy  # noqa: F401 - loaded once, for all processes

    helper = _Helper(_two_painters)

    def draw(document: Document) -> dict[str, bytes]:
        try:
            helper.send(document)
            return helper.receive()
        except (OSError, EOFError, pickle.UnpicklingError):
            # Whatever stopped the helper will show itself here, or not recur.
            return _load_painter()(document)

    try:
        yield draw
    finally:
        helper.stop()
