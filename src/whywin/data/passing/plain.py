"""The plain touches layout, for any sport: team, game, possession, player and points."""

from collections.abc import Iterable

import polars as pl

from whywin.data.names import name_key
from whywin.data.passing.detect import KNOWN, TOUCHES, distinct_parts, renamed
from whywin.data.passing.possessions import Possessions
from whywin.data.passing.touches import from_touches, ids_of, nobody
from whywin.data.plays.feed import ids_for
from whywin.data.tables.cells import flags, is_blank, numbers, refuse, require
from whywin.data.tables.dates import dates
from whywin.data.tables.read import FILE, TableSource, raw_table, stack

NEEDED = ("team", "game", "possession", "player", "points")
POINTS = pl.col("points")


def read_touches(sources: Iterable[TableSource], name: str, date_order: str | None = None) -> Possessions:
    """One row a touch, in the order they happened or numbered by a `touch` column."""
    tables = [renamed(raw_table(part, KNOWN), TOUCHES) for part in distinct_parts(sources)]
    for table in tables:
        require(table, *NEEDED)
    if (cells := stack(tables)).is_empty():
        raise nobody(name)
    for column in NEEDED[:-1]:
        refuse(cells, pl.col(column).is_null(), f"{column} is blank. Fill it in, or remove the row.")
    cells = _with_ids(cells.with_columns(_one_spelling(cells["team"]), _points(cells)))
    optional = {
        "date": lambda: dates(cells, "date", date_order),
        "won": lambda: _won(cells),
        "touch": lambda: numbers(cells, "touch"),
    }
    touches = _numbered(cells.with_columns(read() for column, read in optional.items() if column in cells))
    return from_touches(_scored_once(touches).drop("period", strict=False), name)


def _one_spelling(names: pl.Series) -> pl.Series:
    ids, usual = ids_for(names.unique())
    return names.replace_strict(ids).replace_strict(usual["player_id"], usual["player"])


def _points(cells: pl.DataFrame) -> pl.Series:
    points = numbers(cells, "points").fill_null(0)
    refuse(cells, points < 0, "points is {points}. A play scores 0 or more.")
    return points


def _won(cells: pl.DataFrame) -> pl.Series:
    words = cells["won"].str.to_lowercase().replace({"w": "1", "l": "0", "d": None})
    return flags(cells.with_columns(words), "won").set(is_blank(words), None)


def _with_ids(cells: pl.DataFrame) -> pl.DataFrame:
    """A lineup may list its players by id or by name."""
    label = "player_id" if "player_id" in cells and not cells["player_id"].has_nulls() else "player"
    cells = cells.with_columns(player_id=cells[label].replace_strict(ids_of(cells[label].unique())))
    if "lineup" in cells:
        listed = cells["lineup"].str.split(";").list.eval(pl.element().str.strip_chars().replace("", None))
        named = {
            name_key(name): number
            for name, number in cells["player", "player_id"].unique().sort("player_id").rows()
        }
        ids = ids_of(listed.explode().drop_nulls().unique())
        ids = {text: named.get(name_key(text), number) for text, number in ids.items()}
        cells = cells.with_columns(listed.list.eval(pl.element().replace_strict(ids, return_dtype=pl.Int64)))
    return cells.with_columns(_one_spelling(cells["player"]))


def _numbered(touches: pl.DataFrame) -> pl.DataFrame:
    """With a `play` number. Without a `touch` column, a possession's number may be used again later."""
    side = [column for column in (FILE, "season", "game", "period", "team") if column in touches]
    touches = touches.with_row_index("play").with_columns(pl.min("play").over(side).alias("side"))
    if "touch" in touches:
        return touches.with_columns(pl.min("play").over("side", "possession")).sort(
            "play", "touch", maintain_order=True
        )
    return touches.sort("side", maintain_order=True).with_columns(
        play=pl.struct("side", "possession").rle_id()
    )


def _scored_once(touches: pl.DataFrame) -> pl.DataFrame:
    """Some files give a play's points on one row, and some repeat them on every row."""
    repeated = touches.select((POINTS.min() == POINTS.max()).over("play").all()).item()
    return touches.with_columns(POINTS * pl.col("play").is_last_distinct()) if repeated else touches
