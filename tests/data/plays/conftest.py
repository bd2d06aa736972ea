"""Simulated games, written out in each provider's layout."""

import polars as pl
import pytest

from whywin.data.plays.plays import AWAY, HOME
from whywin.demo.basketball import simulate_basketball

SURNAMES = ["Alder", "Birch", "Cédar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]


def surname(player):
    return player and SURNAMES[(player - 1) % 10]


def full_name(player):
    return player and f"{'HWXY'[(player - 1) // 10]}. {surname(player)}"


def rows_of(plays):
    """Each event with the running score and the words of NBA Stats."""
    side, points, kind = pl.col("at_home"), pl.col("points"), pl.col("kind")
    events = plays.events.join(
        plays.games.select("game", "date"), on="game", maintain_order="left"
    ).with_columns(
        game="00223" + pl.col("game").str.zfill(5),
        number=pl.int_range(1, pl.len() + 1).over("game"),
        home_score=(points * side).fill_null(0).cum_sum().over("game"),
        away_score=(points * ~side).fill_null(0).cum_sum().over("game"),
        off=(kind == "offensive_rebound").cum_sum().over("game", "player"),
        dee=(kind == "defensive_rebound").cum_sum().over("game", "player"),
    )
    for row in events.iter_rows(named=True):
        row["minutes"], row["seconds"] = divmod(int(row["clock"]), 60)
        row["iso"] = f"PT{row['minutes']:02}M{row['seconds']:02}.00S"
        row["text"] = words(row).replace("é", "e")
        row["kind"] = "rebound" if "rebound" in row["kind"] else row["kind"]
        yield row


def words(row):
    who, kind = surname(row["player"]), row["kind"]
    if kind in ("shot", "free_throw"):
        what = (
            f"Free Throw {row['attempt']} of 2"
            if row["attempt"]
            else f"9' {'3PT ' * (row['points'] == 3)}Shot"
        )
        assist = f" ({surname(row['assister'])} 1 AST)" if row["assister"] else ""
        return f"{who} {what} (9 PTS){assist}" if row["points"] else f"MISS {who} {what}"
    if "rebound" in kind:
        return f"{who} REBOUND (Off:{row['off']} Def:{row['dee']})"
    return f"SUB: {surname(row['entering'])} FOR {who}" if kind == "substitution" else f"{who} {kind}"


def as_logs(row):
    people = {"player": "player", "assist": "assister", "steal": "stealer", "block": "blocker"}
    people |= {"entered": "entering"} | {slot: slot for slot in HOME + AWAY}
    yield {
        "game_id": int(row["game"]),
        "date": row["date"],
        "play_id": row["number"],
        "remaining_time": f"0:{row['minutes']:02}:{row['seconds']:02}",
        "event_type": row["kind"].replace("_", " ").replace("period", "end of period"),
        "type": "rebound offensive" if row["offensive"] else "unknown",
        "num": row["attempt"],
        "outof": row["attempts"],
        **{column: row[column] for column in ("period", "team", "points", "home_score", "away_score")},
        **{column: full_name(row[role]) for column, role in people.items()},
    }


def as_v2(row):
    codes = {"shot": 1 if row["points"] else 2, "free_throw": 3, "rebound": 4, "turnover": 5, "foul": 6}
    people = [row["player"], row["assister"] or row["stealer"] or row["entering"], None]
    yield {
        "GAME_ID": row["game"],
        "EVENTNUM": row["number"],
        "EVENTMSGTYPE": (codes | {"substitution": 8, "period": 13})[row["kind"]],
        "EVENTMSGACTIONTYPE": 1,
        "PERIOD": row["period"],
        "PCTIMESTRING": f"{row['minutes']}:{row['seconds']:02}",
        "HOMEDESCRIPTION": row["text"] if row["at_home"] else None,
        "VISITORDESCRIPTION": None if row["at_home"] else row["text"],
        "SCORE": f"{row['away_score']} - {row['home_score']}" if row["points"] else None,
        "PERSON1TYPE": {True: 4, False: 5, None: 0}[row["at_home"]],
        "PLAYER1_TEAM_ABBREVIATION": row["team"],
        **{f"PLAYER{who}_ID": player or 0 for who, player in enumerate(people, 1)},
        **{f"PLAYER{who}_NAME": full_name(player) for who, player in enumerate(people, 1)},
    }


def action(row, player):
    return {
        "gameId": row["game"],
        "clock": row["iso"],
        "period": row["period"],
        "teamTricode": row["team"] or "",
        "personId": player or 0,
        "playerName": surname(player) or "",
        "playerNameI": full_name(player) or "",
        "scoreHome": str(row["home_score"]),
        "scoreAway": str(row["away_score"]),
    }


def as_v3(row):
    shot = "Made Shot" if row["points"] else "Missed Shot"
    play = action(row, row["player"]) | {
        "actionNumber": row["number"],
        "actionId": 2 * row["number"],
        "actionType": shot if row["kind"] == "shot" else row["kind"].replace("_", " ").title(),
        "subType": "",
        "location": {True: "h", False: "v", None: ""}[row["at_home"]],
        "description": row["text"],
    }
    yield play
    if thief := row["stealer"]:
        yield (
            play
            | action(row | {"team": row["rival"]}, thief)
            | {
                "actionId": 2 * row["number"] + 1,
                "actionType": "",
                "location": "v" if row["at_home"] else "h",
                "description": f"{surname(thief)} STEAL (1 STL)",
            }
        )


def as_live(row):
    details = {"rebound": "offensive" if row["offensive"] else "defensive", "substitution": "out"}
    play = action(row, row["player"]) | {
        "orderNumber": 2 * row["number"],
        "timeActual": f"{row['date']}T23:30:00.0Z",
        "actionType": f"{max(row['points'], 2)}pt" if row["kind"] == "shot" else row["kind"].replace("_", ""),
        "subType": details.get(row["kind"], f"{row['attempt']} of 2"),
        "shotResult": "Made" if row["points"] else "Missed",
        "assistPersonId": row["assister"],
        "stealPersonId": row["stealer"],
    }
    yield play
    if row["entering"]:
        yield play | action(row, row["entering"]) | {"orderNumber": 2 * row["number"] + 1, "subType": "in"}


@pytest.fixture(scope="session")
def truth():
    return simulate_basketball(2, games=2, seed=1).plays


@pytest.fixture(scope="session")
def written(truth):
    """The true games as a table in each layout."""
    rows = list(rows_of(truth))
    for row, kind in zip(rows, truth.events["kind"], strict=True):
        row["offensive"] = kind == "offensive_rebound"
        row["rival"] = next(team for team in truth.teams if team != row["team"])
    writers = {"logs": as_logs, "v2": as_v2, "v3": as_v3, "live": as_live}
    return {
        layout: pl.DataFrame([record for row in rows for record in write(row)], infer_schema_length=None)
        for layout, write in writers.items()
    }


@pytest.fixture(scope="session")
def story():
    """What any layout must agree on: the events, with players by name and lineups in no order."""

    def tell(plays, name=None):
        name = name or dict(plays.names.iter_rows()).get
        people = ["player", "assister", "stealer", "entering"]
        return [
            (
                *(row[column] for column in ("period", "elapsed", "at_home", "kind", "points", "attempt")),
                *(name(row[role]) for role in people),
                *({name(row[slot]) for slot in five} for five in (HOME, AWAY)),
            )
            for row in plays.events.iter_rows(named=True)
        ]

    return tell


@pytest.fixture(scope="session")
def true_story(truth, story):
    return story(truth, full_name)
