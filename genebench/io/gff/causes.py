"""Say in words why a line cannot be read."""

import re

from genebench.benchmark.annotation import STRANDS
from genebench.io.streams import MAX_LINE, OVERLONG, PADDING, excerpt

MAX_COORDINATE = 10**12
STRAND_CODES = {**{strand: code for code, strand in enumerate(STRANDS)}, "?": STRANDS.index(".")}


def why_invalid(text: str) -> str:
    sequence, _, _, start, end, _, strand = (cell.strip(PADDING) for cell in text.split("\t")[:7])
    for name, value in (("start", start), ("end", end)):
        digits = value.removeprefix("+").lstrip("0")
        if not (digits.isascii() and digits.isdigit()):
            return f"the {name} coordinate {excerpt(value)} is not a positive integer"
        if len(digits) > 20 or int(digits) > MAX_COORDINATE:
            return f"the {name} coordinate {excerpt(value)} is past the limit of 10^12"
    if strand not in STRAND_CODES:
        return f"the strand {excerpt(strand)} is not one of + - . ?"
    return f"the start {start} is after the end {end}" if sequence else "the sequence name is empty"


def why_stray(text: str) -> str:
    if len(text.encode()) > MAX_LINE:
        return OVERLONG
    n = text.count("\t") + 1
    if n >= 8:
        return f"the columns are shifted by a missing or extra tab: {excerpt(text)}"
    cause = f"expected 8 or 9 tab-separated columns, found {n}"
    for separator, name in ((" ", "spaces"), (",", "commas"), (";", "semicolons")):
        cells = text.split() if separator == " " else text.split(separator)
        if len(cells) >= 8 and cells[3].strip(PADDING).isdigit():
            return f"{cause}; the line has {name} where tabs belong"
    return f"{cause}{'; is this BED?' if looks_like_bed(text) else ':'} {excerpt(text)}"


def looks_like_bed(text: str) -> bool:
    return re.match(r"\S+\t\d+\t\d+(\s|$)", text) is not None


def could_be_title(text: str) -> bool:
    """A damaged first row must not pass for one."""
    has_coordinates = re.search(
        r'[\s,;]"?\d+"?[\s,;]+"?\d+"?([\s,;]+\S+){3}|\t\d+\t|^[^\t]+\t[^\t]+\t[^\t]', text[:2000]
    )
    return len(text) <= 2000 and not has_coordinates
