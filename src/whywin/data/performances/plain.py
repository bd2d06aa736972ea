"""The plain layout of performances, for any sport: team, game, period, player, and state or value."""

from pathlib import PurePath

import polars as pl

from whywin.data.games import Games
from whywin.data.names import name_key
from whywin.data.performances.pie import state_of
from whywin.data.plays.assemble import counted
from whywin.data.plays.read import any_header, source_name
from whywin.data.tables.cells import as_numbers, numbers, refuse
from whywin.data.tables.dates import dates
from whywin.data.tables.headers import squeezed
from whywin.data.tables.limits import EVENTS
from whywin.data.tables.read import FILE, TableSource, header_of, parts, raw_table, stack
from whywin.data.tables.sources import File
from whywin.errors import MissingDataError

SPELLINGS = {
    "team": ("team", "teamname", "club"),
    "game": ("game", "gameid", "match", "matchid"),
    "period": ("period", "quarter", "window", "half", "set", "inning"),
    "player": ("player", "playername"),
    "state": ("state",),
    "value": ("value",),
    "date": ("date", "gamedate"),
}
KNOWN = frozenset(spelling for spellings in SPELLINGS.values() for spelling in spellings)
KEYS = ["team", "game", "period", "player"]
THIRDS = 0.4307  # standard deviations from the mean, which cut a normal law into three equal parts


def read(sources: tuple[TableSource, ...]) -> tuple[pl.DataFrame, pl.DataFrame, tuple[str, ...]]:
    """The rows (team, game, window, player, state, value, derived), their windows, and notes."""
    cells, notes = _cells(sources)
    rows = cells.unique([*KEYS, "state", "value"], keep="first", maintain_order=True)
    twice = "{player} has a second, different row for period {period} of game {game}. Keep one."
    refuse(rows, ~pl.struct(KEYS).is_first_distinct(), twice)
    if rows.height < cells.height:
        notes.append(f"Repeated rows, read once: {cells.height - rows.height}.")
    players = rows.select("team", "player").unique()
    alike = pl.struct("team", pl.col("player").str.normalize("NFKD").str.replace_all(r"[\pM\pP\s]", ""))
    notes += counted(
        "Names that are almost the same, kept apart", players.filter(alike.is_duplicated())["player"]
    )
    windows = _windows(rows)
    grid = players.join(windows.group_by("team").len(), on="team")["len"].cast(pl.Int64).sum()
    EVENTS.check_shape(f"{source_name(sources)}, with each player in each period,", int(grid), 1)
    table = _with_states(rows, notes).join(windows, on=KEYS[:3]).sort("team", "player")
    table = table.select("team", "game", "window", "player", "state", "value", "derived")
    return table, windows.drop("period"), tuple(notes)


def columns(part: File | pl.DataFrame) -> dict[str, str]:
    """What each useful column means; empty unless the table has this layout."""
    header = {squeezed(key): key for key in header_of(part, KNOWN)}
    found = {name: [header[word] for word in words if word in header] for name, words in SPELLINGS.items()}
    complete = all(found[key] for key in KEYS) and (found["state"] or found["value"])
    return {keys[0]: name for name, keys in found.items() if keys} if complete else {}


def _cells(sources: tuple[TableSource, ...]) -> tuple[pl.DataFrame, list[str]]:
    """The checked rows of every table in this layout, and a note on the other files."""
    tables, others = [], []
    for part in (part for source in sources if not isinstance(source, Games) for part in parts(source)):
        if any_header(part, columns):
            meanings = columns(part)
            tables.append(raw_table(part, KNOWN, meanings).rename(meanings))
        elif isinstance(part, File):
            others.append(PurePath(part.name).name)
    if not tables:
        raise MissingDataError(
            f"No play-by-play or performances were found in {source_name(sources)}: give NBA play-by-play, "
            "or a table with team, game, period, player, and state or value."
        )
    cells = stack(tables)
    cells = cells.with_columns(pl.lit(None, pl.String).alias(name) for name in SPELLINGS if name not in cells)
    for key in KEYS:
        refuse(cells, pl.col(key).is_null(), f"{key} is empty. Fill it in, or remove the row.")
    cells = cells.with_columns(_one_spelling(cells[key]) for key in KEYS)
    cells = cells.with_columns(numbers(cells, "state"), numbers(cells, "value"), date=dates(cells, "date"))
    odd = "state {state:g} is not -1, 0 or 1. Call the column value if it holds measurements."
    refuse(cells, ~pl.col("state").is_in([-1.0, 0.0, 1.0]), odd)
    return cells, counted("Files that hold no performances, left out", others)


def _one_spelling(names: pl.Series) -> pl.Series:
    """The most usual of the spellings that differ only in case, spacing, or how a whole number is written."""
    names = names.str.replace(r"^(\d+)[.,]0+$", "${1}")
    counts = names.alias("name").value_counts().sort("count", "name", descending=[False, True])["name"]
    zeros = "0" if names.name in ("game", "period") else ""  # 0 and 00 are two shirt numbers
    keys = {name: name_key(name).lstrip(zeros) for name in counts}
    usual = {key: name for name, key in keys.items()}
    return names.replace({name: usual[key] for name, key in keys.items()})


def _with_states(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A file's own states if it has any; otherwise each value against the player's own mean and spread."""
    value, player = pl.col("value"), ["team", "player"]
    derived = state_of(
        value - value.mean().over(player), THIRDS * value.std().over(player).fill_null(0) + 1e-12
    )
    stated = pl.col("state").is_not_null().any().over(FILE)
    if rows.select((~stated & value.is_not_null()).any()).item():
        notes.append(
            "A value is low or high if it is over 0.43 standard deviations from the player's own mean."
        )
    rows = rows.with_columns(
        state=pl.when(stated).then(pl.col("state").cast(pl.Int8)).otherwise(derived), derived=~stated
    )
    if rows["state"].null_count() == rows.height:
        raise MissingDataError(
            "The table of performances has no state or value in any row. Fill in one of the two."
        )
    return rows


def _windows(rows: pl.DataFrame) -> pl.DataFrame:
    """Each team's periods in order, numbered within their games."""
    periods = rows.group_by(KEYS[:3], maintain_order=True).agg(pl.col("date").min())
    dated = pl.when(pl.col("date").null_count() == 0).then(pl.col("date").min().over("team", "game"))
    periods = periods.with_columns(place=_places(periods["period"]), turn=_places(periods["game"]))
    return periods.sort("team", dated, "turn", "game", "place").select(
        "team",
        "game",
        window=pl.int_range(1, pl.len() + 1).over("team", "game"),
        label="period",
        opponent=pl.lit(None, pl.String),
        date="date",
        point_difference=pl.lit(None, pl.Int64),
        period="period",
    )


def _places(labels: pl.Series) -> pl.Series:
    """An order for labels: numbers by value, `Q2` by its number and before `OT1`, words as they come."""
    values = as_numbers(labels)
    if not values.null_count():
        return values
    stem = pl.col("label").str.replace(r"(?i)\d+(st|nd|rd|th)?", "").str.strip_chars()
    keys = (
        labels.alias("label")
        .to_frame()
        .with_row_index()
        .select(
            extra=stem.str.contains(r"(?i)^(ot|et|so|overtime|extra.?time)$"),
            first=pl.col("index").min().over(stem),
            number=pl.col("label").str.extract(r"(\d+)").cast(pl.Float64, strict=False).fill_null(0),
        )
    )
    return keys.to_struct().rank("dense")
