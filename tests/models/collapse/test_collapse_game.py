from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import whywin
from whywin.demo.basketball import simulate_basketball
from whywin.demo.performances import simulate_performances

GAME, PERIOD, PLAYER = pl.col("game"), pl.col("period"), pl.col("player")


@pytest.fixture(scope="module")
def plays():
    return simulate_basketball(2, games=16).plays


@pytest.fixture(scope="module")
def table():
    return simulate_performances({"A": "1P"}, games=40, periods=8)


def risk(source, **options):
    return whywin.collapse_game(source, **options).windows["p_collapse"].to_list()


@pytest.mark.parametrize("number", [0, 1, 12])
def test_play_by_play_cut_off_at_half_time_gives_the_same_chances(plays, number):
    games, team = plays.games["game"], plays.teams[0]
    known = plays.where(GAME.is_in(games[: number + 1].to_list()))
    live = replace(known, events=known.events.filter((games[number] != GAME) | (PERIOD <= 2)))
    whole, half = (risk(source, game=games[number], team=team) for source in (plays, live))
    assert len(half) == 8 < len(whole)
    assert half == pytest.approx(whole[:8], abs=1e-12)


@pytest.mark.parametrize("column", ["state", "value"])
@pytest.mark.parametrize("players", [5, 7])
def test_nothing_later_in_a_plain_table_changes_the_chances(column, players):
    table = simulate_performances({"A": "1P"}, games=20, periods=6, players=players, off=0.1)
    if column == "value":
        noise = np.random.default_rng(0).normal(size=table.height)
        table = table.with_columns(value=pl.col("state") + noise).drop("state")
    later = (GAME > 15) | ((GAME == 15) & (PERIOD > 3))
    changed = table.with_columns(
        pl.when(later).then(-1 if column == "state" else -50).otherwise(column).alias(column)
    )
    newcomer = changed.filter(later, player="Player 1").with_columns(player=pl.lit("Newcomer"))
    before, after = (risk(source, game=15, team="A") for source in (table, pl.concat([changed, newcomer])))
    assert after[:3] == pytest.approx(before[:3], abs=1e-12)
    assert after[3:] != pytest.approx(before[3:], abs=1e-3)


@pytest.mark.parametrize(("scale", "offset"), [(1e-10, 0), (1, 1e9)])
def test_the_unit_of_a_value_changes_nothing(table, scale, offset):
    value = pl.col("state") + np.random.default_rng(0).normal(size=table.height)
    usual, odd = (table.with_columns(value=each).drop("state") for each in (value, value * scale + offset))
    assert risk(odd, game=40, team="A") == pytest.approx(risk(usual, game=40, team="A"))


def test_a_season_is_chosen_by_its_label(plays):
    assert risk(plays, season=plays.games["season"][0]) == risk(plays)
    for analysis in whywin.collapse_game, whywin.collapse_fit:
        with pytest.raises(whywin.InputError, match="Unknown season"):
            analysis(plays, season="1950")


def test_the_chance_is_that_of_simulated_futures(table):
    result = whywin.collapse_game(table, game=40, team="A", alpha=0.6, ahead=2)
    hidden, shown = result.model.simulate(200_000, 3, np.random.default_rng(0))
    alike = (shown[:, 0] - 1 == result.players.filter(window=1)["observed"].to_numpy()).all(axis=1)
    collapses = ((hidden[alike, 1:] == 0).sum(axis=2) >= 3).any(axis=1)
    assert abs(result.windows["p_collapse"][0] - collapses.mean()) < 4 * collapses.std() / np.sqrt(
        alike.sum()
    )


def test_a_pillars_bad_period_warns_of_the_collapse_that_follows(table):
    slump = pl.when(PLAYER == "Player 1").then(PERIOD.is_in([4, 5])).otherwise(PERIOD.is_in([5, 6]))
    scripted = table.with_columns(state=pl.when(GAME == 40).then(-slump.cast(pl.Int8)).otherwise("state"))
    windows = whywin.collapse_game(scripted, game=40, team="A", ahead=1).windows
    assert windows["p_collapse"][2] < 0.05 < 0.5 < windows["p_collapse"][3]
    assert windows["collapsed"].arg_true().to_list() == [4, 5]
    assert (windows["team_state"][4], len(windows["choking"][4])) == (-1, 5)
    assert windows.select(
        pl.col("expected_state").is_between(pl.col("low") - 0.1, pl.col("high") + 0.1).all()
    ).item()


def test_by_default_it_follows_the_starters_through_the_largest_lost_lead(plays):
    result = whywin.collapse_game(plays)
    leads = (
        whywin.read_performances(plays, window="3min")
        .windows.group_by("team", "game")
        .agg("point_difference")
    )
    lost = [max(lead) for lead in leads["point_difference"] if lead[-1] < 0]
    assert result.windows["point_difference"].max() == max(lost)
    assert f"{max(lost)} ahead at one point" in result.headline()
    assert result.players.filter(window=1)["observed"].count() == 5
    benched = result.players.filter(pl.col("observed").is_null()).join(result.windows, on="window")
    assert benched.height > 0
    assert not any(player in choking for player, choking in benched.select("player", "choking").rows())


def test_named_players_and_quarters(plays):
    options = {"team": plays.teams[0], "game": plays.games["game"][0], "window": "quarter"}
    result = whywin.collapse_game(plays, player=["guard 1", "Center 2"], **options)
    assert result.players["player"].head(2).to_list() == ["Guard 1", "Center 2"]
    assert result.windows["label"].head(4).to_list() == ["Q1", "Q2", "Q3", "Q4"]
    assert "0 earlier games" in result.notes[-1]
    assert "no link between teammates" in result.summary()


def test_states_cut_from_a_whole_season_are_refused(plays):
    with pytest.raises(whywin.InputError, match="play-by-play itself"):
        whywin.collapse_game(whywin.read_performances(plays))


def test_a_real_game_by_itself(shared):
    source = shared / "data/nba-plays/2021-22/0022100578-BOS@NYK.csv"
    result = whywin.collapse_game(source, game="22100578", team="BOS")
    assert result.windows["point_difference"][-1] == 105 - 108
    assert "Jayson Tatum" in result.players["player"]
    assert result.windows["team_state"][:6].mean() > result.windows["team_state"][10:].mean()
