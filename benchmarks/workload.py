"""Seeded reference/prediction pairs, synthetic but shaped like real genomes.

usage: workload.py NAME DIR [SEED]    writes DIR/NAME.ref.gff3 and DIR/NAME.pred.gtf
"""

import random
import sys
from pathlib import Path
from typing import TextIO

Exons = list[list[int]]

# name: coding genes, non-coding genes, mean isoforms, mean exons, mean intron, sequences, long attributes
SHAPES = {
    "small": (300, 0, 1.5, 5, 400, 2, False),
    "fly": (14_000, 3_000, 2.2, 5, 900, 7, False),
    "human": (20_000, 30_000, 5.0, 10, 5_000, 24, True),
    "draft": (40_000, 0, 1.0, 5, 400, 25_000, False),
    "wheat": (140_000, 30_000, 2.2, 5, 900, 21, False),
    "wheat10": (1_400_000, 300_000, 2.2, 5, 900, 210, False),
}
PADDING = (
    ";gene_type=protein_coding;gene_name=NAME{g};transcript_type=protein_coding;transcript_name=NAME{g}-20{t}"
    ";level=2;protein_id=PRO{g:011d}.{t};transcript_support_level=1;hgnc_id=HGNC:{g}"
    ";tag=basic,appris_principal_1,CCDS;havana_gene=OTTG{g:011d}.2;havana_transcript=OTTT{g:011d}.{t}"
)


def chain(rng: random.Random, start: int, count: int, intron: int) -> Exons:
    exons = []
    for _ in range(count):
        length = 30 + int(rng.expovariate(1 / 140))
        exons.append([start, start + length - 1])
        start += length + 60 + int(rng.expovariate(1 / intron))
    return exons


def whole_codons(cds: Exons) -> Exons:
    cds = [list(part) for part in cds]
    cds[-1][1] -= sum(b - a + 1 for a, b in cds) % 3
    return cds


def isoform(rng: random.Random, exons: Exons) -> Exons:
    kept = [list(e) for e in exons if rng.random() > 0.15] or [list(exons[0])]
    rng.choice(kept)[rng.randrange(2)] += rng.choice((0, 0, 3, -3, 6))
    return kept


def mispredict(rng: random.Random, cds: Exons) -> Exons:
    cds = [list(part) for part in cds]
    while rng.random() < 0.4:
        if rng.random() < 0.4 and len(cds) > 1:
            cds.pop(rng.randrange(len(cds)))
        else:
            part = rng.choice(cds)
            if part[1] - part[0] > 24:
                part[rng.randrange(2)] += rng.randint(-12, 12)
    return whole_codons(cds)


def phases(cds: Exons, strand: str) -> dict[int, int]:
    done, phase = 0, {}
    for a, b in cds if strand == "+" else reversed(cds):
        phase[a] = -done % 3
        done += b - a + 1
    return phase


def write_prediction(out: TextIO, seq: str, strand: str, cds: Exons, gene: str) -> None:
    ids = f'gene_id "{gene}"; transcript_id "{gene}.t1";'
    out.write(f"{seq}\tfinder\ttranscript\t{cds[0][0]}\t{cds[-1][1]}\t.\t{strand}\t.\t{ids}\n")
    phase = phases(cds, strand)
    for a, b in cds:
        out.write(f"{seq}\tfinder\texon\t{a}\t{b}\t.\t{strand}\t.\t{ids}\n")
        out.write(f"{seq}\tfinder\tCDS\t{a}\t{b}\t.\t{strand}\t{phase[a]}\t{ids}\n")


def write_gene(
    out: TextIO, rng: random.Random, seq: str, strand: str, g: int, models: list[Exons], padding: str, coding: bool
) -> None:
    def row(kind: str, a: int, b: int, attributes: str, phase: int | str = ".") -> None:
        out.write(f"{seq}\tref\t{kind}\t{a}\t{b}\t.\t{strand}\t{phase}\t{attributes}\n")

    row("gene", models[0][0][0] - 400, models[0][-1][1] + 900, f"ID=GENE{g:011d}")
    for t, model in enumerate(models):
        tx, extra = f"TX{g:011d}.{t}", padding.format(g=g, t=t)
        cds = whole_codons(model)
        exons = [list(e) for e in cds]
        exons[0][0] -= rng.randint(20, 300)
        exons[-1][1] += rng.randint(20, 800)
        if not coding:
            extra = extra.replace("protein_coding", "lncRNA")
        row("mRNA" if coding else "lnc_RNA", exons[0][0], exons[-1][1], f"ID={tx};Parent=GENE{g:011d}{extra}")
        for n, (a, b) in enumerate(exons):
            row("exon", a, b, f"ID=exon:{tx}:{n};Parent={tx}{extra}")
        if coding:
            phase = phases(cds, strand)
            for a, b in cds:
                row("CDS", a, b, f"ID=CDS:{tx};Parent={tx}{extra}", phase[a])
            left, right = ("five", "three") if strand == "+" else ("three", "five")
            row(f"{left}_prime_UTR", exons[0][0], cds[0][0] - 1, f"Parent={tx}{extra}")
            row(f"{right}_prime_UTR", cds[-1][1] + 1, exons[-1][1], f"Parent={tx}{extra}")


def write(name: str, folder: Path, seed: int = 1) -> None:
    coding, noncoding, isoforms, mean_exons, intron, sequences, padded = SHAPES[name]
    rng = random.Random(seed)
    total = coding + noncoding
    with open(folder / f"{name}.ref.gff3", "w") as ref, open(folder / f"{name}.pred.gtf", "w") as pred:
        ref.write("##gff-version 3\n")
        last_seq, position = None, 0
        for g in range(total):
            seq = f"chr{g * sequences // total + 1}"
            if seq != last_seq:
                last_seq, position = seq, 2_000
            strand, is_coding = rng.choice("+-"), rng.random() < coding / total
            count = 1 + int(rng.expovariate(1 / (mean_exons if is_coding else 3)))
            base = chain(rng, position, count, intron)
            position = base[-1][1] + 4_000 + int(rng.expovariate(1 / 6_000))
            models = [base] + [isoform(rng, base) for _ in range(round(rng.expovariate(1) * (isoforms - 1)))]
            write_gene(ref, rng, seq, strand, g, models, PADDING if padded else "", is_coding)
            if is_coding and rng.random() < 0.93:
                write_prediction(pred, seq, strand, mispredict(rng, whole_codons(rng.choice(models))), f"g{g}")
            if is_coding and rng.random() < 0.08:
                write_prediction(pred, seq, strand, [[position - 2_500, position - 2_201]], f"n{g}")


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
