"""Put together the picture of one gene: for each prediction, its closest pair and the rest of its locus.

`picture.js` does the same for the page, and a test holds the two alike.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from genebench.benchmark.explain.companions import MOST_COMPANIONS, UNFOUND
from genebench.benchmark.explain.stretch_kinds import EDITS, ON_SIDE, Stretch
from genebench.benchmark.explain.stretches import breaks_frame, find_stretches
from genebench.benchmark.explain.views import Views
from genebench.benchmark.kernels.arrays import NO_INDEX
from genebench.benchmark.metrics.phase_drift import SKIPS
from genebench.benchmark.model.notes import counted
from genebench.options import SIDES, BenchmarkScope, SideName
from genebench.reports.gene_scale import Bar, Scale
from genebench.reports.text import printable
from genebench.reports.wording import OUTCOME_WORDS, RELATION_WORDS, SKIP_WORDS

MOST_EDITS = 6
MOST_ISOFORMS = 5
ROLES: dict[SideName, str] = {"reference": "ref", "predicted": "pred"}
LEFT_OUT = "More genes of this locus are not drawn."

_SKIP_WORDS = {SKIPS.index(name): words for name, words in SKIP_WORDS.items()}

_Transcript = dict[str, Any]
"""A row of `Views.transcripts`."""


class Lane(NamedTuple):
    """One transcript's row in a picture."""

    side: SideName
    name: str
    bars: list[Bar]

    @property
    def role(self) -> str:
        return ROLES[self.side]


class Pair(NamedTuple):
    """A transcript with its closest, or alone."""

    lanes: list[Lane]
    edits: list[Bar]
    remarks: list[str]

    @property
    def caption(self) -> str:
        """IDs stand here in full, and not beside the lanes, where a long one would be cut."""
        names = ", ".join(f"{lane.role} {lane.name}" for lane in self.lanes)
        return "; ".join([names, *self.remarks])

    @property
    def edits_in_words(self) -> list[str]:
        """The first few edits, which always include the one that breaks the frame."""
        listed = sorted(self.edits, key=lambda edit: not edit.breaks_frame)[:MOST_EDITS]
        words = [str(edit) for edit in self.edits if edit in listed]
        if len(self.edits) > len(listed):
            words.append(f"and {len(self.edits) - len(listed):,} more")
        return words


class Panel(NamedTuple):
    """What one prediction made of the gene."""

    title: str
    verdict: str
    pairs: list[Pair]
    is_cut_short: bool
    isoform_remarks: list[str]


@dataclass
class GenePicture:
    title: str
    panels: list[Panel]
    scale: Scale
    rows: set[int]
    """The transcripts that are drawn."""


def gene_picture(views: Views, row: int, scope: BenchmarkScope, *, is_transcript: bool = False) -> GenePicture:
    """Of the gene of this row. With `is_transcript`, that very isoform is drawn too."""
    table = views.transcripts
    asked = table.row(row, named=True)
    panels, rows = [], set()
    for lead in _gene_in_each_prediction(table, asked):
        gene = table.row(lead, named=True)
        companions = views.companions.filter(gene=lead)["companion"].to_list()
        isoforms = _same_isoform(table, asked, gene) if is_transcript else []
        drawn = _distinct_pairs(table, gene, [lead, *isoforms, *companions[:MOST_COMPANIONS]])
        pairs = [_pair(views, gene, own, other, scope) for own, other in drawn]
        rows |= {transcript["row"] for pair in drawn for transcript in pair if transcript}
        unmatched = _unmatched_isoforms(table, gene)
        remarks = [remark for side in SIDES for remark in _isoform_remarks(unmatched[side])]
        is_cut_short = len(companions) > MOST_COMPANIONS
        panels.append(Panel(printable(gene["prediction"]), _heading(gene, unmatched), pairs, is_cut_short, remarks))

    bars = [bar for panel in panels for pair in panel.pairs for lane in pair.lanes for bar in lane.bars]
    scale = Scale(bars, minus=asked["strand"] == "-")
    # The picture also spans the gene's partners, so this is not the gene's own place.
    place = f"{asked['sequence']}:{scale.start:,}-{scale.end:,} ({asked['strand']})"
    title = f"{_gene_title(asked)}, drawn over {place}"
    return GenePicture(printable(title), panels, scale, rows)


def _gene_title(transcript: _Transcript) -> str:
    name, gene = transcript["name"], transcript["gene"]
    return f"{name} ({gene})" if name and name != gene else str(gene)


def _gene_in_each_prediction(table: pl.DataFrame, asked: _Transcript) -> list[int]:
    """The gene itself, and in the other predictions the reference gene or the invented gene of its view."""
    stands_for_view = pl.col("is_reference") | pl.col("outcome").is_in(UNFOUND)
    in_view = table.filter(stands_for_view, view=asked["view"]).unique("prediction", keep="first", maintain_order=True)
    leads = dict(in_view.select("prediction_number", "lead").iter_rows())
    leads[asked["prediction_number"]] = asked["lead"]
    return [leads[prediction] for prediction in sorted(leads)]


