"""The demo report's data: one simulated competition for each kind of analysis."""

from whywin.data.material import Material
from whywin.demo.basketball import demo_plays
from whywin.demo.league import demo_games
from whywin.demo.rugby import demo_rugby

ABOUT = (
    "Everything here is simulated: a soccer league for the ratings, forecasts and luck, a rugby league for "
    "effort, and a basketball league for team collapse and player value."
)


def demo_material() -> Material:
    games = demo_games()
    return Material(games.name, games=games, efforts=demo_rugby(), plays=demo_plays(), notes=(ABOUT,))
