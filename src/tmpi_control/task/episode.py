"""The rules of an episode, the paper's trajectory: section III.A, with our costs."""

from __future__ import annotations

from math import inf, pi
from random import Random
from typing import Any

from tmpi_control.geometry import Number
from tmpi_control.settings import Settings

SUCCESS, OUT_OF_BOUNDS, TIMEOUT, ABORTED = OUTCOMES = (
    "success",
    "out_of_bounds",
    "timeout",
    "aborted",
)


def random_stream(seed: int, *purpose: object) -> Random:
    """Return a generator for one purpose, independent of the others from the same seed."""
    return Random(repr((seed, *purpose)))


class Task:
    """What counts as good and bad. The tests take single states or arrays of them."""

    def __init__(self, settings: Settings) -> None:
        tracking = settings.task == "tracking"
        self.settings = settings
        self._goal_heading = settings.goal_heading if tracking else inf
        self._offset_exponent = settings.offset_exponent
        self._heading_cost = settings.heading_cost if tracking else 0.0

    def draw_start(self, random: Random) -> tuple[float, float]:
        """Return delta and alpha for a new episode."""
        side = 1 if random.random() < 0.5 else -1
        return side * self.settings.start_offset, random.uniform(-pi, pi)

    def in_goal(self, delta: Number, alpha: Number) -> Any:
        """Tell whether a state counts towards a success."""
        return (abs(delta) < self.settings.goal_offset) & (abs(alpha) < self._goal_heading)

    def out_of_bounds(self, delta: Number) -> Any:
        """Tell whether a state is a departure."""
        return abs(delta) > self.settings.max_offset

    def state_cost(self, delta: float, alpha: float) -> float:
        """Return g, the one-step cost of reaching a state. The paper does not give it."""
        offset_cost: float = abs(delta) ** self._offset_exponent
        return offset_cost + self._heading_cost * alpha * alpha


class Episode:
    """The score of one episode so far; `outcome` is None until it ends."""

    __slots__ = ("_held", "_task", "cost", "outcome", "steps")

    def __init__(self, task: Task) -> None:
        self._task = task
        self._held = 0
        self.steps = 0
        self.cost = 0.0
        self.outcome: str | None = None

    def advance(self, delta: float, alpha: float) -> float:
        """Count a step that reached this state, and return its cost with any terminal cost."""
        task = self._task
        self.steps += 1
        self._held = self._held + 1 if task.in_goal(delta, alpha) else 0
        cost = task.state_cost(delta, alpha)
        if task.out_of_bounds(delta):
            cost += task.settings.departure_cost  # Discount x G, in equation 3.
            self.outcome = OUT_OF_BOUNDS
        elif self._held >= task.settings.hold_steps:
            self.outcome = SUCCESS
        elif self.steps >= task.settings.max_steps:
            self.outcome = TIMEOUT
        self.cost += cost
        return cost
