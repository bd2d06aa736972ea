"""How a column reads to a person, in the terminal and on a page."""

import math
import re
import unicodedata

import polars as pl

SHARE = re.compile(r"p_(?!value).*|(.*_)?(share|probability|accuracy|ceiling)|share_.*")
DECIMALS = {
    "log_loss": 4,
    "brier": 4,
    "rps": 4,
    "estimate": 4,
    "se": 4,
    "rhat": 3,
    "p_value": 3,
    "unadjusted_p_value": 3,
    "sign_test_p": 4,
    "luck": 1,
    "from_offense": 1,
    "from_defense": 1,
    "from_schedule": 1,
    "distance": 3,
}
HEADINGS = {"p_home": "Home win", "p_draw": "Draw", "p_away": "Away win", "rps": "RPS", "se": "SE"}


def heading(name: str) -> str:
    """A column's name in words. A name that is not in snake case is somebody's text, and stays."""
    if name in HEADINGS or not re.fullmatch("[a-z][a-z0-9_]*", name):
        return HEADINGS.get(name, name)
    return re.sub(r"^P (?!value)", "Chance: ", re.sub(" se$", " SE", name.replace("_", " ").capitalize()))


def cells(column: pl.Series) -> list[str]:
    """Chances and shares as percentages, other numbers with the decimals that their size calls for."""
    if column.dtype.is_float():
        column = column.fill_nan(None)
        write = percent if SHARE.fullmatch(column.name) else f"{{:z,.{_decimals(column)}f}}".format
        return ["" if value is None else write(value) for value in column]
    return [_text(value) for value in column.to_list()]


def percent(share: float) -> str:
    """Never rounds a possibility to 0% or a doubt to 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:z.1%}"


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(_text, value))
    return printable(str(value))


def _decimals(column: pl.Series) -> int:
    if column.name in DECIMALS:
        return DECIMALS[column.name]
    values = column.filter(column.is_finite()).abs()
    if (values == values.round()).all():
        return 0
    typical = values.filter(values > 0).quantile(0.75) or 1.0
    return min(max(1 - math.floor(math.log10(typical / 2)), 1 if typical < 200 else 0), 5)
