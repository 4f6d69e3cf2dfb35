"""Colours that stay apart under colour blindness: Okabe and Ito's, then Paul Tol's."""

from typing import Literal

from genebench.benchmark.explain.stretch_kinds import Stretch
from genebench.options import Outcome

GREY = "#595959"

STRETCH_COLOURS = {
    Stretch.DRIFT_0: "#9FADB6",
    Stretch.DRIFT_1: "#E69F00",
    Stretch.DRIFT_2: "#AA3377",
    Stretch.SHARED: "#CDD5DA",
    Stretch.MISSED: "#222222",
    Stretch.EXTRA: "#0072B2",
    Stretch.OPPOSITE: "#009E73",
}

# Paul Tol's muted scheme. The three errors at the ends are all blues and greens.
OUTCOME_COLOURS: dict[Outcome, str] = {
    "overlooked": "#333333",
    "invented": "#BBBBBB",
    "wrong_frame": "#AA4499",
    "split": "#DDCC77",
    "fused": "#999933",
    "wrong_splicing": "#CC6677",
    "wrong_5_prime": "#88CCEE",
    "wrong_3_prime": "#44AA99",
    "wrong_both_ends": "#332288",
}
# How much red, green and blue add to brightness (ITU-R BT.601).
_BRIGHTNESS = (0.299, 0.587, 0.114)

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
N_COLOURS = len(_PREDICTIONS)
Dashes = Literal["solid", "dashed", "dotted", "dashdot"]
_DASHES: tuple[Dashes, ...] = ("solid", "dashed", "dotted", "dashdot")
_PREDICTIONS_PER_DASH = 4
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*", "h")


def colour_of(prediction: int) -> str:
    return _PREDICTIONS[prediction % len(_PREDICTIONS)]


def dashes_of(prediction: int) -> Dashes:
    """Thin lines need more than colour once there are many."""
    return _DASHES[prediction // _PREDICTIONS_PER_DASH % len(_DASHES)]


def marker_of(number: int) -> str:
    """Each time that the colours begin again, the shapes move on by one, so that the two together stay distinct."""
    return MARKERS[(number + number // N_COLOURS) % len(MARKERS)]


def ink_on(colour: str) -> str:
    """The colour of text that can be read on this one.

    >>> ink_on("#332288"), ink_on("#DDCC77")
    ('white', 'black')
    """
    parts = bytes.fromhex(colour.removeprefix("#"))
    brightness = sum(weight * part for weight, part in zip(_BRIGHTNESS, parts, strict=True))
    return "white" if brightness < 128 else "black"
