"""A paragraph for a paper's methods, which says how a result was scored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import Results
from genebench.benchmark.settings import Settings, input_kind
from genebench.options import BASES_FOR_ANY, LEAST_SHARE_OF_LONGER, PROTEIN_LEVELS, BenchmarkScope
from genebench.reports.text import in_prose, printable

_RATES = (
    "Recall (sensitivity) is the matched share of the reference, precision is the matched share of the prediction, "
    "and F1 is their harmonic mean."
)
_PROTEIN_SHARES = in_prose([f"{share:.0%}" for share in PROTEIN_LEVELS.values()], "or")
_CODING_LEVELS = (
    "At the frame level, a base also had to have the same position in its codon. At the protein levels, a gene was "
    f"matched if one of its transcripts and one of the other side shared, in frame, at least {_PROTEIN_SHARES} of the "
    "bases that either had."
)


def methods_paragraph(document: Results) -> str:
    """It holds no counts and no names of inputs, so one paragraph serves all the species that were scored alike."""
    is_arrays = input_kind(document["settings"]) == "arrays"
    sentences = _on_arrays(document) if is_arrays else _on_annotations(document)
    return printable(" ".join(sentences))


def methods_of_runs(runs: Mapping[str, Results]) -> str:
    """One paragraph; or, if the runs were scored in different ways, one for each way, under the names of its runs."""
    alike = defaultdict(list)
    for run, document in runs.items():
        alike[methods_paragraph(document)].append(printable(run))
    if len(alike) == 1:
        return f"{next(iter(alike))}\n"
    return "\n".join(f"For {in_prose(names)}:\n{paragraph}\n" for paragraph, names in alike.items())


def _is_coding(settings: Settings) -> bool:
    return settings["evaluation_scope"] == BenchmarkScope.CDS


def _opening(document: Results, what: str) -> str:
    bases = "coding sequence (CDS) only" if _is_coding(document["settings"]) else "exons, UTRs included"
    return f"{what} were compared with the reference using genebench {document['genebench_version']}, on {bases}."


def _on_arrays(document: Results) -> Iterator[str]:
    settings = document["settings"]
    yield _opening(document, "Predicted per-base labels")
    yield "Each array was scored against the reference's as one transcript, and no stop codons were added."
    entries = document["predictions"].values()
    if any(entry["input"]["n_pairs"] != entry["input"]["n_arrays"] for entry in entries):
        yield "Masked positions were left out, and each stretch between them was scored as a pair of its own."
    if settings.get("infer_introns"):
        yield "Background between exonic bases was read as intron."
    if "region_discovery" in settings["metrics"]:
        yield "Exons were matched one to one, and an exact match required both boundaries to be identical."
    yield _RATES


def _on_annotations(document: Results) -> Iterator[str]:
    settings = document["settings"]
    yield _opening(document, "Gene predictions")
    yield from _windows(document)
    yield from _selection(settings)
    if _is_coding(settings):
        yield "CDS rows that were themselves marked as pseudogenic were left out."
        yield _stop_codons(document)
    yield "Matches had to be on the same sequence and strand, and what several isoforms share was counted once."
    yield from _matches(settings)
    yield "A gene was matched if any of its transcripts was."
    if any("frame" in entry["accuracy"] for entry in document["predictions"].values()):
        yield _CODING_LEVELS
    yield _RATES
    if settings["metrics"]:
        units = "genes" if settings["pairing"] == "gene" else "distinct transcripts"
        yield f"For the metrics over pairs, {units} were paired one to one, in order of the share of bases in common."


def _has_reference_of_windows(document: Results) -> bool:
    return "n_cut" in document["reference"]


def _windows(document: Results) -> Iterator[str]:
    if document["settings"].get("windows") or _has_reference_of_windows(document):
        yield "Per-base labels of genomic windows were decoded into transcripts."
    if _has_reference_of_windows(document):
        yield (
            "Reference genes that reach an edge of the windows or a masked position were not scored, "
            "nor were the predicted genes that stand for them or lie at or beyond such an edge."
        )


def _selection(settings: Settings) -> Iterator[str]:
    if conditions := settings.get("where"):
        yield f"Only reference transcripts with {in_prose(conditions)} were kept."
    if min_length := settings.get("min_length"):
        bases = "coding base" if _is_coding(settings) else "exonic base"
        yield f"Predicted transcripts with fewer than {counted(min_length, bases)} were dropped."
    regions, excluded = _file_names(settings.get("region", [])), _file_names(settings.get("exclude", []))
    # Version 0.1, which had no end tolerance, chose each transcript by itself.
    by_gene = "end_tolerance" in settings
    units = "genes" if by_gene else "transcripts"
    if regions:
        yield f"Scoring was restricted to {units} within {in_prose(regions)}."
    if excluded:
        yield f"{units.capitalize()} that overlap the regions in {in_prose(excluded)} were set aside."
    if by_gene and (regions or excluded):
        yield "A predicted gene that overlaps reference genes was kept or set aside with the closest of them."
    if settings.get("shared_sequences"):
        yield "For each prediction, only the sequences on which both it and the reference have transcripts were scored."
    if settings.get("isoforms") == "longest":
        measure = "CDS" if _is_coding(settings) else "spliced length"
        yield f"On both sides, each gene was represented by the isoform with the longest {measure}."
    else:
        yield "Genes were not reduced to one isoform."


def _file_names(paths: Sequence[str]) -> list[str]:
    """Folders mean nothing to a reader. A region such as `2R:1-500` has none."""
    return [PurePath(path).name for path in paths]


def _stop_codons(document: Results) -> str:
    settings = document["settings"]
    grown = {entry["stop_codons_added_to"] for entry in document["predictions"].values()}
    if grown == {None}:
        return "Each CDS was scored as given, with no stop codons added."
    sides = {"reference": "the reference", "prediction": "a prediction"}
    whose = in_prose([words for side, words in sides.items() if grown & {side, "both"}])
    if settings.get("genome"):
        code = settings.get("genetic_code")
        table = f" (NCBI translation table {code})" if code else ""
        return f"In {whose}, a CDS that lacked its stop codon was extended by it if the genome has one there{table}."
    return f"Stop codons were added to {whose}, whose CDS ends were systematically 3 bases short of the other side's."


def _matches(settings: Settings) -> Iterator[str]:
    tolerance = settings.get("end_tolerance", 0)
    if not tolerance:
        yield "An exon was matched if both its boundaries were exact, and a transcript if all its exons were."
    elif tolerance == "any":
        yield (
            "A spliced transcript was matched if all its introns were exact, wherever its ends lay, and an unspliced "
            f"one if it shared at least {LEAST_SHARE_OF_LONGER:.0%} of the longer of the two. For exons, starts and "
            "ends, splice sites had to be exact, and the outer ends of a transcript could be up to "
            f"{counted(BASES_FOR_ANY, 'base')} off."
        )
    else:
        yield (
            "For an exon or a transcript to be matched, its splice sites had to be exact, "
            f"and the outer ends of a transcript could be up to {counted(tolerance, 'base')} off."
        )
