"""The whole team as one Markov chain, which gives a small team's risk exactly."""

import numpy as np

from whywin.arrays import Bools, Floats, Ints
from whywin.models.collapse.team import TeamModel

MOST_JOINT_STATES = 256
NEGLIGIBLE = 1e-12


def is_small(model: TeamModel) -> bool:
    return bool(max(model.states, model.signals) ** model.players <= MOST_JOINT_STATES)


def combinations(states: int, players: int) -> Ints:
    """(states ** players, players): the joint states, in the order of every array here."""
    return np.indices([states] * players).reshape(players, -1).T


def together(laws: Floats) -> Floats:
    """The joint law of independent players, from (players, ..., k) to (..., k ** players)."""
    joint = np.ones((*laws.shape[1:-1], 1))
    for law in laws:
        joint = (joint[..., None] * law[..., None, :]).reshape(*joint.shape[:-1], -1)
    return joint


def joint_emission(model: TeamModel) -> Floats:
    hidden = combinations(model.states, model.players)
    return together(model.unshared().emission[np.arange(model.players)[:, None], hidden.T])


def joint_transition(model: TeamModel) -> Floats:
    """P(H' | H) = sum over O of P(O | H) prod_i P(H'_i | H_i, O), half a team at a time."""
    n, hidden = model.players, combinations(model.states, model.players)
    each = model.transitions(combinations(model.signals, n))[np.arange(n)[:, None], :, hidden.T]
    first = together(each[: n // 2]) * joint_emission(model)[..., None]
    return (first.transpose(0, 2, 1) @ together(each[n // 2 :])).reshape(len(hidden), -1)


def mean_longest_spell(start: Floats, transition: Floats, inside: Bools, steps: int) -> float:
    """The expected longest run in a set of states: the sum over m of the chance of a run of m steps.

    Row m - 1 of `free` is the law of the paths with no such run yet. It loses those that entered the set
    m - 1 steps ago and have stayed.
    """
    stay, powers = transition[np.ix_(inside, inside)], [np.eye(inside.sum())]
    while len(powers) < steps and powers[-1].sum(axis=1).max() > NEGLIGIBLE:
        powers.append(powers[-1] @ stay)
    stayed, enter = np.array(powers), transition[:, inside] * ~inside[:, None]
    free = np.tile(start, (len(stayed), 1))
    entered = [free[:, inside]]
    for step in range(steps):
        reach = min(step + 1, len(stayed))
        due = np.array([entered[step - run][run] for run in range(reach)])
        free[:reach, inside] -= (due[:, None] @ stayed[:reach])[:, 0]
        entered.append(free @ enter)
        free = free @ transition
    return float(np.sum(1 - free.sum(axis=1)))
