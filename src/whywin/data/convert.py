"""From text under our column names to typed games."""

import polars as pl

from whywin.data.cells import NO, YES, as_numbers, counts, flags, is_blank, numbers, place, refuse
from whywin.data.columns import SCORE_LINES
from whywin.data.dates import dates
from whywin.data.layouts.layout import SIDES, Context, Layout
from whywin.data.markets import with_market
from whywin.data.seasons import with_seasons
from whywin.data.tables import CELLS, FILE, ROW

SCORES = ("home_score", "away_score")
MAX_SCORE = 1e6
PLAYED = (
    r"^(status.)?(played|(match.)?finished|final.*|ft|f|f/.*|full.?time|completed?|closed|ended|result|done"
    r"|aet|pen|ap|aot|after .*|off|post|1|true|yes)$"
)
UPCOMING = r"^(status.)?(scheduled|timed|fixture|upcoming|ns|not.?(started|played)|unplayed|future|fut|pre|tb[acd]|incomplete|pending|live|in.?(play|progress)|0|false|no)$"
NO_SCORE = r"(?i)^(p|pp|p-p|ppd|postponed|tb[acd]|vs?\.?)$"
SCORE_LINE = r"^(?:\(\d+\)\s*)?(\d{1,3})\s*[-:\u2013\u2014]\s*(\d{1,3})(?:\s*[(a-zA-Z].*)?$"
PLAYOFF = r"(?i)play.?(off|in)|post|knock|final|wild|bowl|champ|^(wc|div|division|con|sb)$"
OVERTIME = r"^(\d*\s?ot\d*|so|aet|et|pens?|overtime|shootout|[1-9]\d?([.,]0)?)$"
TEXT = {"home", "away", "season", "league", "stage", "status", "home_quarterback", "away_quarterback", FILE}
MEASURES = ("spread", "total_line", "market_home", "market_draw", "market_away", "tier")


def as_games(table: pl.DataFrame, layout: Layout, context: Context, date_order: str | None) -> pl.DataFrame:
    """One layout's rows as games, each value checked."""
    if layout.prepare:
        table = layout.prepare(table, context)
    table = _by_status(_with_scores(_game_rows(table, context), context), context)
    day = (
        dates(table, "date", date_order, layout.date_order)
        if "date" in table.columns
        else pl.lit(None, pl.Date)
    )
    games = table.with_columns(*_scores(table), **_flags(table), date=day)
    games = with_seasons(_with_measures(games, context), layout.season_named_by_end)
    if layout.finish:
        games = layout.finish(games, context)
    games = with_market(games, [("odds_home", "odds_draw", "odds_away")])
    games = with_market(games, [("odds_home", "odds_away")])
    return with_market(games, [("moneyline_home", "moneyline_away")], american=True)


def with_plain_numbers(games: pl.DataFrame) -> pl.DataFrame:
    """The columns that mean nothing to us become numbers where all of their cells are."""
    others = [name for name, kind in games.schema.items() if kind == pl.String and not _is_text(name)]
    cast = games.select(pl.col(others).cast(pl.Float64, strict=False))
    return games.with_columns(
        column for column in cast if column.null_count() == games[column.name].null_count()
    )


def _is_text(column: str) -> bool:
    return column in TEXT or column == "id" or column.endswith("_id")


