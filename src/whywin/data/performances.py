"""How well each player did in each window of each game, from play-by-play or from a plain table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from whywin.arrays import Ints
from whywin.data import plain_performances
from whywin.data.names import match_names, name_key
from whywin.data.plays.pie import WINDOW_SECONDS, game_windows, player_states
from whywin.data.plays.plays import HOME, Plays
from whywin.data.plays.read import any_header, read_plays, source_name
from whywin.data.tables import TableSource
from whywin.errors import MissingDataError, unknown

OFF = -1
TEAM, PLAYER = pl.col("team"), pl.col("player")
CELL = ["team", "game", "window", "player"]


class TeamStates(NamedTuple):
    """One team's games, laid end to end.

    states: (windows, players): 0 is low, 1 average, 2 high, and `OFF` a player who was not on.
    lengths: (games,), the windows of each.
    """

    players: tuple[str, ...]
    games: tuple[str, ...]
    states: Ints
    lengths: Ints


@dataclass(frozen=True, eq=False)
class Performances:
    """`table` has a row for each of a team's players in each of its `windows`, in their order.

    table: team, game, window (from 1), player, state (-1, 0, 1, or null when off), value; from play-by-play
        also seconds, pie_numerator, pie_denominator and expected; from a plain table also derived, which
        is true where the state was cut from the value.
    windows: team, game, window, label, opponent, date, and point_difference, the team's lead at the window's
        end. A plain table has no opponent or point_difference.
    """

    table: pl.DataFrame
    windows: pl.DataFrame
    name: str = "Performances"
    notes: tuple[str, ...] = ()

    @cached_property
    def teams(self) -> tuple[str, ...]:
        return tuple(self.windows["team"].unique().sort())

    def of(self, team: str) -> TeamStates:
        rows = self.table.filter(TEAM.eq(match_names([team], self.teams)[0]))
        players, games = rows["player"].unique(maintain_order=True), rows["game"].rle().struct
        states = (rows["state"] + 1).fill_null(OFF).to_numpy().reshape(-1, len(players))
        lengths = games["len"].to_numpy().astype(np.int64) // len(players)
        return TeamStates(tuple(players), tuple(games["value"]), states.astype(np.int8), lengths)

    def game_id(self, typed: str | int, team: str) -> str:
        """The data's id of one of a team's games, typed with or without leading zeros, or as its date."""
        team, wanted = match_names([team], self.teams)[0], name_key(str(typed))
        games = self.windows.filter(TEAM.eq(team)).select("game", "date").unique(maintain_order=True).rows()
        found = [game for game, _ in games if name_key(game) == wanted] or [
            game
            for game, date in games
            if name_key(game).lstrip("0") == wanted.lstrip("0") or (date and str(date) == wanted)
        ]
        if len(found) != 1:
            raise unknown(f"{team} game", str(typed), [game for game, _ in games])
        return found[0]

    def __repr__(self) -> str:
        counts = f"{self.windows['game'].n_unique()} games, {len(self.teams)} teams"
        return "\n".join([f"{self.name}: {counts}", *self.notes, repr(self.table)])


def read_performances(
    *sources: TableSource | Plays | Performances,
    teams: Iterable[str] | str | None = None,
    players: Iterable[str] | str | None = None,
    window: str = "quarter",
    raw: bool = False,
) -> Performances:
    """The states of each team's players, from play-by-play or from plain tables.

    `players` replaces the default of a team that has any of them: from play-by-play its five with the most
    minutes, from a plain table everyone. Unless `teams` is given, it also chooses those teams.
    For play-by-play, `window` is `quarter` or `3min`, and `raw` compares PIE with the player's average as
    the paper does, without allowing for his time on court.
    """
    window = match_names([window], WINDOW_SECONDS, "window")[0]
    teams, players = ([names] if isinstance(names, str) else list(names or ()) for names in (teams, players))
    if len(sources) == 1 and isinstance(sources[0], Performances):
        return _chosen(sources[0], teams, players)
    try:
        plays = read_plays(*sources)
    except MissingDataError:
        table, windows, notes = plain_performances.read(sources)
        if raw or window != "quarter":
            notes += ("The table has its own periods and states, so the window and raw options do nothing.",)
        return _chosen(Performances(table, windows, source_name(sources), notes), teams, players)
    return _from_plays(plays, teams, players, window, raw)


def is_performances(source: TableSource) -> bool:
    """Whether a file, or any in a folder or an archive, has the plain layout's columns."""
    return isinstance(source, Performances) or any_header(source, plain_performances.columns)


def _from_plays(
    plays: Plays, teams: Sequence[str], players: Sequence[str], window: str, raw: bool
) -> Performances:
    regulars = pl.int_range(pl.len()).over("team") < len(HOME)
    squad = _squad(plays.players.with_columns(default=regulars), teams, players)
    chosen = squad["team"].implode()
    plays = plays.where(pl.col("home").is_in(chosen) | pl.col("away").is_in(chosen))
    spans = game_windows(plays, window)
    sides = plays.games.join(spans, on="game", maintain_order="left_right")
    sides = sides.with_row_index()
    windows = pl.concat(
        sides.with_columns(team=us, opponent=them, point_difference=sign * pl.col("home_lead"))
        for us, them, sign in [("home", "away", 1), ("away", "home", -1)]
    )
    windows = windows.filter(TEAM.is_in(chosen)).sort("team", "index")
    states = player_states(plays, squad, spans, window, raw).join(squad, on=["team", "player_id"])
    states = states.select(*CELL, "state", "value", "seconds", "pie_numerator", "expected")
    table = _grid(windows.select(*CELL[:3], "pie_denominator"), squad, states).with_columns(
        pl.col("seconds").fill_null(0)
    )
    return Performances(
        table,
        windows.select(*CELL[:3], "label", "opponent", "date", "point_difference"),
        plays.name,
        plays.notes,
    )


def _chosen(every: Performances, teams: Sequence[str], players: Sequence[str]) -> Performances:
    roster = every.table.select("team", "player", default=True).unique(maintain_order=True)
    squad = _squad(roster, teams, players)
    windows = every.windows.join(squad, on="team", how="semi", maintain_order="left")
    return replace(every, table=_grid(windows.select(CELL[:3]), squad, every.table), windows=windows)


def _squad(roster: pl.DataFrame, teams: Sequence[str], players: Sequence[str]) -> pl.DataFrame:
    """The rows of a roster (team, player, default) that were asked for."""
    if teams:
        roster = roster.filter(TEAM.is_in(match_names(teams, roster["team"].unique().sort())))
    named = PLAYER.is_in(match_names(players, roster["player"], "player"))
    # A traded player has two teams, and the other names show which is meant.
    roster = roster.with_columns(count=named.sum().over("team"))
    count = pl.col("count")
    if players and not teams:
        return roster.filter(named & (count == count.max().over("player")))
    return roster.filter(named | ((count == 0) & pl.col("default")))


def _grid(windows: pl.DataFrame, squad: pl.DataFrame, cells: pl.DataFrame) -> pl.DataFrame:
    """Every player in every window of his team."""
    grid = windows.join(squad.select("team", "player"), on="team", maintain_order="left_right")
    return grid.join(cells, on=CELL, how="left", maintain_order="left").select(
        *CELL, "state", "value", pl.exclude(*CELL, "state", "value")
    )
