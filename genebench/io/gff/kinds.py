"""What a feature type means to the reader."""

from enum import IntEnum


class Kind(IntEnum):
    """The parts of transcripts come first; the rest only declare IDs."""

    CDS = 0
    STOP_CODON = 1
    EXON = 2
    UTR = 3
    FINDER_EXON = 4
    """SNAP's and geneid's names for coding exons."""
    TRANSCRIPT = 5
    GENE = 6
    OTHER = 7


LAST_PART = Kind.FINDER_EXON

_FINDER_TYPES = ("einit", "eterm", "esngl", "first", "initial", "internal", "terminal", "single")
_KINDS = {
    "cds": Kind.CDS,
    "so:0000316": Kind.CDS,
    "stop_codon": Kind.STOP_CODON,
    "exon": Kind.EXON,
    "mrna": Kind.TRANSCRIPT,
    "transcript": Kind.TRANSCRIPT,
    **dict.fromkeys(_FINDER_TYPES, Kind.FINDER_EXON),
}


def kind_of(feature_type: str) -> Kind:
    name = feature_type.lower()
    if name in _KINDS:
        return _KINDS[name]
    return Kind.UTR if "utr" in name else Kind.GENE if name.endswith("gene") else Kind.OTHER


def needless_types(*, keep_exons: bool) -> list[str]:
    """Common types whose rows can be dropped at once. Any other spelling is only slower."""
    exonic = ["exon", "UTR", "5UTR", "3UTR", "five_prime_UTR", "three_prime_UTR", "five_prime_utr", "three_prime_utr"]
    return ["intron", "start_codon", *([] if keep_exons else exonic)]
