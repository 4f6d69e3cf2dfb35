"""Run a function in a forked process that never outlives this one. For Linux only."""

import ctypes
import io
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from genebench.cli.signals import release_stop_signals, stop_signals_held

# From linux/prctl.h.
_PR_SET_PDEATHSIG = 1
_SECONDS_TO_CLEAN_UP = 2


@contextmanager
def in_background(job: Callable[[Connection], None]) -> Iterator[Connection]:
    """Start `job` with one end of a pipe, and yield the other. Raises `OSError` if there can be no fork.

    A job that fails says nothing: it shows as `EOFError` or `OSError` on the pipe.
    """
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_run, args=(job, theirs, ours, os.getpid()))
    with ours, ExitStack() as stack:
        # A signal between the fork and the next line would leave a process that nothing stops.
        with theirs, stop_signals_held(), redirect_stderr(io.StringIO()):
            process.start()
            stack.callback(_stop, process)
        yield ours


def _run(job: Callable[[Connection], None], pipe: Connection, parents_end: Connection, parent: int) -> None:
    # A parent that gets SIGKILL can stop nothing, so ask the kernel to kill this process along with it.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        return  # It died before the request was made.
    parents_end.close()
    release_stop_signals()
    job(pipe)


def _stop(process: BaseProcess) -> None:
    """SIGTERM comes first, so that the job can remove its temporary files and locks."""
    with stop_signals_held():
        process.terminate()
        process.join(_SECONDS_TO_CLEAN_UP)
        process.kill()
        process.join()
