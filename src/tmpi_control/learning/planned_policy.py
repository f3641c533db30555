"""The policy of tmpi_pooled: a plan, and the model of the robot that it was made for."""

from __future__ import annotations

from dataclasses import astuple
from math import sin
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats, clamp, wrap
from tmpi_control.learning.experience import Observation
from tmpi_control.learning.lattice import Lattice
from tmpi_control.learning.policy import Pilot, Policy
from tmpi_control.learning.predictor import Predictor
from tmpi_control.settings import Settings
from tmpi_control.task.grid import ACTIONS, turn_rates
from tmpi_control.task.response import Response


class PlannedPolicy(Policy):
    """Interpolates `steering`: Q of the three actions, or else the turn rate to achieve."""

    def __init__(
        self,
        settings: Settings,
        response: Floats,
        deltas: Floats,
        alphas: Floats,
        steering: Floats,
        values: Floats,
    ) -> None:
        super().__init__(settings)
        self.response = Response(*response.tolist())
        if not self.response.turn_gain or min(self.response.dead_time, self.response.lag) < 0:
            raise ValueError("the robot's response is impossible")
        self._lattice = Lattice(deltas, alphas)
        self._continuous = settings.steering == "continuous"
        self._steering = steering.reshape(*self._lattice.shape, 1 if self._continuous else ACTIONS)
        self._values = values.reshape(*self._lattice.shape, 1)

    @classmethod
    def of(
        cls,
        settings: Settings,
        response: Response,
        lattice: Lattice,
        steering: Floats,
        values: Floats,
    ) -> PlannedPolicy:
        """Make the policy from what the planner works with."""
        return cls(
            settings, np.array(astuple(response)), lattice.deltas, lattice.alphas, steering, values
        )

    def tables(self) -> dict[str, NDArray[Any]]:
        """Return the response and the plan."""
        return {
            "response": np.array(astuple(self.response)),
            "deltas": self._lattice.deltas,
            "alphas": self._lattice.alphas,
            "steering": self._steering,
            "values": self._values,
        }

    def value(self, delta: float, alpha: float) -> float:
        """Return the planner's cost to go."""
        return float(self._lattice.interpolate(self._values, delta, wrap(alpha))[0])

    def _turn_rate(self, delta: float, alpha: float) -> float:
        return self._command(delta, alpha, self.settings.speed, 0.0)

    def _command(self, delta: float, alpha: float, speed: float, feedforward: float) -> float:
        settings = self.settings
        steering = self._lattice.interpolate(self._steering, delta, alpha)
        if not self._continuous:
            return turn_rates(settings)[steering.argmin()]
        # At a lower speed, a turn slower in proportion draws the same curve.
        wanted = float(steering[0]) * speed / settings.speed + feedforward
        return clamp(self.response.command_for(speed, wanted), settings.max_turn_rate)

    def pilot(self) -> Pilot:
        """Return a function that steers for where the robot will be when a command takes effect."""
        response, step = self.response, self.settings.step
        predictor = Predictor(response, tracks_disturbance=self._continuous)
        lag = response.lag

        def steer(observation: Observation) -> float:
            pose, speed, turn_rate = predictor.ahead(observation)
            reference = observation.reference
            delta, alpha = reference.errors(pose)
            # A lagging robot trails one without lag, which is the robot that was planned for.
            lead = lag * (turn_rate - speed * reference.curvature(pose, 0.0))
            delta += lag * speed * sin(alpha)
            curvature = reference.curvature(pose, speed * (lag + step / 2))
            # Speed lags just as the turn rate does, so it is the commands that set the curve.
            settled_speed = response.settled(observation.speed, turn_rate / response.turn_gain)[0]
            feedforward = settled_speed * curvature - predictor.disturbance
            return self._command(delta, wrap(alpha + lead), observation.speed, feedforward)

        return steer
