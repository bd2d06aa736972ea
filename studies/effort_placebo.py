"""How often the effort analysis claims an effect on simulated seasons: python studies/effort_placebo.py [N]

Each season gets 39 placebos, the fewest that allow a 5% test. More of them leave the false claims as they are
and add a little power.
"""

import sys

import numpy as np

from whywin.demo.rugby import simulate_rugby
from whywin.models.effort.measures import choose_measure
from whywin.models.effort.placebo import against, placebo_effects
from whywin.models.effort.problem import pose
from whywin.models.effort.sampler import chain

BEFORE = {"column": "training", "timing": "before"}
EARLIER = {"column": "training", "timing": "earlier"}
CASES = {
    "No effect: try share": ({}, {}),
    "No effect: try share, points as outcome": ({}, {"outcome": "points"}),
    "No effect: try share, no previous season": ({"seasons": 1}, {}),
    "No effect: try share, form varies by 30% a game": ({"day": 0.3}, {}),
    "No effect: try share in earlier games": ({}, {"timing": "earlier"}),
    "No effect: a column": ({}, BEFORE),
    "No effect: a persistent column, abilities drifting fast": ({"persistence": 0.8, "drift": 0.05}, BEFORE),
    "No effect: that column in earlier games": ({"persistence": 0.8, "drift": 0.05}, EARLIER),
    **{
        f"{effect} tries per deviation of a column": ({"effect": effect}, BEFORE)
        for effect in (0.25, 0.5, 0.75)
    },
    "0.75 tries, a persistent column in earlier games": ({"effect": 0.75, "persistence": 0.9}, EARLIER),
}


def claims(seed, truth, column=None, timing=None, outcome=None):
    games = simulate_rugby(**{"seasons": 2, **truth}, seed=seed).games
    problem = pose(games, choose_measure(games, column, timing), outcome=outcome)
    fit = chain(problem.model, [seed], draws=400, warmup=100)
    effect = fit.parameters["effort"].mean()
    placebos = placebo_effects(problem, fit, 39, seed, 1, None)
    return against(effect, placebos, not problem.measure.mechanical).p_value <= 0.05


if __name__ == "__main__":
    seasons = int(sys.argv[1]) if sys.argv[1:] else 500
    for number, (case, (truth, options)) in enumerate(CASES.items()):
        found = np.mean([claims(number * 10**6 + seed, truth, **options) for seed in range(seasons)])
        print(f"| {case} | {found:.1%} |", flush=True)
