"""Bounding the way that a robot may have gone since its pose last showed any."""

from __future__ import annotations

from collections import deque

from tmpi_control.geometry import Command, Pose, distance_between, wrap
from tmpi_control.vehicle.parts import Noise

_FURTHEST = 0.22
_SPARE_S = 0.5
_SURE_DISTANCE, _SURE_TURN = 0.003, 0.02
_LEAST_WEIGHT = 0.15


class Blindness:
    """Adds up the commands that no motion has answered, over any number of fresh tries.

    Those of the last `max_delay` before the pose froze count too: they were still on their way.
    """

    def __init__(self, max_delay: float) -> None:
        self._max_delay = max_delay
        self._recent: deque[tuple[float, float, float]] = deque()
        self._last: tuple[float, Pose] | None = None
        self._smooth = self.seen_at = Pose(0.0, 0.0, 0.0)
        self.travel = self.turn = 0.0
        """The most that the robot may have driven and turned from `seen_at`."""
        self.is_frozen = False
        """Whether the position is exactly as it was, though the robot was told to drive."""
        self.forgiven = self._fastest = self._blur = 0.0

    def see(self, time: float, pose: Pose, held: Command, noise: Noise) -> None:
        """Take the next pose, and the command that was in force since the one before."""
        (before, last), is_first = self._last or (time, pose), self._last is None
        self._last, self._blur = (time, pose), 2 * noise.position
        travel, turn = abs(held.speed) * (time - before), abs(held.turn_rate) * (time - before)
        self._recent.append((time, travel, turn))
        while self._recent[0][0] <= time - self._max_delay:
            self._recent.popleft()
        self.travel, self.turn = self.travel + travel, self.turn + turn
        self._fastest = max(self._fastest, abs(held.speed))
        self.is_frozen = pose[:2] == last[:2] and (self.is_frozen or travel > 0)
        if is_first:
            self._smooth = self.seen_at = pose
        if pose == last:
            return
        weight = max(_SURE_DISTANCE / (_SURE_DISTANCE + noise.position), _LEAST_WEIGHT)
        x, y, _ = self._smooth
        self._smooth = Pose(x + weight * (pose.x - x), y + weight * (pose.y - y), pose.yaw)
        moved = pose[:2] != last[:2] and (
            distance_between(self.seen_at, self._smooth) > _SURE_DISTANCE + self._blur
        )
        turned = abs(wrap(pose.yaw - self.seen_at.yaw)) > _SURE_TURN + 6 * noise.yaw
        if moved or (turned and not held.speed):
            self.turn = sum(step[2] for step in self._recent)
            self.seen_at = self._smooth if moved else self.seen_at._replace(yaw=pose.yaw)
        if moved:
            self.travel, self.forgiven = sum(step[1] for step in self._recent), 0.0
            self._fastest = self.travel / self._max_delay

    @property
    def _allowed(self) -> float:
        return max(_FURTHEST, self._fastest * (self._max_delay + _SPARE_S)) + 2 * self._blur

    @property
    def is_too_long(self) -> bool:
        """Whether any robot would have shown some motion by now."""
        return self.travel - self.forgiven >= self._allowed

    def forgive(self, share: float = 1.0) -> None:
        """Allow a share of as much again."""
        self.forgiven = max(self.travel - (1 - share) * self._allowed, 0.0)
