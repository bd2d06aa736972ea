"""The effort paper's figures, and every season beside its placebo: python studies/effort_paper.py"""

from pathlib import Path

import polars as pl

import whywin

RUGBY = Path(__file__).resolve().parents[2] / "shared/data/rugby"

if __name__ == "__main__":
    games = whywin.read_games(*sorted(RUGBY.glob("*.csv"), reverse=True))
    for last_day in (pl.date(2021, 5, 30), pl.date(2021, 12, 31)):
        for outcome in ("tries", "points"):
            played = games.where(pl.col("date") <= last_day)
            fit = whywin.effort(played, season="2020-21", outcome=outcome, draws=5000, paper_variance=True)
            print(f"{fit.games} games, {outcome}:", fit.placebo)
            for table in (
                fit.parameters.select("name", "mean"),
                fit.paper_variance,
                fit.variance_shares[:, :2],
            ):
                print("  ", ", ".join(f"{name} {value:.4f}" for name, value in table.rows()))
    for season in games.seasons:
        for timing in ("game", "earlier"):
            fit = whywin.effort(games, season=season, timing=timing)
            low, high, p_value = fit.placebo[:3]
            print(f"| {season} | {timing} | {fit.effect:.2f} | {low:.2f} to {high:.2f} | {p_value:.3f} |")
