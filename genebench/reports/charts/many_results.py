"""A chart of runs by predictions."""

import math

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from genebench.benchmark.kernels.arrays import Floats
from genebench.options import LEVELS
from genebench.reports.charts.canvas import MARGIN, WIDTH, Canvas, room_for
from genebench.reports.many_results import Ranking, formatted, metric_title, ranked_over, ranking
from genebench.reports.scalars import is_rate, lower_is_better
from genebench.reports.text import shortened_apart

_MOST_NAMED_RUNS = 60
_MOST_NAMED_PREDICTIONS = 30
_MOST_WITH_VALUES = 12
_MOST_LETTERS = 32
# The colour map gets lighter as it gets greener. A cell with less green than this needs white text.
_DARK_BELOW_GREEN = 0.6
_NO_VALUE = "#B0B0B0"
# What a metric is over, by the first part of its name. All others are over pairs.
_OVER = {**dict.fromkeys([*LEVELS, "outcomes", "end_distances"], "whole annotations"), "confusion": "all positions"}

# In inches.
_ROW = 0.24
_UPRIGHT_HEAD = 0.3
# `room_for` includes a margin, and names that stand under the subtitle need less.
_SPARE_MARGIN = 0.2
_FOOT = 0.95
_KEY_GAP = 0.2
_KEY_WIDTH = 3.5
_KEY_HEIGHT = 0.12


def runs_chart(tidy: pl.DataFrame, metric: str) -> Canvas:
    ranked = ranking(tidy, metric)
    runs, predictions = tidy["run"].unique(maintain_order=True), ranked.table["prediction"]
    grid = _grid(tidy.filter(metric=metric), runs, predictions)
    rows, run_names = _ticks(runs, _MOST_NAMED_RUNS)
    columns, prediction_names = _ticks(predictions, _MOST_NAMED_PREDICTIONS)

    left, height = room_for(run_names), _ROW * len(rows)
    column_width = (WIDTH - left - MARGIN) / len(columns)
    upright = room_for(prediction_names) - MARGIN < column_width
    head = _UPRIGHT_HEAD if upright else room_for(prediction_names) - _SPARE_MARGIN
    canvas = Canvas(metric_title(metric), _subtitle(ranked, tidy, metric), head + height + _FOOT)

    (axes,) = canvas.panels([""], left, canvas.top + head, height)
    colours = mpl.colormaps["viridis_r" if lower_is_better(metric) else "viridis"].with_extremes(bad=_NO_VALUE)
    shown = 100 * grid if is_rate(metric) else grid
    lowest, highest = _colour_range(shown)
    image = axes.imshow(shown, cmap=colours, vmin=lowest, vmax=highest, aspect="auto", interpolation="nearest")
    # Enlarging the values takes half the time and memory of enlarging their colours, and gives the same pixels.
    image.set_interpolation_stage("data")
    axes.set_yticks(rows, run_names, size=8.5)
    axes.set_xticks(columns, prediction_names, size=8.5, rotation=0 if upright else 90)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    if len(runs) <= _MOST_NAMED_RUNS and len(predictions) <= _MOST_WITH_VALUES:
        _write_values(axes, image, grid, metric)

    (key,) = canvas.panels([""], max(left, WIDTH - _KEY_WIDTH), canvas.top + head + height + _KEY_GAP, _KEY_HEIGHT)
    canvas.figure.colorbar(image, cax=key, orientation="horizontal", label=metric_title(metric))
    return canvas


def _grid(cells: pl.DataFrame, runs: pl.Series, predictions: pl.Series) -> Floats:
    """A row per run and a column per prediction, with NaN where there is no value."""
    row = cells["run"].replace_strict(runs, range(len(runs)), return_dtype=pl.Int64)
    column = cells["prediction"].replace_strict(predictions, range(len(predictions)), return_dtype=pl.Int64)
    grid = np.full((len(runs), len(predictions)), np.nan)
    grid[row.to_numpy(), column.to_numpy()] = cells["value"].to_numpy()
    return grid


def _colour_range(values: Floats) -> tuple[float, float]:
    """Given one value, Matplotlib would spread the key to both sides of it, and so past 100%."""
    defined = values[~np.isnan(values)]
    if not defined.any():
        return 0, 1
    lowest, highest = float(defined.min()), float(defined.max())
    return (lowest, highest) if lowest < highest else (min(0, lowest), max(0, highest))


def _ticks(names: pl.Series, most: int) -> tuple[range, list[str]]:
    """The places and the names of all, or of every second or third if there are too many."""
    places = range(0, len(names), math.ceil(len(names) / most))
    return places, shortened_apart((names[place] for place in places), _MOST_LETTERS)


def _subtitle(ranked: Ranking, tidy: pl.DataFrame, metric: str) -> str:
    if ranked.common_runs:
        order = f"Predictions by mean rank over {ranked_over(ranked, tidy)}, best first."
    else:
        order = "The predictions are not ranked: no run has a value for all of them."
    over = _OVER.get(metric.partition("/")[0], "pairs")
    return f"Over {over}. {order} Brighter is better; a grey cell has no value."


def _write_values(axes: Axes, image: AxesImage, grid: Floats, metric: str) -> None:
    green = image.to_rgba(np.asarray(image.get_array()))[:, :, 1]
    for row, column in np.argwhere(~np.isnan(grid)):
        ink = "white" if green[row, column] < _DARK_BELOW_GREEN else "black"
        axes.text(column, row, formatted(metric, grid[row, column]), ha="center", va="center", size=8, color=ink)
