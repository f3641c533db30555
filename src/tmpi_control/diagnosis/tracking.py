"""How well a robot held a reference, or the plans that it was given, and how it arrived."""

from __future__ import annotations

from enum import Enum
from math import ceil, dist
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from tmpi_control.analysis.distance import driven
from tmpi_control.bags.evidence import Plan, Plans
from tmpi_control.diagnosis.rates import Rates, runs_of
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Line, nearest_on_pieces, wrap
from tmpi_control.paths.path import SPACING, Path

GOAL_TOLERANCE = 0.25
"""Nav2's default."""
_ARRIVED_WITHIN = 1.2 * GOAL_TOLERANCE
_MOST_PATH_SAMPLES = 1_000_000
_REST_S = 1.5
_HEADING_OVER = 0.1
"""A planner's grid makes the direction of its single pieces meaningless."""


class Ending(Enum):
    """How the driving to a goal ended."""

    ARRIVED = "arrived"
    STOPPED_SHORT = "stopped_short"
    REPLACED = "replaced"
    UNFINISHED = "unfinished"


class Arrival(NamedTuple):
    """The end of all the plans that led to one goal."""

    goal: Floats
    time: float
    ending: Ending
    distance: float
    heading_error: float | None
    overshoot: float
    settling: float | None
    """Seconds from coming within `GOAL_TOLERANCE` to rest."""


class Tracking(NamedTuple):
    """Arrays have an entry for the end of each step, which is NaN where no plan was in force."""

    plans: Plans
    paths: list[Path]
    offsets: Floats
    headings: Floats
    """Of the plan."""
    weights: Floats
    """The way driven under a plan."""
    arrivals: list[Arrival]

    @property
    def rms(self) -> float:
        """The error, weighed by distance so that standing does not count."""
        squares = np.nansum(self.offsets**2 * self.weights)
        return float(np.sqrt(squares / (self.weights.sum() + 1e-12)))

    @property
    def largest(self) -> float:
        """The error at its worst, while driving."""
        return float(np.abs(self.offsets[self.weights > 0]).max(initial=0))


def errors_against(poses: Floats, reference: Line | Path) -> tuple[Floats, Floats]:
    """Return the offset to the left of the reference, and the heading error, of timed poses."""
    _, x, y, yaw = poses.T
    if isinstance(reference, Line):
        return reference.errors((x, y, yaw))  # type: ignore[arg-type, return-value]
    samples = min(max(ceil(reference.length / SPACING), 1), _MOST_PATH_SAMPLES)
    along = np.linspace(0, reference.length, samples + 1)
    edges = reference.at(along)
    is_backwards = np.diff(reference.reversed_way(along)) > np.diff(along) / 2
    chords = reference.at(along[1:] + _HEADING_OVER / 2) - reference.at(
        along[:-1] - _HEADING_OVER / 2
    )
    headings = np.arctan2(chords[:, 1], chords[:, 0]) + np.pi * is_backwards

    def place(points: Floats, yaws: Floats) -> Floats:
        # Heading counts a little, to tell the two passes apart where a path crosses itself.
        return np.column_stack([points, SPACING * np.cos(yaws), SPACING * np.sin(yaws)])

    middles = place((edges[1:] + edges[:-1]) / 2, headings)
    tree = cKDTree(middles, compact_nodes=False, balanced_tree=False)
    nearest = tree.query(place(poses[:, 1:3], yaw))[1]
    piece, seen = edges[nearest + 1] - edges[nearest], poses[:, 1:3] - edges[nearest]
    _, distance = nearest_on_pieces(seen, piece)
    side = piece[:, 0] * seen[:, 1] - piece[:, 1] * seen[:, 0]
    return np.copysign(distance, side), wrap(yaw - headings[nearest])


