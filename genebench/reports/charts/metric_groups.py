"""The charts that `genebench report` adds: one for each metric group that has no headline chart."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from genebench.benchmark.kernels.arrays import Floats, Ints
from genebench.benchmark.metrics.boundary_exactness import REACH, BoundaryExactness
from genebench.benchmark.metrics.indel import Event
from genebench.benchmark.metrics.region_discovery import TIERS
from genebench.benchmark.metrics.state_transitions import FalseKind, StateTransitions
from genebench.benchmark.metrics.summaries import share, total
from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import Results
from genebench.benchmark.settings import input_kind
from genebench.options import RATES, RateName
from genebench.reports.charts.bars import Panels, bar_grid, in_rows
from genebench.reports.charts.canvas import PANEL_HEAD, Y_AXIS_ROOM, Canvas, Legend, has_values, scale_percentages
from genebench.reports.palette import colour_of, dashes_of
from genebench.reports.wording import MATCH_CLASS_WORDS, RATE_WORDS, coverage, unit_of

_INDEL_WORDS: dict[Event, str] = {
    "5_prime_extensions": "Extended at 5'",
    "3_prime_extensions": "Extended at 3'",
    "whole_insertions": "Whole exon added",
    "joined": "Intron retained",
    "5_prime_deletions": "Cut short at 5'",
    "3_prime_deletions": "Cut short at 3'",
    "whole_deletions": "Whole exon missed",
    "split": "Intron invented",
}
_FALSE_CHANGE_WORDS: dict[FalseKind, str] = {
    "late_catchup": "Too far 3'",
    "premature": "Too far 5'",
    "spurious": "Other false boundaries",
}
_MEAN_OF_PAIRS: dict[RateName, Literal["recall_macro", "precision_macro", "f1_macro"]] = {
    "recall": "recall_macro",
    "precision": "precision_macro",
    "f1": "f1_macro",
}
_DISCOVERY_RATES: tuple[RateName, ...] = ("recall", "precision")

# In inches: the curves of boundary exactness, and the same with their titles and axes.
_CURVES_HEIGHT = 2
_CURVES_ROOM = 2.9
_RECALL_TITLE = "Recall, with tolerance"


def _over_pairs(document: Results) -> str:
    return f"Over pairs (one per {unit_of(document)}), those with an empty side included."


def indel(document: Results) -> Canvas:
    entries = document["predictions"]
    panels: dict[str, list[int]] = {word: [] for word in _INDEL_WORDS.values()}
    captions = []
    for entry in entries.values():
        by_segment_type = entry["indel"]["counts"].values()
        for event, word in _INDEL_WORDS.items():
            panels[word].append(sum(counts[event] for counts in by_segment_type))
        n_exons = total(entry["indel"]["reference_exons"])
        captions.append(f"{coverage(document, entry)}; n = {counted(n_exons, 'reference exon')}")
    subtitle = f"Runs of bases that only one side has. {_over_pairs(document)}"
    return bar_grid(list(entries), "Exon sequence gained and lost", subtitle, in_rows(panels, 4), "events", captions)


def nucleotide_classification(document: Results) -> Canvas:
    entries = document["predictions"]
    calls = [entry["nucleotide_classification"] for entry in entries.values()]
    grid = [
        {f"{RATE_WORDS[rate]}, bases of all pairs": [own[rate] for own in calls] for rate in RATES},
        {f"{RATE_WORDS[rate]}, mean of pairs": [own[_MEAN_OF_PAIRS[rate]] for own in calls] for rate in RATES},
    ]
    captions = [f"bases: {own['tp']:,} shared, {own['fn']:,} missed and {own['fp']:,} extra" for own in calls]
    subtitle = f"{_over_pairs(document)} The top row pools their bases; in the bottom row each pair weighs the same."
    if any("accuracy" in entry for entry in entries.values()):
        subtitle += " Neither is the nucleotide level of the accuracy table, which is over whole annotations."
    return bar_grid(list(entries), "Nucleotides, over pairs", subtitle, grid, "% over pairs", captions, rates=True)


def region_discovery(document: Results) -> Canvas:
    entries = document["predictions"]
    found = [entry["region_discovery"] for entry in entries.values()]
    grid: list[Panels] = []
    for rate in _DISCOVERY_RATES:
        grid.append({f"{RATE_WORDS[rate]}: {tier}": [own[tier][rate] for own in found] for tier in TIERS})
    captions = []
    for own in found:
        calls = own["overlap"]
        n_reference, n_predicted = calls["tp"] + calls["fn"], calls["tp"] + calls["fp"]
        captions.append(f"exons: {n_reference:,} in the reference and {n_predicted:,} predicted")
    subtitle = f"Exons matched one to one, at four degrees of strictness. {_over_pairs(document)}"
    return bar_grid(list(entries), "Region discovery", subtitle, grid, "% over pairs", captions, rates=True)


def structural_coherence(document: Results) -> Canvas:
    entries = document["predictions"]
    counts = [entry["structural_coherence"]["match_classes"] for entry in entries.values()]
    panels = {
        word.capitalize(): [share(own[match_class], total(own)) for own in counts]
        for match_class, word in MATCH_CLASS_WORDS.items()
        if match_class == "exact" or any(own[match_class] for own in counts)
    }
    captions = [f"n = {counted(total(own), 'pair')} with a reference side" for own in counts]
    subtitle = f"The match class of each pair (one per {unit_of(document)}). Those that never occur are left out."
    grid = in_rows(panels, 3)
    return bar_grid(list(entries), "Structural coherence", subtitle, grid, "% of pairs", captions, rates=True)


def state_transitions(document: Results) -> Canvas:
    entries = document["predictions"]
    steps = [entry["state_transitions"] for entry in entries.values()]
    panels = {word: [total(own[kind]) for own in steps] for kind, word in _FALSE_CHANGE_WORDS.items()}
    captions = [_changes_followed(own) for own in steps]
    subtitle = (
        "Places where the prediction enters or leaves an exon or an intron, and the reference does not. "
        + _over_pairs(document)
    )
    if input_kind(document["settings"]) == "annotations":
        subtitle += " A start or stop inside the reference gene is among the others."
    return bar_grid(list(entries), "False exon and intron boundaries", subtitle, [panels], "boundaries", captions)


def _changes_followed(steps: StateTransitions) -> str:
    changes = steps["at_reference_changes"]
    followed = 0
    for by_new_label in changes.values():
        for new_label, by_predicted_label in by_new_label.items():
            followed += by_predicted_label.get(new_label, 0)
    return f"has {followed:,} of the {total(changes):,} reference boundaries that follow a base it labels rightly"


def boundary_exactness(document: Results) -> Canvas:
    entries = document["predictions"]
    edges = [entry["boundary_exactness"] for entry in entries.values()]
    legend = Legend(list(entries), [f"n = {counted(own['iou']['n'], 'matched exon')}" for own in edges])
    subtitle = (
        f"Exons matched one to one, over pairs (one per {unit_of(document)}). "
        "Offsets of 0 are left out; the outer bins hold all beyond."
    )
    # The matrix has a row for each 5' offset, and a column for each 3' offset.
    panels = {
        "Wrong 5' edges": [_wrong_edges_percent(own, summed_axis=1) for own in edges],
        "Wrong 3' edges": [_wrong_edges_percent(own, summed_axis=0) for own in edges],
        _RECALL_TITLE: [_recall_percent(own) for own in edges],
    }
    empty = [title for title, curves in panels.items() if not has_values(curves)]
    panels = {title: curves for title, curves in panels.items() if title not in empty}
    if not panels:
        return Canvas.saying("Boundary exactness", subtitle, "No exon is matched in any prediction.")
    if empty:
        subtitle += f" Left out, with nothing to show: {'; '.join(empty)}."
    canvas = Canvas("Boundary exactness", subtitle, _CURVES_ROOM + legend.height)
    row = canvas.panels(list(panels), Y_AXIS_ROOM, canvas.top + PANEL_HEAD, _CURVES_HEIGHT, gap=0.8)
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        if title == _RECALL_TITLE:
            _draw_curves(axes, np.arange(REACH + 1), curves)
            axes.set(xlim=(-0.5, REACH + 0.5), xlabel="bases allowed at each edge", ylabel="% of reference exons")
        else:
            _draw_curves(axes, np.arange(-REACH, REACH + 1), curves)
            axes.set(xlim=(-REACH - 1, REACH + 1), xlabel="offset toward 3' (bases)", ylabel="% of matched exons")
        scale_percentages(axes, from_zero=title != _RECALL_TITLE)
    legend.draw(canvas, canvas.top + _CURVES_ROOM)
    return canvas


def _recall_percent(edges: BoundaryExactness) -> Floats:
    same_at_both_edges: Floats = np.diag(np.array(edges["recall_within"], dtype=float))
    return 100 * same_at_both_edges


def _wrong_edges_percent(edges: BoundaryExactness, summed_axis: int) -> Floats:
    """Nearly all edges have the offset 0, which would flatten the rest of the curve, so that one is left out."""
    counts = np.sum(edges["offset_matrix"], axis=summed_axis)
    percentages = 100 * counts / (edges["iou"]["n"] or np.nan)
    percentages[REACH] = np.nan
    return percentages


def _draw_curves(axes: Axes, x: Ints, curves: list[Floats]) -> None:
    for i, y in enumerate(curves):
        axes.plot(x, y, "o", color=colour_of(i), linestyle=dashes_of(i), markersize=2.5, linewidth=1.2, clip_on=False)
