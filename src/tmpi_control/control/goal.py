"""One route from start to end: join it, drive each leg, and arrive."""

from __future__ import annotations

from math import dist, inf

from tmpi_control.control.arrival import Arrival, Tolerance
from tmpi_control.control.controller import Controller, Situation
from tmpi_control.control.leg import LegDrive
from tmpi_control.control.outcome import GoalFailedError, Outcome, Result
from tmpi_control.control.standstill import Standstill
from tmpi_control.geometry import STOP, Command, Line, Pose, distance_between, wrap
from tmpi_control.paths.curves import TightCurve
from tmpi_control.paths.lesson import Lesson
from tmpi_control.paths.route import BEHIND, Route

_MOVED_BY_HAND = 0.05
_SHUNTING_SPEED = 0.2
_SHORT_PATH = 0.3
_FINAL_APPROACH = 0.5
_SAME_END = 0.03


class Goal:
    """Gives the rates for each step, until it has a `result`."""

    def __init__(
        self, route: Route, controller: Controller, max_offset: float, lesson: Lesson | None = None
    ) -> None:
        self.route, self.lesson = route, lesson
        self.result: Result | None = None
        self.too_tight: TightCurve | None = None
        self.standstill = Standstill()
        self.along = self.offset = self.heading_error = 0.0
        self.heading: float | None = None
        """The route's direction at the robot, once that has joined it."""
        self._controller, self._max_offset = controller, max_offset
        self._drive: LegDrive | None = None
        self._arrival: Arrival | None = None
        self._left_at: Pose | None = None
        self._former: Goal | None = None
        self._must_join = True

    @property
    def remaining(self) -> float:
        """The way to go, over all laps."""
        return self.route.length - self.along

    @property
    def laps_done(self) -> int:
        """How many laps are over; the last one is with the arrival."""
        laps, length = self.route.laps, self.route.lap.length
        if self.result and self.result.outcome is Outcome.ARRIVED:
            return laps
        return min(max(int(self.along / length), 0), laps - 1) if length else 0

    @property
    def speed_limit(self) -> float:
        """Lower while it manoeuvres about the end."""
        return _SHUNTING_SPEED if self.detours and self.route.lap.final_yaw is not None else inf

    @property
    def detours(self) -> int:
        """How often the robot stood beside the end, and drove again."""
        return self._arrival.detours if self._arrival else 0

    def carry_on_from(self, former: Goal) -> None:
        """Keep the progress of an unfinished goal, if this is the same or leads to its end."""
        self._former = former._former or former
        self.standstill = former.standstill
        if self.route.resembles(former.route):
            self.along = former.along

    def needs_no(self, replan: Route) -> bool:
        """Tell whether another way to the same end would only disturb."""
        if self._left_at is None or not replan.ends_as(self.route):
            return False
        if self._arrival:
            return replan.length < 2 * _FINAL_APPROACH
        # Near the end there is no way left to ease a planner's latest hook in.
        tolerances = 2 if self.remaining < _FINAL_APPROACH else int(replan.is_rough)
        return replan.strays_from(self.route, self.remaining) < tolerances * replan.tolerance

    def resume(self) -> None:
        """Carry on after a break, from wherever the robot then is."""
        self._must_join = True
        self.standstill.restart()
        if self._former:
            self._former.resume()

    def was_blocked(self) -> None:
        """Let the arrival choose another move than the one that an obstacle has just stopped."""
        if self._arrival:
            self._arrival.resume()

    def rates(self, situation: Situation, tolerance: Tolerance) -> Command:
        """Take the next step."""
        if curve := self.too_tight:
            self.result = Result(Outcome.TOO_TIGHT, curve.x, curve.y, curve.radius)
            return STOP
        self.standstill.update(situation)
        try:
            if self._must_join:
                self._join(situation.pose)
            self._left_at = situation.pose
            return self._step(situation, tolerance)
        except GoalFailedError as failure:
            self.end(failure.outcome, situation.now.pose, failure.distance)
            return STOP

    def _step(self, situation: Situation, tolerance: Tolerance) -> Command:
        drive, pose = self._drive, situation.pose
        if self._arrival:
            self.along, yaw = self.route.length, self.route.lap.final_yaw
            if yaw is not None and self.detours:  # It backs off along the final heading.
                self.heading = yaw
            self.offset = Line(*self.route.end, self.heading or 0.0).errors(pose)[0]
            facing = drive.heading_error(pose) if drive else 0.0
            self.heading_error = facing if yaw is None else wrap(pose.yaw - yaw)
            if not (rates := self._arrival.rates(situation, self.standstill, tolerance)):
                self.end(Outcome.ARRIVED, situation.now.pose)
            return rates or STOP
        assert drive
        rates = drive.rates(situation, self.standstill)
        self.along, self.offset, self.heading = drive.along, drive.offset, drive.heading
        self.heading_error = drive.heading_error(pose)
        if (away := drive.distance_from(pose)) > self._max_offset:
            raise GoalFailedError(Outcome.OFF_PATH, away)
        if not rates:
            self._take_up(drive.leg.end)
            return self._step(situation, tolerance) if self._arrival else STOP
        return rates

    def _take_up(self, along: float, leg_from: float | None = None) -> None:
        """Begin to drive on from here, or else to arrive."""
        if leg := self.route.leg_from(along if leg_from is None else leg_from):
            self._drive = LegDrive(self.route, leg, along, self._controller, self.lesson)
            self._arrival = None
        else:
            self._arrival = Arrival(self.route, self._controller)

    def _join(self, pose: Pose) -> None:
        former, route = self._former or self, self.route
        is_resumed, left_at, drive = former._must_join, former._left_at, former._drive
        is_same = left_at is not None and route.resembles(former.route)
        has_stayed = left_at is not None and distance_between(left_at, pose) < _MOVED_BY_HAND
        same_end = left_at is not None and dist(route.end, former.route.end) < _SAME_END
        is_last_bit = same_end and route.length < 2 * _FINAL_APPROACH
        if (
            has_stayed
            and former._arrival
            and (is_same or (is_last_bit and route.length < _SHORT_PATH))
        ):
            self._drive, self.heading = drive, former.heading
            # Only the same goal carries on with the tries that it has left.
            self._arrival = self._arrival or Arrival(route, self._controller)
            self._arrival.resume()
        elif is_same and has_stayed and drive:
            scale = route.length / former.route.length
            self._take_up(scale * drive.along, scale * (drive.leg.start + drive.leg.end) / 2)
        else:
            along = former.along if is_same else None
            self._take_up(self._joining_point(pose, along, is_same or is_last_bit))
        if drive and self._drive and same_end and not (is_resumed or self._arrival):
            self._drive.carry_on_from(drive, is_same_leg=is_same)
        self._former, self._must_join = None, False

    def _joining_point(self, pose: Pose, former: float | None, is_replan: bool) -> float:
        route = self.route
        along, distance = route.joining_point(pose, former, self._max_offset)
        if distance > self._max_offset:
            self.offset = distance
            raise GoalFailedError(Outcome.TOO_FAR, distance)
        last_bit = min(max(route.length / 10, BEHIND), _FINAL_APPROACH)
        if not is_replan and route.length > _SHORT_PATH and along > route.length - last_bit:
            raise GoalFailedError(Outcome.WRONG_END, dist(pose[:2], route.lap.points[0]))
        return along

    def end(self, outcome: Outcome, pose: Pose, distance: float | None = None) -> None:
        """Give the goal its result; the distance is by default that from the end."""
        distance = dist(pose[:2], self.route.end) if distance is None else distance
        yaw = self.route.lap.final_yaw
        turned = None if yaw is None else wrap(pose.yaw - yaw)
        self.result = self.result or Result(outcome, pose.x, pose.y, distance, turned)
