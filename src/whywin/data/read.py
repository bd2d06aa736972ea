"""From whatever the user has to one validated table of games."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from whywin.data.cells import place, refuse
from whywin.data.columns import VOCABULARY, chosen_columns, lacking, meanings, missing_columns, renamed
from whywin.data.convert import as_games, with_plain_numbers
from whywin.data.delimited import HEAD_BYTES
from whywin.data.games import IS_PLAYED, Games
from whywin.data.headers import squeezed
from whywin.data.layouts.layout import SIDES, Context, Layout
from whywin.data.layouts.march_madness import is_lookup
from whywin.data.limits import RESULTS
from whywin.data.names import match_names
from whywin.data.repeats import without_repeats
from whywin.data.sources import File
from whywin.data.tables import FILE, FRAME, ROW, header_of, parts, raw_table, stack
from whywin.data.teams import Aliases, near_misses, read_aliases, with_one_spelling
from whywin.errors import InputError

# A path, a folder, a download name, a polars or pandas frame, Games, or a list of them.
GamesSource = Any

FIRST = ("date", "season", "home", "away", "home_score", "away_score", "neutral", "overtime", "playoff")


def read_games(
    *sources: GamesSource,
    season: str | int | None = None,
    columns: Mapping[str, str] | None = None,
    aliases: Aliases | None = None,
    date_order: str | None = None,
) -> Games:
    """Reads results and fixtures from files, folders, download names or frames, in any known layout.

    `columns` names what no layout knows, as in `{"home": "Heim"}`. `aliases` joins names of one team, as a
    mapping from old to new, `OLD=NEW` or a file of them. `date_order` is `dmy` or `mdy`.
    """
    given = [
        each for source in sources for each in (source if isinstance(source, list | tuple) else [source])
    ]
    if not given:
        raise InputError("There is nothing to read. Name a file, a folder or a download, or give a frame.")
    if len(given) == 1 and isinstance(given[0], Games) and not (aliases or columns):
        return given[0].in_season(season)
    name = _name(given)
    context = Context(notes=[note for source in given if isinstance(source, Games) for note in source.notes])
    table = _games(given, chosen_columns(columns), date_order, context, name)
    table = with_one_spelling(table, read_aliases(aliases), name, context.notes)
    refuse(table, pl.col("home") == pl.col("away"), "{home} plays itself. Correct one of the names.")
    table = without_repeats(table, context.notes)
    notes = [*context.notes, *near_misses(table), *_undated(table)]
    return Games(_in_order(table), name, tuple(dict.fromkeys(notes))).in_season(season)


def read_fixtures(source: GamesSource, teams: Sequence[str], date_order: str | None = None) -> pl.DataFrame:
    """The games that a user wants forecast, in their order, with teams spelled as in `teams`."""
    name = _name([source])
    table = _games([source], {}, date_order, Context(), name, scores=False)
    typed = pl.concat([table["home"], table["away"]]).unique(maintain_order=True).to_list()
    try:
        table = table.with_columns(pl.col(SIDES).replace(typed, match_names(typed, teams)))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    refuse(table, pl.col("home") == pl.col("away"), "{home} plays itself. Correct one of the names.")
    return table.select(*FIRST, pl.exclude(*FIRST, FILE, ROW))


def holds_games(source: GamesSource, columns: Mapping[str, str] | None = None) -> bool:
    """Whether a source has a file of results, going by headers alone."""
    chosen = chosen_columns(columns)
    return any(_lists_games(part, chosen) for part in parts(source, head=HEAD_BYTES))


def _lists_games(part: File | pl.DataFrame, chosen: Mapping[str, str]) -> bool:
    try:
        header = header_of(part, _known(chosen))
    except InputError:
        return False
    layout, names = meanings(tuple(header), tuple(chosen.items()))
    is_log = {"event_type", "play_id", "eventmsgtype", "actiontype"}.intersection(header)
    return not is_log and not missing_columns(layout, [names.get(name, name) for name in header])


def _known(chosen: Mapping[str, str]) -> frozenset[str]:
    return VOCABULARY.union(map(squeezed, chosen.values()))


def _games(
    sources: Iterable[GamesSource],
    chosen: Mapping[str, str],
    date_order: str | None,
    context: Context,
    name: str,
    scores: bool = True,
) -> pl.DataFrame:
    """Files of one layout are converted together, which is much faster than one by one."""
    by_layout: dict[Layout, list[pl.DataFrame]] = defaultdict(list)
    rows = 0
    for layout, table in _tables(sources, chosen, context, scores):
        RESULTS.check_shape(name, rows := rows + table.height, 1)
        by_layout[layout].append(table)
    stacked = {layout: stack(tables) for layout, tables in by_layout.items()}
    games = [
        as_games(table, layout, context, date_order) for layout, table in stacked.items() if table.height
    ]
    if not any(table.height for table in games):
        raise InputError(
            " ".join([f"{name} lists no games.", *context.notes, "Give a file with a row for each."])
        )
    return with_plain_numbers(pl.concat(games, how="diagonal_relaxed"))


def _tables(
    sources: Iterable[GamesSource], chosen: Mapping[str, str], context: Context, scores: bool
) -> Iterator[tuple[Layout, pl.DataFrame]]:
    """A file that the user names must list games. One found in a folder or an archive may be something else."""
    for source in sources:
        for part in parts(source.table if isinstance(source, Games) else source, RESULTS):
            name = part.name if isinstance(part, File) else FRAME
            raw = raw_table(part, _known(chosen), limits=RESULTS)
            layout, table = renamed(raw, chosen)
            if not (missing := missing_columns(layout, table.columns, scores)):
                yield layout, table
            elif is_lookup(raw.columns):
                context.lookups.append(stack([raw]))
            else:
                raise lacking(name, missing, raw.columns)


def _name(sources: Sequence[GamesSource]) -> str:
    names = [
        source.name
        if isinstance(source, Games)
        else Path(source).name
        if isinstance(source, str | os.PathLike)
        else "Games"
        for source in sources
    ]
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:3]) + (f" and {len(distinct) - 3} more" if distinct[3:] else "")


def _undated(table: pl.DataFrame) -> list[str]:
    rows = table.filter(IS_PLAYED & pl.col("date").is_null())
    if not rows.height or not table["date"].count():
        return []
    return [f"{rows.height:,} results have no date (first: {place(rows)}), so the order of games is unknown."]


def _in_order(table: pl.DataFrame) -> pl.DataFrame:
    ordered = table.sort("date", "season", nulls_last=True, maintain_order=True)
    return ordered.select(*FIRST, pl.exclude(*FIRST, FILE, ROW))
