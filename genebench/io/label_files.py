"""Read and write `.npz` files of label arrays."""

import io
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from genebench.benchmark.arrays.painting import LABELS
from genebench.benchmark.arrays.rows import array_keys
from genebench.benchmark.kernels.arrays import Array
from genebench.benchmark.model.label_runs import check_positions
from genebench.benchmark.model.labels import LabelConfig
from genebench.benchmark.model.places import looks_like_a_place
from genebench.errors import InputError, UsageError
from genebench.formats import BASES_PREFIX, LABELS_KEY
from genebench.io.streams import open_raw
from genebench.options import AnnotationMode
from genebench.paths import PathLike, path_as_text

# In bytes: an int64, and room for the header of an .npy file.
_WIDEST_VALUE = 8
_LONGEST_HEADER = 4096
# Many arrays have the same .npy header, and NumPy takes longer to parse or to write one than to handle a window.
_HEADERS_TO_REMEMBER = 1 << 15
# Past this many bytes the header costs next to nothing, and NumPy's own reading needs half the memory.
_LARGEST_REMEMBERED = 1 << 20


class _Header(NamedTuple):
    """The bytes before an array's values, and what NumPy made of them."""

    text: bytes
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


def is_label_file(source: Any) -> bool | None:
    """None for a pipe, which cannot be looked at without using it up."""
    if not isinstance(source, str | os.PathLike):
        return False
    if os.fspath(source).lower().endswith(".npz"):
        return True
    if not os.path.isfile(source):
        return None
    try:
        with zipfile.ZipFile(source) as archive:
            return all(name.endswith(".npy") for name in archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False


class LabelFile(Mapping[str, Array]):
    """The arrays by key, read one at a time. No pickle is ever loaded."""

    def __init__(self, path: PathLike) -> None:
        self.path, self.file_name = path, path_as_text(path)
        self._raw = open_raw(path)
        try:
            # A zip archive has its index at the end, so a pipe has to be read whole.
            seekable = self._raw if self._raw.seekable() else io.BytesIO(self._raw.read())
            self._archive = zipfile.ZipFile(seekable)
        except Exception as error:  # zipfile has many ways to refuse a damaged archive.
            self.close()
            raise InputError(f"{self.file_name}: is not an .npz file, or is truncated ({error})") from None
        self._members = {info.filename.removesuffix(".npy"): info for info in self._archive.infolist()}
        self._keys = sorted(array_keys(self._members))
        self._header_by_size: dict[int, _Header] = {}

    def close(self) -> None:
        self._raw.close()

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def __getitem__(self, key: str) -> Array:
        member, what = self._members[key], f"{self.file_name}: array {key!r}"
        # Unpacking a huge array could use up the memory, so its size in the archive's index is checked first.
        is_placed = looks_like_a_place(key)
        check_positions((member.file_size - _LONGEST_HEADER) // _WIDEST_VALUE, what, is_placed=is_placed)
        try:
            array = self._read(member)
        except Exception as error:
            cause = (
                "holds pickled objects, which are never loaded" if "pickle" in str(error) else f"is corrupt ({error})"
            )
            raise InputError(f"{what} {cause}") from None
        check_positions(array.size, what, is_placed=is_placed)
        if array.ndim > 1:
            raise InputError(
                f"{what} has shape {array.shape}, but a label file has 1-D arrays, with one label for each base. "
                "If these are scores, save their argmax over the classes"
            )
        return array

    def _read(self, member: zipfile.ZipInfo) -> Array:
        if member.file_size > _LARGEST_REMEMBERED:
            with self._archive.open(member) as stream:
                return np.lib.format.read_array(stream, allow_pickle=False)
        content = self._archive.read(member)
        header = self._header_by_size.get(len(content))
        if header and content.startswith(header.text):
            return np.ndarray(header.shape, header.dtype, buffer=content, offset=len(header.text))
        npy = io.BytesIO(content)
        array: Array = np.lib.format.read_array(npy, allow_pickle=False)
        self._header_by_size[len(content)] = _Header(content[: npy.tell() - array.nbytes], array.shape, array.dtype)
        return array


def labels_for(given: LabelConfig | str | None, sources: Iterable[Any]) -> LabelConfig:
    """Those that were given, or else those that the label files among the sources record."""
    if given is not None:
        return LabelConfig.parse(given) if isinstance(given, str) else given
    files = [source for source in sources if isinstance(source, Mapping) and LABELS_KEY in source]
    stored = {getattr(file, "file_name", f"input {i}"): _stored_labels(file) for i, file in enumerate(files, 1)}
    distinct = set(stored.values())
    if len(distinct) != 1:
        problem = f"{' and '.join(stored)} record different labels" if stored else "no file records its labels"
        usual = labels_as_option(LABELS[AnnotationMode.UTR_CDS_INTRON])
        raise UsageError(
            f"{problem}; give --labels, or in Python a LabelConfig. `genebench labels` writes {usual} by default, "
            f"and records its values under the key {LABELS_KEY}, which you can copy into your file"
        )
    return distinct.pop()


def labels_as_option(labels: LabelConfig) -> str:
    """As `--labels` takes them.

    >>> labels_as_option(LabelConfig(background=0, intron=3, cds=[1, 2]))
    'background=0,cds=1,2,intron=3'
    """
    by_value = sorted(labels.to_dict().items(), key=lambda item: item[1])
    return ",".join(f"{name}={','.join(map(str, numbers))}" for name, numbers in by_value)


def _stored_labels(file: Mapping[str, Any]) -> LabelConfig:
    text = str(file[LABELS_KEY])
    try:
        return LabelConfig(**json.loads(text))
    except (TypeError, ValueError) as error:
        name = getattr(file, "file_name", "a label file")
        raise InputError(f"{name}: its {LABELS_KEY} entry cannot be read ({error})") from None


def write_label_file(path: Path, labels: LabelConfig, arrays: Iterable[tuple[str, tuple[Array, Array | None]]]) -> None:
    with zipfile.ZipFile(path, "w") as archive:

        def add(key: str, array: Array) -> None:
            content = _npy_header(array.shape, array.dtype) + array.tobytes()
            # A bare ZipInfo has a fixed date, so the same input gives the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{key}.npy"), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(LABELS_KEY, np.array(json.dumps(labels.to_dict())))
        for key, (values, bases) in arrays:
            add(key, values)
            if bases is not None:
                add(BASES_PREFIX + key, bases)


@lru_cache(_HEADERS_TO_REMEMBER)
def _npy_header(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return header.getvalue()
