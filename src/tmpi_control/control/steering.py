"""From the `controller` setting and a policy to what the follower steers with."""

from __future__ import annotations

from tmpi_control.control.controller import Controller
from tmpi_control.control.predictive import PredictiveController
from tmpi_control.control.pure_pursuit import PurePursuit
from tmpi_control.control.table import TableController
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy
from tmpi_control.settings import Settings
from tmpi_control.vehicle.car import VEHICLES
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.parts import Axis

_UNKNOWN_AXIS = Axis(dead_time=0.25)


def steering_for(settings: Settings, policy: Policy | None) -> tuple[Controller, Estimate]:
    """Return the controller, and the model by which speeds, stops and spot turns are planned."""
    planned = policy if isinstance(policy, PlannedPolicy) else None
    controller: Controller
    if policy is None or settings.controller != "policy":
        controller = PurePursuit(settings.lookahead, settings.controller == "predicted_pursuit")
    else:
        controller = PredictiveController() if planned else TableController(policy)
    unknown = Estimate(VEHICLES[settings.vehicle](_UNKNOWN_AXIS, _UNKNOWN_AXIS))
    return controller, planned.estimate if planned else unknown
