"""A robot's turn rate as its IMU felt it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tmpi_control.bags import wire
from tmpi_control.bags.collectors import ImuReadings
from tmpi_control.bags.frames import RobotFrames
from tmpi_control.bags.namespaces import leaf, levels_above, of_robot
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.transforms import is_base
from tmpi_control.geometry import Floats

_GRAVITY = 9.81
_GRAVITY_TOLERANCE = 0.25


class Gyro(NamedTuple):
    """An IMU's readings."""

    topic: str
    rates: Floats
    """Rows of time and turn rate about the robot's up axis."""


def imu_candidates(robot: RobotTopics) -> list[ImuReadings]:
    """Return the robot's IMUs, the likeliest first: its own before a camera's."""
    topics = sorted(
        of_robot(robot.bag.topics, robot.home, [wire.IMU]),
        key=lambda t: (levels_above(t, robot.home), leaf(t) not in ("imu", "data"), len(t.name), t),
    )
    return [ImuReadings(topic) for topic in topics]


def gyro_of(imu: ImuReadings, frames: RobotFrames) -> Gyro | None:
    """Return the turn rates, or None if the IMU reports none."""
    rows, tree = imu.rows(), frames.tree
    known = np.isfinite(rows[:, 2:5]).all(axis=1)
    if known.sum() < 2 or not rows[known, 2:5].any():
        return None
    bases = [f for f in tree.ancestry(imu.frame) if is_base(f) or (f and f == frames.base)]
    up = tree.lookup(bases[-1], imu.frame).matrix[2, :3] if bases else _against_gravity(rows[:, 5:])
    rates = np.array([frames.recording.times_of(rows[known, 0]), rows[known, 2:5] @ up])
    return Gyro(imu.topic.name, rates.T)


def _against_gravity(accelerations: Floats) -> Floats:
    """Return the direction in which the IMU is pushed, or its z axis if it feels no gravity."""
    known = accelerations[np.isfinite(accelerations).all(axis=1)]
    usual: Floats = np.median(known, axis=0) if len(known) else np.zeros(3)
    size = float(np.hypot.reduce(usual))
    # Some drivers give multiples of g.
    if any(abs(size / unit - 1) < _GRAVITY_TOLERANCE for unit in (_GRAVITY, 1.0)):
        return usual / size
    return np.array([0.0, 0.0, 1.0])
