"""Latitudes and longitudes, which must never be read as metres."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.paths.reading.columns import POINTER

_UNSUPPORTED = "latitudes and longitudes, which are not supported: convert them to metres"
_LATITUDE, _LONGITUDE = (
    re.compile(rf"(?<![a-z])(gps|gnss)?({names})(deg|dd)?(?![a-z])", re.I)
    for names in ("lat|latitude", "lon|lng|long|longitude")
)
_METRES = re.compile(r"(_m|\(m\)|\[m\])$", re.I)
_MISSION_TITLE = "QGC WPL"
_MAP_FORMATS = re.compile(r'<kml|"LineString"|"FeatureCollection"|"QGroundControl"')
_WIDEST_ROUTE, _LONGEST_STEP = 0.05, 0.009
"""In degrees: 5.5 km and 1 km. As metres, the route would be too short to drive."""
_OPEN_SEA = 1.0
"""No land lies within this many degrees of zero, where a short move in metres is likeliest."""


def refuse_mission(head: list[str]) -> None:
    """Raise InputError for a mission of QGroundControl or Mission Planner."""
    if any(line.startswith(_MISSION_TITLE) for line in head):
        raise InputError(f"it is a mission ({_MISSION_TITLE}) of {_UNSUPPORTED}")


@contextmanager
def blaming_degrees(head: list[str]) -> Iterator[None]:
    """If no x and y are found in a file whose first lines speak of degrees, give that cause."""
    try:
        yield
    except InputError:
        text = "\n".join(head)
        if _names_both(text) or _MAP_FORMATS.search(text):
            raise InputError(
                f"it has {_UNSUPPORTED}; or, in a table with both, {POINTER}"
            ) from None
        raise


def says_metres(names: Iterable[str]) -> bool:
    """Tell whether the names of columns give their unit as metres, which settles any doubt."""
    return all(_METRES.search(name) for name in names)


def refuse_named_degrees(x_name: str, y_name: str) -> None:
    """Raise InputError if the columns that were chosen for x and y are named as degrees."""
    if _names_both(f"{x_name} {y_name}") and not says_metres([x_name, y_name]):
        raise InputError(f"'{x_name:.60}' and '{y_name:.60}' are {_UNSUPPORTED}")


def refuse_apparent_degrees(points: Floats) -> None:
    """Raise InputError if rows of x and y make a route on Earth as degrees, and none as metres."""
    fixes = points[points.any(axis=1)]  # A receiver without a fix writes zeros.
    steps = np.hypot(*np.diff(fixes, axis=0).T)
    if not steps.any():
        return
    smaller, larger = np.sort(np.abs(fixes).max(axis=0))
    extent = np.ptp(fixes, axis=0).max()
    is_on_land = smaller <= 90 and _OPEN_SEA < larger <= 360
    if is_on_land and extent < _WIDEST_ROUTE and np.median(steps[steps > 0]) < _LONGEST_STEP:
        raise InputError(
            f"its points lie within {extent:.2g} of ({fixes[0, 0]:g}, {fixes[0, 1]:g}), so they "
            f"look like {_UNSUPPORTED}; or, if they are metres, name their columns x_m and y_m"
        )


def _names_both(text: str) -> bool:
    return bool(_LATITUDE.search(text) and _LONGITUDE.search(text))
