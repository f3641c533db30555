"""The last seconds of a robot's motion and of its commands, to be read at any moment."""

from __future__ import annotations

from cmath import rect
from collections import deque
from collections.abc import Iterable
from math import inf

import numpy as np

from tmpi_control.geometry import STOP, Command, Floats, Pose, relative_to
from tmpi_control.safety.odometry import Reading

_SPACING_S, _ROWS = 0.04, 160
_MEMORY_S = _SPACING_S * _ROWS


class _TimeSeries:
    """Values that change linearly between samples, and hold before the first and after the last."""

    def __init__(self, width: int) -> None:
        self._times, self._rows = np.zeros(_ROWS), np.zeros((_ROWS, width))
        self._is_empty = True

    def add(self, time: float, values: Iterable[float]) -> None:
        times, rows = self._times, self._rows
        if self._is_empty:
            times[:], rows[:] = time - _SPACING_S * np.arange(_ROWS)[::-1], [*values]
            self._is_empty = False
            return
        if times[-1] - times[-2] >= _SPACING_S and time > times[-1]:
            times[:-1], rows[:-1] = times[1:], rows[1:]
        times[-1], rows[-1] = time, [*values]

    def at(self, times: Floats) -> Floats:
        places = np.interp(times, self._times, np.arange(_ROWS))
        before = np.minimum(places.astype(int), _ROWS - 2)
        first, second = self._rows[before], self._rows[before + 1]
        values: Floats = first + (places - before)[..., None] * (second - first)
        return values


class PoseHistory:
    """Poses in a frame that stays put when the odometry's jumps. Yaws do not wrap."""

    def __init__(self) -> None:
        self.time = 0.0
        self.pose = Pose(0.0, 0.0, 0.0)
        self._reported: Pose | None = None
        self._travel = 0j
        self._series = _TimeSeries(5)

    def add(self, reading: Reading) -> None:
        """Take the next pose."""
        has_jumped = reading.jumped_from or reading.lost
        start = self._reported if self._reported and not has_jumped else reading.pose
        ahead, left, turn = relative_to(start, reading.pose)
        step, (x, y, yaw) = complex(ahead, left), self.pose
        place = complex(x, y) + step * rect(1, yaw)
        self._travel += step * rect(1, -turn / 2)
        self.time, self._reported = reading.time, reading.pose
        self.pose = Pose(place.real, place.imag, yaw + turn)
        self._series.add(self.time, (*self.pose, self._travel.real, self._travel.imag))

    def poses_at(self, times: Floats) -> Floats:
        """Return rows of x, y and yaw. After the latest pose, the robot carries on as it did."""
        poses = self._series.at(self.time - np.abs(times - self.time))[:, :3]
        return np.where((times > self.time)[:, None], 2 * np.array(self.pose) - poses, poses)

    def travels_at(self, times: Floats) -> Floats:
        """Return, on a last axis, the total way driven, the total turn, and that to the left."""
        return self._series.at(times)[..., [3, 2, 4]]


class CommandHistory:
    """The commands that were sent to the robot."""

    def __init__(self) -> None:
        self._changes: deque[tuple[float, Command]] = deque([(-inf, STOP)])
        self._time, self._travels = -inf, np.zeros(2)
        self._series = _TimeSeries(2)

    @property
    def latest(self) -> Command:
        """The one in force."""
        return self._changes[-1][1]

    def advance(self, time: float) -> None:
        """Let the latest command act until this time."""
        if self.latest != STOP:
            self._travels += np.multiply(self.latest, time - self._time)
        self._time = time
        self._series.add(time, self._travels)
        while len(self._changes) > 1 and self._changes[1][0] < time - _MEMORY_S:
            self._changes.popleft()

    def add(self, command: Command) -> None:
        """Take a command that is sent now."""
        if command != self.latest and self._time > -inf:
            self._changes.append((self._time, command))

    def travels_at(self, times: Floats) -> Floats:
        """Return, on a last axis, the total way and the total turn that were commanded."""
        return self._series.at(times)

    def since(self, time: float) -> Floats:
        """Return a row for each command in force since then: speed, turn rate, and its end."""
        rows, end = [], self._time
        for start, command in reversed(self._changes):
            rows.append((*command, end))
            if (end := start) <= time:
                break
        return np.array(rows)
