"""Make one of the benchmarks' input files, from the workloads in the current folder.

usage: inputs.py FILE SEED
"""

import gzip
import os
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import workload

EXCERPTS = {
    "gencode.repeated.gff3": "gencode.gff3",
    "gencode.repeated.gtf": "gencode.gtf.gz",
    "refseq.repeated.gff3": "refseq_eukaryote.gff3.gz",
    "ensembl.repeated.gff3": "ensembl.gff3.gz",
    "braker.repeated.gtf": "braker.gtf.gz",
}
REPEATED_BYTES = 200_000_000


def as_gtf(path: Path) -> Iterator[str]:
    """A GTF in Ensembl's style, in which no two rows have the same attributes."""
    gene = ""
    for n, line in enumerate(path.open()):
        columns = line.split("\t")
        ids = dict(re.findall(r"(ID|Parent)=([^;\n]+)", columns[-1]))
        if "Parent" not in ids:
            gene = ids.get("ID", "")
        elif ids["Parent"] != gene:
            attributes = f'gene_id "{gene}"; gene_version "1"; transcript_id "{ids["Parent"]}"; exon_number "{n}";\n'
            yield "\t".join([*columns[:8], attributes])


def shuffled(path: Path, rng: random.Random) -> list[str]:
    lines = path.read_text().splitlines(keepends=True)
    rng.shuffle(lines)
    return lines


def repeated(excerpt: str) -> Iterator[str]:
    """A real file's excerpt over and over, each time under new sequence names and IDs."""
    path = Path(os.environ["GENEBENCH_CORPUS"], "dialects", excerpt)
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    before_a_name = r'(?m)^(?=[^#\t\n]+\t)|[\t;](?:ID|Parent)=|(?:gene|transcript)_id[ =]"?'
    template = re.sub(before_a_name, lambda found: found[0] + "\0", text)
    for copy in range(REPEATED_BYTES // len(text)):
        yield template.replace("\0", f"c{copy}_")


def dense_locus(rng: random.Random) -> Iterator[str]:
    """2,000 isoforms of one gene, each with about 10 of 20 exons."""
    for t in range(2000):
        for exon in sorted(rng.sample(range(20), 10)):
            start, end = 1000 * exon + 1 + 3 * rng.randrange(4), 1000 * exon + 150
            yield f'chr1\tx\tCDS\t{start}\t{end}\t.\t+\t0\tgene_id "g"; transcript_id "t{t}";\n'


def sequence_lengths(path: Path) -> dict[str, int]:
    """From the rows in their written order, with room for what is predicted after the last gene."""
    return {row[0]: int(row[4]) + 200_000 for line in path.open() if len(row := line.split("\t")) > 4}


def regions(path: Path, rng: random.Random) -> Iterator[str]:
    lengths = list(sequence_lengths(path).items())
    for name, length in rng.choices(lengths, k=100_000):
        start = rng.randrange(length)
        yield f"{name}\t{start}\t{start + rng.randrange(1, 20_000)}\n"


def write_genome(path: Path, annotation: Path, seed: int) -> None:
    letters = np.frombuffer(b"ACGT", dtype=np.uint8)
    rng = np.random.default_rng(seed)
    with path.open("wb") as out:
        for name, length in sequence_lengths(annotation).items():
            lines = letters[rng.integers(0, 4, (length // 60 + 1, 61), dtype=np.uint8)]
            lines[:, -1] = ord("\n")
            out.write(f">{name}\n".encode() + lines.tobytes())


def write_noisy(path: Path, labels: Path, seed: int) -> None:
    """One base in 20 gets a random label."""
    rng = np.random.default_rng(seed)
    with np.load(labels) as truth:
        arrays = {key: truth[key] for key in truth if not key.startswith("__")}
    for array in arrays.values():
        hit = rng.integers(0, len(array), len(array) // 20)
        array[hit] = rng.integers(0, 5, len(hit))
    with path.open("wb") as out:
        np.savez_compressed(out, **arrays)


def make(name: str, seed: int) -> None:
    stem, kind = name.split(".", 1)
    rng, reference, partial = random.Random(f"{name}{seed}"), Path(f"{stem}.ref.gff3"), Path("partial")
    texts = {
        "ref.gtf": lambda: as_gtf(reference),
        "shuffled.gff3": lambda: shuffled(reference, rng),
        "shuffled.gtf": lambda: shuffled(Path(f"{stem}.pred.gtf"), rng),
        "repeated.gff3": lambda: repeated(EXCERPTS[name]),
        "repeated.gtf": lambda: repeated(EXCERPTS[name]),
        "dense.gtf": lambda: dense_locus(rng),
        "bed": lambda: regions(reference, rng),
    }
    if kind in ("ref.gff3", "pred.gtf"):
        partial = Path("partial-workload")
        partial.mkdir(exist_ok=True)
        workload.write(stem, partial, seed)
        for path in partial.iterdir():
            path.rename(path.name)
        return
    if kind == "fa":
        write_genome(partial, reference, seed)
    elif kind == "noisy.npz":
        write_noisy(partial, Path(f"{stem}.npz"), seed)
    else:
        with partial.open("w") as out:
            out.writelines(texts[kind]())
    partial.rename(name)


if __name__ == "__main__":
    make(sys.argv[1], int(sys.argv[2]))
