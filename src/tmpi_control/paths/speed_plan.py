"""The highest speed at each point of a stretch. Speeds are the drive axis's rates."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from math import ceil

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.paths.path import SPACING
from tmpi_control.paths.stretch import Stretch
from tmpi_control.vehicle.limits import Limits
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.parts import Wheels

_STEERING_RESERVE = 0.9
"""A curve takes at most this share of the turn rate. The rest corrects errors."""
_SWING_S = 1.5
"""The longest that the turn rate may take from one curve's to the next one's."""


def turn_rate_limit(turning: Floats, top_turn_rate: float) -> Floats:
    """Return the speed at which `turning`, in radians for each metre, is as fast as allowed."""
    return _STEERING_RESERVE * top_turn_rate / turning


def swing_limit(turning: Floats, samples: int, turn_acceleration: float) -> Floats:
    """Return the speed at which the turn rate can follow the curve's change over some samples."""
    padded = np.pad(turning, samples, mode="edge")
    return (
        turn_acceleration
        * _SWING_S
        / (np.abs(padded[2 * samples :] - padded[: -2 * samples]) + 1e-9)
    )


def outer_wheel_limit(turning: Floats, wheels: Wheels) -> Floats:
    """Return the speed at which the outer wheel is at its top speed."""
    return wheels.top / (1 + wheels.half_track * turning)


def grip_limit(turning: Floats, lateral_acceleration: float) -> Floats:
    """Return the speed at which the lateral acceleration is as high as allowed."""
    return np.sqrt(lateral_acceleration / turning)


def braking_limit(speeds: Floats, travel: Floats, braking: float) -> Floats:
    """Return the highest speeds from which each later one can be met."""
    spent = 2 * braking * travel
    squares = np.minimum.accumulate((speeds**2 + spent)[::-1])[::-1] - spent
    limited: Floats = np.sqrt(np.maximum(squares, 0))
    return limited


class SpeedPlan:
    """Slows for curves and stops at the end of the leg. The controller may go slower still."""

    def __init__(self, stretch: Stretch, model: VehicleModel, limits: Limits) -> None:
        self.stretch, self.limits = stretch, limits
        self._gain = model.drive.gain
        signed = model.turning_for(np.ones(1), self._gain * stretch.curvatures)
        turning, half_swing = np.abs(signed) + 1e-9, ceil(limits.drive.top * _SWING_S / 2 / SPACING)
        real = self._gain * np.abs(stretch.curvatures) + 1e-9
        turn_acceleration = limits.turn.either_way * model.turn_scale(limits.drive.top)
        in_curves = np.minimum.reduce(
            [
                turn_rate_limit(np.maximum(turning, real * model.is_car), limits.turn_rate),
                swing_limit(signed, half_swing, turn_acceleration),
                outer_wheel_limit(turning, model.wheels),
                stretch.waypoint_limit(self._gain),
                grip_limit(self._gain * real, limits.lateral_acceleration),
            ]
        )
        speeds = stretch.speed_shares * np.minimum(in_curves, limits.drive.top)
        speeds = np.minimum(np.maximum(speeds, limits.drive.creep), limits.drive.top)
        self._travel = (stretch.along - stretch.along[0]) / self._gain
        self._speeds = braking_limit(speeds, self._travel, limits.drive.planned_braking)
        self._start = float(stretch.along[0])

    def capped(self, along: Floats, speeds: Floats, braking: float) -> SpeedPlan:
        """Return this plan, within these speeds at these places, braking no harder for them."""
        top, plan = self.limits.drive.top, copy(self)
        if speeds.min() < top:
            caps = np.interp(self.stretch.along, along, np.minimum(speeds, top), right=top)
            braking = min(braking, self.limits.drive.planned_braking)
            plan._speeds = np.minimum(self._speeds, braking_limit(caps, self._travel, braking))
        return plan

    def profile(
        self, along: float, speed: float, spans: Iterable[float], share: float = 1.0
    ) -> list[float]:
        """Return the speed after each of these times, driving at a share of what curves allow."""
        drive, last, profile = self.limits.drive, len(self._speeds) - 1, []
        least = min(drive.creep, drive.top)
        for span in spans:
            # A speed is set for where it will have brought the robot, but a creep must arrive.
            reached = along + self._gain * max(speed - drive.creep, 0.0) * span
            sample = min(max(round((reached - self._start) / SPACING), 0), last)
            wanted = min(
                max(share * self._speeds.item(sample), least),
                drive.approach((self.stretch.end - reached) / self._gain),
            )
            before, speed = speed, drive.towards(speed, wanted, span)
            along += self._gain * (before + speed) / 2 * span
            profile.append(speed)
        return profile
