"""Read the ninth column, in GFF3's, GTF's or a mixed syntax."""

from urllib.parse import unquote

import numpy as np
import polars as pl

from genebench.benchmark.kernels.arrays import Ints, Mask, mask_at

# Stands in for ";" inside quotes, so that every remaining ";" ends an attribute.
QUOTED_SEMICOLON = "\x1f"
_NULL = pl.Series([None], dtype=pl.String)
# Python searches a text of this length in less time than a call into Polars takes.
_LONGEST_FOR_PYTHON = 100_000
# Up to this share of a chunk's rows, such as its genes, are quicker to search by themselves.
_FEW_ROWS = 0.3
# What may surround a value. Text that is pasted from a web page or a spreadsheet has the no-break space.
_BLANKS = " \xa0"
# What may trail a line: the CR of a Windows line end, and zero bytes.
_DEBRIS = "\r\0"
_IS_GFF3 = r'^[\s;]*[^\s;="]+ *='
_STARTS_WITH_QUOTE = r'^ *"'
_HAS_COMMENT = r"(?:^|\s)#"
# After any number of ordinary quoted values comes one that holds a ";", or one that no ";" follows.
_HAS_ODD_QUOTED_VALUE = r'^(?:[^"]*"[^";]*")*[^"]*"(?:[^"]*;|[^";]*" +[^;\s])'
_NEEDS_TIDYING = f"{_STARTS_WITH_QUOTE}|{_HAS_COMMENT}|{_HAS_ODD_QUOTED_VALUE}"
# The text on either side of a key's first occurrence, under the names that `str.splitn` gives it.
_BEFORE_KEY, _AFTER_KEY = pl.col("field_0"), pl.col("field_1")
_VALUE = _AFTER_KEY.str.split_exact(";", 0).struct.field("field_0")
_WITHIN_OTHER_TEXT = _AFTER_KEY.is_not_null() & ~(
    (_BEFORE_KEY == "") | _BEFORE_KEY.str.ends_with(";") | _BEFORE_KEY.str.ends_with("; ")
)


def has_value(key: str, value: str) -> pl.Expr:
    """Whether any attribute with this key lists this value. Both are patterns."""
    return pl.col("attributes").str.contains(rf'(?:^|;) *{key}[ =]+(?:[^;]*,)?[ "]*{value}[ "]*(?:[,;]|$)')


def has_key(key: str) -> pl.Expr:
    """Whether any attribute has this key, which is a pattern, with a value or as a bare flag."""
    return pl.col("attributes").str.contains(rf"(?:^|;) *{key}(?:[ =;]|$)")


def _passing(text: pl.Series, hint: str, test: pl.Expr) -> Mask:
    """Which rows pass a slow test. Only those that match the `hint`, which is a quick pattern, can."""
    # On RefSeq's and GENCODE's GFF3, the hints save a quarter of the reading time.
    has_hint = text.str.contains(hint)
    passes = text.filter(has_hint).to_frame("attributes").select_seq(test).to_series().to_numpy()
    found = np.zeros(len(text), dtype=bool)
    found[has_hint.to_numpy()] = passes
    return found


def _tidied(attributes: pl.Series) -> pl.Series:
    """Undo a spreadsheet's quoting, cut comments, and hide the `;` inside GTF's quotes."""
    untidy = np.flatnonzero(_passing(attributes, '["#]', pl.col("attributes").str.contains(_NEEDS_TIDYING)))
    if not len(untidy):
        return attributes
    text, token = pl.col("text"), pl.element()
    # A spreadsheet puts quotes around the whole column, and escapes those within it.
    unwrapped = text.str.extract(r'^ *"(.*)" *$').str.replace_all(r'["\\]"', '"').fill_null(text)

    gff3 = text.str.replace(r";\s+#.*", "")

    with_single_quotes = text.str.replace_all(r'""([^";\s][^"]*)""', '"${1}"')
    before_comment = with_single_quotes.str.extract(r'^((?:[^"]|"[^"]*")*?)(?:(?:^|\s)#|$)').fill_null(text)
    # A token is a quoted value, the text between two, or a quote that is never closed.
    tokens = before_comment.str.extract_all(r'"[^"]*"|[^"]+|"')
    is_quoted = token.str.contains('^".*"$')
    as_closed_value = token.str.replace_all(";", QUOTED_SEMICOLON, literal=True) + ";"
    gtf = tokens.list.eval(pl.when(is_quoted).then(as_closed_value).otherwise(token)).list.join("")

    fixed = (
        pl.LazyFrame({"text": attributes.gather(untidy)})
        .select(text=unwrapped)
        .select(pl.when(text.str.contains(_IS_GFF3)).then(gff3).otherwise(gtf))
        .collect()
    )
    return attributes.clone().scatter(untidy, fixed.to_series())


class Haystack:
    """Many ninth columns as one text, quick to search. Knowing what no row holds spares most work."""

    def __init__(self, text: pl.Series) -> None:
        self._joined = text.str.join("")
        self._everything: str = self._joined.item()
        # Polars copies a column of one row for each search. With a second row, searching 8 MB takes 0.2 ms, not 2.3.
        self._joined.append(_NULL)
        self._known: dict[str, bool] = {}

    def __contains__(self, needle: str) -> bool:
        if needle not in self._known:
            self._known[needle] = self._search(needle)
        return self._known[needle]

    def _search(self, needle: str) -> bool:
        # Python is quick for one letter and for a short text. A needle that occurs at all is seldom far from the start.
        if len(needle) == 1 or len(self._everything) <= _LONGEST_FOR_PYTHON:
            return needle in self._everything
        if self._everything.find(needle, 0, _LONGEST_FOR_PYTHON) >= 0:
            return True
        return self._joined.str.contains(needle, literal=True).any()

    def matches(self, pattern: str) -> bool:
        return self._joined.str.contains(pattern).any()

    def has_spelling(self, key: str, mark: str) -> bool:
        """Whether the key occurs right before this mark. If the key is absent, one search settles all marks."""
        return mark in self and key in self and key + mark in self


