"""`show`: which genes it finds, and how it draws them."""

import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from generators import random_annotations
from helpers import Transcript, cli, run, transcripts, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import evaluate
from genebench.api.show import find_genes, find_genes_in
from genebench.api.stored import open_folder
from genebench.reports.charts.gene import gene_chart
from genebench.reports.terminal.gene import gene_lines


@settings(max_examples=25)
@given(st.integers(), st.sampled_from(["gene", "transcript"]))
def test_every_id_can_be_shown(seed, unit):
    reference, predicted = random_annotations(random.Random(seed))
    evaluate(write("r", reference), write("p", predicted), pairing=unit, stop_codons="as-written").write(
        "out", plots=False
    )
    for t in [*reference[:3], *predicted[:2]]:
        assert any(t.id in line for line in gene_lines(find_genes(Path("out"), t.id, None, None)[0], 80, colour=False))
        assert find_genes(Path("out"), t.gene, None, t.sequence)[0]


def test_show_marks_the_edit_that_breaks_the_frame():
    reference = Transcript("t", [(1, 30), (1001, 1030), (9001, 9030)], "-", "g")
    # Read 5' to 3': three bases too many, then one too few.
    predicted = Transcript("p", [(1, 30), (1002, 1030), (8998, 9030)], "-")
    evaluate(write("r", [reference]), {"finder": write("p", [predicted])}).write("out", plots=False)
    lines = cli("show", "out", "p").stdout.splitlines()
    # Of 93 bases in either, the 30 of the first exon and 29 of the second are in frame.
    assert lines[:3] == ["gp, drawn over chr1:1-9,030 (-)", "", "finder: wrong splicing; identity 63%"]
    assert lines[4] == "  ref t, pred p"
    ref, pred, mark = lines[5:8]
    assert ref[mark.index("^")] == "x"
    assert pred.index("=") < pred.index("+") < mark.index("^") < pred.index("2")
    assert [line.strip() for line in lines[8:10]] == [
        "3 bases extra at 8,998-9,000",
        "1 base missed at 1,001-1,001: breaks the frame",
    ]
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("as_image", [False, True])
def test_show_reads_the_scale_a_few_times_however_many_exons(as_image, monkeypatch):
    n, scale_sizes, interp = 20_000, [], np.interp
    exons = [(100 * i + 1, 100 * i + 30) for i in range(n)]
    predicted = Transcript("p", [(start, end + 1) for start, end in exons])
    evaluate(write("r", [Transcript("t", exons)]), write("p", [predicted])).write("out", plots=False)
    monkeypatch.setattr(np, "interp", lambda x, xp, fp: scale_sizes.append(len(xp)) or interp(x, xp, fp))
    pictures, _ = find_genes(Path("out"), "t", None, None)
    if as_image:
        assert len(gene_chart(pictures).figure.axes[0].collections[1].get_paths()) == 2 * n
    else:
        assert "       and 19,994 more" in gene_lines(pictures, 80, colour=False)
    assert 0 < sum(scale_sizes) < 20 * n


def test_show_suggests_and_saves(example_report):
    assert "The nearest: NM_006849" in cli("show", example_report, "nm_06849", exit=1).stderr
    for suffix, magic in (("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")):
        cli("show", example_report, "NM_006849", "-o", f"gene.{suffix}")
        assert magic in Path(f"gene.{suffix}").read_bytes()[:300]


@pytest.mark.parametrize(
    ("gene", "verdict"),
    [
        ("t0_0", "right"),
        ("t10_0", "overlooked"),
        ("t11_0", "invented"),
        ("t14_0", "wrong frame; identity 0%"),
        ("t25_0", "split; identity 50%"),
        ("t28_0", "fused; identity 50%"),
        ("t30_0", "wrong splicing; identity 99%"),
        ("t35_0", "wrong 5' end; identity 90%"),
        ("t43_0", "wrong 3' end; identity 70%"),
        ("t50_0", "both ends wrong; identity 40%"),
    ],
)
def test_show_names_the_outcome(gene, verdict, every_outcome):
    assert f"finder: {verdict}" in run("show", every_outcome.folder, gene).stdout.splitlines()


def scored(reference, *predictions, **options):
    named = {name: write(name, transcripts(text)) for name, text in zip("pq", predictions, strict=False)}
    evaluate(write("r", transcripts(reference)), named, stop_codons="as-written", **options).write("out", plots=False)


def drawn(wanted):
    """The transcripts of each pair, over all pictures and panels."""
    pictures, _ = find_genes(Path("out"), wanted, None, None)
    pairs = [pair for picture in pictures for panel in picture.panels for pair in panel.pairs]
    return [" ".join(lane.name for lane in pair.lanes) for pair in pairs]


def shown(*arguments):
    return [line.strip() for line in run("show", "out", *arguments).stdout.splitlines()]


@pytest.mark.parametrize("pairing", ["gene", "transcript"])
def test_a_fusion_is_drawn_with_all_its_genes(pairing):
    scored("a + 1-90 \n b + 201-230 \n c + 301-360", "all + 1-90 201-230 301-360", pairing=pairing)
    assert drawn("a") == drawn("all") == ["a all", "b all", "c all"]
    assert drawn("b") == ["b all", "a all", "c all"]


def test_each_part_of_a_split_is_drawn_with_the_isoform_that_it_overlaps():
    scored("g.1 + 1-90 501-800 \n g.2 + 201-290 501-800", "a + 1-90 \n b + 201-290 \n c + 501-800")
    assert drawn("g") == ["g.1 c", "g.1 a", "g.2 b"]
    assert drawn("b") == ["g.2 b", "g.1 a", "g.1 c"]


