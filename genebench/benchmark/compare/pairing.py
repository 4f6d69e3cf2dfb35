"""Give each reference unit its closest predicted one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genebench.benchmark.compare.copies import Copies, match_copies
from genebench.benchmark.compare.loci import joint_loci
from genebench.benchmark.compare.placement import Side
from genebench.benchmark.kernels.arrays import NO_INDEX, Floats, Ints, Mask, batches, mask_at
from genebench.benchmark.kernels.chains import shared_bases
from genebench.benchmark.kernels.graphs import connected_components, greedy_matching
from genebench.benchmark.kernels.intervals import Intervals, first_overlap, overlap_counts
from genebench.benchmark.kernels.keys import dense_ranks, equal_pairs, sort_key, sorting_order
from genebench.benchmark.kernels.owners import best_of_each, count_owners, first_of_each, sum_by
from genebench.benchmark.results import PairingCounts
from genebench.options import PairingUnit

_CANDIDATES_AT_ONCE = 1 << 20


class Pairs(NamedTuple):
    """One entry per pair, in reading order."""

    reference: Ints
    """The index of the reference transcript, or `NO_INDEX` if that side is empty."""
    predicted: Ints
    """The same for the predicted transcript."""
    untouched: Mask
    """Whether the pair is a left-over unit that shares no base with the other side: overlooked, or invented."""

    def counts(self, n_split: int, n_fused: int) -> PairingCounts:
        ref_only, pred_only = self.predicted == NO_INDEX, self.reference == NO_INDEX
        return {
            "n_paired": int((~ref_only & ~pred_only).sum()),
            "n_reference_only": int(ref_only.sum()),
            "n_prediction_only": int(pred_only.sum()),
            "n_reference_untouched": int((ref_only & self.untouched).sum()),
            "n_prediction_untouched": int((pred_only & self.untouched).sum()),
            "n_split": n_split,
            "n_fused": n_fused,
        }


class _Candidates(NamedTuple):
    """Places in a list of reference transcripts and in one of predicted ones, in order, and their scores."""

    reference: Ints
    predicted: Ints
    score: Floats


@dataclass(frozen=True)
class _Contenders:
    """Transcripts of one side that may yet be paired, the earlier first, and the unit of each."""

    side: Side
    transcript: Ints
    unit: Ints

    @classmethod
    def of_side(cls, side: Side, pairing: PairingUnit) -> "_Contenders":
        unit = side.annotation.gene if pairing == "gene" else side.chain
        # Copies of a chain score alike and ties go to the earlier, so within a unit only the first copy can win.
        unit_and_chain = dense_ranks(sort_key(unit, side.chain))
        transcript = np.sort(first_of_each(unit_and_chain))
        return cls(side, transcript, unit[transcript])

    @property
    def chain(self) -> Ints:
        return self.side.chain[self.transcript]

    @property
    def spans(self) -> Intervals:
        return self.side.chains.spans.take(self.transcript)

    def take(self, which: Ints | Mask) -> "_Contenders":
        return _Contenders(self.side, self.transcript[which], self.unit[which])

    def without_units_of(self, paired: Ints) -> "_Contenders":
        """Those that are still free when these transcripts are in pairs."""
        taken = self.unit[np.searchsorted(self.transcript, paired)]
        unit_is_taken = mask_at(taken, count_owners(self.unit))
        return self.take(~unit_is_taken[self.unit])

    def longest_of_units(self, other: Side) -> tuple[Ints, Mask]:
        """The longest transcript of each unit, and whether the unit touches nothing on the other side."""
        chains = self.side.chains.take(self.transcript)
        longest = best_of_each(self.unit, chains.n_bases)
        touching = chains.owner[first_overlap(chains.segments, other.cover) != NO_INDEX]
        untouched = ~mask_at(self.unit[touching], count_owners(self.unit))
        return self.transcript[longest], untouched[self.unit[longest]]


_Search = Callable[[_Contenders, _Contenders], Iterator[_Candidates]]


def pair_up(reference: Side, predicted: Side, unit: PairingUnit) -> Pairs:
    """Pair the units, best candidate first, and then give each unit that is left over an empty side.

    A unit is a gene or a distinct chain. A candidate is two transcripts, one of each side, that share a base.
    Its score is their shared bases over the bases in either.
    """
    ref, pred = _Contenders.of_side(reference, unit), _Contenders.of_side(predicted, unit)
    # Identical chains have the highest score, and would be taken first anyway.
    # Finding them by their keys leaves fewer units for the search by overlap: a third less time on 14,000 genes.
    paired_ref, paired_pred = [], []
    for search in (_identical, _overlapping):
        won = list(_matches(ref, pred, search))
        r = np.concatenate([ref_won for ref_won, _ in won])
        p = np.concatenate([pred_won for _, pred_won in won])
        paired_ref.append(r)
        paired_pred.append(p)
        ref, pred = ref.without_units_of(r), pred.without_units_of(p)

    ref_only, overlooked = ref.longest_of_units(predicted)
    pred_only, invented = pred.longest_of_units(reference)
    r = np.concatenate([*paired_ref, ref_only, np.full(len(pred_only), NO_INDEX)])
    p = np.concatenate([*paired_pred, np.full(len(ref_only), NO_INDEX), pred_only])
    n_paired = sum(map(len, paired_ref))
    untouched = np.concatenate([np.zeros(n_paired, dtype=bool), overlooked, invented])
    # A pair is placed by its reference transcript, if it has one.
    start = np.concatenate([reference.chains.spans.start[r[r != NO_INDEX]], predicted.chains.spans.start[pred_only]])
    order = np.argsort(sort_key(start, r, p))
    return Pairs(r[order], p[order], untouched[order])


def _most_candidates(ref: _Contenders, pred: _Contenders) -> Ints:
    """For each reference transcript, a cheap bound on its candidates."""
    return overlap_counts(ref.spans, pred.spans)


def _matches(ref: _Contenders, pred: _Contenders, search: _Search) -> Iterator[tuple[Ints, Ints]]:
    """The transcripts that are paired, on each side, batch by batch."""
    n_candidates = _most_candidates(ref, pred)
    if n_candidates.sum() <= _CANDIDATES_AT_ONCE:
        yield _match_by_transcript(ref, pred, search)
        return
    for batch in _independent_batches(ref, pred, n_candidates):
        match = _match_by_chain if _has_many_repeats(*batch) else _match_by_transcript
        yield match(*batch, search)


def _independent_batches(
    ref: _Contenders, pred: _Contenders, n_candidates: Ints
) -> Iterator[tuple[_Contenders, _Contenders]]:
    """Batches of whole loci, so that only one deep locus has its candidates in memory at a time."""
    ref_locus, pred_locus = joint_loci(ref.side, pred.side)
    locus = np.concatenate([ref_locus[ref.transcript], pred_locus[pred.transcript]])
    # A gene is paired only once, so loci that hold isoforms of one gene are settled together, as a cluster.
    unit = np.concatenate([ref.unit, count_owners(ref.unit) + pred.unit])
    cluster = connected_components(count_owners(locus), locus, unit)[locus]
    ref_cluster, pred_cluster = np.split(cluster, [len(ref.unit)])
    candidates_per_cluster = sum_by(ref_cluster, n_candidates, count_owners(cluster))
    for low, high in batches(candidates_per_cluster, _CANDIDATES_AT_ONCE):
        ref_in_batch = (low <= ref_cluster) & (ref_cluster < high)
        pred_in_batch = (low <= pred_cluster) & (pred_cluster < high)
        yield ref.take(ref_in_batch), pred.take(pred_in_batch)


def _has_many_repeats(ref: _Contenders, pred: _Contenders) -> bool:
    """Whether genes that repeat each other's chains add more candidates than are listed at once."""
    n_candidates = _most_candidates(ref, pred).sum()
    if n_candidates <= _CANDIDATES_AT_ONCE:
        return False
    ref_distinct, pred_distinct = ref.take(first_of_each(ref.chain)), pred.take(first_of_each(pred.chain))
    n_distinct = _most_candidates(ref_distinct, pred_distinct).sum()
    return bool(n_candidates - n_distinct > _CANDIDATES_AT_ONCE)


