"""The dynamic model's log-loss beside open peers and the closing market: the figures in docs/forecasting.md.

    python studies/forecasts.py [dev|test|other|coverage]

It reads the results and the peers' forecasts in ../shared. Ideas are chosen on `dev`; `test` is for
reporting. `other` sets the dynamic model against the mixed one on leagues that have no peer's forecasts,
and `coverage` checks its intervals on simulated leagues.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import whywin
from whywin.demo.league import simulate_league
from whywin.models.forecast.scorecard import without_draws
from whywin.models.forecast.scoring import log_loss, outcome_of

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
SOCCER = ("E0", "D1", "SP1")
FILES = {
    **{league: sorted(DATA.glob(f"football-data/*/{league}.csv")) for league in (*SOCCER, "E1")},
    "nfl": [DATA / "nfl/games.csv.gz"],
    "nba": [DATA / "nba/nba_2008-2024.csv.gz"],
}
RUNS = {"scores alone": {"stat": "score"}, "default": {}, "past odds": {"past_odds": True}}
OTHERS = {
    "Championship": (FILES["E1"], "2022-07-01"),
    "MLS": (DATA / "football-data/new/USA.csv", "2022-01-01"),
    "Internationals": (DATA / "soccer/international.csv.gz", "2024-01-01"),
    "NHL": (sorted(DATA.glob("nhl/hockeyref_202[45].csv")), "2024-09-01"),
    "Rugby": (DATA / "rugby/premiership_2014_2022_made_kicks.csv", "2017-08-01"),
    "College football": (DATA / "college-football/fbs2006_2013_box.csv", "2010-08-01"),
    "College basketball": (DATA / "ncaa/regular_season_detailed_2007_2014.csv.gz", "2013-08-01"),
    "One Bundesliga season": (DATA / "football-data/2324/D1.csv", None),
    "One NBA season": (DATA / "nba/bbref_2025.csv", None),
}


def losses(league, window, files, options):
    """(games, 3): the log-loss of ours, the peer and the market on each of the window's games."""
    reference = pl.read_csv(SHARED / f"reference/forecasts/{league}.csv", try_parse_dates=True)
    reference = reference.filter(window=window)
    ours = whywin.backtest(files, reference["date"].min(), reference["date"].max(), **options).forecasts
    moved = {"STL": "LA", "SD": "LAC", "OAK": "LV"}
    both = reference.with_columns(pl.col("home", "away").replace(moved)).join(
        ours.select("date", "home", "away", "^p_.*$"), on=["date", "home", "away"]
    )
    assert both.height == reference.height
    outcome = outcome_of(both.select("home_score", "away_score").to_numpy())
    if league in SOCCER:
        chances = [
            both.select(f"^{name}_(home|draw|away)$").to_numpy() for name in ("p", "dixon_coles", "market")
        ]
        return np.stack([log_loss(each, outcome) for each in chances], axis=1)
    home = [both[f"{name}_home"].to_numpy() for name in ("elo", "market")]
    chances = [without_draws(both.select("^p_.*$").to_numpy()), *(np.c_[p, 0 * p, 1 - p] for p in home)]
    return np.stack([log_loss(each, outcome) for each in chances], axis=1)[outcome != 1]


def report(name, run, loss):
    ours, peer, market = np.nanmean(loss, axis=0)
    error = (loss[:, 1] - loss[:, 0]).std() / len(loss) ** 0.5
    print(
        f"| {name} | {run} | {len(loss):,} | {ours:.4f} | {peer:.4f} | {market:.4f} "
        f"| {peer - ours:.4f} ± {error:.4f} | {(peer - ours) / (peer - market):.1%} |",
        flush=True,
    )


def against_peers(window):
    print("| League | Run | Games | Ours | Peer | Market | Gain on the peer | Gap closed |")
    for run, options in RUNS.items():
        found = {league: losses(league, window, FILES[league], options) for league in (*SOCCER, "nfl", "nba")}
        for league, loss in {**found, "soccer": np.vstack([found[league] for league in SOCCER])}.items():
            report(league, run, loss)
    report("E0", "with the Championship", losses("E0", window, FILES["E0"] + FILES["E1"], {}))


def against_the_mixed_model():
    print("| Games | Count | Dynamic | Mixed | Market |")
    for name, (source, start) in OTHERS.items():
        games = whywin.read_games(source)
        static = "poisson" if games.pair().mean() < 8 else "normal"
        ours, mixed = (whywin.backtest(games, start, model=model).scores for model in ("dynamic", static))
        market = "".join(f"{loss:.4f}" for loss in ours.filter(forecaster="market")["log_loss"])
        row = f"{ours['games'][0]:,} | {ours['log_loss'][0]:.4f} | {mixed['log_loss'][0]:.4f} | {market}"
        print(f"| {name} | {row} |", flush=True)


def coverage(leagues=40):
    print("| Scores | Seasons | Drift | 95% intervals cover | Squared error, dynamic over mixed |")
    for scoring, stat in [("goals", "score"), ("goals", None), ("points", None)]:
        for seasons, drift in [(1, 0.0), (1, 0.3), (4, 0.3)]:
            covered, squares = [], np.zeros(2)
            for seed in range(leagues):
                league = simulate_league(20, scoring=scoring, seasons=seasons, drift=drift, seed=seed)
                truth = (league.truth["offense"] + league.truth["defense"]).to_numpy()
                ours = whywin.rate(league.games, "dynamic", stat=stat).strengths
                last = league.games.in_season(league.games.seasons[-1])
                mixed = whywin.rate(last, "poisson" if scoring == "goals" else "normal").strengths
                errors = [each.mean[:-1].sum(axis=1) - (truth - truth.mean()) for each in (ours, mixed)]
                covered.append(abs(errors[0]) < 1.96 * np.sqrt(ours.blocks[:-1].sum(axis=(1, 2))))
                squares += np.var(errors, axis=1)
            name = "goals and shots" if scoring == "goals" and not stat else scoring
            print(
                f"| {name} | {seasons} | {drift} | {np.mean(covered):.1%} | {squares[0] / squares[1]:.2f} |"
            )


if __name__ == "__main__":
    (choice,) = sys.argv[1:] or ["test"]
    {"other": against_the_mixed_model, "coverage": coverage}.get(choice, lambda: against_peers(choice))()
