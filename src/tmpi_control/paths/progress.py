"""Where along a path the robot is, leg by leg."""

from __future__ import annotations

from collections import deque
from math import dist

import numpy as np

from tmpi_control.geometry import Pose
from tmpi_control.paths.path import Path
from tmpi_control.paths.stretch import Stretch

BEHIND = 0.1
"""How far back along the path the robot is looked for."""
_SPARE = 1.0
"""A stretch is laid this much longer than needed, so that it serves many steps."""


def joining_point(path: Path, pose: Pose, max_offset: float) -> tuple[float, float]:
    """Return where the path's first pass by the robot is nearest, and how far the path is."""
    along, distances = path.project(pose.x, pose.y)
    # Near its start, a path that comes back there must still be driven whole.
    reach = max(distances[0] * (distances[0] <= max_offset), distances.min())
    first = int((distances <= reach + BEHIND).argmax())
    passed = distances[first:] > np.minimum.accumulate(distances[first:]) + BEHIND / 2
    last = first + int(passed.argmax()) if passed.any() else len(distances)
    return float(along[first + distances[first:last].argmin()]), float(distances.min())


class PathProgress:
    """Follows the robot's nearest point along one leg after another, never skipping a part."""

    def __init__(self, path: Path, along: float = 0.0) -> None:
        self.path = path
        self.along = along
        self.offset = 0.0
        """To the left of the path."""
        self._legs = deque(path.legs())
        while len(self._legs) > 1 and self._legs[0][1] <= along:
            self._legs.popleft()
        self._stretch: Stretch | None = None
        self._laid_for = 0.0

    def update(self, pose: Pose, *, behind: float, ahead: float, speed: float) -> Stretch:
        """Take the next pose; return a stretch that reaches this far to either side of it."""
        stretch, first, last = self._stretch, self.along - BEHIND - behind, self.along + ahead
        if not (
            stretch
            and stretch.along[0] <= first
            and last <= stretch.along[-1]
            and speed == self._laid_for
        ):
            stretch = Stretch(self.path, self._legs[0], (first - BEHIND, last + _SPARE), speed)
            self._stretch, self._laid_for = stretch, speed
        self.along, self.offset = stretch.locate(pose, self.along - BEHIND)
        return stretch

    def distance_from(self, pose: Pose) -> float:
        """Return how far a pose is from the point that has been reached."""
        return dist(pose[:2], self.path.at([self.along])[0])

    def next_leg(self) -> bool:
        """Move to the start of the next leg, and tell whether there is one."""
        if len(self._legs) == 1:
            return False
        self._legs.popleft()
        self.along, self._stretch = self._legs[0][0], None
        return True
