"""What one route has taught: the part of the error that comes back on each lap."""

from __future__ import annotations

from collections.abc import Mapping
from math import ceil, exp, sqrt

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.paths.route import OUTLINE_POINTS, Route

_CELL = 0.02
_MOST_CELLS = 100_000
_LARGEST = 0.05
"""A robot further off than this is astray, which is nothing to learn from."""
_ALIKE_FOR = 0.4
"""Errors this far apart are independent evidence."""
_SHORTEST_MEMORY = 10.0
_DOUBT = 1.0
_LEAST_WEIGHT, _WEIGHT_IF_SURE = 0.15, 0.7
_SAME_SPEED = 0.1
_SHORTEST_ROUTE = 0.5
_MOST_KEPT = 20


class Lesson:
    """Iterative learning control, which aims off by as much of the usual error as has repeated."""

    def __init__(self, route: Route, speed: float) -> None:
        """Begin with no knowledge of driving the route under this ceiling."""
        self._outline, self._speed = route.outline, speed
        self._frame, self._length = route.lap.frame, route.lap.length
        cells = min(ceil(self._length / _CELL) + 1, _MOST_CELLS)
        self._usual, self._visits = np.zeros(cells), np.zeros(cells)
        self._evidence = [0.0] * 4
        """Sums over the way: of 1, the usual and the new error squared, and their product."""
        self._last_cell = -1

    def is_of(self, route: Route, speed: float) -> bool:
        """Tell whether this was learned on the same route, at about the same speed."""
        same_speed = abs(speed / self._speed - 1) < _SAME_SPEED
        return same_speed and route.is_outlined_by(self._outline, self._frame)

    @property
    def repeatability(self) -> float:
        """The share of the usual error that the next lap will bring, less the doubt about that."""
        way, usual, new, both = self._evidence
        if not usual:
            return 0.0
        slope = both / usual
        scatter = max(new - slope * both, 0.0) / usual
        return min(
            max(slope - _DOUBT * sqrt(scatter * _ALIKE_FOR / way), 0.0), min(way / _ALIKE_FOR, 1.0)
        )

    def shifts(self, along: Floats) -> Floats:
        """Return how far to the left of the route to aim."""
        cells = np.floor(along / self._length * len(self._usual)).astype(int)
        shifts: Floats = -self.repeatability * self._usual.take(cells, mode="wrap")
        return shifts

    def add(self, along: float, error: float) -> None:
        """Take the offset to the left of where the robot aimed."""
        count = len(self._usual)
        cell, last = int(along / self._length * count), self._last_cell
        if cell == last - 1:
            return
        self._last_cell, size = cell, self._length / count
        if abs(error) > _LARGEST or not 0 <= (cell - last - 1) * size < _ALIKE_FOR:
            return
        keep = exp(-size / max(self._length, _SHORTEST_MEMORY))
        for number in (each % count for each in range(last + 1, cell + 1)):
            usual, visits = float(self._usual[number]), float(self._visits[number])
            if visits:
                news = 1.0, usual**2, error**2, usual * error
                self._evidence = [
                    keep * old + size * new for old, new in zip(self._evidence, news, strict=True)
                ]
            weight = max(1 / (visits + 1), _LEAST_WEIGHT, _WEIGHT_IF_SURE * self.repeatability**2)
            self._usual[number] += weight * (error - usual)
            self._visits[number] += 1

    def as_arrays(self) -> dict[str, Floats]:
        """Return the lesson in the form that a policy file holds."""
        return {
            "outline": self._outline,
            "frame": np.frombuffer(self._frame.encode(), np.uint8).astype(float),
            "facts": np.array([self._speed, self._length, *self._evidence]),
            "errors": np.array([self._usual, self._visits]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Lesson:
        """Return the lesson that `as_arrays` gave; raise ValueError if it cannot be one."""
        lesson = cls.__new__(cls)
        lesson._outline, lesson._last_cell = arrays["outline"].reshape(OUTLINE_POINTS, 2), -1
        lesson._frame = arrays["frame"].astype(np.uint8).tobytes().decode()
        lesson._speed, lesson._length, *lesson._evidence = arrays["facts"].reshape(6).tolist()
        lesson._usual, lesson._visits = arrays["errors"].reshape(2, -1).astype(float)
        way, usual, _, _ = lesson._evidence
        sizes = lesson._speed, lesson._length, len(lesson._usual), way or not usual, usual + 1e-30
        if min(sizes) <= 0 or lesson._visits.min() < 0 or np.abs(lesson._usual).max() > _LARGEST:
            raise ValueError("what it has learned of a route is impossible")
        return lesson


def lesson_for(route: Route, speed: float, lessons: list[Lesson]) -> Lesson | None:
    """Return the route's lesson, a new one if need be, and make it the last of those kept."""
    if route.lap.length < _SHORTEST_ROUTE:
        return None
    lesson = next((each for each in lessons if each.is_of(route, speed)), None)
    # Where room is short, the paths that were driven only once go first.
    others = sorted(
        (each for each in lessons if each is not lesson), key=lambda each: each.repeatability > 0
    )
    lessons[:] = [*others[1 - _MOST_KEPT :], lesson or Lesson(route, speed)]
    return lessons[-1]
