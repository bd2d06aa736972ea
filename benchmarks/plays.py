"""Reading play-by-play and turning it into states, against pandas just reading the same files."""

import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import SHARED, Row, call, installed, report, script

FOLDER = SHARED / "data" / "nba-plays"
STATES = "import whywin; whywin.read_performances({!r}, window={!r})"


def measure() -> Iterator[Row]:
    from whywin.demo.basketball import demo_plays

    yield Row("Simulate the demo's 246 basketball games", call(demo_plays))
    if not FOLDER.is_dir():
        return
    game = str(FOLDER / "formats" / "playbyplayv3_0022200552.json.gz")
    yield Row("One V3 game to states, whole process", script(STATES.format(game, "3min"), repeats=3))
    season = str(FOLDER / "2021-22" / "pbp_2021_22.csv.gz")
    for window in ("quarter", "3min"):
        cost = script(STATES.format(season, window), repeats=2)
        yield Row(f"2021-22 from its file to states by {window}, whole process", cost, target="under 2 GB")
    with (
        tempfile.TemporaryDirectory() as unpacked,
        tarfile.open(FOLDER / "2015-16" / "pbp_v2.tar.gz") as archive,
    ):
        archive.extractall(unpacked, filter="data")
        yield _many_files(Path(unpacked))


def _many_files(folder: Path) -> Row:
    from whywin import read_plays

    peer = None
    if installed("pandas"):
        import pandas as pd

        peer = call(lambda: [pd.read_csv(path) for path in folder.iterdir()], repeats=2)
    ours = call(lambda: read_plays(folder), repeats=2)
    return Row("1,230 V2 files to plays with lineups", ours, peer, "pandas, only reading:", "at least 0.5x")


if __name__ == "__main__":
    report(measure())
