"""How well a robot held a reference, or the plans that it was given."""

from __future__ import annotations

from itertools import chain, pairwise
from math import ceil, dist
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from tmpi_control.analysis.distance import driven
from tmpi_control.bags.evidence import Plan, Plans
from tmpi_control.diagnosis.arrivals import GOAL_TOLERANCE, Arrival, Ending, arrival_under
from tmpi_control.diagnosis.rates import Rates
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Line, nearest_on_pieces, wrap
from tmpi_control.paths.path import SPACING, Path

_MOST_PATH_SAMPLES = 1_000_000
_SAMPLE_PLANS = 30
_JOINED, _LONGEST_JOINING_STEPS = 0.03, 1200
_HEADING_OVER = 0.1
"""A planner's grid makes the direction of its single pieces meaningless."""


class Tracking(NamedTuple):
    """Arrays have an entry for the end of each step, which is NaN where no plan was in force."""

    plans: Plans
    paths: list[Path]
    """The longest plan, and a few from throughout."""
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
    paths = chain(map(_path_of, plans.plans), [None])
    arrivals, samples, longest = [], [], None
    every = len(plans.plans) // _SAMPLE_PLANS + 1
    for number, (path, following) in enumerate(pairwise(paths)):
        if path is None:
            continue
        first, end = firsts[number : number + 2]
        longest = path if longest is None or path.length > longest.length else longest
        samples += [path] * (number % every == 0)
        if not (following and dist(following.points[-1], path.points[-1]) < GOAL_TOLERANCE):
            cut_off = Ending.REPLACED if following else Ending.CANCELLED
            cut_off = cut_off if end < len(poses) else Ending.UNFINISHED
            arrival, end = arrival_under(path, slice(first, end), cut_off, rates, poses, ways)
            arrivals.append(arrival)
        if first < end and path.length:
            offsets[first:end], turned = errors_against(poses[first:end], path)
            headings[first:end] = poses[first:end, 3] - turned
            # Before its start and past its end, a robot is not beside a plan.
            to_ends = np.linalg.norm(poses[first:end, None, 1:3] - path.points[[0, -1]], axis=2)
            offsets[first:end][to_ends.min(axis=1) < np.abs(offsets[first:end]) + 1e-9] = np.nan
    for start in [0, *np.searchsorted(rates.edges[1:], [a.time for a in arrivals], side="right")]:
        _leave_out_joining(offsets[start:])
    weights = ways * np.isfinite(offsets)
    if longest is None or not weights.any():
        return None
    return Tracking(plans, [longest, *samples], offsets, headings, weights, arrivals)


def _leave_out_joining(offsets: Floats) -> None:
    """Blank the offsets of a robot that starts beside a plan, while it closes in."""
    known = np.flatnonzero(np.isfinite(offsets[:_LONGEST_JOINING_STEPS]))
    sizes = np.abs(offsets[known])
    if len(known) and sizes[0] > 2 * _JOINED and (sizes < _JOINED).any():
        joining = slice(int((sizes < _JOINED).argmax()))
        offsets[known[joining][sizes[joining] < sizes[0] + 2 * _JOINED]] = np.nan


def _path_of(plan: Plan) -> Path | None:
    try:
        return Path.through(plan.poses)
    except InputError:  # An empty plan cancels the last.
        return None
