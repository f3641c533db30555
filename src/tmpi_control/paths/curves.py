"""What a route asks of a car: where it must reverse, and where it is too tight."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from math import ceil, sin
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, as_points, as_rows
from tmpi_control.paths.corners import CORNER_ARM, bends
from tmpi_control.paths.route import Route

_CUSP = 2.6
_ARM_IN_RADII = 0.5
"""A kink that is flagged over this arm would put a car 3% of its radius off the path."""
_SAMPLES_PER_ARM, _MOST_SAMPLES = 4, 1_000_000
_TOLERATED = 1.02


class TightCurve(NamedTuple):
    """A place on a route, and the radius there."""

    x: float
    y: float
    along: float
    radius: float


def reversing_at_cusps(route: Route) -> Route:
    """Return the route with a change of direction at each cusp, unless its headings say which."""
    lap, corners = route.lap, np.array(route.corners)
    if lap.backwards.any() or not len(corners):
        return route
    cusps = corners[bends(route.at, corners, CORNER_ARM)[0] > _CUSP]
    middles = (lap.along[1:] + lap.along[:-1]) / 2
    reversing = copy(route)
    reversing.lap = replace(lap, backwards=np.searchsorted(cusps, middles) % 2 == 1)
    return reversing if len(cusps) else route


def first_too_tight(route: Route, radius: float) -> TightCurve | None:
    """Return the tightest place of the first curve or corner that is below a turning radius."""
    lap, arm = route.lap, _ARM_IN_RADII * radius
    if not (radius and lap.length):
        return None
    count = min(ceil(_SAMPLES_PER_ARM * lap.length / arm), _MOST_SAMPLES)
    along = np.union1d(np.linspace(0, lap.length, count + 1), route.corners)
    turns = _turns(route, along, arm)
    is_tight = turns > _TOLERATED * _ARM_IN_RADII
    if not is_tight.any():
        return None
    first = int(is_tight.argmax())
    end = first + int(np.append(is_tight[first:], False).argmin())
    worst = first + int(turns[first:end].argmax())
    x, y = lap.at([along[worst]])[0].tolist()
    return TightCurve(x, y, float(along[worst]), arm / 2 / sin(turns[worst] / 2))


def _turns(route: Route, along: Floats, arm: float) -> Floats:
    """Return how far the car's heading turns between two arms about each place."""
    lap = route.lap
    # Driven forwards throughout, the same steering would trace a path without cusps.
    steps = np.diff(as_points(lap.points)) * np.where(lap.backwards, -1, 1)
    unfolded = np.append(0, np.cumsum(steps))

    def at(places: Floats) -> Floats:
        laps, within = np.divmod(places, lap.length) if route.laps > 1 else (0, places)
        points = laps * unfolded[-1] + np.interp(within, lap.along, unfolded)
        return as_rows(points)

    turns = bends(at, along, arm)[0]
    is_inside = (along > CORNER_ARM) & (along < lap.length - CORNER_ARM)
    within: Floats = turns * (is_inside | (route.laps > 1))
    return within
