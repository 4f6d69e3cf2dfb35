"""Cut dense label arrays into pieces in which nothing changes. All later steps cost nothing per position."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genebench.benchmark.arrays.rows import Rows
from genebench.benchmark.kernels.arrays import Array, Ints, Mask, following, offsets_of
from genebench.benchmark.model.labels import IGNORED, Label, LabelConfig
from genebench.errors import InputError

# A batch this small stays in the processor's cache, which takes a tenth off the time for 40,000 arrays.
_PIECES_AT_ONCE = 1 << 16
# Bounds the memory for comparing the neighbours in a whole chromosome.
_POSITIONS_AT_ONCE = 1 << 22
# PyTorch's loss functions skip this value by default.
_USUAL_IGNORED_VALUE = -100
MASK_ADVICE = "true means leave out, so give an attention mask as masks=(attention_mask == 0)"


class Pieces(NamedTuple):
    """Of some consecutive arrays. From `array` on, each field has one entry per piece."""

    first_array: int
    array_length: Ints
    """For each array. An empty one has no piece."""
    array: Ints
    """Counted from `first_array`."""
    start: Ints
    """Within the array."""
    length: Ints
    reference: Ints
    predicted: Ints
    """With `reference`, an index into `LabelConfig.values`. It means nothing where the piece is not kept."""
    is_masked: Mask
    is_kept: Mask
    """Neither masked, nor ignored by its reference value."""


@dataclass(frozen=True)
class MaskCounts:
    """The signs of masks that were meant the other way round. The counts of batches add up."""

    n_positions: int = 0
    n_masked: int = 0
    n_genic_masked: int = 0

    @classmethod
    def of(cls, pieces: Pieces, labels: LabelConfig, *, has_masks: bool) -> "MaskCounts":
        n_positions = int(pieces.array_length.sum())
        if not has_masks:
            return cls(n_positions)
        length, reference = pieces.length[pieces.is_masked], pieces.reference[pieces.is_masked]
        is_genic = (reference >= 0) & (labels.codes[reference] != Label.background)
        return cls(n_positions, int(length.sum()), int(length[is_genic].sum()))

    def __add__(self, other: "MaskCounts") -> "MaskCounts":
        return MaskCounts(
            self.n_positions + other.n_positions,
            self.n_masked + other.n_masked,
            self.n_genic_masked + other.n_genic_masked,
        )

    @property
    def hide_most(self) -> bool:
        return 2 * self.n_masked > self.n_positions


class _RowPieces(NamedTuple):
    start: Ints
    reference: Array
    predicted: Array
    is_masked: Mask


def pieces_of(reference: Rows, predicted: Rows, masks: Rows | None, labels: LabelConfig) -> Iterator[Pieces]:
    """In batches, of which there is at least one."""
    parts: list[_RowPieces] = []
    lengths: list[int] = []
    first_array = n_pieces = 0
    for index in range(len(reference)):
        truth = reference.row(index)
        calls = truth if predicted is reference else _same_length(predicted, index, reference, len(truth))
        mask = None if masks is None else _same_length(masks, index, reference, len(truth))
        parts.append(_cut(truth, calls, mask))
        lengths.append(len(truth))
        n_pieces += len(parts[-1].start)
        if n_pieces >= _PIECES_AT_ONCE:
            yield _checked(parts, lengths, first_array, (reference, predicted), labels)
            parts, lengths, first_array, n_pieces = [], [], index + 1, 0
    if parts or not first_array:
        yield _checked(parts, lengths, first_array, (reference, predicted), labels)


def _same_length(side: Rows, index: int, reference: Rows, length: int) -> Array:
    row = side.row(index)
    if len(row) != length:
        raise InputError(
            f"array {side.keys[index]!r} has length {len(row):,} in {side.name}, but {length:,} in {reference.name}"
            f"{side.advice_on_length}"
        )
    return row


def _cut(truth: Array, calls: Array, mask: Array | None) -> _RowPieces:
    left_out = None if mask is None else np.asarray(mask) != 0
    for row in (truth, calls, mask):
        if isinstance(row, np.ma.MaskedArray):
            left_out = np.ma.getmaskarray(row) | (False if left_out is None else left_out)
    truth, calls = np.asarray(truth), np.asarray(calls)
    # Windows that have no other side stand for both.
    sides = [truth] if calls is truth else [truth, calls]
    start = _changes(sides if left_out is None else [*sides, left_out])
    is_masked = np.zeros(len(start), dtype=bool) if left_out is None else left_out[start]
    return _RowPieces(start, truth[start], calls[start], is_masked)


def _changes(rows: list[Array]) -> Ints:
    """The first position, and each at which any row changes."""
    first, *others = rows
    found = [np.zeros(min(1, len(first)), dtype=np.int64)]
    for low in range(1, len(first), _POSITIONS_AT_ONCE):
        high = min(low + _POSITIONS_AT_ONCE, len(first))
        differs = first[low:high] != first[low - 1 : high - 1]
        for row in others:
            differs |= row[low:high] != row[low - 1 : high - 1]
        # On an array of 5,000 positions `nonzero` takes half as long as `np.flatnonzero`.
        found.append(differs.nonzero()[0] + low)
    return np.concatenate(found)


def _checked(
    parts: list[_RowPieces], lengths: list[int], first_array: int, sides: tuple[Rows, Rows], labels: LabelConfig
) -> Pieces:
    """Joins the rows' pieces, and refuses a value that the labels do not name."""
    nothing = np.empty(0, dtype=bool)
    no_pieces = _RowPieces(np.empty(0, dtype=np.int64), nothing, nothing, nothing)
    start, truth, calls, is_masked = map(np.concatenate, zip(no_pieces, *parts, strict=True))
    counts = np.array([len(part.start) for part in parts], dtype=np.int64)
    array_length = np.array(lengths, dtype=np.int64)
    end = following(start, 0)
    has_pieces = counts > 0
    last_piece_of_array = offsets_of(counts)[1:][has_pieces] - 1
    end[last_piece_of_array] = array_length[has_pieces]

    reference, predicted = labels.indices(truth), labels.indices(calls)
    is_kept = ~is_masked & (reference != IGNORED)
    array = np.repeat(np.arange(len(parts)), counts)
    pieces = Pieces(first_array, array_length, array, start, end - start, reference, predicted, is_masked, is_kept)
    for side, values, indices in zip(sides, (truth, calls), (reference, predicted), strict=True):
        if (unnamed := np.flatnonzero(is_kept & (indices < 0))).size:
            raise _unnamed_value(side, pieces, int(unnamed[0]), float(values[unnamed[0]]), labels)
    return pieces


def _unnamed_value(side: Rows, pieces: Pieces, piece: int, value: float, labels: LabelConfig) -> InputError:
    key = side.keys[pieces.first_array + int(pieces.array[piece])]
    named = {name: values for name, values in labels.to_dict().items() if name != "ignore"}
    advice = ""
    if MaskCounts.of(pieces, labels, has_masks=True).hide_most:
        advice = f". The masks leave out most positions: {MASK_ADVICE}"
    elif value in labels.to_dict().get("ignore", []):
        advice = ". Only the reference can mark a position to be ignored: are the two sides swapped?"
    elif value == _USUAL_IGNORED_VALUE:
        advice = f". To leave such positions out, give LabelConfig(ignore={value:g}), or ignore={value:g} in --labels"
    elif np.isnan(value):
        advice = ". Has the model's output turned to NaN?"
    elif not value.is_integer():
        advice = ". For scores, give them all, with class_axis"
    return InputError(
        f"array {key!r} of {side.name} holds {value:g} at index {pieces.start[piece]}, "
        f"a value that the labels do not name: {named}{advice}"
    )
