"""The odds of a league's finishing places."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from whywin.arrays import Floats
from whywin.data.games import IS_PLAYED, Games, team_positions
from whywin.errors import InputError
from whywin.models.forecast.simulation import remaining
from whywin.models.forecast.simulation.odds import LeagueOdds
from whywin.models.forecast.simulation.rules import Points, Rules
from whywin.models.forecast.simulation.sampling import by_model
from whywin.models.forecast.simulation.seasons import Play, Schedule, Seasons
from whywin.models.forecast.simulation.standings import Standings
from whywin.models.forecast.simulation.study import Study

MOST_STEPS = 1024
RECENT_GAMES = 1500  # that tell the sport, and how often extra points are won
RELEGATED = {"D1": 2, "D2": 2, "F1": 2, "N1": 2, "P1": 2, "E2": 4, "E3": 2, "EC": 4, "SP2": 4}


@dataclass(frozen=True, eq=False)
class League:
    """The `standings`, the `rest` of the schedule, and how to `play` it (None if there is none)."""

    standings: Standings
    rest: Schedule
    play: Play | None

    def tally(self, runs: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Summed over runs, for each team: its points, its places, and its points to come in steps."""
        teams, positions, bins = self.rest.teams, np.arange(self.rest.teams), len(self._steps)
        total, places, steps = np.zeros(teams), np.zeros(teams * teams), np.zeros(teams * bins)
        batches = (
            self.rest.simulate(self.play, runs, rng)
            if self.play
            else [Seasons(self.rest, np.zeros((0, runs)))]
        )
        for batch in batches:
            points, order = self.standings.finish(batch, rng)
            gained = np.rint((points - self.standings.points[:, None]) / self._steps[1]).astype(np.intp)
            total += points.sum(axis=1)
            np.add.at(places, (order * teams + positions).ravel(), 1.0)
            np.add.at(steps, (gained + bins * positions[:, None]).ravel(), 1.0)
        return total, places.reshape(teams, teams), steps.reshape(teams, bins)

    def table(self, sums: Sequence[Floats], top: int, relegated: int) -> pl.DataFrame:
        """From the sums of `tally`, best team first."""
        total, places, steps = sums
        runs, teams, now = places[0].sum(), self.rest.teams, self.standings.points
        low, high = (
            now + self._steps[(steps.cumsum(axis=1) < runs * share).sum(axis=1)] for share in (0.025, 0.975)
        )
        spans = {
            "p_first": places[:, :1],
            f"p_top_{top}": places[:, :top],
            "p_relegation": places[:, teams - relegated :],
        }
        columns = {
            "team": self.standings.teams,
            "played": self.standings.so_far.schedule.games,
            "points": now,
            "expected_points": total / runs,
            "low": low,
            "high": high,
            "expected_place": places @ np.arange(1, teams + 1) / runs,
            **{name: span.sum(axis=1) / runs for name, span in spans.items() if span.size},
            **{f"p_place_{place + 1}": places[:, place] / runs for place in range(teams)},
        }
        return pl.DataFrame(columns).sort("expected_place", "team")

    @cached_property
    def _steps(self) -> Floats:
        """The points that a team can still gain, in halves, or more coarsely if they are very many."""
        most = max(self.standings.awards.max() * self.rest.games.max(), 1)
        step = max(0.5, 2 ** np.ceil(np.log2(most / MOST_STEPS)))
        return np.arange(np.ceil(most / step) + 1) * step


@dataclass(frozen=True)
class LeagueOptions:
    """Those of `simulate` that shape a league table."""

    league: str | None = None
    points: Points = None
    tie_break: Sequence[str] = ()
    deduct: Sequence[str] = ()
    top: int | None = None
    relegated: int | None = None
    round_robin: bool | None = None


