"""A spreadsheet's row of totals, which must not become a waypoint."""

from __future__ import annotations

import re

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats

_LABEL = re.compile(r"\s*((grand |sub-?)?totals?|sum|summe|gesamt|average|mean)\s*:?\s*", re.I)
_FEWEST_SUMMED = 3
_LEAP = 2.0


def refuse_labelled_totals(cells: list[str], lines: list[int]) -> None:
    """Raise InputError if a cell says that its row sums up others."""
    for cell, line in zip(cells, lines, strict=True):
        if _LABEL.fullmatch(cell):
            raise InputError(
                f"line {line}: '{cell.strip()}' is no waypoint: delete the row, or rename it"
            )


def refuse_sum_at_the_end(points: Floats, line: int) -> None:
    """Raise InputError if the last point is the sum of the others, and a leap away from them."""
    others, last = points[:-1], points[-1]
    if len(others) < _FEWEST_SUMMED or not np.allclose(others.sum(axis=0), last, 1e-3, 0.005):
        return
    # 0, 1, 2, 3 ends in its sum too, and so does a circle that ends at its centre.
    steps = np.hypot(*np.diff(points, axis=0).T)
    is_outside = ((last < others.min(axis=0)) | (last > others.max(axis=0))).any()
    if is_outside and steps[-1] > _LEAP * steps[:-1].max():
        raise InputError(
            f"line {line} is the total of the rows above: delete it, or repeat it if it is a "
            "waypoint"
        )
