import shutil

import pytest
from helpers import EXAMPLE, PREDICTIONS, REFERENCE, cli
from hypothesis import HealthCheck, settings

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
