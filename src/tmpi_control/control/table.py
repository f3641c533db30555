"""Following a path with a policy that was learned on the paper's grid."""

from __future__ import annotations

from dataclasses import dataclass

from tmpi_control.control.controller import Reference, Situation
from tmpi_control.geometry import Command, clamp
from tmpi_control.learning.policy import Policy
from tmpi_control.paths.route import BEHIND


@dataclass(frozen=True)
class TableController:
    """Takes the path's tangent for the policy's line."""

    policy: Policy
    lookahead: float = 0.0

    def rates(self, situation: Situation, reference: Reference) -> Command:
        """Return the plan's speed, and the policy's turn rate."""
        stretch, speed = reference.plan.stretch, reference.speed_for(situation)
        along, delta = stretch.locate(situation.pose, reference.along - BEHIND)
        turn_rate = self.policy.turn_rate(delta, situation.pose.yaw - float(stretch.heading(along)))
        # The table is for the speed that it learned at; this keeps its curves the same.
        turn_rate *= speed / self.policy.settings.speed
        steering = situation.model.steering_of(speed, turn_rate)
        return Command(speed, clamp(steering, situation.limits.turn.top))
