"""What may be asked of a robot: the user's ceilings, within what the robot has shown."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf, sqrt
from typing import NamedTuple

from tmpi_control.geometry import Command
from tmpi_control.vehicle.estimate import Estimate

DEADBAND_MARGIN = 1.1
_CREEP = Command(0.02, 0.1)
_PRECISION, _COARSE_PRECISION = 0.01, 0.05
"""The coarse one is for a robot without a model, and for a car."""
_BRAKING_SHARE = 0.8
"""Stops are planned with this share of the braking. The rest corrects what the model got wrong."""
_UNSEEN_BRAKING_SHARE = 0.65
_RESERVE_PER_SPREAD, _MOST_RESERVE = 7.0, 0.45
_LEAST_TOP = 0.005
"""For a ceiling inside the deadband, under which the robot will make no progress."""
_LEAST_WARY_SPEED = 0.1
_BEYOND_SEEN = 1.5
_SURE_LATERAL_ACCELERATION = 1.0
"""In m/s²: a tenth of gravity, at which no indoor robot skids or tips."""
_LEAST_EASING_S = 0.06
_EASING_PER_DELAY = 0.2


class Grip(NamedTuple):
    """Limits on top of the robot's own, in rad/s² and m/s²."""

    turn_ramp: float = inf
    lateral_acceleration: float = inf


_FULL_GRIP = Grip()


@dataclass(frozen=True)
class AxisLimits:
    """The rates that one axis is given, and how fast they may change."""

    top: float
    creep: float
    """The rate at which the last bit of a move is made."""
    acceleration: float
    braking: float
    planned_braking: float
    easing: float
    """The time scale of the gentle end of a stop."""

    @property
    def either_way(self) -> float:
        """The change of rate that is possible both up and down."""
        return min(self.acceleration, self.braking)

    def approach(self, remaining: float) -> float:
        """Return the highest rate from which to stop, gently, within this travel."""
        if remaining <= 0:
            return 0.0
        eased = self.planned_braking * self.easing
        rate = sqrt(eased**2 + 2 * self.planned_braking * remaining) - eased
        return min(max(rate, self.creep), self.top)

    def towards(self, rate: float, wanted: float, span: float) -> float:
        """Return the nearest to `wanted` that `rate` can come in this time. Neither is negative."""
        return min(max(wanted, rate - self.braking * span), rate + self.acceleration * span)


@dataclass(frozen=True)
class Limits:
    """The limits of both axes, in the units of the model's targets."""

    drive: AxisLimits
    turn: AxisLimits
    turn_rate: float
    """The ceiling on the commanded one. For a car that is not the turn axis's."""
    lateral_acceleration: float
    precision: float
    """How near to a mark, in metres, it is worth trying to stop."""

    @classmethod
    def of(
        cls,
        estimate: Estimate,
        ceiling: Command,
        least_creep: Command,
        share: float,
        grip: Grip = _FULL_GRIP,
        lateral: float | None = None,
    ) -> Limits:
        """Return the limits under a ceiling on the commands.

        Only `share` of the speed and of the turn's ramps is used. `lateral` is the user's limit
        on lateral acceleration.
        """
        model, seen, wheels = estimate.model, estimate.seen, estimate.model.wheels
        # A robot that overdoes its commands is still held to the ceiling.
        top_speed = float(model.targets(ceiling.speed / max(model.drive.gain, 1), 0.0)[0])
        top_turn_rate = float(model.targets(0.0, ceiling.turn_rate)[1])
        is_familiar = top_speed <= _BEYOND_SEEN * seen.get("speed", 0.0)
        braking_share = _BRAKING_SHARE if is_familiar else _UNSEEN_BRAKING_SHARE

        def limits(
            name: str, top: float, creep: float, wheel_creep: float, trust: float, most: float = inf
        ) -> AxisLimits:
            axis, braking = (
                getattr(model, name),
                min(trust * estimate.ramp(f"{name}.braking"), most),
            )
            creep = max(creep, DEADBAND_MARGIN * max(axis.slowest, wheel_creep))
            return AxisLimits(
                top=max(top, _LEAST_TOP),
                creep=creep,
                acceleration=min(trust * estimate.ramp(f"{name}.acceleration"), most),
                braking=braking,
                planned_braking=braking_share * braking,
                easing=_LEAST_EASING_S + _EASING_PER_DELAY * axis.delay,
            )

        speed, turn_rate = map(max, _CREEP, least_creep)
        # A robot that turns erratically is skidding now and then, so it is asked for less.
        trust = 1 - min(_RESERVE_PER_SPREAD * model.noise.turn_spread, _MOST_RESERVE)
        on_the_spot = wheels.slowest and wheels.slowest / wheels.half_track
        turn_ramp = grip.turn_ramp / model.turn_scale(max(top_speed, _LEAST_TOP))
        turn = limits("turn", top_turn_rate, turn_rate, on_the_spot, share * trust, turn_ramp)
        if model.is_car:
            top_turn_rate = ceiling.turn_rate
            turn = replace(turn, top=estimate.steering_limit, creep=0.0)
        return cls(
            limits(
                "drive",
                max(share * top_speed, min(top_speed, _LEAST_WARY_SPEED)),
                speed,
                wheels.slowest,
                1.0,
            ),
            turn,
            max(top_turn_rate, _LEAST_TOP),
            min(lateral or _known_lateral_acceleration(estimate), grip.lateral_acceleration),
            _PRECISION if estimate.steps and not model.is_car else _COARSE_PRECISION,
        )


def _known_lateral_acceleration(estimate: Estimate) -> float:
    model, speed = estimate.model, estimate.seen.get("speed", 0.0)
    commanded = estimate.seen.get("lateral_acceleration", 0.0)
    taken = speed * model.settled(speed, commanded / speed)[1] if speed else 0.0
    return max(_BEYOND_SEEN * abs(float(taken)), _SURE_LATERAL_ACCELERATION)
