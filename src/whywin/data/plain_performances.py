"""The plain layout of performances, for any sport: team, game, period, player, and state or value."""

from collections.abc import Iterable

import polars as pl

from whywin.data.cells import as_numbers, numbers, refuse
from whywin.data.dates import dates
from whywin.data.delimited import HEAD_BYTES
from whywin.data.headers import squeezed
from whywin.data.limits import EVENTS
from whywin.data.names import name_key
from whywin.data.plays.pie import state_of
from whywin.data.sources import File
from whywin.data.tables import FILE, ROW, TableSource, header_of, parts, raw_table, stack
from whywin.errors import InputError, MissingDataError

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


def fits(source: TableSource) -> bool:
    try:
        return any(map(_columns, parts(source, head=HEAD_BYTES)))
    except InputError:
        return False


def read(sources: Iterable[TableSource]) -> tuple[pl.DataFrame, pl.DataFrame, tuple[str, ...]]:
    """The rows (team, game, window, player, state, value), their windows, and notes."""
    found = [(part, _columns(part)) for source in sources for part in parts(source)]
    cells = stack([raw_table(part, KNOWN, columns).rename(columns) for part, columns in found if columns])
    cells = cells.with_columns(pl.lit(None, pl.String).alias(name) for name in SPELLINGS if name not in cells)
    for key in KEYS:
        refuse(cells, pl.col(key).is_null(), f"{key} is empty. Fill it in, or remove the row.")
    cells = cells.with_columns(
        *(_one_spelling(cells[key]) for key in KEYS),
        numbers(cells, "state"),
        numbers(cells, "value"),
        date=dates(cells, "date"),
    )
    refuse(
        cells,
        ~pl.col("state").is_in([-1.0, 0.0, 1.0]),
        "state {state:g} is not -1, 0 or 1. Call the column value if it holds measurements.",
    )
    rows = cells.unique([*KEYS, "state", "value"], keep="first", maintain_order=True)
    refuse(
        rows,
        ~pl.struct(KEYS).is_first_distinct(),
        "{player} has a second, different row for period {period} of game {game}. Keep one.",
    )
    notes = [f"Repeated rows, read once: {cells.height - rows.height}."] if rows.height < cells.height else []
    if others := [part.name for part, columns in found if not columns and isinstance(part, File)]:
        notes.append(
            f"Files without the columns of performances, left out: {len(others)}, such as {others[0]}."
        )
    rows = _with_states(rows, notes)
    windows = _windows(rows)
    size = (
        windows.group_by("team").len().join(rows.group_by("team").agg(pl.col("player").n_unique()), on="team")
    )
    EVENTS.check_shape(
        f"{rows[FILE][0]}, with every player in every period,",
        int(size["len"].cast(pl.Int64).dot(size["player"].cast(pl.Int64)) or 0),
        1,
    )
    table = (
        rows.join(windows, on=KEYS[:3])
        .sort("team", "player")
        .select("team", "game", "window", "player", "state", "value")
    )
    return table, windows.drop("period"), tuple(notes)


def _columns(part: File | pl.DataFrame) -> dict[str, str]:
    """What each useful column means; empty unless the table has this layout."""
    try:
        header = {squeezed(key): key for key in header_of(part, KNOWN)}
    except InputError:
        return {}
    found = {name: [header[word] for word in words if word in header] for name, words in SPELLINGS.items()}
    complete = all(found[key] for key in KEYS) and (found["state"] or found["value"])
    return {keys[0]: name for name, keys in found.items() if keys} if complete else {}


def _one_spelling(names: pl.Series) -> pl.Series:
    """Of names that differ only in case or spacing, or ids that differ only in a final `.0`, the most usual."""
    names = names.str.replace(r"^(\d+)[.,]0+$", "$1")
    counts = names.alias("name").value_counts().sort("count", "name", descending=[False, True])["name"]
    usual = {name_key(name): name for name in counts}
    return names.replace({name: usual[name_key(name)] for name in counts})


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
    rows = rows.with_columns(state=pl.when(stated).then(pl.col("state").cast(pl.Int8)).otherwise(derived))
    if rows["state"].null_count() == rows.height:
        raise MissingDataError(
            "The table of performances has no state or value in any row. Fill in one of the two."
        )
    return rows


def _windows(rows: pl.DataFrame) -> pl.DataFrame:
    """Each team's periods in order, numbered within their games."""
    periods = rows.group_by(KEYS[:3], maintain_order=True).agg(
        pl.col("date").min(), pl.col(FILE, ROW).first()
    )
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
    """An order for labels: numbers by value; `Q2` by its number, and before `OT1`; words as they first come."""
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
