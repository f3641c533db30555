"""How a wheeled robot answers commands. docs/model.md explains each term."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from math import inf
from operator import mul
from typing import Any, ClassVar

from tmpi_control.geometry import Command, Number
from tmpi_control.vehicle.parts import Axis, Noise, Wheels

TIES = {
    "drive.dead_time": "turn.dead_time",
    "drive.lag": "turn.lag",
    "drive.braking": "drive.acceleration",
    "turn.braking": "turn.acceleration",
}


def with_ties(parameters: Mapping[str, float]) -> dict[str, float]:
    """Add what is not given: driving is timed as turning is, and braking is as accelerating."""
    tied = {name: parameters[source] for name, source in TIES.items() if source in parameters}
    return {**tied, **parameters}


@dataclass(frozen=True)
class VehicleModel:
    """The one form that is simulated, fitted, predicted with and planned on.

    Its kinematics are those of a differential drive. `CarModel` has a car's.
    """

    kind: ClassVar[str] = "differential"
    is_car: ClassVar[bool] = False
    drive: Axis = field(default_factory=Axis)
    turn: Axis = field(default_factory=Axis)
    wheels: Wheels = field(default_factory=Wheels)
    noise: Noise = field(default_factory=Noise)
    overhang: float = 0.0
    """How far the reported point is ahead of the point that the robot turns about."""
    slip: float = 0.0
    """Seconds by which the direction of travel lags the heading."""
    tail: float = 0.0
    """How far the mass is behind the point that the robot turns about. It shows in a slide."""
    crab: float = 0.0
    """Seconds that a slide lags besides `slip`, as when driven wheels turn a car at once."""

    @classmethod
    def of(cls, parameters: Mapping[str, float]) -> VehicleModel:
        """Return the ideal robot but for these parameters, named like `turn.lag`."""
        parts: dict[str, Any] = {"drive": {}, "turn": {}, "wheels": {}, "noise": {}, "": {}}
        for name, value in parameters.items():
            part, _, entry = name.rpartition(".")
            parts[part][entry] = float(value)
        drive, turn, wheels, noise, own = parts.values()
        return cls(Axis(**drive), Axis(**turn), Wheels(**wheels), Noise(**noise), **own)

    def parameters(self) -> dict[str, float]:
        """Return by name all in which this differs from the ideal robot."""
        ideal = _flattened(VehicleModel())
        return {name: value for name, value in _flattened(self).items() if value != ideal[name]}

    @property
    def obeys_at_once(self) -> bool:
        """Whether any command is `settled` from its first moment, with no motion sideways."""
        return not (self.overhang or self.slide_lag) and all(
            not axis.delay and axis.acceleration == axis.braking == inf
            for axis in (self.drive, self.turn)
        )

    @cached_property
    def mirrored(self) -> VehicleModel:
        """The same robot, with its back for its front."""
        drive, turn = (replace(axis, bias=-axis.bias) for axis in (self.drive, self.turn))
        return replace(self, drive=drive, turn=turn, overhang=-self.overhang, tail=-self.tail)

    @cached_property
    def at_axle(self) -> VehicleModel:
        """The same robot, reporting the point that it turns about."""
        return replace(self, overhang=0.0)

    def calibrated(self, distance_scale: float, yaw_scale: float, veer: float) -> VehicleModel:
        """Return the robot that drives and turns so many times as far as this one.

        It also turns by `veer` radians for each metre that this one drives.
        """
        drive, turn = self.drive, self.turn
        return replace(
            self,
            drive=replace(
                drive, gain=distance_scale * drive.gain, bias=distance_scale * drive.bias
            ),
            turn=replace(
                turn,
                gain=yaw_scale * turn.gain + veer * drive.bias,
                bias=yaw_scale * turn.bias + veer * drive.gain,
            ),
        )

    @property
    def slide_lag(self) -> float:
        """The time in which a slide builds up."""
        return self.slip + self.crab

    @property
    def turning_radius(self) -> float:
        """The least that it can drive."""
        return 0.0

    @staticmethod
    def steering_of(speed: Number, turn_rate: Number) -> Any:
        """Return what a command asks of the turn axis."""
        return turn_rate

    def turn_scale(self, speed: float) -> float:
        """Return the commanded turn rate for each unit of the turn axis, at this speed."""
        return 1.0

    def time_to_obey(self, speed: float) -> float:
        """Return the way that the robot needs to stop from a speed, over that speed."""
        return self.drive.delay + speed / (2 * self.drive.braking)

    def targets(self, speed: Number, turn_rate: Number) -> tuple[Number, Number]:
        """Return the rates that the two axes run to under a command."""
        if not (self.drive.is_ideal and self.turn.is_ideal):
            speed, turn_rate = self.drive.passed(speed), self.turn.passed(turn_rate)
        if self.wheels.is_ideal:
            return speed, turn_rate
        return self.wheels.joined(*map(self.wheels.passed, self.wheels.split(speed, turn_rate)))

    def command_for(self, speed: float, turn_rate: float, margin: float = 1.0) -> Command:
        """Return the command whose `targets` are nearest to these."""
        if not self.wheels.is_ideal:
            sides = self.wheels.split(speed, turn_rate)
            speed, turn_rate = self.wheels.joined(
                *(self.wheels.command_for(side, margin) for side in sides)
            )
        return Command(
            self.drive.command_for(speed, margin), self.turn.command_for(turn_rate, margin)
        )

    def motion(
        self, driven: Number, turned: Number, span: Any = 1.0, times: Callable[..., Any] = mul
    ) -> tuple[Number, Number]:
        """Return the distance and the turn that the axes' travels make, or likewise their rates.

        Travels take `span` seconds. `times` multiplies the two, should the kinematics need that.
        """
        drive, turn = self.drive, self.turn
        return drive.gain * driven + drive.bias * turned, turn.gain * turned + turn.bias * driven

    def settled(self, speed: float, turn_rate: float) -> tuple[float, float]:
        """Return the speed and turn rate that holding a command leads to."""
        return self.motion(*self.targets(speed, turn_rate))

    def steady_slide(self, speed_times_turn_rate: Number, turn_rate: Number) -> Number:
        """Return the speed to the left that the mass tends to, with `slide_lag`."""
        return -self.slip * speed_times_turn_rate - self.tail * turn_rate

    def sideways(self, turn: Number, slide: Number) -> Number:
        """Return the reported point's way to the left, given the mass's; or likewise its speed."""
        return (self.overhang + self.tail) * turn + slide

    def turning_for(self, speed: Number, turn_rate: Number) -> Number:
        """Return the turn axis's rate that, beside the drive axis's `speed`, gives `turn_rate`."""
        return (turn_rate - self.turn.bias * speed) / self.turn.gain


def _flattened(part: Any, prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for entry in fields(part):
        value = getattr(part, entry.name)
        is_part = is_dataclass(value)
        flat |= _flattened(value, f"{entry.name}.") if is_part else {prefix + entry.name: value}
    return flat
