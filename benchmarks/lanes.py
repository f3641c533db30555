"""What the collision monitor costs in driving time and in computing, on winding lanes."""

import time
from itertools import pairwise

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.common import FRESH_SEED, print_table
from plant.laser import Laser
from plant.rolling_robot import RollingRobot, Traits
from plant.world import Body, World, box
from support.courses import arcs
from support.guarded import Guarded, learned_before_a_load

ROUND = Body(0.18), Traits(acceleration=2)
CAR = Body(0.16, 0.46, 0.13), Traits(acceleration=2, turning_radius=0.8, turn_gain=3)
CASES = [(ROUND, 0.46, 1, 2.0), (ROUND, 0.46, 1, 1.0), (ROUND, 1.0, 2, 1.6), (CAR, 3.0, 8, 2.2)]
"""The vehicle, its speed, the size of its path, and the width of its lane."""


def walls_beside(course: np.ndarray, width: float) -> list:
    """Return the walls of a lane, which are open where it crosses itself."""
    points, tree, walls = course @ (1, 1j), cKDTree(course), []
    left = 1j * np.exp(1j * np.angle(np.gradient(points)))
    for side in (width / 2, -width / 2):
        edge = (points + side * left)[:: len(course) // 120]
        is_clear = tree.query(np.c_[edge.real, edge.imag])[0] > 0.49 * width
        walls += [ends for k, ends in enumerate(pairwise(edge)) if is_clear[k : k + 2].all()]
    return walls


def drive(vehicle: tuple, speed: float, course: np.ndarray, walls: list) -> tuple[float, list]:
    """Return the driving time, and the time that each of the follower's steps took."""
    (body, traits), laser = vehicle, Laser(noise=0.01, range_max=300)
    kind, world = (
        "car" if traits.turning_radius else "differential",
        World(walls=walls + box(0, 220, 220)),
    )
    rig = Guarded(
        RollingRobot(traits), body, laser, world, speed=speed, max_turn_rate=2, vehicle=kind
    )
    step, seconds = rig.follower_step, []

    def timed(*state: object) -> object:
        started = time.perf_counter()
        command = step(*state)
        seconds.append(time.perf_counter() - started)
        return command

    rig.follower_step = timed
    assert rig.follow(course, learned_before_a_load(traits, speed), seconds=300).arrived
    return rig.seconds, seconds


def row(vehicle: tuple, speed: float, size: int, width: float) -> list[object]:
    """Drive one path in the open, and then between walls."""
    course = arcs(FRESH_SEED, size, 12 * size)
    (free, _), (walled, steps) = (
        drive(vehicle, speed, course, walls) for walls in ([], walls_beside(course, width))
    )
    median, high = 1000 * np.quantile(steps, (0.5, 0.99))
    name = "car" if vehicle is CAR else "round"
    radius = f"{0.4 * size:.1f}"
    return [name, speed, radius, width, f"{free:.0f}", f"{walled:.0f}", f"{median:.1f}, {high:.1f}"]


if __name__ == "__main__":
    header = ["robot", "m/s", "least radius, m", "width, m", "s in the open", "s in the lane"]
    print_table([*header, "ms a step: median, 99%"], (row(*case) for case in CASES))
