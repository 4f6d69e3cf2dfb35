"""What the values in a label array mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from operator import index
from typing import Any, Self

import numpy as np

from genebench.benchmark.kernels.arrays import Array, Ints, Mask
from genebench.errors import UsageError
from genebench.options import AnnotationMode, BenchmarkScope

CODON = 3
"""Bases in a codon."""

# A mode says which labels arrays hold, and a scope which bases count. Each has one of the other as its default.
USUAL_SCOPE = {
    AnnotationMode.UTR_CDS_INTRON: BenchmarkScope.CDS,
    AnnotationMode.EXON_INTRON: BenchmarkScope.TRANSCRIPT_EXON,
}
USUAL_MODE = {scope: mode for mode, scope in USUAL_SCOPE.items()}

Values = int | Iterable[int] | None


class Label(IntEnum):
    """The engine's own codes, to which `LabelConfig` translates the user's values."""

    background = 0
    intron = 1
    donor = 2
    acceptor = 3
    exon = 4
    cds = 5
    utr = 6
    five_prime_utr = 7
    three_prime_utr = 8


IGNORED = -1
"""The index of a value that marks a position to be left out."""
UNNAMED = -2
"""The index of a value that the user gave no meaning."""
UTR_LABELS = (Label.utr, Label.five_prime_utr, Label.three_prime_utr)
_EXONIC = (Label.exon, Label.cds, *UTR_LABELS)
INTRON_LABELS = (Label.intron, Label.donor, Label.acceptor)
_CODES = {**{label.name: label.value for label in Label}, "ignore": IGNORED}
# The labels that each mode does not have.
_FOREIGN = {
    AnnotationMode.EXON_INTRON: ("cds", "utr", "five_prime_utr", "three_prime_utr"),
    AnnotationMode.UTR_CDS_INTRON: ("exon",),
}


def is_one_of(codes: Ints, labels: Iterable[Label]) -> Mask:
    """Where the code is one of these labels.

    >>> is_one_of(np.array([Label.cds, Label.utr]), UTR_LABELS).tolist()
    [False, True]
    """
    found = np.zeros(len(codes), dtype=bool)
    for label in labels:
        # NumPy widens 8-bit codes to compare them with an enum member. With its plain value it is 10 times as fast.
        found |= codes == label.value
    return found


def is_exonic(codes: Ints) -> Mask:
    """Where the code is that of an exon, a CDS or a UTR."""
    return is_one_of(codes, _EXONIC)


def is_intronic(codes: Ints) -> Mask:
    """Where the code is that of an intron or a splice site."""
    return is_one_of(codes, INTRON_LABELS)


@dataclass(frozen=True, init=False, repr=False)
class LabelConfig:
    """Names the values of label arrays. Each label takes one value or several.

    The mode is `UTR_CDS_INTRON` if `cds` is named, and the scope then defaults to `cds`.
    Positions whose reference value is in `ignore` are left out.
    """

    annotation_mode: AnnotationMode
    evaluation_scope: BenchmarkScope
    _values: tuple[tuple[str, tuple[int, ...]], ...]

    def __init__(
        self,
        annotation_mode: AnnotationMode | str | None = None,
        evaluation_scope: BenchmarkScope | str | None = None,
        *,
        background: Values = None,
        exon: Values = None,
        cds: Values = None,
        utr: Values = None,
        five_prime_utr: Values = None,
        three_prime_utr: Values = None,
        intron: Values = None,
        donor: Values = None,
        acceptor: Values = None,
        ignore: Values = None,
    ) -> None:
        # Each label is a parameter of the same name.
        given = locals()
        values = {name: found for name in _CODES if (found := _whole_numbers(name, given[name]))}
        usual_mode = AnnotationMode.UTR_CDS_INTRON if "cds" in values else AnnotationMode.EXON_INTRON
        mode = AnnotationMode(annotation_mode or usual_mode)
        has_cds = mode is AnnotationMode.UTR_CDS_INTRON
        scope = BenchmarkScope(evaluation_scope or USUAL_SCOPE[mode])
        if scope is BenchmarkScope.CDS and not has_cds:
            raise UsageError("scope cds exists only in mode UTR_CDS_INTRON, whose labels name cds")
        _check_names(mode, values)
        object.__setattr__(self, "annotation_mode", mode)
        object.__setattr__(self, "evaluation_scope", scope)
        object.__setattr__(self, "_values", tuple(values.items()))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `background=1,cds=2,intron=3`. A label may repeat, or list values: `cds=2,4`."""
        values: dict[str, Any] = {}
        name = ""
        for item in filter(str.strip, text.split(",")):
            key, _, value = item.rpartition("=")
            name = key.strip().lower() or name
            if name not in _CODES:
                raise UsageError(f"labels: {item!r} is not NAME=VALUE with one of: {', '.join(_CODES)}")
            try:
                values.setdefault(name, []).append(int(value))
            except ValueError:
                raise UsageError(f"labels: {value!r} is not a whole number") from None
        return cls(**values)

    def __repr__(self) -> str:
        labels = ", ".join(f"{name}={values}" for name, values in self.to_dict().items())
        return f"LabelConfig('{self.annotation_mode}', '{self.evaluation_scope}', {labels})"

    def to_dict(self) -> dict[str, Any]:
        """Each named label's values."""
        return {name: list(values) for name, values in self._values}

    @cached_property
    def values(self) -> list[int]:
        """Every value that has a label, ascending. Those in `ignore` have none."""
        return sorted(number for name, numbers in self._values if name != "ignore" for number in numbers)

    @cached_property
    def codes(self) -> Ints:
        """The `Label` of each of `values`."""
        label_of = {number: _CODES[name] for name, numbers in self._values for number in numbers}
        return np.array([label_of[number] for number in self.values], dtype=np.int8)

    def names(self, *labels: Label) -> bool:
        """Whether any of these labels has a value."""
        return bool(is_one_of(self.codes, labels).any())

    def indices(self, array: Array) -> Ints:
        """For each of a user's values, its index in `values`, or `IGNORED` or `UNNAMED`."""
        index_of = {number: place for place, number in enumerate(self.values)}
        index_of |= dict.fromkeys(self.to_dict().get("ignore", []), IGNORED)
        indices = np.full(len(array), UNNAMED, dtype=np.int16)
        for number, place in index_of.items():
            # Adding takes a fifth of the time of assigning through a mask that is true here and there.
            indices += (array == number) * np.int16(place - UNNAMED)
        return indices


def _whole_numbers(name: str, given: Any) -> tuple[int, ...]:
    if given is None:
        return ()
    try:
        values = given if np.iterable(given) else [given]
        return tuple(sorted({index(value) for value in values}))
    except TypeError:
        raise UsageError(f"label {name} takes whole numbers, not {given!r}") from None


def _check_names(mode: AnnotationMode, values: dict[str, tuple[int, ...]]) -> None:
    for name in _FOREIGN[mode]:
        if name in values:
            raise UsageError(f"mode {mode} has no label {name}")
    for name in ("background", "exon" if mode is AnnotationMode.EXON_INTRON else "cds"):
        if name not in values:
            raise UsageError(f"mode {mode} needs a value for the label {name}")
    label_of: dict[int, str] = {}
    for name, numbers in values.items():
        for number in numbers:
            if label_of.setdefault(number, name) != name:
                raise UsageError(f"the value {number} is given to both {label_of[number]} and {name}")
