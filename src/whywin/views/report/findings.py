"""Each question that the report asks, answered from the material or refused with what it lacks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

import whywin
from whywin.data.games import Games
from whywin.data.material import Material
from whywin.errors import MissingDataError
from whywin.models.ratings.model import RatingModel
from whywin.views import (
    backtest,
    collapse_fit,
    collapse_game,
    collapse_profiles,
    effort,
    forecasts,
    history,
    luck,
    matchup,
    players,
    ratings,
    simulation,
)
from whywin.views.blocks import Section


class Finding(NamedTuple):
    """An empty `headline` keeps it out of the page's opening."""

    headline: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Inquiry:
    """`model_options` are those of `rate`, and `workers` holds `jobs` and `scheduler`."""

    material: Material
    model_options: dict[str, Any]
    effort: str | None
    seed: int
    workers: dict[str, Any]

    def questions(self) -> dict[str, Callable[[], Finding]]:
        return {
            "Who is best": self._best,
            "Who has been lucky": self._luck,
            "The next games": self._next_games,
            "Any two teams": self._any_two,
            "How the season ends": self._season,
            "How far to trust it": self._trust,
            "Whether effort counts": self._effort,
            "Team collapse": self._structure,
            "How one game turned": self._one_game,
            "Player value": self._players,
        }

    @property
    def _games(self) -> Games:
        if self.material.games is None:
            raise MissingDataError("Add a file of results, with the columns home, away and both scores.")
        return self.material.games

    @cached_property
    def _model(self) -> RatingModel:
        return whywin.rate(self._games, **self.model_options)

    @property
    def _performances(self) -> Any:
        if self.material.performances is None and self.material.plays is None:
            raise MissingDataError(
                "Add NBA play-by-play, or a table of team, game, period, player and state or value."
            )
        return self.material.performances or self.material.plays

    def _best(self) -> Finding:
        sections = [ratings.section(self._model)]
        if self._model.model == "dynamic":
            sections.append(history.section(self._model))
        return Finding(self._model.leaders(), sections, self._model.notes)

    def _luck(self) -> Finding:
        result = whywin.luck(self._games, seed=self.seed)
        return Finding(result.headline(), [luck.section(result)], result.notes)

    def _next_games(self) -> Finding:
        if self._games.fixtures.is_empty():
            raise MissingDataError("Add the fixtures, as rows with blank scores.")
        result = self._model.forecast()
        return Finding(result.summary(), [forecasts.section(result)], result.notes)

    def _any_two(self) -> Finding:
        recent = self._games.where(pl.col("season").is_in(self._games.seasons[-2:])).table
        rated = self._model.ratings["team"]
        teams = rated.filter(rated.is_in([*recent["home"], *recent["away"]])).to_list()
        return Finding("", [matchup.section(self._model, teams if teams[1:] else rated.to_list())])

    def _season(self) -> Finding:
        """A finished season is played again, to show how else it could have gone."""
        options = {"model": self._model, "seed": self.seed, **self.workers}
        odds = whywin.simulate(self._games, **options)
        if odds.games_left:
            return Finding(odds.headline(), [simulation.section(odds)], odds.notes)
        replay = whywin.simulate(self._games, replay=True, **options)
        return Finding(f"{odds.headline()} {replay.headline()}", [simulation.section(replay)], odds.notes)

    def _trust(self) -> Finding:
        result = whywin.backtest(self._games, **self.model_options, **self.workers)
        return Finding(result.headline(), [backtest.section(result)], result.notes)

    def _effort(self) -> Finding:
        games = self.material.efforts or self._games
        result = whywin.effort(games, effort=self.effort, seed=self.seed, **self.workers)
        return Finding(result.headline(), [effort.section(result)], result.notes)

    def _structure(self) -> Finding:
        fit = whywin.collapse_fit(self._performances, seed=self.seed, **self.workers)
        sections = [collapse_fit.section(fit), collapse_profiles.section(whywin.collapse_profiles())]
        return Finding(fit.headline(), sections, fit.notes)

    def _one_game(self) -> Finding:
        game = whywin.collapse_game(self._performances, seed=self.seed)
        return Finding("", [collapse_game.section(game)], game.notes)

    def _players(self) -> Finding:
        sources = [*filter(None, [self.material.plays]), *self.material.passing]
        result = whywin.players(*sources, **self.workers)
        return Finding(result.headline(), [players.section(result)], result.notes)
