"""Sequence names, stop codons, and the options that choose what to score."""

import random

import pytest
from generators import random_annotations
from helpers import Transcript, read_back, score, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import InputError, UsageError, evaluate
from genebench.benchmark.names import NameMatcher


@pytest.mark.parametrize(
    ("names", "targets", "aliases", "expected"),
    [
        (["Chr1", "chrM"], ["1", "MT"], [], {"Chr1": "1", "chrM": "MT"}),
        (["chr1", "1"], ["1"], [], {"1": "1"}),
        (["chr1", "Chr1"], ["1"], [], {}),
        (["1"], ["chr1", "CHR1"], [], {}),
        (["1", "2"], ["chr1", "chr2"], [["1", "chr2"], ["2", "chr1"]], {"1": "chr2", "2": "chr1"}),
        (["1"], ["NC_1"], [["chr1", "NC_1"]], {"1": "NC_1"}),
    ],
)
def test_name_matching(names, targets, aliases, expected):
    assert NameMatcher(aliases).match(names, targets) == expected


@pytest.mark.parametrize(("n", "n_short", "grows"), [(5, 4, True), (4, 4, False), (10, 7, False), (10, 8, True)])
def test_the_stop_codon_vote(n, n_short, grows):
    genes = [Transcript(f"t{i}", [(100 * i + 11, 100 * i + 40)], "-") for i in range(n)]
    predicted = [
        t._replace(segments=[(t.segments[0][0] + 3 * (i < n_short), t.segments[0][1])]) for i, t in enumerate(genes)
    ]
    entry = score(genes, predicted)
    assert entry["stop_codons_added_to"] == ("prediction" if grows else None)
    assert entry["accuracy"]["gene"]["matched_reference"] == (n_short if grows else n - n_short)


@pytest.mark.parametrize(("start", "length"), [(3, 28), (4, 30)])
def test_no_transcript_grows_past_position_1(start, length):
    full = [Transcript(f"t{i}", [(100 * i + 1, 100 * i + 30)]) for i in range(1, 6)]
    short = [t._replace(segments=[(t.segments[0][0], t.segments[0][1] - 3)]) for t in full]
    entry = score(full, [*short, Transcript("edge", [(start, 30)], "-")])
    assert entry["accuracy"]["nucleotide"]["n_predicted"] == 150 + length


@settings(max_examples=40)
@given(st.integers())
def test_region_and_exclude_agree_with_their_definitions(seed):
    rng = random.Random(seed)
    transcripts, _ = random_annotations(rng)
    regions = [(rng.choice("12"), a := rng.randint(1, 80), a + rng.randrange(rng.choice([3, 70]))) for _ in range(3)]
    bed = write("regions.bed", [f"{name}|{a - 1}|{b}\n" for name, a, b in regions])
    gff = write(
        "regions.gff", ["1|x|region|1|999|.|+|.|\n", *(f"{name}|x|repeat|{a}|{b}|.|-|.|\n" for name, a, b in regions)]
    )

    def own(t):
        return [(a, b) for name, a, b in regions if f"chr{name}" == t.sequence]

    inside = [t for t in transcripts if any(a <= t.segments[0][0] and t.segments[-1][1] <= b for a, b in own(t))]
    clear = [t for t in transcripts if not any(a <= y and x <= b for a, b in own(t) for x, y in t.segments)]
    assert read_back(transcripts, region=bed) == sorted(inside)
    assert read_back(transcripts, region=[f"{name}:{a}-{b}" for name, a, b in regions]) == sorted(inside)
    assert read_back(transcripts, exclude=bed) == read_back(transcripts, exclude=gff) == sorted(clear)
    apart = [write(f"{i}.bed", f"{name}|{a - 1}|{b}\n") for i, (name, a, b) in enumerate(regions)]
    assert read_back(transcripts, exclude=apart) == sorted(clear)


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


def test_where_must_keep_something():
    with pytest.raises(InputError, match="--where keeps no transcript"):
        read_back(TAGGED, where="tag=MANE")


def test_the_references_counts_do_not_depend_on_the_prediction():
    genes = [Transcript("a", [(1, 30)]), Transcript("b", [(1, 30)], sequence="chr2")]
    document = evaluate(write("r", genes), write("p", genes[:1]), shared_sequences=True).to_dict()
    assert document["reference"]["n_genes"] == 2
    assert document["predictions"]["p"]["accuracy"]["gene"]["n_reference"] == 1
