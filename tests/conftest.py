import shutil
from contextlib import chdir
from types import SimpleNamespace

import pytest
from helpers import EXAMPLE, PREDICTIONS, REFERENCE, cli, run
from hypothesis import HealthCheck, settings
from outcome_run import outcome_files
from reading import Page, saved_charts
from worked_run import worked_files

from genebench.benchmark.kernels import chains

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def example_report(tmp_path_factory):
    """The example's result folder, with its report. Not to be changed."""
    folder = tmp_path_factory.mktemp("example") / "scores"
    cli("eval", REFERENCE, *PREDICTIONS, "--genome", EXAMPLE / "genome.fa.gz", "-o", folder)
    cli("report", folder)
    return folder


@pytest.fixture
def example_copy(example_report, tmp_path):
    return shutil.copytree(example_report, tmp_path / "scores")


def _shown(folder, write_inputs, *options):
    with chdir(folder.parent), saved_charts() as charts:
        terminal = run("eval", *write_inputs(), *options, "-o", folder, "--multiqc", "--no-plots").stdout
        run("report", folder)
    return SimpleNamespace(terminal=terminal, page=Page(folder), charts=charts, folder=folder)


@pytest.fixture(scope="session")
def worked(tmp_path_factory):
    """What the run of `worked_run` shows: its `terminal`, `page`, `charts` by title, and `folder`. Only to be read."""
    return _shown(tmp_path_factory.mktemp("worked") / "scores", worked_files)


@pytest.fixture(scope="session")
def every_outcome(tmp_path_factory):
    """The same for the run of `outcome_run`."""
    return _shown(tmp_path_factory.mktemp("outcomes") / "scores", outcome_files, "--stop-codons", "as-written")


@pytest.fixture
def overlaps_listed(monkeypatch):
    """How many pairs of segments each search has listed."""
    counts = []

    class CountingSearch(chains.OverlapSearch):
        def pairs(self):
            counts.append(self.n_overlaps)
            return super().pairs()

    monkeypatch.setattr(chains, "OverlapSearch", CountingSearch)
    return counts
