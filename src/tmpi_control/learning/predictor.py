"""Where the robot will be when the next command takes effect."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from math import ceil, inf

from tmpi_control.geometry import Pose, along_arc, wrap
from tmpi_control.learning.experience import Observation, SentCommand
from tmpi_control.task.response import Drivetrain, Response

_LONGEST_STEP_S = 0.5
_LONGEST_ARC_S = 0.1
_DISTURBANCE_TIME_S = 2.0
_NOISY_GAIN = 0.25


class Predictor:
    """Filters the pose with the model, then plays out the commands still on their way."""

    def __init__(self, response: Response, *, tracks_disturbance: bool) -> None:
        self._response = response
        self._tracks_disturbance = tracks_disturbance
        self._drivetrain = Drivetrain(response, -inf)
        self._last_command = -inf
        self._pose = Pose(0.0, 0.0, 0.0)
        self.disturbance = 0.0
        """Recent turn rate that the model does not explain."""

    def ahead(self, observation: Observation) -> tuple[Pose, float, float]:
        """Take a new observation; return the pose, speed and turn rate one dead time later."""
        time = observation.time
        seen = along_arc(observation.pose, -self._response.overhang, 0.0)
        if 0 <= time - self._drivetrain.time <= _LONGEST_STEP_S:
            unseen = takewhile(lambda c: c[0] > self._last_command, reversed(observation.commands))
            self._feed(reversed(list(unseen)))
            self._correct(time, seen)
        else:
            self._restart(observation)
            self._pose = seen
        future = self._drivetrain.copy()
        pose = self._move(future, time + self._response.dead_time)
        return pose, future.speed, future.turn_rate + self.disturbance

    def _feed(self, commands: Iterable[SentCommand]) -> None:
        for command in commands:
            self._drivetrain.command(*command)
            self._last_command = command[0]

    def _restart(self, observation: Observation) -> None:
        commands = observation.commands
        self._drivetrain = Drivetrain(
            self._response, commands[0][0] if commands else observation.time
        )
        self._last_command = -inf
        self._feed(commands)
        self._drivetrain.advance(observation.time)

    def _move(self, drivetrain: Drivetrain, until: float) -> Pose:
        pose, start = self._pose, drivetrain.time
        arcs = ceil((until - start) / _LONGEST_ARC_S - 0.01)
        for arc in range(1, arcs + 1):
            span = (until - start) / arcs
            distance, turn = drivetrain.advance(start + arc * span)
            pose = along_arc(pose, distance, turn + self.disturbance * span)
        return pose

    def _correct(self, time: float, seen: Pose) -> None:
        response, span = self._response, time - self._drivetrain.time
        if span < 1e-3:
            return
        expected = self._move(self._drivetrain, time)
        drivetrain = self._drivetrain
        yaw_gain = _gain(response.turn_spread * drivetrain.turn_rate * span, response.yaw_noise)
        gain = _gain(response.speed_spread * drivetrain.speed * span, response.position_noise)
        surprise = yaw_gain * wrap(seen.yaw - expected.yaw)
        self._pose = Pose(
            expected.x + gain * (seen.x - expected.x),
            expected.y + gain * (seen.y - expected.y),
            wrap(expected.yaw + surprise),
        )
        if self._tracks_disturbance:
            self.disturbance += surprise / _DISTURBANCE_TIME_S


def _gain(motion_noise: float, pose_noise: float) -> float:
    """Return the steady Kalman gain of a random walk, with a floor for errors of the model."""
    if not pose_noise:
        return 1.0
    ratio = (motion_noise / pose_noise) ** 2
    return max(_NOISY_GAIN, float(((ratio**2 + 4 * ratio) ** 0.5 - ratio) / 2))
