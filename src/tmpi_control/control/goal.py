"""One path from start to end: drive each leg, stop at its corner, turn on the spot, arrive."""

from __future__ import annotations

from math import dist, inf

from tmpi_control.control.controller import Controller, Reference, Situation
from tmpi_control.control.horizon import LONGEST_S
from tmpi_control.control.outcome import Outcome, Result
from tmpi_control.control.spot_turn import SpotTurn
from tmpi_control.control.standstill import Standstill
from tmpi_control.geometry import STOP, Command, Line, Pose, wrap
from tmpi_control.paths.path import Path
from tmpi_control.paths.progress import BEHIND, PathProgress, joining_point
from tmpi_control.paths.speed_plan import SpeedPlan
from tmpi_control.paths.stretch import OVERHANGS_SEEN

_SHORT = 0.4
"""A robot that rests further than this share of its precision before a leg's end creeps on."""
_NEAR_THE_END = 0.06
_ON_THE_AXLE = 0.01
_MOST_DETOURS = 2
_PROGRESS = 0.01
_STALLED_S = 10.0


class Goal:
    """Gives the rates for each step, until it has a `result`."""

    def __init__(self, path: Path, controller: Controller, max_offset: float) -> None:
        self.path = path
        self._driven = path.untangled()
        self.result: Result | None = None
        self.standstill = Standstill()
        self.remaining, self.offset, self.heading_error = self._driven.length, 0.0, 0.0
        self.detours = 0
        """How often the robot stopped beside the end, and went straight for it."""
        self._controller, self._max_offset = controller, max_offset
        self._progress: PathProgress | None = None
        self._plan: SpeedPlan | None = None
        self._heading = 0.0
        self._turns_back = False
        self.resume()

    def resume(self) -> None:
        """Begin a leg, or carry on after a break: first face along the path."""
        self._turn, self._stopping_since = SpotTurn(), inf
        self._nearest, self._progressed_at = inf, inf
        self.standstill.restart()

    def rates(self, situation: Situation) -> Command:
        """Take the next step."""
        self.standstill.update(situation)
        if not (progress := self._progress or self._join(situation.pose)):
            return STOP
        if self.detours:
            x, y = self.path.points[-1].tolist()
            end = Line(x, y, self._heading)
            self.remaining, (self.offset, self.heading_error) = 0.0, end.errors(situation.pose)
        if self._turns_back:
            return self._face(situation, self._heading) or self._arrive(situation)
        reference = self._reference(situation, progress)
        if (away := progress.distance_from(situation.pose)) > self._max_offset:
            return self._end(Outcome.OFF_PATH, situation.pose, away)
        stretch, model = reference.plan.stretch, situation.model
        braking = model.drive.gain * model.drive.braking_travel(situation.rates.speed)
        to_go = stretch.end - reference.committed - braking
        # Stop when one more step of creeping would end further from the mark than this one.
        if to_go <= situation.limits.drive.creep * situation.period / 2:
            self._stopping_since = min(self._stopping_since, situation.time)
        if self._stopping_since < inf:
            return self._settle(situation, progress, to_go)
        if turning := self._face(situation, stretch.yaw(reference.along, model.overhang)):
            return turning
        if self._is_stalled(situation.time, stretch.end - progress.along + abs(progress.offset)):
            return self._end(Outcome.NO_PROGRESS, situation.pose)
        return self._controller.rates(situation, reference)

    def _join(self, pose: Pose) -> PathProgress | None:
        along, distance = joining_point(self._driven, pose, self._max_offset)
        if distance > self._max_offset:
            self.offset = distance
            self._end(Outcome.TOO_FAR, pose, distance)
        else:
            self._progress = PathProgress(self._driven, along)
        return self._progress

    def _reference(self, situation: Situation, progress: PathProgress) -> Reference:
        model, limits, rate = situation.model, situation.limits, situation.rates.speed
        speed = model.drive.gain * max(limits.drive.top, rate)
        seconds = model.drive.delay + LONGEST_S + speed / limits.drive.planned_braking
        beside = OVERHANGS_SEEN * abs(model.overhang)
        reach = speed * seconds + beside + 2 * self._controller.lookahead
        stretch = progress.update(
            situation.pose, behind=beside, ahead=reach, speed=limits.drive.top
        )
        if not (self._plan and self._plan.stretch is stretch and self._plan.limits is limits):
            self._plan = SpeedPlan(stretch, model, limits)
        if not self.detours:
            self.remaining, self.offset = self._driven.length - progress.along, progress.offset
            self._heading = float(stretch.heading(progress.along))
            self.heading_error = wrap(situation.pose.yaw - self._heading)
        along = stretch.locate(situation.now.pose, progress.along - BEHIND)[0]
        to_come = situation.now.drivetrain.drive.travel_to_rest(situation.time)
        to_come -= model.drive.braking_travel(rate)
        return Reference(self._plan, along, along + model.drive.gain * max(to_come, 0.0))

    def _face(self, situation: Situation, heading: float) -> Command | None:
        if self._turn.is_hopeless:
            return self._end(Outcome.CANNOT_TURN, situation.pose)
        return self._turn.rates(situation, heading)

    def _is_stalled(self, time: float, to_go: float) -> bool:
        if to_go < self._nearest - _PROGRESS:
            self._nearest, self._progressed_at = to_go, time
        return time - self._progressed_at > _STALLED_S

    def _settle(self, situation: Situation, progress: PathProgress, to_go: float) -> Command:
        """Come to rest; then creep on if short of the mark, or else take up what comes next."""
        model, limits, pose = situation.model, situation.limits, situation.now.pose
        waited = situation.time - self._stopping_since
        if not self.standstill.is_at_rest(situation):
            return (
                situation.easing_off() if waited < _STALLED_S else self._end(Outcome.RESTLESS, pose)
            )
        if to_go > max(_SHORT * limits.precision, limits.drive.creep * situation.period):
            self._stopping_since = inf
            return STOP
        self.resume()
        if progress.next_leg():
            return STOP
        # Turning on the spot swings a point that is off the axle, so a small miss cannot be mended.
        mendable = min(limits.precision + abs(model.overhang), _NEAR_THE_END) + model.noise.position
        if self._from_the_end(pose) > mendable and self.detours < _MOST_DETOURS:
            self.detours += 1
            self._progress = PathProgress(Path([pose[:2], self.path.points[-1]]))
            return STOP
        self._turns_back = bool(self.detours) and abs(model.overhang) < _ON_THE_AXLE
        return STOP if self._turns_back else self._arrive(situation)

    def _arrive(self, situation: Situation) -> Command:
        pose = situation.now.pose
        near = self._from_the_end(pose) <= _NEAR_THE_END + situation.model.noise.position
        return self._end(Outcome.ARRIVED if near else Outcome.MISSED, pose)

    def _from_the_end(self, pose: Pose) -> float:
        return dist(pose[:2], self.path.points[-1])

    def _end(self, outcome: Outcome, pose: Pose, distance: float | None = None) -> Command:
        distance = self._from_the_end(pose) if distance is None else distance
        self.result = self.result or Result(outcome, pose.x, pose.y, distance)
        return STOP
