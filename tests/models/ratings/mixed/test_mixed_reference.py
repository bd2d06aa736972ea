"""Against mvglmmRank 1.2-4, and the paper's appendix run to convergence."""

import json

import numpy as np
import pytest

import whywin

COLUMNS = {"offense": "offense", "defense": "defense", "mov": "margin", "ratings": "win"}


def tolerances(model, tags):
    """Of G and of the ratings. They reflect where R stops."""
    if "tight" in tags:
        return 1e-5, 1e-5
    if "+win" in model:
        return 0.015, 0.08
    return {"win": (1e-3, 1e-3), "normal": (0.01, 0.02), "margin": (0.01, 0.02)}.get(model, (0.003, 0.04))


@pytest.mark.parametrize("data", ["nfl2012", "nba2013", "f2012", "ncaab2012"])
def test_agrees_with_every_reference(shared, data):
    games = whywin.read_games(shared / "data" / "mvglmmrank" / f"{data}.csv")
    paths = sorted((shared / "reference" / "ratings").glob(f"{data}__*.json"))
    assert paths
    for path in paths:
        _, code, order, *tags = path.stem.split("__")
        reference = json.loads(path.read_text())
        model = whywin.rate(games, code, laplace=order, reml="ML" not in tags)
        k, (for_g, for_ratings) = len(model.effects), tolerances(model.model, tags)
        expected = np.array(reference["G"])[:k, :k]
        deviations = np.sqrt(expected.diagonal())
        assert model.converged
        assert (abs(model.team_covariance - expected) / np.outer(deviations, deviations)).max() < for_g, (
            path.name
        )
        for name, by_team in reference["ratings"].items():
            column = COLUMNS[name.rpartition(".")[2]]
            gaps = model.ratings[column].to_numpy() - [by_team[team] for team in model.ratings["team"]]
            assert abs(gaps).max() / deviations[model.effects.index(column)] < for_ratings, path.name
        if "R" in reference and model.error_covariance is not None:
            errors = np.array(reference["R"])
            assert model.error_covariance == pytest.approx(errors, abs=for_g * errors.max()), path.name
        if "+game" in model.model:
            game_variance = [*reference["parameters"].values()][-1]
            assert model.parameters["estimate"][-1] == pytest.approx(game_variance, rel=for_g), path.name


def test_the_appendix_converged(shared):
    games = whywin.read_games(shared / "data" / "college-football" / "fbs2012_box.csv")
    joint = whywin.rate(games, "NB", stat="ydsplay", laplace="first")
    estimates = dict(joint.parameters.select("name", "estimate").iter_rows())
    means = [estimates[name] for name in ("away_mean", "home_mean", "neutral_mean", "win_home_edge")]
    assert means == pytest.approx([5.450, 5.806, 5.520, 0.218], abs=6e-4)
    upper = joint.team_covariance[np.triu_indices(3)]
    assert upper == pytest.approx([0.419, 0.192, 0.598, 0.432, 0.594, 1.150], abs=6e-4)
    final = joint.predict("Notre Dame", "Alabama", neutral=True, plug_in=True)
    assert [final.home_expected, final.away_expected] == pytest.approx([4.83, 5.66], abs=6e-3)
    assert final.p_home == pytest.approx(0.213, abs=6e-4)
    alone = whywin.rate(games, "B", laplace="first")
    assert alone.predict("Notre Dame", "Alabama", neutral=True, plug_in=True).p_home == pytest.approx(
        0.624, abs=6e-4
    )


@pytest.mark.parametrize("model", ["NB", "PB0", "PB1"])
def test_fumbles_of_2013_converge(shared, model):
    path = shared / "data" / "college-football" / "fbs2006_2013_box.csv"
    fitted = whywin.rate(path, model, stat="fumbles", season=2013)
    assert fitted.converged
    assert fitted.method == "mean"
