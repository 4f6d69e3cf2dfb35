"""The threads of one run, and where it reports its progress."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, TypeVar

from genebench.errors import UsageError

T = TypeVar("T")

_MOST_BY_DEFAULT = 8


class Workers(ThreadPoolExecutor):
    """NumPy and Polars release the GIL, so threads are enough."""

    def __init__(self, threads: int | None = None, progress: Callable[[str], None] | None = None) -> None:
        if threads is not None and threads < 1:
            raise UsageError("threads must be at least 1")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.n = min(threads or _MOST_BY_DEFAULT, cores)
        # Where no core is to be left free, a spare thread fills the waits for the GIL.
        self.n += self.n == cores > 1
        self.progress = progress or (lambda step: None)
        super().__init__(self.n)

    def submit(self, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self.n > 1:
            return super().submit(job, *args, **kwargs)
        # Even one worker beside the calling thread would be two cores.
        done: Future[T] = Future()
        done.set_result(job(*args, **kwargs))
        return done

    def __exit__(self, *exception: object) -> Literal[False]:
        self.shutdown(cancel_futures=True)
        return False
