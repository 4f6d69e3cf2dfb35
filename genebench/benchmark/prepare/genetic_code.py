"""Which codons start and stop a protein, on each sequence."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.keys import distinct_values
from genebench.benchmark.model.annotation import Annotation
from genebench.benchmark.model.labels import CODON
from genebench.errors import InputError, UsageError

STANDARD = 1

# A codon is a number with three digits: 0 to 3 for A, C, G and T, and 4 for any other letter.
_DIGIT_OF_BASE = {ord(base): digit for digit, base in enumerate("ACGT")}
_OTHER_DIGIT = 4
_N_DIGITS = 5
_DIGIT_OF_BYTE = bytes(_DIGIT_OF_BASE.get(byte, _OTHER_DIGIT) for byte in range(256))


def as_letters(words: Iterable[str]) -> Ints:
    """The words end to end, as ASCII codes."""
    return np.frombuffer("".join(words).encode(), dtype=np.uint8)


def codon_numbers(bases: Ints) -> Ints:
    """A number for the three bases from each position on. Past the end they read as N.

    >>> codon_numbers(as_letters(["AAAC"])).tolist()
    [0, 1, 9, 49]
    """
    padded = bases.tobytes() + b"NN"
    # `translate` is twice as fast as indexing a table with half a million bases.
    digits = np.frombuffer(padded.translate(_DIGIT_OF_BYTE), dtype=np.uint8)
    first, second, third = digits[:-2], digits[1:-1], digits[2:]
    return _N_DIGITS**2 * first + _N_DIGITS * second + third


class GeneticCode(NamedTuple):
    """Each mask is indexed by the numbers from `codon_numbers`."""

    starts: Mask
    stops: Mask
    sure_stops: Mask
    """Without those that code for an amino acid inside a gene, as in tables 27, 28 and 31."""


def _table_numbers() -> list[int]:
    from Bio.Data.CodonTable import unambiguous_dna_by_id

    return list(unambiguous_dna_by_id)


@cache
def _genetic_code(number: int) -> GeneticCode:
    from Bio.Data.CodonTable import unambiguous_dna_by_id

    table = unambiguous_dna_by_id[number]
    # NCBI lists CTG and TTG for the standard code too, but no gene finder for eukaryotes means them.
    starts = ["ATG"] if number == STANDARD else table.start_codons
    sure_stops = [codon for codon in table.stop_codons if codon not in table.forward_table]
    return GeneticCode(_codon_mask(starts), _codon_mask(table.stop_codons), _codon_mask(sure_stops))


def _codon_mask(codons: Iterable[str]) -> Mask:
    numbers = codon_numbers(as_letters(codons))[::CODON]
    return mask_at(numbers, _N_DIGITS**CODON)


def check_code_option(number: int | None) -> None:
    if number is not None and number not in _table_numbers():
        known = ", ".join(map(str, _table_numbers()))
        raise UsageError(f"--genetic-code {number} is no NCBI table; there are {known}")


@dataclass(frozen=True)
class GeneticCodes:
    """The number of each sequence's NCBI table."""

    by_sequence: Mapping[str, int]
    default: int

    @classmethod
    def chosen(cls, option: int | None, reference: Annotation, file_name: str) -> "GeneticCodes":
        """The option's table everywhere; else the reference's `transl_table` for each sequence."""
        if option is not None:
            return cls({}, option)
        for name, number in sorted(reference.genetic_codes.items()):
            if number not in _table_numbers():
                raise InputError(f"{file_name}: transl_table={number} on {name} is no NCBI table. Give --genetic-code.")
        return cls(reference.genetic_codes, STANDARD)

    def numbers(self, annotation: Annotation) -> Ints:
        """The number of each transcript's table."""
        of_sequence = [self.by_sequence.get(name, self.default) for name in annotation.sequence_names]
        return np.array(of_sequence, dtype=np.int64)[annotation.sequence]

    def over(self, annotation: Annotation, transcripts: Ints) -> Iterator[tuple[GeneticCode, Ints]]:
        """Each code that some of these transcripts use, and those that do."""
        numbers = self.numbers(annotation)[transcripts]
        for number in distinct_values(numbers).tolist():
            yield _genetic_code(number), transcripts[numbers == number]
