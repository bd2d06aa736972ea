"""The law that turns a mixed model's predictors into forecasts."""

import numpy as np
from scipy.special import i0e

from whywin.arrays import Floats
from whywin.models.forecast.laws import GameLaw, NormalMargin, NormalScores, PoissonScores, Win
from whywin.models.ratings.mixed.choice import LOW_SCORING
from whywin.models.ratings.mixed.posterior import Posterior
from whywin.models.ratings.mixed.sample import Sample
from whywin.models.ratings.mixed.spec import Spec

PRIOR_GAMES = 40  # how many games the share of draws that low scores imply is worth
MOST_GAMES = 400  # that the chance of a draw is matched on


def game_law(spec: Spec, data: Sample, posterior: Posterior) -> GameLaw:
    """With no chance of a draw yet. The win decides the outcome unless the score is modeled without it."""
    if not spec.stats:
        return GameLaw(win=Win())
    first = spec.responses[0]
    noise = posterior.problem.noise(posterior.variances)[np.ix_(first.columns, first.columns)]
    scores: NormalScores | NormalMargin | PoissonScores
    if first.family == "normal":
        scores = NormalScores(noise=noise)
    elif first.family == "margin":
        scores = NormalMargin(noise=noise.item())
    else:
        scores = PoissonScores(game_variance=float(noise[0, 0]))
    whole = isinstance(scores, PoissonScores) or not (np.nan_to_num(data.values[:, first.columns]) % 1).any()
    return GameLaw(scores, Win() if spec.joins_win else None, first.stat, whole)


def draw_share(data: Sample) -> float:
    """The share of games drawn, pulled towards what the scores imply where those are low counts.

    So four rounds of soccer without a draw don't rule one out, but a season of hockey does.
    """
    known = np.isfinite(data.wins)
    games, draws = data.weights[known].sum(), data.weights[data.wins == 0.5].sum()
    scores = data.scores
    implied = 0.9 * i0e(scores.sum(axis=1).mean() + 0.1)
    counted = scores.mean() <= LOW_SCORING and not (scores % 1).any() and (scores.sum(axis=1) != 1).any()
    if not counted or (not draws and known.sum() * implied > 6):
        return float(draws / (games + 1e-9 + (draws == games)))
    prior = PRIOR_GAMES * data.weights.mean()
    return float((draws + prior * implied) / (games + prior))


def with_draws(law: GameLaw, share: float, mean: Floats, covariance: Floats) -> GameLaw:
    """The law that draws these games in that share."""
    every = slice(None, None, 1 + len(mean) // MOST_GAMES)
    return law.with_draw_share(share, mean[every], covariance[every])