def _same_isoform(table: pl.DataFrame, asked: _Transcript, gene: _Transcript) -> list[int]:
    """The row of the asked transcript in this gene, if the gene is its own or a copy of that."""
    if gene["lead"] == asked["lead"]:
        return [asked["row"]]
    if not asked["is_reference"]:
        return []
    return table.filter(lead=gene["lead"], transcript=asked["transcript"])["row"].head(1).to_list()


def _distinct_pairs(
    table: pl.DataFrame, gene: _Transcript, rows: list[int]
) -> list[tuple[_Transcript, _Transcript | None]]:
    """Each transcript with its closest. One on the other strand stands alone."""
    pairs: dict[frozenset[int], tuple[_Transcript, _Transcript | None]] = {}
    for row in rows:
        own = table.row(row, named=True)
        partner = own["partner"] if own["strand"] == gene["strand"] else NO_INDEX
        other = None if partner == NO_INDEX else table.row(partner, named=True)
        pairs.setdefault(frozenset([row, partner]), (own, other))
    return list(pairs.values())


def _pair(views: Views, gene: _Transcript, own: _Transcript, other: _Transcript | None, scope: BenchmarkScope) -> Pair:
    by_side = {transcript["side"]: transcript for transcript in (own, other) if transcript}
    rows = [by_side[side]["row"] if side in by_side else NO_INDEX for side in SIDES]
    reference, predicted = (views.chains.take(np.array([row])) for row in rows)
    found = find_stretches(reference, predicted, np.array([own["strand"] == "-"]), scope)
    is_opposite = own["strand"] != gene["strand"]
    bars = [
        Bar(start + 1, end, Stretch.OPPOSITE if is_opposite else Stretch(kind), bool(breaks))
        for (start, end), kind, breaks in zip(found.on_genome.tolist(), found.kind, breaks_frame(found), strict=True)
    ]
    lanes = [
        Lane(side, printable(by_side[side]["transcript"]), [bar for bar in bars if bar.kind in ON_SIDE[side]])
        for side in SIDES
        if side in by_side
    ]
    # A transcript without a partner is wrong as a whole, and a list of its exons would add nothing.
    edits = [bar for bar in bars if bar.kind in EDITS] if other else []
    remarks = _pair_remarks(gene, own, other)
    if skip := _SKIP_WORDS.get(int(found.skip[0])):
        remarks.append(f"drift not scored: {skip}")
    return Pair(lanes, edits, remarks)


def _pair_remarks(gene: _Transcript, own: _Transcript, other: _Transcript | None) -> list[str]:
    """Why the pair is in the picture, or what the panel's heading leaves unsaid."""
    if own["strand"] != gene["strand"]:
        return ["on the other strand"]
    if own["lead"] != gene["lead"]:
        return [f"{own['side']} gene {printable(_gene_title(own))}: {_verdict(own)}"]
    if own["row"] != gene["row"]:
        return [f"this isoform: {_relation(own)}"]
    if other and other["outcome"] != gene["outcome"]:
        return [f"{other['side']} gene: {OUTCOME_WORDS[other['outcome']]}"]
    return []


def _percent(identity: float) -> str:
    """Rounded down, so that 100% means no error."""
    return f"{math.floor(round(100 * identity, 9))}%"


def _verdict(transcript: _Transcript) -> str:
    outcome = OUTCOME_WORDS[transcript["outcome"]]
    if transcript["outcome"] in ["right", *UNFOUND]:
        return outcome
    return f"{outcome}; identity {_percent(transcript['gene_identity'])}"


def _relation(transcript: _Transcript) -> str:
    relation = RELATION_WORDS[transcript["relation"]]
    if transcript["partner"] == NO_INDEX or transcript["relation"] == "match":
        return relation
    return f"{relation}; closest {printable(transcript['closest'])}, identity {_percent(transcript['identity'])}"


def _heading(gene: _Transcript, unmatched: dict[SideName, pl.DataFrame]) -> str:
    """One match makes a gene right, so that word alone would hide the isoforms that were lost or gained."""
    counts = [counted(len(rows), f"{side} isoform") for side, rows in unmatched.items() if len(rows)]
    if gene["outcome"] == "right" and counts:
        return f"{_verdict(gene)}; no match for {' and '.join(counts)}"
    return _verdict(gene)


def _unmatched_isoforms(table: pl.DataFrame, gene: _Transcript) -> dict[SideName, pl.DataFrame]:
    """Of the gene and of its closest gene, if they have several isoforms."""
    leads = [gene["lead"]]
    if gene["partner"] != NO_INDEX and gene["outcome"] not in UNFOUND:
        leads.append(table["lead"][gene["partner"]])
    isoforms = table.filter(pl.col("lead").is_in(leads))
    unmatched = isoforms.filter(pl.len().over("lead") > 1, pl.col("relation") != "match")
    return {side: unmatched.filter(side=side) for side in SIDES}


def _isoform_remarks(isoforms: pl.DataFrame) -> list[str]:
    remarks = [
        f"{ROLES[isoform['side']]} {printable(isoform['transcript'])}: {_relation(isoform)}"
        for isoform in isoforms.head(MOST_ISOFORMS).iter_rows(named=True)
    ]
    if len(isoforms) > len(remarks):
        remarks.append(f"and {len(isoforms) - len(remarks):,} more")
    return remarks
