"""The public `Annotation`: read once, built from labels or a frame, and written as GFF3 or GTF."""

import gzip
import os
import pickle
import random
import shutil
import weakref
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

import naive_windows as naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import PREDICTIONS, REFERENCE, cli, run, shell, write
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_windows import LABELS, chains_of, held_by

from genebench import Annotation, BenchmarkScope, evaluate, read_annotation

SCOPES = ["cds", "transcript_exon"]
FORMATS = ["gff3", "gtf"]
CORPUS = os.environ.get("GENEBENCH_CORPUS")
CORPUS_FILES = sorted(
    path
    for pattern in ("dialects/*", "pairs/*/*")
    for path in (Path(CORPUS).resolve().glob(pattern) if CORPUS else [])
    if {".gff", ".gff3", ".gtf"} & set(path.suffixes) and path.suffix != ".json" and path.name != "repeats.gff.gz"
)
SIBLINGS = """\
c|x|gene|1|90|.|-|.|ID=g;Name=abc
c|x|mRNA|1|90|.|-|.|ID=coding;Parent=g;tag=good
c|x|exon|1|20|.|-|.|Parent=coding
c|x|exon|41|90|.|-|.|Parent=coding
c|x|CDS|41|71|.|-|2|Parent=coding
c|x|stop_codon|41|41|.|-|0|Parent=coding
c|x|stop_codon|19|20|.|-|2|Parent=coding
c|x|lnc_RNA|5|95|.|-|.|ID=noncoding;Parent=g
c|x|exon|5|95|.|-|.|Parent=noncoding
"""
CIRCLE = """\
c|x|region|1|100|.|+|.|ID=c;Is_circular=true
c|x|CDS|91|111|.|+|0|ID=past;transl_table=11
c|x|CDS|95|100|.|-|0|ID=in_two;transl_table=11
c|x|CDS|1|9|.|-|0|ID=in_two;transl_table=11
"""
REPEATED = """\
a|x|CDS|1|9|.|+|0|gene_id "t"; transcript_id "t";
b|x|CDS|1|9|.|+|0|gene_id "t"; transcript_id "t";
b|x|CDS|21|29|.|-|0|gene_id "t"; transcript_id "t";
b|x|CDS|41|49|.|.|0|gene_id "t_2"; transcript_id "t_2";
"""
NASTY = ["a;b=c", "a,b", "50%", "%41", 'say "x"', "a b", " a ", "a\tb", "a\nb", "#a", ">a", "é&ü", "a\\", "a'b", "a"]


def nasty_rows(names):
    rows = []
    for name in (quote(name, safe="") for name in names):
        rows += [f"{name}|x|mRNA|1|9|.|+|.|ID={name};Parent=g{name}\n", f"{name}|x|CDS|1|9|.|+|0|Parent={name}\n"]
    return "".join(rows)


def read(text, **options):
    return read_annotation(write("in.gff", text), threads=1, **options)


def written(annotation, gff_format):
    annotation.write(f"out.{gff_format}")
    return read_annotation(f"out.{gff_format}", threads=1)


def genes_of(annotation, scope):
    """Which chains make up each gene, whatever it is called."""
    own = annotation.in_scope(BenchmarkScope(scope)).annotation
    spans, offsets, genes = own.genome_segments.tolist(), own.chains.offsets.tolist(), defaultdict(list)
    for i, gene in enumerate(own.gene.tolist()):
        phase = own.phase[i] if scope == "cds" else 0
        genes[gene].append(
            (own.sequence_names[own.sequence[i]], own.strand[i], spans[offsets[i] : offsets[i + 1]], phase)
        )
    return sorted(map(sorted, genes.values()))


def validate(path):
    if not shutil.which("gt"):
        pytest.skip("GenomeTools is not installed")
    shell(["gt", "gff3validator", path])


@settings(max_examples=20)
@given(st.integers())
def test_what_is_written_reads_back(seed):
    models = naive.random_models(random.Random(seed), apart=False)
    annotation = read(naive.as_gtf(models))
    copies = [annotation, *(written(annotation, gff_format) for gff_format in FORMATS)]
    coding = [(m.sequence, m.strand, naive.segments(m.coding), m.id, m.gene, m.phase) for m in models if m.coding]
    exonic = [(m.sequence, m.strand, naive.segments(m.exonic), m.id, m.gene, 0) for m in models]
    for copy in copies:
        assert [held_by(copy, scope) for scope in SCOPES] == [sorted(coding), sorted(exonic)]
    rows = [line.split("\t") for line in Path("out.gff3").read_text().splitlines()[1:]]
    parts = [(row[2], row[3], row[4], row[7]) for row in rows if row[2] in ("exon", "CDS")]
    assert sorted(parts) == sorted(tuple(map(str, row)) for model in models for row in naive.rows_of(model))


