"""Ratings from a source of games, by the model that was asked for or that suits them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from whywin.data.games import Games
from whywin.data.results.read import GamesSource, read_games
from whywin.errors import InputError
from whywin.models.ratings.mixed.design import covariate_keys
from whywin.models.ratings.mixed.fit import fit_mixed
from whywin.models.ratings.mixed.sample import Settings
from whywin.models.ratings.mixed.spec import model_name
from whywin.models.ratings.model import RatingModel
from whywin.parallel import one_thread

Names = str | Sequence[str] | None


@one_thread()
def rate(
    source: GamesSource,
    model: str = "auto",
    *,
    stat: Names = None,
    laplace: str = "mean",
    reml: bool = True,
    home_effect: bool = True,
    covariate: Names = None,
    weight: Any = None,
    win: str | None = None,
    **reading: Any,
) -> RatingModel:
    """Rates the teams of a file, a frame, `Games` or a list of them. `reading` goes to `read_games`.

    model: `auto`, `dynamic`, `normal`, `margin`, `poisson`, `poisson+game`, `win`, one of those joined
        with `+win`, or mvglmmRank's code for it.
    stat: what to model in place of the score. Several are joined, and `sacks:poisson` names a family.
    laplace: `first`, `mean` or `full`, the order of the approximation for counts and wins.
    reml: false for maximum likelihood, in the normal and margin models.
    home_effect: false to fit no home edge.
    covariate: `overtime`, an X with columns home_X and away_X, or any other column of numbers.
    weight: a column, or a number for each game played. A game of weight 2 counts as two games.
    win: the binary response: a column of 1 and 0, or a stat that the side with more of wins.
    """
    games, name, stats = read_games(source, **reading), model_name(model), listed(stat)
    settings = Settings(laplace, reml, home_effect, listed(covariate), weight, win)
    if not is_dynamic(games, name, stats, settings):
        return fit_mixed(games, name, stats, settings)
    from whywin.models.ratings.dynamic.fit import fit_dynamic

    fitted = fit_dynamic(games, stat=stats, covariate=settings.covariate)
    picked = "Picked the dynamic model, which follows the teams' changes over time."
    return replace(
        fitted, notes=tuple(dict.fromkeys([*games.notes, *[picked] * (name == "auto"), *fitted.notes]))
    )


def listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def is_dynamic(games: Games, name: str, stats: tuple[str, ...], settings: Settings) -> bool:
    """Whether the dynamic model was asked for, or suits `auto`, given no option that it lacks."""
    mixed_only = {
        "--laplace": settings.laplace != "mean",
        "--ml": not settings.reml,
        "--no-home-effect": not settings.home_effect,
        "--weight": settings.weight is not None,
        "--win": settings.win is not None,
        "--covariate overtime": "overtime" in covariate_keys(games, settings.covariate),
        "A stat's own family": any(":" in stat for stat in stats),
    }
    given = [option for option, is_given in mixed_only.items() if is_given]
    if name == "dynamic" and given:
        raise InputError(
            f"{given[0]} doesn't apply to the dynamic model. Leave it out, or choose another model."
        )
    if name != "auto" or given:
        return name == "dynamic"
    from whywin.models.ratings.dynamic.fit import suits

    return suits(games, stats)
