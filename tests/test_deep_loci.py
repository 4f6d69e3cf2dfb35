"""Loci with thousands of chains: the limit, and what they cost below it."""

import random
import tracemalloc
from pathlib import Path

import naive_annotations as naive
import numpy as np
import pytest
from generators import random_annotations, random_chain
from helpers import Transcript, read_tsv, score, write
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_annotations import with_strands

from genebench import InputError, evaluate
from genebench.api.report import write_report
from genebench.api.show import find_genes
from genebench.benchmark.compare import copies, loci, pairing
from genebench.benchmark.kernels import chains
from genebench.options import ChartFormat

units = st.sampled_from(["gene", "transcript"])


def isoforms(n, start=1, gene="g"):
    """Distinct chains that all overlap."""
    return [Transcript(f"{gene}.{i}", [(start, start + 99 + i)], gene=gene) for i in range(n)]


def repeats(n, segments, prefix="t"):
    """One chain under many genes."""
    return [Transcript(f"{prefix}{i}", segments) for i in range(n)]


def pairs_found(reference, predicted, unit):
    evaluate(write("r", reference), write("p", predicted), pairing=unit, stop_codons="as-written").write(
        "out", plots=False
    )
    return sorted(read_tsv("out/pairs.tsv").select("reference_transcript", "predicted_transcript").rows(), key=str)


@pytest.mark.parametrize("unit", ["gene", "transcript"])
def test_a_gene_with_8000_long_reads_is_scored_reported_and_shown(unit):
    result = evaluate(write("r", isoforms(3)), {"p": write("p", isoforms(8000, gene="reads"))}, pairing=unit)
    assert result.to_dict()["predictions"]["p"]["accuracy"]["transcript"]["n_predicted"] == 8000
    result.write("out", plots=False)
    assert "Gene browser" in write_report(Path("out"), ChartFormat.PNG, print).read_text()
    (picture,), _ = find_genes(Path("out"), "reads", None, None)
    (panel,) = picture.panels
    assert len(panel.pairs) == 1
    assert panel.isoform_remarks[-1] == "and 7,992 more"


def test_past_the_limit_the_error_comes_before_any_search(overlaps_listed):
    reference = [*isoforms(2, gene="shallow"), *isoforms(5001, start=9001)]
    with pytest.raises(InputError) as raised:
        score(reference, isoforms(5000, start=9002))
    for part in ("25,000,000", "chr1:9,001-14,100 (+)", "5,001", "--isoforms longest", "--exclude"):
        assert part in str(raised.value)
    assert sum(overlaps_listed) == 0


@settings(max_examples=60)
@given(st.integers())
def test_the_limit_counts_distinct_chains_that_share_a_base_in_one_locus(seed):
    reference, predicted = random_annotations(random.Random(seed))

    def bases(t):
        return frozenset((t.sequence, t.strand, i) for a, b in t.segments for i in range(a, b + 1))

    ref, pred = set(map(bases, reference)), set(map(bases, with_strands(predicted, reference)))
    covers = []
    for chain in ref | pred:
        met = [cover for cover in covers if cover & chain]
        covers = [cover for cover in covers if cover not in met] + [chain.union(*met)]
    deepest = max(sum(bool(r & p) for r in ref for p in pred if r <= cover) for cover in covers)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loci, "MAX_PAIRS_PER_LOCUS", deepest)
        assert "pairing" in score(reference, predicted, stop_codons="as-written")
        if deepest:
            patch.setattr(loci, "MAX_PAIRS_PER_LOCUS", deepest - 1)
            with pytest.raises(InputError, match="share a base"):
                score(reference, predicted, stop_codons="as-written")


def test_a_long_locus_with_few_overlaps_passes():
    tiles = [[Transcript(f"t{i}", [(20 * i + at, 20 * i + at + 29)]) for i in range(20_000)] for at in (1, 2)]
    assert score(*tiles)["pairing"]["n_paired"] == 20_000


def test_spans_that_overlap_do_not_count_toward_the_limit():
    def far_apart(at):
        exons = [(20 * i + at, 20 * i + at + 29) for i in range(6000)]
        return [Transcript(f"t{a}", [(a, b), (10**6 + a, 10**6 + b)]) for a, b in exons]

    assert score(far_apart(1), far_apart(2))["pairing"]["n_paired"] == 6000


