"""The summary that `genebench eval` prints: 80 columns, one screen."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import InputSummary, Results
from genebench.benchmark.settings import InputKind, input_kind
from genebench.reports.terminal.layout import TITLE_WIDTH, WIDTH, wrapped
from genebench.reports.terminal.one_prediction import one_prediction_lines
from genebench.reports.terminal.side_by_side import side_by_side_lines
from genebench.reports.text import shortened
from genebench.reports.wording import cut_genes, mismatch_signs

_NARROWEST_PATH = 8


def summary_lines(document: Results, written: Sequence[Path] = ()) -> Iterator[str]:
    entries = document["predictions"]
    scope = document["settings"]["evaluation_scope"]
    kind, reference = input_kind(document["settings"]), document["reference"]
    yield _describe("Reference", reference["path"] or "", f"{_sizes(reference, kind)}; scope {scope}")
    if len(entries) == 1:
        ((name, entry),) = entries.items()
        yield _describe("Prediction", name, _sizes(entry["input"], kind))
        yield from one_prediction_lines(document, entry)
    else:
        yield from side_by_side_lines(document)
    if cut := cut_genes(document):
        yield from wrapped("Cut", cut)
    for sign in mismatch_signs(document):
        yield from wrapped("Caution", sign)
    if written:
        files = ", ".join(path.name for path in written if path.suffix != ".png")
        charts = sum(path.suffix == ".png" for path in written)
        yield from wrapped("Files", f"{written[0].parent}/: {files}" + (f", {charts} PNG" if charts else ""))


def _sizes(described: InputSummary, kind: InputKind) -> str:
    if kind == "annotations":
        return f"{counted(described['n_genes'], 'gene')}, {counted(described['n_transcripts'], 'transcript')}"
    return f"{counted(described['n_arrays'], 'array')}, {counted(described['n_pairs'], 'pair')}"


def _describe(title: str, name: str, details: str) -> str:
    tail = f" ({details})"
    room = max(_NARROWEST_PATH, WIDTH - TITLE_WIDTH - len(tail))
    return title.ljust(TITLE_WIDTH) + shortened(name, room) + tail
