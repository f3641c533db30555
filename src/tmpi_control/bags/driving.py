"""The parts of a recording in which the robot was answering its commands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tmpi_control.bags.recording import Recording
from tmpi_control.errors import InputError
from tmpi_control.geometry import Pose
from tmpi_control.runs.folder import RunFolder
from tmpi_control.safety.obedience import WINDOW_S, Obedience
from tmpi_control.vehicle.car import VEHICLES
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.fit import CannotTellError
from tmpi_control.vehicle.idle_ramps import without_idle_ramps
from tmpi_control.vehicle.pool import dullest_first, fit_the_obedient

_STEP_S = 0.1
_PIECE_STEPS = 100
_MOST_PIECES = 40
_LEAST_QUALITY = 0.8
_LEAD_IN_S = 4.0
_MAX_DELAY_S = 1.0
_FEWEST_STEPS = 10
_LEAST_STEERING = 0.25
"""Rad/s of change in the commanded turn rate, summed."""
_LEAST_TURN_RANGE = 0.1
_MOST_DOUBT = 0.1
"""Of the dead time in seconds, and of the turn gain as a share of it."""


def _steering(drive: Drive) -> float:
    return float(drive.changes[1])


def vehicle_of(recordings: Sequence[Recording], named: str | None) -> str:
    """Return the vehicle that was named; or a car if its run says so, or it was given angles."""
    is_car = any(r.steers_by_angle or _is_run_of_a_car(r) for r in recordings)
    return named or ("car" if is_car else "differential")


def _is_run_of_a_car(recording: Recording) -> bool:
    try:
        return RunFolder(recording.path).settings().vehicle == "car"
    except InputError:  # It is no run of ours.
        return False


def fit_recordings(
    recordings: Sequence[Recording], vehicle: str = "differential"
) -> tuple[Estimate, list[Drive]]:
    """Return the robot's model and the drives that show it, the most varied last.

    Raises CannotTellError unless one model explains enough steering.
    """
    if not any(len(recording.commands) for recording in recordings):
        raise CannotTellError("there are no velocity commands")
    pieces = [piece for r in recordings for piece in _pieces(r)]
    if not _is_enough(pieces):
        raise CannotTellError("there is too little steering")
    kind = VEHICLES[vehicle]
    best = dullest_first(pieces)[-_MOST_PIECES:]
    drives = [
        drive for number in best for drive in _obedient_parts(pieces[number], is_car=kind.is_car)
    ]
    if _is_enough(drives):
        estimate, drives = fit_the_obedient(drives, kind)
        if _is_enough(drives) and estimate.quality >= _LEAST_QUALITY:
            if _is_sure(estimate):
                return without_idle_ramps(estimate, drives), drives
            raise CannotTellError("there is too little steering")
    raise CannotTellError("the motion too seldom follows the commands")


def _is_sure(estimate: Estimate) -> bool:
    doubt = estimate.uncertainty
    of_gain = doubt["turn.gain"] / abs(estimate.model.turn.gain)
    return max(doubt["turn.dead_time"], of_gain) < _MOST_DOUBT


def _is_enough(drives: Sequence[Drive]) -> bool:
    if sum(map(_steering, drives)) < _LEAST_STEERING:
        return False
    return bool(np.ptp(np.concatenate([d.commands[:, 2] for d in drives])) >= _LEAST_TURN_RANGE)


def _pieces(recording: Recording) -> Iterator[Drive]:
    """Yield short drives at about the control rate, none across a gap or a jump."""
    if not (len(recording.commands) and recording.period):
        return
    every = max(1, round(_STEP_S / recording.period))
    for run in np.split(recording.poses, np.flatnonzero(recording.gaps | recording.jumps) + 1):
        # What the robot was told before the first recorded command is unknown.
        poses = run[run[:, 0] >= recording.commands[0, 0]][::every]
        for first in range(0, len(poses) - _FEWEST_STEPS, _PIECE_STEPS):
            piece = poses[first : first + _PIECE_STEPS + 1]
            yield Drive(piece, recording.commands_between(piece[0, 0] - _LEAD_IN_S, piece[-1, 0]))


def _obedient_parts(drive: Drive, *, is_car: bool) -> Iterator[Drive]:
    obedience, commands = Obedience(_MAX_DELAY_S, is_car=is_car), drive.commands.tolist()
    times = drive.poses[:, 0]
    sent_by = np.searchsorted(drive.commands[:, 0], times, side="right")
    sound = np.ones(len(times), dtype=bool)
    for (time, *pose), sent in zip(drive.poses.tolist(), sent_by, strict=True):
        if obedience.check(time, Pose(*pose), commands[:sent]):
            sound &= np.abs(times - time) > WINDOW_S
    for part in np.split(np.arange(len(times)), np.flatnonzero(np.diff(sound)) + 1):
        if sound[part[0]] and len(part) > _FEWEST_STEPS:
            yield Drive(drive.poses[part], drive.commands[: sent_by[part[-1]]])


def cruising_speed(drives: Sequence[Drive]) -> float:
    """Return the usual commanded speed while going forward, or zero."""
    speeds = np.concatenate([drive.commands[:, 1] for drive in drives])
    return float(np.median(speeds[speeds > 0])) if (speeds > 0).any() else 0.0
