"""How the driving to a goal ended."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

import numpy as np

from tmpi_control.diagnosis.rates import MOVING, Rates, runs_of
from tmpi_control.geometry import Floats, wrap
from tmpi_control.paths.path import Path

GOAL_TOLERANCE = 0.25
"""Nav2's default."""
_ARRIVED_WITHIN = 1.2 * GOAL_TOLERANCE
_REST_S = 1.5
_LONGEST_OVERRUN = 3.0
_LOOK_BACK_STEPS = 1200
_STEPS_TO_STAND = 5


class Ending(Enum):
    """What became of a goal."""

    ARRIVED = "arrived"
    OVERRAN = "overran"
    STOPPED_SHORT = "stopped_short"
    REPLACED = "replaced"
    CANCELLED = "cancelled"
    UNFINISHED = "unfinished"


class Arrival(NamedTuple):
    """The end of all the plans that led to one goal."""

    goal: Floats
    time: float
    ending: Ending
    distance: float
    heading_error: float | None
    overshoot: float = 0.0
    settling: float | None = None
    """Seconds from coming within `GOAL_TOLERANCE` to rest."""
    reversals: int = 0
    """Of driving or turning, in that time."""


def arrival_under(
    path: Path, steps: slice, cut_off: Ending, rates: Rates, poses: Floats, ways: Floats
) -> tuple[Arrival, int]:
    """Return how a goal's last plan ended, and the number of the step after that.

    `poses` and `ways` are each step's. The ending is `cut_off` if the robot was still under way.
    """
    first = max(min(steps.start, steps.stop - 1), 0)
    end, goal = max(steps.stop, first + 1), path.points[-1]
    is_there = np.hypot(*(poses[first:end, 1:3] - goal).T) < _ARRIVED_WITHIN
    if path.gap < 2 * _ARRIVED_WITHIN:  # A loop begins at its goal.
        is_there &= np.cumsum(ways[first:end]) >= path.length / 2 - GOAL_TOLERANCE
    rests = first + runs_of(~rates.is_moving[first:end])
    rests = rests[np.diff(rates.edges[rests])[:, 0] >= _REST_S].tolist()
    if there := [rest for rest in rests if is_there[rest[0] - first]]:
        ending, (stop, until) = Ending.ARRIVED, there[0]
    elif rests and rests[-1][1] >= end - 2 * _STEPS_TO_STAND:
        beyond = ways[first + is_there.argmax() : end].sum()
        ending = (
            Ending.OVERRAN if is_there.any() and beyond < _LONGEST_OVERRUN else Ending.STOPPED_SHORT
        )
        stop, until = rests[-1]
    else:
        is_met = is_there[-1] and not (cut_off is Ending.UNFINISHED and rates.is_moving[-1])
        ending, stop, until = Ending.ARRIVED if is_met else cut_off, end - 1, end
    last = min(stop + _STEPS_TO_STAND, until - 1)
    turned = None if path.final_yaw is None else float(wrap(poses[last, 3] - path.final_yaw))
    distance = float(np.hypot(*(poses[last, 1:3] - goal)))
    arrival = Arrival(goal, float(rates.edges[stop + 1]), ending, distance, turned)
    if ending in (Ending.ARRIVED, Ending.OVERRAN):
        # Replans go on during the approach, so it may have begun before the last of them.
        since = max(first + int(is_there.argmax()) - _LOOK_BACK_STEPS, 0)
        seen = poses[since : last + 1, 1:3] - goal
        outside = np.flatnonzero(
            np.hypot(*seen[: first - since + is_there.argmax()].T) > 2 * GOAL_TOLERANCE
        )
        entered = int(outside[-1]) if len(outside) else max(first - since, 0)
        arrival = _with_approach(arrival, rates, seen[entered:], since + entered, stop)
    return arrival, stop + 1


def _with_approach(arrival: Arrival, rates: Rates, seen: Floats, first: int, stop: int) -> Arrival:
    """Add what the places from step `first` on show, which are relative to the goal."""
    near = np.flatnonzero(np.hypot(*seen.T) < GOAL_TOLERANCE)
    if not len(near):
        return arrival
    way_in, began = -seen[near[0]], first + int(near[0])
    beyond = (seen[near[0] :] @ way_in).max() / max(np.hypot(*way_in), GOAL_TOLERANCE / 2)
    moves = rates.commanded if len(rates.recording.commands) else rates.measured
    signs = [
        np.sign(row[np.abs(row) > least / 2])
        for row, least in zip(moves[:, began:stop], MOVING, strict=True)
    ]
    return arrival._replace(
        overshoot=max(float(beyond), 0.0),
        settling=max(float(rates.edges[stop] - rates.edges[began]), 0.0),
        reversals=sum(int(np.count_nonzero(np.diff(row))) for row in signs),
    )
