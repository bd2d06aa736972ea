"""When two spellings are one name."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable, Sequence

from whywin.errors import unknown

LOOKALIKES = str.maketrans("\u2018\u2019\u2010\u2013", "''--", "\u00ad\u200b\u200e\u200f\ufeff")


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or the shape of an apostrophe or dash share a key."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().translate(LOOKALIKES).split())


def unpadded(label: str) -> str:
    """A key that an id keeps when it loses its leading zeros."""
    return name_key(label).lstrip("0")


def unpunctuated(name: str) -> str:
    """A key that `C.J. O'Neal` shares with `CJ ONeal`. Numbers keep their points."""
    key = name_key(name)
    return re.sub(r"[.,'-]", "", key) if re.search(r"[^\W\d]", key) else key


def letters(name: str) -> str:
    """A name without case, accents or any punctuation, in which providers differ."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


def column_key(header: str) -> str:
    """A header as the tables spell it: `Home.YdsPlay` is `home_ydsplay`."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def match_names(typed: Iterable[str], known: Iterable[str], kind: str = "team") -> list[str]:
    """The data's own spelling of each name that a user typed."""
    spelling = {name_key(name): name for name in known}
    try:
        return [spelling[name_key(last := name)] for name in typed]
    except KeyError:
        raise unknown(kind, last, spelling.values()) from None


def games_called(typed: str, known: Sequence[tuple[str, dt.date | None]]) -> list[str]:
    """The ids of the games that a user may mean by an id, with or without its leading zeros, or by a date."""
    key = name_key(typed)
    return [game for game, _ in known if name_key(game) == key] or [
        game for game, date in known if unpadded(game) == unpadded(key) or str(date) == key
    ]
