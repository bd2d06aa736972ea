"""football-data.co.uk: one file a league and season, or one a country for its extra leagues."""

import polars as pl

from whywin.data.layouts.layout import SIDES, Context, Layout, pairs
from whywin.data.markets import with_market

# Closing prices first, and the sharpest bookmaker first among them.
BOOKMAKERS = ("psc", "avgc", "b365c", "ps", "avg", "bbav", "b365", "bw", "wh", "iw", "lb", "gb", "sb")

DIVISIONS = {
    "E0": ("Premier League", 1),
    "E1": ("Championship", 2),
    "E2": ("League One", 3),
    "E3": ("League Two", 4),
    "EC": ("National League", 5),
    "SC0": ("Scottish Premiership", 1),
    "SC1": ("Scottish Championship", 2),
    "SC2": ("Scottish League One", 3),
    "SC3": ("Scottish League Two", 4),
    "D1": ("Bundesliga", 1),
    "D2": ("2. Bundesliga", 2),
    "I1": ("Serie A", 1),
    "I2": ("Serie B", 2),
    "SP1": ("La Liga", 1),
    "SP2": ("Segunda División", 2),
    "F1": ("Ligue 1", 1),
    "F2": ("Ligue 2", 2),
    "N1": ("Eredivisie", 1),
    "B1": ("Belgian Pro League", 1),
    "P1": ("Primeira Liga", 1),
    "T1": ("Süper Lig", 1),
    "G1": ("Super League Greece", 1),
}


def _finish(games: pl.DataFrame, context: Context) -> pl.DataFrame:
    if {f"{side}_{color}_cards" for side in SIDES for color in ("yellow", "red")} <= set(games.columns):
        games = games.with_columns(
            (pl.col(f"{side}_yellow_cards") + pl.col(f"{side}_red_cards")).alias(f"{side}_cards")
            for side in SIDES
        )
    if "league" in games.columns and games["league"].str.to_uppercase().is_in(list(DIVISIONS)).all():
        tiers = {code: tier for code, (_, tier) in DIVISIONS.items()}
        code = pl.col("league").str.to_uppercase()
        games = games.with_columns(code, tier=code.replace_strict(tiers, return_dtype=pl.Int64))
    return with_market(games, [(f"{name}h", f"{name}d", f"{name}a") for name in BOOKMAKERS])


FOOTBALL_DATA = Layout(
    "football-data",
    marks="div|ftr|res|fthg home_team|ht|home away_team|at|away fthg|hg|b365h",
    columns={
        "home": "home_team ht",
        "away": "away_team at",
        **pairs("h{}", "a{}", shots="s", shots_on_target="st", corners="c", fouls="f", offsides="o"),
        **pairs("h{}", "a{}", yellow_cards="y", red_cards="r", xg="xg"),
        **pairs("hth{}", "hta{}", half_time_score="g"),
    },
    date_order="dmy",
    finish=_finish,
)
