"""What the numbers say, in plain words. Each count of genes leads to those genes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl
from markupsafe import Markup, escape

from genebench.benchmark.explain.chance import is_significant
from genebench.benchmark.explain.judgement import RelationCounts
from genebench.benchmark.explain.proportions import fisher_test
from genebench.benchmark.explain.stored_transcripts import by_prediction
from genebench.benchmark.explain.table_rows import EXON_COUNT, INSIDE, LENGTH, REGIONS_PREFIX, RELATION, ComparisonRow
from genebench.benchmark.model.notes import counted
from genebench.benchmark.results import Outcomes, Results
from genebench.options import PROTEIN_LEVELS, BenchmarkScope, Outcome, SideName
from genebench.reports.page.answer import verdict
from genebench.reports.page.links import in_words, linked, listing, sentence
from genebench.reports.wording import OUTCOME_WORDS, PLACE_WORDS, RELATION_WORDS, gene_noun, percent, stratum_title

_FEWEST_IN_STRATUM = 30
# Two shares that are closer than this count as tied.
_LEAST_GAP = 0.01


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def value(self) -> float:
        return self.part / self.whole

    def is_clearly_below(self, other: "Share") -> bool:
        """By Fisher's exact test. It only decides what is worth a sentence, so its p is not shown."""
        if not (self.whole and other.whole):
            return False
        return self.value < other.value and is_significant(fisher_test(self.part, self.whole, other.part, other.whole))


def findings(
    document: Results,
    genes: pl.DataFrame,
    strata: pl.DataFrame,
    precision: pl.DataFrame,
    comparison: Sequence[ComparisonRow],
    relations: Mapping[str, RelationCounts],
) -> list[Markup]:
    """`genes` is the `gene_table`, `strata` the `recall_table`, and `precision` the `precision_table`."""
    names = list(document["predictions"])
    noun = gene_noun(document)
    own = by_prediction(genes, names)
    return [
        *_invented_in_regions(document, precision),
        *(_errors_of(document, name, own[name], precision, relations[name]) for name in names if len(own[name])),
        *_common_ground(genes, names, noun),
        *_weak_spots(document, strata, "reference"),
        *_weak_spots(document, precision.rename({"n_predicted": "n_genes"}), "predicted"),
        *_drift_reversals(own, comparison, noun),
    ]


def _invented_in_regions(document: Results, precision: pl.DataFrame) -> Iterator[Markup]:
    """A finding for each set of regions that holds more of a prediction's invented genes than of its right ones."""
    inside = precision.filter(pl.col("by").str.starts_with(REGIONS_PREFIX), stratum=INSIDE)
    sentences = defaultdict(list)
    for name, by, n_invented, n_right in inside.select("prediction", "by", "n_invented", "n_right").iter_rows():
        totals = document["predictions"][name]["outcomes"]["predicted"]
        if not Share(n_right, totals["right"]).is_clearly_below(Share(n_invented, totals["invented"])):
            continue
        its_genes = {"prediction": name, "side": "predicted"}
        sentences[by].append(
            sentence(
                "{} has {} of its {} there ({}), against {} of its {} ({}).",
                name,
                linked(n_invented, **its_genes, outcome="invented", by=by, stratum=INSIDE),
                linked(totals["invented"], "invented gene", **its_genes, outcome="invented"),
                percent(n_invented / totals["invented"]),
                linked(n_right, **its_genes, outcome="right", by=by, stratum=INSIDE),
                linked(totals["right"], "right one", **its_genes, outcome="right"),
                percent(n_right / totals["right"]),
            )
        )
    for by, own in sentences.items():
        yield listing([f"Invented genes gather in {stratum_title(document, by)}.", *own])


