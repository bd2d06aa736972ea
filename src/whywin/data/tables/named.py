"""Tables of players' doings, whose layout is no more than the usual spellings of each header."""

from collections.abc import Iterable, Sequence

import polars as pl

from whywin.data.tables.clutter import without_repeated_header
from whywin.data.tables.headers import Spellings, match_columns, vocabulary
from whywin.data.tables.read import FILE, ROW, Part, TableSource, raw_table, read_header, source_name


def named_table(part: Part, spellings: Spellings) -> pl.DataFrame:
    """The columns that a layout knows, under its names for them."""
    return renamed(raw_table(part, vocabulary(spellings)), spellings)


def renamed(table: pl.DataFrame, spellings: Spellings) -> pl.DataFrame:
    found = match_columns(table.drop(FILE, ROW).columns, spellings)
    return without_repeated_header(table, list(found.values())[:3]).select(FILE, ROW, **found)


def what_is_lacking(sources: Iterable[TableSource], spellings: Spellings, needed: Sequence[str]) -> str:
    """A sentence on the first table that has all but one or two of the needed columns, or else nothing."""
    for source in sources:
        found = match_columns(read_header(source, vocabulary(spellings)), spellings)
        if 0 < len(missing := [name for name in needed if name not in found]) < 3:
            return f" {source_name([source])} has no column {' or '.join(missing)}."
    return ""
