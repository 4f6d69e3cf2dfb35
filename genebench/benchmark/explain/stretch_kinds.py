"""The kinds of stretch in a pair of transcripts. Their colours, words and marks are tables keyed by `Stretch`.

They stand apart from the code that cuts stretches, so that drawing a chart needs no Polars.
"""

from enum import IntEnum

from genebench.options import SideName


class Stretch(IntEnum):
    """Legends list the kinds in this order. Pictures draw them in it too, so that an edit lies on top."""

    DRIFT_0 = 0
    DRIFT_1 = 1
    DRIFT_2 = 2
    SHARED = 3
    """On both sides, where drift is not scored."""
    MISSED = 4
    EXTRA = 5
    OPPOSITE = 6
    """Of a transcript on the other strand, which is drawn beside a pair and compared with nothing."""


BY_DRIFT = (Stretch.DRIFT_0, Stretch.DRIFT_1, Stretch.DRIFT_2)
DRIFTING = frozenset({Stretch.DRIFT_1, Stretch.DRIFT_2})
EDITS = frozenset({Stretch.MISSED, Stretch.EXTRA})
"""The kinds that only one side has."""
ON_SIDE: dict[SideName, frozenset[Stretch]] = {
    "reference": frozenset(Stretch) - {Stretch.EXTRA},
    "predicted": frozenset(Stretch) - {Stretch.MISSED},
}