def _errors_of(
    document: Results, name: str, genes: pl.DataFrame, precision: pl.DataFrame, relations: RelationCounts
) -> Markup:
    noun, outcomes = gene_noun(document), document["predictions"][name]["outcomes"]
    sentences = list(_costliest_errors(name, outcomes, noun))
    if document["settings"]["evaluation_scope"] is BenchmarkScope.CDS:
        least = PROTEIN_LEVELS["protein_95"]
        if n := len(genes.filter(~pl.col("right"), pl.col("identity") >= least)):
            close = linked(n, prediction=name, outcome="wrong", min_identity=least)
            sentences.append(
                sentence("In {} of the wrong ones, at least {} of the protein is right.", close, f"{least:.0%}")
            )
    if n := outcomes["predicted"]["invented"]:
        invented = linked(n, noun, prediction=name, side="predicted", outcome="invented")
        sentences.append(sentence("It invents {}{}.", invented, _places_of_invented(name, precision)))
    if genes["right"].all():
        sentences += _unmatched_isoforms(name, relations)
    return listing(sentences)


def _costliest_errors(name: str, outcomes: Outcomes, noun: str) -> Iterator[Markup]:
    counts = outcomes["reference"]
    errors: list[Outcome] = [outcome for outcome, n in counts.items() if n and outcome != "right"]
    if not errors:
        yield sentence("{} gets every reference {} right.", name, noun)
        return

    def named(outcome: Outcome) -> Markup:
        return sentence("“{}” ({})", OUTCOME_WORDS[outcome], linked(counts[outcome], prediction=name, outcome=outcome))

    errors.sort(key=lambda outcome: -counts[outcome])
    n_wrong = sum(counts[outcome] for outcome in errors)
    yield sentence("{} gets {} wrong.", name, linked(n_wrong, f"reference {noun}", prediction=name, outcome="wrong"))
    costliest = [named(outcome) for outcome in errors[:2]]
    if len(errors) > 1 and counts[errors[0]] == counts[errors[1]]:
        yield sentence("Among them, no error is commoner than {}.", in_words(costliest))
    else:
        yield sentence("Among them, the commonest error is {}.", listing(costliest, ", then "))
    # The two ends are worth comparing even where they are not the commonest.
    ends = [outcome for outcome in errors[2:] if outcome in ("wrong_5_prime", "wrong_3_prime")]
    if ends:
        yield sentence("There is also {}.", in_words([named(outcome) for outcome in ends]))


def _places_of_invented(name: str, precision: pl.DataFrame) -> Markup:
    """The two commonest, to follow their count. Label arrays have no places."""
    rows = precision.filter(pl.col("n_invented") > 0, prediction=name, by=RELATION)
    commonest_first = rows.sort("n_invented", descending=True, maintain_order=True).head(2)
    if len(rows) == 1:
        relation, n = rows.select("stratum", "n_invented").row(0)
        return sentence(", all {}" if n > 1 else ", {}", PLACE_WORDS[relation])
    places = []
    for relation, n in commonest_first.select("stratum", "n_invented").iter_rows():
        count = linked(n, prediction=name, side="predicted", outcome="invented", by=RELATION, stratum=relation)
        places.append(listing([count, PLACE_WORDS[relation]]))
    return sentence(", with {}", in_words(places)) if places else Markup()


def _unmatched_isoforms(name: str, relations: RelationCounts) -> Iterator[Markup]:
    """One match makes a gene right, so two annotations can differ although no gene is wrong."""
    for side, counts in relations.items():
        unmatched = {relation: n for relation, n in counts.items() if n and relation != "match"}
        if not unmatched:
            continue
        transcripts = {"prediction": name, "side": side, "unit": "transcript"}
        total = linked(sum(unmatched.values()), f"{side} transcript", **transcripts, relation=",".join(unmatched))
        kinds = [
            sentence("{} “{}”", linked(n, **transcripts, relation=relation), RELATION_WORDS[relation])
            for relation, n in unmatched.items()
        ]
        yield sentence("There is no match for {}: {}.", total, listing(kinds, ", "))


