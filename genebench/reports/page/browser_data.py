"""What the page's gene browser needs, packed small. `browser_data.js` unpacks it."""

import base64
import gzip
import json

import numpy as np
import polars as pl

from genebench.benchmark.explain.companions import MOST_COMPANIONS, UNFOUND
from genebench.benchmark.explain.lookup import REGION
from genebench.benchmark.explain.stored_transcripts import GENE_KEY, gene_indices, numbers_of, sequences_of
from genebench.benchmark.explain.stretch_kinds import EDITS, ON_SIDE, Stretch
from genebench.benchmark.explain.views import Views, find_views
from genebench.benchmark.kernels.arrays import NO_INDEX, Ints
from genebench.benchmark.model.annotation import STRANDS
from genebench.benchmark.results import Results
from genebench.options import OUTCOMES, OUTCOMES_BY_SIDE, PROTEIN_LEVELS, RELATIONS, SIDES, BenchmarkScope
from genebench.reports import gene_picture, gene_scale, wording
from genebench.reports.palette import STRETCH_COLOURS

# Identities are rounded down to so many steps, so a threshold such as 0.95 picks the same genes as in Python.
_IDENTITY_STEPS = 10_000


def browser_data(document: Results, transcripts: pl.DataFrame, strata_of_genes: pl.DataFrame) -> str:
    """A line of JSON and then the columns of numbers, gzipped and in base64, which no ID can break out of.

    `transcripts` are judged ones. `strata_of_genes` has gene_index, by and stratum.
    """
    views = find_views(transcripts, list(document["predictions"]))
    table = views.transcripts
    strata, stratum_rows = _strata(table, strata_of_genes)
    numbers = _transcript_columns(views) | {
        "companionOf": _steps(views.companions["gene"].to_numpy()),
        "companion": _steps(views.companions["companion"].to_numpy()),
        "inStratum": _steps(stratum_rows),
    }
    planes = {name: _byte_planes(column) for name, column in numbers.items()}
    head = _rules_and_words(document) | {
        "sequences": sequences_of(table),
        "strata": strata,
        "texts": {name: table[name].to_list() for name in ("gene", "transcript", "name")},
        "columns": [{"name": name, "length": len(numbers[name]), "nPlanes": len(planes[name])} for name in numbers],
    }
    line = json.dumps(head, separators=(",", ":")).encode() + b"\n"
    content = b"".join([line, *(plane for column in planes.values() for plane in column)])
    # Without a time in gzip's header, the same input gives the same page.
    return base64.b64encode(gzip.compress(content, compresslevel=2, mtime=0)).decode()


def _rules_and_words(document: Results) -> dict[str, object]:
    """The page's scripts hold no copy of these."""
    return {
        "names": list(document["predictions"]),
        "noun": wording.gene_noun(document),
        "scoresDrift": document["settings"]["evaluation_scope"] == BenchmarkScope.CDS,
        "strands": list(STRANDS),
        "outcomes": OUTCOMES,
        "outcomesBySide": OUTCOMES_BY_SIDE,
        "unfound": UNFOUND,
        "relations": RELATIONS,
        "outcomeWords": wording.OUTCOME_WORDS,
        "relationWords": wording.RELATION_WORDS,
        "skipWords": wording.SKIP_WORDS,
        "kinds": {kind.name: _kind_data(kind) for kind in Stretch},
        "roles": gene_picture.ROLES,
        "leftOut": gene_picture.LEFT_OUT,
        "mostEdits": gene_picture.MOST_EDITS,
        "mostIsoforms": gene_picture.MOST_ISOFORMS,
        "mostCompanions": MOST_COMPANIONS,
        "gapRoom": gene_scale.GAP_ROOM,
        "fewestGaps": gene_scale.FEWEST_GAPS,
        "proteinShares": list(PROTEIN_LEVELS.values()),
        "identitySteps": _IDENTITY_STEPS,
        "regionPattern": REGION,
    }


def _kind_data(kind: Stretch) -> dict[str, object]:
    return {
        "name": kind.name,
        "order": kind.value,
        "word": wording.STRETCH_WORDS[kind],
        "colour": STRETCH_COLOURS[kind],
        "isEdit": kind in EDITS,
        "sides": [side for side in SIDES if kind in ON_SIDE[side]],
    }


def _transcript_columns(views: Views) -> dict[str, Ints]:
    """Small numbers compress best, so a row is given by its distance, and a position by a step."""
    table, chains = views.transcripts, views.chains
    row, partner = table["row"].to_numpy(), table["partner"].to_numpy()
    return {
        "prediction": table["prediction_number"].to_numpy(),
        "isReference": table["is_reference"].to_numpy(),
        "sequence": _steps(table["sequence_number"].to_numpy()),
        "strand": numbers_of(table["strand"], STRANDS),
        "start": _steps(table["start"].to_numpy()),
        "nSegments": chains.counts,
        "segmentLength": chains.segments.lengths,
        "gapLength": chains.gaps.lengths,
        "outcome": numbers_of(table["outcome"], OUTCOMES),
        "relation": numbers_of(table["relation"], RELATIONS),
        "identity": _in_steps(table["identity"]),
        "geneIdentity": _in_steps(table["gene_identity"]),
        "toPartner": np.where(partner == NO_INDEX, 0, partner - row),
        "toLead": table["lead"].to_numpy() - row,
        "toView": table["view"].to_numpy() - row,
    }


def _strata(table: pl.DataFrame, strata_of_genes: pl.DataFrame) -> tuple[list[tuple[str, str, int]], Ints]:
    """Each stratum as by, name and number of genes, and the leads of the genes of one after another."""
    leads = table.select(*GENE_KEY, "row", "lead").filter(pl.col("row") == pl.col("lead"))
    # Each gene has one lead, so the leads alone give the genes the same indices as all the transcripts do.
    leads = leads.select("lead", gene_index=pl.Series(gene_indices(leads)))
    members = strata_of_genes.join(leads, on="gene_index")
    strata = members.group_by("by", "stratum").agg(pl.len(), pl.col("lead").sort()).sort("by", "stratum")
    return strata.drop("lead").rows(), strata["lead"].explode().to_numpy()


def _in_steps(identity: pl.Series) -> Ints:
    return np.floor(np.round(identity.to_numpy() * _IDENTITY_STEPS, 7)).astype(np.int64)


def _steps(values: Ints) -> Ints:
    return np.diff(values, prepend=0)


def _byte_planes(values: Ints) -> list[bytes]:
    """The lowest byte of every number, then the next, as far as needed. The higher planes compress to nothing.

    The sign goes into the lowest bit: 0, -1, 1, -2 become 0, 1, 2, 3.

    >>> [list(plane) for plane in _byte_planes(np.array([1, -1, 130]))]
    [[2, 1, 4], [0, 0, 1]]
    """
    values = values.astype(np.int64)
    unsigned = (2 * np.abs(values) - (values < 0)).astype("<i8", copy=False)
    n_planes = (int(unsigned.max(initial=0)).bit_length() + 7) // 8
    as_bytes = unsigned.view(np.uint8).reshape(-1, 8)
    return [as_bytes[:, plane].tobytes() for plane in range(n_planes)]
