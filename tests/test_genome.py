"""`--genome`, against a naive reading of the bases."""

import gzip
import os
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from generators import random_annotations
from helpers import Transcript, read_back, read_tsv, score, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import InputError, UsageError, evaluate
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.prepare import genome_checks
from genebench.io import fasta_layout, streams
from genebench.io.genome import open_genome

STOPS = ("TAA", "TAG", "TGA")


def bases_at(genome, t, a, b):
    text = "".join(genome[t.sequence][i - 1 : i] or "N" for i in range(a, b + 1))
    return text[::-1].translate(str.maketrans("ACGT", "TGCA")) if t.strand == "-" else text


def spliced(genome, t):
    return "".join(bases_at(genome, t, *s) for s in t.segments[:: -1 if t.strand == "-" else 1])


def with_stop(genome, t):
    segments = list(t.segments)
    i, change = (0, (-3, 0)) if t.strand == "-" else (-1, (0, 3))
    segments[i] = segments[i][0] + change[0], segments[i][1] + change[1]
    longer = t._replace(segments=tuple(segments))
    cds = spliced(genome, t)
    return longer if len(cds) % 3 == 0 and cds[-3:] not in STOPS and spliced(genome, longer)[-3:] in STOPS else t


def faults(genome, t):
    cds = spliced(genome, t)
    introns = [bases_at(genome, t, a[1] + 1, b[0] - 1) for a, b in pairwise(t.segments)]
    found = {
        "n_no_start_codon": cds[:3] != "ATG",
        "n_no_stop_codon": cds[-3:] not in STOPS,
        "n_partial_codon": len(cds) % 3 != 0,
        "n_internal_stop": any(cds[i : i + 3] in STOPS for i in range(0, len(cds) - 3, 3)),
    }
    odd = any(len(x) < 4 or x[:2] + x[-2:] not in ("GTAG", "GCAG", "ATAC") for x in introns)
    return found | {"n_noncanonical_intron": odd, "n_complete": not any(found.values())}


@settings(max_examples=60)
@given(st.integers())
def test_stop_codons_and_checks_agree_with_their_definitions(seed):
    rng = random.Random(seed)
    words = ["ATG", "CAT", "TAA", "TTA", "TGA", "GTA", "CAG", "TAC", "CTG", "ANN"]
    genome = {name: "".join(rng.choices(words, k=60)) for name in ("chr1", "chr2")}
    transcripts, _ = random_annotations(rng)
    fasta = "".join(
        f">{name[3:]} > about\r\n{text[:70].lower()} \r\n{text[70:]}\r\n\r\n" for name, text in genome.items()
    )
    path = write("genome.fa.gz", gzip.compress(fasta.encode("utf-8-sig")))
    expected = [with_stop(genome, t) for t in transcripts]
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_FIRST_BLOCK", "_SMALL_BLOCK", "_LARGE_BLOCK") if seed % 2 else ():
            patch.setattr(streams, name, 97 + seed % 100)
        patch.setattr(genome_checks, "_BASES_AT_ONCE", rng.choice([20, 10**6]))
        assert read_back(transcripts, genome=path) == sorted(expected)
    totals = Counter()
    for t in expected:
        totals.update(faults(genome, t))
    assert score(transcripts, transcripts, genome=path)["input"]["sequence_checks"] == dict(totals)


def test_a_circular_sequence_wraps_if_the_reference_or_the_file_itself_marks_it():
    genome = write("genome.fa", ">c\nAAATAACCCATG\n")
    gene, mark = "c|x|CDS|10|18|.|+|.|ID=a\n", "c|x|region|1|12|.|+|.|Is_circular=true\n"
    inside = "c|x|CDS|1|6|.|+|.|ID=a\n"
    for sides in ((mark + gene, gene), (inside, mark + gene)):
        assert score(*sides, genome=genome)["input"]["sequence_checks"]["n_complete"] == 1
    for sides in ((gene, gene), (gene, mark + gene)):
        with pytest.raises(InputError, match="r: a ends at 18, but c has 12 bases"):
            score(*sides, genome=genome)


def test_a_cds_is_checked_again_if_only_the_prediction_marks_the_circle():
    gene, mark = "c|x|CDS|7|12|.|+|.|ID=a\n", "c|x|region|1|12|.|+|.|Is_circular=true\n"
    found = score(gene, mark + gene, genome=write("genome.fa", ">c\nTAACCCATGAAA\n"))
    assert found["input"]["sequence_checks"]["n_complete"] == 1


