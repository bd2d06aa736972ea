"""The ceiling on accuracy: how often a forecaster who knew every team's true strength would be right.

A season's margins, as normal scores, are  home edge + strength_h - strength_a + noise.  The ceiling turns
on the spread of the strengths against the noise, so a rating model that fixes both at their estimates
gives too narrow an interval. Here they are integrated out as well, which this small model allows exactly.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtri

from whywin.arrays import Floats
from whywin.data.games import IS_PLAYED, Games
from whywin.models.forecast.laws import banded

DRAWS, FEWEST_DRAWS, CELLS = 2000, 200, 2_000_000
# The prior on the strengths' deviation over the noise's: half-Cauchy, at equally likely points.
RATIOS = 0.5 * np.tan(np.pi / 2 * (np.arange(400) + 0.5) / 400)


class Ceiling(NamedTuple):
    """The posterior mean and its 95% interval."""

    estimate: float
    low: float
    high: float


def ceiling(games: Games, scored: pl.Expr = IS_PLAYED, seed: int = 0) -> Ceiling:
    """The mean chance of the likeliest outcome over the `scored` games, of which there must be some.

    Strengths are learned anew in each season, from all of its games.
    """
    rng = np.random.default_rng(seed)
    played = games.played.with_columns(_scored=scored).filter(pl.col("_scored").any().over("season"))
    count = int(played["_scored"].sum())
    draws = int(np.clip(CELLS // count, FEWEST_DRAWS, DRAWS))
    right = sum(_right_calls(Games(season), rng, draws) for season in played.partition_by("season")) / count
    return Ceiling(float(np.mean(right)), *map(float, np.quantile(right, [0.025, 0.975])))


def _right_calls(season: Games, rng: np.random.Generator, draws: int) -> Floats:
    """(draws,): how many scored games the likeliest outcome is expected to win."""
    scored = season.played["_scored"].fill_null(False).to_numpy()
    margins = np.sqrt(season.pair() + 3 / 8) @ [1.0, -1.0]  # Anscombe's roots: equal noise at any rate
    level = int((margins == 0).sum())
    if level == len(margins):
        return np.full(draws, float(scored.sum()))
    margins[season.played["overtime"].to_numpy()] *= 1e-6  # closer than any win in regular time
    scores = _normal_scores(margins)
    edges, noise = _posterior(season, scores, rng, draws)
    signal = (edges**2).mean(axis=0)
    # Coarse margins hold only a share of the latent variance, and understate the signal by as much.
    explained = (signal / (signal + noise) / (scores**2).mean()).clip(max=0.999)
    band = ndtri((1 + rng.beta(level, len(margins) - level, draws)) / 2) if level else 0.0
    chances = banded(abs(edges[scored]) * np.sqrt(explained / signal), np.sqrt(1 - explained), band)
    return np.maximum(chances[..., 0], chances[..., 1]).sum(axis=0)


def _normal_scores(margins: Floats) -> Floats:
    """The mean of a standard normal over each margin's slice of the quantiles, which tames blowouts."""
    _, position, counts = np.unique(abs(margins), return_inverse=True, return_counts=True)
    tails = 1 - np.r_[0, counts.cumsum()] / len(margins)
    density = np.exp(-(ndtri(tails / 2) ** 2) / 2) / np.sqrt(2 * np.pi)
    return np.sign(margins) * (2 * np.diff(density) / np.diff(tails))[position]


def _posterior(season: Games, y: Floats, rng: np.random.Generator, draws: int) -> tuple[Floats, Floats]:
    """Draws of each game's expected y, (games, draws), and of the noise variance.

    y = x h + Z b + e, where x marks home games, h and e are N(0, s2) and b is N(0, ratio^2 s2). With h
    eliminated, the eigenvectors of Z'Z make the strengths independent for every ratio at once.
    """
    (home, away), teams = season.sides.T, len(season.teams)
    x = 1.0 - season.played["neutral"].to_numpy()
    meetings = np.bincount(home * teams + away, minlength=teams**2).reshape(teams, teams)
    meetings = meetings + meetings.T
    zx, zy = (np.bincount(home, column, teams) - np.bincount(away, column, teams) for column in (x, y))
    xx, xy = x.sum() + 1, x @ y
    values, vectors = np.linalg.eigh(np.diag(meetings.sum(axis=0)) - meetings - np.outer(zx, zx) / xx)
    evidence = vectors.T @ (zy - zx * xy / xx)
    precision = values.clip(0) + RATIOS[:, None] ** -2
    squares = (y @ y - xy**2 / xx - (evidence**2 / precision).sum(axis=1)).clip(1e-12)
    log_weight = -(np.log(precision * RATIOS[:, None] ** 2).sum(axis=1) + len(y) * np.log(squares)) / 2
    weight = np.exp(log_weight - log_weight.max())
    ratio = rng.choice(len(RATIOS), draws, p=weight / weight.sum())
    noise = squares[ratio] / rng.chisquare(len(y), draws)
    strengths = (
        vectors @ rng.normal(evidence / precision[ratio], np.sqrt(noise[:, None] / precision[ratio])).T
    )
    edge = rng.normal((xy - zx @ strengths) / xx, np.sqrt(noise / xx))
    return x[:, None] * edge + strengths[home] - strengths[away], noise
