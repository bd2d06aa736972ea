"""Players whom a file knows only by name."""

from collections.abc import Iterable
from hashlib import blake2b

import polars as pl

from whywin.data.names import letters, name_key
from whywin.wording import counted


def ids_for(spellings: Iterable[str]) -> tuple[dict[str, int], pl.DataFrame]:
    """An id for each spelling of a name, and the table of player_id and player.

    An id is made from the name alone, and is negative so that it can't be taken for a provider's.
    """
    digests = {
        name: blake2b(name_key(name).encode(), digest_size=5).digest() for name in sorted(set(spellings))
    }
    ids = {name: -1 - int.from_bytes(digest) for name, digest in digests.items()}
    names = pl.DataFrame(
        [list(ids.values()), list(ids)], {"player_id": pl.Int64, "player": pl.String}, orient="col"
    )
    return ids, names.unique("player_id", keep="first", maintain_order=True)


def ids_of(labels: Iterable[str]) -> dict[str, int]:
    """A whole number is its own id. Any other label, like the shirt number 00, gets one from its letters."""
    return {
        label: int(label) if label.isdecimal() and len(label) < 16 and label != "00" else made
        for label, made in ids_for(labels)[0].items()
    }


def near_misses(players: pl.DataFrame) -> list[str]:
    """A note on teammates whose names have the same letters. `players` has team and player."""
    keyed = players.with_columns(key=pl.Series(map(letters, players["player"]), dtype=pl.String))
    alike = keyed.filter(pl.col("player").n_unique().over("team", "key") > 1)
    return counted("Names that are almost the same, kept apart", alike["player"])