def test_one_predictions_circle_changes_no_other_score():
    genome, gene = write("genome.fa", ">c\nTAACCCATGAAA\n"), write("gene", "c|x|CDS|7|12|.|+|.|ID=a\n")
    circular = write("circular", "c|x|region|1|12|.|+|.|Is_circular=true\n" + gene.read_text())
    alone = evaluate(gene, [circular], genome=genome).to_dict()
    together = evaluate(gene, [circular, gene], genome=genome).to_dict()
    assert alone["predictions"]["circular"] == together["predictions"]["circular"]
    assert alone["reference"] == together["reference"]


def checks(rows, fasta, **options):
    found = score(rows, rows, genome=write("genome.fa", fasta), **options)["input"]["sequence_checks"]
    return {key: n for key, n in found.items() if n}


def test_a_partial_gene_is_read_in_its_phase():
    # C TGA ... would stop at once; CT GAA GCT does not, and the stop codon follows.
    fasta = ">c\nCTGAAGCTTAA\n"
    assert checks("c|x|CDS|1|8|.|+|2|ID=a\n", fasta) == {"n_no_start_codon": 1, "n_partial_codon": 1}
    assert checks("c|x|CDS|1|8|.|+|1|ID=a\n", fasta)["n_internal_stop"] == 1
    assert checks("c|x|CDS|1|8|.|+|0|ID=a\n", fasta)["n_no_stop_codon"] == 1


def test_transcripts_with_the_same_coordinates_keep_their_own_faults():
    fasta = ">a\nATGTGATAA\n>b\nATGAAATAA\n"
    rows = [
        "a|x|CDS|1|9|.|+|0|ID=stopped\n",
        "a|x|CDS|1|9|.|+|1|ID=other_phase\n",
        "a|x|CDS|1|9|.|+|0|ID=excused;transl_except=(pos:4..6%2Caa:Sec)\n",
        "b|x|CDS|1|9|.|+|0|ID=other_sequence\n",
    ]
    assert checks(rows, fasta) == {"n_complete": 3, "n_internal_stop": 1}


@pytest.mark.parametrize("exons", [[(1, 4), (9, 13)], [(1, 5), (10, 13)], [(1, 4), (7, 7), (10, 13)]])
def test_a_stop_codon_may_span_introns(exons):
    assert checks([Transcript("t", exons)], ">chr1\nATGTACACAATAA\n")["n_internal_stop"] == 1


def test_the_bases_before_a_first_whole_codon_make_no_stop_with_another_transcripts():
    rows = ["c|x|CDS|1|5|.|+|0|ID=ends_in_t\n", "c|x|CDS|9|9|.|+|2|ID=b\n", "c|x|CDS|14|23|.|+|1|ID=b\n"]
    assert "n_internal_stop" not in checks(rows, ">c\nATGCTCCCAGTAGACCCCCCCCC\n")


def test_each_prediction_keeps_its_own_faults_and_only_new_cds_are_read(monkeypatch):
    n_read, check = [], genome_checks._checks
    monkeypatch.setattr(
        genome_checks, "_checks", lambda a, rows, *more: n_read.append(len(rows)) or check(a, rows, *more)
    )
    genome = write("genome.fa", ">chr1\nATGAAATAAATGTGATAA\n")
    whole, stopped = Transcript("whole", [(1, 9)]), Transcript("stopped", [(10, 18)])
    sides = {"a": [whole, stopped], "b": [stopped], "c": [whole]}
    result = evaluate(write("r", [whole]), {name: write(name, own) for name, own in sides.items()}, genome=genome)
    found = [entry["input"]["sequence_checks"] for entry in result.to_dict()["predictions"].values()]
    assert [(own["n_complete"], own["n_internal_stop"]) for own in found] == [(1, 1), (0, 1), (1, 0)]
    assert sum(n_read) == 2


def test_each_sequence_takes_its_commonest_transl_table():
    fasta = ">a\nGTGTGATAA\n>b\nGTGTGATAA\n"
    tables = {"a": [4, 4, 11], "b": [""]}
    rows = [f"{s}|x|CDS|1|9|.|+|0|ID=t{i};transl_table={n}\n" for s in tables for i, n in enumerate(tables[s])]
    assert checks(rows, fasta) == {"n_complete": 3, "n_no_start_codon": 1, "n_internal_stop": 1}
    assert checks(rows, fasta, genetic_code=1) == {"n_no_start_codon": 4, "n_internal_stop": 4}
    with pytest.raises(InputError, match="transl_table=7 on a is no NCBI table"):
        checks("a|x|CDS|1|9|.|+|0|transl_table=7\n", fasta)


