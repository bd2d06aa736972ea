"""The parts that a section of the report is made of. All text is plain and is escaped on the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """Sortable; a long one starts folded. Columns are written as `views.cells` says."""

    rows: pl.DataFrame
    title: str = ""
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    """An Altair chart. One with no width of its own fills the page's; `caption` says how to read it."""

    chart: Any
    title: str = ""
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Picker:
    """A drop-down list over the first column of `options`, starting on its first row.

    Every table, chart dataset and inner picker among `blocks` that has a column of that name shows only
    the rows with the picked value. In `options`, a `label` column stands for the value in the list, and a
    `text` column is shown as a sentence.
    """

    label: str
    options: pl.DataFrame
    blocks: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Matchup:
    """Two lists of teams with their forecast, from the `pairs` that `views.matchup` works out."""

    pairs: dict[str, Any]


@dataclass(frozen=True)
class Points:
    """Short findings, each after its own bold label."""

    points: Sequence[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Details:
    """What only a statistician will want, closed until the reader opens it."""

    title: str
    blocks: Sequence[Block]


Block = Text | Points | Table | Chart | Picker | Matchup | Details


@dataclass(frozen=True, eq=False)
class Section:
    """`lead` gives the finding in plain sentences, before any chart or table."""

    title: str
    lead: str
    blocks: Sequence[Block]
