"""Finding where a path turns sharply."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats, as_points

CORNER_ARM = 0.05
CORNER_ANGLE = 0.9
"""Where a path turns by more radians than this, the robot stops and turns on the spot."""


def bends(at: Callable[[Floats], Floats], along: Floats, arm: float) -> tuple[Floats, Floats]:
    """Return how far a path turns between two arms about each place, and how far it sticks out."""
    behind, here, ahead = (as_points(at(along + way)) for way in (-arm, 0, arm))
    return np.abs(np.angle((ahead - here) * (here - behind).conj())), np.abs(
        behind + ahead - 2 * here
    )


def sharpest(along: Floats, is_sharp: NDArray[np.bool_], sharpness: Floats) -> list[int]:
    """Return the number of the sharpest point in each group of sharp ones."""
    tips: list[int] = []
    for point in np.flatnonzero(is_sharp).tolist():
        if not tips or along[point] - along[tips[-1]] > CORNER_ARM:
            tips.append(point)
        elif sharpness[point] > sharpness[tips[-1]]:
            tips[-1] = point
    return tips