def test_stops_that_are_read_through_are_not_internal():
    fasta = ">c\nATGTGATGA\n"
    assert checks("c|x|CDS|1|9|.|+|0|ID=a\n", fasta) == {"n_internal_stop": 1}
    assert checks("c|x|CDS|1|9|.|+|0|ID=a;transl_except=(pos:4..6%2Caa:Sec)\n", fasta) == {"n_complete": 1}
    assert checks("c|x|CDS|1|9|.|+|0|ID=a\n", fasta, genetic_code=27) == {"n_complete": 1}


def test_the_genetic_code_and_each_transcripts_faults():
    genes, genome = write("genes", [Transcript("t", [(1, 9)])]), write("genome.fa", ">chr1\nGTGTGATAA\n")
    for code, expected in ((1, "no_start_codon,internal_stop"), (11, "internal_stop"), (4, "none")):
        evaluate(genes, genes, genome=genome, genetic_code=code).write("out", plots=False)
        assert read_tsv("out/pairs.tsv").select("reference_faults", "predicted_faults").row(0) == (expected, expected)
    assert sorted(os.listdir()) == ["genes", "genome.fa", "out"]
    with pytest.raises(UsageError, match="no NCBI table"):
        evaluate(genes, genes, genome=genome, genetic_code=7)


@pytest.mark.parametrize(
    ("fasta", "message"),
    [
        (">other\nACGT\n", "wrong assembly"),
        (">chr1\nACGT\n>chr1\nACGT\n", "repeated"),
        ("chr1|x|CDS|1|3\n", "is not FASTA"),
        ("", "is not FASTA"),
        (">chr1\n1 ACGT\n", "no base"),
        (">chr1\nA_GT\n", "holds b'_', which is no base"),
        (b">chr1\nAC\xbbGT\n", "no base"),
    ],
)
def test_a_genome_that_cannot_be_used(fasta, message):
    genes = [Transcript("t", [(1, 3)])]
    with pytest.raises(InputError, match=message):
        score(genes, genes, genome=write("genome.fa", fasta))


def wrapped(text, width):
    return "".join(text[i : i + width] + "\n" for i in range(0, len(text), width))


def untidy(fasta, rng):
    """One of the ways in which a file departs from lines of one length."""
    place = rng.choice([i for i, letter in enumerate(fasta) if letter in "ACGT"])
    return rng.choice(
        [
            fasta[:place] + rng.choice(["\n", "\n\n", " ", "\r\n"]) + fasta[place:],
            fasta.replace("\n", "\r\n"),
            fasta.replace("\n>", ">", 1),
            fasta + "\n" * rng.randint(1, 12),
            fasta.rstrip(),
            "# v1 -> v2\n; more\n" + fasta,
            fasta.replace(">", "\ufeff>"),
        ]
    )


@settings(max_examples=200)
@given(st.integers())
def test_the_bases_are_the_same_however_the_lines_are_broken(seed):
    rng = random.Random(seed)
    genome = ["G" + "".join(rng.choices("ACGTacgtN", k=rng.randint(0, 150))) for _ in range(3)]
    fasta = "".join(f">s{i} about\n{wrapped(text, rng.choice([1, 7, 60, 500]))}" for i, text in enumerate(genome))
    if seed % 3:
        fasta = untidy(fasta, rng)
    sequence = rng.choices(range(3), k=10)
    start, end = np.array([sorted(rng.choices(range(len(genome[i]) + 1), k=2)) for i in sequence]).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta_layout, "_BLOCK", 64)
        with open_genome(write("genome.fa", fasta.encode())) as opened:
            lengths, bases = opened.lengths, opened.fetch(np.array(sequence), Intervals(start, end))
    assert lengths == {f"s{i}": len(text) for i, text in enumerate(genome)}
    assert bases.decode() == "".join(genome[i][a:b] for i, a, b in zip(sequence, start, end, strict=True)).upper()


def test_a_regular_genome_needs_no_temporary_folder(monkeypatch):
    path = write("genome.fa", ">chr1\n" + wrapped("ATGAAATAA" + "C" * 200, 60))
    monkeypatch.setattr("tempfile.tempdir", "no such folder")
    genes = [Transcript("t", [(1, 9)])]
    assert [t.segments for t in read_back(genes, genome=path)] == [((1, 9),)]
