import numpy as np
import polars as pl
import pytest

from whywin import read_performances
from whywin.data.plays.plays import AWAY, HOME
from whywin.demo.basketball import simulate_basketball


@pytest.fixture(scope="module")
def season():
    return simulate_basketball(2, games=200, seed=2)


def test_the_games_are_whole_and_consistent(season):
    plays = season.plays
    assert (len(plays), plays.notes, plays.results().played.height) == (200, (), 200)
    assert plays.games["periods"].max() > 4
    for role in ("assister", "stealer", "entering"):
        on_court = pl.any_horizontal(pl.col(slot) == pl.col(role) for slot in HOME + AWAY)
        assert plays.events.drop_nulls(role).select(on_court.all() & (pl.len() > 0)).item()


def test_the_seed_settles_everything():
    first, again, other = (simulate_basketball(2, games=1, seed=seed).plays.events for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


def test_only_the_pillar_foretells_his_teammates(season):
    performances = read_performances(season.plays)
    for name in performances.teams:
        team = performances.of(name)
        states = np.where(team.states < 0, 0, team.states - 1)
        steps = np.setdiff1d(np.arange(len(states)), np.cumsum(team.lengths) - 1)
        links = [np.corrcoef(column[steps], states[steps + 1].sum(axis=1))[0, 1] for column in states.T]
        found = [player for player, link in zip(team.players, links, strict=True) if link > 0.2]
        assert found == ([season.pillars[name]] if name in season.pillars else [])


def test_assists_follow_the_true_passes(season):
    truth = season.passing[season.plays.teams[0]]
    baskets = season.plays.events.filter(pl.col("assister") <= 10)
    assists = np.zeros((10, 10))
    np.add.at(assists, (baskets["assister"].to_numpy() - 1, baskets["player"].to_numpy() - 1), 1)
    assert (assists <= truth.passes).all()
    expected = truth.passes * truth.stop * truth.scoring[:, 2:].sum(axis=1)
    assert np.corrcoef(assists.ravel(), expected.ravel())[0, 1] > 0.98
