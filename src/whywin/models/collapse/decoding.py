"""Exact inference about hidden states. Given what was observed, the players' chains are independent."""

import numpy as np

from whywin.arrays import Floats, Ints
from whywin.models.collapse.team import Observed, TeamModel, indicators
from whywin.models.markov.chains import Chains
from whywin.models.markov.inference import forward, smooth
from whywin.models.markov.paths import sample_paths, viterbi


def log_likelihood(model: TeamModel, observed: Observed) -> float:
    return float(forward(_chains(model, observed)).log_likelihoods.sum())


def predicted(model: TeamModel, observed: Observed) -> Floats:
    """(n, steps, k): each state's law given the earlier steps of its game."""
    return forward(_chains(model, observed)).predicted.reshape(model.players, -1, model.states)


def filtered(model: TeamModel, observed: Observed) -> Floats:
    """(n, steps, k): each state's law given its game up to and including that step."""
    return forward(_chains(model, observed)).states.reshape(model.players, -1, model.states)


def smoothed(model: TeamModel, observed: Observed) -> Floats:
    """(n, steps, k): each state's law given its whole game."""
    return smooth(_chains(model, observed)).states.reshape(model.players, -1, model.states)


def decoded(model: TeamModel, observed: Observed) -> Ints:
    """(n, steps): the most likely paths."""
    return viterbi(_chains(model, observed)).reshape(model.players, -1)


def sampled(model: TeamModel, observed: Observed, draws: int, rng: np.random.Generator) -> Ints:
    """(draws, n, steps): paths from the posterior."""
    return sample_paths(_chains(model, observed), draws, rng).reshape(draws, model.players, -1)


def evidence_table(model: TeamModel, off: float = 1) -> Floats:
    """(n, 1 + m, k): the chance of being off and of each observed state, given the hidden one."""
    emission = model.unshared().emission.transpose(0, 2, 1)
    return np.concatenate([np.full_like(emission[:, :1], off), emission], axis=1)


def _chains(model: TeamModel, observed: Observed) -> Chains:
    """All games of the first player, then all of the second, and so on."""
    states, lengths = observed
    return Chains(
        np.repeat(model.unshared().start, len(lengths), axis=0),
        model.transitions(np.roll(states, 1, axis=0)).reshape(-1, model.states, model.states),
        (indicators(states.T, model.signals) @ evidence_table(model)).reshape(-1, model.states),
        np.tile(lengths, model.players),
    )
