"""Pure pursuit (Coulter, 1992), the classical controller to compare with."""

from __future__ import annotations

from dataclasses import dataclass

from tmpi_control.control.controller import Reference, Situation
from tmpi_control.geometry import Command, Pose, clamp, relative_to
from tmpi_control.paths.route import BEHIND


def curvature_towards(pose: Pose, aim: complex) -> float:
    """Return that of the arc from a pose through a point."""
    ahead, left, _ = relative_to(pose, Pose(aim.real, aim.imag, 0.0))
    return 2 * left / max(ahead**2 + left**2, 1e-6)


@dataclass(frozen=True)
class PurePursuit:
    """Steers along the arc that meets the path one lookahead away."""

    lookahead: float
    predicts: bool = False
    """Whether it steers from the predicted pose, and allows for the model's gains."""

    def rates(self, situation: Situation, reference: Reference) -> Command:
        """Return the plan's speed, and the arc's turn rate at that speed."""
        speed, model, pose = reference.speed_for(situation), situation.model, situation.pose
        if self.predicts:
            pose = situation.ahead.after(model.turn.lag).pose
        aim = reference.plan.stretch.point_at_range(pose, reference.along - BEHIND, self.lookahead)
        turn_rate = speed * curvature_towards(pose, aim)
        if self.predicts or model.is_car:
            turn_rate = model.turning_for(speed, model.drive.gain * turn_rate)
        return Command(speed, clamp(turn_rate, situation.limits.turn.top))
