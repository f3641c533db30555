"""A car: the same two axes as any robot, of which the second sets a curvature."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import mul
from typing import Any, ClassVar

from tmpi_control.geometry import Command, Number
from tmpi_control.vehicle.model import VehicleModel

_STANDING = 1e-9


@dataclass(frozen=True)
class CarModel(VehicleModel):
    """The turn axis is the steering, in commanded turn rate over commanded speed.

    So its `top` is the steering's limit, its ramps are the steering's speed, and its `bias` the
    steering's offset. With Ackermann commands, its `gain` is one metre over the wheelbase.
    """

    kind: ClassVar[str] = "car"
    is_car: ClassVar[bool] = True

    @staticmethod
    def steering_of(speed: Number, turn_rate: Number) -> Any:
        """Return the commanded curvature. Told to stand, a car straightens its wheels."""
        return turn_rate * speed / (speed * speed + _STANDING**2)

    @property
    def turning_radius(self) -> float:
        """That of the wider side; zero if the steering has shown no limit."""
        return self.radius_at(self.turn.top)

    def radius_at(self, steering: float) -> float:
        """Return the radius of the wider of the two circles with this much steering."""
        curvature = abs(self.turn.gain) * steering
        return 1 / max(curvature - abs(self.turn.bias), curvature / 2)

    @cached_property
    def mirrored(self) -> VehicleModel:
        """The same car, with its back for its front. The same steering turns it the other way."""
        turn = replace(self.turn, gain=-self.turn.gain, bias=-self.turn.bias)
        return replace(self, turn=turn, overhang=-self.overhang, tail=-self.tail)

    @property
    def with_its_wheelbase_known(self) -> CarModel:
        """The same car, behind a driver that turns true curvatures into its steering angles."""
        turn, gain = self.turn, abs(self.turn.gain)
        limits = {name: gain * getattr(turn, name) for name in ("top", "acceleration", "braking")}
        return replace(self, turn=replace(turn, gain=turn.gain / gain, **limits))

    def calibrated(self, distance_scale: float, yaw_scale: float, veer: float) -> VehicleModel:
        """Return it likewise. The same turn over a longer distance is a smaller curvature."""
        drive, turn = self.drive, self.turn
        return replace(
            self,
            drive=replace(drive, gain=distance_scale * drive.gain),
            turn=replace(
                turn,
                gain=yaw_scale * turn.gain / distance_scale,
                bias=(yaw_scale * turn.bias + veer) / distance_scale,
            ),
        )

    def turn_scale(self, speed: float) -> float:
        """Return the speed, since a curvature turns a car only as it drives."""
        return abs(speed)

    def targets(self, speed: Number, turn_rate: Number) -> tuple[Number, Number]:
        """Return the speed and the steering that a command leads to."""
        return self.drive.passed(speed), self.turn.passed(self.steering_of(speed, turn_rate))

    def command_for(self, speed: float, turn_rate: float, margin: float = 1.0) -> Command:
        """Return the command for a speed, and for a steering in place of `turn_rate`."""
        sent = self.drive.command_for(speed, margin)
        return Command(sent, sent * turn_rate)

    def motion(
        self, driven: Number, turned: Number, span: Any = 1.0, times: Callable[..., Any] = mul
    ) -> tuple[Number, Number]:
        """Return the distance and the turn; `turned` over `span` is the mean steering."""
        distance = self.drive.gain * driven
        steered = times(distance, turned) * self.turn.gain / span
        return distance, steered + self.turn.bias * distance

    def turning_for(self, speed: Number, turn_rate: Number) -> Number:
        """Return the steering that, at the drive axis's `speed`, gives `turn_rate`."""
        curvature = self.steering_of(self.drive.gain * speed, turn_rate)
        steering: Number = (curvature - self.turn.bias) / self.turn.gain
        return steering


VEHICLES = {model.kind: model for model in (VehicleModel, CarModel)}
