"""Fitting the dynamic model, and telling when it is the one to fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from whywin.data.games import Games
from whywin.data.read import GamesSource
from whywin.errors import InputError
from whywin.files import FilePath
from whywin.models.ratings.dynamic.forecaster import learn_forecaster, team_count
from whywin.models.ratings.dynamic.model import DynamicModel
from whywin.models.ratings.dynamic.table import MOST_TEAMS, chosen_names, results
from whywin.models.result import Result
from whywin.saved import load

LONGEST_SEASON = 400  # days


def suits(games: Games) -> bool:
    """Whether the dynamic model is likely to forecast these games better than a static one.

    It goes by dates and teams, never by a result.
    """
    if games.played.is_empty() or not games.dated:
        return False
    span = games.played.select((pl.col("date").max() - pl.col("date").min()).dt.total_days()).item()
    return span > LONGEST_SEASON and max(map(team_count, games.played.partition_by("season"))) <= MOST_TEAMS


def fit_dynamic(games: Games, *, stat: Sequence[str] = (), covariate: Sequence[str] = ()) -> DynamicModel:
    """The first `stat` stands in for the score, and any others are the only further evidence."""
    stats, covariates = chosen_names(games, stat, covariate)
    return DynamicModel.of(learn_forecaster(results(games, stats), stats, covariates), games)


def update(model: DynamicModel | FilePath, *sources: GamesSource, **reading: Any) -> DynamicModel:
    """A dynamic model, or a saved one, with more games. Nothing is written: call `save` on the answer."""
    fitted = model if isinstance(model, Result) else load(model)
    if not isinstance(fitted, DynamicModel):
        raise InputError(
            "Only a dynamic model can be updated. Save one with: whywin rate --model dynamic --save FILE"
        )
    return fitted.update(*sources, **reading)
