"""Telling seasons apart where a file doesn't label them."""

import datetime as dt
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from whywin.data.tables.cells import labels
from whywin.data.tables.read import FILE

UNLABELED = "all"
YEAR = 365
SHORTEST_REST = 35
MIDSUMMER = range(165, 196)
PAUSE_START, RESUMED_FROM, RESUMED_UNTIL = dt.date(2020, 3, 10), dt.date(2020, 4, 1), dt.date(2020, 10, 31)


class Calendar(NamedTuple):
    """The day of the year on which seasons open, and the days of rest before it."""

    opening: int
    rest: int


def with_seasons(table: pl.DataFrame, named_by_end: bool = False) -> pl.DataFrame:
    """Fills `season` with the year in which it starts (or ends), for each file that has none."""
    given = labels(table["season"]) if "season" in table else pl.lit(None, pl.String)
    table = table.with_columns(season=given).with_columns(_filled("season"))
    if not table["season"].has_nulls():
        return table
    if not table["date"].count():
        return table.with_columns(pl.col("season").fill_null(UNLABELED))
    shared = _calendar(table["date"])
    leagues = table.select("date", league=pl.coalesce("^league$", pl.lit(""))).with_row_index()
    parts = [
        part.with_columns(year=_years(part["date"], shared or _calendar(part["date"]), named_by_end))
        for part in leagues.partition_by("league")
    ]
    table = table.with_columns(_year=pl.concat(parts).sort("index")["year"].cast(pl.String))
    latest = pl.col("_year").max()
    return table.with_columns(season=pl.coalesce("season", _filled("_year"), latest)).drop("_year")


def _filled(column: str) -> pl.Expr:
    return pl.col(column).forward_fill().backward_fill().over(FILE)


def _years(dates: pl.Series, calendar: Calendar | None, named_by_end: bool) -> pl.Series:
    """Play all year round gives calendar years."""
    if calendar is None:
        return dates.dt.year()
    years = (dates + dt.timedelta(calendar.rest // 2 + 1 - calendar.opening)).dt.year()
    over_winter = calendar.opening > YEAR / 2
    if over_winter and (finish := _late_finish(_days(dates))):
        years = years.set(dates.is_between(PAUSE_START, finish).fill_null(False), 2019)
    return years + int(named_by_end and over_winter)


def _calendar(dates: pl.Series) -> Calendar | None:
    """The off-season is the longest stretch of the year that has no game, except in 2020.

    Leagues with a long winter break still turn over in summer, so a summer stretch counts for more.
    """
    days = _days(dates)
    if not days:
        return None
    if (spare := YEAR - (days[-1] - days[0]).days) > 25:
        return Calendar(days[0].timetuple().tm_yday, min(spare, 30))
    used = sorted(
        {min(day.timetuple().tm_yday, YEAR) for day in days if not PAUSE_START <= day <= RESUMED_UNTIL}
    )
    before, after = max(pairwise([*used, used[0] + YEAR]), key=_weight)
    return Calendar((after - 1) % YEAR + 1, after - before) if after - before >= SHORTEST_REST else None


def _weight(gap: tuple[int, int]) -> float:
    before, after = gap
    in_summer = before < MIDSUMMER[-1] and after > MIDSUMMER[0] and after - before >= SHORTEST_REST
    return (after - before) * (2.5 if in_summer else 1)


def _late_finish(days: list[dt.date]) -> dt.date | None:
    """The last day of a season that the 2020 pause stretched, if play resumed and ended by October."""
    if not any(dt.date(2020, 2, 1) <= day < RESUMED_FROM for day in days):
        return None
    after = [day for day in days if day >= RESUMED_FROM]
    ends = [day for day, following in pairwise([*after, dt.date.max]) if (following - day).days > 21]
    return ends[0] if ends and ends[0] <= RESUMED_UNTIL else None


def _days(dates: pl.Series) -> list[dt.date]:
    return dates.drop_nulls().unique().sort().to_list()
