"""A team's own view: team, opponent, venue, and the score for and against. A game may have a row for each."""

import polars as pl

from whywin.data.results.layouts.layout import Context, Layout
from whywin.data.results.layouts.winners import VENUES
from whywin.data.tables.cells import labels, padded, refuse
from whywin.data.tables.read import FILE, ROW

FOR = "gf pf goals_for points_for runs_for team_score team_points team_goals"
AGAINST = (
    "ga pa goals_against points_against runs_against opponent_score opp_score opponent_points opponent_goals"
)


def _prepare(table: pl.DataFrame, context: Context) -> pl.DataFrame:
    """At a neutral site the team that sorts first is `home`, so that both rows of a game agree."""
    if "venue" not in table:
        context.notes.append(
            "There is no column venue (home, away or neutral), so every game counts as neutral."
        )
        table = table.with_columns(venue=pl.lit("N"))
    venue = pl.col("venue").str.to_uppercase().replace_strict(VENUES, default=None)
    team, opponent = (pl.col(name).str.to_lowercase() for name in ("team", "opponent"))
    unknown = team.is_not_null() & opponent.is_not_null() & venue.is_null()
    refuse(table, unknown, "the venue {venue!r} is unknown. Write home, away or neutral.")
    at_home = (venue == "H") | ((venue == "N") & (team < opponent))
    table = padded(table, ["date"]).with_columns(labels(table["for"]), labels(table["against"]))
    table = table.with_columns(
        home=pl.when(at_home).then("team").otherwise("opponent"),
        away=pl.when(at_home).then("opponent").otherwise("team"),
        home_score=pl.when(at_home).then("for").otherwise("against"),
        away_score=pl.when(at_home).then("against").otherwise("for"),
        neutral=(venue == "N").cast(pl.String),
    )
    meeting = [pl.col("home", "away").str.to_lowercase(), pl.col("date")]
    game = pl.struct(*meeting, "home_score", "away_score")
    table = table.with_columns(turn=pl.int_range(pl.len()).over(game, team, FILE))
    table = table.sort("team", maintain_order=True).filter(pl.struct(game, "turn").is_first_distinct())
    two_views = (team.n_unique().over(pl.struct(*meeting)) > 1) & pl.col("date").is_not_null()
    refuse(table, two_views, "{team} and {opponent} give different scores for {date}. Correct one.")
    return table.sort(FILE, ROW).select(
        "^(_file|_row|date|season|league|status|neutral|(home|away)(_score)?)$"
    )


TEAM_LOG = Layout(
    "team log",
    marks=f"team|squad opponent|opp {FOR.replace(' ', '|')} {AGAINST.replace(' ', '|')}",
    columns={
        "team": "team squad",
        "opponent": "opponent opp",
        "venue": "home_away h_a venue location site",
        "for": FOR,
        "against": AGAINST,
    },
    home_and_away=False,
    prepare=_prepare,
)
