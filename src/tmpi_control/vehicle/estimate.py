"""A model, with how far it can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from itertools import chain
from math import isfinite
from operator import attrgetter
from typing import Any

from tmpi_control.vehicle.car import VEHICLES, CarModel
from tmpi_control.vehicle.model import VehicleModel

MISFITS = ("speed", "turn_rate", "sideways_speed")
RAMP_RANGES = {
    "drive.acceleration": (0.4, 1.5),
    "drive.braking": (0.25, 1.5),
    "turn.acceleration": (1.0, 6.0),
    "turn.braking": (1.0, 6.0),
}
"""The ramps that we ask of a robot that has shown nothing, and at most, for a smooth ride."""
_SIGNED = ("gain", "bias", "overhang", "tail")
_LONGEST_DELAY_S = 5.0
_BEYOND_SEEN_STEERING = 1.5


@dataclass(frozen=True)
class Estimate:
    """What the driving has shown of a robot. It never changes: better knowledge is a new one."""

    model: VehicleModel
    uncertainty: Mapping[str, float] = field(default_factory=dict)
    """The standard deviation of each term that was taken."""
    assured: Mapping[str, float] = field(default_factory=dict)
    """For each of `RAMP_RANGES`, the least value that the driving leaves possible."""
    seen: Mapping[str, float] = field(default_factory=dict)
    """The highest `speed`, `turn_rate` and `lateral_acceleration` that were commanded.

    Of a car, its `steering` too.
    """
    misfit: Mapping[str, float] = field(default_factory=dict)
    """The usual error of the predicted `speed`, `turn_rate` and `sideways_speed`."""
    quality: float = 0.0
    """The share of the robot's turning, over half a second at a time, that the model explains."""
    steps: int = 0

    def ramp(self, name: str) -> float:
        """Return the acceleration or braking that the robot can be relied on for."""
        return self.assured.get(name, RAMP_RANGES[name][0])

    @property
    def steering_limit(self) -> float:
        """The most steering that a car may be asked for."""
        return min(self.model.turn.top, _BEYOND_SEEN_STEERING * self.seen.get("steering", 2.0))

    @property
    def turning_radius(self) -> float:
        """The tightest curve that it can be relied on for."""
        model = self.model
        return model.radius_at(self.steering_limit) if isinstance(model, CarModel) else 0.0

    def as_json(self) -> dict[str, Any]:
        """Return everything by name."""
        content = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return content | {"model": self.model.parameters(), "vehicle": self.model.kind}

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Estimate:
        """Return the estimate that `as_json` gave; raise ValueError if no robot is like that."""
        entries = dict(content)
        vehicle = VEHICLES[entries.pop("vehicle", VehicleModel.kind)]
        estimate = cls(**{**entries, "model": vehicle.of(content["model"])})
        model, evidence = estimate.model, (estimate.uncertainty, estimate.seen, estimate.misfit)
        for name, value in chain(*(part.items() for part in (model.parameters(), *evidence))):
            if not isfinite(value) or (value < 0 and not name.endswith(_SIGNED)):
                raise ValueError(f"the robot's {name} cannot be {value}")
        positive = [model.drive.gain, abs(model.turn.gain), *estimate.assured.values()]
        positive += [model.wheels.top, model.wheels.is_ideal or model.wheels.half_track]
        for axis in (model.drive, model.turn):
            positive += [axis.acceleration, axis.braking, axis.top, _LONGEST_DELAY_S - axis.delay]
        if not all(value > 0 for value in positive):
            raise ValueError("the robot's model is impossible")
        if estimate.steps > 0 and not (estimate.seen and set(MISFITS) <= set(estimate.misfit)):
            raise ValueError("the evidence for the robot's model is missing")
        attrgetter("drive", *estimate.uncertainty)(model)  # Each must be a term of the model.
        return estimate
