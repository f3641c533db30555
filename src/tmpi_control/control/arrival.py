"""The end of a goal: mend a miss, turn to the final heading, and measure both at rest."""

from __future__ import annotations

from math import atan2, cos, dist, inf
from typing import NamedTuple

from tmpi_control.control.controller import Controller, Situation
from tmpi_control.control.leg import PATIENCE_S, LegDrive
from tmpi_control.control.outcome import GoalFailedError, Outcome
from tmpi_control.control.spot_turn import SpotTurn
from tmpi_control.control.standstill import Standstill
from tmpi_control.geometry import STOP, Command, Pose, along_arc, wrap
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Leg, Route

_MOST_DETOURS, _MOST_TURNS = 3, 6
_MARGIN = 0.8
"""The share of the tolerance beyond which a miss is mended, if a turn is still to follow."""
_ROUGHLY = 0.1


class Tolerance(NamedTuple):
    """How near to the end counts as there, in metres and radians."""

    distance: float
    yaw: float


class Arrival:
    """Works with the point that the robot turns about, since any other swings out in a turn."""

    def __init__(self, route: Route, controller: Controller, *, may_reverse: bool) -> None:
        self.route = route
        """May be replaced by one with nearly the same end."""
        self.detours = 0
        """How often the robot stood beside the end, and went straight for it."""
        self._controller, self._may_reverse = controller, may_reverse
        self._first_yaw: float | None = None
        self._turns = 0
        self.resume()

    def resume(self) -> None:
        """Carry on after a break."""
        self._detour: LegDrive | None = None
        self._turn: SpotTurn | None = None
        self._waiting_since = inf

    def rates(
        self, situation: Situation, standstill: Standstill, tolerance: Tolerance
    ) -> Command | None:
        """Return the next rates, or None once the robot rests at the end."""
        if self._detour and (rates := self._detour.rates(situation.at_axle(), standstill)):
            return rates
        if self._turn and (rates := self._turn.rates(situation, self._heading(situation))):
            return rates
        self._detour = self._turn = None
        self._waiting_since = min(self._waiting_since, situation.time)
        turns = self.route.lap.final_yaw is not None or self.detours > 0
        if not standstill.is_at_rest(situation) or (turns and standstill.is_turning(situation)):
            if situation.time - self._waiting_since > PATIENCE_S:
                raise GoalFailedError(Outcome.RESTLESS)
            return situation.easing_off()
        self._waiting_since = inf
        return None if self._is_done(situation, tolerance) else STOP

    def _heading(self, situation: Situation) -> float:
        """Return the final heading: if none is given, that with which the robot came."""
        if self._first_yaw is None:
            self._first_yaw = situation.now.pose.yaw
        final_yaw = self.route.lap.final_yaw
        return self._first_yaw if final_yaw is None else final_yaw

    def _is_done(self, situation: Situation, tolerance: Tolerance) -> bool:
        """Tell whether the robot is there, and otherwise begin the next move."""
        pose, model, heading = situation.now.pose, situation.model, self._heading(situation)
        is_given = self.route.lap.final_yaw is not None
        is_near = dist(pose[:2], self.route.end) <= tolerance.distance + model.noise.position
        allowed = tolerance.yaw if is_given or not is_near else _ROUGHLY
        is_facing = abs(wrap(pose.yaw - heading)) <= allowed
        if is_near and is_facing:
            return True
        axle, mark = (
            along_arc(p, -model.overhang, 0.0) for p in (pose, Pose(*self.route.end, heading))
        )
        is_beside = dist(axle[:2], mark[:2]) > _MARGIN * tolerance.distance + model.noise.position
        if is_beside and self.detours < _MOST_DETOURS:
            self.detours += 1
            self._detour = self._straight(axle, mark)
        elif not is_facing and self._turns < _MOST_TURNS:
            self._turns += 1
            self._turn = SpotTurn(precision=tolerance.yaw / 2)
        elif is_given or not is_near:
            raise GoalFailedError(Outcome.MISSED)
        return not (self._detour or self._turn)

    def _straight(self, start: Pose, end: Pose) -> LegDrive:
        route = Route(Path.through([start[:2], end[:2]]))
        is_behind = cos(atan2(end.y - start.y, end.x - start.x) - start.yaw) < 0
        leg = Leg(0.0, route.length, backwards=self._may_reverse and is_behind)
        return LegDrive(route, leg, 0.0, self._controller)
