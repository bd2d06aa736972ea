"""Play-by-play from files, folders, archives or frames, in any provider's layout."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from types import ModuleType

import polars as pl

from whywin.data.games import Games
from whywin.data.plays import live, logs, stats_v2, stats_v3
from whywin.data.plays.assemble import assemble, counted
from whywin.data.plays.feed import Feed
from whywin.data.plays.plays import Plays
from whywin.data.tables.bundles import Bundle, bundled
from whywin.data.tables.delimited import HEAD_BYTES
from whywin.data.tables.documents import document_keys, document_table, is_document
from whywin.data.tables.headers import squeezed
from whywin.data.tables.read import CELLS, FILE, FRAME, TableSource, header_of, parts, raw_table, stack
from whywin.data.tables.sources import File, is_binary
from whywin.errors import InputError, MissingDataError
from whywin.progress import track

# Each has `parse`, and three lists of columns: MARKS tell its layout, NEEDS must be there, and USES may be.
PROVIDERS = (logs, stats_v2, live, stats_v3)
KNOWN = frozenset(squeezed(column) for provider in PROVIDERS for column in provider.NEEDS + provider.USES)
MISSING = ["NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null"]  # as R, pandas and SQL write it
BATCH_ROWS = 150_000  # of text cells at a time, which take far more memory than events do


def read_plays(*sources: TableSource | Plays) -> Plays:
    """Basketball play-by-play: logs with lineups, NBA Stats V2 or V3, or liveData, as tables or JSON.

    Files that hold something else are left out, with a note. So is a second copy of a game.
    """
    if len(sources) == 1 and isinstance(sources[0], Plays):
        return sources[0]
    others: dict[str, InputError | None] = {}
    feeds = list(_feeds([source for source in sources if not isinstance(source, Games)], others))
    if not feeds:
        faults = [fault for fault in others.values() if fault]
        if faults and len(faults) == len(others):
            raise faults[0]
        raise MissingDataError(
            f"No play-by-play was found in {source_name(sources)}: give NBA logs with lineups, "
            "or files of PlayByPlayV2, PlayByPlayV3 or liveData."
        )
    notes = counted("Files that hold no play-by-play, left out", [PurePath(name).name for name in others])
    return assemble(feeds, source_name(sources), notes)


def is_plays(source: TableSource) -> bool:
    """Whether a file, or any in a folder or an archive, starts like play-by-play."""
    return isinstance(source, Plays) or any_header(source, lambda part: _provider(_keys(part)))


def any_header(source: TableSource, fits: Callable[[File | pl.DataFrame], object]) -> bool:
    """Whether the start of any of a source's files fits. One that can't be read doesn't."""
    with suppress(InputError):
        for part in parts(source, head=HEAD_BYTES):
            with suppress(InputError):
                if fits(part):
                    return True
    return False


def source_name(sources: tuple[TableSource, ...]) -> str:
    names = [
        PurePath(source).name or str(source) if isinstance(source, str | PurePath) else FRAME
        for source in sources
    ]
    return ", ".join(names[:2]) + (f" and {len(names) - 2} more" if names[2:] else "") or "no source"


def _feeds(sources: list[TableSource], others: dict[str, InputError | None]) -> Iterator[Feed]:
    """Small files are parsed together, since each step has a cost of its own. `others` gets the rest."""
    batches: dict[ModuleType, list[pl.DataFrame]] = defaultdict(list)
    rows = Counter[ModuleType]()
    for part in bundled(track((part for source in sources for part in parts(source)), "Reading plays")):
        files = part.members if isinstance(part, Bundle) else [part]
        names = [file.name if isinstance(file, File) else FRAME for file in files]
        try:
            provider = _provider(_keys(part))
        except InputError as fault:
            others |= dict.fromkeys(names, fault)
            continue
        if provider is None:
            others |= dict.fromkeys(names)
            continue
        cells = _cells(provider, names[0], part)
        empty = set(names).difference(cells[FILE].unique() if cells.height else ())
        others |= {name: InputError(f"{name} has no plays in it. Download the game again.") for name in empty}
        if cells.height:
            batches[provider].append(cells)
            rows[provider] += cells.height
        if rows[provider] > BATCH_ROWS:
            yield from _parse(provider, batches.pop(provider), rows.pop(provider) // BATCH_ROWS)
    for provider, tables in batches.items():
        yield from _parse(provider, tables, 1)


def _parse(provider: ModuleType, tables: list[pl.DataFrame], shares: int) -> Iterator[Feed]:
    """In several shares, each of whole games, if there are many rows."""
    table = pl.concat(tables, how="diagonal")
    table = table.with_columns(
        pl.lit(None, pl.String).alias(name) for name in provider.USES if name not in table
    )
    share = table["game_id"].fill_null("").rank("dense") % shares
    for turn in range(shares):
        cells = stack([table.filter(share == turn)])
        if cells.height:
            yield provider.parse(cells.with_columns(pl.when(~CELLS.is_in(MISSING)).then(CELLS).name.keep()))


def _cells(provider: ModuleType, name: str, part: File | pl.DataFrame) -> pl.DataFrame:
    """The columns that a provider takes, under its names for them."""
    if isinstance(part, File) and is_document(part):
        part = document_table(part, KNOWN)
        if part.is_empty():
            return part
    spelled = _spelled(provider, _keys(part))
    if missing := [column for column in provider.NEEDS if column not in spelled.values()]:
        raise InputError(
            f"{name} is play-by-play without {', '.join(missing)}. Save it with all its columns."
        )
    cells = raw_table(part, KNOWN, spelled).rename(spelled)
    return cells.with_columns(pl.lit(name).alias(FILE)) if isinstance(part, pl.DataFrame) else cells


def _keys(part: File | pl.DataFrame) -> tuple[str, ...]:
    """A table's header, or the words that a JSON document starts with."""
    if isinstance(part, File) and is_document(part):
        return document_keys(part)
    if isinstance(part, File) and not is_binary(part.content):
        part = File(part.name, part.content[:HEAD_BYTES])
    return tuple(header_of(part, KNOWN))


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
