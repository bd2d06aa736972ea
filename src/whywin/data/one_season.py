"""One season of the sources that hold play-by-play."""

from typing import Any

from whywin.data.plays.read import read_plays
from whywin.errors import InputError, MissingDataError


def in_season(sources: tuple[Any, ...], season: str | int | None) -> tuple[Any, ...]:
    if season is None:
        return sources
    try:
        plays = read_plays(*sources)
    except MissingDataError:
        raise InputError(
            "--season needs play-by-play. In a table of performances, keep only that season's rows."
        ) from None
    return (plays.in_season(season),)
