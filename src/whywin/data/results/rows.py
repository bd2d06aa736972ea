"""Which rows of a results file are games."""

import polars as pl

from whywin.data.results.layouts.layout import SCORES, SIDES
from whywin.data.tables.cells import place, refuse
from whywin.data.tables.read import CELLS

MAX_NAME = 200
PLAYED = (
    r"^(status.)?(played|(match.)?finished|final.*|ft|f|f/.*|full.?time|completed?|closed|ended|result|done"
    r"|aet|pen|ap|aot|after .*|off|post|1|true|yes)$"
)
UPCOMING = (
    r"^(status.)?(scheduled|timed|fixture|upcoming|ns|not.?(started|played)|unplayed|future|fut|pre|tb[acd]"
    r"|incomplete|pending|live|in.?(play|progress)|0|false|no)$"
)
SUMMARY = r"(?i)^(grand )?(totals?|sum|average|mean)\b"


def game_rows(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Without totals and other rows that name no two teams."""
    names = pl.col(SIDES)
    runaway = names.str.contains(r"\n.*[,;\t]|[,;\t].*\n") | (names.str.len_chars() > MAX_NAME)
    refuse(table, pl.any_horizontal(runaway), "a team's name runs on. Look for a stray quotation mark.")
    nameless = pl.any_horizontal(names.is_null())
    if not (others := table.filter(nameless)).height:
        return table
    filled = pl.sum_horizontal(CELLS.is_not_null())
    scored = pl.coalesce(f"^({'|'.join(SCORES)})$", pl.lit("")).str.contains(r"^\d")
    one_team = pl.any_horizontal(names.is_not_null())
    summary = pl.any_horizontal(CELLS.str.contains(SUMMARY)).fill_null(False)
    faulty = (scored | (one_team & (filled > 2))) & ~summary
    refuse(others, faulty, "a team's name is missing. Fill it in, or remove the row.")
    return _without(table, nameless, notes)


def without_captions(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Without the rows of one cell: headings, sources and remarks."""
    return _without(table, pl.sum_horizontal(CELLS.is_not_null()) == 1, notes)


def _without(table: pl.DataFrame, unwanted: pl.Expr, notes: list[str]) -> pl.DataFrame:
    marks = table.select(unwanted).to_series()
    if not marks.any():
        return table
    notes.append(
        f"Left out rows that name no two teams ({marks.sum():,}; first: {place(table.filter(marks))})."
    )
    return table.filter(~marks)


def by_status(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A game still to come is a fixture, whatever its score says. One that was called off is neither."""
    if "status" not in table.columns:
        return table
    status = pl.col("status").str.to_lowercase()
    played, upcoming = status.str.contains(PLAYED).fill_null(True), status.str.contains(UPCOMING)
    if (others := table.filter(~played & ~upcoming)).height:
        words = ", ".join(others["status"].unique(maintain_order=True).head(5).str.head(30))
        notes.append(f"Left out games whose status is not 'played' ({others.height:,}: {words}).")
    return table.filter(played | upcoming).with_columns(pl.when(played).then(pl.col(name)) for name in SCORES)
