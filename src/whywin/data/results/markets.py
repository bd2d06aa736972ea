"""Bookmakers' prices as probabilities."""

from collections.abc import Sequence

import polars as pl

from whywin.data.tables.cells import as_numbers, counts
from whywin.data.tables.headers import squeezed

MARKETS = {2: ("market_home", "market_away"), 3: ("market_home", "market_draw", "market_away")}


def with_market(games: pl.DataFrame, books: Sequence[Sequence[str]], american: bool = False) -> pl.DataFrame:
    """Adds the market's probabilities, with the bookmaker's margin taken out in proportion.

    A book is its columns of odds: home, (draw,) away. A game takes the first book that prices it in full.
    """
    spelled = {squeezed(name): name for name in games.columns}
    offered = [book for book in books if all(squeezed(name) in spelled for name in book)]
    if not offered or "market_home" in games.columns:
        return games
    convert = counts if american else as_numbers
    odds = pl.DataFrame({name: convert(games[spelled[squeezed(name)]]) for book in offered for name in book})
    chances = []
    for book in offered:
        implied = [(_from_moneyline if american else _from_decimal)(pl.col(name)) for name in book]
        chances.append([part / sum(implied) for part in implied])
    outcomes = zip(MARKETS[len(offered[0])], zip(*chances, strict=True), strict=True)
    market = odds.select(pl.coalesce(options).alias(name) for name, options in outcomes)
    return games.with_columns(market) if market["market_home"].count() else games


def _from_decimal(odds: pl.Expr) -> pl.Expr:
    return pl.when(odds > 1).then(1 / odds)


def _from_moneyline(line: pl.Expr) -> pl.Expr:
    return pl.when(line >= 100).then(100 / (line + 100)).when(line <= -100).then(line / (line - 100))
