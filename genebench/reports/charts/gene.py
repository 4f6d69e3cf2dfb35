"""Draw a gene as an image."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.reports.charts.canvas import MARGIN, WIDTH, Canvas
from genebench.reports.gene_picture import LEFT_OUT, GenePicture, Lane, Pair
from genebench.reports.gene_scale import Bar, Scale
from genebench.reports.palette import GREY, STRETCH_COLOURS
from genebench.reports.wording import STRETCH_WORDS

# In inches.
_ROW = 0.2
_LEFT = 0.7
_LEGEND_ROOM = 0.5
_LEGEND_FROM_BOTTOM = 0.1
# In rows, which are the unit of the y axis.
_BLOCK_HEIGHT = 0.7
_MARK_BELOW_LANE = 0.55
_TICK_HEIGHT = 0.7
# In widths of the picture. An edit of one base must still show.
_THINNEST = 0.003
_TICK_ROOM = 0.11
_TICK_PADDING = 0.004
# The letters of a line, by the size of its type.
_LETTERS = {12: 70, 9: 100, 8: 125}


class _Text(NamedTuple):
    text: str
    size: int = 8
    left: float = MARGIN
    colour: str = "black"


class _Lane(NamedTuple):
    scale: Scale
    lane: Lane
    frame_breaks: list[Bar]


# A `Scale` stands for its axis.
_Row = _Text | _Lane | Scale
_BLANK = _Text("")


def gene_chart(pictures: Sequence[GenePicture]) -> Canvas:
    rows = list(_rows(pictures))
    subtitle = "5' to 3', with long introns shrunk. The reference is above each prediction."
    canvas = Canvas(pictures[0].title, subtitle, len(rows) * _ROW + _LEGEND_ROOM)
    (axes,) = canvas.panels([""], _LEFT, canvas.top, len(rows) * _ROW)
    axes.set(xlim=(-0.005, 1.005), ylim=(len(rows), 0))
    axes.set_axis_off()
    for number, row in enumerate(rows):
        y = number + 0.5
        inches = canvas.top + y * _ROW
        if isinstance(row, _Text):
            weight = "bold" if row.size > _BLANK.size else "normal"
            canvas.text(row.left, inches, row.text, size=row.size, color=row.colour, weight=weight)
        elif isinstance(row, _Lane):
            canvas.text(MARGIN, inches, row.lane.role, size=8, color=GREY)
            _draw_lane(axes, row.scale, row.lane, y)
            for low, high in row.scale.extents(row.frame_breaks):
                axes.plot((low + high) / 2, y + _MARK_BELOW_LANE, "^", color="black", markersize=5, clip_on=False)
        else:
            _draw_axis(axes, row, y)
    _draw_legend(canvas)
    return canvas


def _rows(pictures: Sequence[GenePicture]) -> Iterator[_Row]:
    for picture in pictures:
        # The first picture's title is that of the canvas.
        if picture is not pictures[0]:
            yield from _wrapped(_Text(picture.title, size=12))
            yield _BLANK
        for panel in picture.panels:
            yield from _wrapped(_Text(f"{panel.title}: {panel.verdict}", size=9))
            yield picture.scale
            for pair in panel.pairs:
                yield from _pair_rows(picture.scale, pair)
            if panel.is_cut_short:
                yield _Text(LEFT_OUT)
            yield _BLANK


def _pair_rows(scale: Scale, pair: Pair) -> Iterator[_Row]:
    yield from _wrapped(_Text(pair.caption))
    frame_breaks = [edit for edit in pair.edits if edit.breaks_frame]
    for lane in pair.lanes:
        yield _Lane(scale, lane, frame_breaks if lane is pair.lanes[-1] else [])
    yield from _wrapped(_Text("; ".join(pair.edits_in_words), left=_LEFT, colour=GREY))


def _wrapped(row: _Text) -> list[_Text]:
    lines = textwrap.wrap(row.text, _LETTERS[row.size], break_on_hyphens=False)
    return [row._replace(text=line) for line in lines]


def _draw_axis(axes: Axes, scale: Scale, y: float) -> None:
    top, bottom = y - _TICK_HEIGHT / 2, y + _TICK_HEIGHT / 2
    axes.plot([0, 1], [bottom, bottom], color=GREY, linewidth=0.5)
    for place, position in scale.ticks(_TICK_ROOM):
        axes.plot([place, place], [top, bottom], color=GREY, linewidth=0.5)
        x, align = (place - _TICK_PADDING, "right") if place == 1 else (place + _TICK_PADDING, "left")
        axes.text(x, y, f"{position:,}", size=7, color=GREY, ha=align, va="center")


def _draw_lane(axes: Axes, scale: Scale, lane: Lane, y: float) -> None:
    bars = sorted(lane.bars, key=lambda bar: bar.kind)
    extents = scale.extents(bars)
    # The introns are one line behind all bars.
    left, right = min(low for low, _ in extents), max(high for _, high in extents)
    axes.plot([left, right], [y, y], color=GREY, linewidth=0.7, zorder=0)
    boxes = [(low, max(high - low, _THINNEST)) for low, high in extents]
    colours = [STRETCH_COLOURS[bar.kind] for bar in bars]
    axes.broken_barh(boxes, (y - _BLOCK_HEIGHT / 2, _BLOCK_HEIGHT), facecolors=colours)


def _draw_legend(canvas: Canvas) -> None:
    keys = [Patch(color=STRETCH_COLOURS[kind], label=STRETCH_WORDS[kind]) for kind in Stretch]
    marker = Line2D([], [], marker="^", color="black", linestyle="", label="first frame break")
    handles = [*keys, marker]
    corner = (MARGIN / WIDTH, _LEGEND_FROM_BOTTOM / canvas.height)
    canvas.figure.legend(
        handles=handles, loc=corner, ncols=len(handles), frameon=False, fontsize=8, handlelength=1, columnspacing=1
    )
