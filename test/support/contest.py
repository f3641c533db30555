"""Our controller against pure pursuit at its best, on one robot and path."""

from functools import cache
from math import dist, inf
from typing import NamedTuple

import numpy as np

from support.courses import track_error
from support.rigs import following_rig, from_here, rms

COARSE = 1.35
FINE = (1.16, 1.08, 1.04)


class Lap(NamedTuple):
    error: float
    seconds: float
    miss: float
    chatter: float
    lookahead: float = 0.0


def lap(make_robot, course, **following):
    """Drive a course from where a new robot stands. Pure pursuit is done at its first stop."""
    with make_robot() as robot:
        points = from_here(robot, course)
        rig = following_rig(robot, points, **following)
        goal, pursues = rig.loop.goal, "lookahead" in following
        rig.run(3 * goal.route.length / rig.settings.speed + 20, lambda: pursues and goal.detours)
    return Lap(
        track_error(rig.track, points) if rig.arrived or (pursues and goal.detours) else inf,
        rig.seconds,
        dist(rig.track[-1][:2], points[-1][:2]),
        rms(np.diff([sample.turn_rate for sample in rig.samples])),
        following.get("lookahead", 0.0),
    )


def best_lookahead(error_at, guess, factors=FINE):
    """Return the best lookahead and its error: walk downhill from a guess, ever more finely."""
    error_at = cache(error_at)

    def better(best, factor):
        sizes = (round(min(max(best * f, 0.02), 10), 3) for f in (1 / factor, factor))
        # Of laps that all fail, the one with the longest lookahead leads on.
        return min((best, *sizes), key=lambda size: (error_at(size), -size))

    best = round(guess, 3)
    while (onward := better(best, COARSE)) != best:
        best = onward
    for factor in factors:
        best = better(best, factor)
    return best, error_at(best)


def best_pursuit(make_robot, course, guess, factors=FINE, **following):
    """Return the lap with the best lookahead."""
    at = cache(lambda lookahead: lap(make_robot, course, lookahead=lookahead, **following))
    return at(best_lookahead(lambda lookahead: at(lookahead).error, guess, factors)[0])
