"""The best gene recall that a model can reach, given that one label for each base cannot hold every gene."""

from genebench.benchmark.arrays.decoding import decode
from genebench.benchmark.arrays.strand_labels import StrandLabels
from genebench.benchmark.compare.placement import common_axis, place
from genebench.benchmark.compare.tolerance import matched_transcripts
from genebench.benchmark.model.annotation import Annotation
from genebench.benchmark.model.labels import USUAL_SCOPE
from genebench.benchmark.prepare.sequence_names import adopt_names
from genebench.options import usual_tolerance


def count_decodable(strands: StrandLabels, annotation: Annotation) -> int:
    """How many genes of the painted annotation would be right for a model that gave back these very labels."""
    scope = USUAL_SCOPE[strands.mode]
    models, _ = decode(strands.stitched())
    sides = annotation, adopt_names(models.in_scope(scope), annotation, {})
    ref, pred = map(place, sides, common_axis(*sides))
    is_matched, _ = matched_transcripts(ref, pred, usual_tolerance(scope))
    return annotation.keep(is_matched).n_genes
