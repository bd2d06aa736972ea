"""From a model's name and stats to its parts, and the static model that suits the data."""

import numpy as np

from whywin.data.games import Games
from whywin.data.names import column_key
from whywin.errors import InputError, check_choice
from whywin.models.ratings.mixed.spec import FAMILIES, Spec, model_name

LOW_SCORING = 8.0  # the average up to which counts are better Poisson than normal
FEWEST_GAMES = 6  # for the five variances of the normal model


def specify(games: Games, model: str = "auto", stats: tuple[str, ...] = ()) -> Spec:
    """A stat written as `sacks:poisson` has that family, whatever the model's."""
    name = model_name(model)
    if name == "win" or (name == "auto" and not stats and _only_wins_tell(games)):
        return Spec((), (), joins_win=True)
    chosen: dict[str, str] = {}
    for typed in stats or ("score",):
        stat, _, family = typed.partition(":")
        if family := family.strip().casefold():
            check_choice("family", family, FAMILIES)
        if (key := column_key(stat)) in chosen:
            raise InputError(f"--stat {stat} is given twice. Name each stat once.")
        chosen[key] = family or (_family(games, stat) if name == "auto" else name.removesuffix("+win"))
    joins_win = name.endswith("+win") or (name == "auto" and [*chosen] != ["score"])
    return Spec(tuple(chosen), tuple(chosen.values()), joins_win)


def reason(spec: Spec) -> str:
    """The note that says what `auto` picked, and why."""
    if not spec.stats:
        return "Picked the win model, since the scores say little beyond who won."
    kinds = {"poisson": "comes in low counts", "normal": "doesn't come in low counts"}
    why = f", since the {spec.stats[0]} {kinds[spec.families[0]]}" if spec.families[0] in kinds else ""
    others = [f" Joined {each.stat} as {each.family}." for each in spec.responses[1 : len(spec.stats)]]
    return f"Picked the {spec.name} model{why}." + "".join(others)


def _family(games: Games, stat: str) -> str:
    """Half-sacks still make a count; expected goals, which vary far less than counts do, don't."""
    values = games.pair(stat)
    values = values[np.isfinite(values)]
    is_count = values.size and (values >= 0).all() and not (2 * values % 1).any()
    return "poisson" if is_count and values.mean() <= LOW_SCORING else "normal"


def _only_wins_tell(games: Games) -> bool:
    scores = games.pair()
    if len(scores) < FEWEST_GAMES:
        return _family(games, "score") == "normal"
    return bool((scores.sum(axis=1) == 1).all())