def test_a_split_stop_codon_is_in_the_cds_of_gff3_and_beside_that_of_gtf():
    def coding_rows(name):
        read(SIBLINGS).write(name)
        rows = [line.split("\t") for line in Path(name).read_text().splitlines() if not line.startswith("#")]
        return [" ".join([*row[2:5], row[7]]) for row in rows if row[2] in ("CDS", "stop_codon")]

    stops = ["stop_codon 19 20 2", "stop_codon 41 41 0"]
    assert coding_rows("a.gff3") == ["CDS 19 20 1", "CDS 41 71 2", *stops]
    assert coding_rows("a.gtf") == ["CDS 42 71 2", *stops]


@pytest.mark.parametrize("gff_format", FORMATS)
@pytest.mark.parametrize("text", [SIBLINGS, CIRCLE, REPEATED, ""], ids=["siblings", "circle", "repeated", "empty"])
def test_rare_forms_read_back(text, gff_format):
    annotation = read(text)
    back = written(annotation, gff_format)
    for scope in SCOPES:
        assert genes_of(back, scope) == genes_of(annotation, scope)
    before, after = (each.in_scope(BenchmarkScope.CDS).annotation for each in (annotation, back))
    assert after.genetic_codes == before.genetic_codes
    assert after.has_stop_row.tolist() == before.has_stop_row.tolist()
    assert after.circle_lengths == (before.circle_lengths if gff_format == "gff3" else {})
    assert len(set(after.transcript_id)) == len(after)


@pytest.mark.parametrize("gff_format", FORMATS)
def test_nasty_names_read_back(gff_format):
    annotation = read(nasty_rows(NASTY))
    assert {held.id for held in held_by(annotation, "cds")} == set(NASTY)
    back = written(annotation, gff_format)
    assert genes_of(back, "cds") == genes_of(annotation, "cds")
    # GTF has no escapes, so a reader leaves those that had to be written as they are.
    escaped = {"a;b=c": "a%3Bb=c", 'say "x"': "say %22x%22", " a ": "%20a%20", "a\tb": "a%09b", "a\nb": "a%0Ab"}
    expected = {escaped.get(name, name) if gff_format == "gtf" else name for name in NASTY}
    assert {held.id for held in held_by(back, "cds")} == expected


def test_a_sequence_with_only_noncoding_genes_keeps_them():
    annotation = read("a|x|exon|1|9|.|+|.|Parent=n\nb|x|CDS|11|19|.|+|0|Parent=t\n")
    assert chains_of(written(annotation, "gff3"), "transcript_exon") == [("a", "+", ((0, 9),)), ("b", "+", ((10, 19),))]


@pytest.mark.parametrize(
    "text", [SIBLINGS, CIRCLE, REPEATED, "", nasty_rows(NASTY), REFERENCE.read_text()], ids=range(6)
)
def test_genometools_accepts_the_gff3(text):
    read(text).write("out.gff3")
    validate("out.gff3")


