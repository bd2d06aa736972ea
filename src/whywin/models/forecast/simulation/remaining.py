"""Which season to finish, what is known of it on a date, and the games that are left."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import permutations

import polars as pl

from whywin.arrays import Ints
from whywin.data.games import IS_PLAYED, Games
from whywin.data.names import match_names
from whywin.errors import InputError, MissingDataError

MATCH = ("home", "away", "neutral")
PAIR = ["home", "away"]
LARGEST_ROUND_ROBIN, SMALLEST_COMPLETED, SHORTEST_SEASON = 26, 10, 16
WHAT_IF = re.compile(
    r"(.+?)\s+(?:(\d+)\s*[-:\u2013]\s*(\d+)|(beats?)|draws?(?: with)?)\s+(.+)", re.IGNORECASE
)


def as_of_day(games: Games, day: dt.date | None) -> tuple[Games, Games]:
    """The games as they stood on the morning of a day, and of those the season then under way.

    That season's later games keep only who plays whom, where and when. With no day, it is the last season.
    """
    if day is None:
        return games, games.in_season(games.seasons[-1])
    if not games.dated:
        raise InputError("--as-of needs a date for every result. Add a date column, or leave the option out.")
    known = IS_PLAYED & (pl.col("date") < day)
    coming = games.table.filter(pl.col("date") >= day)["season"]
    season = coming[0] if len(coming) else games.seasons[-1]
    hidden = pl.when(known).then(pl.exclude("date", "season", *MATCH, "playoff", "^(league|tier|.*_id)$"))
    table = games.table.filter(known | (pl.col("season") == season)).with_columns(hidden)
    then = Games(table.with_columns(pl.col("overtime").fill_null(False)), games.name, games.notes)
    return then.where(known | ~pl.col("playoff")), then.in_season(season)


def leagues_of(season: Games, wanted: str | None = None) -> dict[str, Games]:
    """The regular games of each league. Cup games, between teams that play most in another, are left out."""
    table = season.in_league(wanted).table.filter(~pl.col("playoff"))
    if table.is_empty():
        raise MissingDataError(
            "The season has play-off games only, so add its regular games or --bracket FILE."
        )
    if not (own := own_leagues(table)):
        return {"": Games(table)}
    table = table.filter(
        pl.all_horizontal(pl.col(PAIR).replace_strict(own) == pl.col("league").fill_null(""))
    )
    parts = table.partition_by("league", as_dict=True)
    return dict(sorted((str(name or ""), Games(part)) for (name,), part in parts.items()))


def own_leagues(table: pl.DataFrame) -> dict[str, str]:
    """The league that each team plays most in. Empty if the games are all of one."""
    if "league" not in table or table["league"].n_unique() < 2:
        return {}
    entries = table.unpivot(PAIR, index="league").group_by("value", pl.col("league").fill_null("")).len()
    return dict(entries.sort("len", "league").select("value", "league").iter_rows())


def games_each(table: pl.DataFrame) -> Ints:
    return pl.concat([table["home"], table["away"]]).unique_counts().to_numpy()


def entrants(league: Games) -> tuple[str, ...]:
    return tuple(pl.concat([league.table["home"], league.table["away"]]).unique().sort())


def unlisted(league: Games, earlier: Games, round_robin: bool | None) -> pl.DataFrame:
    """The games of a double round-robin that the file lacks, if the league is one."""
    teams, listed = entrants(league), league.table.select(PAIR)
    if not (_is_round_robin(league, earlier) if round_robin is None else round_robin):
        return league.fixtures.select(MATCH).clear()
    pairs = pl.DataFrame(list(permutations(teams, 2)), PAIR, orient="row")
    return pairs.join(listed, on=PAIR, how="anti", maintain_order="left").with_columns(neutral=False)


def _is_round_robin(league: Games, earlier: Games) -> bool:
    """No pairing repeats, and neither the fixtures nor the teams' last season speak against it."""
    teams, table = entrants(league), league.table
    if len(teams) > LARGEST_ROUND_ROBIN or table.select(PAIR).is_duplicated().any():
        return False
    if table["neutral"].to_numpy().mean() > 0.25:
        return False
    single = table.height == len(teams) * (len(teams) - 1) // 2
    if league.fixtures.height and (single or len(teams) < SMALLEST_COMPLETED):
        return False
    own = pl.all_horizontal(pl.col(PAIR).is_in(teams)) & ~pl.col("playoff")
    before = earlier.played.filter(own & (pl.col("season") != table["season"][0]))
    last = before.filter(pl.col("season") == pl.col("season").last()).select(PAIR)
    returns = last.join(last, left_on=PAIR, right_on=PAIR[::-1], how="semi").height
    return not last.is_duplicated().any() and returns >= last.height / 2


