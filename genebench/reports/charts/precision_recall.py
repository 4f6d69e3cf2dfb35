"""Precision against recall, with lines of equal F1: a panel for each level."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from genebench.benchmark.kernels.arrays import Floats
from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import Results
from genebench.options import BenchmarkScope
from genebench.reports.charts.canvas import MARGIN, PANEL_HEAD, WIDTH, Canvas, Legend, LineStyle
from genebench.reports.levels import OVER_PAIRS, Column, level_columns, prediction_names
from genebench.reports.palette import GREY, MARKERS, N_COLOURS, colour_of, marker_of
from genebench.reports.wording import shown_levels

# In inches. The gap holds one panel's F1 numbers and the next one's y axis.
_LEFT = 0.7
_GAP = 0.75
_RIGHT = 0.15
_FOOT = 0.6
_FEWEST_IN_A_ROW = 3
_MOST_IN_A_ROW = 4

# In percent: where the axes may begin, and the step between ticks and between lines of equal F1.
_STEP_FROM = {95: 1, 90: 2, 80: 5, 60: 10, 40: 20, 0: 20}
_LEAST_MARGIN = 1
_LINE_COLOUR = "#C8C8C8"
# Points that coincide show through each other.
_FILL_OPACITY = 0.55

_Rate = TypeVar("_Rate", float, Floats)
Point = tuple[float, float]
"""Recall and precision, in percent."""


def accuracy(document: Results) -> Canvas:
    runs = {"": document}
    return precision_recall(runs, level_columns(runs, shown_levels(document)))


def precision_recall(runs: Mapping[str, Results], columns: Sequence[Column]) -> Canvas:
    """Colour tells the predictions apart. Shape tells the runs apart, or the predictions again if there is one run."""
    names = prediction_names(runs)
    panels = {column.title: points for column in columns if (points := _points(column))}
    subtitle = _subtitle(runs, columns)
    if not panels:
        return Canvas.saying("Accuracy", subtitle, "No prediction has both a recall and a precision.")

    styles, keys = _styles_and_keys(list(runs), names, panels)
    n_columns = max(_FEWEST_IN_A_ROW, min(_MOST_IN_A_ROW, len(panels)))
    side = (WIDTH - _LEFT - MARGIN - _RIGHT - _GAP * (n_columns - 1)) / n_columns
    row_height = PANEL_HEAD + side + _FOOT
    n_rows = math.ceil(len(panels) / n_columns)
    canvas = Canvas("Accuracy", subtitle, n_rows * row_height + sum(key.height for key in keys))
    for number, (title, points) in enumerate(panels.items()):
        row, column = divmod(number, n_columns)
        left, top = _LEFT + column * (side + _GAP), canvas.top + PANEL_HEAD + row * row_height
        axes = canvas.panel(title, left, top, side, side)
        _draw_frame(axes, lowest=min(map(min, points.values())))
        axes.set(xlabel="recall (%)", ylabel="precision (%)" if column == 0 else "")
        _draw_points(axes, points, styles)
    top = canvas.top + n_rows * row_height
    for key in keys:
        key.draw(canvas, top)
        top += key.height
    return canvas


def _points(column: Column) -> dict[tuple[str, str], Point]:
    """By run and prediction."""
    points = {}
    for owner, rates in column.rates.items():
        recall, precision = rates["recall"], rates["precision"]
        if recall is not None and precision is not None:
            points[owner] = (100 * recall, 100 * precision)
    return points


def _subtitle(runs: Mapping[str, Results], columns: Sequence[Column]) -> str:
    scopes = {document["settings"]["evaluation_scope"] for document in runs.values()}
    bases = " or ".join(sorted("CDS" if scope == BenchmarkScope.CDS else "exons with UTRs" for scope in scopes))
    over_pairs = [column.level in OVER_PAIRS for column in columns]
    if all(over_pairs):
        over = f"Over pairs ({bases})"
    elif any(over_pairs):
        over = f"Over whole annotations ({bases}), unless a panel says otherwise"
    else:
        over = f"Over whole annotations ({bases})"
    first, *others = runs.values()
    if others:
        over += f", in {counted(len(runs), 'run')}"
    elif "n_genes" in first["reference"]:
        over += f"; the reference has {counted(first['reference']['n_genes'], 'gene')}"
    return f"{over}. Top right is best. Grey lines join points of equal F1. Each panel has its own scale."


def _style(colour: str, marker: str) -> LineStyle:
    fill = to_rgba(colour, _FILL_OPACITY)
    return {"color": colour, "marker": marker, "markerfacecolor": fill, "markersize": 6.5, "linestyle": ""}


def _styles_and_keys(
    runs: Sequence[str], names: Sequence[str], panels: Mapping[str, Mapping[tuple[str, str], Point]]
) -> tuple[dict[tuple[str, str], LineStyle], list[Legend]]:
    """The style of each run's prediction, and the keys that explain them."""
    drawn = {name for points in panels.values() for _, name in points}
    remarks = ["" if name in drawn else "undefined" for name in names]
    # Once colours repeat, the predictions need the shapes more than the runs do.
    if not 1 < len(runs) <= len(MARKERS) or len(names) > N_COLOURS:
        by_name = {name: _style(colour_of(i), marker_of(i)) for i, name in enumerate(names)}
        styles = {(run, name): by_name[name] for run in runs for name in names}
        return styles, [Legend(names, remarks, list(by_name.values()))]
    colours = {name: colour_of(i) for i, name in enumerate(names)}
    markers = {run: marker_of(i) for i, run in enumerate(runs)}
    styles = {(run, name): _style(colours[name], markers[run]) for run in runs for name in names}
    of_names = Legend(names, remarks, [{"color": colour, "linewidth": 6} for colour in colours.values()])
    of_runs = Legend(runs, styles=[_style(GREY, marker) for marker in markers.values()])
    return styles, [of_names, of_runs]


