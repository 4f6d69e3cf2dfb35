"""Sequence names, stop codons, and the options that choose what to score."""

import random
from fractions import Fraction

import naive_annotations as naive
import polars as pl
import pytest
from generators import random_annotations
from helpers import Transcript, read_back, score, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import InputError, UsageError, evaluate
from genebench.benchmark.prepare.sequence_names import NameMatcher


@pytest.mark.parametrize(
    ("names", "targets", "aliases", "expected"),
    [
        (["Chr1", "chrM"], ["1", "MT"], [], {"Chr1": "1", "chrM": "MT"}),
        (["chr1", "1"], ["1"], [], {"1": "1"}),
        (["chr1", "Chr1"], ["1"], [], {}),
        (["1"], ["chr1", "CHR1"], [], {}),
        (["1", "2"], ["chr1", "chr2"], [["1", "chr2"], ["2", "chr1"]], {"1": "chr2", "2": "chr1"}),
        (["lcl|Chr1", "a;b"], ["1", "a%3Bb"], [], {"lcl|Chr1": "1", "a;b": "a%3Bb"}),
        (["1"], ["NC_1"], [["chr1", "NC_1"]], {"1": "NC_1"}),
    ],
)
def test_name_matching(names, targets, aliases, expected):
    assert NameMatcher(aliases).match(names, targets) == expected


def test_an_assembly_report_is_an_alias_table():
    report = write(
        "report.txt",
        "# Sequence-Name|Sequence-Role|Assigned-Molecule\n"
        "one|assembled-molecule|1|Chromosome|CM1.2|=|NC_1.11|Primary Assembly|900|chr1\n"
        "ALT|alt-scaffold|1|Chromosome|KI1.1|=|NT_1.1|ALT_1|900|na\n"
        "UN|unplaced-scaffold|na|na|KI2.1|=|NT_2.1|Primary Assembly|900|na\n",
    )
    reference = [Transcript("t", [(1, 30)], sequence=name) for name in ("NC_1.11", "NT_1.1", "NT_2.1")]
    predicted = [Transcript("t", [(1, 30)], sequence=name) for name in ("1", "KI1.1", "na")]
    assert score(reference, predicted, alias=report)["accuracy"]["gene"]["matched_reference"] == 2


@pytest.mark.parametrize(
    ("n", "n_short", "n_grown"), [(3, 3, 4), (2, 2, 0), (10, 8, 11), (10, 7, 7), (15, 3, 3), (16, 3, 0)]
)
@pytest.mark.parametrize("side", ["reference", "prediction"])
def test_the_stop_codon_vote(n, n_short, n_grown, side):
    full = [Transcript(f"t{i}", [(100 * i + 11, 100 * i + 40)], "-") for i in range(n)]
    short = [
        t._replace(segments=[(t.segments[0][0] + 3 * (i < n_short), t.segments[0][1])]) for i, t in enumerate(full)
    ]
    short.append(Transcript("has no counterpart", [(9001, 9030)]))
    entry = score(full, short) if side == "prediction" else score(short, full)
    assert entry["stop_codons_added_to"] == (side if n_grown else None)
    n_bases = entry["accuracy"]["nucleotide"]["n_predicted" if side == "prediction" else "n_reference"]
    assert n_bases == 30 * (n + 1) - 3 * n_short + 3 * n_grown


def test_both_sides_can_lack_some_stop_codons():
    sides = [
        [Transcript(f"t{i}", [(100 * i + 1, 100 * i + 30 - 3 * (i % 2 == parity))]) for i in range(6)]
        for parity in (0, 1)
    ]
    entry = score(*sides)
    assert (entry["stop_codons_added_to"], entry["accuracy"]["gene"]["f1"]) == ("both", 1)


def scored(reference, predicted, **options):
    """The strand of each transcript that was scored, by ID, for each side."""
    evaluate(write("r", reference), write("p", predicted), stop_codons="as-written", **options).write("o", plots=False)
    table = pl.read_parquet("o/transcripts.parquet")
    sides = (table.filter(pl.col("side") == side) for side in ("reference", "predicted"))
    return [dict(side.select("transcript", "strand").iter_rows()) for side in sides]


@settings(max_examples=60)
@given(st.integers())
def test_unstranded_predictions_take_the_references_strand(seed):
    rng = random.Random(seed)
    reference, predicted = random_annotations(rng)
    predicted = [t._replace(strand=rng.choice([t.strand, "."])) for t in predicted]
    assert scored(reference, predicted)[1] == {t.id: t.strand for t in naive.with_strands(predicted, reference)}