@pytest.mark.skipif(not CORPUS, reason="GENEBENCH_CORPUS names no folder of cases")
@pytest.mark.parametrize("path", CORPUS_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_corpus_file_reads_back(path):
    annotation = read_annotation(path)
    for gff_format in FORMATS:
        back = written(annotation, gff_format)
        if annotation.has_cds:
            assert genes_of(back, "cds") == genes_of(annotation, "cds"), gff_format
        # The proteins under one parent are one transcript in this scope, but each is written as an mRNA of its own.
        n_more = len(annotation) - len(annotation.in_scope(BenchmarkScope.TRANSCRIPT_EXON).annotation)
        before, after = ({repr(gene) for gene in genes_of(each, "transcript_exon")} for each in (annotation, back))
        assert len(before - after) <= n_more, gff_format
        assert len(back) == len(annotation)
    validate("out.gff3")


def test_convert():
    source = write("in.gff", SIBLINGS)
    assert run("convert", source, "-o", "a.gtf.gz").stdout == "a.gtf.gz: 2 transcripts\n"
    run("convert", source, "-o", "a.txt", "--format", "gtf")
    assert gzip.decompress(Path("a.gtf.gz").read_bytes()) == Path("a.txt").read_bytes()
    assert 'gene_id "g"; transcript_id "coding"; gene_name "abc";' in Path("a.txt").read_text()
    assert "1 transcript" in run("convert", source, "-o", "b.gff3", "--where", "tag=good").stdout
    assert cli("convert", source, "-o", "-", "--format", "gtf").stdout == Path("a.txt").read_text()
    assert not Path("-").exists()
    assert "cannot write .bed; the formats are gff3, gtf" in run("convert", source, "-o", "a.bed.gz", exit=2).stderr
    assert "is an input" in run("convert", source, "-o", source, exit=1).stderr
    assert "only to label files" in run("convert", source, "-o", "c.gff3", "--min-length", 9, exit=2).stderr
    with pytest.raises(OSError, match="is an input"):
        read_annotation(source).write(source)


@pytest.mark.parametrize("scope", [None, *SCOPES])
def test_an_annotation_scores_as_its_path_does(scope):
    expected = evaluate(REFERENCE, PREDICTIONS[0], scope=scope).to_dict()
    for read_for in {None, scope}:
        sides = [read_annotation(path, scope=read_for) for path in (REFERENCE, PREDICTIONS[0])]
        assert evaluate(*pickle.loads(pickle.dumps(sides)), scope=scope).to_dict() == expected


@pytest.mark.parametrize("scope", SCOPES)
def test_an_annotation_has_only_the_scope_that_it_was_read_for(scope):
    annotation, (other,) = read(SIBLINGS, scope=scope), set(SCOPES) - {scope}
    assert evaluate(annotation, annotation).to_dict()["settings"]["evaluation_scope"] == scope
    with pytest.raises(ValueError, match=f"was not read for scope {other}"):
        evaluate(annotation, annotation, scope=other)


def test_where_applies_as_a_file_is_read():
    annotation = read(SIBLINGS, where="tag=good")
    assert [held.id for held in held_by(annotation, "transcript_exon")] == ["coding"]
    with pytest.raises(ValueError, match="give it to read_annotation"):
        evaluate(annotation, annotation, where="tag=good")


def test_a_transcript_that_where_drops_in_scope_cds_is_not_written_as_noncoding():
    annotation = read(SIBLINGS, where="tag!=good")
    assert [held.id for held in held_by(written(annotation, "gff3"), "transcript_exon")] == ["noncoding"]


def test_labels_of_one_window(caplog):
    annotation = read(SIBLINGS.replace("c|", "chr1|"))
    assert annotation.labels(("chr1", 68, 74, "-"), phases=True).tolist() == [1, 1, 1, 5, 6, 2]
    assert annotation.labels("1:17-22-").tolist() == [3, 3, 2, 2, 4, 4]
    assert not caplog.records
    assert not annotation.labels(("other", 0, 90, "-")).any()
    assert "no genes on other" in caplog.text
    with pytest.raises(ValueError, match="how long"):
        annotation.labels(("chr1", "-"))
    exons = read(SIBLINGS, scope="transcript_exon")
    assert exons.labels(("c", 2, 6, "-")).tolist() == [1, 1, 0, 0]
    with pytest.raises(ValueError, match="phases need a CDS"):
        exons.labels(("c", 0, 9, "-"), phases=True)


def test_from_labels_takes_each_window_before_it_asks_for_the_next():
    def through_one_buffer():
        buffer = np.zeros(6, dtype=int)
        for number in range(40):
            buffer[1:4] = 2 * (number % 2)
            yield ("c", 6 * number, 6 * number + 6, "+"), buffer

    assert len(Annotation.from_labels(through_one_buffer(), LABELS)) == 20


def test_from_labels_does_not_hold_on_to_chromosomes():
    alive, most = [], 0

    def chromosomes():
        nonlocal most
        for number in range(6):
            most = max(most, sum(reference() is not None for reference in alive))
            values = np.full(5_000_000, 2, dtype=np.uint8)
            alive.append(weakref.ref(values))
            yield (f"chr{number}", "+"), values

    assert len(Annotation.from_labels(chromosomes(), LABELS)) == 6
    assert most <= 1


@pytest.mark.parametrize(
    "place", [["c", 4, 9, "-"], ("c", 4, 9, -1), (b"c", np.int64(4), np.int64(9), b"-"), b"c:5-9-"]
)
def test_from_labels_takes_a_place_in_any_form(place):
    assert chains_of(Annotation.from_labels([(place, [0, 2, 2, 0, 0])], LABELS), "cds") == [("c", "-", ((6, 8),))]


@pytest.mark.parametrize(
    ("windows", "message"),
    [
        ([(("c", 0, 3), [2, 2, 2])], "is no place"),
        ([(("c", 0, 3, "."), [2, 2, 2])], "is no place"),
        ([(("c", 0, 4, "+"), [2, 2, 2])], "has 3 positions"),
        ([[2, 2, 2]], r"\(place, array\)"),
        ([("a", [2])] * 20 + [("b", [[2, 2]])], "array 'b' .* has shape"),
    ],
)
def test_bad_windows(windows, message):
    with pytest.raises(ValueError, match=message):
        Annotation.from_labels(windows, LABELS)


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
@settings(max_examples=15)
@given(st.integers())
def test_a_frame_gives_what_its_file_does(frame_of, seed):
    rng = random.Random(seed)
    models = naive.random_models(rng, apart=False)
    zero_based = rng.random() < 0.5
    rows = [
        {"seqid": m.sequence, "Start": start - zero_based, "End": end, "strand": m.strand, "type": kind}
        | {"transcript_id": m.id, "gene_id": m.gene, "phase": None if phase == "." else phase}
        for m in models
        for kind, start, end, phase in naive.rows_of(m)
    ]
    rng.shuffle(rows)
    annotation, expected = Annotation.from_frame(frame_of(rows), zero_based=zero_based), read(naive.as_gtf(models))
    for scope in SCOPES:
        assert held_by(annotation, scope) == held_by(expected, scope)
    assert held_by(written(annotation, "gff3"), "cds") == held_by(expected, "cds")


ROW = {"sequence": [1], "start": [1], "end": [9], "strand": [-1], "transcript": [7]}


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
def test_the_least_frame_and_an_empty_one(frame_of):
    least, empty = (Annotation.from_frame(frame_of(ROW)[:n]) for n in (1, 0))
    assert held_by(least, "cds") == [("1", "-", ((0, 9),), "7", "7", 0)]
    assert evaluate(least, {"p": empty}).scalars()["gene/recall"] == 0
    assert len(written(empty, "gff3")) == 0
    floats = frame_of(ROW | {"start": [1.0], "end": [1e9], "strand": [-1.0]})
    assert chains_of(Annotation.from_frame(floats), "cds") == [("1", "-", ((0, 10**9),))]


def test_a_dot_in_a_frame_is_no_gene():
    columns = {name: values * 2 for name, values in ROW.items()} | {"transcript": ["a", "b"], "gene": [".", "."]}
    annotation = Annotation.from_frame(pl.DataFrame(columns | {"start": [1, 21], "end": [9, 29]}))
    assert [held.gene for held in held_by(annotation, "cds")] == ["a", "b"]


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": [0]}, "row 0 .* zero_based=True"),
        ({"start": [1.5]}, "no whole number"),
        ({"start": [11]}, "does not end after"),
        ({"strand": ["plus"]}, "strand other than"),
        ({"transcript": [None]}, "has no transcript"),
        ({"transcript": None}, "lacks a column called transcript"),
        ({"type": ["gene"]}, "no CDS and no exon rows"),
        ({"sequence": None, "Chromosome": ["c"]}, "say how the frame counts"),
    ],
)
def test_bad_frames(frame_of, change, message):
    with pytest.raises(ValueError, match=message):
        Annotation.from_frame(frame_of({name: values for name, values in (ROW | change).items() if values}))


def test_a_note_calls_a_prediction_in_memory_by_its_name():
    def frame(length):
        starts = list(range(1, 30_000, 1000))
        rows = {"start": starts, "end": [start + length for start in starts], "transcript": list(map(str, starts))}
        return Annotation.from_frame(pl.DataFrame(rows | {"sequence": "chr1", "strand": "+"}))

    (note,) = evaluate(frame(299), {"mine": frame(89)}).notes
    assert note.message.startswith("mine: only 0 of 30 exons match")
