"""The parts that a model of a robot is made of."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import copysign, inf
from typing import Any

import numpy as np

from tmpi_control.geometry import Number


@dataclass(frozen=True)
class Motor:
    """What becomes of a steady command: a small one is lost, and a large one is cut."""

    deadband: float = 0.0
    """A smaller command moves nothing."""
    friction: float = 0.0
    """This much of any command is lost."""
    top: float = inf

    @cached_property
    def is_ideal(self) -> bool:
        """Whether every command passes unchanged."""
        return not (self.deadband or self.friction) and self.top == inf

    @property
    def slowest(self) -> float:
        """The least rate above zero that can be held."""
        return max(self.deadband - self.friction, 0.0)

    def passed(self, command: Number) -> Any:
        """Return the rate that a command asks of the motor."""
        if self.is_ideal:
            return command
        size = abs(command)
        kept = np.minimum(np.maximum(size - self.friction, 0.0), self.top)
        return np.copysign(kept * (size >= self.deadband), command)

    def command_for(self, rate: float, margin: float) -> float:
        """Return the command that comes nearest to a rate, `margin` times clear of the deadband."""
        if abs(rate) <= self.slowest / 2:
            return 0.0
        return copysign(max(abs(rate) + self.friction, margin * self.deadband), rate)


@dataclass(frozen=True)
class Axis(Motor):
    """Driving or turning: after a dead time a ramp runs to the command, and the robot lags that.

    Limits are in the units of the commands, before `gain`.
    """

    dead_time: float = 0.0
    acceleration: float = inf
    braking: float = inf
    lag: float = 0.0
    gain: float = 1.0
    bias: float = 0.0
    """Motion on this axis for each unit of the other, as from a weak wheel."""

    @property
    def delay(self) -> float:
        """Dead time plus lag."""
        return self.dead_time + self.lag

    def braking_travel(self, rate: float) -> float:
        """Return the travel, with the rate's sign, while the ramp brakes from it to zero."""
        return rate * abs(rate) / (2 * self.braking)


@dataclass(frozen=True)
class Wheels(Motor):
    """The two sides of a differential drive, in m/s."""

    half_track: float = 0.0

    def split(self, speed: Number, turn_rate: Number) -> tuple[Number, Number]:
        """Return the speeds of the left and the right side."""
        return speed - self.half_track * turn_rate, speed + self.half_track * turn_rate

    def joined(self, left: Number, right: Number) -> tuple[Number, Number]:
        """Return the speed and the turn rate: the inverse of `split`."""
        return (left + right) / 2, (right - left) / (2 * self.half_track)


@dataclass(frozen=True)
class Noise:
    """Standard deviations of what no command explains."""

    speed_spread: float = 0.0
    """Of a step's distance, as a share of it."""
    turn_spread: float = 0.0
    position: float = 0.0
    """Of the reported x and y."""
    yaw: float = 0.0
