"""What the guard must know of each kind of vehicle: what it can be told, and how it may turn."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from tmpi_control.geometry import STOP, Command, Floats, clamp
from tmpi_control.settings import Settings

_MOST_SURGE = 10.0
"""A wheel may speed up this many times as hard as it brakes. On the spot, the two stay in step."""


class Envelope(NamedTuple):
    """The rates that an axis may yet be running to, each until some seconds from now."""

    rates: Floats
    until: Floats
    braking: float

    def top(self, sign: float) -> float:
        """Return the size of the greatest rate with this sign."""
        return max(float((sign * self.rates).max()), 0.0)

    @property
    def braking_time(self) -> float:
        """The longest that the braking itself takes."""
        return float(np.abs(self.rates).max()) / self.braking

    def at(self, times: Floats, sign: float) -> Floats:
        """Return the most of that sign that it can do: it speeds up at once, and brakes late."""
        braked = self.braking * np.maximum(times - self.until[:, None], 0)
        most: Floats = np.maximum((sign * self.rates[:, None] - braked).max(axis=0), 0)
        return sign * most


class Kinematics(Protocol):
    """How a kind of vehicle moves."""

    largest_turn_gain: float
    steering_lag: float
    """For this many seconds beyond the delay, a command may still steer the robot."""
    speed_shares: tuple[float, ...]
    """Of the most that the robot may drive, those at which it sweeps different areas."""

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Return what may be sent of a command."""

    def steering(self, commands: Floats) -> Floats:
        """Return what rows of speed and turn rate mean for the turn axis."""

    def wheels(self, drive: Envelope, turn_rates: Floats) -> list[Envelope]:
        """Return the drive of each side that may brake by itself, given the turn at each speed."""

    def turn_surge(self, wheels: list[Envelope]) -> float:
        """Return by how much a turn may grow beyond any command, for what the wheels do."""

    def spinning_time(self, turn: Envelope) -> float:
        """Return for how long the robot may turn on after it has stopped driving."""

    def turn_rates(self, turn: Envelope, sign: float, times: Floats, speeds: Floats) -> Floats:
        """Return the most turning to one side, for a robot that drives at these speeds."""


def _clamped(command: Command, ceiling: Command) -> Command:
    return Command(*map(clamp, command, ceiling))


class Differential:
    """Drives and turns independently, so that either may run on after the other has stopped."""

    largest_turn_gain = 1.5
    steering_lag = 0.0
    speed_shares: tuple[float, ...] = (1.0, 0.5, 0.0)

    def __init__(self, half_width: float) -> None:
        self._half_track = half_width

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Limit the speed and the turn rate, each by itself."""
        return _clamped(command, ceiling)

    def steering(self, commands: Floats) -> Floats:
        """Return the turn rates."""
        return commands[:, 1]

    def wheels(self, drive: Envelope, turn_rates: Floats) -> list[Envelope]:
        """Return both. The outer one takes longer to stop than the speed shows."""
        most = _MOST_SURGE * np.abs(drive.rates).max()
        differences = (self._half_track * turn_rates).clip(-most, most)
        return [drive._replace(rates=drive.rates + side * differences) for side in (-1, 1)]

    def turn_surge(self, wheels: list[Envelope]) -> float:
        """Return what one wheel may gain on the other, while that still brakes to reverse."""
        left, right = (min(wheel.top(1), wheel.top(-1)) for wheel in wheels)
        fastest = max(float(np.abs(wheel.rates).max()) for wheel in wheels)
        return min(_MOST_SURGE * abs(left - right), fastest) / (2 * self._half_track)

    def spinning_time(self, turn: Envelope) -> float:
        """Return that of braking the turn."""
        return turn.braking_time

    def turn_rates(self, turn: Envelope, sign: float, times: Floats, speeds: Floats) -> Floats:
        """Keep turning while the robot rolls: wheels that both brake fully cannot steer."""
        rolling = times[speeds != 0].max(initial=0.0)
        later = max(rolling - float(turn.until.max()), 0.0)
        return turn.at(times - later, sign)


class Car:
    """Steers slowly, and by a gain of its own. A stop straightens its wheels while it rolls."""

    largest_turn_gain = 6.0
    """That of Ackermann commands on a wheelbase of 17 cm."""
    steering_lag = 1.0
    speed_shares: tuple[float, ...] = (1.0,)

    def __init__(self, half_width: float) -> None:
        self._full_lock = 1 / half_width  # No car turns about a point between its wheels.

    def limited(self, command: Command, ceiling: Command) -> Command:
        """Slow down on the same arc. Without speed there is no turn."""
        excess = max(1.0, *(abs(rate) / most for rate, most in zip(command, ceiling, strict=True)))
        slowed = Command(*(rate / excess for rate in command))
        return _clamped(slowed, ceiling) if slowed.speed else STOP

    def steering(self, commands: Floats) -> Floats:
        """Return the curvatures."""
        speeds, turn_rates = commands[:, 0], commands[:, 1]
        most = self._full_lock * np.abs(speeds)
        curvatures: Floats = turn_rates.clip(-most, most) / np.where(speeds, speeds, np.inf)
        return curvatures

    def wheels(self, drive: Envelope, turn_rates: Floats) -> list[Envelope]:
        """Return the one drive."""
        return [drive]

    def turn_surge(self, wheels: list[Envelope]) -> float:
        """Return zero: only the steering turns a car."""
        return 0.0

    def spinning_time(self, turn: Envelope) -> float:
        """Return zero: a car that stands does not turn."""
        return 0.0

    def turn_rates(self, turn: Envelope, sign: float, times: Floats, speeds: Floats) -> Floats:
        """Hold the tightest curvature all the way."""
        return sign * min(turn.top(sign), self._full_lock) * speeds


def kinematics_of(settings: Settings) -> Kinematics:
    """Return those of the vehicle that the settings name."""
    return (Car if settings.vehicle == "car" else Differential)(settings.robot_radius)
