"""Telling whether the robot stands, and how hard to push one that should not."""

from __future__ import annotations

from math import inf

from tmpi_control.control.controller import Situation
from tmpi_control.geometry import Command, Pose, distance_between, wrap

_STILL_DISTANCE, _STILL_TURN = 0.001, 0.01
_NOISE_SIGMAS = 4.0
_AT_REST_S = 0.1
_TURN_OVER_S = 0.2
_GOING_NOWHERE_S = 1.5
_PATIENCE_S = 0.5
_PUSH_LASTS_S = 0.6
_HARDEST_CREEP = Command(0.16, 0.8)


class _Push:
    """Doubles an axis's creep whenever asking for a rate moves nothing."""

    def __init__(self, hardest: float) -> None:
        self.creep = 0.0
        self._hardest = hardest
        self._asked_at, self._travel = inf, 0.0

    def update(self, time: float, rate: float, patience: float) -> None:
        if rate:
            self._asked_at = min(self._asked_at, time)
        if time - self._asked_at > patience:
            self.creep = min(max(2 * self.creep, self._hardest / 4), self._hardest)
            self._asked_at, self._travel = inf, 0.0

    def moved(self, travel: float) -> None:
        """Take note of movement. Once well under way, a stall must leave no trace."""
        self._asked_at, self._travel = inf, self._travel + travel
        if self._travel > self._hardest * _PUSH_LASTS_S:
            self.creep = 0.0


class Standstill:
    """Watches for how long the pose has not changed."""

    def __init__(self) -> None:
        self._driving, self._turning = map(_Push, _HARDEST_CREEP)
        self._moved_at = self._left_at = self._turned_at = -inf
        self.restart()

    @property
    def least_creep(self) -> Command:
        """What it has taken to get past a deadband that the model does not know."""
        return Command(self._driving.creep, self._turning.creep)

    def restart(self) -> None:
        """Count from the next pose on."""
        self._place: Pose | None = None

    def update(self, situation: Situation) -> None:
        """Take the next step."""
        time, pose, model = situation.time, situation.now.pose, situation.model
        if self._place is None:
            self._place = self._area = pose
            self._yaw, self._moved_at, self._left_at = pose.yaw, time, time
            self._driving.moved(0.0)
            self._turning.moved(0.0)
        blur = _NOISE_SIGMAS * model.noise.position
        if distance_between(self._area, pose) > situation.limits.precision + blur:
            self._area, self._left_at = pose, time
        if (distance := distance_between(self._place, pose)) > _STILL_DISTANCE + blur:
            self._place, self._moved_at = pose, time
            self._driving.moved(distance)
        if (
            turn := abs(wrap(pose.yaw - self._yaw))
        ) > _STILL_TURN + _NOISE_SIGMAS * model.noise.yaw:
            self._yaw, self._turned_at = pose.yaw, time
            self._turning.moved(turn)
        # At a creep, it takes a while for movement to rise above the noise.
        patience = model.drive.delay + _PATIENCE_S + blur / situation.limits.drive.creep
        speed, turn_rate = situation.rates
        self._driving.update(time, abs(speed), patience)
        if speed:
            self._turning.moved(0.0)
        else:
            self._turning.update(time, abs(turn_rate), patience)

    def is_turning(self, situation: Situation) -> bool:
        """Tell whether the robot turns, or will yet for what was commanded."""
        to_come = situation.now.drivetrain.turn.travel_to_rest(situation.time)
        to_come *= situation.model.turn_scale(0.0)
        return situation.time - self._turned_at < _TURN_OVER_S or abs(to_come) > _STILL_TURN / 5

    def is_at_rest(self, situation: Situation) -> bool:
        """Tell whether the robot stands, and nothing that was commanded is still to come."""
        time = situation.time + 1e-6
        # Noise that the model does not know of looks like movement, but gets nowhere.
        stands = time - self._moved_at >= _AT_REST_S or time - self._left_at >= _GOING_NOWHERE_S
        to_come = situation.now.drivetrain.drive.travel_to_rest(situation.time)
        return stands and abs(to_come) < _STILL_DISTANCE
