import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whywin.data.brackets import leaves, read_bracket
from whywin.errors import InputError

TEAMS = ["Ajax", "Bayern München", "Celtic", "Dinamo, Zagreb", "Everton"]
A, B, C, D, E = TEAMS
SEEDS = "Season,Seed,TeamID\n2020,W01,1\n2020,W02,3\n2021,W01,1\n2021,W02a,2\n2021,W02b,3\n"
SLOTS = "Season,Slot,StrongSeed,WeakSeed\n2020,R1,W01,W02\n2021,R1,W01,W02\n2021,W02,W02a,W02b\n"


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "bracket.csv").write_text(text, encoding)
    return read_bracket(path, TEAMS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n\n{C.upper()} \r\n{D}\n",
        f'Team\n{A}\n{B}\n{C}\n"{D}"\n',
        f"Home;Away\n{A};{B}\n{C};{D}\n",
        f'Team 1,Team 2\n{A},{B}\n{C},"{D}"\n',
        f"seed\tteam\n1\t{A}\n2\t{C}\n3\t{D}\n4\t{B}\n",
        f"region;seed;team\nN;1;{A}\nN;2;{B}\nS;1;{C}\nS;2;{D}\n",
        f"slot;home;away\nfinal;x;y\nx;{A};{B}\ny;{C};{D}\n",
    ],
)
def test_every_way_to_write_a_bracket(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == ((A, B), (C, D))


def test_names_that_look_like_a_header(tmp_path):
    teams = ["Team 1", "Team 2", "Team A", "Team B"]
    for top in ("", "team\n", "Cup draw\n\nTeam\n"):
        (path := tmp_path / "cup.txt").write_text(top + "\n".join(teams))
        assert leaves(read_bracket(path, teams)) == teams


def test_byes(tmp_path):
    assert read(tmp_path, f"{A}\nbye\n{B}\n{C}") == read(tmp_path, f"home,away\n{A},\n{B},{C}") == (A, (B, C))


@given(st.integers(2, 70))
def test_seeding_keeps_the_best_apart(count):
    names = [f"T{seed}" for seed in range(1, count + 1)]
    bracket = read_bracket(pl.DataFrame({"seed": range(1, count + 1), "team": names}).reverse(), names)
    assert sorted(leaves(bracket)) == sorted(names)
    assert "T1" in leaves(bracket[0]) and "T2" in leaves(bracket[1])


def test_kaggle_files_find_each_other(tmp_path):
    (seeds := tmp_path / "MNCAATourneySeeds.csv").write_text(SEEDS)
    with pytest.raises(InputError, match="Slots file"):
        read_bracket(seeds, TEAMS, season="2021")
    (slots := tmp_path / "MNCAATourneySlots.csv").write_text(SLOTS)
    ids = {"1": A, "2": B, "3": C}
    for sources in (seeds, slots, [slots, seeds]):
        assert read_bracket(sources, TEAMS, ids, "2021") == (A, (B, C))
    with pytest.raises(InputError, match="Unknown season"):
        read_bracket(seeds, TEAMS, ids, "1999")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no teams"),
        ("team\n", "no teams"),
        (f"{A}\n", "at least two"),
        (f"{A}\n{B}\n{C}\n", "3 places"),
        (f"{A}\n{A}\n", "twice"),
        (f"{A}\nCeltik\n", "Did you mean 'Celtic'"),
        (f"seed,team\n1,{A}\n,{C}\n", "row 3"),
        ("seed,coach\n1,X\n", "column named team"),
        (f"slot,home,away\nx,y,{A}\ny,x,{B}\n", "one final"),
        (f"slot,home,away\nf,{C},{E}\nx,y,{A}\ny,x,{B}\n", "one final"),
        (f"slot,home,away\nf,x,{C}\nx,x,{A}\ny,y,{B}\n", "one final"),
        (f"slot,home,away\nx,{A},\n", "two sides"),
    ],
)
def test_bad_brackets_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
