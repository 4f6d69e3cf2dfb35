"""Cut a pair of transcripts into stretches.

The page cuts the one pair that it draws with `stretches.js`, and a test holds the two alike.
"""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.explain.stretch_kinds import BY_DRIFT, DRIFTING, Stretch
from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals
from genebench.benchmark.kernels.owners import first_of_each, max_by, min_by
from genebench.benchmark.metrics import phase_drift
from genebench.benchmark.model.annotation import flip_minus
from genebench.benchmark.model.label_runs import LabelRuns, windows
from genebench.benchmark.model.labels import CODON
from genebench.benchmark.model.pair_structure import PairStructure, State
from genebench.options import BenchmarkScope

_STRETCH_OF_STATE = {State.MISSED: Stretch.MISSED, State.EXTRA: Stretch.EXTRA, State.SHARED: Stretch.SHARED}


class Stretches(NamedTuple):
    """One entry per stretch, pair by pair and 5' to 3'."""

    pair: Ints
    on_genome: Intervals
    kind: Ints
    skip: Ints
    """One entry per pair: why its drift is not scored, as `phase_drift.skip_reasons` has it."""
    structure: PairStructure
    """What they were cut from, for other measures of the same pairs."""


def find_stretches(reference: Chains, predicted: Chains, minus: Mask, scope: BenchmarkScope) -> Stretches:
    """Pair `i` is chain `i` of each side. One of the two may be empty."""
    structure = PairStructure(LabelRuns.from_chains(reference, predicted, scope))
    kind = np.zeros(len(structure.state), dtype=np.int8)
    for state, stretch in _STRETCH_OF_STATE.items():
        kind[structure.state == state] = stretch
    # Drift counts coding bases. In another scope no pair drifts, and none is skipped.
    skip = np.full(structure.n_pairs, phase_drift.SCORED)
    if scope is BenchmarkScope.CDS:
        skip = phase_drift.skip_reasons(structure)
        scored, drift = phase_drift.drifts(structure, skip)
        kind[scored] = np.array(BY_DRIFT)[drift]

    used = np.flatnonzero(structure.state != State.NEITHER)
    pair, length, kind = structure.pair[used], structure.length[used], kind[used]
    # The structure lays all windows end to end on one axis. This moves each back to where it came from.
    shift = windows(reference, predicted).start - structure.runs.bounds[:-1]
    start = structure.start[used] + shift[pair]
    on_genome = flip_minus(Intervals(start, start + length), minus[pair])
    return Stretches(pair, on_genome, kind, skip, structure)


def breaks_frame(stretches: Stretches) -> Mask:
    """True for the edit that first puts a pair out of step.

    That is the first one that is no multiple of 3, between the last stretch in step and the first that is not.
    """
    pair, kind, n_pairs = stretches.pair, stretches.kind, stretches.structure.n_pairs
    index = np.arange(len(pair))
    drifting = np.flatnonzero(np.isin(kind, list(DRIFTING)))
    pair_drifts = mask_at(pair[drifting], n_pairs)
    first_drifting = min_by(pair[drifting], drifting, n_pairs)
    before_drift = pair_drifts[pair] & (index < first_drifting[pair])

    in_step = np.flatnonzero(before_drift & (kind == Stretch.DRIFT_0))
    last_in_step = max_by(pair[in_step], in_step, n_pairs)
    between = before_drift & (index > last_in_step[pair])

    suspects = np.flatnonzero(between & (stretches.on_genome.lengths % CODON != 0))
    return mask_at(suspects[first_of_each(pair[suspects])], len(pair))
