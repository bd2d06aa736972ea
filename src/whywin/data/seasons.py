"""Telling seasons apart where a file doesn't label them."""

import datetime as dt
from itertools import pairwise

import polars as pl

from whywin.data.tables import FILE

UNLABELED = "all"
YEAR = 365
PAUSE_START, RESUMED_FROM, RESUMED_UNTIL = dt.date(2020, 3, 10), dt.date(2020, 4, 1), dt.date(2020, 10, 31)
MIDSUMMER = range(165, 196)


def with_seasons(table: pl.DataFrame, named_by_end: bool = False) -> pl.DataFrame:
    """Fills `season` with the year in which it starts (or ends), league by league, where a file has none."""
    given = pl.col("season").str.replace(r"^(\d+)[.,]0+$", "${1}").forward_fill().backward_fill().over(FILE)
    table = table.with_columns(season=given if "season" in table.columns else pl.lit(None, pl.String))
    if not table["season"].has_nulls():
        return table
    league = table.get_column("league", default=None)
    numbered = table.select("date", league=league).with_row_index()
    parts = [
        part.with_columns(season=_years(part["date"], named_by_end))
        for part in numbered.partition_by("league")
    ]
    table = table.with_columns(_year=pl.concat(parts).sort("index")["season"])
    inferred = pl.col("_year").forward_fill().backward_fill().over(FILE)
    undated = (
        pl.col(FILE).str.extract(r"([^/\\]*?)(\.\w+)*$") if table[FILE].n_unique() > 1 else pl.lit(UNLABELED)
    )
    return table.with_columns(season=pl.coalesce("season", inferred, undated)).drop("_year")


def _years(dates: pl.Series, named_by_end: bool) -> pl.Series:
    days: list[dt.date] = dates.drop_nulls().unique().sort().to_list()
    if not days:
        return dates.cast(pl.String)
    if (days[-1] - days[0]).days < 340:
        opening = days[0].timetuple().tm_yday
        years = dates.dt.year() * 0 + days[0].year
    else:
        opening, rest = _off_season(days)
        early = (dates + dt.timedelta(rest // 2)).dt.offset_by(f"{1 - opening}d") if rest else dates
        years = early.dt.year()
        if opening > YEAR / 2 and (finish := _late_finish(days)):
            years = years.set(dates.is_between(PAUSE_START, finish).fill_null(False), 2019)
    return (years + int(named_by_end and opening > YEAR / 2)).cast(pl.String)


def _off_season(days: list[dt.date]) -> tuple[int, int]:
    """The day of the year on which seasons open, and the days of rest before it.

    It is the longest stretch that has no game in any year but 2020. Leagues with a long winter break still
    turn over in summer, so a summer stretch counts for more. Play all year round gives calendar years.
    """
    usual = [day for day in days if not PAUSE_START <= day <= RESUMED_UNTIL]
    used = sorted({min(day.timetuple().tm_yday, YEAR) for day in usual})
    gaps = list(pairwise([*used, used[0] + YEAR]))
    summer = [before < MIDSUMMER[-1] and after > MIDSUMMER[0] for before, after in gaps]
    _, before, after = max(
        ((b - a) * (2.5 if hot else 1), a, b) for (a, b), hot in zip(gaps, summer, strict=True)
    )
    return ((after - 1) % YEAR + 1, after - before) if after - before >= 35 else (1, 0)


def _late_finish(days: list[dt.date]) -> dt.date | None:
    """The last day of a season that the 2020 pause stretched, if play resumed and ended by October."""
    if not any(dt.date(2020, 2, 1) <= day < RESUMED_FROM for day in days):
        return None
    after = [day for day in days if day >= RESUMED_FROM]
    ends = [day for day, following in pairwise([*after, dt.date.max]) if (following - day).days > 21]
    return ends[0] if ends and ends[0] <= RESUMED_UNTIL else None
