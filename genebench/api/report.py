"""What `genebench report` does."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import polars as pl

from genebench import formats
from genebench.api.stored import lacks_phases, lost_sequences_note, open_folder, with_common_gene_numbers
from genebench.benchmark.explain.gene_verdicts import gene_table, genes_of_both_sides
from genebench.benchmark.explain.judgement import judged, outcome_counts, relation_counts
from genebench.benchmark.explain.review import review
from genebench.benchmark.explain.significance import block_rows, comparison_rows
from genebench.benchmark.explain.stored_transcripts import by_prediction, sequences_of
from genebench.benchmark.explain.strata import precision_table, recall_table, strata_of_genes
from genebench.benchmark.explain.table_rows import ComparisonRow, schema_of
from genebench.benchmark.model.notes import Note, a_few
from genebench.benchmark.prepare.selection import Regions
from genebench.benchmark.results import Results
from genebench.benchmark.settings import input_kind
from genebench.errors import InputError, OutputError, UsageError
from genebench.io.sources import check_one_stdin, files_among
from genebench.io.tables import read_region_files
from genebench.options import ChartFormat
from genebench.paths import PathLike, path_as_text
from genebench.reports.charts.canvas import Canvas, house_style
from genebench.reports.charts.catalogue import CHARTS, applicable
from genebench.reports.charts.strata import HOW_TO_READ, strata_chart
from genebench.reports.files.bed_tracks import write_tracks
from genebench.reports.files.folder import staged
from genebench.reports.files.result_folder import checksums, folder_of
from genebench.reports.files.staging import Staging
from genebench.reports.files.tsv import write_tsv
from genebench.reports.page.browser_data import browser_data
from genebench.reports.page.findings import findings
from genebench.reports.page.render import Figure, GeneParts, render_page

_NO_PHASES = (
    "This folder is from version 0.1, which kept no phases. It has no frame or protein levels, and outcomes judge the "
    "frame only where a CDS has whole codons. Run `genebench eval` again for the rest."
)


class RegionSets(NamedTuple):
    """What `--regions` names, read and matched to a result's sequences."""

    files: Mapping[str, PathLike]
    by_name: Mapping[str, Regions]
    notes: list[Note]


def write_report(
    folder: Path,
    chart_format: ChartFormat,
    progress: Callable[[str], None],
    regions: Mapping[str, PathLike] | RegionSets = MappingProxyType({}),
    bare: bool = False,
) -> Path:
    """Returns the path of the page.

    `regions` are BED or GFF files by the name of their regions, or what was read from such files.
    `bare` is for the charts' files, not the page.
    """
    folder = folder_of(folder)
    checksums_at_start = checksums(folder)
    document, transcripts = open_folder(folder)
    if not isinstance(regions, RegionSets):
        regions = read_region_sets(regions, document, transcripts)
    for note in regions.notes:
        _add_note(document, note)

    if transcripts is not None:
        progress("Comparing the predictions")
        transcripts = _judged_for_report(document, transcripts)

    def check_unchanged() -> None:
        if checksums(folder) != checksums_at_start:
            results = path_as_text(folder / formats.RESULTS)
            raise OutputError(f"{results} changed while the report was made; run `genebench report` again")

    inputs = [folder / name for name in (formats.RESULTS, formats.TRANSCRIPTS, formats.PAIRS)]
    inputs += files_among(regions.files.values())
    with staged(folder, last=formats.REPORT, inputs=inputs, check=check_unchanged) as staging, house_style():
        figures: dict[str, Figure] = {}

        def add_chart(name: str, canvas: Canvas, how_to_read: str) -> None:
            progress(f"Drawing {name}")
            figures[name] = Figure(canvas.save(ChartFormat.PNG), how_to_read)
            is_as_on_page = chart_format is ChartFormat.PNG and not bare
            content = figures[name].png if is_as_on_page else canvas.save(chart_format, bare=bare)
            staging.add(f"{name}.{chart_format}").write_bytes(content)

        for name in applicable(document):
            add_chart(name, CHARTS[name].draw(document), CHARTS[name].how_to_read)

        genes = None
        if transcripts is not None:
            comparison, genes = _explain_genes(document, transcripts, regions.by_name, staging)
            if chart := strata_chart(document, genes.recall, genes.precision):
                add_chart("strata", chart, HOW_TO_READ)
        else:
            comparison = comparison_rows(document, None)
        comparison_table = pl.DataFrame(comparison, schema=schema_of(ComparisonRow), orient="row")
        write_tsv(staging.add(formats.COMPARISON), [comparison_table])
        paths = {name: path_as_text(path) for name, path in regions.files.items()}
        page = render_page(document, figures, comparison, genes, paths)
        staging.add(formats.REPORT).write_bytes(page.encode(errors="backslashreplace"))
    return folder / formats.REPORT


