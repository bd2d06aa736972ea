"""Games that are listed more than once."""

import polars as pl

from whywin.data.games import IS_PLAYED
from whywin.data.tables.cells import place, refuse
from whywin.data.tables.read import FILE, ROW

MEETING = ("date", "_first", "_second")
RESULT = ("_for", "_against")


def without_repeats(games: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Each game once, with a note on what was left out."""
    in_order = pl.col("home") < pl.col("away")
    keyed = games.with_columns(
        _first=pl.when(in_order).then("home").otherwise("away"),
        _second=pl.when(in_order).then("away").otherwise("home"),
        _for=pl.when(in_order).then("home_score").otherwise("away_score"),
        _against=pl.when(in_order).then("away_score").otherwise("home_score"),
    ).with_row_index("_index")
    dated = keyed.filter(pl.col("date").is_not_null() & pl.struct(MEETING).hash().is_duplicated())
    undated = keyed.filter(pl.col("date").is_null())
    if not (dated.height or undated.height):
        return games
    kept = pl.concat([_from_one_file(_once_in_a_file(dated)), _without_copied_files(undated)])
    dropped = pl.concat([dated, undated]).join(kept, on="_index", how="anti").sort("_index")
    if dropped.height:
        notes.append(f"Left out duplicate games ({dropped.height:,}; first: {place(dropped)}).")
    return keyed.join(dropped, on="_index", how="anti", maintain_order="left").select(games.columns)


def _once_in_a_file(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that is the same in every column is a repeat, unless rematches in a day are common here."""
    rows = rows.unique([FILE, ROW], keep="first", maintain_order=True)
    distinct = rows.unique(rows.drop(ROW, "_index").columns, keep="first", maintain_order=True)
    rematches = distinct.height - distinct.n_unique([FILE, *MEETING])
    return rows if 3 * rematches > rows.height - distinct.height and rematches > 2 else distinct


def _from_one_file(rows: pl.DataFrame) -> pl.DataFrame:
    """Between files, a date and two teams are one game. The row that says most about it is kept."""
    fullness = pl.sum_horizontal(pl.all().is_not_null())
    ranked = rows.sort(IS_PLAYED, fullness, descending=True, maintain_order=True)
    ranked = ranked.with_columns(_best=pl.col(FILE).first().over(MEETING))
    is_best = pl.col(FILE) == pl.col("_best")
    differing = ranked.filter(~is_best, IS_PLAYED).join(ranked.filter(is_best), [*MEETING, *RESULT], "anti")
    advice = "Correct one, or leave out one of the files."
    refuse(differing, IS_PLAYED, "{home} against {away} on {date} has another score in {_best}. " + advice)
    return ranked.filter(is_best).drop("_best")


def _without_copied_files(rows: pl.DataFrame) -> pl.DataFrame:
    """Without dates a result can well come twice, so only a whole file can be told to be a copy."""
    rows = rows.unique([FILE, ROW], keep="first", maintain_order=True)
    content = (pl.struct("season", *MEETING, *RESULT).hash() // 2**24).sum().over(FILE)
    marked = rows.with_columns(_content=content)
    return marked.filter(pl.col(FILE) == pl.col(FILE).first().over("_content")).drop("_content")
