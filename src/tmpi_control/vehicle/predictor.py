"""Where the robot is, and where it will be when the next command takes effect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from math import ceil, inf, sqrt
from operator import add, sub
from typing import NamedTuple

from tmpi_control.geometry import Pose, along_arc, placed_in, relative_to, turned_round
from tmpi_control.vehicle.drives import SentCommand
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel

_NO_TIME_S = 1e-3
_LONGEST_STEP_S = 0.5
_LONGEST_ARC_S = 0.1
_LONGEST_SMOOTHING_S = 0.5
"""However noisy the pose, the model is trusted over it for no longer than this."""


class State(NamedTuple):
    """The robot at one moment."""

    pose: Pose
    drivetrain: Drivetrain
    disturbance: tuple[float, float, float]
    """Recent speed, turn rate and sideways speed that the model does not explain."""

    def after(self, seconds: float) -> State:
        """Return the state once the commands sent so far have acted for this long."""
        if seconds < _NO_TIME_S:
            return self
        drivetrain = self.drivetrain.copy()
        pose = _moved(self.pose, drivetrain, self.disturbance, drivetrain.time + seconds)
        return State(pose, drivetrain, self.disturbance)

    def mirrored(self) -> State:
        """Return the state of a robot that has its back for its front."""
        faster, turning, sliding = self.disturbance
        return State(
            turned_round(self.pose), self.drivetrain.mirrored(), (-faster, turning, -sliding)
        )

    def at_axle(self) -> State:
        """Return the state of the point that the robot turns about."""
        drivetrain = self.drivetrain.copy()
        pose = along_arc(self.pose, -drivetrain.model.overhang, 0.0)
        drivetrain.model = drivetrain.model.at_axle
        return State(pose, drivetrain, self.disturbance)


class Predictor:
    """Filters the pose with the model: an alpha-beta filter in the robot's own frame."""

    def __init__(self, model: VehicleModel, disturbance_time: float = inf) -> None:
        """Take up an unexplained rate within `disturbance_time`; by default, never."""
        self.model = model
        """May be replaced between updates."""
        self._disturbance_time = disturbance_time
        self._state = State(Pose(0.0, 0.0, 0.0), Drivetrain(model, -inf), (0.0, 0.0, 0.0))
        self._last_command = -inf
        self._poses_seen = 0

    def update(self, time: float, seen: Pose, commands: Sequence[SentCommand]) -> State:
        """Take the next pose, and the latest commands that were sent before it."""
        pose, drivetrain, disturbance = self._state
        span = time - drivetrain.time
        if not 0 <= span <= _LONGEST_STEP_S:
            self._poses_seen = 1
            self._state = State(seen, self._replayed(commands, time), (0.0, 0.0, 0.0))
            return self._state
        if drivetrain.model is self.model:
            unseen = takewhile(lambda sent: sent[0] > self._last_command, reversed(commands))
            self._feed(drivetrain, reversed(list(unseen)))
        else:
            # The robot moves as it did, whichever model explains more of that.
            before, drivetrain = drivetrain.velocity, self._replayed(commands, drivetrain.time)
            faster, turning, sliding = map(add, disturbance, map(sub, before, drivetrain.velocity))
            disturbance = faster, turning, sliding
        expected = _moved(pose, drivetrain, disturbance, time)
        self._state = self._corrected(State(expected, drivetrain, disturbance), seen, span)
        return self._state

    def _feed(self, drivetrain: Drivetrain, commands: Iterable[SentCommand]) -> None:
        for command in commands:
            drivetrain.command(*command)
            self._last_command = command[0]

    def _replayed(self, commands: Sequence[SentCommand], until: float) -> Drivetrain:
        drivetrain = Drivetrain(self.model, min(commands[0][0], until) if commands else until)
        self._last_command = -inf
        self._feed(drivetrain, commands)
        drivetrain.advance(max(drivetrain.time, until - 1.0))
        _moved(self._state.pose, drivetrain, (0.0, 0.0, 0.0), until)
        return drivetrain

    @property
    def _takes_poses_as_they_are(self) -> bool:
        noise = self.model.noise
        return self._disturbance_time == inf and not (noise.position or noise.yaw)

    def _corrected(self, expected: State, seen: Pose, span: float) -> State:
        if span < _NO_TIME_S:
            return expected
        if self._takes_poses_as_they_are:
            return State(seen, expected.drivetrain, expected.disturbance)
        noise, (speed, turn_rate, _) = self.model.noise, expected.drivetrain.velocity
        gain = _gain(noise.speed_spread * speed * span, noise.position, span)
        yaw_gain = _gain(noise.turn_spread * turn_rate * span, noise.yaw, span)
        ahead, left, turn = relative_to(expected.pose, seen)

        # A car that crabs is so far from any model that chasing the rest would make it swing.
        disturbance_time = self._disturbance_time + 2 * self.model.crab

        def rate_of(surprise: float, gain: float) -> float:
            # At most the critically damped gain, so that noise is not taken for a disturbance.
            return surprise * min(gain / disturbance_time, (1 - sqrt(1 - gain)) ** 2 / span)

        # At first the mean of the poses so far is the best guess.
        self._poses_seen += 1
        weight, yaw_weight = (max(each, 1 / self._poses_seen) for each in (gain, yaw_gain))
        faster, turning, sliding = expected.disturbance
        return State(
            placed_in(expected.pose, Pose(weight * ahead, weight * left, yaw_weight * turn)),
            expected.drivetrain,
            (
                faster + rate_of(ahead, gain),
                turning + rate_of(turn, yaw_gain),
                sliding + rate_of(left, gain),
            ),
        )


def _moved(
    pose: Pose, drivetrain: Drivetrain, disturbance: tuple[float, float, float], until: float
) -> Pose:
    start = drivetrain.time
    arcs = ceil((until - start) / _LONGEST_ARC_S - 0.01)
    for arc in range(1, arcs + 1):
        span = (until - start) / arcs
        distance, turn, sideways = drivetrain.advance(start + arc * span)
        faster, turning, sliding = disturbance
        pose = along_arc(
            pose, distance + faster * span, turn + turning * span, sideways + sliding * span
        )
    return pose


def _gain(motion_noise: float, pose_noise: float, span: float) -> float:
    """Return the steady Kalman gain of a random walk, with a floor for errors of the model."""
    if not pose_noise:
        return 1.0
    ratio = (motion_noise / pose_noise) ** 2
    kalman = 2 / (1 + sqrt(1 + 4 / ratio)) if ratio else 0.0
    return max(min(span / _LONGEST_SMOOTHING_S, 1.0), kalman)
