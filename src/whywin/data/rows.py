"""Which rows of a results file are games."""

import polars as pl

from whywin.data.cells import place, refuse
from whywin.data.layouts.layout import SCORES, SIDES
from whywin.data.tables import CELLS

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
    """Without captions and totals, which name no two teams."""
    names = pl.col(SIDES)
    runaway = names.str.contains(r"\n.*[,;\t]|[,;\t].*\n") | (names.str.len_chars() > MAX_NAME)
    refuse(table, pl.any_horizontal(runaway), "a team's name runs on. Look for a stray quotation mark.")
    nameless = pl.any_horizontal(names.is_null())
    if not (others := table.filter(nameless)).height:
        return table
    filled = pl.sum_horizontal(CELLS.is_not_null())
    scored = pl.coalesce(f"^({'|'.join(SCORES)})$", pl.lit(None)).is_not_null()
    one_team = pl.any_horizontal(names.is_not_null())
    summary = pl.any_horizontal(CELLS.str.contains(SUMMARY)).fill_null(False)
    faulty = (filled > 1) & (scored | (one_team & (filled > 2))) & ~summary
    refuse(others, faulty, "a team's name is missing. Fill it in, or remove the row.")
    notes.append(f"Left out rows that name no two teams ({others.height:,}; first: {place(others)}).")
    return table.filter(~nameless)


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
