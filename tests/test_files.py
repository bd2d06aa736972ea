from pathlib import Path

import pytest

from whywin import InputError
from whywin.files import write_whole


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_other(tmp_path, monkeypatch):
    target = write_whole(tmp_path / "page.html", "old")

    def interrupted(draft, content):
        draft.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_whole(target, "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page.html": "old"}


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    real = write_whole(tmp_path / "real", "old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_whole(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize(("name", "cause"), [("", "not a file"), ("absent/page.html", "No such file")])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_whole(tmp_path / name, "text")
