"""Exact EM with ordered states, accelerated by SQUAREM (Varadhan and Roland, 2008)."""

from typing import NamedTuple

import numpy as np

from whywin.arrays import Floats
from whywin.models.collapse.counting import Counter, as_vector
from whywin.models.collapse.prior import pseudo_counts
from whywin.models.collapse.team import TeamModel

FLOOR = 1e-100  # keeps what is possible from underflowing to impossible


class Climb(NamedTuple):
    """Where EM stopped. `objective` is the log-likelihood plus the log prior."""

    model: TeamModel
    objective: float
    converged: bool


class EM:
    """EM for models of the shape of `like`, whose zeros stay zero. Without a `doubt` there is no prior."""

    def __init__(self, counter: Counter, like: TeamModel, doubt: float | None, ordered: bool = True) -> None:
        self.counter, self.layout, self.ordered = counter, counter.layout, ordered
        self.free = as_vector(like) > 0
        self.prior = np.zeros(self.layout.size) if doubt is None else as_vector(pseudo_counts(like, doubt))

    def step(self, vector: Floats) -> tuple[float, Floats]:
        """The objective at these parameters, and the next ones."""
        log_likelihood, counts = self.counter(vector)
        log_prior = float(self.prior @ np.log(vector + ~self.free))
        return log_likelihood + log_prior, self._maximize(counts + self.prior)

    def climb(self, start: TeamModel, cycles: int, tolerance: float) -> Climb:
        """Each cycle leaps along the curve of two steps, in square roots, and keeps a leap that gains."""
        now, reach = self._maximize(as_vector(start)), 4.0
        objective, first = self.step(now)
        for _ in range(cycles):
            plain, second = self.step(first)
            root, change = np.sqrt(now), np.sqrt(first) - np.sqrt(now)
            bend = np.sqrt(second) - root - 2 * change
            length = min(max(np.sqrt((change @ change) / (bend @ bend + FLOOR)), 1), reach)
            _, now = self.step(self._maximize((root + 2 * length * change + length**2 * bend) ** 2))
            reached, first = self.step(now)
            if reached < plain:
                now, reach = second, max(length / 4, 1)
                reached, first = self.step(now)
            else:
                reach = max(reach, 2 * length)
            gain, objective = reached - objective, reached
            if gain < tolerance:
                return Climb(self.layout.model(now), objective, True)
        return Climb(self.layout.model(now), objective, False)

    def _maximize(self, counts: Floats) -> Floats:
        counts = counts + FLOOR * self.free
        vector = counts / self.layout.totals(counts)
        if self.ordered:
            place = self.layout.places.emission
            vector[place] = in_order(counts[place])
        return vector


def in_order(counts: Floats) -> Floats:
    """The most likely emission matrices, (n, k, m), in which a higher hidden state plays better.

    The order is that of hazard rates: the chance to pass an observed state, having reached it, rises with the
    hidden state. These chances have separate binomial likelihoods, so isotonic regression is exact.
    """
    reached = counts[..., ::-1].cumsum(axis=-1)[..., ::-1] + FLOOR
    stops = counts / reached
    wrong = stops[:, 1:] > stops[:, :-1]
    if not wrong.any():
        return counts / reached[..., :1]
    from scipy.optimize import isotonic_regression

    for player, signal in zip(*wrong.any(axis=1).nonzero(), strict=True):
        column = player, slice(None), signal
        stops[column] = isotonic_regression(stops[column], weights=reached[column], increasing=False).x
    stops[..., 1:] *= np.cumprod(np.maximum(1 - stops[..., :-1], FLOOR), axis=-1)
    return stops