def _draw_points(
    axes: Axes, points: Mapping[tuple[str, str], Point], styles: Mapping[tuple[str, str], LineStyle]
) -> None:
    """Neighbours of one style share an artist, since artists are slow to make. Later points still lie on top."""
    for style, owners in groupby(points, key=styles.__getitem__):
        recalls, precisions = zip(*(points[owner] for owner in owners), strict=True)
        axes.add_line(Line2D(recalls, precisions, clip_on=False, zorder=3, **style))


def _draw_frame(axes: Axes, lowest: float) -> None:
    """Good predictors differ by a few points, so the axes begin not far below the lowest rate."""
    low = next((low for low in _STEP_FROM if low <= lowest - _LEAST_MARGIN), 0)
    ticks = range(low, 101, _STEP_FROM[low])
    axes.set(xlim=(low, 100), ylim=(low, 100), xticks=ticks, yticks=ticks)
    axes.tick_params(labelsize=8)
    axes.spines[:].set_visible(True)
    lines = []
    for f1 in ticks[1:-1]:
        # F1 = 2rp / (r + p) is the same with r and p swapped, so the line runs from (least, 100) to (100, least).
        least = _other_rate(f1, 100)
        recalls = np.geomspace(least, 100, 60)
        lines.append(np.column_stack([recalls, _other_rate(f1, recalls)]))
        # A line is named where it leaves the panel: at the right, or else at the bottom.
        if least >= low:
            axes.text(100, least, f" F1 {f1}", size=6.5, color=GREY, va="center")
        else:
            axes.text(_other_rate(f1, float(low)), low, f" F1 {f1}", size=6.5, color=GREY, va="bottom")
    axes.add_collection(LineCollection(lines, colors=_LINE_COLOUR, linewidths=0.7, zorder=1), autolim=False)


def _other_rate(f1: float, rate: _Rate) -> _Rate:
    """The precision that gives this F1 at this recall, or the reverse.

    >>> _other_rate(75, 100.0)
    60.0
    """
    return f1 * rate / (2 * rate - f1)
