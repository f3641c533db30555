"""What a learner sees: one observation at a time, and then the whole trajectory."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from tmpi_control.geometry import Line, Pose
from tmpi_control.vehicle.drives import SentCommand


@dataclass(slots=True)
class Observation:
    """The robot's situation at one step."""

    delta: float
    alpha: float
    time: float
    pose: Pose
    line: Line
    commands: deque[SentCommand]
    """The latest commands sent. The loop keeps adding to it."""
    cost: float = 0.0
    """The cost of the step that led here."""
    departed: bool = False
    """Whether this state is out of bounds, so terminal, with value 0."""


@dataclass(slots=True)
class Trajectory:
    """One episode: `turn_rates[k]` was chosen at `observations[k]`, the last but never sent."""

    lead_in: tuple[SentCommand, ...]
    """The commands sent just before the episode."""
    observations: list[Observation]
    turn_rates: list[float]
