"""Who still has something to play for in a season's last rounds, going by the table as each week begins."""

import numpy as np
import polars as pl

from whywin.arrays import Floats
from whywin.models.ratings.dynamic.design import Term
from whywin.models.ratings.dynamic.responses import pair
from whywin.models.ratings.dynamic.schedule import Schedule

LAST_ROUNDS = 6
# The places in the table, from the bottom, that decide relegation, the places near the top, and the title.
LINES = (0.13, 0.78, 0.97)


def stakes(schedule: Schedule, usual: bool) -> list[Term]:
    """A team is in a race when it is within a point a game of a line. The effect is `usual` in soccer."""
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
    racing = np.zeros((len(margins), len(LINES)))
    lengths: dict[int, float] = {}
    for (league, _), season in sides.group_by("league", "season", maintain_order=True):
        racing[season["row"].to_numpy()], lengths[league] = _races(season, lengths.get(league, 0))
    low, high = racing[:, 0].reshape(-1, 2), racing[:, 1:].max(axis=1).reshape(-1, 2)
    return [Term("race_at_bottom", low, 0.08 * usual, 0.03), Term("race_at_top", high, 0.04 * usual, 0.03)]


def _races(season: pl.DataFrame, last_length: float) -> tuple[Floats, float]:
    """(sides, lines), and the games that a team played.

    A season is taken to be as long as the last, and at least a double round-robin.
    """
    week, team = (season[name].rank("dense").to_numpy() - 1 for name in ("step", "team"))
    totals = np.zeros((2, week.max() + 2, team.max() + 1))
    np.add.at(totals, (slice(None), week + 1, team), season.select("points", "played").to_numpy().T)
    points, played = totals.cumsum(axis=1)
    length = np.maximum(last_length, 2 * (played > 0).sum(axis=1) - 2)
    left = (length[week] - played[week, team])[:, None]
    # Teams yet to play are no part of the table. They sort last, out of the way.
    ranked = np.sort(np.where(played > 0, points, np.inf), axis=1)
    places = np.outer((played > 0).sum(axis=1) - 1, LINES).round().astype(int)
    lines = np.take_along_axis(ranked, places, axis=1)[week]
    close = abs(points[week, team, None] - lines) <= left
    return close & (left <= LAST_ROUNDS) & (left < length[week, None] / 4), float(np.median(played[-1]))
