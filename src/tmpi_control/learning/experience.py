"""What a learner sees: one observation at a time, and then the whole trajectory."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Protocol

from tmpi_control.geometry import Pose

SentCommand = tuple[float, float, float]
"""The time at which a command was sent, its speed and its turn rate."""

_MEMORY_S = 5.0


def command_memory(step: float) -> deque[SentCommand]:
    """Return a store for the latest commands: all that can still affect the robot."""
    return deque(maxlen=round(_MEMORY_S / step))


class Reference(Protocol):
    """A line or a path, as steering needs it."""

    def errors(self, pose: Pose) -> tuple[float, float]:
        """Return delta and alpha of a pose."""

    def curvature(self, pose: Pose, ahead: float) -> float:
        """Return the curvature `ahead` metres on from the point nearest to a pose."""


@dataclass(slots=True)
class Observation:
    """The robot's situation at one step."""

    delta: float
    alpha: float
    time: float
    pose: Pose
    reference: Reference
    speed: float
    """The speed that the next command will have."""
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
