"""Where the robot is in the path's frame, with no step in that to kick the steering."""

from __future__ import annotations

from math import exp, hypot, inf

import numpy as np

from tmpi_control.geometry import Pose, distance_between, placed_in, relative_to, wrap
from tmpi_control.vehicle.drift import Drift, DriftFilter
from tmpi_control.vehicle.limits import Grip

_RELOCALISED = 0.3, 0.35
"""A correction of more metres or radians than this puts the robot somewhere else."""
_DRIFT_UNSEEN = 0.05
"""More is allowed for each metre that the robot was driven by hand."""
_UNCORRECTED = 0.6, 0.6
"""A transform that holds over this way or turn is taken to be confirmed."""
_CORRECTION_S, _REPLAN_S = 0.1, 0.6
_LEAST_TURN_RAMP, _TURN_RAMP_PER_SPEED = 1.0, 4.0
"""Wheels that are spun up harder than the speed needs may skid, which odometry does not show."""
_FIRST_LATERAL_ACCELERATION, _MORE_PER_RADIAN = 0.1, 0.2
_TURNING_TO_KNOW = 5.0


class _Fade:
    """A difference of poses that dies away, critically damped."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.value, self._pull = np.zeros((2, 3))

    def add(self, before: Pose, after: Pose) -> None:
        step = after.x - before.x, after.y - before.y, wrap(after.yaw - before.yaw)
        self.value, self._pull = self.value + step, self._pull + step

    def advance(self, seconds: float) -> None:
        if self._pull.any():
            share = seconds / self._seconds
            decay = exp(-share) if np.abs(self.value).max() > 1e-6 else 0.0
            self.value, self._pull = decay * (self.value + share * self._pull), decay * self._pull


class Placement:
    """Steers by odometry, calibrated by the localiser, and eases in what steps are left."""

    def __init__(self) -> None:
        self.origin: Pose | None = None
        """That of the odometry in the path's frame; None if the two are one frame."""
        self.reckoned = self.pose = Pose(0.0, 0.0, 0.0)
        """The pose by calibrated odometry alone; and the best estimate in the path's frame."""
        self.relocalised_by = 0.0
        self._filter = DriftFilter()
        self._corrected_by: Pose | None = None
        self._odometry, self._turning_seen = self.pose, 0.0
        self.restart()

    def forget_origin(self) -> None:
        """Take the next origin as it comes, however far it is from the last."""
        self._corrected_by = None

    def restart(self) -> None:
        """Take the next pose as it comes."""
        self._time = -inf
        self._corrections, self._replans = _Fade(_CORRECTION_S), _Fade(_REPLAN_S)
        self._way = self._turn = 0.0

    @property
    def drift(self) -> Drift:
        """What is known of the odometry's errors, where the path is not in its frame."""
        return self._filter.drift if self.origin else Drift()

    def grip(self, speed: float) -> Grip:
        """Return what keeps the drift between corrections small: at first, slow curves too."""
        if not self.origin:
            return Grip()
        lateral = round(_FIRST_LATERAL_ACCELERATION + _MORE_PER_RADIAN * self._turning_seen, 2)
        return Grip(
            max(_TURN_RAMP_PER_SPEED * speed, _LEAST_TURN_RAMP),
            lateral if self._turning_seen < _TURNING_TO_KNOW else inf,
        )

    @property
    def eased(self) -> Pose:
        """The pose to steer by."""
        x, y, yaw = (self._corrections.value + self._replans.value).tolist()
        return Pose(self.pose.x - x, self.pose.y - y, self.pose.yaw - yaw)

    @property
    def uneased(self) -> float:
        """How far the pose to steer by has yet to move."""
        return distance_between(self.eased, self.pose)

    def pretend(self, pose: Pose) -> None:
        """Steer as if the robot were here, and let that fade."""
        self._replans.add(pose, self.eased)

    def update(self, time: float, odometry: Pose) -> None:
        """Take the next pose."""
        seconds, step = time - self._time, relative_to(self._odometry, odometry)
        self._time, self._odometry, self.relocalised_by = time, odometry, 0.0
        if seconds < inf:
            self._corrections.advance(seconds)
            self._replans.advance(seconds)
        if self.origin is None:
            self.reckoned = self.pose = odometry
            return
        localised = placed_in(self.origin, odometry)
        if seconds == inf:
            if self._corrected_by:
                expected = placed_in(self._corrected_by, odometry)
                self._check(expected, localised, _DRIFT_UNSEEN * hypot(step.x, step.y))
            self._filter.place(localised)
            self.reckoned, self._corrected_by = odometry, self.origin
        else:
            self.reckoned = placed_in(self.reckoned, self._filter.advance(step, seconds))
            self._way += abs(step.x)
            self._turn += abs(step.yaw)
            is_confirmed = self._way > _UNCORRECTED[0] or self._turn > _UNCORRECTED[1]
            if is_confirmed or self.origin != self._corrected_by:
                self._correct(localised)
        self.pose = self._filter.pose

    def _correct(self, localised: Pose) -> None:
        expected, self._corrected_by = self._filter.pose, self.origin
        self._turning_seen = min(self._turning_seen + self._turn, _TURNING_TO_KNOW)
        self._way = self._turn = 0.0
        self._check(expected, localised)
        if self.relocalised_by:
            self._filter.place(localised)
        else:
            self._filter.correct(localised)
            self._corrections.add(expected, self._filter.pose)

    def _check(self, expected: Pose, localised: Pose, slack: float = 0.0) -> None:
        distance, turn = distance_between(expected, localised), wrap(localised.yaw - expected.yaw)
        if distance > _RELOCALISED[0] + slack or abs(turn) > _RELOCALISED[1] + slack:
            self.relocalised_by = max(distance, 1e-9)
