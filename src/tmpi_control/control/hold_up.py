"""Timing how long something has kept the robot from getting on."""

from __future__ import annotations

from math import inf

from tmpi_control.geometry import Pose, distance_between, wrap

_GOT_ON = 0.05, 0.2
"""In metres and radians. Less is a creep between two stops, which does not start the time anew."""


class HoldUp:
    """Runs from the first stop at a place, through any tries, until the robot leaves that place."""

    def __init__(self) -> None:
        self._since, self._place = inf, Pose(0.0, 0.0, 0.0)

    def end(self) -> None:
        """Count from the next stop on."""
        self._since = inf

    def seconds(self, time: float, pose: Pose, *, is_held: bool) -> float:
        """Take the present state, and return for how long the robot has been held up here."""
        has_left = distance_between(self._place, pose) > _GOT_ON[0]
        has_left |= abs(wrap(pose.yaw - self._place.yaw)) > _GOT_ON[1]
        if has_left and not is_held:
            self.end()
        if is_held and self._since == inf:
            self._since = time
        if is_held and (has_left or self._since == time):
            self._place = pose  # It is where the robot comes to rest that it must leave.
        return max(time - self._since, 0.0)
