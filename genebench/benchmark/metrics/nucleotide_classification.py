"""Each position as a yes-or-no call."""

from genebench.benchmark.measures import Measures
from genebench.benchmark.structure import State, Structure
from genebench.benchmark.summaries import Json, confusion

COLUMNS = {"neither_bases": None}


def collect(structure: Structure, measures: Measures) -> None:
    measures.extend(neither_bases=structure.bases[:, State.NEITHER])


def summarize(measures: Measures) -> Json:
    rates = confusion(measures["shared_bases"], measures["extra_bases"], measures["missed_bases"])
    return {"tn": int(measures["neither_bases"].sum()), **rates}
