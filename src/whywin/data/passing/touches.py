"""From one row a touch, whatever its feed, to possessions."""

from collections.abc import Sequence

import polars as pl

from whywin.data.passing.possessions import SCHEMA, Possessions, conformed
from whywin.data.roster import near_misses
from whywin.errors import InputError

MAX_ROSTER = 300
PLAYER = pl.col("player_id")


def from_touches(touches: pl.DataFrame, name: str, notes: Sequence[str] = ()) -> Possessions:
    """`touches` has team, game, play (a number), player_id, player and points, in the order they happened.

    Any other column of `SCHEMA` is taken from a play's last touch. Without a lineup, everyone who touched
    the ball for the team in that game counts as on court. Without `won`, the points decide.
    """
    if touches.is_empty():
        raise nobody(name)
    players = touches.group_by("team", "player_id", maintain_order=True).agg(pl.col("player").first())
    if players.select(pl.len().over("team").max()).item() > MAX_ROSTER:
        raise InputError(f"{name} has over {MAX_ROSTER} players in one team. Give fewer seasons at a time.")
    carried = [column for column in SCHEMA if column in touches and column != "points"]
    path = pl.col("path").list
    plays = (
        touches.with_columns(caught=PLAYER.ne_missing(PLAYER.shift()) | (pl.col("play").diff() != 0))
        .group_by("play", maintain_order=True)
        .agg(pl.col(carried).last(), pl.col("points").sum(), path=PLAYER.filter("caught"))
        .with_columns(
            first=path.first(),
            passer=pl.when(pl.col("points") > 0).then(path.get(-2, null_on_oob=True)),
            last=path.last(),
        )
    )
    table = _with_lineups(conformed(plays))
    return Possessions(
        table if "won" in touches else _with_results(table), players, name, (*notes, *near_misses(players))
    )


def nobody(name: str) -> InputError:
    return InputError(f"{name} shows nobody with the ball. Give a file with at least one play.")


def _with_lineups(table: pl.DataFrame) -> pl.DataFrame:
    side = ["season", "game", "team"]
    seen = table.select(*side, "path").explode("path").unique().group_by(side).agg(seen=pl.col("path").sort())
    joined = table.join(seen, on=side, nulls_equal=True, maintain_order="left")
    return joined.with_columns(pl.col("lineup").fill_null(pl.col("seen"))).drop("seen")


def _with_results(table: pl.DataFrame) -> pl.DataFrame:
    points, game = pl.col("points"), ["season", "game"]
    margin = (2 * points.sum().over(*game, "team") - points.sum().over(game)).round(9)
    decided = (pl.col("team").n_unique().over(game) == 2) & (margin != 0)
    return table.with_columns(won=pl.when(decided).then(margin > 0))
