"""From winner and loser to home and away, without giving the result away."""

from collections.abc import Mapping

import polars as pl

from whywin.data.cells import refuse


def by_venue(table: pl.DataFrame, venues: Mapping[str, str]) -> pl.DataFrame:
    """Turns each winner_X and loser_X into home_X and away_X. `venues` maps the winner's `venue` to H, A or N.

    At a neutral site the team that sorts first is `home`, and each day's games are put in the order of their
    teams, so neither a side nor a position says who won.
    """
    venue = pl.col("venue").fill_null("").str.to_uppercase().replace_strict(venues, default=None)
    choices = ", ".join(filter(None, venues))
    listed = pl.col("winner").is_not_null() & pl.col("loser").is_not_null()
    refuse(
        table, listed & venue.is_null(), f"the winner's venue {{venue!r}} is unknown. Write one of {choices}."
    )
    first = pl.col("winner").str.to_lowercase() < pl.col("loser").str.to_lowercase()
    at_home = (venue == "H") | ((venue == "N") & first)
    ends = [
        name[6:] for name in table.columns if name[:6] == "winner" and f"loser{name[6:]}" in table.columns
    ]
    sides = {
        f"{side}{end}": pl.when(at_home).then(f"{one}{end}").otherwise(f"{other}{end}")
        for end in ends
        for side, one, other in [("home", "winner", "loser"), ("away", "loser", "winner")]
    }
    table = table.with_columns(**sides, neutral=(venue == "N").cast(pl.String))
    return table.drop("venue", *(role + end for end in ends for role in ("winner", "loser"))).sort(
        "home", "away"
    )
