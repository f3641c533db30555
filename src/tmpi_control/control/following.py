"""The following loop: drive each leg of a path, turn on the spot at corners, stop at the end."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from math import dist, tau
from typing import NamedTuple

import numpy as np

from tmpi_control.control.pure_pursuit import pursuit_curvature
from tmpi_control.geometry import STOP, Command, Pose, clamp, wrap
from tmpi_control.learning.experience import Observation, command_memory
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy
from tmpi_control.paths.path import Path, Stretch
from tmpi_control.settings import Settings
from tmpi_control.task.response import Response

_TYPICAL_RESPONSE = Response(dead_time=0.25)
_BEHIND = 0.1
_LOOK_AHEAD_S = 1.5
_SMOOTHING_S = 0.25
_LEAST_SMOOTHING = 0.04
_TURN_RESERVE = 0.85
_SLOWING_S = 0.4
_CREEP_SPEED = 0.02
_CREEP_TURN_RATE = 0.15
_ARRIVED = 0.003
_NEAR_THE_END = 0.1
_TURN_ON_THE_SPOT = 0.5
_ALIGNED = 0.04


class TrackingSample(NamedTuple):
    """One step of following. `cross_track` is the offset to the left of the path."""

    time: float
    x: float
    y: float
    remaining: float
    cross_track: float
    heading_error: float
    speed: float
    turn_rate: float


def adapted_to_paths(policy: Policy, settings: Settings) -> Policy:
    """Return a policy's model planned afresh for following with these limits; a table as it is."""
    if not isinstance(policy, PlannedPolicy):
        return policy
    from tmpi_control.learning.planner import plan  # Only this case waits for scipy.

    return plan(policy.response, replace(settings, task="tracking", steering="continuous"))


