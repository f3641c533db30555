"""Many drives on one time line: what the robot did in each step, and what a model predicts.

The prediction is `Drivetrain` in closed form, for all steps at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import inf

import numpy as np
from scipy.special import exprel

from tmpi_control.geometry import Floats, chord_ratio, running_total, wrap
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.drivetrain import ramp_stage
from tmpi_control.vehicle.lag import run_recurrence
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.parts import Axis

DISTANCE, TURN, SIDEWAYS = range(3)
_SETTLING_S = 30.0
_LONG_LEAD_IN_S = 3.0
_CACHED = 32


def _joined(drives: Sequence[Drive]) -> Iterator[Drive]:
    """Yield the drives, with those that follow straight on from one another as one."""
    poses, commands = [drives[0].poses], [drives[0].commands]
    for drive in drives[1:]:
        if (drive.poses[0] == poses[-1][-1]).all():
            last_sent = next(rows[-1, 0] for rows in reversed(commands) if len(rows))
            poses.append(drive.poses[1:])
            commands.append(drive.commands[drive.commands[:, 0] > last_sent])
        else:
            yield Drive(np.concatenate(poses), np.concatenate(commands))
            poses, commands = [drive.poses], [drive.commands]
    yield Drive(np.concatenate(poses), np.concatenate(commands))


def _ramp_corners(axis: Axis, times: Floats, targets: Floats) -> Floats:
    """Return times and values at which braking, accelerating and holding begin, for each target."""
    holds, ramps = np.diff(times), np.append(0.0, targets)

    def stages(starts: Floats) -> tuple[Floats, Floats, Floats]:
        braked = np.clip(targets, np.minimum(starts, 0), np.maximum(starts, 0))
        braked = np.where(starts * (targets - starts) < 0, braked, starts)
        braking = np.abs(braked - starts) / axis.braking
        return braked, braking, braking + np.abs(targets - braked) / axis.acceleration

    # Most targets are reached in time. Only from the others on must the ramp be followed through.
    followed, wanted, spans = 0, targets.tolist(), holds.tolist()
    for late in np.flatnonzero(stages(ramps[:-1])[2] > holds).tolist():
        if late < followed:
            continue
        ramp = wanted[late - 1] if late else 0.0
        for followed in range(late + 1, len(wanted) + 1):
            target, left = wanted[followed - 1], spans[followed - 1]
            while left > 0 and ramp != target:
                span, ramp = ramp_stage(axis, ramp, target, left)
                left -= span
            ramps[followed] = ramp
            if ramp == target:
                break
    braked, braking, reached = stages(ramps[:-1])
    corners = [
        [
            times[:-1],
            times[:-1] + np.minimum(braking, holds),
            times[:-1] + np.minimum(reached, holds),
        ],
        [ramps[:-1], np.where(braking < holds, braked, ramps[1:]), ramps[1:]],
    ]
    return np.column_stack(
        [np.transpose(corners, (0, 2, 1)).reshape(2, -1), (times[-1], ramps[-1])]
    )


class PooledMotion:
    """`observed` and `predict` have a row each for the steps' distance, turn and way sideways."""

    def __init__(self, drives: Sequence[Drive], vehicle: type[VehicleModel] = VehicleModel) -> None:
        """`vehicle` is the kind of model that is to be fitted."""
        self.vehicle = vehicle
        poses, commands, clock = [], [np.array([[-3 * _SETTLING_S, 0.0, 0.0]])], 0.0
        for drive in _joined(drives):
            shift = clock - min(drive.commands[0, 0], drive.poses[0, 0])
            poses.append(drive.poses + np.array([shift, 0, 0, 0]))
            sent = drive.commands + np.array([shift, 0, 0])
            # A long lead-in was cut from earlier driving, so the robot did not begin it at rest.
            sent[0, 0] -= _SETTLING_S * (poses[-1][0, 0] - sent[0, 0] > _LONG_LEAD_IN_S)
            end = max(sent[-1, 0], poses[-1][-1, 0])
            commands += [sent, np.array([[end, 0.0, 0.0]])]
            clock = end + 2 * _SETTLING_S
        sent = np.concatenate(commands)
        sent = sent[np.r_[True, np.diff(sent[:, 1:], axis=0).any(axis=1)]]
        self._sent_at, self.speeds, self.turn_rates = np.ascontiguousarray(sent.T)
        self.steering = vehicle.steering_of(self.speeds, self.turn_rates)

        self._time, x, y, yaw = np.concatenate(poses).T
        first_poses = np.cumsum([0] + [len(p) for p in poses[:-1]])
        end = self._ends = np.delete(np.arange(len(x)), first_poses)
        start = self._starts = end - 1
        self.continues = np.isin(start, first_poses, invert=True)
        """Whether each step follows straight on from the one before."""
        self.duration = self._time[end] - self._time[start]
        turn = wrap(yaw[end] - yaw[start])
        moved = x[end] - x[start] + 1j * (y[end] - y[start])
        moved *= np.exp(-1j * (yaw[start] + turn / 2)) / chord_ratio(turn)
        self.observed = np.array([moved.real, turn, moved.imag])
        # A fit changes one parameter at a time, so most of each prediction was made before.
        self._ramp = lru_cache(_CACHED)(self._run_ramp)
        self._travel = lru_cache(_CACHED)(self._run_lag)

    def travels(self, model: VehicleModel) -> tuple[Floats, Floats]:
        """Return how far the drive axis and the turn axis go in each step, before their gains."""
        driven, turned = (
            self._travel(targets.tobytes(), axis.acceleration, axis.braking, axis.lag)(
                axis.dead_time
            )
            for axis, targets in zip(
                (model.drive, model.turn), model.targets(self.speeds, self.turn_rates), strict=True
            )
        )
        return driven, turned

    def predict(self, model: VehicleModel) -> Floats:
        """Return the motion that a model predicts for each step."""
        distance, turn = model.motion(*self.travels(model), self.duration)
        sideways = model.overhang * turn
        if model.slide_lag:
            steady = model.steady_slide(distance * turn / self.duration**2, turn / self.duration)
            decay = np.exp(-self.duration / model.slide_lag) * self.continues
            slide = run_recurrence(decay, (1 - decay) * steady)
            change = np.diff(slide, prepend=0) * self.continues
            sideways = model.sideways(turn, steady * self.duration - model.slide_lag * change)
        return np.array([distance, turn, sideways])

    def _run_ramp(self, packed: bytes, acceleration: float, braking: float) -> Floats:
        """Return the times and values of the corners of an axis's ramp."""
        targets = np.frombuffer(packed)
        changes = np.r_[True, targets[1:] != targets[:-1]]
        times, targets = np.r_[self._sent_at[changes], self._time[-1] + 1], targets[changes]
        times[-1] = max(times[-1], times[-2] + 1)
        if acceleration == braking == inf:
            return np.array([times.repeat(2)[1:-1], targets.repeat(2)])
        return _ramp_corners(Axis(acceleration=acceleration, braking=braking), times, targets)

    def _run_lag(
        self, packed: bytes, acceleration: float, braking: float, lag: float
    ) -> Callable[[float], Floats]:
        """Return the function from a dead time to the axis's travel in each step."""
        times, ramp = self._ramp(packed, acceleration, braking)
        spans = np.maximum(np.diff(times), 1e-12)
        area = running_total(spans * (ramp[1:] + ramp[:-1]) / 2)
        if lag:
            # How far the lagging rate is behind the ramp, at each corner.
            growth = np.diff(ramp) * exprel(-spans / lag)
            behind = np.r_[0.0, run_recurrence(np.exp(-spans / lag), growth)]

        @lru_cache(2)
        def travel(dead_time: float) -> Floats:
            time = self._time - dead_time
            corner = np.searchsorted(times, time, side="right") - 1
            since, start = time - times[corner], ramp[corner]
            rise = (ramp[corner + 1] - start) * since / spans[corner]
            total = area[corner] + since * (start + rise / 2)
            if lag:
                trailing = behind[corner] * np.exp(-since / lag) + rise * exprel(-since / lag)
                total -= lag * (start + rise - trailing)
            by_step: Floats = total[self._ends] - total[self._starts]
            return by_step

        return travel
