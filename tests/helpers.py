import math
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import polars as pl

from genebench import evaluate

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/chr16"
REFERENCE = EXAMPLE / "refseq.gtf"
PREDICTIONS = sorted(EXAMPLE.glob("*.gff"))
ENVIRONMENT = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}


def shell(command, exit=0, env=None, **options):
    arguments = ["bash", "-eo", "pipefail", "-c", command] if isinstance(command, str) else list(map(str, command))
    options = {"stdin": subprocess.DEVNULL, "timeout": 300} | options
    done = subprocess.run(arguments, capture_output=True, errors="replace", env=ENVIRONMENT | (env or {}), **options)
    assert done.returncode == exit, done.stdout[-2000:] + done.stderr[-3000:]
    assert "Traceback" not in done.stderr, done.stderr
    return done


def cli(*arguments, **options):
    return shell(["genebench", *arguments], **options)


class Transcript(NamedTuple):
    id: str
    segments: tuple
    """1-based, inclusive and ascending."""
    strand: str = "+"
    gene: str | None = None
    sequence: str = "chr1"


def gtf_rows(transcripts):
    return [
        f'{t.sequence}\tx\tCDS\t{a}\t{b}\t.\t{t.strand}\t0\tgene_id "{t.gene or "g" + t.id}"; transcript_id "{t.id}";\n'
        for t in transcripts
        for a, b in t.segments
    ]


def write(name, content):
    """Writes bytes, text, lines or transcripts. In text, `|` stands for a tab."""
    if isinstance(content, list):
        content = "".join(gtf_rows(content) if content and isinstance(content[0], Transcript) else content)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.replace("|", "\t").encode())
    return Path(name)


def score(reference, predicted, **options):
    """The entry of one prediction."""
    paths = [
        side if isinstance(side, Path) else write(name, side) for name, side in (("r", reference), ("p", predicted))
    ]
    return evaluate(paths[0], {"p": paths[1]}, **options).to_dict()["predictions"]["p"]


def read_back(source, **options):
    """The transcripts that genebench finds in an annotation."""
    source = write("annotation", source) if isinstance(source, str | bytes | list) else source
    evaluate(source, {"p": source}, metrics=[], **options).write("read-back", plots=False)
    rows = pl.read_parquet("read-back/transcripts.parquet").filter(pl.col("side") == "reference").to_dicts()
    return sorted(
        Transcript(
            row["transcript"],
            tuple(sorted(zip(row["segment_starts"], row["segment_ends"], strict=True))),
            row["strand"],
            row["gene"],
            row["sequence"],
        )
        for row in rows
    )


def read_tsv(path):
    return pl.read_csv(Path(path).read_bytes(), separator="\t", infer_schema_length=None)


def snapshot(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def assert_close(got, expected, *, partial=False, where=""):
    """Equal, but for rounding. With `partial`, `got` may have more keys, and `$count` and `$sum` stand for a list."""
    if isinstance(expected, dict):
        if "$count" in expected:
            got = {"$count": len(got), "$sum": sum(got)}
        assert partial or expected.keys() == got.keys(), where
        for key in expected:
            assert_close(got.get(key, "absent"), expected[key], partial=partial, where=f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(got) == len(expected), where
        for i, (a, b) in enumerate(zip(got, expected, strict=True)):
            assert_close(a, b, partial=partial, where=f"{where}[{i}]")
    elif isinstance(expected, float) and got is not None:
        assert math.isclose(got, expected, rel_tol=1e-7, abs_tol=1e-9), f"{where}: {got} != {expected}"
    else:
        assert got == expected, f"{where}: {got} != {expected}"
