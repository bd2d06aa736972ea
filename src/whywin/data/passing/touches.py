"""From one row a touch, whatever its feed, to possessions."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import polars as pl

from whywin.data.passing.possessions import SCHEMA, Possessions, conformed
from whywin.data.plays.feed import ids_for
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
        table if "won" in touches else _with_results(table), players, name, (*notes, *_near_misses(players))
    )


def ids_of(labels: Iterable[str]) -> dict[str, int]:
    """A label that is a whole number is its own id. Any other gets one from its letters."""
    return {
        label: int(label) if label.isdecimal() and len(label) < 16 else made
        for label, made in ids_for(labels)[0].items()
    }


def letters(name: str) -> str:
    """A name without case, accents or punctuation, in which providers differ: C.J. and CJ."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


def nobody(name: str) -> InputError:
    return InputError(f"{name} shows nobody with the ball. Give a file with at least one play.")


def _near_misses(players: pl.DataFrame) -> list[str]:
    keyed = players.sort("team", "player").with_columns(key=pl.col("player").map_elements(letters, pl.String))
    alike = keyed.filter(pl.col("player").n_unique().over("team", "key") > 1)["player"].head(6)
    return [f"Names that may be two spellings of one player: {'; '.join(alike)}."] if len(alike) else []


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
