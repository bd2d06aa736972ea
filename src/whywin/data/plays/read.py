"""Play-by-play from files, folders, archives or frames, in any provider's layout."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from types import ModuleType

import polars as pl

from whywin.data.delimited import HEAD_BYTES
from whywin.data.headers import squeezed
from whywin.data.limits import EVENTS
from whywin.data.plays import live, logs, stats_v2, stats_v3
from whywin.data.plays.assemble import assemble
from whywin.data.plays.documents import document_keys, document_table, is_document
from whywin.data.plays.feed import Feed
from whywin.data.plays.plays import Plays
from whywin.data.sources import File
from whywin.data.tables import FILE, FRAME, TableSource, header_of, parts, raw_table, stack
from whywin.errors import InputError, MissingDataError
from whywin.progress import track

# A provider's module has `parse`, the columns that MARK its layout, those it NEEDS and those it USES if there.
PROVIDERS = (logs, stats_v2, live, stats_v3)
KNOWN = frozenset(squeezed(column) for provider in PROVIDERS for column in provider.NEEDS + provider.USES)
BATCH_ROWS = 150_000  # of text cells at a time, which take far more memory than events do


def read_plays(*sources: TableSource | Plays) -> Plays:
    """Basketball play-by-play: logs with lineups, NBA Stats V2 or V3, or liveData, as tables or JSON.

    Files that hold something else are left out, with a note. So is a second copy of a game.
    """
    if len(sources) == 1 and isinstance(sources[0], Plays):
        return sources[0]
    others: list[str] = []
    feeds = list(_feeds(sources, others))
    if not feeds:
        raise MissingDataError(
            f"No play-by-play was found in {source_name(sources)}: give NBA logs with lineups, "
            "or files of PlayByPlayV2, PlayByPlayV3 or liveData."
        )
    some = ", ".join(PurePath(name).name for name in others[:3]) + (", ..." if others[3:] else "")
    notes = [f"Files that hold no play-by-play, left out: {len(others)} ({some})."] if others else []
    return assemble(feeds, source_name(sources), notes)


def is_plays(source: TableSource) -> bool:
    """Whether a file, or any in a folder or an archive, starts like play-by-play."""
    try:
        return isinstance(source, Plays) or any(
            _provider(_keys(part)) for part in parts(source, head=HEAD_BYTES)
        )
    except InputError:
        return False


def source_name(sources: tuple[TableSource, ...]) -> str:
    names = [
        PurePath(source).name or str(source) if isinstance(source, str | PurePath) else FRAME
        for source in sources
    ]
    return ", ".join(names[:2]) + (f" and {len(names) - 2} more" if names[2:] else "") or "no source"


def _feeds(sources: tuple[TableSource, ...], others: list[str]) -> Iterator[Feed]:
    """Small files are parsed together, since each step has a cost of its own."""
    batches: dict[ModuleType, list[pl.DataFrame]] = defaultdict(list)
    rows: dict[ModuleType, int] = defaultdict(int)
    for part in track((part for source in sources for part in parts(source)), "Reading play-by-play"):
        provider, cells = _cells(part)
        if provider is None or cells.is_empty():
            others.append(part.name if isinstance(part, File) else FRAME)
            continue
        batches[provider].append(cells)
        rows[provider] += cells.height
        if rows[provider] > BATCH_ROWS:
            del rows[provider], part, cells
            yield from _parse(provider, batches.pop(provider))
    for provider, tables in batches.items():
        yield from _parse(provider, tables)


def _parse(provider: ModuleType, tables: list[pl.DataFrame]) -> Iterator[Feed]:
    cells = stack(tables)
    tables.clear()
    if cells.height:
        absent = [column for column in provider.USES if column not in cells.columns]
        yield provider.parse(cells.with_columns(pl.lit(None, pl.String).alias(column) for column in absent))


def _cells(part: File | pl.DataFrame) -> tuple[ModuleType | None, pl.DataFrame]:
    """A file's provider, and the columns that it takes, under its names for them."""
    name = part.name if isinstance(part, File) else FRAME
    if isinstance(part, File) and is_document(part):
        if not _provider(_keys(part)):
            return None, pl.DataFrame()
        part = document_table(part, KNOWN)
    header = _keys(part)
    if not (provider := _provider(header)):
        return None, pl.DataFrame()
    spelled = _spelled(provider, header)
    if missing := [column for column in provider.NEEDS if column not in spelled.values()]:
        raise InputError(
            f"{name} is play-by-play without the columns {', '.join(missing)}. Save it with all of its columns."
        )
    cells = raw_table(part, KNOWN, spelled, EVENTS)
    cells = cells.with_columns(pl.lit(name).alias(FILE)) if isinstance(part, pl.DataFrame) else cells
    renamed = {key: column for key, column in spelled.items() if key != column}
    return provider, cells.rename(renamed) if renamed else cells


def _keys(part: File | pl.DataFrame) -> tuple[str, ...]:
    """A table's header, or the words that a JSON document starts with."""
    if isinstance(part, File) and is_document(part):
        return document_keys(part)
    try:
        return tuple(header_of(part, KNOWN))
    except InputError:
        return ()


@lru_cache(maxsize=16)
def _provider(header: tuple[str, ...]) -> ModuleType | None:
    keys = set(map(squeezed, header))
    return next((provider for provider in PROVIDERS if keys.issuperset(map(squeezed, provider.MARKS))), None)


@lru_cache(maxsize=16)
def _spelled(provider: ModuleType, header: tuple[str, ...]) -> dict[str, str]:
    """The provider's name for each column of the header that it takes: `gameId` is `game_id`."""
    found = {squeezed(key): key for key in header}
    return {
        found[key]: column for column in provider.NEEDS + provider.USES if (key := squeezed(column)) in found
    }
