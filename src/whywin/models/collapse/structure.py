"""One team's fit, with all the evidence on whether its structure is real."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from whywin.arrays import Bools, Floats
from whywin.data.performances import OFF
from whywin.models.collapse.decoding import log_likelihood
from whywin.models.collapse.learning import most_likely, regularized, weight_covariance
from whywin.models.collapse.prior import Form
from whywin.models.collapse.shuffles import shuffle_test
from whywin.models.collapse.team import Observed, TeamModel

LEVEL = 0.05
FOLDS = 5
FEWEST_GAMES = 10  # with fewer, long games are cut into stretches to hold out and to shuffle
STRETCHES, SHORTEST_STRETCH = 40, 4


@dataclass(frozen=True)
class Method:
    form: Form
    regularize: bool
    ordered: bool
    shuffles: int
    seed: int


class Structure(NamedTuple):
    """`spread` holds the standard errors of the weights, and `leads` marks who would count as a pillar."""

    model: TeamModel
    spread: Floats
    log_likelihood: float
    held_out_gain: float
    p_value: float
    leads: Bools


def find_structure(method: Method, team: tuple[str, Observed]) -> Structure:
    """The evidence always comes from the regularized model, also where the reported one is not."""
    name, observed = team
    rng = np.random.default_rng([method.seed, zlib.crc32(name.encode())])
    n, stretches = observed.states.shape[1], _in_stretches(observed)
    neutral, alone = method.form.neutral(n), method.form.neutral(n, teammates=False)
    test = shuffle_test(regularized(alone, stretches), stretches, method.shuffles, rng)
    model = regularized(neutral, observed, method.ordered)
    covariance = weight_covariance(model, observed)
    spread = np.sqrt(np.diag(covariance)).reshape(n, n + 1)
    leads = np.minimum(_net_lead(model, covariance), np.abs(test.pull)) > ndtri(1 - LEVEL / 2 / n)
    if not method.regularize:
        model, spread = most_likely(neutral, observed, rng, method.ordered), spread * np.nan
    gain = _held_out_gain(neutral, alone, stretches)
    return Structure(model, spread, log_likelihood(model, observed), gain, test.p_value, leads)


def _held_out_gain(neutral: TeamModel, alone: TeamModel, observed: Observed) -> float:
    """Nats per observation by which teammates improve on independent players, in games left out of the fit."""
    games, seen = len(observed.lengths), np.sum(observed.states != OFF)
    if games < 2 or not seen:
        return np.nan
    gain = 0.0
    for fold in range(min(FOLDS, games)):
        held = np.arange(games) % FOLDS == fold
        fitted, tested = observed.games(~held), observed.games(held)
        gain += log_likelihood(regularized(neutral, fitted), tested)
        gain -= log_likelihood(regularized(alone, fitted), tested)
    return float(gain / seen)


def _net_lead(model: TeamModel, covariance: Floats) -> Floats:
    """For each player, a z-score of the weight that teammates put on him, less the weight that he puts on them."""
    each = np.eye(model.players)
    net = np.pad(each[:, None, :] - each[:, :, None], [(0, 0), (0, 0), (1, 0)]).reshape(model.players, -1)
    return net @ model.weights.ravel() / np.sqrt(np.sum(net @ covariance * net, axis=1) + 1e-12)


def _in_stretches(observed: Observed) -> Observed:
    if len(observed.lengths) >= FEWEST_GAMES:
        return observed
    longest = max(len(observed.states) // STRETCHES, SHORTEST_STRETCH)
    cuts = [np.diff([*range(0, length, longest), length]) for length in observed.lengths]
    return Observed(observed.states, np.concatenate(cuts))