def _game_rows(table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Without repeated headers, and without captions and totals, which name no two teams."""
    home, away = (pl.col(side).str.to_lowercase() for side in SIDES)
    header = home.str.contains(r"^(home|ht$|team.?(1|home)$|host)") & away.str.contains(
        r"^(away|visit|at$|team.?(2|away)$|guest)"
    )
    if "home_score" in table.columns:
        header &= pl.col("home_score").str.contains(r"^\pL")
    table = table.filter(~header.fill_null(False))
    nameless = home.is_null() | away.is_null()
    if not table.select(nameless.any()).item():
        return table
    filled = pl.sum_horizontal(CELLS.is_not_null())
    total = pl.any_horizontal(CELLS.str.contains(r"(?i)^(grand )?(totals?|sum|average|mean)\b"))
    scored = pl.any_horizontal(
        pl.lit(False), *(pl.col(name).is_not_null() for name in SCORES if name in table)
    )
    one_team = home.is_not_null() | away.is_not_null()
    faulty = nameless & (filled > 1) & (scored | (one_team & (filled > 2))) & ~total.fill_null(False)
    refuse(table, faulty, "a team's name is missing. Fill it in, or remove the row.")
    skipped = table.filter(nameless)
    context.notes.append(f"Left out {skipped.height} rows that name no two teams (first: {place(skipped)}).")
    return table.filter(~nameless)


def _with_scores(table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Scores from a column like `2-1`, or else from who won, for a file that has no columns of them."""
    table = table.with_columns(
        pl.lit(None, pl.String).alias(name) for name in SCORES if name not in table.columns
    )
    scoreless = pl.all_horizontal(pl.col(SCORES).is_null()).all().over(FILE)
    for name in SCORE_LINES:
        if name in table.columns and (open_rows := table.filter(scoreless)).height:
            line = pl.col(name)
            unread = ~is_blank(open_rows[name]) & ~open_rows[name].str.contains(f"{SCORE_LINE}|{NO_SCORE}")
            advice = "is not a score like 2-1. Correct it, or give home_score and away_score."
            refuse(open_rows, unread, f"{name} {{{name}!r}} {advice}")
            table = table.with_columns(
                pl.when(scoreless).then(line.str.extract(SCORE_LINE, group)).otherwise(score).alias(score)
                for group, score in enumerate(SCORES, 1)
            )
    if (
        "home_win" in table.columns
        and table.select((scoreless & pl.col("home_win").is_not_null()).any()).item()
    ):
        context.notes.append("There are no scores, so each win counts as 1-0. Use --model win.")
        won = pl.lit(_home_win(table))
        table = table.with_columns(
            pl.when(scoreless).then(value.cast(pl.String)).otherwise(score).alias(score)
            for score, value in zip(SCORES, [won, 1 - won], strict=True)
        )
    return table


def _by_status(table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """A game still to come is a fixture, whatever its score says. One that was called off is neither."""
    if "status" not in table.columns:
        return table
    status = pl.col("status").str.to_lowercase()
    played, upcoming = status.str.contains(PLAYED).fill_null(True), status.str.contains(UPCOMING)
    if (others := table.filter(~played & ~upcoming)).height:
        words = ", ".join(others["status"].unique(maintain_order=True).head(5))
        context.notes.append(f"Left out {others.height} games whose status is not 'played' ({words}).")
    return table.filter(played | upcoming).with_columns(pl.when(played).then(pl.col(name)) for name in SCORES)


def _scores(table: pl.DataFrame) -> list[pl.Series]:
    table = table.with_columns(pl.col(SCORES).str.replace(NO_SCORE, "-"))
    home, away = (numbers(table, name) for name in SCORES)
    game = "{home} against {away}"
    refuse(table, home.is_null() != away.is_null(), f"{game} has only one score. Give both, or neither.")
    refuse(table, (home < 0) | (away < 0), f"{game} has a negative score. Correct it, or leave both blank.")
    refuse(table, (home > MAX_SCORE) | (away > MAX_SCORE), f"{game} has a score above a million. Correct it.")
    return [home, away]


def _flags(table: pl.DataFrame) -> dict[str, pl.Expr | pl.Series]:
    found: dict[str, pl.Expr | pl.Series] = dict.fromkeys(["neutral", "overtime", "playoff"], pl.lit(False))
    for name in ("location", "venue", "site"):
        if name in table.columns and (neutral := table[name].str.contains("(?i)^(n|neutral( site)?)$")).any():
            found["neutral"] = neutral.fill_null(False)
    if "stage" in table.columns:
        found["playoff"] = table["stage"].str.contains(PLAYOFF).fill_null(False)
    if "neutral" in table.columns:
        words = pl.col("neutral").str.to_lowercase().replace({"neutral": "1", "home": "0", "h": "0"})
        marks = table.with_columns(words)
        if not marks["neutral"].is_in(["y", "yes"]).any() and marks["neutral"].eq("n").any():
            refuse(
                marks, _marks_neutral(marks), "N under neutral could mean 'no' or 'neutral'. Write 1 or 0."
            )
        found["neutral"] = flags(marks, "neutral") | found["neutral"]
    if "playoff" in table.columns:
        found["playoff"] = ~table["playoff"].str.to_lowercase().is_in(NO).fill_null(True) | found["playoff"]
    if "overtime" in table.columns:
        words = pl.col("overtime").str.to_lowercase()
        found["overtime"] = (words.str.contains(OVERTIME) | words.is_in(YES)).fill_null(False)
    if "shootout" in table.columns:
        found["shootout"] = table["shootout"].str.to_lowercase().is_in(YES).fill_null(False)
    return found


def _marks_neutral(table: pl.DataFrame) -> pl.Series:
    """An N among other values, none of them Y, may be a mark for 'neutral'."""
    is_n = table["neutral"].eq_missing("n")
    return is_n & (not is_n.all())


def _home_win(table: pl.DataFrame) -> pl.Series:
    words = table["home_win"].str.to_lowercase()
    known = dict.fromkeys(NO, 0.0) | dict.fromkeys([*YES, "w"], 1.0) | {"l": 0.0}
    return words.replace_strict(known, default=None, return_dtype=pl.Float64).set(is_blank(words), None)


def _with_measures(games: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Stats, crowds and lines as numbers. A stray word among them costs that cell, not the whole file."""
    texts = [name for name, kind in games.schema.items() if kind == pl.String and not _is_text(name)]
    paired = [name for name in texts if name[:5] in ("home_", "away_") and name != "home_win"]
    converted = [_home_win(games)] if "home_win" in texts else []
    for name in [*paired, *(name for name in texts if name in (*MEASURES, "attendance"))]:
        values = counts(games[name]) if name == "attendance" else as_numbers(games[name])
        if values.null_count() > games[name].null_count():
            stray = games.select(name, FILE, ROW).filter(values.is_null() & ~is_blank(games[name]))
            if name in paired and stray.height > values.count():
                continue
            if stray.height:
                cell = f"{stray[name][0][:30]!r} in {place(stray)}"
                context.notes.append(
                    f"Took {stray.height} cells of {name} as blank: they are no numbers ({cell})."
                )
        converted.append(values.cast(pl.Int64, strict=False) if name == "tier" else values)
    return games.with_columns(converted)