class FollowingLoop:
    """Steers along a path with a policy, or with pure pursuit if there is none."""

    def __init__(
        self, settings: Settings, policy: Policy | None, on_step: Callable[[TrackingSample], None]
    ) -> None:
        self._settings = settings
        self._pilot = policy.pilot() if policy else None
        planned = isinstance(policy, PlannedPolicy)
        self._response = policy.response if isinstance(policy, PlannedPolicy) else _TYPICAL_RESPONSE
        # A table's turn rates are for the speed it learned at; this keeps its curves the same.
        self._table_speed = policy.settings.speed if policy and not planned else 0.0
        self._on_step = on_step
        self._smoothing = max(_LEAST_SMOOTHING, _SMOOTHING_S * settings.speed)
        self.commands = command_memory(settings.step)
        self.follow(None)

    def follow(self, path: Path | None) -> None:
        """Replace the path. With None the robot stands still."""
        self.path = path
        self.done = False
        self.problem = ""
        """Why the path was given up, if it was."""
        self._driven = path
        self._legs = deque(path.legs() if path else ())
        self._along: float | None = None
        self._at_start_of_leg = True
        self._alpha_to_remove = self._turned_on_the_spot = 0.0

    def interrupt(self, reason: str) -> None:
        """Check the heading again before driving on."""
        self._at_start_of_leg = True

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command."""
        command = STOP
        if self._driven and self._along is None and not self.problem:
            self._join(self._driven, pose)
        if self._driven and self._along is not None and not (self.done or self.problem):
            command = self._drive(time, pose, self._driven, self._along)
        self.commands.append((time, *command))
        return command

    def _join(self, path: Path, pose: Pose) -> None:
        """Begin at the nearest point of the path's first pass by the robot."""
        along, distances = path.project(pose.x, pose.y)
        if distances.min() > self._settings.max_offset:
            self.problem = (
                f"the robot, at x {pose.x:.2f} y {pose.y:.2f} in the odometry frame, is "
                f"{distances.min():.2f} m from the path, which is more than max_offset"
            )
            return
        # Near its start, a path that comes back there must still be driven whole.
        reach = max(distances[0] * (distances[0] <= self._settings.max_offset), distances.min())
        first = int((distances <= reach + _BEHIND).argmax())
        passed = distances[first:] > np.minimum.accumulate(distances[first:]) + _BEHIND / 2
        last = first + int(passed.argmax()) if passed.any() else len(distances)
        self._along = float(along[first + distances[first:last].argmin()])
        while len(self._legs) > 1 and self._legs[0][1] <= self._along:
            self._legs.popleft()

    def _drive(self, time: float, pose: Pose, path: Path, along: float) -> Command:
        settings, leg = self._settings, self._legs[0]
        reach = settings.speed * (_LOOK_AHEAD_S + self._response.delay) + _BEHIND
        if not self._pilot:
            reach += 2 * settings.lookahead
        stretch = Stretch(path, leg, (along - _BEHIND, along + reach), self._smoothing)
        self._along, cross_track = stretch.locate(pose)
        if (away := dist(pose[:2], path.at([self._along])[0])) > settings.max_offset:
            self.problem = f"the robot is {away:.2f} m off the path, past max_offset"
            return STOP
        to_go = path.length - self._along
        delta, alpha = stretch.errors(pose)
        distance_to_come, turn_to_come = self._still_to_come(time)
        remaining = leg[1] - self._along - distance_to_come
        if remaining <= _ARRIVED:
            command = self._end_leg(time, pose, path)
        elif turn_rate := self._turn_on_the_spot(wrap(alpha + turn_to_come)):
            command = Command(0.0, turn_rate)
        else:
            speed = self._speed(stretch, remaining)
            seen = Observation(delta, alpha, time, pose, stretch, speed, self.commands)
            command = Command(speed, clamp(self._steer(seen, stretch), settings.max_turn_rate))
        if path is self.path:
            self._on_step(TrackingSample(time, pose.x, pose.y, to_go, cross_track, alpha, *command))
        return command

    def _steer(self, seen: Observation, stretch: Stretch) -> float:
        if not self._pilot:
            return seen.speed * pursuit_curvature(seen.pose, stretch, self._settings.lookahead)
        return self._pilot(seen) * (seen.speed / self._table_speed if self._table_speed else 1)

    def _still_to_come(self, time: float) -> tuple[float, float]:
        """Return the distance and turn that commands already sent will yet bring."""
        distance = turn = 0.0
        earliest, until = time - self._response.delay, time
        for sent, speed, turn_rate in reversed(self.commands):
            speed, turn_rate = self._response.settled(speed, turn_rate)
            span, until = until - max(sent, earliest), sent
            distance, turn = distance + speed * span, turn + turn_rate * span
            if sent <= earliest:
                break
        return distance, turn

    def _speed(self, stretch: Stretch, remaining: float) -> float:
        """Slow down for curves that are too tight at full speed, and for the end of the leg."""
        settings, response = self._settings, self._response
        turning = _TURN_RESERVE * abs(response.turn_gain) * settings.max_turn_rate
        per_metre = float(np.abs(stretch.curvatures * response.speed_gain - response.drift).max())
        wanted = min(turning / max(per_metre, 1e-6), remaining / _SLOWING_S)
        return min(settings.speed, max(wanted, _CREEP_SPEED))

    def _turn_on_the_spot(self, alpha: float) -> float:
        """Return the turn rate that faces the robot along the leg, or zero once it does."""
        if self._at_start_of_leg:
            self._at_start_of_leg = False
            self._turned_on_the_spot = 0.0
            self._alpha_to_remove = alpha if abs(alpha) > _TURN_ON_THE_SPOT else 0.0
        overshot = alpha * self._alpha_to_remove < 0 and abs(alpha) < _TURN_ON_THE_SPOT
        if not self._alpha_to_remove or overshot or abs(alpha) < _ALIGNED:
            self._alpha_to_remove = 0.0
            return 0.0
        self._alpha_to_remove = alpha
        wanted = -alpha / abs(alpha) * max(abs(alpha) / _SLOWING_S, _CREEP_TURN_RATE)
        turn_rate = clamp(self._response.command_for(0.0, wanted), self._settings.max_turn_rate)
        self._turned_on_the_spot += abs(turn_rate * self._response.turn_gain) * self._settings.step
        if self._turned_on_the_spot > 2 * tau:
            self.problem = "the robot does not come to face the path: does it turn the wrong way?"
        return turn_rate

    def _end_leg(self, time: float, pose: Pose, path: Path) -> Command:
        """Come to rest, and then take up the next leg, if there is one."""
        since = time - self._response.delay
        if any(speed for sent, speed, _ in self.commands if sent >= since - self._settings.step):
            return STOP
        self._along, self._at_start_of_leg = self._legs.popleft()[1], True
        if not self._legs:
            x, y = path.points[-1]
            if path is self.path and dist((x, y), pose[:2]) > _NEAR_THE_END:
                # The path was too short to join, so go straight to its end.
                self._driven = Path([(pose.x, pose.y), (x, y)])
                self._legs, self._along = deque(self._driven.legs()), 0.0
            else:
                self.done = True
        return STOP
