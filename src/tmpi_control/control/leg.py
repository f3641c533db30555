"""Driving one leg of a route: face along it, drive, and come to rest at its end."""

from __future__ import annotations

from math import dist, inf, pi

from tmpi_control.control.avoidance import slowed_for_obstacles
from tmpi_control.control.controller import Controller, Reference, Situation
from tmpi_control.control.horizon import LONGEST_S
from tmpi_control.control.outcome import GoalFailedError, Outcome
from tmpi_control.control.spot_turn import SpotTurn
from tmpi_control.control.standstill import Standstill
from tmpi_control.control.wheel_turn import WheelTurn
from tmpi_control.geometry import STOP, Command, Pose, wrap
from tmpi_control.paths.lesson import Lesson
from tmpi_control.paths.route import BEHIND, Leg, Route
from tmpi_control.paths.speed_plan import SpeedPlan
from tmpi_control.paths.stretch import OVERHANGS_SEEN, Stretch

PATIENCE_S = 10.0
_SHORT = 0.4
"""A robot that rests further than this share of its precision before a leg's end creeps on."""
_SPARE = 1.0
"""A stretch is laid this much longer than needed, so that it serves many steps."""
_PROGRESS = 0.01
_SETTLED_AFTER = 0.3
"""From rest, a robot's errors are its usual ones after this way."""


class Stall:
    """Notices when the way to go has not shrunk for long."""

    def __init__(self) -> None:
        self._gained, self._progressed_at = 0.0, inf
        self.to_go: float | None = None
        """To be cleared when it is measured along another path."""

    def excuse(self, seconds: float) -> None:
        """Do not count some time."""
        self._progressed_at += seconds

    def check(self, time: float, to_go: float) -> None:
        """Take the next step, or fail."""
        self._gained += 0.0 if self.to_go is None else self.to_go - to_go
        if self._gained > _PROGRESS or self._progressed_at == inf:
            self._gained, self._progressed_at = 0.0, time
        self.to_go = to_go
        if time - self._progressed_at > PATIENCE_S:
            raise GoalFailedError(Outcome.NO_PROGRESS)


class LegDrive:
    """A leg that is driven backwards is driven forwards by the robot's mirror image."""

    def __init__(
        self,
        route: Route,
        leg: Leg,
        along: float,
        controller: Controller,
        lesson: Lesson | None = None,
    ) -> None:
        self.route, self.leg, self.along = route, leg, max(along, leg.start)
        self.offset = self.heading = 0.0
        """To the left of the route, and the route's direction there."""
        self.stall = Stall()
        self._controller, self._lesson = controller, lesson
        self._plan: SpeedPlan | None = None
        self._turn, self._stopping_since = SpotTurn(), inf
        self._wheel_turn = WheelTurn()
        self._usual_from = self.along + _SETTLED_AFTER

    def carry_on_from(self, former: LegDrive, *, is_same_leg: bool) -> None:
        """Take over from the drive of a path that this one replaces."""
        self.stall, former.stall.to_go = former.stall, None
        if is_same_leg:
            self._turn, self._stopping_since = former._turn, former._stopping_since
            self._usual_from = former._usual_from
        elif former._turn.is_under_way:
            self._turn = former._turn

    def distance_from(self, pose: Pose) -> float:
        """Return how far a pose is from the point that has been reached."""
        return dist(pose[:2], self.route.at([min(self.along, self.leg.end)])[0])

    def heading_error(self, pose: Pose) -> float:
        """Return how far to the left of the way that it should the robot faces."""
        return wrap(pose.yaw - self.heading - pi * self.leg.backwards)

    def rates(self, situation: Situation, standstill: Standstill) -> Command | None:
        """Return the next rates, or None once the robot rests at the end."""
        if not self.leg.backwards:
            return self._forwards(situation, standstill)
        rates = self._forwards(situation.mirrored(), standstill)
        return rates and Command(-rates.speed, rates.turn_rate)

    def _forwards(self, situation: Situation, standstill: Standstill) -> Command | None:
        reference = self._reference(situation)
        if situation.rates.speed < 0:
            return situation.easing_off()
        stretch, model = reference.plan.stretch, situation.model
        braking = model.drive.gain * model.drive.braking_travel(situation.rates.speed)
        to_go = stretch.end - reference.committed - braking
        # Stop when one more step of creeping would end further from the mark than this one.
        if to_go <= situation.limits.drive.creep * situation.period / 2:
            self._stopping_since = min(self._stopping_since, situation.time)
        if self._stopping_since < inf:
            return self._settle(situation, standstill, to_go)
        if turning := (
            self._wheel_turn.rates(situation, reference)
            if model.is_car
            else self._turn.rates(situation, stretch.yaw(reference.along, model.overhang))
        ):
            self.stall.excuse(situation.period)
            return turning
        if situation.is_blocked:
            self.stall.excuse(situation.period)
        self.stall.check(situation.time, stretch.end - self.along + abs(self.offset))
        return self._controller.rates(situation, reference)

    def _reference(self, situation: Situation) -> Reference:
        model, rate = situation.model, max(situation.rates.speed, 0.0)
        plan = self._plan = self._plan_for(situation)
        stretch = plan.stretch
        self.along, self.offset = stretch.locate(situation.pose, self.along - BEHIND)
        self.heading = float(stretch.heading(self.along))
        along, offset = stretch.locate(situation.now.pose, self.along - BEHIND)
        if self._lesson and along > self._usual_from:
            self._lesson.add(along, offset, stretch.shift(along), model.noise.position)
        to_come = situation.now.drivetrain.drive.travel_to_rest(situation.time)
        to_come -= model.drive.braking_travel(rate)
        plan = slowed_for_obstacles(plan, situation, along, backwards=self.leg.backwards)
        return Reference(plan, along, along + model.drive.gain * max(to_come, 0.0))

    def _plan_for(self, situation: Situation) -> SpeedPlan:
        """Return a plan that reaches as far as the controller looks."""
        model, limits, plan = situation.model, situation.limits, self._plan
        speed = model.drive.gain * max(limits.drive.top, situation.rates.speed)
        seconds = model.drive.delay + LONGEST_S + speed / limits.drive.planned_braking
        beside = OVERHANGS_SEEN * abs(model.overhang)
        first = self.along - BEHIND - beside
        last = self.along + speed * seconds + beside + 2 * self._controller.lookahead
        if plan and plan.stretch.covers(first, last) and plan.limits.drive.top == limits.drive.top:
            return plan if plan.limits is limits else SpeedPlan(plan.stretch, model, limits)
        span = first - BEHIND, last + _SPARE
        stretch = Stretch(self.route, self.leg, span, limits.drive.top, self._lesson)
        return SpeedPlan(stretch, model, limits)

    def _settle(self, situation: Situation, standstill: Standstill, to_go: float) -> Command | None:
        """Come to rest, and then creep on if short of the mark."""
        limits = situation.limits
        if not standstill.is_at_rest(situation):
            if situation.time - self._stopping_since > PATIENCE_S:
                raise GoalFailedError(Outcome.RESTLESS)
            return situation.easing_off()
        if to_go > max(_SHORT * limits.precision, limits.drive.creep * situation.period):
            self._stopping_since = inf
            return STOP
        return None