def _match_by_transcript(ref: _Contenders, pred: _Contenders, search: _Search) -> tuple[Ints, Ints]:
    r, p, score = _concatenated(_best_between_units(found, ref, pred) for found in search(ref, pred))
    won = greedy_matching(ref.unit[r], pred.unit[p], score)
    return ref.transcript[r[won]], pred.transcript[p[won]]


def _match_by_chain(ref: _Contenders, pred: _Contenders, search: _Search) -> tuple[Ints, Ints]:
    ref_copies, pred_copies = Copies(ref.chain, ref.unit), Copies(pred.chain, pred.unit)
    r, p, score = _concatenated(search(ref.take(ref_copies.originals), pred.take(pred_copies.originals)))
    r, p = match_copies(ref_copies, pred_copies, ref_copies.originals[r], pred_copies.originals[p], score)
    return ref.transcript[r], pred.transcript[p]


def _best_between_units(found: _Candidates, ref: _Contenders, pred: _Contenders) -> _Candidates:
    """Two units can only ever be paired through their best candidate."""
    two_units = dense_ranks(sort_key(ref.unit[found.reference], pred.unit[found.predicted]))
    # `best_of_each` takes integers. The bits of a positive float, read as an integer, order as the float does.
    score_bits = found.score.view(np.int64)
    best = np.sort(best_of_each(two_units, score_bits))
    return _Candidates(found.reference[best], found.predicted[best], found.score[best])


def _concatenated(parts: Iterator[_Candidates]) -> _Candidates:
    reference, predicted, score = zip(*parts, strict=True)
    return _Candidates(np.concatenate(reference), np.concatenate(predicted), np.concatenate(score))


def _identical(ref: _Contenders, pred: _Contenders) -> Iterator[_Candidates]:
    """The candidates whose two chains are the same."""
    r, p = equal_pairs(ref.side.chain_keys[ref.chain], pred.side.chain_keys[pred.chain])
    order = sorting_order(sort_key(r, p))
    yield _Candidates(r[order], p[order], np.ones(len(r)))


def _overlapping(ref: _Contenders, pred: _Contenders) -> Iterator[_Candidates]:
    """All candidates, in batches."""
    ref_chains, pred_chains = ref.side.chains.take(ref.transcript), pred.side.chains.take(pred.transcript)
    for r, p, shared in shared_bases(ref_chains, pred_chains):
        in_either = ref_chains.n_bases[r] + pred_chains.n_bases[p] - shared
        # A deep locus has millions of candidates, whose indices take half the memory in 32 bits.
        yield _Candidates(r.astype(np.int32), p.astype(np.int32), shared / in_either)
