"""The ceiling on real leagues, beside our walk-forward accuracy and the market's. Needs ../shared/data."""

from pathlib import Path

import polars as pl

import whywin

DATA = Path(__file__).resolve().parents[2] / "shared/data"


def accuracy(backtest):
    return [
        f"{share:.1%}"
        for share in backtest.scores.filter(~pl.col("forecaster").str.contains("base"))["accuracy"]
    ]


def interval(result):
    return f"{result.ceiling:.1%} ({result.ceiling_low:.1%} to {result.ceiling_high:.1%})"


def college():
    """Forecasts learn from 2007 on."""
    print(
        "| Season | Ceiling | Walk-forward | Coin-flip share, limit | Clusters | In hindsight | Held out |",
        end="",
    )
    print(" Distance, coins | Distance, clusters |\n|---|---|--:|--:|--:|--:|--:|--:|--:|")
    games = whywin.read_games(DATA / "ncaa/regular_season_detailed_2007_2014.csv.gz")
    dates = games.where(pl.col("season").is_between(pl.lit("2008"), pl.lit("2013"))).played["date"]
    forecasts = whywin.backtest(games, dates[0], dates[-1], jobs=1).forecasts
    right = (pl.col("p_home") > pl.col("p_away")) == (pl.col("home_score") > pl.col("away_score"))
    for season in range(2008, 2014):
        luck = whywin.luck(games, season=season, runs=10_000)
        own = forecasts.filter(pl.col("date").dt.offset_by("6mo").dt.year() == season)
        cells = [
            *(season, interval(luck), f"{own.select(right.mean()).item():.1%}"),
            f"{luck.coin_flip_share:.3f}, {luck.coin_flip_limit:.1%}",
            *(luck.clusters.size, f"{luck.cluster_limit:.1%}", f"{luck.cluster_held_out:.1%}"),
            *(f"{luck.coin_flip_distance:.3f}", f"{luck.cluster_distance:.3f}"),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    for size in (3, 5, 50):
        luck = whywin.luck(games, season=2008, clusters=size)
        print(f"2008 with {size} clusters: {luck.cluster_limit:.1%}, held out {luck.cluster_held_out:.1%}")


def professional():
    print("\n| League | Games | Ceiling | Walk-forward | Market |\n|---|--:|---|--:|--:|")
    for name, files, start, end in [
        ("NFL 2019 to 2024", "nfl/games.csv.gz", "2019-08-01", "2025-03-01"),
        ("NBA 2018/19 to 2021/22", "nba/nba_2008-2024.csv.gz", "2018-08-01", "2022-08-01"),
        ("NHL 2024/25", "nhl/hockeyref_202[45].csv", "2024-08-01", "2025-08-01"),
        ("Premier League 2019/20 to 2024/25", "football-data/[12]???/E0.csv", "2019-08-01", "2025-07-01"),
    ]:
        result = whywin.backtest(sorted(DATA.glob(files)), start, end, jobs=1)
        ours, market, *_ = [*accuracy(result), "no odds"]
        print(
            f"| {name} | {result.forecasts.height:,} | {interval(result)} | {ours} | {market} |", flush=True
        )


if __name__ == "__main__":
    college()
    professional()