def _common_ground(genes: pl.DataFrame, names: list[str], noun: str) -> Iterator[Markup]:
    by_gene = genes.group_by("gene_number").agg(n_right=pl.col("right").sum(), n_wrong=(~pl.col("right")).sum())
    if len(names) < 2 or by_gene.is_empty():
        return
    # A gene that some prediction was not scored on is in neither count.
    always_right = len(by_gene.filter(n_right=len(names)))
    always_wrong = len(by_gene.filter(n_wrong=len(names)))
    ever_right = len(by_gene.filter(pl.col("n_right") > 0))
    yield sentence(
        "Of {}, {} {} right in every prediction and {} wrong in every one. "
        "Taking the best prediction for each would get {} right.",
        linked(len(by_gene), f"reference {noun}"),
        linked(always_right, right_in=names),
        "is" if always_right == 1 else "are",
        linked(always_wrong, wrong_in=names),
        percent(ever_right / len(by_gene)),
    )


def _weak_spots(document: Results, strata: pl.DataFrame, side: SideName) -> Iterator[Markup]:
    kinds = strata.filter(pl.col("by").is_in([EXON_COUNT, LENGTH]))
    victims = defaultdict(list)
    for name, own in by_prediction(kinds, list(document["predictions"])).items():
        if worst := _worst_stratum(own):
            by, stratum, share = worst
            genes = {"prediction": name, "side": side, "by": by, "stratum": stratum}
            counts = linked(share.part, **genes, outcome="right"), linked(share.whole, **genes)
            victims[f"{stratum_title(document, by)} {stratum}"].append(sentence("{} ({} of {} right)", name, *counts))
    noun = gene_noun(document)
    for kind, own_victims in victims.items():
        names = in_words(own_victims)
        if side == "reference":
            yield sentence("{}s with {} are the hardest for {}.", noun.capitalize(), kind, names)
        else:
            yield sentence("Predicted {}s with {} are the least reliable from {}.", noun, kind, names)


def _worst_stratum(strata: pl.DataFrame) -> tuple[str, str, Share] | None:
    """None if another large stratum does as badly, or if chance can explain it."""
    large = strata.filter(pl.col("n_genes") >= _FEWEST_IN_STRATUM).select("by", "stratum", "n_right", "n_genes")
    shares = {(by, stratum): Share(n_right, n_genes) for by, stratum, n_right, n_genes in large.iter_rows()}
    if len(shares) < 2:
        return None
    worst, next_worst, *_ = sorted(shares, key=lambda key: shares[key].value)
    if shares[next_worst].value - shares[worst].value < _LEAST_GAP:
        return None
    by, stratum = worst
    rest = strata.filter(pl.col("stratum") != stratum, by=by)
    of_the_rest = Share(int(rest["n_right"].sum()), int(rest["n_genes"].sum()))
    return (by, stratum, shares[worst]) if shares[worst].is_clearly_below(of_the_rest) else None


def _drift_reversals(own: dict[str, pl.DataFrame], comparison: Sequence[ComparisonRow], noun: str) -> Iterator[Markup]:
    """Drift covers only paired genes, so the overall order can be an artefact of which were paired."""
    overall = {name: Share(int(genes["drifted"].sum()), int(genes["shared"].sum())) for name, genes in own.items()}
    for test in comparison:
        if test.measure != "drift" or test.p_holm is None:
            continue
        assert test.prediction_b is not None and test.value_a is not None and test.value_b is not None
        common = {test.prediction_a: test.value_a, test.prediction_b: test.value_b}
        less, more = sorted(common, key=lambda name: overall[name].value)
        if overall[less].value < overall[more].value and common[less] > common[more]:
            caveat = "" if is_significant(test.p_holm) else f" That difference is {verdict(test)}."
            yield escape(
                f"{less} drifts less than {more} overall "
                f"({percent(overall[less].value, 3)} against {percent(overall[more].value, 3)}), "
                f"but more on the {counted(test.n, noun)} that both have paired ({percent(common[less], 3)} against "
                f"{percent(common[more], 3)}).{caveat}"
            )
