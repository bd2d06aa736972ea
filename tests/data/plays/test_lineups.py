"""Short V3 games. At home are players 1 to 8, named A to H unless a test says otherwise; 11 to 15 visit."""

import polars as pl

from whywin import read_plays
from whywin.data.plays.plays import HOME

NAMES = dict(enumerate("ABCDEFGH", 1)) | dict(enumerate("VWXYZ", 11))


def game(*periods, names=NAMES):
    """Each period lists (player, type, text); a bare player misses a shot. So does each visitor, first."""
    rows = []
    for period, plays in enumerate(periods, 1):
        for turn, play in enumerate([*range(11, 16), *plays]):
            player, kind, text = (play, "Missed Shot", "MISS") if isinstance(play, int) else play
            kind, _, detail = kind.partition(": ")
            rows.append(
                {
                    "gameId": "0022300001",
                    "actionNumber": len(rows),
                    "period": period,
                    "clock": f"PT11M{59 - turn}.00S",
                    "actionType": kind,
                    "subType": detail,
                    "description": text,
                    "location": "v" if player > 10 else "h",
                    "teamTricode": "VIS" if player > 10 else "HOM",
                    "personId": player,
                    "playerName": names[player],
                    "scoreHome": "",
                    "scoreAway": "",
                }
            )
    return read_plays(pl.DataFrame(rows))


def sub(leaving, name):
    return leaving, "Substitution", f"SUB: {name} FOR ?"


def five(plays, row):
    return set(plays.events.select(HOME).row(row))


def noted(plays, words):
    return any(words in note for note in plays.notes)


def test_a_starter_may_show_only_by_leaving_and_a_substitute_is_no_starter():
    plays = game([1, 2, 3, 4, sub(5, "F"), 6])
    assert (five(plays, 0), five(plays, -1)) == ({1, 2, 3, 4, 5}, {1, 2, 3, 4, 6})
    seconds = dict(plays.players.select("player", "seconds").iter_rows())
    assert (seconds["E"], seconds["F"], seconds["A"]) == (10, 1, 11)


def test_a_starter_may_show_only_at_a_jump_ball():
    plays = game([1, 2, 3, 4, (11, "Jump Ball", "Jump Ball V vs. F: Tip to W")], [1, 2, 3, 4, 6])
    assert five(plays, 0) == {1, 2, 3, 4, 6}


def test_a_technical_or_an_ejection_doesnt_put_a_player_on_court():
    plays = game([(7, "Foul: Technical", "G T.FOUL"), (8, "Ejection", "H Ejection"), 1, 2, 3, 4, 5])
    assert five(plays, 0) == {1, 2, 3, 4, 5}


def test_a_silent_starter_is_carried_over_if_only_one_fits():
    plays = game([1, 2, 3, 4, 5], [1, 2, 3, 4])
    assert five(plays, -1) == {1, 2, 3, 4, 5}
    assert noted(plays, "taken to have stayed on from the one before: 1.")


def test_a_silent_starter_is_not_guessed_if_two_fit():
    plays = game([1, 2, 3, 4, 5], [1, 2, 3, 6])
    assert five(plays, -1) == {1, 2, 3, 6, None}
    assert noted(plays, "can't be inferred, left empty: 1.")


def test_contradictions_are_counted():
    plays = game([1, 2, 3, 4, 5, 6, sub(1, "B")])
    assert five(plays, -1) == {1, 2, 3, 4, 5}
    assert noted(plays, "more than five starters")
    assert noted(plays, "contradict the lineup, left out: 1.")
    assert noted(plays, "someone who is not in the lineup")


def test_a_substitute_without_an_id_keeps_his_name():
    plays = game([1, 2, 3, 4, sub(5, "Nobody Jr."), 1])
    assert plays.players.filter(pl.col("player_id") < 0).select("player", "seconds").rows() == [
        ("Nobody Jr.", 1)
    ]


TWINS = NAMES | {5: "Twin", 6: "Twin"}


def test_namesakes_are_told_apart_by_the_texts_own_labels():
    labels = [
        (5, "Rebound", "Al Twin REBOUND (Off:0 Def:1)"),
        (6, "Rebound", "Bo Twin REBOUND (Off:1 Def:0)"),
    ]
    plays = game([1, 2, 3, *labels, (1, "Made Shot", "A Layup (2 PTS) (Bo Twin 1 AST)")], names=TWINS)
    assert plays.events["assister"][-1] == 6
    assert {"Twin (5)", "Twin (6)"} < set(plays.players["player"])


def test_namesakes_are_told_apart_by_who_is_on_court():
    assist = (1, "Made Shot", "A Layup (2 PTS) (Twin 1 AST)")
    plays = game([1, 2, 3, 5, assist, sub(4, "Twin"), 6, assist], names=TWINS)
    assert plays.events.select("assister", "entering").tail(4).rows() == [
        (5, None),
        (None, 6),
        (None, None),
        (None, None),
    ]
    assert noted(plays, "settled by who was playing: 2.")
    assert noted(plays, "can't be settled, left empty: 1.")
