"""Who still has something to play for late in a season, going by the table as each week begins."""

from typing import NamedTuple

import numpy as np
import polars as pl

from whywin.arrays import Floats
from whywin.models.ratings.dynamic.design import Term
from whywin.models.ratings.dynamic.responses import pair
from whywin.models.ratings.dynamic.schedule import Schedule

LAST_ROUNDS = 6
# Places in the table, from the bottom: relegation, the also-rans, the places near the top, and the title.
LINES = (0.13, 0.3, 0.78, 0.97)


class Position(NamedTuple):
    """For each side (games, 2): the games `left` of a season's `length`, and its points above each line."""

    left: Floats
    length: Floats
    relegation: Floats
    also_rans: Floats
    top: Floats
    title: Floats


def races(schedule: Schedule) -> list[Term]:
    """In sports of goals, a team within a point a game of a line does better than one that is safe."""
    at = _positions(schedule, round_robin=True)
    late = (at.left <= LAST_ROUNDS) & (at.left < at.length / 4)
    return [
        Term("race_at_bottom", late & (abs(at.relegation) <= at.left), 0.08, 0.03),
        Term("race_at_top", late & (np.minimum(abs(at.top), abs(at.title)) <= at.left), 0.04, 0.03),
    ]


def coasting(schedule: Schedule) -> list[Term]:
    """In sports of points, teams at either end of the table ease off before the play-offs."""
    at = _positions(schedule, round_robin=False)
    late, last = ((at.left > 0) & (at.left <= np.ceil(share * at.length)) for share in (0.18, 0.03))
    return [
        Term("late_at_bottom", late & (at.also_rans <= 0), -0.05, 0.04),
        Term("late_at_top", late & (at.top >= 0), -0.05, 0.04),
        Term("last_game_at_top", last & (at.top >= 0), -0.1, 0.08),
    ]


def _positions(schedule: Schedule, round_robin: bool) -> Position:
    """A season is taken to be as long as the last, and if `round_robin` at least a double one."""
    margins = np.outer(pair(schedule.games, "score") @ [1, -1], [1, -1]).ravel()
    sides = schedule.sides.select(
        "league",
        "season",
        "step",
        "team",
        row=pl.int_range(pl.len()),
        points=np.where(margins > 0, 3, margins == 0),
        played=np.isfinite(margins),
    ).filter(~schedule.games["playoff"].to_numpy().repeat(2))
    positions = np.full((len(margins), len(Position._fields)), np.nan)
    lengths: dict[int, float] = {}
    for (league, _), season in sides.group_by("league", "season", maintain_order=True):
        week, team = (season[name].rank("dense").to_numpy() - 1 for name in ("step", "team"))
        totals = np.zeros((2, week.max() + 2, team.max() + 1))
        for total, name in zip(totals, ("points", "played"), strict=True):
            np.add.at(total, (week + 1, team), season[name].to_numpy())
        points, played = totals.cumsum(axis=1)
        seen = (played > 0).sum(axis=1)
        length = np.maximum(lengths.get(league, 0), 2 * (seen - 1) * round_robin)[week]
        # Teams yet to play are no part of the table, so they sort last.
        ranked = np.sort(np.where(played > 0, points, np.inf), axis=1)
        lines = np.take_along_axis(ranked, np.outer(seen - 1, LINES).round().astype(int), axis=1)[week]
        rows = season["row"].to_numpy()
        positions[rows] = np.c_[length - played[week, team], length, points[week, team, None] - lines]
        lengths[league] = float(np.median(played[-1]))
    return Position(*positions.T.reshape(positions.shape[1], -1, 2))
