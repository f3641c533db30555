"""Telling whether the robot stands, and how hard to push one that should not."""

from __future__ import annotations

from math import inf

from tmpi_control.control.controller import Situation
from tmpi_control.geometry import Command, Pose, distance_between, wrap

_STILL_DISTANCE, _STILL_TURN = 0.001, 0.01
_NOISE_SIGMAS = 4.0
_AT_REST_S = 0.1
_PATIENCE_S = 0.5
_HARDEST_CREEP = Command(0.16, 0.8)


class _Push:
    """Doubles an axis's creep whenever asking for a rate moves nothing."""

    def __init__(self, hardest: float) -> None:
        self.creep = 0.0
        self._hardest = hardest
        self._asked, self._asked_at = 0.0, inf

    def update(self, time: float, rate: float, patience: float) -> None:
        self._asked = max(self._asked, rate)
        if rate:
            self._asked_at = min(self._asked_at, time)
        if time - self._asked_at > patience:
            self.creep = max(self.creep, min(2 * self._asked, self._hardest))
            self.relax()

    def relax(self) -> None:
        self._asked, self._asked_at = 0.0, inf


class Standstill:
    """Watches for how long the pose has not changed."""

    def __init__(self) -> None:
        self._driving, self._turning = map(_Push, _HARDEST_CREEP)
        self._moved_at = -inf
        self.restart()

    @property
    def least_creep(self) -> Command:
        """What it has taken to get past a deadband that the model does not know."""
        return Command(self._driving.creep, self._turning.creep)

    def restart(self) -> None:
        """Count from the next pose on."""
        self._place, self._yaw = Pose(inf, inf, 0.0), 0.0

    def update(self, situation: Situation) -> None:
        """Take the next step."""
        time, pose, model = situation.time, situation.now.pose, situation.model
        blur = _NOISE_SIGMAS * model.noise.position
        if moved := distance_between(self._place, pose) > _STILL_DISTANCE + blur:
            self._place, self._moved_at = pose, time
            self._driving.relax()
        if moved or abs(wrap(pose.yaw - self._yaw)) > _STILL_TURN + _NOISE_SIGMAS * model.noise.yaw:
            self._yaw = pose.yaw
            self._turning.relax()
        # At a creep, it takes a while for movement to rise above the noise.
        patience = model.drive.delay + _PATIENCE_S + blur / situation.limits.drive.creep
        speed, turn_rate = situation.rates
        self._driving.update(time, speed, patience)
        self._turning.update(time, 0.0 if speed else abs(turn_rate), patience)

    def is_at_rest(self, situation: Situation) -> bool:
        """Tell whether the robot stands, and nothing that was commanded is still to come."""
        to_come = situation.now.drivetrain.drive.travel_to_rest(situation.time)
        still_for = situation.time - self._moved_at
        return abs(to_come) < _STILL_DISTANCE and still_for >= _AT_REST_S - 1e-6
