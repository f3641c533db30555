"""Obstacles in the odometry frame, each kept until its place has been seen to be free."""

from __future__ import annotations

import numpy as np

from tmpi_control.geometry import Floats, Points, Pose, as_points, points_seen_from
from tmpi_control.obstacles.rays import SAME_SURFACE, Rays
from tmpi_control.vehicle.footprint import Footprint

_SAME_HEIGHT = 0.05
"""A laser that is further above or below a point says nothing of it."""
_CELL, _FINE_WITHIN = 0.01, 0.4
"""This near to the robot, one point is kept in each such square. Both sizes double outwards."""
_FREE_AFTER_S = 1.0
"""A place is free once rays have passed through it for this long, without a return between."""
_FLICKER_FACTOR, _LONGEST_DOUBT_S = 5.0, 3.0
"""A point that has vanished and come back must be gone several times as long, up to a limit."""
_FLICKER_MEMORY_S = 5.0
_BEYOND_NOISE = 0.1
_DRIFT_PER_METRE, _DRIFT_PER_RADIAN, MOST_DRIFT = 0.01, 0.05, 0.1
"""The errors of wheel odometry, by which a point that is out of sight may be misplaced."""

_POINT = np.dtype(
    [
        ("place", complex),
        ("height", float),
        ("seen_from", complex),  # Where the robot was, and which way it faced.
        ("seen_facing", float),
        ("missing", float),  # For how many seconds rays have passed through it.
        ("vanished", float),  # Likewise, where neither noise nor an edge can explain it.
        ("flicker", float),  # The longest that it had lately vanished before it came back.
    ],
    align=True,
)


class ObstacleMemory:
    """The returns of all lasers. Yaws do not wrap."""

    def __init__(self) -> None:
        self._points = np.zeros(0, _POINT)

    def add(self, rays: Rays, period: float) -> None:
        """Take a scan, and the time that it stands for."""
        old, view, poses = self._points, rays.view, rays.poses
        nearest, other, is_in_view = rays.beside(old["place"])
        is_in_view &= np.abs(old["height"] - view.height) < _SAME_HEIGHT
        by_nearest, by_other = (
            is_in_view & (np.abs(rays.returns[ray] - old["place"]) < SAME_SURFACE)
            for ray in (nearest, other)
        )
        is_confirmed = by_nearest | by_other
        faded = old["flicker"] * (1 - period / _FLICKER_MEMORY_S)
        old["flicker"][is_confirmed] = np.maximum(faded, old["vanished"])[is_confirmed]
        missing = rays.evidence_of_freedom(old["place"], nearest)
        vanished = np.minimum(
            *(rays.evidence_of_freedom(old["place"], r, _BEYOND_NOISE) for r in (nearest, other))
        )
        for name, evidence in (("missing", missing), ("vanished", vanished)):
            old[name] = (old[name] + period * evidence * is_in_view) * ~is_confirmed

        new = np.zeros(len(poses), _POINT)
        new["place"], new["height"] = rays.returns, view.height
        new["seen_from"], new["seen_facing"] = as_points(poses), poses[:, 2]
        for ray, confirms in ((nearest, by_nearest), (other, by_other)):
            np.maximum.at(new["flicker"], ray[confirms], old["flicker"][confirms])

        # One return beside it is not enough, or the edge of a shadow would erase what it crosses.
        is_replaced = by_nearest & by_other
        doubt = np.minimum(_FREE_AFTER_S + _FLICKER_FACTOR * old["flicker"], _LONGEST_DOUBT_S)
        is_kept = ~is_replaced & (old["missing"] < doubt)
        self._points = np.concatenate([new[view.hits], old[is_kept]])

    def prune(self, pose: Pose, footprint: Footprint, reach: float) -> None:
        """Forget what is out of reach, and what the robot stands on. Thin out the rest."""
        places = self._points["place"]
        clearances = footprint.clearance(points_seen_from(pose, places))
        [kept] = np.nonzero((clearances > -SAME_SURFACE) & (clearances < reach))
        octaves = np.ceil(np.log2(np.maximum(clearances[kept] / _FINE_WITHIN, 1)))
        cells = np.round(places[kept] / (_CELL * 2**octaves))
        layers = np.round(self._points["height"][kept] / _SAME_HEIGHT)
        # The sort is stable, so the newest of each cell comes first.
        keys = np.array([cells.real, cells.imag, octaves, layers])
        order = np.lexsort(keys)
        is_first = np.diff(keys[:, order], prepend=np.inf).any(axis=0)
        self._points = self._points[kept[np.sort(order[is_first])]]

    def seen_from(self, pose: Pose) -> tuple[Points, Floats]:
        """Return the points in the robot's frame, and how far each may be misplaced."""
        points = self._points
        seen = points_seen_from(pose, points["place"])
        driven = np.abs(points["seen_from"] - complex(pose.x, pose.y))
        turned = np.abs(points["seen_facing"] - pose.yaw)
        drift = _DRIFT_PER_METRE * driven + _DRIFT_PER_RADIAN * turned * np.abs(seen)
        return seen, np.minimum(drift, MOST_DRIFT)
