"""Stretches of driving: the commands that were sent, and the poses that followed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Pose

SentCommand = tuple[float, float, float]
"""The time at which a command was sent, its speed and its turn rate."""

_MEMORY_S = 8.0
_PIECE_S = 2.0


def command_memory(step: float) -> deque[SentCommand]:
    """Return a store for the latest commands: all that can still affect the robot."""
    return deque(maxlen=round(_MEMORY_S / step))


class Drive(NamedTuple):
    """An unbroken stretch in which the robot answered its commands."""

    poses: Floats
    """Rows of time, x, y and yaw."""
    commands: Floats
    """Rows of time, speed and turn rate, from a little before the first pose."""

    @property
    def steps(self) -> int:
        """The number of intervals between poses."""
        return len(self.poses) - 1

    @property
    def changes(self) -> Floats:
        """The summed changes of speed and of turn rate, which are what shows a robot's traits."""
        during = self.commands[1:, 0] >= self.poses[0, 0]
        changes: Floats = np.abs(np.diff(self.commands[:, 1:], axis=0))[during].sum(axis=0)
        return changes


def steps_in(drives: Iterable[Drive]) -> int:
    """Return the number of steps in all the drives."""
    return sum(drive.steps for drive in drives)


def drives_to_arrays(drives: Sequence[Drive]) -> dict[str, Floats]:
    """Return the drives in the form that a policy file holds."""
    return {
        "poses": np.concatenate([np.empty((0, 4)), *(drive.poses for drive in drives)]),
        "commands": np.concatenate([np.empty((0, 3)), *(drive.commands for drive in drives)]),
        "lengths": np.array([(len(d.poses), len(d.commands)) for d in drives], dtype=int),
    }


def arrays_to_drives(arrays: Mapping[str, Floats]) -> list[Drive]:
    """Return the drives that `drives_to_arrays` was given."""
    pose_ends, command_ends = arrays["lengths"].reshape(-1, 2).cumsum(axis=0).T
    poses = np.split(arrays["poses"], pose_ends)[:-1]
    commands = np.split(arrays["commands"], command_ends)[:-1]
    return list(map(Drive, poses, commands))


class DriveCutter:
    """Cuts driving, as it happens, into pieces short enough to be judged one by one."""

    def __init__(self, commands: deque[SentCommand], on_drive: Callable[[Drive], None]) -> None:
        """Read the commands from the store that a loop keeps adding to."""
        self._commands = commands
        self._on_drive = on_drive
        self._poses: list[tuple[float, float, float, float]] = []

    def add(self, time: float, pose: Pose) -> None:
        """Take the next pose, before the command that answers it is stored."""
        self._poses.append((time, *pose))
        if time - self._poses[0][0] >= _PIECE_S - 1e-3:
            drive = Drive(np.array(self._poses), np.array(self._commands))
            del self._poses[:-1]
            # A standing robot shows nothing.
            if drive.changes.any() or drive.commands[-1, 1:].any():
                self._on_drive(drive)

    def discard(self) -> None:
        """Drop the piece under way: the robot was not answering our commands."""
        self._poses.clear()
