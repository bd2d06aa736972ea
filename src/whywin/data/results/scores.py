"""The scores of a results file, wherever it keeps them."""

import polars as pl

from whywin.data.results.columns import SCORE_LINES
from whywin.data.results.layouts.layout import SCORES, WINS_ONLY
from whywin.data.tables.cells import NO, YES, is_blank, numbers, refuse
from whywin.data.tables.read import FILE

MAX_SCORE = 1e6
NO_SCORE = r"(?i)^(p|pp|p-p|ppd|postponed|tb[acd]|vs?\.?)$"
# A shoot-out or a half-time score may stand in brackets: (4) 1-1 (3).
SCORE_LINE = r"^(?:\(\d+\)\s*)?(\d{1,3})\s*[-:\u2013\u2014]\s*(\d{1,3})(?:\s*[(a-zA-Z].*)?$"


def with_scores(table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """For a file without columns of scores, takes them from a column like `2-1`, or else from who won."""
    table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in SCORES if name not in table)
    scoreless = pl.all_horizontal(pl.col(SCORES).is_null()).all().over(FILE)

    def filled(values: list[pl.Expr]) -> pl.DataFrame:
        sides = zip(SCORES, values, strict=True)
        return table.with_columns(
            **{name: pl.when(scoreless).then(new).otherwise(name) for name, new in sides}
        )

    for name in SCORE_LINES:
        if name in table and (rows := table.filter(scoreless)).height:
            unread = ~is_blank(rows[name]) & ~rows[name].str.contains(f"{SCORE_LINE}|{NO_SCORE}")
            advice = "is not a score like 2-1. Add home_score and away_score, or name them with --column."
            refuse(rows, unread, f"{name} {{{name}!r}} {advice}")
            table = filled([pl.col(name).str.extract(SCORE_LINE, group) for group in (1, 2)])
    if "home_win" in table and (rows := table.filter(scoreless))["home_win"].count():
        unread = home_wins(rows).is_null() & ~is_blank(rows["home_win"])
        refuse(rows, unread, "home_win {home_win!r} is neither yes nor no. Write 1 or 0.")
        notes.append(WINS_ONLY)
        won = pl.lit(home_wins(table))
        table = filled([won.cast(pl.String), (1 - won).cast(pl.String)])
    return table


def checked_scores(table: pl.DataFrame) -> list[pl.Series]:
    table = table.with_columns(pl.col(SCORES).str.replace(NO_SCORE, "-"))
    home, away = (numbers(table, name) for name in SCORES)
    game = "{home} against {away}"
    refuse(table, home.is_null() != away.is_null(), f"{game} has only one score. Give both, or neither.")
    refuse(table, (home < 0) | (away < 0), f"{game} has a negative score. Correct it, or leave both blank.")
    refuse(table, (home > MAX_SCORE) | (away > MAX_SCORE), f"{game} has a score above a million. Correct it.")
    return [home, away]


def home_wins(table: pl.DataFrame) -> pl.Series:
    words = table["home_win"].str.to_lowercase()
    known = dict.fromkeys([*NO, "l"], 0.0) | dict.fromkeys([*YES, "w"], 1.0)
    return words.replace_strict(known, default=None, return_dtype=pl.Float64).set(is_blank(words), None)
