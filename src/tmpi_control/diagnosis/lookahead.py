"""The lookahead for pure pursuit, found by trying it on a robot's model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from tmpi_control.control.pure_pursuit import curvature_towards
from tmpi_control.geometry import Floats, Points, Pose, along_arc, as_points
from tmpi_control.paths.path import Path
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import VehicleModel

_TRIAL_S = 16.0
_SAMPLE_S = 0.02
"""Courses have a point for each so much driving."""
_LEAST_TURNING = 1.5
"""In radians. A straighter plan has nothing to try a lookahead on."""
_SHORTEST_IN_DELAYS = 2.0
"""Pure pursuit oscillates below 1.92 dead times' worth of driving, or one lag's."""
_LEAST = 0.05
_GROWTH = 1.06
_MOST_TRIALS = 48
_USUAL_RAMP, _BEYOND_ASSURED, _HOLDING = 2.0, 1.4, 4.0
_SPARE = 1.15
"""Too short is far worse than too long, so the longest within this factor of the best is taken."""


def course_for(paths: Sequence[Path], speed: float, turn_rate: float) -> Points:
    """Return the most winding part of the longest plan, or else bends at this turn rate."""
    count, spacing = round(_TRIAL_S / _SAMPLE_S), speed * _SAMPLE_S
    forwards = [path for path in paths if not path.backwards.any()]
    longest = max(forwards, key=lambda path: path.length, default=None)
    if longest and longest.length > count * spacing / 4:
        length = min(longest.length, 200 * count * spacing)
        points = as_points(longest.at(np.arange(0, length, spacing)))
        directions = np.unwrap(np.angle(np.diff(points[:: count // 16])))
        turning = np.convolve(np.abs(np.diff(directions)), np.ones(14))[13:]
        if turning.max() > _LEAST_TURNING:
            first = int(turning.argmax()) * (count // 16)
            return points[first : first + count]
    bends = np.repeat([0, 1, 1, -1, -1, 0, 1, 0], count // 8)
    return np.cumsum(spacing * np.exp(1j * np.cumsum(bends * turn_rate * _SAMPLE_S)))


def best_lookahead(estimate: Estimate, course: Points, speed: float, period: float) -> float | None:
    """Return the lookahead for a controller of this period, unless none holds the course."""
    model = estimate.model
    best = _within(_errors(model, course, speed, period), _SPARE)[-1:]
    if best and model.turn.acceleration == inf:
        # The driving may have been too gentle to show a limit, and too short would then be ruin.
        ramp = max(_BEYOND_ASSURED * estimate.ramp("turn.acceleration"), _USUAL_RAMP)
        slower = replace(model, turn=replace(model.turn, acceleration=ramp, braking=ramp))
        best += _within(_errors(slower, course, speed, period), _HOLDING)[:1]
    return max(best, default=None)


def _within(errors: dict[float, float], factor: float) -> list[float]:
    """Return the lookaheads whose error is within a factor of the least, the shortest first."""
    least = min(errors.values())
    return [size for size, error in errors.items() if error <= factor * least < inf]


def _errors(model: VehicleModel, course: Points, speed: float, period: float) -> dict[float, float]:
    """Return the error of ever longer lookaheads, until that is clearly growing."""
    turn = model.turn
    shortest = speed * (_SHORTEST_IN_DELAYS * (turn.dead_time + period / 2) + turn.lag)
    errors: dict[float, float] = {}
    for lookahead in (max(shortest, _LEAST) * _GROWTH**k for k in range(_MOST_TRIALS)):
        errors[lookahead] = _error(model, course, speed, period, lookahead)
        # A longer one would be judged on too little of the course.
        is_longest = lookahead > speed * _TRIAL_S / 4
        if is_longest or inf > errors[lookahead] > 2 * _SPARE * min(errors.values()):
            break
    return errors


def _error(
    model: VehicleModel, course: Points, speed: float, period: float, lookahead: float
) -> float:
    """Return the RMS distance from the course, which the robot enters at speed."""
    points, drivetrain = course.tolist(), Drivetrain(model, -60.0)
    drivetrain.command(-60.0, speed, 0.0)
    drivetrain.advance(0.0)
    pose = Pose(points[0].real, points[0].imag, float(np.angle(points[10] - points[0])))
    steps = round(2 * _TRIAL_S / period)
    noise = model.noise
    noises: Floats = np.random.default_rng(0).normal(
        0, (noise.position,) * 2 + (noise.yaw,), (steps, 3)
    )
    nearest, aim, last = 0, 0, len(points) - 1
    offsets: list[float] = []
    for dx, dy, turn in noises.tolist():
        place = complex(pose.x, pose.y)
        while nearest < last and abs(points[nearest + 1] - place) <= abs(points[nearest] - place):
            nearest += 1
        while aim < last and (aim <= nearest or abs(points[aim] - place) < lookahead):
            aim += 1
        if aim == last:
            return float(np.sqrt(np.mean(np.square(offsets)))) if offsets else inf
        along = points[nearest + 1] - points[nearest]
        offsets.append(((place - points[nearest]) * along.conjugate()).imag / (abs(along) + 1e-12))
        if abs(offsets[-1]) > lookahead:
            break
        inner, outer = abs(points[aim - 1] - place), abs(points[aim] - place)
        back = min(max((outer - lookahead) / (outer - inner + 1e-12), 0.0), 1.0)
        target = points[aim] + back * (points[aim - 1] - points[aim])
        seen = Pose(pose.x + dx, pose.y + dy, pose.yaw + turn)
        drivetrain.command(drivetrain.time, speed, speed * curvature_towards(seen, target))
        pose = along_arc(pose, *drivetrain.advance(drivetrain.time + period))
    return inf
