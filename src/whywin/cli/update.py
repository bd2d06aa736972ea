from pathlib import Path

import whywin
from whywin.cli.options import OUTPUT, READING, Output, Reading, Sources, show


def update(
    saved: Path,
    /,
    *source: Sources,
    save: Path | None = None,
    reading: Reading = READING,
    output: Output = OUTPUT,
) -> None:
    """Add new results to a saved dynamic model, without a refit, and show the ratings.

    Parameters
    ----------
    saved
        A model written by `whywin rate --model dynamic --save`.
    save
        Write the updated model here, and leave the saved one as it is. By default it is replaced.
    """
    show(whywin.update(saved, reading.games(source)), output, save=save or saved)
