"""What the controller tells the guard of itself and the robot."""

from __future__ import annotations

from typing import NamedTuple

from tmpi_control.vehicle.model import VehicleModel


class Needs(NamedTuple):
    """The limits and the traits that the guard goes by."""

    speed: float
    """The ceiling."""
    delay: float = 0.0
    """How long the model says that the robot takes to obey."""
    is_idle: bool = False
    """Whether it has nothing to do, so that others may drive."""
    steering_gain: float = 0.0
    """A car's real curvature for each commanded one, or zero while unknown."""
    steering_bias: float = 0.0
    """Its curvature when told to go straight."""
    turning_radius: float = 0.0
    """That of its wider side at full lock, or zero while unknown."""

    def with_steering_of(self, model: VehicleModel) -> Needs:
        """Add how a car steers, from a model that was learned of it."""
        if not model.is_car:
            return self
        return self._replace(
            steering_gain=model.turn.gain,
            steering_bias=model.turn.bias,
            turning_radius=model.turning_radius,
        )