def is_over(league: Games, season: Games) -> bool:
    """Whether its teams have played a play-off game after all that it lists."""
    playoffs = season.played.filter("playoff", pl.col("home").is_in(entrants(league)))
    both = pl.concat([league.table, playoffs]).sort("date", maintain_order=True)
    return bool(league.played.height and both["playoff"][-1])


def require_finished(league: Games, season: Games) -> None:
    """With no game left, a table is final only if play-offs followed it or all played a full season."""
    counts = games_each(league.table)
    full = counts.max() == counts.min() >= min(len(counts) - 1, SHORTEST_SEASON)
    if not (full or season.table["playoff"].any()):
        raise MissingDataError(
            "The season lists no unplayed games and is no double round-robin, so add its fixtures as rows "
            "with blank scores, or give --as-of DATE, --replay or --bracket FILE."
        )


def supposed(results: Sequence[str], teams: Sequence[str]) -> list[tuple[str, str, int, int]]:
    """Two teams and their scores, from `A 2-1 B`, `A beats B` (as 1-0) or `A draws B` (as 1-1)."""
    read = []
    for text in [results] if isinstance(results, str) else results:
        if not (parts := WHAT_IF.fullmatch(text.strip())):
            raise InputError(f"Can't read --what-if {text!r}. Write 'A 2-1 B', 'A beats B' or 'A draws B'.")
        first, second = match_names([parts[1], parts[5]], teams)
        if first == second:
            raise InputError(f"{first} can't play itself. Name two different teams in --what-if.")
        read.append((first, second, int(parts[2] or 1), int(parts[3] or not parts[4])))
    return read


def with_result(table: pl.DataFrame, first: str, second: str, own: int, other: int) -> pl.DataFrame:
    """Settles the next game of two teams: at the first one's home, if they still meet there."""
    for home, away, scores in [(first, second, (own, other)), (second, first, (other, own))]:
        open_game = ~IS_PLAYED & (pl.col("home") == home) & (pl.col("away") == away)
        if table.select(open_game.any()).item():
            chosen = open_game & (open_game.cum_sum() == 1)
            settled = zip(("home_score", "away_score"), scores, strict=True)
            return table.with_columns(
                pl.when(chosen).then(score).otherwise(name).alias(name) for name, score in settled
            )
    raise InputError(f"{first} and {second} have no game left. Name an unplayed one, or an earlier --as-of.")


def deducted(deductions: Sequence[str], teams: Sequence[str]) -> dict[str, float]:
    """Points taken off, from `TEAM=POINTS`."""
    taken: dict[str, float] = {}
    for text in [deductions] if isinstance(deductions, str) else deductions:
        if not (parts := re.fullmatch(r"(.+)=\s*(\d+(?:\.\d+)?)", text.strip())):
            raise InputError(f"Can't read --deduct {text!r}. Write the team and the points, as in Everton=8.")
        (team,) = match_names([parts[1]], teams)
        taken[team] = taken.get(team, 0) + float(parts[2])
    return taken
