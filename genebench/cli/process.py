"""Set up the process for a command. A library must not do these things, but a program may."""

import ctypes
import gc
import logging
import os
import signal
import sys
from contextlib import suppress

from genebench.cli.thread_limit import check_room_for_threads
from genebench.workers import cores_to_use

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_C_INT = 2**31 - 1
# A chunk of a file is smaller. Larger arrays seldom fit a freed place, and would add 100 MB to wheat's peak.
_LARGEST_REUSED = 20 << 20
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def prepare(threads: int | None) -> None:
    """All that a command has to do before it imports NumPy, Polars or Matplotlib."""
    cores = set_up(threads)
    check_room_for_threads(cores)


def set_up(threads: int | None) -> int:
    """The part of `prepare` that starts no thread, and so may come before a fork. Returns the cores to use."""
    cores = cores_to_use(threads)
    # `--threads` overrides the user's own setting, and the default does not.
    if threads or not os.environ.get("POLARS_MAX_THREADS"):
        os.environ["POLARS_MAX_THREADS"] = str(cores)
    # OpenBLAS would start a thread for each core, and nothing here multiplies matrices.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A notebook's backend may not be installed here, and none is needed.
    os.environ.pop("MPLBACKEND", None)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    # The commands print the notes themselves, once the progress display is gone.
    logging.getLogger("genebench").addHandler(logging.NullHandler())
    # Some job runners pass SIGCHLD on as ignored, and then no child process can be waited for.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Imports make many objects and few cycles. Searching them seldom saves 0.06 s of a small run's 0.7 s.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _reuse_memory()
    return cores


def _reuse_memory() -> None:
    """Fresh pages cost as much as the arithmetic done on them, so let all threads share freed ones."""
    # Polars' allocator. Saves 25 MB of 670, and a sixth of the page faults, on a wheat-sized annotation.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,dirty_decay_ms:2000")
    if sys.platform == "linux":
        # Saves 110 MB of 810 there, and a tenth of the time. Only glibc has mallopt.
        with suppress(AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_ARENA_MAX, 1)
            mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
            mallopt(_M_TRIM_THRESHOLD, _LARGEST_C_INT)
