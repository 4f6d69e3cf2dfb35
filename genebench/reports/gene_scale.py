"""Where a base lies in the picture of a gene: 5' to 3', with long introns shrunk. `scale.js` is the page's twin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.benchmark.kernels.intervals import Intervals, union
from genebench.benchmark.model.notes import counted
from genebench.reports.wording import STRETCH_WORDS

# All gaps together take at most about this much room, next to 1 for all exons.
GAP_ROOM = 0.5
# A lone gap gets no more room than one of two would.
FEWEST_GAPS = 2


class Bar(NamedTuple):
    """A stretch, 1-based and inclusive."""

    start: int
    end: int
    kind: Stretch
    breaks_frame: bool = False

    def __str__(self) -> str:
        words = f"{counted(self.end - self.start + 1, 'base')} {STRETCH_WORDS[self.kind]}"
        words += f" at {self.start:,}-{self.end:,}"
        return f"{words}: breaks the frame" if self.breaks_frame else words


class Tick(NamedTuple):
    place: float
    position: int


class Scale:
    """Places run from 0 at the 5' end to 1."""

    def __init__(self, bars: Sequence[Bar], *, minus: bool) -> None:
        self._bars, self._minus = bars, minus
        cover = union(Intervals(np.array([b.start for b in bars]), np.array([b.end + 1 for b in bars])))
        self.start, self.end = int(cover.start[0]), int(cover.end[-1]) - 1
        # From one edge to the next, covered parts and gaps take turns.
        self._edges = cover.edges
        widths = np.diff(self._edges).astype(float)
        covered, gaps = widths[::2], widths[1::2]
        widest_gap = GAP_ROOM * covered.sum() / max(FEWEST_GAPS, len(gaps))
        widths[1::2] = np.minimum(gaps, widest_gap)
        self._places = np.append(0, np.cumsum(widths)) / widths.sum()

    def extents(self, bars: Sequence[Bar]) -> list[tuple[float, float]]:
        """Where each bar begins and ends. A call reads the whole scale, so ask for a lane's bars together."""
        edges = [[bar.start for bar in bars], [bar.end + 1 for bar in bars]]
        low, high = np.interp(edges, self._edges, self._places)
        if self._minus:
            low, high = 1 - high, 1 - low
        return list(zip(low.tolist(), high.tolist(), strict=True))

    def ticks(self, room: float) -> list[Tick]:
        """The two ends, and the first bases of bars in between: on an uneven scale, round numbers would mislead.

        A number takes `room` on the right of its tick, and the last on the left.
        """
        first, last = (self.end, self.start) if self._minus else (self.start, self.end)
        positions = [bar.end if self._minus else bar.start for bar in self._bars]
        places = [low for low, _ in self.extents(self._bars)]
        ticks = [Tick(0, first)]
        for tick in sorted(map(Tick, places, positions)):
            if ticks[-1].place + room <= tick.place <= 1 - 2 * room:
                ticks.append(tick)
        return [*ticks, Tick(1, last)]
