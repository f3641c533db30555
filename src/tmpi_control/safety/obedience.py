"""Noticing, without any model, that a robot's motion is no answer to our commands."""

from __future__ import annotations

from collections import deque
from collections.abc import Reversible
from math import copysign

from tmpi_control.geometry import Command, Pose, clamp, distance_between, relative_to
from tmpi_control.safety.noise import NOISE_SIGMAS
from tmpi_control.vehicle.drives import SentCommand
from tmpi_control.vehicle.parts import Noise

WINDOW_S = 1.0
_CLEAR_SPEED = 0.04
_CLEAR_TURN_RATE = 0.4
_TIGHTEST_CAR = 2.5
"""In radians for each metre, of which twice is allowed."""
DOES_NOT_TURN = "the robot does not turn"
_NO_NOISE = Noise()


class Obedience:
    """Holds the last second's motion against the widest reading of the commands behind it."""

    def __init__(self, max_delay: float, *, is_car: bool = False) -> None:
        """Do not hold a car's turning against its commands: its gain may be anything."""
        self._max_delay, self._is_car = max_delay, is_car
        self._steps: deque[tuple[float, float, float, float]] = deque()
        self._last: tuple[float, Pose] | None = None

    def forget(self) -> None:
        """Start again after a break."""
        self._steps.clear()
        self._last = None

    def check(
        self, time: float, pose: Pose, commands: Reversible[SentCommand], noise: Noise = _NO_NOISE
    ) -> str:
        """Take the next pose, and return how the robot disobeys, or nothing."""
        last, self._last = self._last, (time, pose)
        if last is None:
            return ""
        steps, moved = self._steps, relative_to(last[1], pose)
        steps.append((last[0], moved.x, moved.yaw, distance_between(last[1], pose)))
        while len(steps) > 2 and steps[1][0] <= time - WINDOW_S:
            steps.popleft()
        if len(steps) < 2:
            return ""
        # A dead stop shows in two steps; anything subtler needs the window to rise above noise.
        slowest = _least(self._in_force(commands, steps[-2][0])[0])
        crawl = 0.1 * slowest * (time - steps[-2][0])
        if slowest > _CLEAR_SPEED and steps[-1][3] + steps[-2][3] < crawl:
            return "the robot does not move"
        span = time - steps[0][0]
        if span < 0.9 * WINDOW_S:
            return ""
        _, distances, turns, _ = zip(*steps, strict=True)
        speeds, turn_rates = self._in_force(commands, steps[0][0])
        speed = _kindest(sum(distances) / span, NOISE_SIGMAS * noise.position / span, speeds)
        turn_rate = _kindest(sum(turns) / span, NOISE_SIGMAS * noise.yaw / span, turn_rates)
        if self._is_car:
            turn_rates = [-_TIGHTEST_CAR * abs(speed), _TIGHTEST_CAR * abs(speed)]
        return _judge(speed, turn_rate, speeds, turn_rates)

    def _in_force(
        self, commands: Reversible[SentCommand], since: float
    ) -> tuple[list[float], list[float]]:
        """Return the speeds and turn rates that the robot may have been answering since then."""
        speeds, turn_rates = [], []
        for sent, speed, turn_rate in reversed(commands):
            speeds.append(speed)
            turn_rates.append(turn_rate)
            if sent <= since - self._max_delay:
                return speeds, turn_rates
        return [*speeds, 0.0], [*turn_rates, 0.0]


def _least(rates: list[float]) -> float:
    """Return the size of the smallest rate; it is negative if they go both ways."""
    return max(min(rates), -max(rates))


def _kindest(rate: float, doubt: float, commanded: list[float]) -> float:
    """Return the rate that, within the doubt, is nearest to the last command."""
    return rate + clamp(commanded[0] - rate, doubt)


def _judge(speed: float, turn_rate: float, speeds: list[float], turn_rates: list[float]) -> str:
    direction = copysign(1, speeds[0])
    if _least(speeds) > _CLEAR_SPEED and direction * speed < 0.25 * _least(speeds):
        return f"the robot does not move {'forward' if direction > 0 else 'backward'}"
    if abs(speed) > 1.6 * max(map(abs, speeds)) + 2 * _CLEAR_SPEED:
        return "the robot drives faster than commanded"
    # The sign is left open: a robot that turns the wrong way is still answering.
    if abs(turn_rate) > 2 * max(map(abs, turn_rates)) + _CLEAR_TURN_RATE:
        return "the robot turns more than commanded"
    least = _least(turn_rates)
    if least > _CLEAR_TURN_RATE and abs(turn_rate) < 0.15 * least:
        return DOES_NOT_TURN
    return ""


def passed_share(recent: list[Command], passed: Command) -> float:
    """Return the most that can have got through of any of these commands, if that came out."""
    for axis, clear in enumerate((_CLEAR_SPEED / 4, _CLEAR_TURN_RATE / 8)):
        if recent and (least := _least([command[axis] for command in recent])) > clear:
            return min(abs(passed[axis]) / least, 1.0)
    return 1.0
