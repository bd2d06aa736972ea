"""Each team's structure of influence, and whether the data supports any."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from whywin.data.performances import Performances, TeamStates, read_performances
from whywin.errors import InputError
from whywin.models.collapse.checks import check_count, check_squad
from whywin.models.collapse.prior import Form, Sharing, Start
from whywin.models.collapse.team import Observed, TeamModel
from whywin.models.result import SavableResult
from whywin.parallel import parallel_map

if TYPE_CHECKING:
    from whywin.data.plays.plays import Plays
    from whywin.data.tables import TableSource
    from whywin.models.collapse.structure import Structure

SHUFFLES = 9_999
NO_STRUCTURE = "no detectable structure"
OWN_STATE = "Own hidden state"
SEASON_WINDOWS = (
    250  # below this a team has played much less than the season that the test's power is known for
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CollapseFit(SavableResult):
    """teams: team, log_likelihood, held_out_gain, p_value (allowing for the number of teams), structure_found,
        pillars, verdict, unadjusted_p_value, games, windows.
    influence: team, player, source (a player, or `OWN_STATE`), weight, low, high.
    models: each team's `TeamModel`, with its players in the order of `influence`.
    """

    FIELDS: ClassVar = ("teams", "influence")
    VIEW: ClassVar = "collapse_fit"

    teams: pl.DataFrame
    influence: pl.DataFrame
    models: dict[str, TeamModel]

    def headline(self) -> str:
        found = self.teams.filter("structure_found")
        if found.is_empty():
            where = "any of the teams" if self.teams.height > 1 else self.teams["team"][0]
            return f"No sign that one player's bad spell drags the others down, for {where}."
        led = found.filter(pl.col("pillars").list.len() > 0).select("team", "pillars").rows()
        named = "; ".join(f"{team} leans on {' and '.join(pillars)}" for team, pillars in led[:3])
        return (
            f"Teammates' form carries over to each other in {found.height} of {self.teams.height} teams. "
            + (f"{named}." if led else "No single player stands out as the one they lean on.")
        )

    def summary(self) -> str:
        count, windows = self.teams.height, float(np.median(self.teams["windows"].to_numpy()))
        allowing = f", allowing for the {count} teams tested" if count > 1 else ""
        caution = (
            f" With only {windows:,.0f} windows a team, even a strong pillar can go unnoticed."
            if windows < SEASON_WINDOWS and not self.teams["structure_found"].all()
            else ""
        )
        return (
            f"{self.headline()} The held-out gain is how much better teammates' play predicts games left out of "
            "the fit, in nats per observation; a team that follows one player gains about 0.1. Structure is found "
            f"where the gain is positive and the p-value against shuffled games is at most 0.05{allowing}. "
            f"Elsewhere the weights are noise.{caution}"
        )

    def shown(self) -> dict[str, pl.DataFrame]:
        columns = (
            "team",
            "games",
            "log_likelihood",
            "held_out_gain",
            "unadjusted_p_value",
            "p_value",
            "verdict",
        )
        tables = {"": self.teams.select(columns)}
        for team in self.teams.filter(pl.col("structure_found") | (pl.len() == 1))["team"]:
            tables[f"{team}: whom each player follows"] = self._matrix(team)
        return tables

    def _matrix(self, team: str) -> pl.DataFrame:
        rows = self.influence.filter(pl.col("team") == team).drop("team").rows()
        columns: dict[str, list[str]] = {"": list(dict.fromkeys(row[0] for row in rows))}
        for _, source, weight, low, high in rows:
            interval = "" if low is None else f" ({low:.2f}-{high:.2f})"
            columns.setdefault(source, []).append(f"{weight:.2f}{interval}")
        return pl.DataFrame(columns)


def collapse_fit(
    *sources: TableSource | Plays | Performances,
    team: Iterable[str] | str | None = None,
    player: Iterable[str] | str | None = None,
    window: str = "quarter",
    raw: bool = False,
    states: int = 3,
    matrices: Sharing = "team",
    start: Start = "fitted",
    regularize: bool = True,
    ordered: bool = True,
    shuffles: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> CollapseFit:
    """Fits who follows whom in each team, and tests that against independent players.

    `team`, `player`, `window` and `raw` are those of `read_performances`. `states` is the number of hidden states,
    and `matrices` says whether M, N and E belong to the `team`, to each `player`, or M to each `pair`.
    The paper's fit is `regularize=False, ordered=False, start="average"`.
    """
    from whywin.models.collapse.structure import LEVEL, Method, find_structure

    form = Form(states, matrices, start)
    check_count("seed", seed, 0)
    performances = read_performances(*sources, teams=team, players=player, window=window, raw=raw)
    teams = {name: performances.of(name) for name in performances.teams}
    for name, data in teams.items():
        check_squad(name, len(data.players), matrices)
    fewest = round(len(teams) / LEVEL)
    if shuffles is not None and shuffles < fewest:
        raise InputError(
            f"With {shuffles} shuffles no team could pass the test. Give --shuffles {fewest} or more."
        )
    method = Method(form, regularize, ordered, shuffles or max(SHUFFLES, 2 * fewest), seed)
    tasks = [(name, Observed(data.states, data.lengths)) for name, data in teams.items()]
    found = parallel_map(
        partial(find_structure, method), tasks, jobs=jobs, scheduler=scheduler, label="Testing teams"
    )
    notes = (
        []
        if regularize
        else ["The weights are not regularized and have no intervals. The verdicts are the usual ones."]
    )
    return CollapseFit(
        teams=_verdicts(teams, found),
        influence=pl.concat(map(_influence, teams, teams.values(), found)),
        models={name: structure.model for name, structure in zip(teams, found, strict=True)},
        notes=(*performances.notes, *notes),
    )


def _verdicts(teams: dict[str, TeamStates], found: list[Structure]) -> pl.DataFrame:
    from whywin.models.collapse.shuffles import holm
    from whywin.models.collapse.structure import LEVEL

    rows = []
    adjusted = holm(np.array([structure.p_value for structure in found])).tolist()
    for (name, data), structure, p_value in zip(teams.items(), found, adjusted, strict=True):
        real = p_value <= LEVEL and structure.held_out_gain > 0
        pillars = [
            player for player, leads in zip(data.players, structure.leads, strict=True) if real and leads
        ]
        verdict = f"leans on {' and '.join(pillars)}" if pillars else "teammates linked, no clear pillar"
        rows.append(
            {
                "team": name,
                "log_likelihood": structure.log_likelihood,
                "held_out_gain": structure.held_out_gain,
                "p_value": p_value,
                "structure_found": real,
                "pillars": pillars,
                "verdict": verdict if real else NO_STRUCTURE,
                "unadjusted_p_value": structure.p_value,
                "games": len(data.games),
                "windows": len(data.states),
            }
        )
    return pl.DataFrame(rows, schema_overrides={"pillars": pl.List(pl.String)}).fill_nan(None)


def _influence(team: str, data: TeamStates, structure: Structure) -> pl.DataFrame:
    weight, reach = structure.model.weights.ravel(), 1.96 * structure.spread.ravel()
    return pl.DataFrame(
        {
            "team": team,
            "player": [player for player in data.players for _ in range(len(data.players) + 1)],
            "source": [OWN_STATE, *data.players] * len(data.players),
            "weight": weight,
            "low": np.clip(weight - reach, 0, 1),
            "high": np.clip(weight + reach, 0, 1),
        }
    ).fill_nan(None)