@pytest.mark.parametrize("predicted", [[(1, 90)], [(1, 60)]])
def test_genes_that_repeat_a_chain_cost_no_more_than_one(predicted, overlaps_listed):
    found = pairs_found(repeats(6000, [(1, 90)]), repeats(12_000, predicted), "gene")
    earliest = sorted(f"t{i}" for i in range(12_000))
    expected = zip(sorted(f"t{i}" for i in range(6000)), earliest, strict=False)
    assert {pair for pair in found if pair[0]} == set(expected)
    assert find_genes(Path("out"), earliest[-1], None, None)[0]
    assert sum(overlaps_listed) < 10


def test_a_split_that_genes_repeat_is_found_once(overlaps_listed):
    halves = [*repeats(3000, [(1, 30)], "a"), *repeats(3000, [(61, 90)], "b")]
    assert score(repeats(6000, [(1, 90)]), halves)["pairing"]["n_split"] == 6000
    assert sum(overlaps_listed) < 10


def test_genes_that_repeat_a_chain_beside_their_own(overlaps_listed):
    def genes(end, own):
        return [
            Transcript(f"t{i}.{k}", [segment], gene=f"g{i}")
            for i in range(6000)
            for k, segment in enumerate([(1, end), (own + 10 * i, own + 10 * i + 5)])
        ]

    assert score(genes(90, 1000), genes(60, 100_000))["pairing"]["n_paired"] == 6000
    assert sum(overlaps_listed) < 10


@settings(max_examples=150)
@given(st.integers(), units, st.sampled_from([1, 5, 40]))
def test_batches_and_repeats_agree_with_the_definition(seed, unit, budget):
    rng = random.Random(seed)
    pool = [random_chain(rng) for _ in range(4)]
    # These have one span and one length, so their copies take turns in the order, and their scores tie.
    pool += [((10, 12), (at, at + 2), (40, 42)) for at in (16, 22, 28)] + [((10, 42),)]
    reference, predicted = (
        [Transcript(f"t{i}", rng.choice(own), rng.choice("++-"), f"g{rng.randrange(14)}") for i in range(20)]
        for own in (rng.sample(pool, 4), rng.sample(pool, 4))
    )
    expected = [tuple(t and t.id for t in pair) for pair in naive.pair_up(reference, predicted, unit)[0]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pairing, "_CANDIDATES_AT_ONCE", budget)
        patch.setattr(copies, "_CANDIDATES_PER_BLOCK", budget)
        assert pairs_found(reference, predicted, unit) == sorted(expected, key=str)


@pytest.mark.parametrize("inside_an_intron", [False, True])
def test_memory_follows_the_deepest_locus(inside_an_intron):
    def peak(n_loci):
        sides = [
            [t for i in range(n_loci) for t in isoforms(1100, 10_000 * i + start, f"g{i}")] for start in (101, 102)
        ]
        around = [Transcript("around", [(1, 30), (10**6, 10**6 + 29)])] * inside_an_intron
        paths = [write(name, side + around) for name, side in zip("rp", sides, strict=True)]
        tracemalloc.start()
        try:
            evaluate(*paths, pairing="transcript", metrics=[], threads=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6) < 1.5 * peak(1)


def test_a_search_reads_only_the_chains_near_each_batch(monkeypatch):
    n, searched, search = 1000, [], chains.OverlapSearch
    start = 10 * np.arange(n)
    apart = chains.Chains(np.arange(n + 1), chains.Intervals(start, start + 5))
    monkeypatch.setattr(chains, "_SEGMENTS_AT_ONCE", 10)
    monkeypatch.setattr(chains, "OverlapSearch", lambda a, b: searched.append(len(b.start)) or search(a, b))
    assert np.concatenate([j for _, j, _ in chains.shared_bases(apart, apart)]).tolist() == list(range(n))
    assert sum(searched) == n
    assert max(searched) <= 10


def test_chains_in_no_order_are_not_searched_again_and_again(monkeypatch):
    n, searched, search = 1000, [], chains.OverlapSearch
    start = 10 * np.random.default_rng(0).permutation(n)
    shuffled = chains.Chains.single(chains.Intervals(start, start + 5))
    monkeypatch.setattr(chains, "_SEGMENTS_AT_ONCE", 10)
    monkeypatch.setattr(chains, "OverlapSearch", lambda a, b: searched.append(len(b.start)) or search(a, b))
    assert np.concatenate([j for _, j, _ in chains.shared_bases(shuffled, shuffled)]).tolist() == list(range(n))
    assert sum(searched) <= 16 * n
