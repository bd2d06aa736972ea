"""Whole paths of hidden states: the most likely one, and exact draws from the posterior."""

import numpy as np

from whywin.arrays import Floats, Ints
from whywin.models.markov.chains import Chains, draw, steps_by_position
from whywin.models.markov.inference import forward


def viterbi(chains: Chains) -> Ints:
    """The most likely path of each sequence, as one state per step."""
    with np.errstate(divide="ignore"):
        start, best, transition = np.log(chains.start), np.log(chains.evidence), np.log(chains.transition)
    transition = _per_step(transition, chains)
    first, *later = steps_by_position(chains.lengths)
    best[first] += start
    for steps in later:
        best[steps] += np.max(best[steps - 1, :, None] + transition[steps], axis=1)
    path = best.argmax(axis=1)
    for steps in reversed(later):
        path[steps - 1] = np.argmax(best[steps - 1] + transition[steps, :, path[steps]], axis=1)
    return path


def sample_paths(chains: Chains, draws: int, rng: np.random.Generator) -> Ints:
    """(draws, steps) paths from the posterior: filter forward, then draw each state given the next."""
    filtered = forward(chains).states
    transition = _per_step(chains.transition, chains)
    last = np.cumsum(chains.lengths) - 1
    paths = np.empty((draws, len(filtered)), dtype=np.int64)
    paths[:, last] = draw(np.tile(filtered[last], (draws, 1, 1)), rng)
    for steps in reversed(steps_by_position(chains.lengths)[1:]):
        paths[:, steps - 1] = draw(filtered[steps - 1] * transition[steps, :, paths[:, steps]], rng)
    return paths


def _per_step(transition: Floats, chains: Chains) -> Floats:
    steps, k = chains.evidence.shape
    return np.broadcast_to(transition, (steps, k, k))
