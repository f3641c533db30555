"""Poses, commands and lines in the plane. Angles are in radians, and left is positive."""

from __future__ import annotations

from math import atan, atan2, cos, hypot, pi, sin, tau
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Points = NDArray[np.complex128]
"""Each is x + iy."""
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Number = TypeVar("Number", float, Floats)


class Pose(NamedTuple):
    """Where a robot is and which way it faces."""

    x: float
    y: float
    yaw: float


class Command(NamedTuple):
    """A forward speed in m/s and a turn rate in rad/s."""

    speed: float
    turn_rate: float

    def scaled(self, share: float) -> Command:
        """Return the command that drives the same arc at a share of the pace."""
        return Command(share * self.speed, share * self.turn_rate)


STOP = Command(0.0, 0.0)
NOMINAL_WHEELBASE = 1.0
"""In metres, of each steering angle sent or read. A model's turn gain makes up the true one."""


def steering_angle_of(command: Command) -> float:
    """Return the angle that gives a command's curvature. At rest the wheels are straight."""
    return atan(NOMINAL_WHEELBASE * command.turn_rate / command.speed) if command.speed else 0.0


def turn_rate_of(speed: Number, steering_angle: Number) -> Number:
    """Return the turn rate that a steering angle stands for: the inverse of `steering_angle_of`."""
    turn_rate: Number = speed * np.tan(steering_angle) / NOMINAL_WHEELBASE
    return turn_rate


def wrap(angle: Number) -> Number:
    """Return the same direction in [-pi, pi)."""
    wrapped: Number = (angle + pi) % tau % tau - pi  # The first remainder can round up to tau.
    return wrapped


def clamp(value: float, limit: float) -> float:
    """Return `value`, held within plus or minus `limit`."""
    return limit if value > limit else -limit if value < -limit else value


def along_arc(pose: Pose, distance: float, turn: float, sideways: float = 0.0) -> Pose:
    """Return the pose after driving `distance`, and sliding to the left, while turning evenly."""
    x, y, yaw = pose
    half = turn / 2
    chord = sin(half) / half if half else 1.0
    c, s = chord * cos(yaw + half), chord * sin(yaw + half)
    return Pose(x + distance * c - sideways * s, y + distance * s + sideways * c, wrap(yaw + turn))


def running_total(steps: NDArray[np.generic]) -> Floats:
    """Return the sums along the last axis, from zero."""
    totals = np.zeros((*steps.shape[:-1], steps.shape[-1] + 1))
    np.cumsum(steps, axis=-1, out=totals[..., 1:])
    return totals


def as_points(rows: Floats) -> Points:
    """Return rows of x and y as complex numbers."""
    points: Points = rows[..., 0] + 1j * rows[..., 1]
    return points


def as_rows(points: Points) -> Floats:
    """Return complex numbers as rows of x and y."""
    return np.column_stack([points.real, points.imag])


def turned_round(pose: Pose) -> Pose:
    """Return the pose that faces the other way."""
    return Pose(pose.x, pose.y, wrap(pose.yaw + pi))


def chord_ratio(turn: Floats) -> Floats:
    """Return the chord of arcs that turn by `turn`, as a share of their length."""
    return np.sinc(turn / tau)


def nearest_on_pieces(seen: Floats, pieces: Floats) -> tuple[Floats, Floats]:
    """Return the share of each straight piece at which a point is nearest, and how near it is.

    Rows of both are x and y from the piece's start: to the point, and to the piece's end.
    """
    share = np.clip((seen * pieces).sum(axis=1) / np.maximum((pieces**2).sum(axis=1), 1e-18), 0, 1)
    return share, np.hypot(*(seen - share[:, None] * pieces).T)


def distance_between(a: Pose, b: Pose) -> float:
    """Return the straight distance between two poses."""
    return hypot(b.x - a.x, b.y - a.y)


def relative_to(frame: Pose, pose: Pose) -> Pose:
    """Return `pose` as seen from `frame`: x ahead, y to the left."""
    dx, dy = pose.x - frame.x, pose.y - frame.y
    c, s = cos(frame.yaw), sin(frame.yaw)
    return Pose(c * dx + s * dy, c * dy - s * dx, wrap(pose.yaw - frame.yaw))


def placed_in(frame: Pose, seen: Pose) -> Pose:
    """Return the pose that `frame` sees as `seen`: the inverse of `relative_to`."""
    c, s = cos(frame.yaw), sin(frame.yaw)
    return Pose(
        frame.x + c * seen.x - s * seen.y,
        frame.y + s * seen.x + c * seen.y,
        wrap(frame.yaw + seen.yaw),
    )


def points_placed_in(frame: Pose, seen: Points) -> Points:
    """Return the points that `frame` sees as `seen`."""
    points: Points = complex(frame.x, frame.y) + seen * complex(cos(frame.yaw), sin(frame.yaw))
    return points


def points_seen_from(frame: Pose, points: Points) -> Points:
    """Return points as `frame` sees them: the inverse of `points_placed_in`."""
    seen: Points = (points - complex(frame.x, frame.y)) * complex(cos(frame.yaw), -sin(frame.yaw))
    return seen


def poses_placed_in(frames: Floats, seen: Floats) -> Floats:
    """Return `placed_in` for rows of x, y and yaw."""
    points = as_points(frames) + as_points(seen) * np.exp(1j * frames[:, 2])
    return np.column_stack([points.real, points.imag, wrap(frames[:, 2] + seen[:, 2])])


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """Return the yaw of a quaternion of any length, or NaN for the zero quaternion."""
    if not (x or y or z or w):
        return float("nan")
    return atan2(*_forward(x, y, z, w))


def yaws_of(quaternions: Floats) -> Floats:
    """Return `yaw_of` for rows of x, y, z and w."""
    with np.errstate(all="ignore"):
        return np.where(quaternions.any(axis=1), np.arctan2(*_forward(*quaternions.T)), np.nan)


def _forward(x: Number, y: Number, z: Number, w: Number) -> tuple[Number, Number]:
    """Return y and x of where a quaternion turns the x axis."""
    return 2 * (w * z + x * y), w * w + x * x - y * y - z * z


def quaternion_of(yaw: float) -> tuple[float, float]:
    """Return z and w of the quaternion of a yaw; x and y are zero."""
    return sin(yaw / 2), cos(yaw / 2)


class Line:
    """A directed line through a point."""

    __slots__ = ("_cos", "_sin", "heading", "x", "y")

    def __init__(self, x: float, y: float, heading: float) -> None:
        self.x, self.y, self.heading = x, y, heading
        self._cos, self._sin = cos(heading), sin(heading)

    @classmethod
    def seen_from(cls, pose: Pose, delta: float, alpha: float) -> Line:
        """Lay the line from which `pose` has these errors, through its point nearest the pose."""
        heading = wrap(pose.yaw - alpha)
        return cls(pose.x + delta * sin(heading), pose.y - delta * cos(heading), heading)

    def errors(self, pose: Pose) -> tuple[float, float]:
        """Return delta, the offset to the left of the line, and alpha, the heading error."""
        x, y, yaw = pose
        return (y - self.y) * self._cos - (x - self.x) * self._sin, wrap(yaw - self.heading)

    def along(self, pose: Pose) -> float:
        """Return how far along the line a pose is."""
        return (pose.x - self.x) * self._cos + (pose.y - self.y) * self._sin

    def at(self, along: float) -> tuple[float, float]:
        """Return the point that is this far along the line."""
        return self.x + along * self._cos, self.y + along * self._sin
