"""Games that are listed more than once."""

import polars as pl

from whywin.data.cells import place, refuse
from whywin.data.games import IS_PLAYED
from whywin.data.tables import FILE, ROW

MEETING = ("_day", "_first", "_second")


def without_repeats(games: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Each game once.

    Within a file, only a dated row that is the same in every column is a repeat: teams can meet twice in a day.
    Between files, a date and two teams are one game, and the row that says most about it is kept.
    """
    in_order = pl.col("home") < pl.col("away")
    keyed = games.with_columns(
        _day="date",
        _first=pl.min_horizontal("home", "away"),
        _second=pl.max_horizontal("home", "away"),
        _for=pl.when(in_order).then("home_score").otherwise("away_score"),
        _against=pl.when(in_order).then("away_score").otherwise("home_score"),
    ).with_row_index("_index")
    suspects = keyed.filter(pl.struct(MEETING).hash().is_duplicated())
    if not suspects.height:
        return games
    dated, undated = suspects.filter(pl.col("date").is_not_null()), suspects.filter(pl.col("date").is_null())
    own = [name for name in games.columns if name != ROW]
    kept = pl.concat(
        [
            _one_file_each(dated.unique(own, keep="first", maintain_order=True)),
            undated.unique([name for name in games.columns if name != FILE], keep="first"),
        ]
    )
    dropped = suspects.join(kept, on="_index", how="anti").sort("_index")
    if dropped.height:
        notes.append(f"Left out {dropped.height:,} games that were listed twice (first: {place(dropped)}).")
    return keyed.join(dropped, on="_index", how="anti", maintain_order="left").select(games.columns)


def _one_file_each(rows: pl.DataFrame) -> pl.DataFrame:
    fullness = pl.sum_horizontal(pl.all().is_not_null())
    ranked = rows.sort(IS_PLAYED, fullness, descending=True, maintain_order=True)
    best = pl.col(FILE).first().over(MEETING)
    kept, others = (
        ranked.filter(pl.col(FILE) == best),
        ranked.with_columns(_best=best).filter(pl.col(FILE) != best),
    )
    differing = others.filter(IS_PLAYED).join(kept, on=[*MEETING, "_for", "_against"], how="anti")
    message = (
        "{home} against {away} on {date} has another score in {_best}. Correct one, or give only one file."
    )
    refuse(differing, pl.lit(True), message)
    return kept
