"""The policy of tmpi_pooled: a plan, and the model of the robot that it was made for."""

from __future__ import annotations

from math import inf, sin
from typing import Any

from numpy.typing import NDArray

from tmpi_control.geometry import Floats, along_arc, clamp, wrap
from tmpi_control.learning.experience import Observation
from tmpi_control.learning.lattice import Lattice
from tmpi_control.learning.policy import Pilot, Policy
from tmpi_control.settings import Settings
from tmpi_control.task.grid import ACTIONS, turn_rates
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.predictor import Predictor

_DISTURBANCE_TIME_S = 2.0


class PlannedPolicy(Policy):
    """Interpolates `steering`: Q of the three actions, or else the turn rate to achieve."""

    def __init__(
        self,
        settings: Settings,
        estimate: Estimate,
        deltas: Floats,
        alphas: Floats,
        steering: Floats,
        values: Floats,
    ) -> None:
        super().__init__(settings)
        self.estimate = estimate
        self.model = estimate.model
        self._lattice = Lattice(deltas, alphas)
        self._continuous = settings.steering == "continuous"
        self._steering = steering.reshape(*self._lattice.shape, 1 if self._continuous else ACTIONS)
        self._values = values.reshape(*self._lattice.shape, 1)

    def tables(self) -> dict[str, NDArray[Any]]:
        """Return the plan."""
        return {
            "deltas": self._lattice.deltas,
            "alphas": self._lattice.alphas,
            "steering": self._steering,
            "values": self._values,
        }

    def value(self, delta: float, alpha: float) -> float:
        """Return the planner's cost to go."""
        return float(self._lattice.interpolate(self._values, delta, wrap(alpha))[0])

    def _turn_rate(self, delta: float, alpha: float, disturbance: float = 0.0) -> float:
        settings, model = self.settings, self.model
        steering = self._lattice.interpolate(self._steering, delta, alpha)
        if not self._continuous:
            return turn_rates(settings)[steering.argmin()]
        speed = model.targets(settings.speed, 0.0)[0]
        rate = model.turning_for(speed, float(steering[0]) - disturbance)
        return clamp(model.command_for(speed, rate).turn_rate, settings.max_turn_rate)

    def pilot(self) -> Pilot:
        """Return a function that steers for where the robot will be when a command takes effect."""
        model = self.model
        predictor = Predictor(model, _DISTURBANCE_TIME_S if self._continuous else inf)

        def steer(observation: Observation) -> float:
            now = predictor.update(observation.time, observation.pose, observation.commands)
            pose, drivetrain, (_, disturbance, _) = now.after(model.turn.dead_time)
            delta, alpha = observation.line.errors(along_arc(pose, -model.overhang, 0.0))
            # A lagging robot trails one without lag, which is the robot that was planned for.
            speed, drift = model.motion(drivetrain.drive.rate, 0.0)
            delta += model.turn.lag * speed * sin(alpha)
            alpha += model.turn.gain * model.turn_scale(speed) * drivetrain.turn.coasting()
            alpha += model.turn.lag * (drift + disturbance)
            return self._turn_rate(delta, wrap(alpha), disturbance)

        return steer
