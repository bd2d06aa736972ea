import json

import pytest

from whywin.demo.rugby import demo_rugby

QUICK = ("--placebos", 39, "--draws", 500, "--jobs", 1)


def test_json_has_the_documented_fields(cli):
    found = cli("effort", "--demo", "--model", "III", "--paper-variance", "--format", "json", *QUICK).json
    names = ["effort", "home", "previous", "attendance", "weekend", "nu", "sigma_y", "sigma_ability"]
    assert [row["name"] for row in found["parameters"]] == names
    assert [*found["parameters"][0]] == ["name", "mean", "sd", "low", "high", "rhat", "ess"]
    assert {"low", "high", "p_value"} <= {*found["placebo"]}
    assert found["beyond_placebo"] is False
    sizes = [len(found[name]) for name in ("abilities", "outliers", "variance_shares", "paper_variance")]
    assert sizes == [264, 132, 4, 4]


def test_the_previous_season_comes_from_the_same_file_or_another(cli, tmp_path):
    games = demo_rugby()
    for name, season in {"both": None, "old": 2021, "new": 2022}.items():
        games.in_season(season).table.write_csv(tmp_path / f"{name}.csv")
    both, old, new = (tmp_path / f"{name}.csv" for name in ("both", "old", "new"))
    ways = [(both, "--season", 2022), (new, old), (new, "--previous", old), (new, "--previous", both)]
    tables = {cli("effort", *way, "--format", "csv", *QUICK).out for way in ways}
    assert len(tables) == 1
    assert "\nprevious," in tables.pop()


def test_the_table_ends_with_the_verdict_and_files_are_written(cli, tmp_path):
    files = (
        "--save-draws",
        tmp_path / "draws.json",
        "--chart",
        tmp_path / "luck.svg",
        "--chart-kind",
        "luck",
    )
    run = cli("effort", "--demo", "--prior", "home=2,0.001", *files, *QUICK)
    assert "no evidence of motivation" in " ".join(run.out.split())
    assert "Real home margin" in (tmp_path / "luck.svg").read_text()
    draws = json.loads((tmp_path / "draws.json").read_text())["posterior"]
    assert draws["home"][0][0] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--draws 20", "did not converge"),
        ("--draws 0", "--draws is 0"),
        ("--draws 100000 --chains 64", "would not fit"),
        ("--chains 1", "--chains is 1"),
        ("--placebos 10", "--placebos is 10"),
        ("--seed -1", "--seed is -1"),
        ("--model V", "I, II, III, IV"),
        ("--season 1999", "Unknown season"),
        ("--effort tries", "the result itself"),
        ("--timing before", "not known before kickoff"),
        ("--prior effort", "equals sign"),
        ("--prior efort=0,1", "Did you mean 'effort'"),
        ("--prior effort=0,0", "MEAN,SD"),
        ("--prior nu=nan,1", "SHAPE,RATE"),
        ("--prior start=a", "Give SD"),
        ("--prior weekend=0,1", "no weekend"),
    ],
)
def test_bad_options_are_refused_with_the_cause(cli, options, words):
    run = cli("effort", "--demo", *options.split())
    assert (run.status, run.out) == (2, "")
    assert words in run.err
