"""From any mix of sources to the page on disk."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whywin.data.material import Material, read_material
from whywin.errors import ConvergenceError, InputError, MissingDataError, check_count
from whywin.files import FilePath, write_whole
from whywin.parallel import check_jobs
from whywin.progress import track
from whywin.views.blocks import Points, Section, Text
from whywin.views.html import page
from whywin.views.report.findings import Finding, Inquiry
from whywin.views.text import wrapped
from whywin.wording import as_title

FOREIGN_OPTION = r"--(?!alias|column|date-order|effort|model|points|season|stat)\w"
OTHER_OPTIONS = "Some options named here belong to single analyses, such as whywin luck or whywin simulate."


@dataclass(frozen=True, repr=False)
class Report:
    """The page's `path`, its opening `answers`, and the data that each analysis `left_out` lacks."""

    path: Path
    answers: dict[str, str]
    left_out: dict[str, str]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"{question}: {answer}" for question, answer in self.answers.items()]
        return "\n\n".join([*map(wrapped, lines), f"Wrote {self.path}. Open it in a web browser."])


def report(
    *sources: Any,
    output: FilePath = "report.html",
    demo: bool = False,
    title: str | None = None,
    points: Any = None,
    effort: str | None = None,
    season: str | int | None = None,
    columns: Any = None,
    aliases: Any = None,
    date_order: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **model_options: Any,
) -> Report:
    """Writes one offline page from results, play-by-play, performances and passing data, in any mix.

    `demo` uses simulated data instead. `points` goes to `luck` and `simulate`, `effort` to `effort`, and
    `model_options` to `rate`.
    """
    _check_output(Path(output).expanduser())
    check_count("seed", seed, 0)
    check_jobs(jobs)
    if demo:
        from whywin.demo.material import demo_material

        material = demo_material()
    else:
        material = read_material(
            *sources, season=season, columns=columns, aliases=aliases, date_order=date_order
        )
    findings, left_out = _answer(
        Inquiry(material, model_options, points, effort, seed, {"jobs": jobs, "scheduler": scheduler})
    )
    answers = {question: found.headline for question, found in findings.items() if found.headline}
    notes = tuple(dict.fromkeys([*material.notes, *(n for found in findings.values() for n in found.notes)]))
    notes += (OTHER_OPTIONS,) * any(re.search(FOREIGN_OPTION, note) for note in notes)
    sections = [
        Section("In short", "", [Points(list(answers.items()))]),
        *(section for found in findings.values() for section in found.sections),
        Section("What more data would add", "", [Points(list(left_out.items()))] * bool(left_out)),
        Section("Notes on the data", "", [*map(Text, notes)]),
    ]
    title = title or as_title(material.name)
    written = page(title, [part for part in sections if part.blocks], _scope(material))
    return Report(write_whole(output, written), answers, left_out, notes)


def _check_output(path: Path) -> None:
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} exists and is no web page, so it is kept. Give a name that ends in .html.")
    if not path.parent.is_dir():
        raise InputError(
            f"Can't write {path}: there is no folder {path.parent}. Create it, or choose another."
        )


def _answer(inquiry: Inquiry) -> tuple[dict[str, Finding], dict[str, str]]:
    """The findings, and what the other questions lack. Those that lack the same thing share a line."""
    questions, findings, lacking = inquiry.questions(), {}, defaultdict(list)
    for question in track(questions, "Analyzing", len(questions)):
        try:
            findings[question] = questions[question]()
        except (MissingDataError, ConvergenceError) as reason:
            lacking[str(reason)].append(question)
    if not findings:
        nearest = list(lacking)[-1 if inquiry.material.passing else 0]
        raise InputError(f"Nothing in {inquiry.material.name} can be analyzed yet. {nearest}")
    return findings, {"; ".join(asked).capitalize(): reason for reason, asked in lacking.items()}


def _scope(material: Material) -> str:
    if (games := material.games) is None:
        return ""
    dates = games.played["date"]
    span = f", from {dates.min()!s} to {dates.max()!s}" if games.dated else ""
    ahead = f", and {games.fixtures.height:,} still to play" if games.fixtures.height else ""
    return f"{games.played.height:,} games among {len(games.teams):,} teams{span}{ahead}."
