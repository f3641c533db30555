"""What the follower gives a controller, and what it wants back."""

from __future__ import annotations

from math import copysign
from typing import NamedTuple, Protocol

from tmpi_control.geometry import Command, Pose, along_arc, turned_round
from tmpi_control.paths.speed_plan import SpeedPlan
from tmpi_control.safety.collision_monitor import CollisionMonitor
from tmpi_control.vehicle.limits import Limits
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.predictor import State


class Situation(NamedTuple):
    """The robot at one step."""

    time: float
    period: float
    """How long the next command will be held."""
    pose: Pose
    """As reported."""
    now: State
    ahead: State
    """When the next command takes effect."""
    rates: Command
    """What the two axes were last asked for."""
    limits: Limits
    uneased: float = 0.0
    """How far the poses have yet to be moved, for a correction that is being eased in."""
    monitor: CollisionMonitor | None = None
    """What the lasers allow, if there are any."""
    is_blocked: bool = False
    """Whether they allowed no driving at the last try."""

    @property
    def model(self) -> VehicleModel:
        """The model that the states were predicted with."""
        return self.now.drivetrain.model

    def mirrored(self) -> Situation:
        """Return the situation of a robot that has its back for its front."""
        return self._replace(
            pose=turned_round(self.pose),
            now=self.now.mirrored(),
            ahead=self.ahead.mirrored(),
            rates=Command(-self.rates.speed, self.rates.turn_rate),
        )

    def at_axle(self) -> Situation:
        """Return the situation of the point that the robot turns about."""
        pose = along_arc(self.pose, -self.model.overhang, 0.0)
        return self._replace(pose=pose, now=self.now.at_axle(), ahead=self.ahead.at_axle())

    def easing_off(self) -> Command:
        """Return the next rates on the quickest way to rest."""
        speed, turn_rate = self.rates
        speed = copysign(self.limits.drive.towards(abs(speed), 0.0, self.period), speed)
        if self.model.is_car:  # It keeps to its curve.
            return Command(speed, turn_rate if speed else 0.0)
        turning = self.limits.turn.towards(abs(turn_rate), 0.0, self.period)
        return Command(speed, copysign(turning, turn_rate))


class Reference(NamedTuple):
    """The path at one step."""

    plan: SpeedPlan
    along: float
    """Where the robot is."""
    committed: float
    """Where it would be if dead time and lag had already delivered all that was commanded."""

    def speed_for(self, situation: Situation) -> float:
        """Return the highest speed for the next command."""
        return self.plan.profile(self.committed, situation.rates.speed, [situation.period])[0]


class Controller(Protocol):
    """A steering law."""

    @property
    def lookahead(self) -> float:
        """How far ahead it needs the path, in metres, beyond what the speed plan does."""

    def rates(self, situation: Situation, reference: Reference) -> Command:
        """Return what to ask of the drive axis and of the turn axis."""
