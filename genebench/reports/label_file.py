"""Write an `.npz` of label arrays, one array at a time."""

import io
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from genebench.benchmark.grouping import Array
from genebench.benchmark.labels import LabelConfig
from genebench.formats import BASES_PREFIX, LABELS_KEY


def write_label_file(path: Path, labels: LabelConfig, arrays: Iterable[tuple[str, tuple[Array, Array | None]]]) -> None:
    with zipfile.ZipFile(path, "w") as archive:

        def add(key: str, array: Array) -> None:
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            # A bare ZipInfo has a fixed date, so the same input gives the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{key}.npy"), content.getbuffer(), zipfile.ZIP_DEFLATED, compresslevel=1)

        add(LABELS_KEY, np.array(json.dumps(labels.to_dict())))
        for key, (values, bases) in arrays:
            add(key, values)
            if bases is not None:
                add(BASES_PREFIX + key, bases)
