"""The end of a goal: turn to the final heading, mend a miss, and measure both at rest."""

from __future__ import annotations

from collections import deque
from math import atan2, dist, inf, sqrt
from typing import NamedTuple

from tmpi_control.control.controller import Controller, Situation
from tmpi_control.control.leg import PATIENCE_S, LegDrive
from tmpi_control.control.outcome import GoalFailedError, Outcome
from tmpi_control.control.spot_turn import SpotTurn
from tmpi_control.control.standstill import Standstill
from tmpi_control.geometry import STOP, Command, Pose, along_arc, relative_to, wrap
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Leg, Route

_MOST_DETOURS, _MOST_TURNS = 4, 7
_SHUNTABLE = 0.06
_RUN_UP_PER_OFFSET, _LONGEST_RUN_UP = 8.0, 0.4
_RUN_UP_IN_ARCS = 2.0
_ROUGHLY = 0.1


class Tolerance(NamedTuple):
    """How near to the end counts as there, in metres and radians."""

    distance: float
    yaw: float


class Arrival:
    """Works with the point that the robot turns about, since any other swings out in a turn."""

    def __init__(self, route: Route, controller: Controller) -> None:
        self.route = route
        self.detours = 0
        """How often the robot stood beside the end, and drove again."""
        self._controller = controller
        self._first_yaw: float | None = None
        self._turns, self._may_reverse = 0, True
        self._drives: deque[LegDrive] = deque()
        self.resume()

    def resume(self) -> None:
        """Carry on after a break. One in reverse may mean that the guard does not allow that."""
        self._may_reverse &= not (self._drives and self._drives[0].leg.backwards)
        self._drives.clear()
        self._turn: SpotTurn | None = None
        self._waiting_since = inf

    def rates(
        self, situation: Situation, standstill: Standstill, tolerance: Tolerance
    ) -> Command | None:
        """Return the next rates, or None once the robot rests at the end."""
        while self._drives:
            if rates := self._drives[0].rates(situation.at_axle(), standstill):
                return rates
            self._drives.popleft()
        if self._turn and (rates := self._turn.rates(situation, self._heading(situation))):
            return rates
        self._turn, self._waiting_since = None, min(self._waiting_since, situation.time)
        turns = self.route.lap.final_yaw is not None or self.detours > 0
        is_sure = situation.uneased < tolerance.distance / 2
        if not (is_sure and standstill.is_at_rest(situation)) or (
            turns and standstill.is_turning(situation)
        ):
            if situation.time - self._waiting_since > PATIENCE_S:
                raise GoalFailedError(Outcome.RESTLESS)
            return situation.easing_off()
        self._waiting_since = inf
        self._choose_move(situation, tolerance)
        return STOP if self._drives or self._turn else None

    def _heading(self, situation: Situation) -> float:
        """Return the final heading: if none is given, that with which the robot came."""
        if self._first_yaw is None:
            self._first_yaw = situation.now.pose.yaw
        final_yaw = self.route.lap.final_yaw
        return self._first_yaw if final_yaw is None else final_yaw

    def _choose_move(self, situation: Situation, tolerance: Tolerance) -> None:
        """Begin the next move, unless the robot is there."""
        pose, model, heading = situation.now.pose, situation.model, self._heading(situation)
        is_given = self.route.lap.final_yaw is not None
        if not is_given and self.detours > 1:  # Turning back has spoilt the first one.
            heading = pose.yaw
        allowed = tolerance.distance + model.noise.position
        is_near = dist(pose[:2], self.route.end) <= allowed
        yaw_error = abs(wrap(pose.yaw - heading))
        if is_near and yaw_error <= (tolerance.yaw if is_given else _ROUGHLY):
            return
        axle, mark = (
            along_arc(p, -model.overhang, 0.0) for p in (pose, Pose(*self.route.end, heading))
        )
        if model.is_car:
            if is_given or not is_near:
                self._shunt_car(situation, axle, mark, allowed)
            return
        # Far off the axle, a heading that is good enough can still put the point beside the end.
        allowed_yaw = min(tolerance.yaw, allowed / (2 * abs(model.overhang) + 1e-9))
        miss = dist(axle[:2], mark[:2])
        shunts = is_given and self._may_reverse and miss <= _SHUNTABLE + abs(model.overhang) / 2
        turns_first = yaw_error > allowed_yaw and (shunts or miss <= allowed)
        if turns_first and self._turns < _MOST_TURNS:
            self._turns += 1
            self._turn = SpotTurn(precision=allowed_yaw / 2)
        elif not turns_first and self.detours < _MOST_DETOURS:
            self.detours += 1
            if shunts:
                seen = relative_to(mark, axle)
                run_up = min(_RUN_UP_PER_OFFSET * abs(seen.y), _LONGEST_RUN_UP)
                self._shunt(seen, mark, run_up * (abs(seen.y) > allowed / 2))
            else:
                self._drive(
                    axle,
                    mark
                    if is_given or self.detours == 1
                    else self._short_of_the_end(axle, model.overhang),
                )
        elif is_given or not is_near:
            raise GoalFailedError(Outcome.MISSED)

    def _shunt_car(self, situation: Situation, axle: Pose, mark: Pose, allowed: float) -> None:
        """Mend a small miss in the one way that a car can, with a run-up for its circle."""
        model = situation.model
        miss, radius = relative_to(mark, axle), 1 / abs(model.turn.gain * situation.limits.turn.top)
        run_up = _RUN_UP_IN_ARCS * (sqrt(abs(miss.y) * radius) + abs(miss.yaw) * radius)
        is_aligned = abs(miss.y) < allowed / 2 and abs(miss.yaw) < _ROUGHLY / 2
        if self.detours == _MOST_DETOURS or not self._may_reverse or run_up > 1.5 * radius:
            raise GoalFailedError(Outcome.MISSED)
        self.detours += 1
        self._shunt(miss, mark, 0.0 if is_aligned else run_up)

    def _short_of_the_end(self, axle: Pose, overhang: float) -> Pose:
        """Return where the axle is when the robot has driven straight to the end."""
        x, y = self.route.end
        return along_arc(Pose(x, y, atan2(y - axle.y, x - axle.x)), -overhang, 0.0)

    def _shunt(self, miss: Pose, mark: Pose, run_up: float) -> None:
        """Back off along the final heading, and come in again: robots wander in a wide turn.

        A robot that has reversed in, as into a dock, leaves forwards.
        """
        docks = bool(self.route.lap.backwards[-1:].any())
        way_out = max(run_up, miss.x) if docks else min(-run_up, miss.x)
        here, out = (along_arc(mark, way, 0.0) for way in (miss.x, way_out))
        self._drive(here, out, backwards=not docks)
        self._drive(out, mark, backwards=docks)

    def _drive(self, start: Pose, end: Pose, *, backwards: bool = False) -> None:
        route = Route(Path.through([start[:2], end[:2]]))
        if route.length:
            leg = Leg(0.0, route.length, backwards)
            self._drives.append(LegDrive(route, leg, 0.0, self._controller))