def read_region_sets(files: Mapping[str, PathLike], document: Results, transcripts: pl.DataFrame | None) -> RegionSets:
    """Refuses regions that could hold no gene, since "none lie in repeats" would read as a finding."""
    if not files:
        return RegionSets({}, {}, [])
    if not isinstance(files, Mapping):
        raise UsageError(f"regions takes a name for each file, such as {{'repeats': 'repeats.bed'}}, not {files!r}")
    if transcripts is None or input_kind(document["settings"]) == "arrays":
        raise UsageError("--regions needs genes on a genome, and this folder was made from label arrays")
    check_one_stdin(files.values())
    sequences = sequences_of(transcripts)
    by_name, notes = {}, []
    for name, path in files.items():
        regions = read_region_files([path])
        if not regions.names:
            raise InputError(f"{path_as_text(path)}: has no regions")
        by_name[name], lost = regions.on_sequences(sequences)
        if lost == regions.names:
            raise InputError(
                f"{path_as_text(path)}: no region is on a sequence that was scored. "
                f"It names {a_few(lost)}, and the genes are on {a_few(sequences)}"
            )
        if lost:
            notes.append(lost_sequences_note(f"--regions {name}", lost))
    return RegionSets(files, by_name, notes)


def _add_note(document: Results, note: Note) -> None:
    """The page takes its notes from the predictions' entries."""
    for entry in document["predictions"].values():
        entry["notes"].append({"code": note.code, "message": note.message})


def _judged_for_report(document: Results, transcripts: pl.DataFrame) -> pl.DataFrame:
    """Also gives the document its outcomes where it has none: for label arrays, and in folders of version 0.1."""
    if lacks_phases(document, transcripts):
        _add_note(document, Note("no_phases", _NO_PHASES))
    transcripts = with_common_gene_numbers(document, transcripts)
    transcripts = judged(transcripts, document["settings"]["evaluation_scope"])
    for name, entry in document["predictions"].items():
        if "outcomes" not in entry:
            entry["outcomes"] = outcome_counts(transcripts.filter(prediction=name))
    return transcripts


def _explain_genes(
    document: Results, transcripts: pl.DataFrame, regions: Mapping[str, Regions], staging: Staging
) -> tuple[list[ComparisonRow], GeneParts]:
    """Writes the tables of strata and the tracks, and returns what the page needs."""
    names, settings = list(document["predictions"]), document["settings"]
    on_a_genome = input_kind(settings) == "annotations"
    reviewed = review(transcripts, names, settings["evaluation_scope"])
    genes = genes_of_both_sides(transcripts)
    reference_genes = gene_table(reviewed, genes)

    strata = strata_of_genes(genes, regions, on_a_genome)
    recall = recall_table(strata, reference_genes, names)
    precision = precision_table(strata, genes, names)
    write_tsv(staging.add(formats.STRATA), [recall])
    write_tsv(staging.add(formats.PRECISION), [precision])

    comparison = comparison_rows(document, reference_genes)
    if on_a_genome:
        comparison += block_rows(names, genes)
        for track in write_tracks(staging.folder / formats.TRACKS, transcripts, reviewed, names):
            staging.add(f"{formats.TRACKS}/{track.name}")

    relations = {name: relation_counts(own) for name, own in by_prediction(transcripts, names).items()}
    found = findings(document, reference_genes, recall, precision, comparison, relations)
    return comparison, GeneParts(found, relations, recall, precision, browser_data(document, transcripts, strata))
