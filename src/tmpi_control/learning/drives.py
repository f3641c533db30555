"""Stretches of driving, pooled into one record of commands and of the motion that followed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtbtrs

from tmpi_control.geometry import Floats, chord_ratio, wrap
from tmpi_control.learning.experience import Trajectory
from tmpi_control.task.response import Response

_REST_BETWEEN_DRIVES_S = 20.0


class Drive(NamedTuple):
    """An unbroken stretch in which the robot answered its commands."""

    poses: Floats
    """Rows of time, x, y and yaw."""
    commands: Floats
    """Rows of time, speed and turn rate, from a little before the first pose."""

    @classmethod
    def of(cls, trajectory: Trajectory, speed: float) -> Drive:
        """Return the drive that an episode was."""
        states = trajectory.observations
        sent = [
            (s.time, speed, u) for s, u in zip(states[:-1], trajectory.turn_rates, strict=False)
        ]
        return cls(
            np.array([(state.time, *state.pose) for state in states]),
            np.array([*trajectory.lead_in, *sent]),
        )

    @property
    def steps(self) -> int:
        """The number of intervals between poses."""
        return len(self.poses) - 1


def run_recurrence(decay: Floats, inputs: Floats) -> Floats:
    """Return y with y[k] = decay[k] y[k - 1] + inputs[k], for each column of `inputs`."""
    bands = np.ones((2, len(decay)))
    bands[1, :-1] = -decay[1:]
    solution: Floats = dtbtrs(bands, inputs, uplo="L", diag="U")[0]
    return solution


class PooledMotion:
    """Many drives on one time line, with each step's motion in the robot's own frame."""

    def __init__(self, drives: Sequence[Drive]) -> None:
        poses, commands, clock = [], [np.array([[-_REST_BETWEEN_DRIVES_S, 0.0, 0.0]])], 0.0
        for drive in drives:
            shift = clock - min(drive.commands[0, 0], drive.poses[0, 0])
            poses.append(drive.poses + np.array([shift, 0, 0, 0]))
            end = max(drive.commands[-1, 0], drive.poses[-1, 0]) + shift
            commands += [drive.commands + np.array([shift, 0, 0]), np.array([[end, 0.0, 0.0]])]
            clock = end + _REST_BETWEEN_DRIVES_S
        sent = np.concatenate(commands)
        sent = sent[np.r_[True, np.diff(sent[:, 1:], axis=0).any(axis=1)]]
        self._sent_at, self._sent = sent[:, 0], sent[:, 1:]
        self._held_for = np.diff(self._sent_at, prepend=self._sent_at[0])
        self._previous = np.roll(self._sent, 1, axis=0)
        self._sum = np.cumsum(self._previous * self._held_for[:, None], axis=0)

        time, x, y, yaw = np.concatenate(poses).T
        first_poses = np.cumsum([0] + [len(p) for p in poses[:-1]])
        self._time = time
        self._ends = np.delete(np.arange(len(time)), first_poses)
        end, start = self._ends, self._ends - 1
        self.continues = np.isin(start, first_poses, invert=True)
        """Whether each step follows straight on from the one before."""
        self.duration = time[end] - time[start]
        self.turn = wrap(yaw[end] - yaw[start])
        heading = yaw[start] + self.turn / 2
        moved = (x[end] - x[start] + 1j * (y[end] - y[start])) * np.exp(-1j * heading)
        self.distance = moved.real / chord_ratio(self.turn)
        self.sideways = moved.imag / chord_ratio(self.turn)

    def predicted_turn(self, response: Response) -> Floats:
        """Return the turn that a response predicts for each step."""
        distance, turn = self.commanded(response.dead_time, response.lag).T
        predicted: Floats = response.turn_gain * turn + response.drift * distance
        return predicted

    def commanded(self, dead_time: float, lag: float) -> Floats:
        """Return the distance and turn of each step if the robot obeyed with only this delay.

        This is `Drivetrain.advance` in closed form, for all steps at once.
        """
        time = self._time - dead_time
        latest = np.searchsorted(self._sent_at, time, side="right") - 1
        since = (time - self._sent_at[latest])[:, None]
        target = self._sent.take(latest, axis=0)
        total = self._sum.take(latest, axis=0) + target * since
        if lag > 0:
            decay = np.exp(-self._held_for / lag)
            at_change = run_recurrence(decay, (1 - decay)[:, None] * self._previous)
            total -= lag * (target + (at_change[latest] - target) * np.exp(-since / lag))
        by_step: Floats = total.take(self._ends, axis=0) - total.take(self._ends - 1, axis=0)
        return by_step
