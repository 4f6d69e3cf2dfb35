"""Every dialect gives back the transcripts that were written."""

import random

import dialects
import gffutils
import pytest
from generators import random_annotations
from helpers import PREDICTIONS, REFERENCE, Transcript, read_back, score, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import evaluate
from genebench.io import streams

ALL = dialects.WITH_GENES | dialects.WITHOUT_GENES | dialects.EXONS_ONLY


def random_transcripts(rng):
    transcripts = [t for side in random_annotations(rng) for t in side if sum(b - a + 1 for a, b in t.segments) > 3]
    transcripts.append(Transcript("", ((5, 10), (20, 40)), gene="g"))
    return [
        t._replace(id=f"t{i}", gene=f"{t.gene}_{t.sequence}_{'+-.'.index(t.strand)}") for i, t in enumerate(transcripts)
    ]


@pytest.mark.parametrize("dialect", ALL)
@settings(max_examples=8)
@given(st.integers())
def test_round_trip(dialect, seed):
    rng = random.Random(seed)
    transcripts = random_transcripts(rng)
    rows = [row for t in transcripts for row in ALL[dialect](t)]
    if seed % 2:
        rng.shuffle(rows)
    with pytest.MonkeyPatch.context() as patch:
        # Tiny blocks put the rows of one transcript into different chunks.
        for name in ("_FIRST_BLOCK", "_SMALL_BLOCK", "_LARGE_BLOCK") if seed % 3 == 0 else ():
            patch.setattr(streams, name, 700)
        found = read_back(rows)
    if dialect in dialects.WITHOUT_GENES:
        found, transcripts = ([t._replace(gene=None) for t in side] for side in (found, transcripts))
    assert found == sorted(transcripts)


@pytest.mark.parametrize("dialect", ["Ensembl GFF3", "Helixer, MAKER, EVM, TransDecoder, Liftoff, Prokka", "GeneMark"])
@settings(max_examples=5)
@given(st.integers())
def test_the_reader_agrees_with_gffutils(dialect, seed):
    path = write("annotation.gff", [row for t in random_transcripts(random.Random(seed)) for row in ALL[dialect](t)])
    database = gffutils.create_db(str(path), ":memory:", merge_strategy="create_unique")
    expected = {}
    for cds in database.features_of_type("CDS", order_by="start"):
        (own,) = cds.attributes.get("Parent") or cds["transcript_id"]
        (gene,) = cds.attributes.get("gene_id") or database[own]["Parent"]
        before = expected.get(own, Transcript(own, (), cds.strand, gene, cds.seqid))
        expected[own] = before._replace(segments=(*before.segments, (cds.start, cds.end)))
    assert read_back(path) == sorted(expected.values())
    assert read_back(database) == sorted(expected.values())
    database.conn.close()


def test_a_database_scores_as_its_file():
    database = gffutils.create_db(str(REFERENCE), ":memory:", merge_strategy="create_unique")
    entry = evaluate(database, {"p": PREDICTIONS[0]}).to_dict()["predictions"]["p"]
    database.conn.close()
    assert entry | {"notes": []} == score(REFERENCE, PREDICTIONS[0]) | {"notes": []}
