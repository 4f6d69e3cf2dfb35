"""The rows of the report's tables. A field is a column, and docs/report.md says what each means.

They stand apart from the code that fills them, since `eval` needs their columns and SciPy is slow to import.
"""

from typing import NamedTuple, get_args, get_type_hints

# The values of the column `by`.
EXON_COUNT, LENGTH, SEQUENCE, RELATION = "exon count", "length", "sequence", "relation"
REGIONS_PREFIX = "regions "
# The strata of a set of regions.
INSIDE, OUTSIDE = "inside", "outside"


class ComparisonRow(NamedTuple):
    """One prediction's rate, or the difference between two predictions. What does not apply is None."""

    measure: str
    prediction_a: str
    prediction_b: str | None = None
    n: int = 0
    value_a: float | None = None
    value_b: float | None = None
    difference: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p_value: float | None = None
    p_holm: float | None = None
    right_in_both: int | None = None
    right_in_a_only: int | None = None
    right_in_b_only: int | None = None
    right_in_neither: int | None = None

    def turned_round(self) -> "ComparisonRow":
        """The same difference, as B minus A."""
        assert self.prediction_b is not None
        return self._replace(
            prediction_a=self.prediction_b,
            prediction_b=self.prediction_a,
            value_a=self.value_b,
            value_b=self.value_a,
            difference=_negated(self.difference),
            ci_low=_negated(self.ci_high),
            ci_high=_negated(self.ci_low),
            right_in_a_only=self.right_in_b_only,
            right_in_b_only=self.right_in_a_only,
        )


def _negated(value: float | None) -> float | None:
    # Unlike -value, this never gives -0.0.
    return None if value is None else 0.0 - value


class StratumRow(NamedTuple):
    """How one prediction fared on the reference genes of one stratum."""

    prediction: str
    by: str
    stratum: str
    n_genes: int
    n_right: int
    n_with_drift: int
    shared_bases: int
    drifted_bases: int
    right_share: float
    drift_share: float | None


class PrecisionRow(NamedTuple):
    """How one prediction's own genes in one stratum fared."""

    prediction: str
    by: str
    stratum: str
    n_predicted: int
    n_right: int
    n_invented: int
    precision: float


def schema_of(row_type: type[NamedTuple]) -> dict[str, type]:
    """The columns of a table of such rows. Any column may hold nulls, so `int | None` is `int`."""
    types = {}
    for name, hint in get_type_hints(row_type).items():
        types[name] = get_args(hint)[0] if get_args(hint) else hint
    return types