def track_plans(rates: Rates, plans: Plans) -> Tracking | None:
    """Return the errors against whichever plan was the latest, until each goal's end."""
    poses = plans.robot[rates.numbers[1:]]
    ways = driven(rates.recording.poses[rates.numbers, 1:3]) * rates.is_sound
    offsets, headings = np.full((2, len(poses)), np.nan)
    firsts = np.searchsorted(poses[:, 0], [*(plan.time for plan in plans.plans), np.inf]).tolist()
    paths = [_path_of(plan) for plan in plans.plans]
    arrivals = []
    for path, following, first, end in zip(
        paths, [*paths[1:], None], firsts, firsts[1:], strict=False
    ):
        if path is None:
            continue
        if not (following and dist(following.points[-1], path.points[-1]) < GOAL_TOLERANCE):
            arrival, end = _arrival(rates, poses, ways, path, first, end)
            arrivals.append(arrival)
        if first < end and path.length:
            offsets[first:end], turned = errors_against(poses[first:end], path)
            headings[first:end] = poses[first:end, 3] - turned
            # Before its start and past its end, a robot is not beside a plan.
            to_ends = np.linalg.norm(poses[first:end, None, 1:3] - path.points[[0, -1]], axis=2)
            offsets[first:end][to_ends.min(axis=1) < np.abs(offsets[first:end]) + 1e-9] = np.nan
    weights = ways * np.isfinite(offsets)
    given = list(filter(None, paths))
    return Tracking(plans, given, offsets, headings, weights, arrivals) if given else None


def _path_of(plan: Plan) -> Path | None:
    try:
        return Path.through(plan.poses)
    except InputError:  # An empty plan cancels the last.
        return None


def _arrival(
    rates: Rates, poses: Floats, ways: Floats, path: Path, first: int, end: int
) -> tuple[Arrival, int]:
    """Return how a goal's last plan ended, and the number of the step after that."""
    first = max(min(first, end - 1), 0)
    end = max(end, first + 1)
    distances = np.hypot(*(poses[:end, 1:3] - path.points[-1]).T)
    rests = first + runs_of(~rates.is_moving[first:end])
    lasts = np.diff(rates.edges[rests])[:, 0] >= _REST_S
    rests = rests[lasts | (rests[:, 1] == end)]
    # A loop begins at its goal.
    is_due = np.cumsum(ways[first:end]) >= path.length / 2 - GOAL_TOLERANCE
    if path.gap > 2 * _ARRIVED_WITHIN:
        is_due[:] = True
    is_there = is_due & (distances[first:] < _ARRIVED_WITHIN)
    if there := [rest for rest in rests.tolist() if is_there[rest[0] - first]]:
        ending, (stop, until) = Ending.ARRIVED, there[0]
    elif len(rests) and rests[-1, 1] == end and np.ptp(rates.edges[rests[-1]]) >= _REST_S:
        ending, (stop, until) = Ending.STOPPED_SHORT, rests[-1].tolist()
    else:
        ending = Ending.REPLACED if end < len(poses) else Ending.UNFINISHED
        stop, until = end - 1, end
    last = min(stop + 5, until - 1)
    # Replans go on during the approach, so it may have begun before the last of them.
    outside = np.flatnonzero(distances[:stop] > 2 * _ARRIVED_WITHIN)
    approach = slice(outside[-1] + 1 if len(outside) else first, last + 1)
    near = np.flatnonzero(distances[approach] < GOAL_TOLERANCE)
    settling, overshoot = None, 0.0
    if ending is Ending.ARRIVED and len(near):
        settling = max(float(rates.edges[stop] - rates.edges[approach.start + near[0]]), 0.0)
        way_in = path.points[-1] - poses[approach.start + near[0], 1:3]
        beyond = (poses[approach, 1:3][near[0] :] - path.points[-1]) @ way_in
        overshoot = max(float(beyond.max() / max(np.hypot(*way_in), GOAL_TOLERANCE / 2)), 0.0)
    yaw = path.final_yaw
    turned = None if yaw is None else float(wrap(poses[last, 3] - yaw))
    time = float(rates.edges[stop + 1])
    return Arrival(
        path.points[-1], time, ending, float(distances[last]), turned, overshoot, settling
    ), stop + 1
