"""Paint the strands of a genome with labels, for a model to be trained on. It needs no Polars, so forks may use it."""

from typing import NamedTuple

import numpy as np

from genebench.benchmark.arrays.painting import values_by_code
from genebench.benchmark.arrays.stitching import Stitched
from genebench.benchmark.compare.closeness import reading_frames
from genebench.benchmark.kernels.arrays import BEYOND, NO_INDEX, Ints, joined_ranges, previous
from genebench.benchmark.kernels.chains import Chains
from genebench.benchmark.kernels.intervals import Intervals, first_overlap, lay_out, span_by, union
from genebench.benchmark.kernels.keys import distinct_values
from genebench.benchmark.kernels.owners import best_of_each
from genebench.benchmark.model.annotation import STRANDS, UNSTRANDED, Annotation
from genebench.benchmark.model.gene_models import GeneModels
from genebench.benchmark.model.labels import CODON, Label, LabelConfig
from genebench.options import AnnotationMode

PHASED_LABELS = LabelConfig(background=0, five_prime_utr=1, cds=[2, 5, 6], intron=3, three_prime_utr=4)
"""A CDS base has one of three values, by its position in its codon."""
_CDS_VALUES = np.array(PHASED_LABELS.to_dict()["cds"], dtype=np.uint8)


class StrandLabels:
    """Each gene's longest transcript. Where genes overlap, CDS goes over UTR, and UTR over intron."""

    def __init__(self, models: GeneModels, mode: AnnotationMode) -> None:
        self.mode = mode
        annotation, is_coding = models.transcripts, mode is AnnotationMode.UTR_CDS_INTRON
        self._sequence_names = annotation.sequence_names
        painted = _longest_of_each_gene(annotation, models.cds if is_coding else annotation.chains)

        # All strands lie end to end on one axis.
        sequence_strand = annotation.sequence_strand[painted]
        exons, cds = annotation.chains.take(painted), models.cds.take(painted)
        spans = span_by(sequence_strand, exons.spans, len(annotation.sequence_names) * len(STRANDS))
        self._shift, self._bounds = lay_out(spans)
        exons, cds = exons.shifted(self._shift[sequence_strand]), cds.shifted(self._shift[sequence_strand])

        layers = _coding_layers(exons, cds, annotation.phase[painted]) if is_coding else _exon_layers(exons)
        self._start, self._code, self._frame = _flattened(layers, self._bounds)
        self._value = values_by_code(mode)[self._code]

    def window(self, sequence: int | None, start: int, end: int, strand: str, *, phases: bool) -> Ints:
        """The values of a place, 5' to 3'. A sequence without a number has no genes."""
        values = np.zeros(end - start, dtype=np.uint8)
        if sequence is None:
            return values
        number = sequence * len(STRANDS) + STRANDS.index(strand)
        origin = (-end if strand == "-" else start) + self._shift[number]
        # Outside its own stretch of the axis, the strand is background.
        low, high = np.clip([origin, origin + len(values)], self._bounds[number], self._bounds[number + 1])
        if low == high:
            return values
        runs = slice(np.searchsorted(self._start, low, side="right") - 1, np.searchsorted(self._start, high))
        run_start = np.maximum(self._start[runs], low)
        length = np.diff(run_start, append=high)
        values[low - origin : high - origin] = np.repeat(self._value[runs], length)
        if phases:
            is_cds = self._code[runs] == Label.cds
            position = joined_ranges(run_start[is_cds], length[is_cds])
            in_codon = (position - np.repeat(self._frame[runs][is_cds], length[is_cds])) % CODON
            values[position - origin] = _CDS_VALUES[in_codon]
        return values

    def stitched(self) -> Stitched:
        """All strands, as if windows with these labels had been stitched."""
        number = np.searchsorted(self._bounds, self._start[:-1], side="right") - 1
        runs = Intervals(self._start[:-1], self._start[1:]).shifted(-self._shift[number])
        sequence, strand = np.divmod(number, len(STRANDS))
        return Stitched(self._sequence_names, sequence, strand, runs, self._code[:-1])


class _Layers(NamedTuple):
    by_label: dict[Label, Intervals]
    """An earlier label goes over a later one."""
    frames: Ints
    """For each interval of the CDS."""


def _longest_of_each_gene(annotation: Annotation, chains: Chains) -> Ints:
    """Without those that have no bases or no strand."""
    n_bases = chains.n_bases
    longest = best_of_each(annotation.gene, n_bases)
    return longest[(n_bases[longest] > 0) & (annotation.strand[longest] != UNSTRANDED)]


def _exon_layers(exons: Chains) -> _Layers:
    return _Layers({Label.exon: union(exons.segments), Label.intron: union(exons.spans)}, np.empty(0, dtype=np.int8))


def _coding_layers(exons: Chains, cds: Chains, phase: Ints) -> _Layers:
    coding, frames = _without_overlaps(cds.segments, reading_frames(cds, phase))
    leaders, trailers = _utrs(exons, cds)
    by_label = {
        Label.cds: coding,
        Label.five_prime_utr: union(leaders),
        Label.three_prime_utr: union(trailers),
        Label.intron: union(exons.spans),
    }
    return _Layers(by_label, frames)


def _flattened(layers: _Layers, bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """Cut the axis wherever a strand or a layer changes. Gives each run's start, label and reading frame."""
    start = distinct_values(np.concatenate([bounds, *(layer.edges for layer in layers.by_label.values())]))
    first_bases = Intervals(start, start + 1)
    found = {label: first_overlap(first_bases, layer) for label, layer in layers.by_label.items()}
    code = np.select([index != NO_INDEX for index in found.values()], list(found), Label.background)
    frame = np.zeros(len(start), dtype=np.int64)
    if Label.cds in found:
        is_cds = code == Label.cds
        frame[is_cds] = layers.frames[found[Label.cds][is_cds]]
    return start, code, frame


def _without_overlaps(segments: Intervals, frames: Ints) -> tuple[Intervals, Ints]:
    """Sorted. Where two overlap, the one that began first keeps the bases, and so its reading frame."""
    order = np.argsort(segments.start, kind="stable")
    start, end = segments.take(order)
    start = np.maximum(start, previous(np.maximum.accumulate(end), -BEYOND))
    return Intervals(start, end).take(start < end), frames[order][start < end]


def _utrs(exons: Chains, cds: Chains) -> tuple[Intervals, Intervals]:
    """The parts of the exons before each CDS, and after it."""
    start, end = exons.segments
    cds_start, cds_end = cds.spans.take(exons.owner)
    before, after = Intervals(start, np.minimum(end, cds_start)), Intervals(np.maximum(start, cds_end), end)
    return before.take(before.lengths > 0), after.take(after.lengths > 0)
