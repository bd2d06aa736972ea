"""Simulated seasons in the plain layout of performances, from teams whose structure is known."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from whywin.models.collapse.profiles import built_in


def simulate_performances(
    profiles: Mapping[str, str],
    *,
    games: int = 82,
    periods: int = 4,
    players: int = 5,
    off: float = 0,
    seed: int = 0,
) -> pl.DataFrame:
    """team, game, period, player and state, for teams of the named profiles, whose pillars are `Player 1` on.

    A share `off` of the states is left empty, at random.
    """
    rng, known, tables = np.random.default_rng(seed), built_in(players), []
    game, period, player = np.indices((games, periods, players)).reshape(3, -1) + 1
    for team, profile in profiles.items():
        states = known[profile][1].simulate(games, periods, rng)[1].ravel() - 1
        states = np.where(rng.random(states.size) < off, np.nan, states)
        tables.append(
            pl.DataFrame({"team": team, "game": game, "period": period, "player": player, "state": states})
        )
    return pl.concat(tables).with_columns(
        pl.col("state").fill_nan(None).cast(pl.Int8), player=pl.format("Player {}", "player")
    )
