"""Telling whether a recorded robot stops by itself when commands cease, and how soon."""

from __future__ import annotations

from dataclasses import replace
from math import inf

import numpy as np

from tmpi_control.bags.recording import Recording
from tmpi_control.geometry import Floats, running_total

_USUAL_TIMEOUTS_S = (inf, 0.2, 0.25, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0)
_DELAYS_S = np.arange(0, 0.65, 0.1)
_STEP_S = 0.1
_CLEARLY_BETTER = 0.7


def with_timeouts(recording: Recording) -> Recording:
    """Return the recording with a stop command wherever its robot gave itself one."""
    if len(_timed_out(recording, min(_USUAL_TIMEOUTS_S))) == len(recording.commands):
        return recording
    every = recording.poses_per(_STEP_S)
    times, moves = recording.poses[::every, 0], np.diff(recording.travel[:, ::every])

    def misfit(commands: Floats, delay: float) -> float:
        """Return the share of each axis's motion that these commands leave unexplained."""
        asked = np.diff(commanded_travel(commands, times - delay))
        sizes = (moves**2).sum(axis=1)
        explained = (asked * moves).sum(axis=1) ** 2 / ((asked**2).sum(axis=1) + 1e-12)
        return float(((sizes - explained) / (sizes + 1e-12))[asked.any(axis=1)].sum())

    candidates = [_timed_out(recording, timeout) for timeout in _USUAL_TIMEOUTS_S]
    misfits = [min(misfit(commands, delay) for delay in _DELAYS_S) for commands in candidates]
    is_clear = min(misfits) < _CLEARLY_BETTER * misfits[0]
    return replace(recording, commands=candidates[int(np.argmin(misfits)) * is_clear])


def commanded_travel(commands: Floats, times: Floats) -> Floats:
    """Return the way and the turn that were commanded up to these times, which are in order."""
    sent = np.append(commands[:, 0], max(commands[-1, 0], times[-1]))
    totals = running_total(commands[:, 1:].T * np.diff(sent))
    return np.array([np.interp(times, sent, row) for row in totals])


def _timed_out(recording: Recording, timeout: float) -> Floats:
    commands = recording.commands
    silences = np.diff(commands[:, 0], append=recording.poses[-1, 0])
    last = np.flatnonzero((silences > timeout + 1e-6) & commands[:, 1:].any(axis=1))
    stops = np.zeros((len(last), 3))
    stops[:, 0] = commands[last, 0] + timeout
    return np.asfortranarray(np.insert(commands, last + 1, stops, axis=0))
