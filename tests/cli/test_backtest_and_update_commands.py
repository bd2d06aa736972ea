"""`whywin backtest` and `whywin update`, with their charts and report sections."""

import polars as pl
import pytest

import whywin
from whywin.demo.league import simulate_league
from whywin.views import backtest, history
from whywin.views.html import page


@pytest.fixture(scope="module")
def table():
    games = simulate_league(8, seasons=2, drift=0.3).games.table
    return games.with_columns(pl.col("home", "away").replace("Alder Rovers", "<b>A</b>"))


def test_backtest_gives_its_fields_and_a_chart(cli, table, tmp_path):
    table.write_csv(source := tmp_path / "games.csv")
    window = ["--from", "2022-08-01", "--to", "2022-09-30"]
    answer = cli("backtest", source, *window, "--format", "json", "--chart", tmp_path / "chart.svg").json
    assert [*answer["forecasts"][0]][:8] == [
        "date",
        "home",
        "away",
        "home_score",
        "away_score",
        "p_home",
        "p_draw",
        "p_away",
    ]
    assert [*answer["scores"][0]][:6] == ["forecaster", "games", "log_loss", "brier", "rps", "accuracy"]
    assert len(answer["forecasts"]) == answer["scores"][0]["games"] == 28
    assert sum(row["games"] for row in answer["calibration"]) == 84
    assert "How often it happened" in (tmp_path / "chart.svg").read_text()
    assert "base rates" in cli("backtest", "--demo").out
    assert cli("backtest", source, "--from", "soon").status == 2


def test_update_replaces_the_saved_model_and_a_failure_leaves_it(cli, table, tmp_path):
    old, new, saved = (tmp_path / name for name in ("old.csv", "new.csv", "model.json"))
    table[:80].write_csv(old)
    table[80:].write_csv(new)
    assert cli("rate", old, "--save", saved).status == 0
    before = saved.read_bytes()
    assert cli("update", saved, new, "--save", tmp_path / "other.json").status == 0
    assert cli("update", saved, tmp_path / "absent.csv").status == 2
    assert cli("update", old, new).status == 2
    assert saved.read_bytes() == before
    for added in (32, 0):
        run = cli("update", saved, new, "--format", "json")
        assert run.json["games"] == whywin.load(saved).games == 112
        assert f"Added {added} results" in run.err


def test_the_history_chart_shows_the_leaders_or_the_named_teams(table):
    model = whywin.rate(table)
    for chart, teams in [
        (model.chart("history"), model.ratings["team"][:4]),
        (history.chart(model, ["<B>A</B>"]), ["<b>A</b>"]),
    ]:
        rows = max(chart.to_dict()["datasets"].values(), key=len)
        assert {row["team"] for row in rows} == set(teams)
        assert all(row["low"] < row["rating"] < row["high"] for row in rows)


def test_sections_keep_names_as_text(table):
    result = whywin.backtest(table)
    result.chart().to_dict()
    html = page("League", [history.section(whywin.rate(table)), backtest.section(result)])
    assert "has gained the most" in html
    assert "By season" in html
    assert "<b>A</b>" not in html
