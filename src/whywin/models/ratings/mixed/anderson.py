"""Anderson mixing: a fixed point from the last few steps of an iteration towards it."""

import numpy as np

from whywin.arrays import Floats

DEPTH = 8
LONGEST = 1.0  # the step that is trusted, in the iteration's own units


class Mixer:
    """Forgets its history and treads more softly whenever a step leaves it further from the fixed point."""

    def __init__(self) -> None:
        self._points: list[Floats] = []
        self._steps: list[Floats] = []
        self._damping = 1.0

    def next(self, point: Floats, step: Floats) -> Floats:
        """Where to go from `point`, from which the plain iteration would take `step`."""
        size = np.linalg.norm(step)
        if self._steps and size > 1.5 * min(map(np.linalg.norm, self._steps)):
            self._points, self._steps, self._damping = [], [], max(0.7 * self._damping, 0.3)
        self._points, self._steps = [*self._points[-DEPTH:], point], [*self._steps[-DEPTH:], step]
        move = self._damping * step
        if len(self._steps) > 1:
            steps, points = step - np.array(self._steps[:-1]), point - np.array(self._points[:-1])
            products = steps @ steps.T
            shares = np.linalg.solve(products + np.diag(1e-10 * products.diagonal() + 1e-300), steps @ step)
            mixed = move - shares @ (points + self._damping * steps)
            move = mixed
        return point + move * min(1.0, LONGEST / max(float(np.linalg.norm(move)), 1e-300))
