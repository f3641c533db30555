"""Keeping the episodes of a real robot inside a circle around its start."""

from __future__ import annotations

from math import atan2, copysign, cos, hypot, sin, sqrt

from tmpi_control.errors import RunError
from tmpi_control.geometry import (
    Command,
    Line,
    Pose,
    along_arc,
    clamp,
    distance_between,
    placed_in,
    relative_to,
    wrap,
)
from tmpi_control.learning.loop import Course
from tmpi_control.safety.noise import NOISE_SIGMAS
from tmpi_control.safety.room import Room
from tmpi_control.settings import Settings
from tmpi_control.task.episode import Task

_WELL_BACK = 0.6
_TURNING_TO_TELL = 0.02
_LONGEST_STEP = 0.15
_DRAWS = 20
_FACING = 0.6
_TEST_TURN_S = 0.5


class _Pivot:
    """Finds, before there is a model, how far the reported point is ahead of the turning point."""

    def __init__(self) -> None:
        self._last: Pose | None = None
        self._swing, self._turning = 0.0, _TURNING_TO_TELL

    def forget_pose(self) -> None:
        self._last = None

    def see(self, pose: Pose) -> None:
        last, self._last = self._last, pose
        if last and distance_between(last, pose) < _LONGEST_STEP:
            turn = wrap(pose.yaw - last.yaw)
            self._swing += turn * relative_to(last._replace(yaw=last.yaw + turn / 2), pose).y
            self._turning += turn**2

    def under(self, pose: Pose) -> Pose:
        return along_arc(pose, -self._swing / self._turning, 0.0)


class Arena(Course):
    """Lays only lines whose episode fits, and drives towards the centre until one does.

    It goes by the point that the robot turns about, since any other swings out in a spot turn.
    """

    def __init__(self, settings: Settings, first_episode: int = 0) -> None:
        super().__init__(Task(settings), first_episode)
        self._settings = settings
        self._room = Room(settings)
        self._start: Pose | None = None
        self._pivot = _Pivot()
        self._is_returning = False
        self._turn_sign = 0.0
        self._test_turn: list[tuple[float, float]] = []
        self.noise = 0.0
        """Of the reported position. The robot turns back that much sooner."""

    @property
    def _fence(self) -> float:
        return max(self._room.fence - NOISE_SIGMAS * self.noise, self._room.fence / 2)

    @property
    def centre(self) -> Pose | None:
        """Where the robot first stood."""
        return self._start and self._pivot.under(self._start)

    def follow_jump(self, before: Pose, after: Pose) -> None:
        """Keep the centre in the same place on the floor when the odometry frame moves."""
        self._pivot.forget_pose()
        if self._start:
            self._start = placed_in(after, relative_to(before, self._start))

    def room_ahead(self, pose: Pose, turn: float) -> float:
        """Return the shortest way to the edge for a robot that may turn this much, either way."""
        ahead, left, _ = relative_to(self._pivot.under(pose), self.centre or pose)
        distance, outward = hypot(ahead, left), max(abs(atan2(left, -ahead)) - turn, 0.0)
        half_chord = sqrt(max(self._settings.arena_radius**2 - (distance * sin(outward)) ** 2, 0))
        return half_chord - distance * cos(outward)

    def must_end(self, time: float, pose: Pose) -> str:
        """End an episode at the fence."""
        reached = self._from_centre(*self._pivot.under(pose)[:2]) > self._fence
        return "the robot reached the edge of the arena" if reached else ""

    def next_line(self, time: float, pose: Pose) -> Line | Command:
        """Return a line that fits, or the command that brings the robot nearer to the centre."""
        distance = self._place(pose)
        if distance + self._room.turning <= self._room.fence and distance < self._fence:
            for _ in range(_DRAWS):
                line = self._draw_line(pose)
                if self._fits(line):
                    self._test_turn.clear()
                    return line
        return self._homewards(time, pose)

    def homewards_from_the_fence(self, time: float, pose: Pose) -> Command | None:
        """Return the command that brings the robot well back, once it has reached the fence."""
        distance = self._place(pose)
        self._is_returning = distance > self._fence * (_WELL_BACK if self._is_returning else 1)
        return self._homewards(time, pose) if self._is_returning else None

    def _place(self, pose: Pose) -> float:
        """Take a pose between episodes, and return the robot's distance from the centre."""
        self._start = self._start or pose
        self._pivot.see(pose)
        distance = self._from_centre(*self._pivot.under(pose)[:2])
        if distance > self._settings.arena_radius:
            raise RunError(
                f"the robot is {distance:.2f} m from its start, outside the arena: "
                "put it in the middle, and resume"
            )
        return distance

    def _from_centre(self, x: float, y: float) -> float:
        return hypot(x - centre.x, y - centre.y) if (centre := self.centre) else 0.0

    def _fits(self, line: Line) -> bool:
        room = self._room
        backwards = room.turning / 2 if self._settings.task == "tracking" else room.run
        return all(
            self._from_centre(*line.at(along)) <= room.fence for along in (-backwards, room.run)
        )

    def _homewards(self, time: float, pose: Pose) -> Command:
        """Turn on the spot until the centre is ahead, then drive. This needs no learned model."""
        settings = self._settings
        if not self._turn_sign:
            return self._find_turn_sign(time, pose.yaw)
        ahead, left, _ = relative_to(self._pivot.under(pose), self.centre or pose)
        bearing = atan2(left, ahead)
        turn_rate = clamp(bearing / max(settings.max_delay, 0.5), settings.max_turn_rate)
        return Command(
            settings.speed if abs(bearing) < _FACING else 0.0, self._turn_sign * turn_rate
        )

    def _find_turn_sign(self, time: float, yaw: float) -> Command:
        """Turn left for longer than any delay, and see which way the robot went."""
        seen = self._test_turn
        if seen and time - seen[-1][0] > self._settings.timeout + self._settings.step:
            seen.clear()
        seen.append((time, yaw))
        answered = [sample for sample in seen if sample[0] >= seen[0][0] + self._settings.max_delay]
        if answered and time - answered[0][0] >= _TEST_TURN_S:
            turned = wrap(yaw - answered[0][1])
            self._turn_sign = copysign(1, turned) if abs(turned) > 0.02 else 0.0
            seen.clear()
        return Command(0.0, min(self._settings.max_turn_rate, 1.0))
