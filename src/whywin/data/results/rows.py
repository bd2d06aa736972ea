"""Which rows of a results file are games."""

import polars as pl

from whywin.data.results.layouts.layout import SCORES, SIDES
from whywin.data.tables.cells import refuse
from whywin.data.tables.clutter import SAYS_SUMMARY, SUMMARY, without
from whywin.data.tables.read import CELLS, FILE, ROW

MAX_NAME = 200
PLAYED = (
    r"^(status.)?(played|(match.)?finished|final.*|ft|f|f/.*|full.?time|completed?|closed|ended|result|done"
    r"|aet|pen|ap|aot|after .*|off|post|1|true|yes|ok|official|game.?over|beendet|finalizado|terminé)$"
)
UPCOMING = (
    r"^(status.)?(scheduled|timed|fixture|upcoming|ns|not.?(started|played)|unplayed|future|fut|pre|tb[acd]"
    r"|incomplete|pending|live|in.?(play|progress)|0|false|no)$"
)
SPREADSHEET_ERROR = r"^#(N/A|REF!|VALUE!|NAME\?)$"
UNDECIDED = r"(?i)^tb[acd]$"
NO_GAME = "rows that name no two teams"


def game_rows(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Without totals and other rows that name no two teams."""
    names = pl.concat([table[side].unique() for side in SIDES]).drop_nulls()

    def named(pattern: str) -> pl.Expr:
        odd = names.filter(names.str.contains(pattern)).to_list()
        return pl.any_horizontal(pl.col(SIDES).is_in(odd)).fill_null(False) if odd else pl.lit(False)

    runaway = named(rf"\n.*[,;\t]|[,;\t].*\n|(?s:.){{{MAX_NAME + 1}}}")
    refuse(table, runaway, "a team's name runs on. Look for a stray quotation mark.")
    refuse(table, named(SPREADSHEET_ERROR), "a team's name is a spreadsheet's error. Mend the formula.")
    scored = pl.coalesce(f"^({'|'.join(SCORES)})$", pl.lit("")).str.contains(r"^\d")
    summary = named(SUMMARY) & (pl.col("home") == pl.col("away"))
    if "date" in table:
        summary |= pl.col("date").str.contains(SUMMARY)
    nameless = pl.any_horizontal(pl.col(SIDES).is_null())
    if table.select(nameless.any()).item():
        _refuse_lost_names(table, nameless, scored)
    return without(
        table, nameless | summary | named("(?i)^bye$") | (named(UNDECIDED) & ~scored), NO_GAME, notes
    )


def _refuse_lost_names(table: pl.DataFrame, nameless: pl.Expr, scored: pl.Expr) -> None:
    """Sums under the last game need no label."""
    one_team = pl.any_horizontal(pl.col(SIDES).is_not_null())
    below = pl.col(ROW) > pl.col(ROW).filter(~nameless).max().over(FILE)
    sums = below.fill_null(False) & ~one_team & pl.coalesce("^date$", pl.lit(None, pl.String)).is_null()
    a_game = scored | (one_team & (pl.sum_horizontal(CELLS.is_not_null()) > 2))
    rows = table.filter(nameless & a_game & ~sums)
    refuse(rows, ~SAYS_SUMMARY, "a team's name is missing. Fill it in, or remove the row.")


def without_captions(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Without the rows of one cell: headings, sources and remarks."""
    return without(table, pl.sum_horizontal(CELLS.is_not_null()) == 1, NO_GAME, notes)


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
