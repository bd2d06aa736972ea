"""Which kind of passing data a file holds, from its first bytes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Literal

import polars as pl

from whywin.data.tables.delimited import HEAD_BYTES
from whywin.data.tables.documents import is_document
from whywin.data.tables.headers import squeezed
from whywin.data.tables.read import FILE, ROW, TableSource, header_of, parts
from whywin.data.tables.sources import File
from whywin.errors import InputError

Layout = Literal["passes", "touches", "tracking", "soccer"]
Spellings = Mapping[str, tuple[str, ...]]

BLANK = b"\xef\xbb\xbf \t\r\n"
TEAM = ("team", "teamabbreviation", "teamname", "club", "side")
TOUCHES: Spellings = {
    "team": TEAM,
    "game": ("game", "gameid", "match", "matchid"),
    "possession": ("possession", "possessionid", "possessionnumber", "poss", "play", "playid", "round"),
    "player": ("player", "playername", "holder", "name", "playerid"),
    "points": ("points", "pts", "point", "goals", "score"),
    "player_id": ("playerid",),
    "touch": ("touch", "touchnumber", "order", "step"),
    "period": ("period", "quarter", "half"),
    "date": ("date", "gamedate", "matchdate"),
    "season": ("season",),
    "won": ("won", "win", "wl"),
    "lineup": ("lineup",),
}
PLAIN_PASSES: Spellings = {
    "passer": ("passer", "passername", "from", "passerid"),
    "receiver": ("receiver", "receivername", "recipient", "to", "receiverid"),
    "assists": ("assists", "ast"),
    "passer_id": ("passerid",),
    "receiver_id": ("receiverid",),
    "passes": ("passes", "pass", "count", "n"),
    "team": TEAM,
}
DASHBOARD: Spellings = {
    "player": ("playerid",),
    "teammate": ("passteammateplayerid",),
    "passes": ("pass",),
    "direction": ("passtype",),
    "games": ("g",),
    "assists": ("ast",),
    "player_name": ("playernamelastfirst",),
    "to": ("passto",),
    "from": ("passfrom",),
    "team": TEAM,
}
KNOWN = frozenset(
    word for layout in (TOUCHES, PLAIN_PASSES, DASHBOARD) for row in layout.values() for word in row
)

# What the start of each provider's file holds: its events first, then the file of lineups that they need.
SOCCER: dict[str, tuple[bytes, ...]] = {
    "statsbomb": (b'"possession_team"', b'"player_nickname"'),
    "wyscout": (b'"matchPeriod"',),
    "opta": (b"<Games", b"<SoccerFeed"),
    "sportec": (b"<Event MatchId", b"<MatchInformation"),
}


def passing_layout(source: TableSource) -> Layout | None:
    """Of a file, an archive's first file or a frame. None for play-by-play and for all else."""
    try:
        part = next(parts(source, head=HEAD_BYTES))
        if isinstance(part, File) and (is_document(part) or part.content[:99].lstrip(BLANK).startswith(b"<")):
            return _document_layout(part.content)
        return _table_layout(tuple(header_of(part, KNOWN)))
    except (InputError, StopIteration):
        return None


def soccer_role(content: bytes) -> tuple[str, int] | None:
    """The provider, and 0 for its events or 1 for its lineups."""
    head = b" ".join(content[:HEAD_BYTES].split())
    roles = (
        (name, role) for name, marks in SOCCER.items() for role, mark in enumerate(marks) if mark in head
    )
    return next(roles, None)


def headers(names: Collection[str], spellings: Spellings) -> dict[str, str]:
    """For each of our names that a header has, the column that holds it."""
    given = {squeezed(name): name for name in reversed(list(names)) if name not in (FILE, ROW)}
    found = {ours: [given[word] for word in words if word in given] for ours, words in spellings.items()}
    return {ours: columns[0] for ours, columns in found.items() if columns}


def distinct_parts(sources: Iterable[TableSource]) -> Iterator[File | pl.DataFrame]:
    """The single files and frames of the sources. A file that comes twice counts once."""
    seen = set()
    for part in (part for source in sources for part in parts(source)):
        mark = hash(part.content) if isinstance(part, File) else object()
        if mark not in seen:
            seen.add(mark)
            yield part


def distinct_files(sources: Iterable[TableSource]) -> Iterator[File]:
    return (part for part in distinct_parts(sources) if isinstance(part, File))


def renamed(table: pl.DataFrame, spellings: Spellings) -> pl.DataFrame:
    """A raw table's columns under a layout's names."""
    return table.select(FILE, ROW, **headers(table.columns, spellings))


def _document_layout(head: bytes) -> Layout | None:
    if b"PASS_TEAMMATE_PLAYER_ID" in head:
        return "passes"
    if b'"gameid"' in head and b'"events"' in head:
        return "tracking"
    return "soccer" if soccer_role(head) else None


@cache
def _table_layout(names: tuple[str, ...]) -> Layout | None:
    if "teammate" in headers(names, DASHBOARD) or {"passer", "receiver"} <= set(headers(names, PLAIN_PASSES)):
        return "passes"
    play_by_play = {"h1", "eventtype", "actiontype"} & set(map(squeezed, names))
    return (
        "touches" if {"possession", "player"} <= set(headers(names, TOUCHES)) and not play_by_play else None
    )
