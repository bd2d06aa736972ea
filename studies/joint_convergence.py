"""Fits every mixed model to every season and stat of college football, 2006 to 2013, from ../shared/data.

Run `python studies/joint_convergence.py [ORDER...]`; the orders are first and mean unless named.
"""

import sys
from itertools import product
from pathlib import Path
from statistics import median

import whywin
from whywin.models.ratings.mixed.spec import CODES

BOX_SCORES = Path(__file__).resolve().parents[2] / "shared/data/college-football/fbs2006_2013_box.csv"


def main(orders):
    games = whywin.read_games(BOX_SCORES)
    for order in orders:
        steps, failed = [], []
        for season, stat, model in product(games.seasons, games.stats, CODES.values()):
            if model == "win" and stat != "score":
                continue
            fitted = whywin.rate(games, model, stat=stat, laplace=order, season=season)
            steps.append(fitted.steps)
            if not fitted.converged or fitted.method not in (order, "REML"):
                failed.append((season, stat, model))
        print(f"{order}: {len(steps) - len(failed)} of {len(steps)} fits converged", *failed)
        print(f"  in a median of {median(steps):.0f} steps, and at most {max(steps)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["first", "mean"])
