"""Accuracy and pairing against their naive versions, and what must not matter to them."""

import random

import naive_annotations as naive
import naive_closeness
import naive_metrics
import pytest
from generators import random_annotations
from helpers import Transcript, assert_close, gtf_rows, read_tsv, score, snapshot, write
from hypothesis import given, settings
from hypothesis import strategies as st

from genebench import evaluate
from genebench.benchmark.compare import scoring
from genebench.benchmark.kernels import chains, graphs
from genebench.io.gff import bundles

units = st.sampled_from(["gene", "transcript"])


def without_order(entry):
    for side in ("gt", "pred"):
        entry["diagnostic_depth"][f"{side}_segment_lengths"].sort()
    return {key: value for key, value in entry.items() if key != "notes"}


@settings(max_examples=200)
@given(st.integers(), units, st.sampled_from(["cds", "transcript_exon"]))
def test_a_whole_run_agrees_with_the_definitions(seed, unit, scope):
    reference, predicted = random_annotations(random.Random(seed))
    options = {"pairing": unit, "scope": scope, "stop_codons": "as-written", "end_tolerance": 0}
    result = evaluate(write("r", reference), {"p": write("p", predicted)}, **options)
    predicted = naive.with_strands(predicted, reference)
    pairs, counts = naive.pair_up(reference, predicted, unit)
    expected = naive_metrics.all_groups([naive.label_lists(pair, scope.split("_")[-1]) for pair in pairs], scope)
    expected |= {"accuracy": naive_closeness.accuracy(reference, predicted, scope, 0), "pairing": counts}
    entry = without_order(result.to_dict()["predictions"]["p"])
    assert_close({key: entry[key] for key in expected}, without_order(expected))

    result.write("out", plots=False)
    found = read_tsv("out/pairs.tsv").select("reference_transcript", "predicted_transcript").rows()
    assert sorted(found, key=str) == sorted((tuple(t and t.id for t in pair) for pair in pairs), key=str)


@settings(max_examples=40)
@given(st.integers(), units)
def test_row_order_changes_no_byte(seed, unit):
    rng = random.Random(seed)
    sides = [gtf_rows(side) for side in random_annotations(rng)]
    for folder in ("sorted", "shuffled"):
        evaluate(write("r", sides[0]), write("p", sides[1]), pairing=unit).write(folder, plots=False)
        for rows in sides:
            rng.shuffle(rows)
    assert snapshot("sorted") == snapshot("shuffled")


@settings(max_examples=40)
@given(st.integers(), units, st.sampled_from([1000, 10**12]))
def test_mirroring_onto_the_other_strand_changes_nothing(seed, unit, length):
    sides = [
        [t._replace(strand=t.strand.replace(".", "+")) for t in side]
        for side in random_annotations(random.Random(seed))
    ]
    mirrored = [
        [
            t._replace(strand="+-"[t.strand == "+"], segments=[(length - b, length - a) for a, b in t.segments])
            for t in side
        ]
        for side in sides
    ]
    assert without_order(score(*mirrored, pairing=unit)) == without_order(score(*sides, pairing=unit))


@settings(max_examples=30)
@given(st.integers(), units)
def test_the_size_of_batches_changes_nothing(seed, unit):
    sides = random_annotations(random.Random(seed))
    whole = score(*sides, pairing=unit)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chains, "_OVERLAPS_AT_ONCE", 2)
        patch.setattr(chains, "_SEGMENTS_AT_ONCE", 7)
        patch.setattr(bundles, "_ROWS_AT_ONCE", 3)
        patch.setattr(scoring, "_SEGMENTS_AT_ONCE", 3)
        patch.setattr(graphs, "_GREEDY_BLOCK", 2)
        assert score(*sides, pairing=unit) == whole


def test_other_predictions_change_nothing():
    full = [Transcript(f"t{i}", [(100 * i + 1, 100 * i + 30)]) for i in range(6)]
    short = [t._replace(segments=[(a, b - 3) for a, b in t.segments]) for t in full]
    paths = {"with_stops": write("a", full), "without": write("b", short)}
    together = evaluate(write("r", short), paths).to_dict()["predictions"]
    assert [entry["stop_codons_added_to"] for entry in together.values()] == ["reference", None]
    for name, path in paths.items():
        assert evaluate("r", {name: path}).to_dict()["predictions"][name] == together[name]


def test_the_chain_breaks_the_last_tie():
    a, b = Transcript("t", [(1, 9), (31, 39)], gene="a"), Transcript("t", [(1, 12), (34, 39)], gene="b")
    for reference in ([a, b], [b, a]):
        evaluate(write("r", reference), write("p", [Transcript("p", [(1, 6)])])).write("out", plots=False)
        assert read_tsv("out/pairs.tsv").drop_nulls("predicted_gene")["reference_gene"].to_list() == ["a"]


def test_genes_as_long_as_the_coordinate_limit_are_counted_exactly():
    genes = [Transcript("t", [(2, 10**12)], strand, sequence=f"s{i}") for i in range(5000) for strand in "+-"]
    entry = score(genes, genes)
    assert entry["phase_drift"]["shift_counts"] == [10_000 * (10**12 - 1), 0, 0]
    assert sum(entry["diagnostic_depth"]["position_bias_paired"]["span"]) == 10_000 * (10**12 - 1)
