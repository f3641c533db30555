"""A path through waypoints, as it was given."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import dist, isnan

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tmpi_control.errors import InputError
from tmpi_control.geometry import (
    Floats,
    Pose,
    as_points,
    as_rows,
    nearest_on_pieces,
    points_placed_in,
    running_total,
)
from tmpi_control.paths.speed_limits import limits_between, lowest_of_groups

MOST_POINTS = 1_000_000
_FURTHEST = 1e8
SPACING = 0.01
SAME_POINT = 1e-6
_OPPOSED = 0.5
"""The cosine below which a heading is across the way, and below minus which it is against it."""
_MOST_SIDEWAYS = 0.05


@dataclass(frozen=True, eq=False)
class Path:
    """Straight pieces between waypoints, addressed by the distance along them."""

    points: Floats
    backwards: NDArray[np.bool_]
    """Whether each piece is driven in reverse."""
    final_yaw: float | None = None
    frame: str = ""
    """Empty for the odometry's."""
    speeds: Floats | None = None
    """The speed limit from each point on, in m/s; NaN where it has none."""

    @classmethod
    def through(cls, poses: ArrayLike, frame: str = "", speeds: Floats | None = None) -> Path:
        """Return the path through rows of x, y and perhaps a yaw, which is NaN where not given."""
        poses = np.asarray(poses, dtype=float)
        check_points(poses)
        yaws = poses[:, 2] if poses.shape[1] > 2 else np.full(len(poses), np.nan)
        steps = np.diff(poses[:, :2], axis=0)
        is_step = np.hypot(*steps.T) > SAME_POINT
        backwards = _backwards(steps[is_step], yaws[:-1][is_step], yaws[1:][is_step])
        final_yaw = None if isnan(yaws[-1]) else float(yaws[-1])
        kept = np.flatnonzero(np.r_[True, is_step])
        speeds = lowest_of_groups(speeds, kept)
        return cls(poses[kept, :2], backwards, final_yaw, frame.lstrip("/"), speeds)

    @cached_property
    def along(self) -> Floats:
        """The distance along the path of each point."""
        return running_total(np.hypot(*np.diff(self.points, axis=0).T))

    @cached_property
    def _coordinates(self) -> Floats:
        return np.ascontiguousarray(self.points.T)

    @property
    def length(self) -> float:
        """In metres; that of a single pose is zero."""
        return float(self.along[-1])

    @property
    def gap(self) -> float:
        """From the end to the start."""
        return dist(self.points[0], self.points[-1])

    def at(self, along: Floats | list[float]) -> Floats:
        """Return x and y, on a last axis, at these distances along the path."""
        return np.stack([np.interp(along, self.along, c) for c in self._coordinates], axis=-1)

    def speed_limits(self, along: Floats) -> Floats:
        """Return the highest speed at these distances, which is infinite where none is given."""
        if self.speeds is None:
            return np.full(len(along), np.inf)
        return limits_between(along, self.along, self.speeds)

    def reversed_way(self, along: Floats) -> Floats:
        """Return how much of the way up to these distances is driven in reverse."""
        ways = running_total(np.diff(self.along) * self.backwards)
        way: Floats = np.interp(along, self.along, ways)
        return way

    def with_only(self, kept: NDArray[np.bool_]) -> Path:
        """Return the path through some of its points, its last among them."""
        numbers = np.flatnonzero(kept)
        steps = np.hypot(*np.diff(self.points[numbers], axis=0).T)
        numbers = numbers[np.r_[steps > SAME_POINT, True]]
        along = self.along[numbers]
        backwards = np.diff(self.reversed_way(along)) > np.diff(along) / 2
        speeds = lowest_of_groups(self.speeds, np.r_[0, numbers[:-1] + 1])
        return replace(self, points=self.points[numbers], backwards=backwards, speeds=speeds)

    def placed_in(self, origin: Pose) -> Path:
        """Return the path in the odometry frame, in which its own frame has this origin."""
        points = points_placed_in(origin, as_points(self.points))
        final_yaw = None if self.final_yaw is None else self.final_yaw + origin.yaw
        return Path(as_rows(points), self.backwards, final_yaw, speeds=self.speeds)

    def project(self, x: float, y: float) -> tuple[Floats, Floats]:
        """Return the distances along and from the path, of each point and the nearest between."""
        seen = np.array([x, y]) - self.points
        share, between = nearest_on_pieces(seen[:-1], np.diff(self.points, axis=0))
        along, distances = np.empty((2, 2 * len(seen) - 1))
        along[::2], along[1::2] = self.along, self.along[:-1] + share * np.diff(self.along)
        distances[::2], distances[1::2] = np.hypot(*seen.T), between
        return along, distances


def check_points(poses: Floats) -> None:
    """Raise InputError unless rows that begin with x and y can make a path."""
    if not 0 < len(poses) <= MOST_POINTS:
        raise InputError(
            f"the path has {len(poses):,} points; the limit is {MOST_POINTS:,}"
            if len(poses)
            else "the path has no points"
        )
    if not (np.abs(poses[:, :2]) < _FURTHEST).all():
        raise InputError("the path has a point that is not a finite distance in metres")


def _backwards(steps: Floats, leaving: Floats, arriving: Floats) -> NDArray[np.bool_]:
    """Tell which pieces have headings against them at both ends."""
    directions, lengths = np.arctan2(steps[:, 1], steps[:, 0]), np.hypot(*steps.T)
    facing = np.maximum(np.cos(leaving - directions), np.cos(arriving - directions))
    sideways = lengths[np.abs(np.cos(leaving - directions)) < _OPPOSED].sum()
    # One heading for a whole winding path is a filler, and says nothing of the way.
    is_filler = sideways > _MOST_SIDEWAYS * lengths.sum() and not np.ptp(leaving)
    backwards: NDArray[np.bool_] = (facing < -_OPPOSED) & (not is_filler)
    return backwards


def spaced_out(points: Floats, spacing: float) -> list[int]:
    """Return the numbers of the first point, and of each that is this far from the last taken."""
    places = as_points(points).tolist()
    taken, last = [0], places[0]
    for number, place in enumerate(places):
        if abs(place - last) >= spacing:
            taken.append(number)
            last = place
    return taken
