"""The reader's rules, one by one."""

import gzip
import re

import pytest
from helpers import Transcript, read_back, score, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import InputError, evaluate
from genebench.io.gff import attributes as ninth_column


def row(kind, start, end, attributes="", strand="+", sequence="c"):
    return f"{sequence}|x|{kind}|{start}|{end}|.|{strand}|.|{attributes}\n"


GOOD = row("CDS", 1, 30, "Parent=t")


def shapes(rows, **options):
    return [(t.id, t.gene, t.segments) for t in read_back(rows, **options)]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('Parent=a; transcript_id "b"; ID=c', "a"),
        ('ID=c; transcript_id "b"', "b"),
        ("Parent=.;ID=c", "c"),
        ('gene_id "g"; transcript_id "";', "g"),
        ("geneID=x;old_Parent=y;Note=see Parent=z;ID=c", "c"),
        ("Derives_Parent=y;Parent=a", "a"),
        (" Parent = a ; Note=b", "a"),
        ("Parent=a b #1", "a b #1"),
        ("Parent=a; # Parent=b", "a"),
        ("Parent=%3Ca%3E%2C%C3%A9", "<a>,é"),
        ('transcript_id "a;b # c"; # transcript_id "d"', "a;b # c"),
        ('transcript_id "50%25"', "50%25"),
        ('gene_id ""g""; transcript_id ""a"";', "a"),
        ('"gene_id \\"g\\"; transcript_id \\"a\\";"', "a"),
        ('"Parent=a;Note=b,c"', "a"),
        ("word # remark", "word"),
        ("two words", "c:1-30"),
        (".", "c:1-30"),
    ],
)
def test_a_rows_transcript_id(attributes, expected):
    assert [t.id for t in read_back(row("CDS", 1, 30, attributes))] == [expected]


def test_ids_that_differ_only_in_a_latin1_byte_stay_apart():
    rows = (row("CDS", 1, 30, "Parent=gène") + row("CDS", 51, 80, "Parent=géne")).replace("|", "\t")
    assert len(read_back(rows.encode("latin-1"))) == 2


def test_rows_with_eight_columns_are_each_a_transcript():
    assert len(read_back("c|x|CDS|1|30|.|+|0\nc|x|CDS|51|80|.|+|\n")) == 2


def test_a_row_without_gene_id_joins_its_transcript():
    rows = row("CDS", 1, 27, 'gene_id "g"; transcript_id "t"') + row("stop_codon", 28, 30, 'transcript_id "t"')
    assert shapes(rows) == [("t", "g", ((1, 30),))]


def test_a_trans_spliced_parent_gives_its_gene_to_both_strands():
    rows = row("mRNA", 1, 90, "ID=t;Parent=g", "?") + GOOD + row("CDS", 61, 90, "Parent=t", "-")
    assert [(t.strand, t.gene) for t in read_back(rows)] == [("+", "g"), ("-", "g")]


def test_restarted_ids_take_the_nearest_span():
    spans = row("mRNA", 1, 100, "ID=t;Parent=g") + row("mRNA", 1001, 1100, "ID=t;Parent=g")
    rows = [row("CDS", start, start + 29, "Parent=t") for start in (1, 201, 901, 1001)]
    assert [t.segments for t in read_back([spans, *rows])] == [((1, 30), (201, 230)), ((901, 930), (1001, 1030))]


def test_spans_that_touch_declare_one_transcript():
    spans = row("mRNA", 1, 100, "ID=t;Parent=g") + row("mRNA", 101, 200, "ID=t;Parent=g")
    assert shapes(spans + GOOD + row("CDS", 151, 180, "Parent=t")) == [("t", "g", ((1, 30), (151, 180)))]


def test_a_stop_codon_joins_the_proteins_that_it_ends():
    proteins = [row("CDS", a, b, f"ID={name};Parent=g") for name, a, b in (("a", 1, 90), ("b", 31, 90), ("c", 1, 60))]
    found = shapes([row("gene", 1, 93, "ID=g"), *proteins, row("stop_codon", 91, 93, "Parent=g")])
    assert found == [("a", "g", ((1, 93),)), ("b", "g", ((31, 93),)), ("c", "g", ((1, 60),))]


def test_an_overlap_of_two_bases_is_a_slip():
    assert len(read_back(row("CDS", 1, 30, "ID=a;Parent=g") + row("CDS", 29, 60, "ID=b;Parent=g"))) == 1


def test_what_is_dropped_gets_a_note():
    rows = GOOD + row("stop_codon", 100, 102, "Parent=u") + row("CDS", 201, 230, "Parent=v;pseudo=true")
    messages = [note["message"] for note in score(GOOD, rows)["notes"]]
    assert messages == [
        "p: dropped 1 row marked pseudo=true or pseudogene",
        "p: dropped 1 row (stop codon or UTR) with no transcript to join",
    ]


def test_only_rows_in_scope_have_to_be_valid():
    rows = row("exon", 9, 1, "Parent=t") + row("repeat", "?", "?", strand="x") + GOOD + row("mRNA", 0, 5, "ID=t")
    assert len(read_back(rows)) == 1
    with pytest.raises(InputError, match="line 1: the start 9 is after the end 1"):
        read_back(rows, scope="transcript_exon")


