"""What one route has taught: the part of the error that comes back on each lap."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, exp, log2, sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tmpi_control.geometry import Floats
from tmpi_control.paths.route import OUTLINE_POINTS, Route

_CELL = 0.02
_MOST_CELLS = 100_000
_LARGEST = 0.05
"""A robot further off than this is astray, which is nothing to learn from."""
_ALIKE_FOR = 0.4
"""Errors this far apart are independent evidence."""
_SHORTEST_MEMORY = 10.0
_LEAST_WEIGHT, _WEIGHT_IF_SURE = 0.15, 0.7
_NEGLIGIBLE = 0.0004
_SLOWING_STEP, _MOST_SLOWING = 0.25, 0.4
_PEAK_OCTAVES, _FIRST_TRUST = 2.0, 0.7
_EASING = 0.005
"""This much of the slowing is given back on each lap, lest it outlive its cause."""
_CELLS_BEHIND, _CELLS_AHEAD = 3, 22
"""An error begins well before it shows."""
_MOST_EXTRA_TIME = 0.08
_SAME_SPEED = 0.1
_SHORTEST_ROUTE = 0.5
_MOST_KEPT = 20


@dataclass
class _Evidence:
    """Fading sums over the way: of 1, and of products of the usual and the new error."""

    way: float = 0.0
    usual: float = 0.0
    new: float = 0.0
    both: float = 0.0

    def add(self, way: float, keep: float, usual: float, new: float) -> None:
        self.way = keep * self.way + way
        self.usual = keep * self.usual + way * usual**2
        self.new = keep * self.new + way * new**2
        self.both = keep * self.both + way * usual * new

    @property
    def repeatability(self) -> float:
        """The slope of the new error on the usual one, less its standard error."""
        if self.usual <= 0 or self.way <= 0:
            return 0.0
        slope = self.both / self.usual
        doubt = sqrt(max(self.new - slope * self.both, 0.0) / self.usual * _ALIKE_FOR / self.way)
        return min(max(slope - doubt, 0.0), self.way / _ALIKE_FOR, 1.0)


class Lesson:
    """Iterative learning control: aims off by the error that repeats, and slows where it stays."""

    def __init__(self, outline: Floats, frame: str, length: float, speed: float) -> None:
        """Begin with no knowledge of driving a route under this ceiling."""
        self._outline, self._frame, self._length, self._speed = outline, frame, length, speed
        self._cells = np.zeros((3, min(ceil(length / _CELL), _MOST_CELLS)))
        """Rows of the usual error, the count of visits, and the share of the speed to give up."""
        self._evidence = _Evidence()
        self._last_cell, self._mean_square = -1, 0.0

    def is_of(self, route: Route, speed: float) -> bool:
        """Tell whether this was learned on the same route, at about the same speed."""
        same_speed = abs(speed / self._speed - 1) < _SAME_SPEED
        return same_speed and route.is_outlined_by(self._outline, self._frame)

    @property
    def repeatability(self) -> float:
        """The share of the usual error that the next lap can be trusted to bring."""
        return self._evidence.repeatability

    def _cells_at(self, along: Floats) -> Floats:
        return np.floor(along / self._length * self._cells.shape[1]).astype(int)

    def shifts(self, along: Floats) -> Floats:
        """Return how far to the left of the route to aim."""
        shifts: Floats = -self.repeatability * self._cells[0].take(
            self._cells_at(along), mode="wrap"
        )
        return shifts

    def speed_shares(self, along: Floats) -> Floats:
        """Return the share of the speed at which to drive, within a bound on the time lost."""
        slowing = self._cells[2]
        if not slowing.any():
            return np.ones(len(along))
        padded = np.pad(slowing, (_CELLS_BEHIND, _CELLS_AHEAD), mode="wrap")
        extra = (
            1 / (1 - sliding_window_view(padded, _CELLS_BEHIND + _CELLS_AHEAD + 1).max(axis=1)) - 1
        )
        extra *= min(_MOST_EXTRA_TIME / extra.mean(), 1.0)
        shares: Floats = 1 / (1 + extra.take(self._cells_at(along), mode="wrap"))
        return shares

    def add(self, along: float, offset: float, shift: float, noise: float) -> None:
        """Take the offset to the left of the route, that aimed at, and the pose's noise."""
        count = self._cells.shape[1]
        cell, last, size = int(along / self._length * count), self._last_cell, self._length / count
        if cell == last - 1:
            return
        self._last_cell, error = cell, offset - shift
        if abs(error) > _LARGEST or not 0 <= (cell - last - 1) * size < _ALIKE_FOR:
            return
        keep = exp(-size / max(self._length, _SHORTEST_MEMORY))
        for number in (each % count for each in range(last + 1, cell + 1)):
            usual, visits, slowing = self._cells[:, number].tolist()
            if visits:
                self._evidence.add(size, keep, usual, error)
            self._mean_square += (1 - keep) * (offset**2 - self._mean_square)
            trust = self.repeatability
            usual += max(1 / (visits + 1), _LEAST_WEIGHT, _WEIGHT_IF_SURE * trust**2) * (
                error - usual
            )
            # A peak is where the robot cannot keep up, which no aim mends.
            bearable = max(sqrt(self._mean_square), noise, _NEGLIGIBLE)
            peak = min(max(log2(abs(offset) / bearable + 1e-9) / _PEAK_OCTAVES, 0.0), 1.0)
            peak *= trust if visits else _FIRST_TRUST
            slowing = min(max(slowing + _SLOWING_STEP * peak - _EASING, 0.0), _MOST_SLOWING)
            self._cells[:, number] = usual * (1 - peak), visits + 1, slowing

    def as_arrays(self) -> dict[str, Floats]:
        """Return the lesson in the form that a policy file holds."""
        return {
            "outline": self._outline,
            "frame": np.frombuffer(self._frame.encode(), np.uint8).astype(float),
            "facts": np.array(
                [self._length, self._speed, self._mean_square, *vars(self._evidence).values()]
            ),
            "cells": self._cells.copy(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Lesson:
        """Return the lesson that `as_arrays` gave; raise ValueError if it cannot be one."""
        length, speed, mean_square, *sums = arrays["facts"].reshape(7).tolist()
        usual, visits, slowing = cells = arrays["cells"].reshape(3, -1).astype(float)
        is_small = np.abs(usual).max() <= _LARGEST and slowing.max() <= _MOST_SLOWING
        if not (is_small and min(length, speed) > 0 and min(mean_square, *visits, *slowing) >= 0):
            raise ValueError("what it has learned of a route is impossible")
        frame = arrays["frame"].astype(np.uint8).tobytes().decode()
        lesson = cls(arrays["outline"].reshape(OUTLINE_POINTS, 2), frame, length, speed)
        lesson._cells, lesson._evidence, lesson._mean_square = cells, _Evidence(*sums), mean_square
        return lesson


def lesson_for(route: Route, speed: float, lessons: list[Lesson]) -> Lesson | None:
    """Return the route's lesson, a new one if need be, and make it the last of those kept."""
    if route.lap.length < _SHORTEST_ROUTE:
        return None
    lesson = next((each for each in lessons if each.is_of(route, speed)), None)
    others = [each for each in lessons if each is not lesson]
    # Where room is short, the paths that were driven only once go first.
    others.sort(key=lambda each: each.repeatability > 0)
    lesson = lesson or Lesson(route.outline, route.lap.frame, route.lap.length, speed)
    lessons[:] = [*others[1 - _MOST_KEPT :], lesson]
    return lesson
