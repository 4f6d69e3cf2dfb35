"""Give each reference unit its closest predicted one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genebench.benchmark.chains import shared_bases
from genebench.benchmark.grouping import (
    Array,
    best_of_each,
    count_groups,
    equal_pairs,
    first_of_each,
    flags,
    greedy_matching,
    pack,
    ranks,
)
from genebench.benchmark.intervals import first_overlap
from genebench.benchmark.placement import Side
from genebench.options import PairingUnit


class Pairs(NamedTuple):
    """Transcript indices, in reading order; -1 is an empty side."""

    reference: Array
    predicted: Array
    untouched: Array

    def counts(self) -> dict[str, int]:
        ref_only, pred_only = self.predicted < 0, self.reference < 0
        masks = {
            "n_paired": ~(ref_only | pred_only),
            "n_reference_only": ref_only,
            "n_prediction_only": pred_only,
            "n_reference_untouched": ref_only & self.untouched,
            "n_prediction_untouched": pred_only & self.untouched,
        }
        return {key: int(mask.sum()) for key, mask in masks.items()}


@dataclass
class _Units:
    """One side's units, and which of them are in a pair so far."""

    side: Side
    of: Array
    contenders: Array
    taken: Array

    @classmethod
    def of_side(cls, side: Side, unit: PairingUnit) -> "_Units":
        of = side.annotation.gene if unit is PairingUnit.GENE else side.chain
        # Within a unit, a later copy of a chain can never win.
        contenders = np.sort(first_of_each(ranks(pack(of, side.chain))))
        return cls(side, of, contenders, np.zeros(count_groups(of), dtype=bool))

    def free(self) -> Array:
        return self.contenders[~self.taken[self.of[self.contenders]]]

    def left_over(self, other: Side) -> tuple[Array, Array]:
        """The longest transcript of each free unit, and whether the unit touches nothing."""
        free = self.free()
        chains = self.side.chains.take(free)
        longest = free[best_of_each(self.of[free], chains.n_bases)]
        touching = free[chains.owner[first_overlap(chains.segments, other.cover) >= 0]]
        return longest, ~flags(self.of[touching], len(self.taken))[self.of[longest]]


def pair_up(reference: Side, predicted: Side, unit: PairingUnit) -> Pairs:
    ref, pred = _Units.of_side(reference, unit), _Units.of_side(predicted, unit)
    paired_ref, paired_pred = [], []
    # Identical chains score 1, so settling them first changes nothing and spares most of the search.
    for find_candidates in (_identical, _overlapping):
        r, p, score = find_candidates(ref, pred)
        won = greedy_matching(ref.of[r], pred.of[p], score)
        paired_ref.append(r[won])
        paired_pred.append(p[won])
        ref.taken[ref.of[r[won]]] = pred.taken[pred.of[p[won]]] = True

    ref_only, overlooked = ref.left_over(predicted)
    pred_only, invented = pred.left_over(reference)
    r = np.concatenate([*paired_ref, ref_only, np.full(len(pred_only), -1)])
    p = np.concatenate([*paired_pred, np.full(len(ref_only), -1), pred_only])
    n_paired = sum(map(len, paired_ref))
    untouched = np.concatenate([np.zeros(n_paired, dtype=bool), overlooked, invented])
    start = np.concatenate([reference.chains.spans.start[r[r >= 0]], predicted.chains.spans.start[pred_only]])
    order = np.argsort(pack(start, r, p))
    return Pairs(r[order], p[order], untouched[order])


def _identical(ref: _Units, pred: _Units) -> tuple[Array, Array, Array]:
    i, j = equal_pairs(*(units.side.chain_keys[units.side.chain[units.contenders]] for units in (ref, pred)))
    order = np.argsort(pack(i, j))
    return ref.contenders[i[order]], pred.contenders[j[order]], np.ones(len(i))


def _overlapping(ref: _Units, pred: _Units) -> tuple[Array, Array, Array]:
    """Candidates among the free units, earlier transcripts first."""
    free_ref, free_pred = ref.free(), pred.free()
    ref_chains, pred_chains = ref.side.chains.take(free_ref), pred.side.chains.take(free_pred)
    found = []
    for i, j, shared in shared_bases(ref_chains, pred_chains):
        score = shared / (ref_chains.n_bases[i] + pred_chains.n_bases[j] - shared)
        r, p = free_ref[i], free_pred[j]
        # Two units can only ever be paired through their best candidate. Positive floats order as their bits.
        best = np.sort(best_of_each(ranks(pack(ref.of[r], pred.of[p])), score.view(np.int64)))
        found.append((r[best].astype(np.int32), p[best].astype(np.int32), score[best]))
    r, p, score = map(np.concatenate, zip(*found, strict=True))
    return r, p, score
