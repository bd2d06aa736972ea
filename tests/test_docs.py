"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    """Lines that install or test the project are left to `.ci/run`."""
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir((tmp_path / page).parent)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    commands = [
        found for kind, code in blocks if kind == "sh" for found in re.findall(r"whywin ([^>\n]*)", code)
    ]
    programs = [code for kind, code in blocks if kind == "python"]
    assert commands and programs
    for command in commands:
        run = cli(*shlex.split(command, comments=True))
        assert (run.status, bool(run.out)) == (0, True), run.err
    for program in programs:
        exec(program, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
