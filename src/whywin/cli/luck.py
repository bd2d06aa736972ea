from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import whywin
from whywin.cli.options import OUTPUT, READING, Output, Reading, Seed, Sources, show
from whywin.files import check_replaceable, write_whole


def luck(
    *source: Sources,
    league: str | None = None,
    playoffs: Annotated[bool, Parameter(negative="--no-playoffs")] = True,
    points: str | None = None,
    clusters: int | None = None,
    distance: Literal["variance", "ks", "chi-squared"] = "variance",
    schedule: Literal["real", "random"] = "real",
    runs: int = 2000,
    synthetic: Path | None = None,
    synthetic_seasons: int = 1,
    chart_kind: Literal["deserved", "wins"] = "deserved",
    seed: Seed = 0,
    reading: Reading = READING,
    output: Output = OUTPUT,
) -> None:
    """Measure how much is chance, and who got lucky.

    Parameters
    ----------
    league
        One league of a file that holds several.
    playoffs
        Whether play-off games count.
    points
        For a win, a draw, a loss and optionally a loss in overtime, as in 3,1,0. By default, the sport's.
    clusters
        How many clusters of teams. By default, held-out likelihood decides.
    distance
        How the coin-flip share is fitted to the observed win shares.
    schedule
        Which schedule the coin-flip seasons are played on.
    runs
        Seasons to simulate for the win distributions.
    synthetic
        Write seasons of new teams, drawn from the clusters, to this CSV file.
    synthetic_seasons
        How many of them.
    chart_kind
        What --chart draws: deserved against actual, or observed against simulated wins.
    """
    if synthetic:
        check_replaceable(synthetic, "file of synthetic seasons", "away_score,neutral,home_cluster")
    result = whywin.luck(
        reading.games(source),
        league=league,
        playoffs=playoffs,
        points=points,
        clusters=clusters,
        distance=distance,
        schedule=schedule,
        runs=runs,
        seed=seed,
    )
    if synthetic:
        write_whole(synthetic, result.synthetic(synthetic_seasons, seed).write_csv(float_precision=4))
    show(result, output, kind=chart_kind)
