"""The following loop: it takes goal after goal, and outlives each model of the robot."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from tmpi_control.control.controller import Controller, Situation
from tmpi_control.control.goal import Goal
from tmpi_control.control.outcome import Result, TrackingSample
from tmpi_control.control.wariness import Wariness
from tmpi_control.geometry import STOP, Command, Pose, clamp
from tmpi_control.paths.path import Path
from tmpi_control.settings import Settings
from tmpi_control.vehicle.drives import Drive, DriveCutter, command_memory
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.limits import DEADBAND_MARGIN, Limits
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.predictor import Predictor

_DISTURBANCE_TIME_S = 0.35
_PERIOD_SMOOTHING = 0.1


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
        self.advised_speed = inf
        """A passing limit, as near an obstacle."""
        self.commands = command_memory(settings.step)
        self.goal: Goal | None = None
        self._settings, self._controller, self._on_step = settings, controller, on_step
        self._predictor = Predictor(estimate.model, _DISTURBANCE_TIME_S)
        self._wariness = Wariness()
        self._cutter = DriveCutter(self.commands, on_drive)
        self._limits_from: tuple[Estimate, Command, Command, float] | None = None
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

    def follow(self, path: Path | None) -> None:
        """Replace the path. With None the robot stands still."""
        self.goal = Goal(path, self._controller, self._settings.max_offset) if path else None

    def interrupt(self, reason: str) -> None:
        """Learn nothing from the motion up to now, and carry on from rest."""
        self._cutter.discard()
        self._rates, self._time = STOP, -inf
        if self.goal:
            self.goal.resume()

    def was_overridden(self) -> None:
        """Learn nothing from the motion up to now: the robot was not given our commands."""
        self._cutter.discard()

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command."""
        goal, command = self.goal, STOP
        self._cutter.add(time, pose)
        if goal and not goal.result:
            situation = self._situation(time, pose, goal)
            self._rates = goal.rates(situation)
            command = self._command(situation.model)
            errors = goal.remaining, goal.offset, goal.heading_error
            self._on_step(TrackingSample(time, pose.x, pose.y, *errors, *command))
        else:
            self._rates = STOP
        self.commands.append((time, *command))
        return command

    def _situation(self, time: float, pose: Pose, goal: Goal) -> Situation:
        if time - self._time < self._settings.timeout:
            self._period += _PERIOD_SMOOTHING * (time - self._time - self._period)
        self._time, estimate = time, self.estimate
        self._predictor.model = estimate.model
        now = self._predictor.update(time, pose, self.commands)
        self._wariness.update(time, now, estimate)
        ceiling = Command(
            min(self.speed, self.advised_speed, self._wariness.speed), self._settings.max_turn_rate
        )
        sources = estimate, ceiling, goal.standstill.least_creep, self._wariness.share
        if sources != self._limits_from:
            self._limits_from, self._limits = sources, Limits.of(*sources)
        ahead = now.after(estimate.model.turn.dead_time)
        return Situation(time, self._period, pose, now, ahead, self._rates, self._limits)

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
        ceiling = max(self.speed, self.commands[-1][1] if self.commands else 0.0)
        return Command(
            min(max(float(speed), 0.0), ceiling),
            clamp(float(turn_rate), self._settings.max_turn_rate),
        )
