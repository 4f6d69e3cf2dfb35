"""Choose which transcripts to score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from genebench.benchmark.annotation import Annotation
from genebench.benchmark.grouping import Array, best_of_each, flags
from genebench.benchmark.intervals import Intervals, first_overlap, hull_by, lay_out, lies_within, union
from genebench.benchmark.names import NameMatcher
from genebench.benchmark.notes import Note, a_few, counted
from genebench.options import Isoforms


@dataclass(frozen=True)
class Regions:
    """Strandless, 0-based, half-open. `sequence` indexes `names`."""

    names: list[str]
    sequence: Array
    intervals: Intervals


@dataclass(frozen=True)
class Selection:
    matcher: NameMatcher
    region: Regions | None = None
    exclude: Regions | None = None
    isoforms: Isoforms = Isoforms.ALL

    def apply(self, annotation: Annotation, label: str) -> tuple[Annotation, list[Note]]:
        notes = []
        steps = (
            ("region", "--region", self.region, self._inside_region),
            ("exclude", "--exclude", self.exclude, self._clear_of_excluded),
            ("isoforms", "--isoforms longest", self.isoforms is Isoforms.LONGEST, _is_longest),
        )
        for code, option, wanted, keeps in steps:
            if wanted:
                annotation, dropped = keep_with_note(annotation, keeps(annotation), code, f"{label}: {option}")
                notes += dropped
        return annotation, notes

    def unmatched(self, names: list[str]) -> Iterator[Note]:
        """Notes on regions that lie on none of these sequences."""
        for option, regions in (("--region", self.region), ("--exclude", self.exclude)):
            if regions and (lost := sorted(set(regions.names) - self.matcher.match(regions.names, names).keys())):
                message = f"{option} names {counted(len(lost), 'sequence')} with no transcript: {a_few(lost)}"
                yield Note("region_matches_nothing", message)

    def _inside_region(self, annotation: Annotation) -> Array:
        assert self.region
        shift, regions = self._on_one_axis(annotation, self.region)
        return lies_within(annotation.genome_spans.shifted(shift), regions)

    def _clear_of_excluded(self, annotation: Annotation) -> Array:
        assert self.exclude
        shift, regions = self._on_one_axis(annotation, self.exclude)
        owner = annotation.chains.owner
        hit = first_overlap(annotation.genome_segments.shifted(shift[owner]), union(regions)) >= 0
        return ~flags(owner[hit], len(annotation))

    def _on_one_axis(self, annotation: Annotation, regions: Regions) -> tuple[Array, Intervals]:
        """Each transcript's shift onto an axis of all sequences, and the regions on that axis."""
        matches = self.matcher.match(regions.names, annotation.sequence_names)
        numbers = {name: number for number, name in enumerate(annotation.sequence_names)}
        renamed = [numbers[matches[name]] if name in matches else -1 for name in regions.names]
        sequence = np.array(renamed, dtype=np.int64)[regions.sequence]
        hull = hull_by(annotation.sequence, annotation.genome_spans, len(numbers))
        known = sequence >= 0
        sequence, (start, end) = sequence[known], regions.intervals.take(known)
        clipped = Intervals(np.maximum(start, hull.start[sequence]), np.minimum(end, hull.end[sequence]))
        shift, _ = lay_out(hull)
        return shift[annotation.sequence], clipped.shifted(shift[sequence]).take(clipped.lengths > 0)


def _is_longest(annotation: Annotation) -> Array:
    return flags(best_of_each(annotation.gene, annotation.chains.n_bases), len(annotation))


def keep_with_note(annotation: Annotation, mask: Array, code: str, cause: str) -> tuple[Annotation, list[Note]]:
    kept = annotation.keep(mask)
    message = f"{cause} dropped {len(annotation) - len(kept):,} of {counted(len(annotation), 'transcript')}"
    return kept, [Note(code, message)] if len(kept) < len(annotation) else []