@pytest.mark.parametrize(("start", "length"), [(3, 28), (4, 30)])
def test_no_transcript_grows_past_position_1(start, length):
    full = [Transcript(f"t{i}", [(100 * i + 1, 100 * i + 30)]) for i in range(1, 6)]
    short = [t._replace(segments=[(t.segments[0][0], t.segments[0][1] - 3)]) for t in full]
    entry = score(full, [*short, Transcript("edge", [(start, 30)], "-")])
    assert entry["accuracy"]["nucleotide"]["n_predicted"] == 150 + length


def staying(reference, predicted, is_out):
    """The IDs that are scored on each side, as the manual words it."""
    ref_genes, pred_genes = (list(naive.grouped(side, naive.gene_key).values()) for side in (reference, predicted))

    def stays(gene):
        return not any(map(is_out, gene))

    def follows(gene):
        fits = [
            (Fraction(len(naive.bases(r) & naive.bases(p)), len(naive.bases(r, p))), stays(other))
            for other in ref_genes
            for r in other
            for p in gene
        ]
        best, its_gene_stays = max(fits)
        return its_gene_stays if best else stays(gene)

    return [
        {t.id for gene in genes if rule(gene) for t in gene}
        for genes, rule in ((ref_genes, stays), (pred_genes, follows))
    ]


@settings(max_examples=80)
@given(st.integers(), st.sampled_from(["region", "exclude"]), st.sampled_from(["BED", "GFF", "one by one"]))
def test_genes_are_set_aside_as_defined(seed, option, form):
    rng = random.Random(seed)
    reference, predicted = random_annotations(rng)
    widest = 90 if option == "region" else 4
    regions = [(rng.choice("112"), a := rng.randint(1, 60), a + rng.randrange(widest)) for _ in range(3)]
    bed_rows = [f"{name}|{a - 1}|{b}\n" for name, a, b in regions]
    if form == "BED":
        given = write("regions.bed", bed_rows)
    elif form == "GFF":
        rows = [f"{name}|x|repeat|{a}|{b}|.|-|.|\n##FASTA\n>1\nACGT\n" for name, a, b in regions]
        given = write("regions.gff", ["1|x|region|1|999|.|+|.|\n", *rows])
    elif option == "region":
        given = [f"{name}:{a}-{b}" for name, a, b in regions]
    else:
        given = [write(f"{i}.bed", row) for i, row in enumerate(bed_rows)]

    def is_out(t):
        own = [(a, b) for name, a, b in regions if f"chr{name}" == t.sequence]
        if option == "region":
            return not any(a <= t.segments[0][0] and t.segments[-1][1] <= b for a, b in own)
        return any(a <= y and x <= b for a, b in own for x, y in t.segments)

    expected = staying(reference, naive.with_strands(predicted, reference), is_out)
    if expected[0]:
        assert list(map(set, scored(reference, predicted, **{option: given}))) == expected
    else:
        with pytest.raises(InputError, match=f"--{option} leaves no gene"):
            scored(reference, predicted, **{option: given})


@pytest.mark.parametrize("text", ["chr1", "1:1,001-2,000", "CHR1:1001..2000", " chr1: 1001 - 2000 "])
def test_regions_as_people_type_them(text):
    genes = [Transcript("a", [(1001, 2000)]), Transcript("b", [(1, 30)], sequence="chr2")]
    assert [t.id for t in read_back(genes, region=text)] == ["a"]


def test_regions_that_cannot_be_right():
    genes = [Transcript("a", [(1, 30)])]
    assert "region_matches_nothing" in [note["code"] for note in score(genes, genes, region=["chr1", "chr9"])["notes"]]
    with pytest.raises(UsageError, match="START <= END"):
        score(genes, genes, region="chr1:9-1")
    with pytest.raises(InputError, match=r"typo\.bed: No such file"):
        score(genes, genes, region="typo.bed")
    with pytest.raises(InputError, match="has no regions"):
        score(genes, genes, region=write("empty.bed", "# nothing\n"))
    with pytest.raises(InputError, match=r"bad\.bed, line 2"):
        score(genes, genes, exclude=write("bad.bed", "chr1|1|5\nchr1|9|x\n"))


TAGGED = """\
c|havana|mRNA|1|30|.|+|.|ID=a;Parent=g;tag=basic,MANE_Select
c|havana|CDS|1|30|.|+|.|Parent=a
c|history|CDS|101|130|.|+|.|gene_id "h"; transcript_id "b"; tag "basic"; tag "cds_start_NF"; note "x; y";
c|havana|CDS|201|230|.|+|.|Parent=c;old_tag=basic;note=x%3B y
c|havana|exon|201|230|.|+|.|Parent=c;rank=1
"""


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("tag=MANE_Select", "a"),
        ("tag=basic", "ab"),
        ("tag!=basic", "c"),
        (["tag=basic", "tag!=cds_start_NF"], "a"),
        ("source!=history", "ac"),
        ("note=x; y", "bc"),
        ("rank=1", "c"),
    ],
)
def test_where(where, kept):
    assert "".join(t.id for t in read_back(TAGGED, where=where)) == kept


