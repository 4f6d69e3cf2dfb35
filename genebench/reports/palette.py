"""Colours that stay apart under colour blindness: Okabe and Ito's, then Paul Tol's."""

from typing import Literal

GREY = "#595959"

# By `Stretch`: drift 0, 1 and 2, shared, missed, extra.
STRETCH_COLOURS = ("#9FADB6", "#E69F00", "#AA3377", "#CDD5DA", "#222222", "#0072B2")

_PREDICTIONS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#999933",
    "#882255",
    "#333333",
    "#DDCC77",
    "#999999",
)
Dashes = Literal["solid", "dashed", "dotted", "dashdot"]
_DASHES: tuple[Dashes, ...] = ("solid", "dashed", "dotted", "dashdot")


def colour_of(prediction: int) -> str:
    return _PREDICTIONS[prediction % len(_PREDICTIONS)]


def dashes_of(prediction: int) -> Dashes:
    """Thin lines need more than colour once there are many."""
    return _DASHES[prediction // 4 % len(_DASHES)]
