"""The options that choose and shape a rating model."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from cyclopts import Parameter


@Parameter(name="*", group="Model")
@dataclass(frozen=True)
class ModelOptions:
    model: str = "auto"
    """auto, dynamic, normal, margin, poisson, poisson+game, win, or one joined with +win."""
    stat: tuple[str, ...] = ()
    """Model home_X and away_X in place of the score. Repeat it to join several."""
    laplace: Literal["first", "mean", "full"] = "mean"
    """The order of the Laplace approximation."""

    def keywords(self) -> dict[str, Any]:
        """Those of `rate` that the user set."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value != field.default}


MODEL = ModelOptions()
