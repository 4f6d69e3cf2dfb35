"""How numbers and error kinds read, the same in the terminal, the charts and the page."""

from typing import Literal

from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.benchmark.explain.table_rows import REGIONS_PREFIX
from genebench.benchmark.metrics.phase_drift import PhaseDrift
from genebench.benchmark.metrics.region_discovery import TIERS
from genebench.benchmark.metrics.structural_coherence import MatchClass
from genebench.benchmark.metrics.summaries import Calls
from genebench.benchmark.model.notes import MISMATCH_SIGNS, counted
from genebench.benchmark.results import AccuracyTable, Confusion, LevelScores, PredictionResult, Results
from genebench.benchmark.settings import input_kind
from genebench.options import (
    LEAST_SHARE_OF_LONGER,
    LEVELS,
    RELATIONS,
    BenchmarkScope,
    Level,
    Outcome,
    RateName,
    Relation,
    bases_forgiven,
)

_CheckKey = Literal[
    "n_complete", "n_no_start_codon", "n_no_stop_codon", "n_partial_codon", "n_internal_stop", "n_noncanonical_intron"
]

_SMALLEST_P_SHOWN = 1e-300
_INTRON_LEVELS: tuple[Level, ...] = ("intron", "donor", "acceptor", "intron_chain")
_LEAST_SHARE_SPLICED = 0.01
_TRANSCRIPT_ENDS: dict[Level, str] = {"start": "transcript start", "stop": "transcript end"}

UNDEFINED = "n/a"
RATE_WORDS: dict[RateName, str] = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
# How many of `common_errors` the terminal has room for.
N_COMMON_ERRORS = 3
MATCH_CLASS_WORDS: dict[MatchClass, str] = {
    "exact": "exact",
    "boundary_shift_internal": "inner edges moved",
    "boundary_shift_terminal": "outer edge moved",
    "missing_segments": "exons missing",
    "extra_segments": "exons added",
    "partial_overlap": "some exons differ",
    "substitution": "no exon the same",
    "no_overlap": "no base shared",
    "missed": "no partner",
}
OUTCOME_WORDS: dict[Outcome, str] = {
    "right": "right",
    "overlooked": "overlooked",
    "invented": "invented",
    "wrong_frame": "wrong frame",
    "split": "split",
    "fused": "fused",
    "wrong_splicing": "wrong splicing",
    "wrong_5_prime": "wrong 5' end",
    "wrong_3_prime": "wrong 3' end",
    "wrong_both_ends": "both ends wrong",
}
RELATION_WORDS: dict[Relation, str] = {relation: relation.replace("_", " ") for relation in RELATIONS}
# Where a predicted gene with each relation lies.
PLACE_WORDS: dict[Relation, str] = {
    "match": "on a matching transcript",
    "same_introns": "around a reference gene\u2019s introns",
    "fragment": "within a reference transcript",
    "extension": "around a reference transcript",
    "shares_splice_site": "at a reference splice site",
    "overlap": "overlapping a reference gene",
    "antisense": "antisense to a reference gene",
    "intronic": "in an intron",
    "intergenic": "between genes",
}
RATES_KEY = "Recall: matched share of the reference. Precision: of the prediction."
FAULT_WORDS: dict[_CheckKey, str] = {
    "n_complete": "complete",
    "n_no_start_codon": "no start",
    "n_no_stop_codon": "no stop",
    "n_partial_codon": "partial codon",
    "n_internal_stop": "internal stop",
    "n_noncanonical_intron": "non-canonical intron",
}
STRETCH_WORDS = {
    Stretch.DRIFT_0: "in step",
    Stretch.DRIFT_1: "drift 1",
    Stretch.DRIFT_2: "drift 2",
    Stretch.SHARED: "shared, drift not scored",
    Stretch.MISSED: "missed",
    Stretch.EXTRA: "extra",
    Stretch.OPPOSITE: "on the other strand",
}
# Drift also skips a pair with an empty side, but its outcome says that already.
SKIP_WORDS = {"short": "under 3 predicted bases", "non_divisible": "the reference has a partial codon"}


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
    if value < 100:
        value = min(value, 100 - step)
    return f"{value:.{digits}f}{sign}"


