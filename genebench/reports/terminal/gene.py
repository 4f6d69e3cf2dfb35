"""Draw a gene in the terminal."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from genebench.benchmark.explain.stretch_kinds import EDITS, Stretch
from genebench.reports.gene_picture import LEFT_OUT, GenePicture, Lane, Pair, Panel
from genebench.reports.gene_scale import Bar, Scale
from genebench.reports.terminal.layout import Heading

_MARKS = {
    Stretch.DRIFT_0: "=",
    Stretch.DRIFT_1: "1",
    Stretch.DRIFT_2: "2",
    Stretch.SHARED: "#",
    Stretch.MISSED: "x",
    Stretch.EXTRA: "+",
    Stretch.OPPOSITE: "<",
}
_INTRON = "-"
# The ANSI codes of yellow, magenta, red and blue.
_COLOURS = {Stretch.DRIFT_1: 33, Stretch.DRIFT_2: 35, Stretch.MISSED: 31, Stretch.EXTRA: 34}
_COLOUR_OF_MARK = {_MARKS[kind]: code for kind, code in _COLOURS.items()}
_INDENT = len("  pred ")
_FEWEST_CELLS = 32
_LEGEND = (
    "5' to 3', long introns shrunk.  = in step  1 2 drift  # not scored",
    "x missed  + extra  - intron  < other strand  ^ first edit that breaks the frame",
)


def gene_lines(pictures: Sequence[GenePicture], width: int, *, colour: bool) -> Iterator[str]:
    cells = max(_FEWEST_CELLS, width - _INDENT)
    for picture in pictures:
        yield Heading(picture.title)
        axis = _axis(picture.scale, cells)
        for panel in picture.panels:
            yield ""
            yield Heading(f"{panel.title}: {panel.verdict}")
            yield " " * _INDENT + axis
            for pair in panel.pairs:
                yield from _pair_lines(picture.scale, pair, cells, colour)
            yield from _closing_lines(panel)
        yield ""
    yield from _LEGEND


def _axis(scale: Scale, cells: int) -> str:
    # A number needs its tick, a blank, and a cell to spare for rounding.
    room = len(f"|{scale.end:,}  ") / cells
    *ticks, last = scale.ticks(room)
    line = ""
    for tick in ticks:
        line = line.ljust(_cell(tick.place, cells)) + f"|{tick.position:,}"
    return line + f" {last.position:,}|".rjust(cells - len(line))


def _pair_lines(scale: Scale, pair: Pair, cells: int, colour: bool) -> Iterator[str]:
    yield f"  {pair.caption}"
    for lane in pair.lanes:
        marks = _marks(scale, lane, cells)
        yield f"  {lane.role}".ljust(_INDENT) + (_coloured(marks) if colour else marks)
    for span in _cells(scale, [edit for edit in pair.edits if edit.breaks_frame], cells):
        yield " " * (_INDENT + span.start) + "^"
    for words in pair.edits_in_words:
        yield " " * _INDENT + words


def _closing_lines(panel: Panel) -> Iterator[str]:
    if panel.is_cut_short:
        yield f"  {LEFT_OUT}"
    if panel.isoform_remarks:
        yield "  Isoforms without a match:"
        yield from (f"    {remark}" for remark in panel.isoform_remarks)


def _cell(place: float, cells: int) -> int:
    return math.floor(place * cells + 0.5)


def _cells(scale: Scale, bars: Sequence[Bar], cells: int) -> list[range]:
    """The cells that each bar takes, which are at least one."""
    spans = []
    for extent in scale.extents(bars):
        low, high = (_cell(place, cells) for place in extent)
        low = min(low, cells - 1)
        spans.append(range(low, max(high, low + 1)))
    return spans


def _marks(scale: Scale, lane: Lane, cells: int) -> str:
    spans = _cells(scale, lane.bars, cells)
    first, last = min(span[0] for span in spans), max(span[-1] for span in spans)
    line = [_INTRON if cell >= first else " " for cell in range(last + 1)]
    # Bars may share a cell. So that an edit of one base still shows, edits go on last, and the shortest last of all.
    order = sorted(zip(lane.bars, spans, strict=True), key=lambda item: (item[0].kind in EDITS, -len(item[1])))
    for bar, span in order:
        line[span.start : span.stop] = _MARKS[bar.kind] * len(span)
    return "".join(line)


def _coloured(marks: str) -> str:
    pieces = []
    for mark, run in groupby(marks):
        text = "".join(run)
        pieces.append(f"\x1b[{_COLOUR_OF_MARK[mark]}m{text}\x1b[0m" if mark in _COLOUR_OF_MARK else text)
    return "".join(pieces)
