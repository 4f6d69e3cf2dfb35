"""Time shell commands, and print the results as Markdown."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""


def run(command: str, folder: Path) -> Cost:
    with (folder / "last.log").open("wb") as log:
        start = time.perf_counter()
        process = subprocess.Popen(["bash", "-c", command], cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {command}\n{(folder / 'last.log').read_text()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def median_costs(commands: list[str], folder: Path, repeats: int) -> list[Cost]:
    """The commands take turns, so that a change in the machine's load falls on all of them."""
    rounds = [[run(command, folder) for command in commands] for _ in range(repeats)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