GENE_ROWS = """\
c|x|gene|1|90|.|+|.|ID=g;biotype=coding;status=known
c|x|mRNA|1|30|.|+|.|ID=a;Parent=g;biotype=coding
c|x|CDS|1|30|.|+|.|Parent=a
c|x|mRNA|61|90|.|+|.|ID=b;Parent=g;biotype=decay
c|x|CDS|61|90|.|+|.|Parent=b
c|x|gene|101|130|.|+|.|ID=c;biotype=segment
c|x|CDS|101|130|.|+|.|Parent=c
c|x|gene|201|230|.|+|.|gene_id "h"; biotype "coding"
c|x|CDS|201|230|.|+|.|gene_id "h"; transcript_id "d"
c|x|gene|901|930|.|+|.|gene_id "h"; biotype "segment"
c|x|CDS|901|930|.|+|.|gene_id "h"; transcript_id "e"
"""


@pytest.mark.parametrize(
    ("where", "kept"), [("biotype=coding", "ad"), ("biotype!=segment", "abd"), ("status!=known", "cde")]
)
def test_the_genes_row_counts_if_the_transcripts_rows_lack_the_key(where, kept):
    assert "".join(t.id for t in read_back(GENE_ROWS, where=where)) == kept


def test_a_mistyped_condition_does_not_pass_in_silence():
    with pytest.raises(InputError, match="--where biotpye!=decay: no row has the key 'biotpye'"):
        read_back(GENE_ROWS, where="biotpye!=decay")
    notes = score(GENE_ROWS, GENE_ROWS, where="biotype!=decya")["notes"]
    assert "where_matches_nothing" in [note["code"] for note in notes]


def test_a_sequence_that_where_empties_keeps_its_name():
    reference = "chr1|x|CDS|1|3|.|+|0|ID=a;k=1\nchr2|x|CDS|1|3|.|+|0|ID=b;k=2\n"
    options = {"genome": write("g.fa", ">chr1\nATG\n>chr2\nATG\n"), "exclude": write("x.bed", "chr2|0|3\n")}
    assert score(reference, reference.replace("chr", ""), where="k=1", **options)["accuracy"]["gene"]["f1"] == 1


def test_regions_hold_past_the_origin_of_a_circle():
    rows = "c|x|region|1|1000|.|+|.|Is_circular=true\nc|x|CDS|901|1050|.|+|0|ID=a\nc|x|CDS|101|130|.|+|0|ID=b\n"
    assert [t.id for t in read_back(rows, exclude=write("x.bed", "c|9|40\n"))] == ["b"]
    assert [t.id for t in read_back(rows, region="c:1-1000")] == ["a", "b"]
    assert [t.id for t in read_back(rows, region="c:1-999")] == ["b"]


def test_genewise_output_as_regions():
    genes = [Transcript("a", [(1, 30)]), Transcript("b", [(61, 90)])]
    assert [t.id for t in read_back(genes, exclude=write("x.gff", "chr1|x|match|30|21|.|-|.|m\n//\n"))] == ["b"]


def test_shared_sequences_must_keep_something():
    with pytest.raises(InputError, match="--shared-sequences leaves no gene"):
        score([Transcript("a", [(1, 30)])], "", shared_sequences=True)


def test_where_must_keep_something():
    with pytest.raises(InputError, match="--where keeps no transcript"):
        read_back(TAGGED, where="tag=MANE")


def test_the_references_counts_do_not_depend_on_the_prediction():
    genes = [Transcript("a", [(1, 30)]), Transcript("b", [(1, 30)], sequence="chr2")]
    document = evaluate(write("r", genes), write("p", genes[:1]), shared_sequences=True).to_dict()
    assert document["reference"]["n_genes"] == 2
    assert document["predictions"]["p"]["accuracy"]["gene"]["n_reference"] == 1


@pytest.mark.parametrize("option", ["exclude", "region", "alias"])
def test_a_fasta_is_no_table(option):
    genes = [Transcript("a", [(1, 30)])]
    with pytest.raises(InputError, match=r"repeats\.fa: is FASTA"):
        score(genes, genes, **{option: write("repeats.fa", "\ufeff>chr1 a repeat\nACGT\n")})


@pytest.mark.parametrize("text", ["", "##gff-version 3\n##FASTA\n>chr1\nACGT\n"])
def test_a_search_that_found_no_repeats_excludes_nothing(text):
    assert [t.id for t in read_back([Transcript("a", [(1, 30)])], exclude=write("none.gff", text))] == ["a"]
