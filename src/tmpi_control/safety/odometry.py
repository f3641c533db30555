"""Telling sound odometry from gaps, jumps and nonsense."""

from __future__ import annotations

from math import hypot, isfinite
from typing import Any, NamedTuple

from tmpi_control.geometry import Number, Pose, distance_between, wrap
from tmpi_control.safety.noise import NOISE_SIGMAS, NoiseGauge
from tmpi_control.settings import Settings
from tmpi_control.vehicle.parts import Noise

_POSITION_SLACK = 0.05
_YAW_SLACK = 0.2


def is_jump(distance: Number, turn: Number, span: Number, speed: float, turn_rate: float) -> Any:
    """Tell whether a change of pose is well beyond a robot with this top speed and turn rate."""
    too_far = distance > (2 * speed + 0.2) * span + _POSITION_SLACK
    return too_far | (abs(turn) > (2 * turn_rate + 0.5) * span + _YAW_SLACK)


def _is_origin(pose: Pose) -> bool:
    return hypot(pose.x, pose.y) < 2 * _POSITION_SLACK and abs(pose.yaw) < _YAW_SLACK


class Reading(NamedTuple):
    """A usable pose, at a time that only runs forward."""

    time: float
    pose: Pose
    fault: str = ""
    """Why the pose does not follow on from the last one, if it does not."""
    jumped_from: Pose | None = None
    """The last pose, if the odometry frame may have moved under the robot."""
    lost: bool = False
    """Whether the pose changed so much in a gap that either the robot or the frame moved."""


class Odometry:
    """Times poses by the robot's own stamps, so that jitter and a skewed clock do not matter."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._last: Reading | None = None
        self._stamp = self._arrival = 0.0
        self.top_speed = settings.speed
        self.period = 0.0
        """The running mean of the time between readings."""
        self._gauge = NoiseGauge()

    @property
    def noise(self) -> Noise:
        """That of the latest poses."""
        return self._gauge.noise

    def read(self, stamp: float, arrival: float, pose: Pose) -> Reading | None:
        """Return the reading for a message, or None if it has a NaN or repeats a stamp."""
        stamp = stamp or arrival
        if not isfinite(sum(pose)) or (self._last and stamp == self._stamp):
            return None
        if self._last is None:
            reading = Reading(stamp, pose)
        else:
            reading = self._after(self._last, stamp - self._stamp, arrival - self._arrival, pose)
        self._last, self._stamp, self._arrival = reading, stamp, arrival
        self._gauge.see(reading.time, pose)
        return reading

    def _after(self, last: Reading, span: float, silence: float, pose: Pose) -> Reading:
        settings = self._settings
        distance = distance_between(last.pose, pose) - NOISE_SIGMAS * self.noise.position
        turn = max(abs(wrap(pose.yaw - last.pose.yaw)) - NOISE_SIGMAS * self.noise.yaw, 0.0)
        if span < 0:
            # The robot's driver, a simulator or a bag has started again, perhaps in a new frame.
            time = last.time + max(silence, self.period, 1e-3)
            return Reading(time, pose, "the odometry's time jumped back", jumped_from=last.pose)
        time = last.time + span
        if (gap := max(span, silence)) > settings.timeout:
            until_stopped = settings.timeout + settings.max_delay
            lost = distance > 1.2 * self.top_speed * until_stopped + _POSITION_SLACK
            lost |= turn > 1.2 * settings.max_turn_rate * until_stopped + _YAW_SLACK
            lost |= _is_origin(pose) and not _is_origin(last.pose)  # A reset, however small.
            return Reading(time, pose, f"the odometry had a gap of {gap:.1f} s", lost=lost)
        self.period += (span - self.period) * (0.1 if self.period else 1)
        if is_jump(distance, turn, span, self.top_speed, settings.max_turn_rate):
            return Reading(time, pose, "the odometry jumped", jumped_from=last.pose)
        return Reading(time, pose)
