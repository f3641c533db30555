"""Obstacles in the odometry frame, each kept until its place has been seen to be free."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats, Mask, Points, Pose, as_points, points_seen_from
from tmpi_control.obstacles.rays import SAME_SURFACE, Rays
from tmpi_control.vehicle.footprint import Footprint

_SAME_HEIGHT = 0.05
"""A laser that is further above or below a point says nothing of it."""
_CELL, _FINE_WITHIN = 0.01, 0.4
"""This near to the robot, one point is kept in each such square. Both sizes double outwards."""
_FREE_AFTER_S = 1.0
"""A place is free once rays have passed through it for this long, without a return between."""
_FLICKER_FACTOR, _LONGEST_DOUBT_S = 5.0, 5.0
"""A point that has vanished and come back must be gone several times as long, up to a limit."""
_FLICKER_MEMORY_S = 5.0
_OUT_OF_SIGHT_S = 2.0
_BEYOND_NOISE = 0.1
_DRIFT_PER_METRE, _DRIFT_PER_RADIAN, MOST_DRIFT = 0.01, 0.05, 0.1
"""The errors of wheel odometry, by which a point that is out of sight may be misplaced."""

_POINT = np.dtype(
    [
        ("place", complex),
        ("height", float),
        ("timing", int),
        ("seen_from", complex),  # Where the robot was, and which way it faced.
        ("seen_facing", float),
        ("doubt", float),  # For how many seconds rays must pass through it, to forget it.
        ("missing", float),  # For how many they have.
        ("vanished", float),  # Likewise, where neither noise nor an edge can explain it.
        ("hidden", float),  # For how many no ray has reached it.
    ],
    align=True,
)


class Obstacles(NamedTuple):
    """Points in the robot's frame."""

    points: Points
    drift: Floats
    """How far each may be misplaced."""
    is_hidden: Mask
    """Whether it has been out of every laser's sight for a while."""


class ObstacleMemory:
    """The returns of all lasers. Yaws do not wrap."""

    def __init__(self) -> None:
        self._points = np.zeros(0, _POINT)

    def add(self, rays: Rays, period: float) -> None:
        """Take a scan, and the time that it stands for."""
        old, view, places = self._points, rays.view, self._points["place"]
        nearest, other, is_in_view = rays.beside(places)
        is_in_view &= np.abs(old["height"] - view.height) < _SAME_HEIGHT
        is_in_view &= old["timing"] & rays.timing != 0
        by_nearest, by_other = (
            is_in_view & (np.abs(rays.returns[ray] - places) < SAME_SURFACE)
            for ray in (nearest, other)
        )
        is_confirmed = by_nearest | by_other
        faded = old["doubt"] * (1 - period / _FLICKER_MEMORY_S)
        renewed = np.minimum(_FREE_AFTER_S + _FLICKER_FACTOR * old["vanished"], _LONGEST_DOUBT_S)
        old["doubt"][is_confirmed] = np.maximum(faded, renewed)[is_confirmed]

        missing = rays.evidence_of_freedom(places, nearest) * is_in_view
        beyond = (rays.evidence_of_freedom(places, ray, _BEYOND_NOISE) for ray in (nearest, other))
        vanished = np.minimum(*beyond) * is_in_view
        for name, share in (("missing", missing), ("vanished", vanished), ("hidden", missing == 0)):
            old[name] = (old[name] + period * share) * ~is_confirmed

        new = _points_of(rays)
        for ray, confirms in ((nearest, by_nearest), (other, by_other)):
            np.maximum.at(new["doubt"], ray[confirms], old["doubt"][confirms])
        # One return beside it is not enough, or the edge of a shadow would erase what it crosses.
        is_replaced = by_nearest & by_other
        is_own = by_nearest & ~view.hits[nearest]
        is_kept = ~(is_replaced | is_own) & (old["missing"] < old["doubt"])
        self._points = np.concatenate([new[view.hits], old[is_kept]])

    def forget(self, height: float) -> None:
        """Drop all points of one height."""
        self._points = self._points[self._points["height"] != height]

    def prune(self, pose: Pose, footprint: Footprint, reach: float) -> None:
        """Forget what is out of reach, and what the robot stands on. Thin out the rest."""
        places = self._points["place"]
        clearances = footprint.clearance(points_seen_from(pose, places))
        [kept] = np.nonzero((clearances > -SAME_SURFACE) & (clearances < reach))
        octaves = np.ceil(np.log2(np.maximum(clearances[kept] / _FINE_WITHIN, 1)))
        cells = np.round(places[kept] / (_CELL * 2**octaves))
        layers = np.round(self._points["height"][kept] / _SAME_HEIGHT)
        # The sort is stable, so the newest of each cell comes first.
        keys = np.array([cells.real, cells.imag, octaves, layers, self._points["timing"][kept]])
        order = np.lexsort(keys)
        is_first = np.diff(keys[:, order], prepend=np.inf).any(axis=0)
        self._points = self._points[kept[np.sort(order[is_first])]]

    def seen_from(self, pose: Pose) -> Obstacles:
        """Return the points as the robot sees them from this pose."""
        points = self._points
        seen = points_seen_from(pose, points["place"])
        driven = np.abs(points["seen_from"] - complex(pose.x, pose.y))
        turned = np.abs(points["seen_facing"] - pose.yaw)
        drift = _DRIFT_PER_METRE * driven + _DRIFT_PER_RADIAN * turned * np.abs(seen)
        return Obstacles(seen, np.minimum(drift, MOST_DRIFT), points["hidden"] > _OUT_OF_SIGHT_S)


def _points_of(rays: Rays) -> NDArray[np.void]:
    """Return a point for each ray, as one that was seen for the first time."""
    points = np.zeros(len(rays.returns), _POINT)
    points["place"], points["height"] = rays.returns, rays.view.height
    points["seen_from"], points["seen_facing"] = as_points(rays.poses), rays.poses[:, 2]
    points["timing"], points["doubt"] = rays.timing, _FREE_AFTER_S
    return points
