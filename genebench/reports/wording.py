"""How numbers and error kinds read, the same in the terminal, the charts and the page."""

from genebench.benchmark.summaries import Json

UNDEFINED = "n/a"
MATCH_CLASS_WORDS = {
    "exact": "exact",
    "boundary_shift_terminal": "start/end moved",
    "boundary_shift_internal": "splice site moved",
    "missing_segments": "exons missing",
    "extra_segments": "exons added",
    "partial_overlap": "partly same exons",
    "substitution": "no exon the same",
    "no_overlap": "no base shared",
    "missed": "no partner",
}


def number(value: float | None, digits: int = 1) -> str:
    return UNDEFINED if value is None else f"{value:,.{digits}f}"


def percent(fraction: float | None, digits: int = 1, sign: str = "%") -> str:
    """Never rounds to all or nothing: 100.0 means that there was no error."""
    if fraction is None:
        return UNDEFINED
    step = 10.0**-digits
    value = 100 * fraction
    if 0 < value < step / 2:
        return f"<{step:.{digits}f}{sign}"
    return f"{min(value, 100 - step) if value < 100 else value:.{digits}f}{sign}"


def drift_shares(drift: Json) -> list[float | None]:
    return [None if value is None else value / 100 for value in drift["shift_percent"]]


def unit_of(document: Json) -> str:
    """What pairs are made of."""
    return str(document["settings"].get("pairing", "array"))


def paired_counts(document: Json, entry: Json) -> tuple[int, int]:
    """How many reference units have a partner, and how many there are."""
    if pairing := entry.get("pairing"):
        return pairing["n_paired"], pairing["n_paired"] + pairing["n_reference_only"]
    return entry["input"]["n_paired"], document["reference"]["n_transcripts"]


def coverage(document: Json, entry: Json) -> str:
    paired, n = paired_counts(document, entry)
    return f"paired {paired:,} of {n:,} reference {unit_of(document)}s"


def common_errors(entry: Json) -> list[tuple[str, int]]:
    """The match classes other than `exact` that occur, most common first."""
    classes = entry["structural_coherence"]["match_classes"]
    errors = [(name, classes[name]) for name in MATCH_CLASS_WORDS if name != "exact" and classes[name]]
    return sorted(errors, key=lambda error: -error[1])
