"""Which states enter each game's predictor, and what is believed of them before any game.

A game has two predictors, each with a filter of its own. The margin is the home side's effects minus the
away side's, and the tempo is their sum. Sizes are in standard deviations of one game's noise.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from whywin.arrays import Bools, Floats, Ints
from whywin.models.ratings.dynamic.schedule import Roster, Schedule

MARGIN, TEMPO = -1, 1
PARTS = ("level", "form", "context")
TIER_GAP = 0.7


class Term(NamedTuple):
    """A state that all games share. `values` is (games, 2), by side; `own` counts it in a team's rating."""

    name: str
    values: Floats | Bools
    mean: float
    deviation: float
    own: bool = False


class Changes(NamedTuple):
    """Before a step, each of `slots` keeps a share of itself and takes the rest from its two `anchors`.

    `kinds` is 4 times the state's group (0 level, 1 player, 2 form) plus its `Change`.
    """

    slots: Ints
    kinds: Ints
    anchors: Ints


@dataclass(frozen=True, eq=False)
class Design:
    """The states are, in order: teams' levels, players, teams' form, `terms`, and the anchors.

    `slots` and `weights` are (games, 2, width). The first term drifts. The anchors are zero, the typical
    newcomer, the typical new player, and the level of each league.
    """

    schedule: Schedule
    sign: int
    terms: Sequence[Term]
    slots: Ints
    weights: Floats
    mean: Floats
    variance: Floats
    own: Bools
    level: slice
    players: slice
    form: slice
    changes: dict[int, Changes]

    @property
    def parts(self) -> tuple[slice, slice, slice]:
        """The states of each of `PARTS`."""
        return slice(0, self.players.stop), self.form, slice(self.form.stop, None)

    def loadings(self, rows: slice, by_side: bool = False) -> Floats:
        """(games, states), or each side's own (2 * games, states)."""
        slots, weights, size = self.slots[rows], self.weights[rows], len(self.mean)
        count = len(slots) * (1 + by_side)
        cells = slots.reshape(count, -1) + np.arange(0, count * size, size)[:, None]
        signed = weights if by_side else weights * [[1], [self.sign]]
        loadings: Any = np.bincount(cells.ravel(), signed.ravel(), count * size).reshape(count, size)
        return loadings * self.own if by_side else loadings


def margin_design(schedule: Schedule, form: bool, extra: Sequence[Term] = ()) -> Design:
    at_home = ~schedule.games["neutral"].to_numpy()[:, None] * np.array([1.0, 0.0])
    playoff = at_home * schedule.games["playoff"].to_numpy()[:, None]
    terms = [Term("home_edge", at_home, 0.22, 0.1), Term("playoff_home_edge", playoff, 0.0, 0.06)]
    if "div_game" in schedule.games:
        rivals = schedule.games["div_game"].cast(pl.Float64, strict=False).fill_null(0).to_numpy()
        terms.append(Term("division_home_edge", at_home * rivals[:, None], 0.0, 0.05))
    terms += [*_fatigue(schedule), *(_starters(schedule) if schedule.players else []), *extra]
    leagues = [(-TIER_GAP * (tier - schedule.tiers[0]), 0.3) for tier in schedule.tiers[1:]]
    return _design(schedule, MARGIN, terms, [(0, 0), (-0.3, 0.12), (-0.1, 0.15), (0, 0), *leagues], form)


def tempo_design(schedule: Schedule, extra: Sequence[Term] = ()) -> Design:
    terms = [Term("scoring", np.full((schedule.games.height, 2), 0.5), 0.0, 0.5), *extra]
    leagues = [(0, 0.15)] * (len(schedule.tiers) - 1)
    return _design(schedule, TEMPO, terms, [(0, 0), (0, 0.04), (0, 0), (0, 0), *leagues], form=False)


def _fatigue(schedule: Schedule) -> list[Term]:
    rest = pl.col("rest")
    crowded = pl.col("since_fourth") <= 7
    return [
        Term("back_to_back", schedule.by_side(rest <= 1), -0.1, 0.06),
        Term("fifth_game_in_eight_days", schedule.by_side(crowded), -0.02, 0.04),
        Term("long_rest", schedule.by_side(rest.is_between(11, 21)), 0.0, 0.035),
    ]


def _starters(schedule: Schedule) -> list[Term]:
    """Beside each quarterback's own effect: did he open the season, start lately, and start the last game?"""
    starter = pl.col("quarterback")
    others = pl.mean_horizontal((starter.shift(back) != starter).over("team") for back in range(1, 11))
    stand_in = starter != starter.first().over("team", "season")
    return [
        Term("stand_in_quarterback", schedule.by_side(stand_in), -0.05, 0.07, own=True),
        Term("unfamiliar_quarterback", schedule.by_side(others), -0.1, 0.08, own=True),
        Term("quarterback_change", schedule.by_side(starter != starter.shift().over("team")), -0.03, 0.04),
    ]


def _design(
    schedule: Schedule, sign: int, terms: list[Term], anchors: Sequence[tuple[float, float]], form: bool
) -> Design:
    teams = schedule.teams
    rosters = [teams, schedule.players if sign == MARGIN else None, teams if form else None]
    edges = np.cumsum([0, *(roster.size if roster else 0 for roster in rosters)]).tolist()
    groups = [(group, roster, edges[group]) for group, roster in enumerate(rosters) if roster]
    shared, zero = edges[-1], edges[-1] + len(terms)
    used = [(shared + number, term.values) for number, term in enumerate(terms) if term.values.any()]
    columns = [*((roster.slots + first, 1.0) for _, roster, first in groups), *used]
    slots, weights = (
        np.stack([np.broadcast_to(values, teams.slots.shape) for values in half], axis=-1)
        for half in zip(*columns, strict=True)
    )
    priors = np.array([*[(0, 0)] * shared, *((term.mean, term.deviation) for term in terms), *anchors])
    return Design(
        schedule=schedule,
        sign=sign,
        terms=terms,
        slots=slots,
        weights=weights,
        mean=priors[:, 0],
        variance=priors[:, 1] ** 2,
        own=np.array([*[True] * shared, *(term.own for term in terms), *[False] * len(anchors)]),
        level=slice(*edges[:2]),
        players=slice(*edges[1:3]),
        form=slice(*edges[2:]),
        changes=_by_step(np.vstack([_changes(*group, zero) for group in groups])),
    )


def _changes(group: int, roster: Roster, first: int, zero: int) -> Ints:
    """Rows of step, slot, kind and two anchors. Levels go toward their league's, and form toward zero."""
    step, slot, change, league = roster.changes.select("step", "slot", "change", "league").to_numpy().T
    home = zero + (3 + league) * (group == 0)
    start = zero + (1 + group) * ((change == 1) & (group < 2))
    return np.stack([step, first + slot, 4 * group + change, home, start], axis=1)


def _by_step(rows: Ints) -> dict[int, Changes]:
    rows = rows[rows[:, 0].argsort(kind="stable")]
    steps, starts = np.unique(rows[:, 0], return_index=True)
    parts = np.split(rows, starts[1:])
    return {int(s): Changes(p[:, 1], p[:, 2], p[:, 3:].T) for s, p in zip(steps, parts, strict=True)}
