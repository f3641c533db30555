"""The following loop: it takes goal after goal, and outlives each model of the robot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import inf

from tmpi_control.control.arrival import Tolerance
from tmpi_control.control.avoidance import followers_monitor, permitted
from tmpi_control.control.controller import Controller, Situation
from tmpi_control.control.goal import Goal
from tmpi_control.control.outcome import Outcome, Result, TrackingSample
from tmpi_control.control.placement import Placement
from tmpi_control.control.wariness import Wariness
from tmpi_control.geometry import STOP, Command, Pose, clamp, placed_in, relative_to, wrap
from tmpi_control.paths.curves import first_too_tight, reversing_at_cusps
from tmpi_control.paths.lesson import Lesson
from tmpi_control.paths.route import Route
from tmpi_control.settings import Settings
from tmpi_control.vehicle.drift import Drift
from tmpi_control.vehicle.drives import Drive, DriveCutter, command_memory
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.limits import DEADBAND_MARGIN, Grip, Limits
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.predictor import Predictor

_DISTURBANCE_TIME_S = 0.35
_PERIOD_SMOOTHING = 0.1
_GENTLE_TURN = 0.3
_YAW_TOLERANCE, _COARSE_YAW_TOLERANCE = 0.03, 0.1


class Follower:
    """Time and pose go in, and a command comes out."""

    def __init__(
        self,
        settings: Settings,
        controller: Controller,
        estimate: Estimate,
        on_step: Callable[[TrackingSample], None] = lambda _: None,
        on_drive: Callable[[Drive], None] = lambda _: None,
    ) -> None:
        """`on_drive` gets each piece of undisturbed driving, to learn from."""
        self.estimate = estimate
        """May be replaced at any time, from any thread."""
        self.speed = settings.speed
        """The ceiling, which may be changed at any time."""
        self.speed_limit = inf
        """A passing limit, such as Nav2's."""
        self.monitor = followers_monitor(settings)
        self.obstacle = ""
        """Why the lasers did not allow the last move that was wanted."""
        self.commands = command_memory(settings.step)
        self.placement = Placement()
        self.goal: Goal | None = None
        self._settings, self._controller, self._on_step = settings, controller, on_step
        self._predictor = Predictor(estimate.model, _DISTURBANCE_TIME_S)
        self._wariness = Wariness()
        self._cutter = DriveCutter(self.commands, on_drive)
        self._latest: Goal | None = None
        self._model_from: tuple[Estimate, Drift] | None = None
        self._limits_from: tuple[Estimate, Command, Command, float, Grip] | None = None
        self._period, self._time = settings.step, -inf
        self._rates = self._owed = STOP

    @property
    def result(self) -> Result | None:
        """How the present goal ended, if it has."""
        return self.goal.result if self.goal else None

    @property
    def done(self) -> bool:
        """Whether the present goal has ended."""
        return self.result is not None

    @property
    def is_under_way(self) -> bool:
        """Whether there is a goal that has not ended."""
        return self.goal is not None and not self.done

    def follow(self, route: Route | None, lesson: Lesson | None = None) -> None:
        """Replace the route. With None the robot stands still, until that one or another comes."""
        former, is_under_way = self._latest, self.is_under_way
        if route and former and is_under_way and former.needs_no(route):
            return
        if route is None:
            self.goal = None
            return
        route = reversing_at_cusps(route) if self.estimate.model.is_car else route
        self.goal = self._latest = Goal(route, self._controller, self._settings.max_offset, lesson)
        self.goal.too_tight = first_too_tight(route, self.estimate.turning_radius)
        is_same_frame = former and former.route.lap.frame == route.lap.frame
        if not is_same_frame:
            self._predictor = Predictor(self._predictor.model, _DISTURBANCE_TIME_S)
            self.placement.restart()
        elif former and not (former.result and former.result.outcome is Outcome.ARRIVED):
            self.goal.carry_on_from(former)
        if not (is_under_way and is_same_frame):
            self.placement.forget_origin()
        if not is_under_way:
            self.obstacle = ""
            self.interrupt("")
        elif former and is_same_frame:
            self._ease_onto(route, former)

    def _ease_onto(self, route: Route, former: Goal) -> None:
        """Keep the robot's errors as they are, if the new route is only a little beside the old."""
        if former.heading is None or not self._rates.speed:
            return
        pose, reach = self.placement.eased, self._settings.max_offset
        old = former.route.way_at(pose, former.along, reach)
        new = route.way_at(pose, former.along if route.resembles(former.route) else None, reach)
        _, left, turn = relative_to(old, new)
        if abs(left) <= 2 * self._settings.path_tolerance and abs(turn) < _GENTLE_TURN:
            shifted = placed_in(pose._replace(yaw=old.yaw), Pose(0.0, left, 0.0))
            self.placement.pretend(shifted._replace(yaw=pose.yaw + turn))

    def interrupt(self, reason: str) -> None:
        """Learn nothing from the motion up to now, and carry on from rest."""
        self._cutter.discard()
        self._rates, self._time = STOP, -inf
        self.placement.restart()
        if self.goal:
            self.goal.resume()

    def give_up(self, outcome: Outcome) -> None:
        """End the goal for a reason that shows outside the loop."""
        if (goal := self.goal) and not goal.result:
            goal.end(outcome, self.placement.pose)
            self._on_step(self._sample(self.commands[-1][0], goal, STOP))

    def was_overridden(self) -> None:
        """Learn nothing from the motion up to now: the robot was not given our commands."""
        self._cutter.discard()

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command."""
        goal, command, placement = self.goal, STOP, self.placement
        self._cutter.add(time, pose)
        if goal and not goal.result:
            placement.update(time, pose)
            situation = self._situation(time, goal)
            if placement.relocalised_by:
                goal.end(Outcome.RELOCALISED, placement.pose, placement.relocalised_by)
            wanted = STOP if goal.result else goal.rates(situation, self._tolerance(situation))
            self._rates = self._permitted(wanted, situation, goal)
            command = self._command(situation.model)
            self._on_step(self._sample(time, goal, command))
        else:
            self._rates = STOP
        self.commands.append((time, *command))
        return command

    def _permitted(self, wanted: Command, situation: Situation, goal: Goal) -> Command:
        if wanted == STOP:
            return STOP
        errors, tolerance = (goal.offset, goal.heading_error), self._settings.path_tolerance
        rates, self.obstacle = permitted(wanted, situation, errors, tolerance)
        if self.obstacle and not situation.is_blocked:
            goal.was_blocked()
        return rates

    def _sample(self, time: float, goal: Goal, command: Command) -> TrackingSample:
        """Return the step with its errors as they are, and not as they are being eased in."""
        pose, eased, heading = self.placement.pose, self.placement.eased, goal.heading or 0.0
        offset = goal.offset + relative_to(eased._replace(yaw=heading), pose).y
        heading_error = wrap(goal.heading_error + pose.yaw - eased.yaw)
        return TrackingSample(time, pose.x, pose.y, goal.remaining, offset, heading_error, *command)

    def _tolerance(self, situation: Situation) -> Tolerance:
        is_fine = self.estimate.steps and not situation.model.is_car
        yaw = _YAW_TOLERANCE if is_fine else _COARSE_YAW_TOLERANCE
        return Tolerance(situation.limits.precision, self._settings.yaw_tolerance or yaw)

    def _situation(self, time: float, goal: Goal) -> Situation:
        if time - self._time < self._settings.timeout:
            self._period += _PERIOD_SMOOTHING * (time - self._time - self._period)
        self._time, estimate, placement = time, self.estimate, self.placement
        if (estimate, placement.drift) != self._model_from:
            self._model_from = estimate, placement.drift
            self._predictor.model = placement.drift.applied_to(estimate.model)
        now = self._predictor.update(time, placement.reckoned, self.commands)
        self._wariness.update(time, now, estimate)
        speed = min(self.speed, self.speed_limit, goal.speed_limit, self._wariness.speed)
        ceiling = Command(speed, self._settings.max_turn_rate)
        sources = (
            estimate,
            ceiling,
            goal.standstill.least_creep,
            self._wariness.share,
            placement.grip(self.speed),
        )
        if sources != self._limits_from:
            self._limits_from, limits = (
                sources,
                Limits.of(*sources, self._settings.lateral_acceleration),
            )
            self._limits = replace(
                limits, precision=self._settings.goal_tolerance or limits.precision
            )
        pose = placement.eased
        now = now._replace(pose=placed_in(pose, relative_to(placement.reckoned, now.pose)))
        ahead = now.after(estimate.model.turn.dead_time)
        return Situation(
            time,
            self._period,
            pose,
            now,
            ahead,
            self._rates,
            self._limits,
            placement.uneased,
            self.monitor if self.monitor.lasers.exist else None,
            bool(self.obstacle),
        )

    def _command(self, model: VehicleModel) -> Command:
        """Return the command for the rates. One inside a deadband is made up of pulses."""
        wanted = [rate and rate + owed for rate, owed in zip(self._rates, self._owed, strict=True)]
        speed, turn_rate = model.command_for(wanted[0], wanted[1], DEADBAND_MARGIN)
        given = model.targets(speed, turn_rate)
        self._owed = Command(
            clamp(wanted[0] - given[0], self._limits.drive.creep),
            clamp(wanted[1] - given[1], self._limits.turn.creep),
        )
        # A ceiling that was just lowered is met by braking.
        ceiling = max(self.speed, abs(self.commands[-1][1]) if self.commands else 0.0)
        direction = -1.0 if self._rates.speed < 0 else 1.0
        return Command(
            direction * min(max(direction * float(speed), 0.0), ceiling),
            clamp(float(turn_rate), self._settings.max_turn_rate),
        )
