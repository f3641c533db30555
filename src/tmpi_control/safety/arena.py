"""Keeping the episodes of a real robot inside a circle around its start."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from math import atan2, ceil, copysign, floor, hypot, sqrt, tau
from typing import Any

from tmpi_control.errors import InputError, RunError
from tmpi_control.geometry import Command, Line, Pose, clamp, placed_in, relative_to, wrap
from tmpi_control.learning.loop import Course
from tmpi_control.settings import Settings
from tmpi_control.task.episode import Task

_ASSUMED_TURN_GAIN = 0.8
_USABLE = 0.9
"""Episodes must fit in this share of the fence, so the robot need not return to the very centre."""
_SLOWEST_SPEED = 0.05
_DRAWS = 20
_FACING = 0.6
_TEST_TURN_S = 0.5


class Room:
    """The distances that an episode needs, and those that the arena offers."""

    def __init__(self, settings: Settings) -> None:
        speed = settings.speed
        turning_circle = 2 * speed / (_ASSUMED_TURN_GAIN * settings.max_turn_rate)
        self.settling_time = (
            settings.max_delay / 2
            + 3 * settings.correction_time
            + settings.hold_steps * settings.step
        )
        self.fence = settings.arena_radius - speed * (
            settings.max_delay + settings.timeout + settings.step
        )
        """From here the robot stops inside the arena, even if odometry fails at that moment."""
        self.turning = turning_circle + speed * settings.max_delay / 2
        self.run = turning_circle + speed * self.settling_time
        """How far an episode goes along its line."""
        self.widest_start = sqrt(max(max(_USABLE * self.fence, 0) ** 2 - self.run**2, 0))


def fit_to_arena(settings: Settings, chosen: Container[str]) -> Settings:
    """Scale the task to the arena. A speed that the user chose is kept, or refused."""
    narrowest = min(2 * settings.goal_offset, settings.start_offset)
    slower = (replace(settings, speed=cm / 100) for cm in range(floor(settings.speed * 100), 0, -1))
    fitting = next((s for s in (settings, *slower) if Room(s).widest_start >= narrowest), None)
    if fitting is None or (
        fitting is not settings and ("speed" in chosen or fitting.speed < _SLOWEST_SPEED)
    ):
        room = Room(settings)
        needed = hypot(room.run, narrowest) / _USABLE + settings.arena_radius - room.fence
        raise InputError(
            f"at speed {settings.speed:g} m/s and max_turn_rate {settings.max_turn_rate:g} rad/s "
            f"an episode does not fit in arena_radius {settings.arena_radius:g} m: it needs "
            f"{ceil(needed * 100) / 100:g} m"
            + (f", or a speed of {fitting.speed:g} m/s" if fitting else "")
        )
    room = Room(fitting)
    start = min(settings.start_offset, max(floor(room.widest_start * 100) / 100, narrowest))
    longest = start / fitting.speed + tau / (_ASSUMED_TURN_GAIN * settings.max_turn_rate)
    at_least: dict[str, Any] = {
        "max_offset": round(start + room.turning, 2),
        "max_steps": ceil((longest + room.settling_time) / settings.step),
    }
    raised = {n: max(v, getattr(settings, n)) for n, v in at_least.items() if n not in chosen}
    return replace(fitting, start_offset=start, **raised)


class Arena(Course):
    """Lays only lines whose episode fits, and drives towards the centre until one does."""

    def __init__(self, settings: Settings, first_episode: int = 0) -> None:
        super().__init__(Task(settings), first_episode)
        self._settings = settings
        self._room = Room(settings)
        self.centre: Pose | None = None
        self._turn_sign = 0.0
        self._test_turn: list[tuple[float, float]] = []

    def follow_jump(self, before: Pose, after: Pose) -> None:
        """Keep the centre in the same place on the floor when the odometry frame moves."""
        if self.centre:
            self.centre = placed_in(after, relative_to(before, self.centre))

    def must_end(self, pose: Pose) -> str:
        """End an episode at the fence."""
        reached = self._from_centre(pose.x, pose.y) > self._room.fence
        return "the robot reached the edge of the arena" if reached else ""

    def next_line(self, time: float, pose: Pose) -> Line | Command:
        """Return a line that fits, or the command that brings the robot nearer to the centre."""
        centre = self.centre = self.centre or pose
        distance = self._from_centre(pose.x, pose.y)
        if distance > self._settings.arena_radius:
            raise RunError(
                f"the robot is {distance:.2f} m from its start, outside the arena: "
                "put it in the middle, and resume"
            )
        if distance + self._room.turning <= self._room.fence:
            for _ in range(_DRAWS):
                line = self._draw_line(pose)
                if self._fits(line):
                    self._test_turn.clear()
                    return line
        return self._homewards(time, pose, centre)

    def _from_centre(self, x: float, y: float) -> float:
        return hypot(x - self.centre.x, y - self.centre.y) if self.centre else 0.0

    def _fits(self, line: Line) -> bool:
        room = self._room
        backwards = room.turning / 2 if self._settings.task == "tracking" else room.run
        return all(
            self._from_centre(*line.at(along)) <= room.fence for along in (-backwards, room.run)
        )

    def _homewards(self, time: float, pose: Pose, centre: Pose) -> Command:
        """Turn on the spot until the centre is ahead, then drive. This needs no learned model."""
        settings = self._settings
        if not self._turn_sign:
            return self._find_turn_sign(time, pose.yaw)
        bearing = wrap(atan2(centre.y - pose.y, centre.x - pose.x) - pose.yaw)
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