def test_the_scope_is_chosen_from_the_whole_file():
    exons = [row("exon", 100 * i + 1, 100 * i + 50, f"Parent=n{i}") for i in range(5000)]
    assert shapes([*exons, GOOD]) == [("t", "t", ((1, 30),))]
    assert len(read_back(exons)) == 5000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + row("CDS", 0, 5), "line 2: the start coordinate '0' is not a positive integer"),
        (GOOD + row("CDS", 1, "1.5E+03"), "line 2: the end coordinate '1.5E+03' is not a positive integer"),
        (
            GOOD + row("CDS", 1, 10**30),
            "line 2: the end coordinate '1000000000000000000000000000000' is past the limit",
        ),
        (GOOD + row("CDS", 1, 5, sequence=""), "line 2: the sequence name is empty"),
        (GOOD.replace("|", " ") + GOOD, "line 1: expected 8 or 9 tab-separated columns, found 1; the line has spaces"),
        (GOOD.replace("|", ","), "the line has commas where tabs belong"),
        (GOOD + GOOD.replace("|", "||", 1), "line 2: the columns are shifted"),
        (GOOD + GOOD.replace("|", " ", 1), "line 2: the columns are shifted"),
        ("Segmentation fault\n", "line 1: this is no GFF or GTF row"),
        (GOOD + 'c|x|CDS|51|80|.|+|.|gene_id "g"; transcript_id "t', "line 2: the file is cut off"),
        ("seqid|source|type|start|end|score|strand|phase|attributes\n", "line 1: this is no GFF or GTF row"),
        (GOOD * 100_000 + row("CDS", 5, 1) + GOOD, "line 100001: the start 5 is after the end 1"),
        (GOOD + row("CDS", 1, 5, "Note=" + "x" * (17 << 20)), "line 2: the line is longer than the limit of 16 MiB"),
        (GOOD.encode("utf-16"), "UTF-16"),
        (gzip.compress(b"BAM\x01\0\0"), "BAM"),
        (b"PK\x03\x04rest", "spreadsheet"),
        (gzip.compress(GOOD.replace("|", "\t").encode())[:-6] + b"abcdef", "truncated or corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 80 and "|" not in value else "",
)
def test_bad_input_names_file_line_and_cause(content, message):
    with pytest.raises(InputError, match=f"^bad.gff.*{re.escape(message)}"):
        evaluate(write("good.gff", GOOD), write("bad.gff", content))


def test_long_lines_are_fine_below_the_limit_and_in_fasta():
    rows = row("CDS", 1, 30, "Note=" + "x" * (15 << 20) + ";Parent=t") + ">c\n" + "A" * (40 << 20)
    assert read_back(rows) == [Transcript("t", ((1, 30),), "+", "t", "c")]


def test_text_that_starts_like_a_zlib_stream():
    assert read_back(row("CDS", 1, 30, "Parent=t", sequence="x^1"))[0].sequence == "x^1"


def test_rows_out_of_scope_have_no_say_in_genes():
    rows = [row("exon", 1, 30, 'gene_id "g"; transcript_id "t"'), row("CDS", 1, 30, 'transcript_id "t"')]
    assert shapes(rows) == shapes(rows[1:])


@settings(max_examples=80)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 25), st.integers(0, 8)), min_size=1, max_size=5))
def test_proteins_are_split_as_defined(cds):
    rows = {(name, start, start + extra) for name, start, extra in cds}
    covered = {i for _, a, b in rows for i in range(a, b + 1)}
    clash = any(x[0] != y[0] and x[1:] != y[1:] and min(x[2], y[2]) - max(x[1], y[1]) >= 2 for x in rows for y in rows)
    names = sorted({name for name, _, _ in rows})
    ids_name_exons = len(names) == len(rows) and len(covered) <= max(covered) - min(covered)
    each_has_several_rows = len(names) > 1 and all(sum(x[0] == name for x in rows) > 1 for name in names)
    found = read_back([row("CDS", a, b, f"ID={name};Parent=t") for name, a, b in sorted(rows)])
    assert [t.id for t in found] == (names if each_has_several_rows or (clash and not ids_name_exons) else ["t"])


@pytest.mark.parametrize("note", ["", ";Note=a b", ";Note=a,b"])
@pytest.mark.parametrize("blank", [" ", "\xa0"])
def test_a_blank_after_a_value_is_cut_whatever_other_rows_hold(note, blank):
    rows = [row("gene", 1, 90, f"ID=g{note}"), row("mRNA", 1, 90, "ID=t;Parent=g")]
    rows += [row("CDS", 1, 30, f"Parent=t{blank};x=1"), row("CDS", 61, 90, "Parent=t")]
    assert shapes(rows) == [("t", "g", ((1, 30), (61, 90)))]


@pytest.mark.parametrize("share", [0, 1])
def test_searching_some_rows_by_themselves_changes_nothing(share, monkeypatch):
    monkeypatch.setattr(ninth_column, "_FEW_ROWS", share)
    rows = [row("gene", 1, 90, "ID=g%2C1"), row("mRNA", 1, 90, "Parent=g%2C1; ID=t"), row("CDS", 1, 30, "Parent=t")]
    rows += [row("CDS", 201, 230, 'gene_id "h"; transcript_id "u";')]
    assert shapes(rows) == [("t", "g,1", ((1, 30),)), ("u", "h", ((201, 230),))]
