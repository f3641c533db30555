"""Taking out of a path what nobody meant: jitter, a grid's stairs, and a point out of order."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats, Points, as_points, as_rows, wrap
from tmpi_control.paths.corners import CORNER_ANGLE, bends, sharpest
from tmpi_control.paths.path import Path
from tmpi_control.paths.smoothing import smoothed_within

_MOST_UNTANGLINGS = 20
_LONGEST_MISORDER = 0.3
_TURNING_BACK = 2.6
_CUSP_ARM = 0.1
_LEAST_WIGGLE = 2e-4
_WIDEST_WIGGLE = 2.5
"""In tolerances, between a kink and the one that undoes it."""
_NEIGHBOURHOOD = 0.3
_HOOK_ANGLE, _UNHOOKING_WAY = 0.35, 0.5
_SMOOTHING_LENGTH = 0.15


def cleaned(path: Path, tolerance: float) -> Path:
    """Return the path smoothed where it wiggles, by as much as it does, up to the tolerance.

    A clean path is returned as it is, with its corners and tight curves.
    """
    if len(path.points) < 4 or not tolerance:
        return path
    path = _in_order(_untangled(path, 2 * tolerance))
    if len(hooks := _hooks(path, path.along, tolerance)):
        path = path.with_only(np.arange(len(path.points)) >= hooks[-1])
    points, to_go = as_points(path.points), path.length - path.along
    radii = np.minimum(_roughness(points, path.along, tolerance), tolerance)
    if len(_hooks(path, to_go, tolerance)):
        radii[to_go < _UNHOOKING_WAY] = tolerance
    for join in _joins(path, tolerance):
        first, last = np.searchsorted(path.along, (join - _NEIGHBOURHOOD, join + _NEIGHBOURHOOD))
        radii[first:last] = tolerance
    if not radii.any():
        return path
    turns, sticking_out = bends(path.at, path.along, _CUSP_ARM)
    cusps = sharpest(path.along, turns > _TURNING_BACK, sticking_out)
    radii[[0, -1, *cusps]] = 0.0
    stiffness = np.full(len(points), _SMOOTHING_LENGTH**4)
    stiffness[cusps] = 0.0
    points = smoothed_within(points, radii, stiffness)
    return replace(path, points=as_rows(points))


def _turns(points: Points) -> Floats:
    steps = np.diff(points)
    turns: Floats = np.angle(steps[1:] * steps[:-1].conj())
    return turns


def _untangled(path: Path, longest: float) -> Path:
    """Drop the jitter that a recording has wherever the robot stood."""
    for _ in range(_MOST_UNTANGLINGS):
        short = np.diff(path.along) < longest
        reverses = (
            (np.abs(_turns(as_points(path.points))) > np.pi / 2 + 0.01) & short[1:] & short[:-1]
        )
        # One reversal alone is a real one.
        jitters = reverses & (np.convolve(np.pad(reverses, 1), np.ones(5))[3:-3] > 1)
        if not jitters.any():
            break
        path = path.with_only(np.r_[True, ~jitters, True])
    return path


def _in_order(path: Path) -> Path:
    """Drop a point that is a short step back between two longer ones, unless in reverse."""
    if len(path.points) < 4:
        return path
    steps, turns_back = np.diff(path.along), np.abs(_turns(as_points(path.points))) > _TURNING_BACK
    is_short = steps[1:-1] < np.minimum(np.minimum(steps[:-2], steps[2:]), _LONGEST_MISORDER)
    is_meant = path.backwards[1:-1] != path.backwards[:-2]
    misplaced = turns_back[:-1] & turns_back[1:] & is_short & ~is_meant
    return path.with_only(np.r_[True, True, ~misplaced, True]) if misplaced.any() else path


def _dense_kinks(path: Path, tolerance: float) -> NDArray[np.intp]:
    """Return the points at which the path turns sharply between two short steps."""
    is_short = np.diff(path.along) < 2 * tolerance
    is_dense = is_short[1:] & is_short[:-1] & (path.backwards[1:] == path.backwards[:-1])
    return 1 + np.flatnonzero(is_dense & (np.abs(_turns(as_points(path.points))) > _HOOK_ANGLE))


def _hooks(path: Path, from_the_end: Floats, tolerance: float) -> NDArray[np.intp]:
    """Return the kinks close to an end, such as a planner's step between a pose and its grid."""
    kinks = _dense_kinks(path, tolerance)
    return kinks[(from_the_end[kinks] < 2 * tolerance) & (path.length >= _UNHOOKING_WAY)]


def _joins(path: Path, tolerance: float) -> Floats:
    """Return how far along the path two plans meet, with their hooks to and from a waypoint.

    There a few kinks stand apart from all others, unlike those of noise, and undo each other.
    """
    kinks, turns = _dense_kinks(path, tolerance), np.pad(_turns(as_points(path.points)), 1)
    groups = np.split(kinks, 1 + np.flatnonzero(np.diff(path.along[kinks]) > _NEIGHBOURHOOD))
    joins = np.array(
        [
            path.along[group].mean()
            for group in groups
            if np.abs(turns[group]).sum() - abs(wrap(turns[group].sum())) > _HOOK_ANGLE
            and np.ptp(path.along[group]) < _NEIGHBOURHOOD
        ]
    )
    # A corner is kept, since its kinks may as well be left of a pause to turn on the spot.
    no_corners: Floats = joins[bends(path.at, joins, _NEIGHBOURHOOD)[0] < CORNER_ANGLE]
    return no_corners


def _roughness(points: Points, along: Floats, tolerance: float) -> Floats:
    """Return the size of the wiggles about each point: of kinks that the next kink undoes."""
    sizes = np.zeros(len(points))
    if len(points) < 4:
        return sizes
    spans = (along[2:] - along[:-2]) / 2
    curvatures = _turns(points) / spans
    padded = np.pad(curvatures, 1)
    # What a curve's neighbours share with it is no kink.
    kinks = (curvatures - np.median([padded[:-2], curvatures, padded[2:]], axis=0)) * spans
    numbers = np.flatnonzero(np.abs(kinks) * spans > _LEAST_WIGGLE)
    kinks, places = kinks[numbers], along[numbers + 1]
    turns = np.minimum(np.minimum(np.abs(kinks[:-1]), np.abs(kinks[1:])), np.pi / 2)
    gaps = np.diff(places)
    heights = gaps * np.sin(turns)
    wiggles = (kinks[:-1] * kinks[1:] < 0) & (gaps < _WIDEST_WIGGLE * tolerance)
    wiggles &= (heights > _LEAST_WIGGLE) & (heights < 1.1 * tolerance)
    places, heights = (places[:-1] + gaps / 2)[wiggles], heights[wiggles]
    reaches = _NEIGHBOURHOOD + gaps[wiggles] / 2
    firsts, lasts = (np.searchsorted(along, places + side * reaches) for side in (-1, 1))
    for wiggle in np.argsort(heights).tolist():
        sizes[firsts[wiggle] : lasts[wiggle]] = heights[wiggle]
    return sizes
