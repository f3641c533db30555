"""How much of a move the lasers allow."""

from __future__ import annotations

from math import floor, inf
from typing import NamedTuple

from tmpi_control.geometry import Command, Pose
from tmpi_control.safety.kinematics import Kinematics
from tmpi_control.safety.lasers import Lasers
from tmpi_control.safety.needs import Needs
from tmpi_control.settings import Settings

_SLOWEST = 0.02
"""In m/s. Where only less would be safe, the way is blocked."""
_ADVISED_SHARE = 0.8


class Leeway(NamedTuple):
    """What may be done of a move."""

    share: float = 1.0
    """At this share of it, the robot can stop short of all that is seen."""
    advised_speed: float = inf
    obstacle: str = ""
    """Why it may not be made at all."""


class Lookout:
    """Lays the area that a move sweeps over what the lasers see."""

    def __init__(
        self, settings: Settings, kinematics: Kinematics, lasers: Lasers, *, may_slow: bool
    ) -> None:
        self._settings, self._kinematics, self._lasers = settings, kinematics, lasers
        self._may_slow = may_slow

    def leeway(self, move: Command, needs: Needs, pose: Pose) -> Leeway:
        """Return what may be done of a move from this pose."""
        room, delay = self._settings.stop_distance, max(self._settings.max_delay, needs.delay)
        pace = self._kinematics.pace(move)
        reach = max(pace, needs.speed / _ADVISED_SHARE) * delay + room
        free = self._kinematics.free_way(self._lasers.points(pose), move, needs, reach)
        safe_pace = max(free - room, 0.0) / delay
        share = min(safe_pace / pace, 1.0) if pace else 1.0
        advised_speed = inf
        if move.speed and free < inf:
            advised = _ADVISED_SHARE * safe_pace * abs(move.speed) / pace
            advised_speed = max(floor(advised / _SLOWEST), 1) * _SLOWEST
        is_blocked = safe_pace < _SLOWEST if self._may_slow else share < 1
        obstacle = "an obstacle is in the way" if is_blocked else ""
        return Leeway(share, advised_speed, self._lasers.blind_side(move.speed) or obstacle)