class Attributes:
    """The ninth columns of some rows of a chunk. Values are null or empty where a row has none."""

    def __init__(self, text: pl.Series, haystack: Haystack) -> None:
        """The haystack may hold other rows too."""
        self.text, self.haystack = text, haystack

    @classmethod
    def of(cls, text: pl.Series) -> "Attributes":
        """Of all rows of a chunk, as they were written."""
        haystack = Haystack(text)
        if any(letter in haystack for letter in _DEBRIS):
            text = text.str.strip_chars_end(_DEBRIS)
        if '"' in haystack or "#" in haystack:
            text = _tidied(text)
        return cls(text, haystack)

    def keep(self, rows: Mask) -> "Attributes":
        if rows.all():
            return self
        text = self.text.filter(pl.Series(rows))
        return Attributes(text, Haystack(text) if rows.mean() < _FEW_ROWS else self.haystack)

    def may_have(self, key: str) -> bool:
        """False only if none of these rows has the key."""
        return any(self.haystack.has_spelling(key, mark) for mark in "= ")

    def passing(self, hint: str, test: pl.Expr) -> Mask:
        """Which rows pass a test such as `has_key`. Only those that match the pattern `hint` can."""
        return _passing(self.text, hint, test)

    def get(self, key: str, *, decode: bool = True) -> pl.Series:
        """Each row's value, after `key=` or `key `.

        >>> Attributes.of(pl.Series(["ID=a%2Cb;Note=x", 'ID "c;d"; # ID "e"', "geneID=f"])).get("ID").to_list()
        ['a,b', 'c;d', None]
        """
        found = _NULL.new_from_index(0, len(self.text))
        if self.haystack.has_spelling(key, "="):
            found = _value_after(self.text, f"{key}=")
            found = found.str.strip_chars(_BLANKS) if any(blank in self.haystack for blank in _BLANKS) else found
            found = percent_decoded(found) if decode and "%" in self.haystack else found
        if found.null_count() and self.haystack.has_spelling(key, " "):
            spaced = self._unquoted(_value_after(self.text, f"{key} "))
            found = spaced if found.null_count() == len(found) else found.fill_null(spaced)
        return found

    def _unquoted(self, values: pl.Series) -> pl.Series:
        values = values.str.strip_chars(' "')
        if "=" in self.haystack:
            values = values.str.strip_prefix("=").str.strip_chars(' "')
        if values.str.contains(QUOTED_SEMICOLON, literal=True).any():
            values = values.str.replace_all(QUOTED_SEMICOLON, ";", literal=True)
        return values

    def bare_word(self) -> pl.Series:
        return self.text.str.extract(r'^ *([^\s;="]+)[\s;]*$')


def _value_after(text: pl.Series, key: str) -> pl.Series:
    """What follows the key in the first attribute that starts with it."""
    if key in text[0]:
        return _cut_out_value(text, key)
    # Perhaps few rows have the key, and finding those is quicker than cutting all.
    has_it = text.str.contains(key, literal=True)
    value = _NULL.new_from_index(0, len(text))
    return value.scatter(has_it.arg_true(), _cut_out_value(text.filter(has_it), key)) if has_it.any() else value


def _cut_out_value(text: pl.Series, key: str) -> pl.Series:
    # Cutting at the key is three times as fast as a pattern, but finds `ID=` in `geneID=` too.
    # So only the rows where the key first occurs within other text get the pattern.
    halves = text.to_frame("text").select_seq(pl.col("text").str.splitn(key, 2)).to_series()
    value, within = halves.struct.unnest().select_seq(_VALUE, _WITHIN_OTHER_TEXT)
    if within.any():
        rows = within.arg_true()
        value = value.scatter(rows, text[rows].str.extract(f"(?:^|;) *{key}([^;]*)"))
    return value


def percent_decoded(values: pl.Series) -> pl.Series:
    encoded = values.str.contains("%", literal=True)
    if not encoded.any():
        return values
    spellings = values.filter(encoded).unique().to_list()
    return values.replace(spellings, [unquote(text, errors="backslashreplace") for text in spellings])


def list_items(values: pl.Series) -> tuple[Ints, pl.Series]:
    """The decoded items of comma-separated lists, and the row of each. A row with no item gets a null.

    >>> row, item = list_items(pl.Series(["a,b%2Cc", None, "", "d,."]))
    >>> row.tolist(), item.to_list()
    ([0, 0, 1, 2, 3], ['a', 'b,c', None, None, 'd'])
    """
    if not values.str.contains("[,%]").any():
        return np.arange(len(values)), values
    # No way to call `explode` is free of warnings in all versions of Polars. So the lists are joined, and cut as one.
    lists = values.fill_null("")
    n_items = lists.str.count_matches(",", literal=True).cast(pl.Int64).to_numpy() + 1
    row = np.repeat(np.arange(len(lists)), n_items)
    items = lists.str.join(",").str.split(",")[0].str.strip_chars(_BLANKS)
    is_item = ((items != "") & (items != ".")).to_numpy()
    if not is_item.all():
        has_item = mask_at(row[is_item], len(lists))
        kept = is_item | ~has_item[row]
        row, items = row[kept], items.scatter(np.flatnonzero(~is_item), None).filter(pl.Series(kept))
    return row, percent_decoded(items)