def test_a_fusion_keeps_a_gene_that_is_closer_to_another():
    scored("a + 1-90 \n b + 201-230", "both.1 + 1-90 201-230 \n own.1 + 201-230")
    assert drawn("both") == ["a both.1", "b own.1"]


def test_a_gene_on_the_other_strand_is_drawn():
    scored("g + 1-90 201-290 \n inside + 131-160", "anti - 61-120")
    assert drawn("g") == ["g", "anti"]
    assert drawn("anti") == ["anti", "g"]
    assert drawn("inside") == ["inside"]
    lines = shown("g")
    assert set(lines[lines.index("pred anti; on the other strand") + 1].removeprefix("pred")) == {" ", "<"}


def test_a_right_gene_is_drawn_right_though_another_has_its_partner():
    scored("a.1 + 1-90 \n b.1 + 1-90", "p + 1-90")
    assert drawn("b") == ["b.1 p", "a.1 p"]
    assert not any("xx" in line for line in shown("b"))


def test_of_isoforms_out_of_frame_the_one_that_shares_most_is_drawn():
    scored("g.grazed + 1-30 101-103 \n g.shifted + 101-400", "p + 102-401")
    assert drawn("g") == ["g.shifted p"]


def test_invented_genes_that_overlap_are_drawn_together():
    scored("g + 1-90", "x + 1001-1090", "y + 1031-1120 \n far + 5001-5090")
    assert drawn("y") == ["x", "y"]


def test_transcripts_that_share_an_id_each_keep_their_own_partner():
    scored("a + 1-90 \n b + 201-290", "x + 1-60 \n y + 201-260")
    document, table = open_folder(Path("out"))
    table = table.with_columns(pl.col("transcript").replace("y", "x"))
    pictures, _ = find_genes_in(document, table, "x", None, None)
    assert [picture.title for picture in pictures] == ["x, drawn over chr1:1-90 (+)", "y, drawn over chr1:201-290 (+)"]


def test_isoforms_without_a_match_are_listed_for_both_sides():
    both = "g.t1 + 101-190 301-390 501-620\n"
    gained = both + "g.late + 131-190 301-390 501-620 \n g.short + 101-190 301-390"
    scored(both + "g.skips + 101-190 501-620", gained)
    # Of the 300 bases of t1, `skips` has 210, `late` 270 and `short` 180.
    assert {
        "p: right; no match for 1 reference isoform and 2 predicted isoforms",
        "ref g.skips: shares splice site; closest g.t1, identity 70%",
        "pred g.late: same introns; closest g.t1, identity 90%",
        "pred g.short: fragment; closest g.t1, identity 60%",
    } <= set(shown("g"))
    assert drawn("g") == ["g.t1 g.t1"]
    assert drawn("g.late") == ["g.t1 g.t1", "g.t1 g.late"]
    scored(both, gained)
    assert "p: right; no match for 2 predicted isoforms" in shown("g")


def test_a_region():
    reference = "\n".join(f"g{i} + {1000 * i + 1}-{1000 * i + 90}" for i in range(9))
    scored(reference, "p1 + 1001-1090 \n new - 1501-1590")
    assert drawn("chr1:1,090-2,001") == ["g1 p1", "new", "g2"]
    assert drawn("chr1:1091..2000") == drawn("chr1:1590") == ["new"]
    assert "5 more genes" in run("show", "out", "chr1:1-9000").stderr
    assert "no gene lies in 'chr1:100-200'" in run("show", "out", "chr1:100-200", exit=1).stderr
    assert "no gene lies on '2'. The sequences: chr1" in run("show", "out", "2:100-200", exit=1).stderr
    assert drawn("1:1590") == ["new"]
    assert drawn("chr1") == drawn("1") == drawn("chr1:1-9000")
    assert run("show", "out", "g1", "--sequence", "1").stdout == run("show", "out", "g1").stdout


def test_a_name_in_any_case():
    annotation = write("r", "c|x|gene|1|30|.|+|.|ID=b1;Name=lacZ\nc|x|CDS|1|30|.|+|0|Parent=b1\n")
    evaluate(annotation, {"p": annotation}).write("out", plots=False)
    assert shown("lacZ") == shown("LACZ")
    assert shown("lacZ")[0] == "lacZ (b1), drawn over c:1-30 (+)"


@pytest.mark.parametrize(("strand", "numbers"), [("+", "1,001 2,001 3,001 3,300"), ("-", "3,300 2,090 1,300 1,001")])
def test_the_axis_marks_where_exons_begin_and_a_long_id_stays_whole(strand, numbers):
    long_id = "transcript_" * 6
    scored(f"{long_id} {strand} 1001-1300 2001-2090 3001-3300", f"p {strand} 1001-1300 2001-2090 3001-3300")
    axis, caption, ref, _ = run("show", "out", long_id).stdout.splitlines()[3:7]
    assert axis.replace("|", " ").split() == numbers.split()
    ticks = [i for i, mark in enumerate(axis) if mark == "|"]
    assert ticks == [ref.index("="), ref.index("-=") + 1, ref.rindex("-=") + 1, len(ref) - 1]
    assert caption == f"  ref {long_id}, pred p"


def test_piles_of_genes_on_both_strands_take_no_quadratic_search(overlaps_listed):
    n = 2000
    scored(*("\n".join(f"g{i}{strand}.1 {strand} 1-{100 + i}" for i in range(n)) for strand in "+-"))
    overlaps_listed.clear()
    assert "More genes of this locus are not drawn." in shown("g0+")
    assert sum(overlaps_listed) < n * n / 5
