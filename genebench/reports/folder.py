"""Put files into a folder whole or not at all."""

import errno
import fcntl
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from genebench.errors import OutputError

_STAGING = ".genebench-partial-"


@contextmanager
def staged(folder: Path, last: str = "", outdated: Callable[[Path], Iterable[Path]] | None = None) -> Iterator[Path]:
    """Yield a private folder to write to. If all goes well its files move into `folder`, `last` last."""
    new_folders = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            with _locked(folder):
                _clear_abandoned(folder)
                staging = Path(mkdtemp(prefix=_STAGING, dir=folder))
                stack.enter_context(_locked(staging))
                stack.callback(shutil.rmtree, staging, ignore_errors=True)
            yield staging
            with _locked(folder):
                _move_in(staging, folder, last, list(outdated(folder)) if outdated else [])
    except OutputError:
        raise
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror or error
        raise OutputError(f"cannot write to {folder}: {cause}") from None
    finally:
        # Only succeeds if the run left it empty. Parents stay: a parallel run may be about to use them.
        if new_folders:
            with suppress(OSError):
                folder.rmdir()


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Write one file, whole or not at all."""
    with staged(path.parent) as staging:
        write(staging / path.name)


def _move_in(staging: Path, folder: Path, last: str, outdated: list[Path]) -> None:
    names = sorted(
        (path.relative_to(staging) for path in staging.rglob("*") if path.is_file()), key=lambda name: str(name) == last
    )
    for name in names:
        if (folder / name).is_dir():
            raise IsADirectoryError(errno.EISDIR, f"{name} is a folder")
        (folder / name).parent.mkdir(exist_ok=True)
    for path in set(outdated) - {folder / name for name in names}:
        path.unlink(missing_ok=True)
    if last:
        # make compares times, and the last file may have been finished first.
        os.utime(staging / last)
    for name in names:
        os.replace(staging / name, folder / name)
    for emptied in {path.parent for path in outdated} - {folder}:
        with suppress(OSError):
            emptied.rmdir()


@contextmanager
def _locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Yields whether the lock is held. Some network file systems have no locks; runs go on without."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        held = False
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        yield held
    finally:
        os.close(descriptor)


def _clear_abandoned(folder: Path) -> None:
    """A killed run leaves its private folder behind, unlocked."""
    for path in folder.glob(_STAGING + "*"):
        with suppress(OSError), _locked(path, wait=False) as abandoned:
            if abandoned:
                shutil.rmtree(path)
