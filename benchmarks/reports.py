"""The whole report, which has no peer: first run and warm, at the usual size and at ten times that."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import SHARED, Row, call, command, script

import whywin
from whywin.demo.league import simulate_league


def measure() -> Iterator[Row]:
    yield Row("`import whywin`", script("import whywin", repeats=3))
    yield Row("`whywin --help`", command("--help", repeats=3))
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        yield Row("`report --demo`, first run", command("report", "--demo", "-o", page, first_run=True))
        yield Row("`report --demo`", command("report", "--demo", "-o", page, repeats=2))
        for teams in (36, 360):
            games = simulate_league(teams, scoring="points", rounds=30, unplayed=4, seed=11).games
            games.table.write_csv(path := Path(folder) / "league.csv")
            yield Row(
                f"`report`, {teams} teams, first run", command("report", path, "-o", page, first_run=True)
            )
            yield Row(f"`report`, {teams} teams", command("report", path, "-o", page))
            yield Row(f"Python, {teams} teams", call(lambda path=path: whywin.report(path, output=page), 2))
        if (plays := SHARED / "data/nba-plays/2021-22/pbp_2021_22.csv.gz").exists():
            yield Row("`report`, an NBA season of play-by-play", command("report", plays, "-o", page))
