"""Read the attributes of a chunk's records into arrays: numbered names, flags and hashes."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask, joined_ranges, mask_at, offsets_of
from genebench.io.gff.attributes import Attributes, has_key, has_value, list_items
from genebench.io.gff.columns import without_repeats
from genebench.io.gff.numbering import NO_NAME, Names, or_else

NO_PROTEIN = 0

_PROTEIN_KEYS = ("protein_id", "Derives_from")
# Most files have none of these, and one search rules out all of them at once.
_RARE_KEYS = (
    "TCS_ID",
    "start_type",
    "geneID",
    "locus_tag",
    "Derives_from",
    "transl_table",
    "transl_except",
    "exception",
    "Is_circular",
)
_PSEUDO_HINT = "(?i)pseudo"
_IS_PSEUDO = has_value("(?i:pseudo)", "(?i:true)") | has_key("pseudogene")


class Values:
    """Each method first asks whether the chunk holds the key at all, which is far quicker than reading it.

    Neighbouring records with the same attributes share one *text*, which is read once. In a GTF that is as a rule
    so for all rows of a transcript, whatever their types. Arguments and results have one entry per record.
    """

    def __init__(self, column: pl.Series, names: Names) -> None:
        self._text_of_record, texts = without_repeats(column)
        self._attributes = Attributes.of(texts)
        self._n_texts, self._n_records = len(self._attributes.text), len(column)
        self._names = names

    @property
    def tidy_column(self) -> pl.Series:
        return self._attributes.text[self._text_of_record]

    def holds(self, key: str) -> bool:
        """False only if no record has the key."""
        return self._may_hold(self._attributes, key)

    def _may_hold(self, some: Attributes, key: str) -> bool:
        return (key not in _RARE_KEYS or self._holds_a_rare_key) and some.may_have(key)

    @cached_property
    def _holds_a_rare_key(self) -> bool:
        return self._attributes.haystack.matches("|".join(_RARE_KEYS))

    def get(self, key: str) -> pl.Series:
        return self._attributes.get(key)[self._text_of_record]

    def parents(self) -> tuple[Ints, Ints]:
        """How many parents each record lists, and those of one record after another. A lone `NO_NAME` is for none."""
        lists, haystack = self._attributes.get("Parent", decode=False), self._attributes.haystack
        may_be_lists = "," in haystack or "%" in haystack
        text, names = list_items(lists) if may_be_lists else (np.arange(self._n_texts), lists)
        parent = self._names.number(names)
        if len(parent) == self._n_texts:
            return np.ones(self._n_records, dtype=np.int64), parent[self._text_of_record]
        n_in_text = np.bincount(text)
        n_parents = n_in_text[self._text_of_record]
        return n_parents, parent[joined_ranges(offsets_of(n_in_text)[self._text_of_record], n_parents)]

    def first_of(self, keys: Sequence[str], records: Mask) -> Ints:
        """The value of the first key that each of these records has. The others get `NO_NAME`."""

        def read(some: Attributes) -> Ints:
            found: Ints = np.full(len(some.text), NO_NAME, dtype=np.int32)
            for key in keys:
                if (found == NO_NAME).any() and self._may_hold(some, key):
                    found = or_else(found, self._names.number(some.get(key)))
            return found

        return self._for_records(records, read, NO_NAME, keys)

    def bare_word(self, records: Mask) -> Ints:
        return self._for_records(records, lambda some: self._names.number(some.bare_word()), NO_NAME)

    def has(self, key: str, value_pattern: str | None = None) -> Mask:
        if not self.holds(key):
            return np.zeros(self._n_records, dtype=bool)
        test = has_key(key) if value_pattern is None else has_value(key, value_pattern)
        return self._attributes.passing(key, test)[self._text_of_record]

    def is_pseudo(self) -> Mask:
        if not self._attributes.haystack.matches(_PSEUDO_HINT):
            return np.zeros(self._n_records, dtype=bool)
        return self._attributes.passing(_PSEUDO_HINT, _IS_PSEUDO)[self._text_of_record]

    def protein(self, cds_id: Ints) -> Ints:
        """For each record with a CDS ID, a hash of the names of its protein: only whether they differ matters."""

        def read(some: Attributes) -> Ints:
            hashed = np.full(len(some.text), NO_PROTEIN, dtype=np.int32)
            for seed, key in enumerate(_PROTEIN_KEYS):
                if self._may_hold(some, key):
                    value = some.get(key)
                    has_one = ((value != "") & (value != ".")).fill_null(False).to_numpy()
                    hashed += np.where(has_one, value.hash(seed).to_numpy().astype(np.int32), 0)
            return hashed

        return self._for_records(cds_id != NO_NAME, read, NO_PROTEIN, _PROTEIN_KEYS)

    def _for_records(
        self, records: Mask, read: Callable[[Attributes], Ints], otherwise: int, keys: Sequence[str] = ()
    ) -> Ints:
        """What `read` finds in the texts of these records. If it looks for `keys`, the chunk must hold one."""
        if not records.any() or (keys and not any(self.holds(key) for key in keys)):
            return np.full(self._n_records, otherwise, dtype=np.int32)
        texts = mask_at(self._text_of_record.compress(records), self._n_texts)
        found = np.full(self._n_texts, otherwise, dtype=np.int32)
        found[texts] = read(self._attributes.keep(texts))
        return np.where(records, found[self._text_of_record], otherwise)
