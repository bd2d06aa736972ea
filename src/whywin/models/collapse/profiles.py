"""The paper's 19 team profiles, for any number of players. The pillars are the first ones."""

import numpy as np

from whywin.arrays import Floats
from whywin.data.profiles import Profile
from whywin.errors import InputError
from whywin.models.collapse.checks import MOST_PLAYERS, MOST_STATES
from whywin.models.collapse.team import TeamModel, average_start

CARRY = np.array([[0.7, 0.2, 0.1], [0.2, 0.6, 0.2], [0.1, 0.2, 0.7]])
# The paper prints this middle row as (0.2, 0.8, 0.2), which sums to 1.2.
EMISSION = INFLUENCE = np.array([[0.8, 0.2, 0.0], [0.1, 0.8, 0.1], [0.0, 0.2, 0.8]])
BAD_TEAMMATE = np.array([[0.9, 0.1, 0.0], [0.2, 0.6, 0.2], [0.2, 0.3, 0.5]])
GREAT_TEAMMATE = np.array([[0.5, 0.3, 0.2], [0.1, 0.8, 0.1], [0.0, 0.1, 0.9]])
OPPOSITE = INFLUENCE[::-1]
COUNTS = {1: "one pillar", 2: "two pillars", 3: "three pillars"}


def built_in(players: int = 5) -> dict[str, tuple[str, TeamModel]]:
    """Each profile's meaning and model, by name. Those that need more players are left out."""
    n = players
    half = "; the others half follow"
    profiles = {
        "H": ("everyone depends on his own state", _team(_weights(n, 0))),
        "HO": ("everyone depends on his own state and play", _team(np.c_[np.full(n, 0.7), 0.3 * np.eye(n)])),
        "Balanced": ("everyone follows everyone alike", _team(np.full((n, n + 1), 1 / (n + 1)))),
    }
    for count in range(1, min(n, 4)):
        kinds = [(f"{count}P", COUNTS[count], "", INFLUENCE)]
        if count == 1:
            kinds.append(("BT1P", "one pillar whose lows spread most", "", BAD_TEAMMATE))
            kinds.append(("GT1P", "one pillar whose highs spread most", "", GREAT_TEAMMATE))
        else:
            kinds.append((f"{count}P", f"{COUNTS[count]} who follow each other", "+D", INFLUENCE))
        for name, meaning, ending, influence in kinds:
            for infix, clause, own in [("", "", 0.0), ("+H", half, 0.5)]:
                weights = _weights(n, count, own, dependent=bool(ending))
                profiles[name + infix + ending] = meaning + clause, _team(weights, influence)
    profiles["1P+antiD"] = "one pillar; the others do the opposite", _team(_weights(n, 1), OPPOSITE)
    if n > 2:
        profiles["2P+antiD"] = "two pillars who do each other's opposite", _rivals(n)
    return profiles


def own_profile(profile: Profile) -> TeamModel:
    """A user's matrices as a model. Those left out are the paper's."""
    given = {"N": CARRY, "M": INFLUENCE, "E": EMISSION} | profile.matrices
    n, k, m = len(np.atleast_2d(given["R"])), given["N"].shape[-1], given["E"].shape[-1]
    if n > MOST_PLAYERS or not 2 <= min(k, m) <= max(k, m) <= MOST_STATES:
        raise InputError(
            f"{profile.place}: give up to {MOST_PLAYERS} players, and 2 to {MOST_STATES} states."
        )
    given.setdefault("start", average_start(k)[0])
    parts = []
    for name, shape, owners in [
        ("R", (n, n + 1), 0),
        ("N", (k, k), 1),
        ("M", (m, k), 2),
        ("E", (k, m), 1),
        ("start", (k,), 1),
    ]:
        part, allowed = given[name], [(n,) * count + shape for count in range(owners + 1)]
        if part.shape not in allowed:
            wanted = " or ".join(" by ".join(map(str, option)) for option in allowed)
            raise InputError(
                f"{profile.place}: {name} is {' by '.join(map(str, part.shape))}. "
                f"With {n} players, {k} hidden states and {m} observed ones, make it {wanted}."
            )
        parts.append(np.expand_dims(part, tuple(range(part.ndim - len(shape), owners))))
    return TeamModel(*parts)


def _weights(players: int, pillars: int, own: float = 0, dependent: bool = False) -> Floats:
    """Followers keep `own` for their hidden state, pillars all or half; the pillars share the rest."""
    weights = np.zeros((players, players + 1))
    weights[:, 0] = own if pillars else 1
    weights[:pillars, 0] = 0.5 if dependent else 1
    weights[:, 1 : pillars + 1] = (1 - weights[:, :1]) / max(pillars, 1)
    return weights


def _rivals(players: int) -> TeamModel:
    weights = _weights(players, 2)
    weights[:2, :3] = [[0.5, 0, 0.5], [0.5, 0.5, 0]]
    return _team(weights, np.array([OPPOSITE] * 2 + [INFLUENCE] * (players - 2)))


def _team(weights: Floats, influence: Floats = INFLUENCE) -> TeamModel:
    return TeamModel(weights, CARRY[None], influence.reshape(-1, 1, 3, 3), EMISSION[None], average_start(3))
