"""A model and its data as arrays: all that the engine sees."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.linalg import block_diag

from whywin.arrays import Floats
from whywin.errors import InputError
from whywin.models.ratings.mixed.parts import Expansion, Normal, Part, Poisson, PoissonWithGame, Wins
from whywin.models.ratings.mixed.schedule import Schedule
from whywin.models.ratings.mixed.spec import Spec

PARTS = {"poisson": Poisson, "poisson+game": PoissonWithGame, "win": Wins}

# The least variances, in units of a game's noise. They keep G invertible and change no estimate that matters.
LEAST_EFFECT, LEAST_ERROR = 1e-8, 1e-4
# Up to about four games a team, the teams can explain every score, and the likelihood would say no noise.
LEAST_EARLY_ERROR = 0.2


class Problem:
    """All variances lie in one block-diagonal matrix: G, then each part's noise (R or a game variance).

    `free` marks its blocks, `unit` gives the scale of each row and `least` its floor in that scale.
    `loading` (k, q) is how the q noise terms enter the predictors, and `curved` marks the predictors that
    aren't normal. A game of weight 2 counts as two games.
    """

    def __init__(
        self, spec: Spec, schedule: Schedule, values: Floats, design: Floats, weights: Floats, reml: bool
    ) -> None:
        self.schedule, self.design, self.weights, self.reml = schedule, design, weights, reml
        self.k = k = schedule.k
        self.parts = list(_parts(spec, values))
        order = np.argsort(np.concatenate([part.columns for part in self.parts]))
        self.loading = block_diag(*(part.loading for part in self.parts))[order]
        sizes = [k, *(part.loading.shape[1] for part in self.parts)]
        block = np.repeat(np.arange(len(sizes)), sizes)
        self.free = block[:, None] == block
        self.noise_at = [slice(*ends) for ends in zip(np.cumsum(sizes), np.cumsum(sizes)[1:], strict=False)]
        self.curved = np.concatenate([[type(part) is not Normal] * len(part.columns) for part in self.parts])[
            order
        ]
        self.is_error = np.r_[np.zeros(k, bool), ~self.curved @ self.loading > 0]
        unit = np.concatenate([part.unit for part in self.parts])[order]
        self.unit = np.r_[unit, unit @ self.loading / self.loading.sum(axis=0)]
        least_error = LEAST_EARLY_ERROR if schedule.games < 2 * schedule.teams + 4 else LEAST_ERROR
        self.least = np.diag(np.where(self.is_error, least_error, LEAST_EFFECT))
        self.guess = np.hstack([part.guess() for part in self.parts])[:, order]
        self.prior = np.diag(self._prior(np.isfinite(values)))

    def expand(self, predictors: Floats, variances: Floats) -> Expansion:
        """All parts side by side."""
        n, k = predictors.shape
        whole = Expansion(np.zeros((n, k, k)), *np.empty((3, n, k)))
        for part, at in zip(self.parts, self.noise_at, strict=True):
            own = part.expand(predictors[:, part.columns], variances[at, at])
            whole.weight[:, part.columns[:, None], part.columns] = own.weight
            for target, values in zip(whole[1:], own[1:], strict=True):
                target[:, part.columns] = values
        return whole

    def noise(self, variances: Floats) -> Floats:
        """(k, k): the covariance of the errors and game effects, by predictor."""
        return self.loading @ variances[self.k :, self.k :] @ self.loading.T

    def _prior(self, seen: Floats) -> Floats:
        """The prior precision of each fixed effect: none, unless the data alone would send it to infinity."""
        design = self.design * seen[:, :, None]
        flat = design.reshape(seen.size, -1)
        products = flat.T @ flat
        lengths = np.sqrt(products.diagonal()).clip(1e-300)
        if np.linalg.eigvalsh(products / lengths / lengths[:, None]).min(initial=1) < 1e-10:
            raise InputError("The covariates repeat each other or the venue. Leave one of them out.")
        terms = design.transpose(2, 0, 1)
        unbounded = [any(part.unbounded(term[:, part.columns]) for part in self.parts) for term in terms]
        return abs(flat).max(axis=0) ** 2 * unbounded


def _parts(spec: Spec, values: Floats) -> Iterator[Part]:
    """One part for all that is normal, then one for each other response."""
    if normal := [response.columns for response in spec.responses if response.family not in PARTS]:
        yield Normal(values[:, np.concatenate(normal)], np.concatenate(normal))
    for response in spec.responses:
        if response.family in PARTS:
            yield PARTS[response.family](values[:, response.columns], response.columns)
