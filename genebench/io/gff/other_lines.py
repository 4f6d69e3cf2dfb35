"""Sort the lines of a chunk that are no features: comments, sequences, a tool's chatter, and damaged rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask
from genebench.io.gff.bad_lines import MISALIGNED_ROW, UNTABBED_ROW

IGNORED = r'^[\s\x{feff}"\x1a]*(?:#|$|(?:track|browser)(?:\s|$))'
OPENS_SEQUENCES = r'^[\s\x{feff}"]*(?:##FASTA\b|>)'

# The scanner lets three stray lines pass as titles, so the first that is an error is always among this many.
_MOST_STRAYS = 8


class Line(NamedTuple):
    number: int
    text: str


class Skipped(NamedTuple):
    """Some lines that have no tab."""

    n: int = 0
    first: Line | None = None


@dataclass
class OtherLines:
    """Chunks are read side by side, so none knows if the one before it ended among sequences."""

    first_content: Line | None = None
    """The first line that is no feature, blank or comment."""
    strays: list[Line] = field(default_factory=list)
    """The first lines that look like rows and lack their columns."""
    leading_text: Skipped = field(default_factory=Skipped)
    """Above the chunk's first feature or sequence header. It may be the rest of a sequence."""
    later_text: Skipped = field(default_factory=Skipped)
    ends_in_sequences: bool | None = False
    """None if the chunk has no feature and no sequence header."""


def sort_other_lines(number: Ints, text: pl.Series, is_wide: Mask, n_lines: int) -> OtherLines:
    """The arrays have an entry for each of a chunk's lines that is no feature. A wide one has at least 8 columns."""
    opens_sequences = text.str.contains(OPENS_SEQUENCES).to_numpy()
    is_content = ~text.str.contains(IGNORED).to_numpy() & ~opens_sequences

    # A feature ends the sequences above it, so each line looks up to the nearest feature or header.
    follows_feature = np.diff(number, prepend=0) > 1
    is_landmark = opens_sequences | follows_feature
    own_index = np.where(is_landmark, np.arange(len(number)), -1)
    landmark = np.maximum.accumulate(own_index)
    is_leading = landmark < 0
    in_sequences = opens_sequences[landmark] & ~is_leading

    def first(mask: Mask, n: int = 1) -> list[Line]:
        return [Line(int(number[i]), text[i]) for i in np.flatnonzero(mask)[:n].tolist()]

    def skipped(mask: Mask) -> Skipped:
        return Skipped(int(mask.sum()), first(mask)[0]) if mask.any() else Skipped()

    found = OtherLines(first_content=skipped(is_content | opens_sequences).first)
    if number[-1] == n_lines:
        found.ends_in_sequences = None if is_leading[-1] else bool(in_sequences[-1])
    if is_content.any():
        is_stray, is_text = _strays_and_text(text, is_content, is_wide)
        found.strays = first(is_stray, _MOST_STRAYS)
        found.leading_text = skipped(is_text & is_leading)
        found.later_text = skipped(is_text & ~is_leading & ~in_sequences)
    return found


def _strays_and_text(text: pl.Series, is_content: Mask, is_wide: Mask) -> tuple[Mask, Mask]:
    """Which lines are damaged rows, and which are plain text.

    A wide line may be neither: a row of column names, or a feature that no scope needs.
    """
    is_stray = np.zeros(len(text), dtype=bool)
    is_text = is_content & ~is_wide
    # Most of these lines are sequences. They have no separators, which spares them the slow patterns.
    separated = np.flatnonzero(is_content & text.str.contains("[\t ,;]").to_numpy())
    candidates, wide = text[separated], is_wide[separated]
    looks_like_row = (candidates.str.contains(MISALIGNED_ROW) | candidates.str.contains(UNTABBED_ROW)).to_numpy()
    has_tab = candidates.str.contains("\t", literal=True).to_numpy()
    # A spreadsheet pads a line of plain text with empty cells.
    has_one_cell = ~candidates.str.strip_chars_end().str.contains("\t", literal=True).to_numpy()
    is_stray[separated] = looks_like_row | (has_tab & ~wide)
    is_text[separated] = has_one_cell & ~is_stray[separated]
    return is_stray, is_text
