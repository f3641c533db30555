"""One clock for a bag's poses and commands, whatever its stamps and times of receipt are like."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats

_CLOCK_STEP_S = 5.0
_MOST_OVERTAKERS = 5
_LONGEST_LATENESS_S = 0.5


def arrived_late(stamps: Floats) -> NDArray[np.bool_]:
    """Tell which messages were overtaken on their way, which is no jump of the clock."""
    late = np.zeros(len(stamps), dtype=bool)
    for places in range(1, _MOST_OVERTAKERS + 1):
        behind = stamps[:-places] - stamps[places:]
        late[places:] |= (behind > 0) & (behind < _LONGEST_LATENESS_S)
    return late


def pose_times(stamps: Floats, received: Floats) -> tuple[Floats, str, int]:
    """Return times that only run forward, which clock they are from, and how often it jumped.

    Stamps are best: they have no network jitter, and in a simulation they are the robot's time.
    """
    index = np.arange(len(stamps))
    clock, source = stamps, "stamps"
    fresh = (stamps != 0) & (np.diff(stamps, prepend=np.nan) != 0)
    if fresh.sum() < max(2, 0.05 * len(stamps)):
        clock, source = received, "receipt"
        fresh = np.diff(received, prepend=np.nan) != 0
    if fresh.sum() < 2:
        return np.full(len(stamps), clock[0]), source, 0
    steps, waits, counts = np.diff(clock[fresh]), np.diff(received[fresh]), np.diff(index[fresh])
    period = abs(float(np.median(steps / counts)))
    jumped = (steps < 0) | (steps > _CLOCK_STEP_S + period * counts + 1000 * np.abs(waits))
    jumped |= (steps > _CLOCK_STEP_S + period * counts) & (waits < 3 * np.median(waits))
    corrections = np.cumsum(np.where(jumped, period * counts - steps, 0.0))
    times = clock[fresh] + np.r_[0.0, corrections]
    # A message with a zero or repeated stamp takes its place evenly among its neighbours.
    beyond = index - np.clip(index, index[fresh][0], index[fresh][-1])
    return np.interp(index, index[fresh], times) + beyond * period, source, int(jumped.sum())


def command_times(
    stamps: Floats, received: Floats, pose_stamps: Floats, poses_received: Floats, times: Floats
) -> Floats:
    """Return when each command was sent, on the clock of the poses' `times`."""
    if (
        stamps.all()
        and np.isin(stamps, pose_stamps).mean() > 0.95
        and (np.diff(pose_stamps) > 0).all()
    ):
        # Lockstep: each command bears the stamp of the pose that it answers.
        mapped = np.interp(stamps, pose_stamps, times)
    else:
        # The sender's clock may be anything, but the recorder saw both topics on one clock.
        mapped = by_receipt(received, poses_received, times)
    return np.maximum.accumulate(mapped)


def by_receipt(received: Floats, poses_received: Floats, times: Floats) -> Floats:
    """Return times of receipt on the clock of the poses' `times`."""
    order = np.maximum.accumulate(poses_received)
    distinct, first, repeats = np.unique(order, return_index=True, return_counts=True)
    mapped: Floats = np.interp(received, distinct, (times[first] + times[first + repeats - 1]) / 2)
    mapped += received - np.clip(received, distinct[0], distinct[-1])
    return mapped