def league_odds(study: Study, options: LeagueOptions, runs: int) -> LeagueOdds:
    """Each league of the season gets a table of its own."""
    if study.known is None or study.season is None:
        raise InputError(
            "A model has no standings. Give the games, with the model as --model, or a --bracket."
        )
    leagues = remaining.leagues_of(study.season, options.league)
    teams = [team for league in leagues.values() for team in remaining.entrants(league)]
    results, taken = remaining.supposed(study.what_if, teams), remaining.deducted(options.deduct, teams)
    tables, rules, left = [], [], 0
    for name, games in leagues.items():
        own = remaining.entrants(games)
        games = _completed(study, games, options.round_robin)
        for result in [result for result in results if result[0] in own]:
            games = Games(remaining.with_result(games.table, *result))
        league = _league(study, games, options, np.array([taken.get(team, 0.0) for team in own]))
        sums = (
            study.summed(league.tally, runs)
            if league.play
            else league.tally(1, np.random.default_rng(study.seed))
        )
        table = league.table(sums, *_spans(games, league.standings, options))
        tables.append(table.select(pl.lit(name).alias("league"), pl.all()) if len(leagues) > 1 else table)
        rules.append(league.standings.rules)
        left += games.fixtures.height
    places = pl.selectors.starts_with("p_place_")
    return LeagueOdds(
        teams=pl.concat(tables, how="diagonal").select(~places, places),
        season=study.season.seasons[0],
        runs=runs if left else 0,
        games_left=left,
        model=study.model.model if left else None,
        rules=str(rules[0]),
        unit=rules[0].unit,
        replayed=study.replay,
    )


def _completed(study: Study, league: Games, round_robin: bool | None) -> Games:
    """The league with all its games, those to simulate having no scores."""
    assert study.known is not None and study.season is not None
    if remaining.is_over(league, study.season):
        league, round_robin = Games(league.played), False  # games not played by now never will be
    missing = remaining.unlisted(league, study.known, round_robin)
    table = pl.concat([league.table, missing], how="diagonal")
    if missing.height:
        study.notes.append(
            f"Completed a double round-robin of {len(remaining.entrants(league))} teams, adding "
            f"{missing.height:,} to the file's games. If the league is not one, give --no-round-robin."
        )
    elif not (study.replay or league.fixtures.height):
        remaining.require_finished(league, study.season)
    counts = remaining.games_each(table)
    if counts.max() > 1.1 * counts.min():
        study.notes.append(
            f"Teams end with {counts.min()} to {counts.max()} games, so fixtures may be missing."
        )
    scores = pl.when(not study.replay).then(pl.col("home_score", "away_score"))
    return Games(table.with_columns(scores, pl.col("overtime").fill_null(False)))


def _league(study: Study, games: Games, options: LeagueOptions, deductions: Floats) -> League:
    """The fixtures are sorted and bare, so that only who plays whom, and where, can matter."""
    assert study.known is not None
    teams, fixtures = remaining.entrants(games), games.fixtures.select(remaining.MATCH).sort(remaining.MATCH)
    play = by_model(study.model, fixtures, teams, study.plug_in) if fixtures.height else None
    if play:
        study.note_newcomers(teams)
    history = study.known.where(pl.col("home").is_in(teams) & IS_PLAYED & ~pl.col("playoff"))
    recent = Games(history.table.tail(RECENT_GAMES) if len(history) else study.known.played)
    rules = Rules.of(recent, options.points, options.tie_break)
    standings = Standings(teams, games.played, rules, rules.awards(recent.played), deductions)
    return League(standings, Schedule(team_positions(fixtures, teams), len(teams)), play)


def _spans(games: Games, standings: Standings, options: LeagueOptions) -> tuple[int, int]:
    """A soccer league of the usual shape shows its top four, and relegates three or its known number."""
    teams = len(standings.teams)
    usual = standings.rules.win == 3 and teams >= 16 and len(games) == teams * (teams - 1)
    code = games.table.get_column("league", default=[""])[0]
    top = 4 * usual if options.top is None else options.top
    relegated = RELEGATED.get(code, 3) * usual if options.relegated is None else options.relegated
    for name, count in [("top", top), ("relegated", relegated)]:
        if not 0 <= count < teams:
            raise InputError(f"--{name} is {count}. Give 0 to {teams - 1} for a league of {teams} teams.")
    return top, relegated
