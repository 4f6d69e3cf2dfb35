"""The command line as a process: signals, child processes, threads and temporary files."""

import json
import os
import pstats
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import ENVIRONMENT, PREDICTIONS, REFERENCE, shell, snapshot

from genebench import evaluate

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only on Linux do other processes draw")

PAIR = [str(REFERENCE), str(PREDICTIONS[0])]
ALL_FILES = {
    "results.json",
    "pairs.tsv",
    "transcripts.parquet",
    "outcomes.png",
    "phase_drift.png",
    "length_emd.png",
    "position_bias.png",
}
STOP_SIGNALS = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM]
PRELUDE = """
import atexit, os, signal, sys, threading, time

def have_cores(n):
    os.sched_getaffinity = lambda pid: set(range(n))

have_cores(2)
# The tests may themselves run under nohup, or in the background.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    signal.signal(number, signal.SIG_DFL)
"""
# Each process that is about to save a chart leaves a file named after it, and then waits.
STUCK_IN_DRAWING = """
from matplotlib.figure import Figure
def stuck(*_, **__):
    open(f"drawing-{os.getpid()}", "w").close()
    time.sleep(120)
Figure.savefig = stuck
"""
# Matplotlib has made its temporary folder by the time it imports this module.
STUCK_IN_LOADING = """
def stuck(event, details):
    if event == "import" and details[0] == "matplotlib.figure":
        open("loading", "w").close()
        time.sleep(120)
sys.addaudithook(stuck)
"""


def program(setup, *arguments):
    """The command line, after some Python that sets the scene."""
    return [sys.executable, "-c", f"{PRELUDE}\n{setup}\nfrom genebench.cli.main import main; main()", *arguments]


@pytest.fixture
def temporary(tmp_path):
    """The run's TMPDIR."""
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


def read_only_home(temporary):
    return {
        "HOME": "/dev/null",
        "XDG_CONFIG_HOME": "",
        "XDG_CACHE_HOME": "",
        "MPLCONFIGDIR": "",
        "TMPDIR": str(temporary),
    }


@contextmanager
def running(command, env=None):
    env = ENVIRONMENT | (env or {})
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return "(zombie)" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


@linux_only
@pytest.mark.parametrize("number", [*STOP_SIGNALS, signal.SIGKILL])
def test_no_painter_outlives_the_run(number):
    with running(program(STUCK_IN_DRAWING, "eval", *PAIR)) as process:
        assert eventually(lambda: len(list(Path().glob("drawing-*"))) == 2)
        painters = [path.name.removeprefix("drawing-") for path in Path().glob("drawing-*")]
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=30)[1]
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
        assert eventually(lambda: all(map(has_ended, painters)))


@linux_only
def test_the_run_draws_by_itself_if_its_painters_die():
    setup = "os.register_at_fork(after_in_child=lambda: os._exit(1))"
    assert shell(program(setup, "eval", *PAIR, "-q", "-o", "out")).stderr == ""
    assert set(snapshot("out")) == ALL_FILES


@linux_only
def test_the_painters_do_the_drawing():
    setup = "atexit.register(lambda: print('matplotlib' in sys.modules))"
    assert shell(program(setup, "eval", *PAIR, "-o", "out")).stdout.endswith("False\n")
    assert set(snapshot("out")) == ALL_FILES


@pytest.mark.parametrize("number", STOP_SIGNALS)
@pytest.mark.parametrize("command", [["eval", *PAIR], ["labels", PAIR[0], "-o", "a.npz"]], ids=["eval", "labels"])
def test_a_stopped_run_leaves_no_copy_of_the_genome(command, number, temporary):
    os.mkfifo("genome")
    with (
        running(program("", *command, "--genome", "genome"), {"TMPDIR": str(temporary)}) as process,
        open("genome", "w"),
    ):
        os.killpg(process.pid, number)
        errors = process.communicate(timeout=30)[1]
    assert errors == ("interrupted\n" if number == signal.SIGINT else "")
    assert process.returncode == 128 + number
    assert snapshot(temporary) == {}


def test_a_run_under_nohup_goes_on():
    os.mkfifo("pipe")
    with running(["nohup", "genebench", "eval", REFERENCE, "pipe", "-o", "out"]) as process:
        with open("pipe", "wb") as pipe:
            os.killpg(process.pid, signal.SIGHUP)
            pipe.write(PREDICTIONS[0].read_bytes())
        assert process.wait(timeout=60) == 0
    assert set(snapshot("out")) == ALL_FILES


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_read_only_home_leaves_no_folder(threads, temporary):
    shell(program("", "eval", *PAIR, "--threads", threads, "-o", "out"), env=read_only_home(temporary))
    assert set(snapshot("out")) == ALL_FILES
    assert snapshot(temporary) == {}


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_read_only_home_leaves_no_folder_of_a_stopped_run(threads, temporary):
    with running(program(STUCK_IN_LOADING, "eval", *PAIR, "--threads", threads), read_only_home(temporary)) as process:
        assert eventually(Path("loading").exists)
        assert list(temporary.glob("matplotlib-*"))
        process.terminate()
        assert process.wait(timeout=30) == 143
    assert snapshot(temporary) == {}


