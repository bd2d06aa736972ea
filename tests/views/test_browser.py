"""The report in a real browser: its pickers against the library, with names that try to be code."""

import re
import shutil
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import whywin
from whywin.demo.league import simulate_league

HOSTILE = [
    "<img src=x onerror=window.hacked=1>",
    "</script><script>window.hacked=1</script>",
    "<b>A</b> & 'B' \"C\"",
    "=1+1 {{ 7*7 }} <!--",
    "constructor",
]
DRAWN = "!document.querySelector('[aria-busy=true]')"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module", params=["goals", "points"])
def league(request, tmp_path_factory):
    games = simulate_league(8, scoring=request.param, unplayed=2, spread=1.5, seed=1).games
    table = games.table.with_columns(pl.col("home", "away").replace(games.teams[: len(HOSTILE)], HOSTILE))
    games = replace(games, table=table, name=HOSTILE[1])
    return games, whywin.report(games, output=tmp_path_factory.mktemp("page") / "report.html", jobs=1).path


@pytest.fixture
def page(browser, league):
    """Whatever a test does, the page must raise no error, load nothing and run no name."""
    page, faults, requests = browser.new_page(), [], set()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: requests.add(request.url))
    page.goto(league[1].as_uri())
    page.wait_for_function(DRAWN)
    yield page
    page.wait_for_function(DRAWN)
    assert (faults, requests, page.evaluate("window.hacked")) == ([], {league[1].as_uri()}, None)
    page.close()


def numbers(text):
    return [float(number) for number in re.findall(r"[+-]?\d+\.?\d*", text.replace("\N{MINUS SIGN}", "-"))]


def scores_in(label, column):
    """The scores that a heading of the grid stands for: 2, 5+, 90-94 or at most 85."""
    ends = [int(end) for end in re.findall(r"\d+", label)]
    return pl.col(column).is_between(0 if "≤" in label else ends[0], 999 if "+" in label else ends[-1])


@pytest.mark.parametrize("neutral", [False, True])
def test_any_two_teams_get_the_librarys_forecast_and_grid(page, league, neutral):
    home, away = league[0].teams[-2], HOSTILE[0]
    forecast = whywin.rate(league[0]).predict(home, away, neutral=neutral)
    page.select_option("select[name=home]", label=home)
    page.select_option("select[name=away]", label=away)
    page.set_checked("input[name=neutral]", neutral)

    chances = numbers(" ".join(page.locator(".outcomes b").all_inner_texts()))
    assert chances == pytest.approx([100 * p for p in forecast.outcomes[0] if p], abs=0.06)
    expected = numbers(page.inner_text(".matchup .answer").replace(away, ""))
    assert expected == pytest.approx([forecast.home_expected, forecast.away_expected], abs=0.06)
    across, *rows = [row.locator("th, td").all_inner_texts() for row in page.locator(".grid tr").all()]
    shown = {
        (row[0], top): float(cell or 0) for row in rows for top, cell in zip(across[1:], row[1:], strict=True)
    }
    grid = forecast.grid
    for (side, top), cell in shown.items():
        inside = grid.filter(scores_in(side, "home_score"), scores_in(top, "away_score"))
        assert cell == pytest.approx(100 * inside["probability"].sum(), abs=0.06)
    assert sum(shown.values()) == pytest.approx(100, abs=1)


def test_a_teams_record_is_split_as_the_library_splits_it(page, league):
    luck = whywin.luck(league[0])
    picker = page.locator("section", has=page.locator("h2", has_text="won or lost")).locator(".picker").first
    for team in HOSTILE[1:3]:
        picker.locator("select").select_option(label=team)
        page.wait_for_function(DRAWN)
        split = luck.split.row(by_predicate=pl.col("team") == team, named=True)
        parts = [split[part] for part in (luck.unit, "average", "offense", "defense", "schedule", "luck")]
        assert numbers(picker.locator(".answer").inner_text().replace(team, "")) == pytest.approx(
            parts, abs=0.051
        )
        drawn = numbers(" ".join(picker.locator(".mark-text.role-mark text").all_text_contents()))
        assert sorted(drawn) == pytest.approx(sorted(parts), abs=0.051)


def test_names_stay_text_and_tables_sort(page, league):
    assert page.inner_text("h1") == page.title() == HOSTILE[1]
    table = page.locator(".table").first
    table.locator("th", has_text="Defense").click()
    by_defense = whywin.rate(league[0]).ratings.sort("defense", descending=True)["team"].to_list()
    assert table.locator("td.text").all_text_contents() == by_defense
    dot = page.locator(".chart .mark-symbol.role-mark path[aria-label*='onerror']").first
    dot.hover()
    assert HOSTILE[0] in page.inner_text("#vg-tooltip-element")
    assert page.locator("img, main b:text-is('A')").count() == 0


def test_every_chart_is_drawn_and_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    for summary in page.locator("summary").all():
        summary.click()
    page.wait_for_function(
        "[...document.querySelectorAll('.drawing')].every((box) => box.querySelector('svg'))"
    )
    assert page.locator(".drawing").count() >= 5
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
