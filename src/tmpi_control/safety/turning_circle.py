"""Measuring a car's turning circle as it drives it, before there is any model."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Pose, relative_to

_ARC = 0.5
"""In radians. The radius is measured over each such turn, until two agree."""
_AGREEING = 0.08
_MOST_ARCS = 6
_LEAST_TURN = 0.02


class TurningCircle(NamedTuple):
    """What full lock does."""

    radius: float
    side: float
    """1 if a command to the left turns it left, and -1 if not."""
    reaction: float
    """Seconds by which it turns later than a car whose wheels turn at once."""
    run_in: float
    """The way that it drove in that time."""


class CircleGauge:
    """Takes the poses of a car from the moment at which it is given full lock."""

    def __init__(self) -> None:
        self._steps = [(0.0, 0.0, 0.0)]
        self._arcs = [self._steps[0]]
        self._last: tuple[float, Pose] | None = None

    @property
    def seconds(self) -> float:
        """How long it has been at full lock."""
        return self._steps[-1][0]

    def see(self, time: float, pose: Pose) -> TurningCircle | None:
        """Take the next pose, and return the circle once it is steady."""
        last, self._last = self._last, (time, pose)
        if last is None:
            return None
        moved, (seconds, way, turn) = relative_to(last[1], pose), self._steps[-1]
        self._steps.append((seconds + time - last[0], way + moved.x, turn + moved.yaw))
        if abs(self._steps[-1][2] - self._arcs[-1][2]) < _ARC:
            return None
        self._arcs.append(self._steps[-1])
        _, ways, turns = np.diff(self._arcs, axis=0).T
        radii = np.abs(ways / turns)
        is_steady = len(radii) > 2 and abs(radii[-1] / radii[-2] - 1) < _AGREEING
        return self._since(self._arcs[-2]) if is_steady or len(radii) == _MOST_ARCS else None

    def guess(self) -> TurningCircle | None:
        """Return the circle that the last third of the way showed, if it turned at all."""
        start = self._steps[2 * len(self._steps) // 3]
        return self._since(start) if abs(self._steps[-1][2] - start[2]) > _LEAST_TURN else None

    def _since(self, start: tuple[float, float, float]) -> TurningCircle:
        times, ways, turns = np.transpose(self._steps)
        radius = abs(float((ways[-1] - start[1]) / (turns[-1] - start[2])))
        run_in = max(float(ways[-1] - radius * abs(turns[-1])), 0.0)
        reaction = float(np.interp(run_in, np.maximum.accumulate(ways), times))
        return TurningCircle(radius, float(np.sign(turns[-1])), reaction, run_in)