@pytest.mark.parametrize(
    "setup",
    [
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.register_at_fork(after_in_child=lambda: os._exit(1))",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "def no_fork(): raise BlockingIOError(11, 'Resource temporarily unavailable')\nos.fork = no_fork",
    ],
    ids=["SIGCHLD ignored and a dead painter", "SIGCHLD ignored", "no fork"],
)
def test_trouble_with_child_processes_changes_nothing(setup):
    assert shell(program(setup, "eval", *PAIR, "-q", "-o", "out")).stderr == ""
    evaluate(*PAIR).write("expected")
    assert snapshot("out") == snapshot("expected")


def test_no_thread_can_be_started():
    setup = 'def no_thread(_): raise RuntimeError("can\'t start new thread")\nthreading.Thread.start = no_thread'
    assert shell(program(setup, "eval", *PAIR), exit=1).stderr.startswith("error: cannot start a thread")


def test_polars_cannot_start_a_thread():
    # No thread of Rust's can have a stack of a petabyte.
    done = shell(program("", "eval", *PAIR), env={"RUST_MIN_STACK": str(10**15)}, exit=1)
    assert "error: cannot start a thread" in done.stderr


@pytest.mark.parametrize("inputs", ["- a.npz", "<(cat a.npz) model=a.npz", "a.npz -"])
def test_fail_under_refuses_label_files_from_a_pipe(inputs):
    np.savez("a.npz", a=[0, 1, 1, 1], __labels__=json.dumps({"background": 0, "cds": 1}))
    done = shell(f"genebench eval {inputs} --fail-under gene.f1=0.5 < <(cat a.npz)", exit=2)
    assert "label files of single transcripts do not have" in done.stderr
    assert os.listdir() == ["a.npz"]


def polars_threads(cores, *arguments, users_setting=""):
    setup = f"have_cores({cores}); atexit.register(lambda: print(sys.modules['polars'].thread_pool_size(), flush=True))"
    if not users_setting:
        setup += "; del os.environ['POLARS_MAX_THREADS']"
    return int(shell(program(setup, *arguments), env={"POLARS_MAX_THREADS": users_setting}).stdout.split()[-1])


@pytest.mark.parametrize(
    "command",
    [
        ["eval", *PAIR, "--json"],
        ["report", "scores"],
        ["show", "scores", "NM_006849"],
        ["summarize", "scores", "--no-plots"],
        ["labels", PAIR[0], "-o", "a.npz"],
    ],
    ids=lambda command: command[0],
)
def test_each_command_bounds_polars_on_a_large_node(command):
    evaluate(*PAIR, metrics=[]).write("scores", plots=False)
    assert polars_threads(64, *command) == 8
    assert polars_threads(64, *command, "--threads", "12") == 12


def test_the_bound_respects_affinity_and_the_users_setting():
    command = ["eval", *PAIR, "--json"]
    assert polars_threads(3, *command) == 3
    assert polars_threads(3, *command, "--threads", "5") == 3
    assert polars_threads(64, *command, users_setting="20") == 20
    assert polars_threads(64, *command, "--threads", "5", users_setting="20") == 5


def test_a_profiler_can_write_its_file():
    shell([sys.executable, "-m", "cProfile", "-o", "profile", "-m", "genebench", "eval", *PAIR])
    assert "write_result" in pstats.Stats("profile").get_stats_profile().func_profiles


def test_drawing_the_headline_charts_imports_no_polars():
    evaluate(*PAIR).write("scores", plots=False)
    code = (
        "import json, sys; from genebench.reports.charts.catalogue import draw_headline_charts\n"
        "charts = draw_headline_charts(json.load(open('scores/results.json')))\n"
        "print(len(charts), 'polars' in sys.modules)"
    )
    assert shell([sys.executable, "-c", code]).stdout == "4 False\n"


def test_a_report_on_one_prediction_imports_only_scipys_special_functions():
    evaluate(*PAIR, metrics=[]).write("scores", plots=False)
    imported = shell(program("atexit.register(lambda: print(*sys.modules))", "report", "scores")).stdout.split()
    assert {"scipy.special", "scipy.stats", "scipy.optimize"}.intersection(imported) == {"scipy.special"}