def points(difference: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return number(None if difference is None else 100 * difference)


def drift_shares(drift: PhaseDrift) -> list[float | None]:
    return [None if value is None else value / 100 for value in drift["shift_percent"]]


def mismatch_signs(document: Results) -> list[str]:
    """The messages that must stand beside the scores. One on the reference comes with every prediction."""
    notes = [note for entry in document["predictions"].values() for note in entry["notes"]]
    return list(dict.fromkeys(note["message"] for note in notes if note["code"] in MISMATCH_SIGNS))


def unit_of(document: Results) -> str:
    """What pairs are made of."""
    settings = document["settings"]
    return settings["pairing"] if input_kind(settings) == "annotations" else "array"


def gene_noun(document: Results) -> str:
    """What is right or wrong as a whole. Each label array stands as a gene."""
    return "gene" if input_kind(document["settings"]) == "annotations" else "array"


def paired_counts(document: Results, entry: PredictionResult) -> tuple[int, int]:
    """How many reference units have a partner, and how many there are."""
    if input_kind(document["settings"]) == "annotations":
        pairing = entry["pairing"]
        return pairing["n_paired"], pairing["n_paired"] + pairing["n_reference_only"]
    # Results of version 0.1 have the count only once, for all predictions.
    return entry["input"]["n_paired"], entry["input"].get("n_reference", document["reference"]["n_transcripts"])


def coverage(document: Results, entry: PredictionResult) -> str:
    paired, n = paired_counts(document, entry)
    return f"paired {paired:,} of {counted(n, f'reference {unit_of(document)}')}"


def common_errors(entry: PredictionResult) -> list[tuple[MatchClass, int]]:
    """The match classes other than `exact` that occur, most common first."""
    classes = entry["structural_coherence"]["match_classes"]
    errors = [(name, classes[name]) for name in MATCH_CLASS_WORDS if name != "exact" and classes[name]]
    return sorted(errors, key=lambda error: -error[1])


def confusion_scores(table: Confusion) -> list[str]:
    """The MCC, and then those of Helixer's F1 scores that are defined."""
    f1 = {"genic": table["genic_f1"], "subgenic": table["subgenic_f1"], "phase": table["phase_f1"]}
    defined = [f"{name} F1 {percent(value)}" for name, value in f1.items() if value is not None]
    return [f"MCC {number(table['mcc'], 3)}", *defined]


def cut_genes(document: Results) -> str | None:
    """Stands beside the scores, since the genes that are left are not a fair sample."""
    reference = document["reference"]
    if n_cut := reference.get("n_cut"):
        genes = counted(n_cut + reference["n_genes"], "reference gene")
        return (
            f"{n_cut:,} of {genes} reach an edge of the windows and are not scored. "
            "Long genes are cut most, and each piece counts as one."
        )
    return None


def can_occur(document: Results, kind: Outcome | Relation) -> bool:
    """Frames need codons, and a label array is one pair, which nothing can split or fuse."""
    settings = document["settings"]
    if kind == "wrong_frame":
        return settings["evaluation_scope"] == BenchmarkScope.CDS
    return kind not in ("split", "fused") or input_kind(settings) == "annotations"


def setting_rows(document: Results) -> dict[str, str]:
    """The settings that are in force, by their titles."""
    return {key.replace("_", " "): _setting_text(value) for key, value in document["settings"].items() if value}


def _setting_text(value: object) -> str:
    """
    >>> _setting_text({"cds": [2, 3], "intron": [4]}), _setting_text(True)
    ('cds = 2, 3; intron = 4', 'yes')
    """
    if isinstance(value, dict):
        return "; ".join(f"{key} = {_setting_text(part)}" for key, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "yes" if value is True else str(value)


def stratum_title(document: Results, by: str) -> str:
    if by.startswith(REGIONS_PREFIX):
        return f"“{by.removeprefix(REGIONS_PREFIX)}”"
    if by != "length":
        return by
    return "CDS length" if document["settings"]["evaluation_scope"] == BenchmarkScope.CDS else "exonic length"


def p_value(value: float | None, equals: str = "") -> str:
    """Never rounds up to 0.05, which would read as not under it."""
    if value is None:
        return UNDEFINED
    if value < _SMALLEST_P_SHOWN:
        return f"< {_SMALLEST_P_SHOWN}"
    if value < 0.05:
        value = min(value, 0.049)
    return f"{equals}{value:.2g}"


def level_title(document: Results, level: Level) -> str:
    """Without codons, `start` and `stop` are the ends of the transcript."""
    if document["settings"]["evaluation_scope"] != BenchmarkScope.CDS and level in _TRANSCRIPT_ENDS:
        return _TRANSCRIPT_ENDS[level]
    return level.replace("_", " ")


def shown_levels(document: Results) -> list[Level]:
    """The levels that the run has, less those of introns if no input is of a spliced genome."""
    tables = [entry["accuracy"] for entry in document["predictions"].values()]
    levels = [level for level in LEVELS if level in tables[0]]
    if any(map(_is_spliced, tables)):
        return levels
    return [level for level in levels if level not in _INTRON_LEVELS]


def has_introns(document: Results) -> bool:
    """Label arrays have no accuracy table to tell by, and may have introns."""
    return input_kind(document["settings"]) == "arrays" or "intron" in shown_levels(document)


def _is_spliced(table: AccuracyTable) -> bool:
    """A bacterium has a few gaps too, where a gene has a programmed frameshift or an insertion."""
    spliced, transcripts = table["intron_chain"], table["transcript"]
    return (
        spliced["n_reference"] > _LEAST_SHARE_SPLICED * transcripts["n_reference"]
        or spliced["n_predicted"] > _LEAST_SHARE_SPLICED * transcripts["n_predicted"]
    )


def levels_key(document: Results) -> str:
    """What a reader needs to know of the accuracy table."""
    parts = [RATES_KEY]
    if "frame" in shown_levels(document):
        parts.append("Frame: bases in frame. Protein 95: genes at least 95% right.")
    return " ".join([*parts, tolerance_key(document)]).rstrip()


def tolerance_key(document: Results) -> str:
    tolerance = document["settings"].get("end_tolerance")
    if tolerance == "any":
        return (
            f"A transcript needs only the right introns, or if it has none, {LEAST_SHARE_OF_LONGER:.0%} overlap. "
            f"In the rows of exons, starts and ends, a transcript's ends may be {bases_forgiven(tolerance)} bases off."
        )
    return f"A transcript's two ends may be {counted(tolerance, 'base')} off." if tolerance else ""


def level_rows(document: Results, entry: PredictionResult) -> dict[str, LevelScores]:
    """The accuracy table; for label arrays, the rates over pairs that stand in for it."""
    if input_kind(document["settings"]) == "annotations":
        return {level_title(document, level): entry["accuracy"][level] for level in shown_levels(document)}
    rows = {}
    if bases := entry.get("nucleotide_classification"):
        rows["nucleotide"] = as_level(bases)
    if exons := entry.get("region_discovery"):
        rows |= {f"exon, {tier}": as_level(exons[tier]) for tier in TIERS}
    return rows


def as_level(calls: Calls) -> LevelScores:
    return {
        "n_reference": calls["tp"] + calls["fn"],
        "n_predicted": calls["tp"] + calls["fp"],
        "matched_reference": calls["tp"],
        "matched_predicted": calls["tp"],
        "recall": calls["recall"],
        "precision": calls["precision"],
        "f1": calls["f1"],
    }
