"""Naming things in a note, an error or a title."""

import re
from collections.abc import Iterable


def listing(names: Iterable[str], most: int = 3) -> str:
    """`a, b, c and 4 more`."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def joined(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def chance(share: float) -> str:
    """Never rounds a possibility to 0% or a doubt to 100%."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def plural(count: int, noun: str) -> str:
    """`1 game`, `2,460 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(**counts: int) -> str:
    """`3 games, 1 team` from `game=3, team=1`."""
    return ", ".join(plural(count, noun) for noun, count in counts.items())


def counted(words: str, cases: Iterable[str]) -> list[str]:
    """A note with the number of cases and the first few, if there are any."""
    cases = sorted(cases)
    return [f"{words}: {len(cases):,} ({listing(cases)})."] if cases else []


def as_title(name: str) -> str:
    """The names of sources without their suffixes, which only messages need."""
    return re.sub(
        r"(?i)(?<=[^\s.])(\.(csv|tsv|txt|xls[xm]?|parquet|pq|json|xml|t?gz|tar|zip))+(?=,|\s|$)", "", name
    )
