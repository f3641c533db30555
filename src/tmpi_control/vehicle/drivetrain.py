"""The model, run forward one command at a time."""

from __future__ import annotations

from collections import deque
from math import copysign, exp, expm1, inf

from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.parts import Axis

_SAME_INSTANT = 1e-9


def ramp_stage(axis: Axis, ramp: float, target: float, span: float) -> tuple[float, float]:
    """Return how long, within `span`, a ramp keeps its slope on the way to `target`, and its end.

    It brakes as far as zero, accelerates from there, and then holds.
    """
    if ramp == target:
        return span, ramp
    slowing = ramp * (target - ramp) < 0
    end = 0.0 if ramp * target < 0 else target
    limit = axis.braking if slowing else axis.acceleration
    needed = abs(end - ramp) / limit
    return (needed, end) if needed <= span else (span, ramp + copysign(limit * span, end - ramp))


class AxisState:
    """One axis as time passes, with the commands that are still on their way."""

    __slots__ = ("_axis", "_pending", "_target", "ramp", "rate")

    def __init__(self, axis: Axis) -> None:
        self._axis = axis
        self._pending: deque[tuple[float, float]] = deque()
        self._target = self.ramp = self.rate = 0.0

    def copy(self) -> AxisState:
        """Return an axis in the same state."""
        twin = AxisState(self._axis)
        twin._pending, twin._target = self._pending.copy(), self._target
        twin.ramp, twin.rate = self.ramp, self.rate
        return twin

    def mirror(self) -> None:
        """Swap forwards and backwards."""
        self._pending = deque((time, -target) for time, target in self._pending)
        self._target, self.ramp, self.rate = -self._target, -self.ramp, -self.rate

    def command(self, time: float, target: float) -> None:
        """Take a target that was sent at `time`."""
        self._pending.append((time + self._axis.dead_time, target))

    def advance(self, time: float, until: float) -> float:
        """Move on from `time`, and return the travel on the way."""
        pending, travel = self._pending, 0.0
        while time < until:
            while pending and pending[0][0] <= time + _SAME_INSTANT:
                self._target = pending.popleft()[1]
            change = pending[0][0] if pending else inf
            end = change if change < until - _SAME_INSTANT else until
            travel += self._hold(end - time)
            time = end
        return travel

    def _hold(self, seconds: float) -> float:
        axis, travel = self._axis, 0.0
        while seconds > 0:
            start, before = self.ramp, self.rate
            span, end = ramp_stage(axis, start, self._target, seconds)
            if not axis.lag:
                self.rate = end
            elif span:
                settled = -expm1(-span / axis.lag)
                self.rate += (start - before) * settled
                self.rate += (end - start) * (1 - settled * axis.lag / span)
            travel += (start + end) / 2 * span - axis.lag * (self.rate - before)
            self.ramp, seconds = end, seconds - span
        return travel

    def coasting(self) -> float:
        """Return the travel that is left if the target is zero from this moment on."""
        return self._axis.braking_travel(self.ramp) + self._axis.lag * self.rate

    def travel_to_rest(self, time: float) -> float:
        """Return the travel that is left if zero is commanded at `time`, which is now."""
        future = self.copy()
        return future.advance(time, time + self._axis.dead_time) + future.coasting()


class Drivetrain:
    """The motion of a robot with a given model, as time passes."""

    __slots__ = ("drive", "model", "slide", "time", "turn")

    def __init__(self, model: VehicleModel, time: float) -> None:
        self.model = model
        self.time = time
        self.drive, self.turn = AxisState(model.drive), AxisState(model.turn)
        self.slide = 0.0
        """The speed at which the mass slides to the left."""

    def copy(self) -> Drivetrain:
        """Return a drivetrain in the same state, to look ahead with."""
        twin = Drivetrain.__new__(Drivetrain)
        twin.model, twin.time, twin.slide = self.model, self.time, self.slide
        twin.drive, twin.turn = self.drive.copy(), self.turn.copy()
        return twin

    def mirrored(self) -> Drivetrain:
        """Return the drivetrain of a robot that has its back for its front."""
        twin = self.copy()
        twin.model, twin.slide = self.model.mirrored, -self.slide
        twin.drive.mirror()
        return twin

    @property
    def velocity(self) -> tuple[float, float, float]:
        """The speed, the turn rate and the speed to the left."""
        speed, turn_rate = self.model.motion(self.drive.rate, self.turn.rate)
        return speed, turn_rate, self.model.sideways(turn_rate, self.slide)

    def command(self, time: float, speed: float, turn_rate: float) -> None:
        """Take a command that was sent at `time`."""
        speed, turn_rate = self.model.targets(speed, turn_rate)
        self.drive.command(time, speed)
        self.turn.command(time, turn_rate)

    def advance(self, until: float) -> tuple[float, float, float]:
        """Move on by a short step, and return its distance, its turn and its way to the left."""
        model, time, self.time = self.model, self.time, until
        distance, turn = model.motion(
            self.drive.advance(time, until), self.turn.advance(time, until), until - time or 1.0
        )
        if not model.slide_lag or until <= time:
            return distance, turn, model.overhang * turn
        span, before = until - time, self.slide
        steady = model.steady_slide(distance * turn / span**2, turn / span)
        self.slide = steady + (before - steady) * exp(-span / model.slide_lag)
        slid = steady * span - model.slide_lag * (self.slide - before)
        return distance, turn, model.sideways(turn, slid)
