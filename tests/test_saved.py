import json

import pytest

import whywin
from whywin.demo.league import demo_games


@pytest.fixture
def saved(tmp_path):
    return whywin.rate(demo_games(), "poisson").save(tmp_path / "model.json")


def test_saving_what_was_loaded_changes_nothing(saved, tmp_path):
    assert whywin.load(saved).save(tmp_path / "again.json").read_bytes() == saved.read_bytes()


def test_a_reformatted_file_still_opens(saved, cli):
    before = cli("predict", saved).out
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=4))
    assert cli("predict", saved).out == before != ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"version":1', '"version":99'), "newer whywin"),
        (lambda text: text.replace("MixedModel", "os.system"), "damaged"),
        (lambda text: "[]", "not a saved whywin model"),
    ],
)
def test_a_file_that_cannot_be_opened_says_why(saved, change, cause):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(whywin.InputError, match=cause):
        whywin.load(saved)
