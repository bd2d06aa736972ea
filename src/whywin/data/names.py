"""When two spellings are one name."""

import re
import unicodedata
from collections.abc import Iterable

from whywin.errors import unknown

LOOKALIKES = str.maketrans("\u2018\u2019\u2010\u2013", "''--", "\u00ad\u200b\u200e\u200f\ufeff")


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or the shape of an apostrophe or dash share a key."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().translate(LOOKALIKES).split())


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
